"""Triangles, boxes and rays, and the files they come from."""
