"""Floors that are wound the wrong way, which a double-sided material hides from the designer.

The baker walks only on faces that point up. So a double-sided face that points down is given a twin that
points up, unless it is the underside of something.
"""

import numpy as np

from guard3d.arrays import Bools, IntRows, Ints, Points
from guard3d.geometry.mesh import TriangleMesh

_FLAT = 1e-4  # metres
_LEAST_WIDTH = 0.7  # metres; less is a trim or a pole, with no room for a guard
_LEAST_TILT = 0.2  # of a face's unit normal toward the ground; less is a wall


def missing_floors(mesh: TriangleMesh, owners: Ints) -> IntRows:
    """The twins to add to a mesh, as triangles of its own vertices.

    `owners` numbers the object that each triangle is in, or is -1 if it is single-sided.
    """
    owners = owners.astype(np.int32)
    is_double_sided = owners >= 0
    triangles = mesh.triangles if is_double_sided.all() else mesh.triangles[is_double_sided]
    (ax, bx, cx), (az, bz, cz) = (mesh.vertices[:, axis].take(triangles.T) for axis in (0, 2))
    is_down = (bz - az) * (cx - ax) < (bx - ax) * (cz - az)
    if not is_down.any():
        return triangles[:0]
    twins = triangles[is_down & _is_reversed(mesh.vertices, triangles, owners[is_double_sided])][:, ::-1]
    a, b, c = mesh.vertices[twins.T]
    normals = np.cross(b - a, c - a)
    return twins[normals[:, 1] > _LEAST_TILT * np.linalg.norm(normals, axis=1)]


def _is_reversed(vertices: Points, triangles: IntRows, owners: Ints) -> Bools:
    """Whether each triangle is in a patch of like winding that mostly faces down, or is inside out."""
    # Imported late, since a level that serves only sight may need none of the baker.
    from guard3d.navigation.bake.solids import find_edges, find_surfaces, weld

    kept, welded = weld(vertices, triangles)
    edge_of, patch_of = np.zeros_like(welded), owners[kept]
    edges = find_edges(welded, patch_of, edge_of)
    is_junction, is_fold = edges["uses"] > 2, (edges["uses"] == 2) & (edges["balance"] != 0)
    is_reversed = np.zeros(len(triangles), bool)

    def mark(is_border: Bools, may_be_open: bool) -> None:
        edges["uses"] = 2 + is_border
        patches = find_surfaces(vertices, welded, edges, edge_of, bool(is_border.any()), patch_of)
        area, slack = patches["plan_area"], _FLAT * patches["plan_area"]
        is_inside_out = (np.abs(patches["net_area"]) <= slack) & (patches["volume"] < -slack)
        faces_down = may_be_open & (patches["net_area"] < -area / 4)
        is_wide = (patches["high"] - patches["low"])[:, [0, 2]].min(axis=1) > _LEAST_WIDTH
        is_reversed[kept] |= ((is_inside_out | faces_down) & is_wide & (area > _LEAST_WIDTH**2))[patch_of]

    mark(is_fold, may_be_open=True)
    # A block that shares edges with others shows only once it is cut from them. But that also cuts the
    # bottom off a sound block, so here facing down proves nothing.
    if is_junction.any():
        mark(is_fold | is_junction, may_be_open=False)
    return is_reversed
