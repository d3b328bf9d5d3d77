"""Triangles, boxes, text grids and rays."""
