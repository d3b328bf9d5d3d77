"""Readers of model files and Tiled maps."""
