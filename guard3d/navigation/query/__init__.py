"""Queries on a baked navmesh. `pathfinding.py` lists the steps of a path; each has its own file."""
