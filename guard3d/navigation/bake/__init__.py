"""Triangles in, convex floor polygons out, by Recast's method: a tile at a time, one file per stage."""
