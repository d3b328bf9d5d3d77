"""Moving over the floor from polygon to polygon, with no search."""

import math

from guard3d._jit import helper, inlined_helper
from guard3d.checks import Record, Vector
from guard3d.navigation.polygons import NONE, side_of
from guard3d.navigation.surface import OPEN, Surface, height_at, zone_of

HAIR = 1e-7  # metres; a point no farther than this outside a polygon is on its rim
_MAX_SLIDES = 6


@inlined_helper
def nearest_on_edge(edge: Record, x: float, z: float) -> tuple[float, float]:
    along_x, along_z = edge.end_x - edge.start_x, edge.end_z - edge.start_z
    share = ((x - edge.start_x) * along_x + (z - edge.start_z) * along_z) / (along_x**2 + along_z**2)
    share = min(max(share, 0.0), 1.0)
    return edge.start_x + share * along_x, edge.start_z + share * along_z


@inlined_helper
def is_beyond(edge: Record, x: float, z: float) -> bool:
    """Whether a point lies outside the edge's line by more than rounding explains."""
    return side_of(edge, x, z) < -HAIR * (abs(edge.end_x - edge.start_x) + abs(edge.end_z - edge.start_z))


@helper
def leave(surface: Surface, polygon: int, x0: float, z0: float, x1: float, z1: float) -> tuple[int, float]:
    """The edge by which a line leaves a polygon, and how far along (0 to 1). NONE if it ends inside."""
    first = surface.polygons[polygon].first_edge
    found, least_miss, fraction = NONE, math.inf, 1.0
    graze = HAIR * (abs(x1 - x0) + abs(z1 - z0))
    for index in range(first, first + surface.polygons[polygon].edge_count):
        edge = surface.edges[index]
        if is_beyond(edge, x1, z1):
            # Edges in one straight side are met at the same fraction, so ask which the line passes between.
            start = (x1 - x0) * (edge.start_z - z0) - (z1 - z0) * (edge.start_x - x0)
            end = (x1 - x0) * (edge.end_z - z0) - (z1 - z0) * (edge.end_x - x0)
            miss = max(start, -end) + (graze if edge.neighbour == NONE else 0.0)
            if miss < least_miss:
                before = max(side_of(edge, x0, z0), 0.0)
                found, least_miss, fraction = index, miss, before / (before - side_of(edge, x1, z1))
    return found, fraction


@helper
def trace(
    surface: Surface, polygon: int, position: Vector, x: float, z: float, worst: int
) -> tuple[int, float, int]:
    """Walk straight toward (x, z): the last polygon, the fraction walked, and the edge in the way or NONE.

    Doors in a state past `worst` cannot be entered, though one that the walk starts in can be left.
    """
    edge, fraction = NONE, 1.0
    for _ in range(len(surface.polygons)):
        edge, fraction = leave(surface, polygon, position[0], position[2], x, z)
        if edge == NONE:
            break
        beyond = surface.edges[edge].neighbour
        if beyond == NONE or (
            zone_of(surface, beyond).state > worst
            and surface.polygons[beyond].zone != surface.polygons[polygon].zone
        ):
            break
        polygon = beyond
    return polygon, fraction, edge


@helper
def slide(surface: Surface, polygon: int, position: Vector, dx: float, dz: float) -> tuple[int, Vector, int]:
    """Move by (dx, dz), sliding along walls and closed doors: polygon, position, last edge met or NONE."""
    x, z = position[0], position[2]
    to_x, to_z = x + dx, z + dz
    met = NONE
    for _ in range(_MAX_SLIDES):
        polygon, fraction, blocker = trace(surface, polygon, (x, 0.0, z), to_x, to_z, OPEN)
        if blocker == NONE:
            x, z = to_x, to_z
            break
        met, wall = blocker, surface.edges[blocker]
        x, z = nearest_on_edge(wall, x + (to_x - x) * fraction, z + (to_z - z) * fraction)
        along_x, along_z = wall.end_x - wall.start_x, wall.end_z - wall.start_z
        share = ((to_x - x) * along_x + (to_z - z) * along_z) / (along_x**2 + along_z**2)
        to_x, to_z = x + share * along_x, z + share * along_z
        if share * (along_x * dx + along_z * dz) <= 0:  # wedged in a corner: more would lead backward
            break
    return polygon, (x, height_at(surface, polygon, x, z), z), met
