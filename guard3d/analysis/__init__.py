"""Answers for level designers, worked out from the real patrols and the real senses."""
