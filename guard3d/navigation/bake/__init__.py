"""Triangles in, convex floor polygons out, a tile at a time. One file per stage."""
