"""Where a guard can stand, and how it gets from one such place to another.

| Folder | Job                                                        | Its counterpart |
|--------|------------------------------------------------------------|-----------------|
| bake/  | Triangles to convex floor polygons                         | Recast          |
| query/ | Nearest floor, A*, the funnel algorithm, navmesh raycasts  | Detour          |
| crowd/ | Steering, avoidance and collision for many agents          | DetourCrowd     |

`navmesh.py` is the class that users call. The other files here hold the data that the three jobs share.
"""
