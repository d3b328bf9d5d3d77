"""Navmesh raycasts and sliding along walls: Detour's `raycast` and `moveAlongSurface`."""

import math

from guard3d.arrays import Vector
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.polygons import NONE, Edge, Polygon, side_of
from guard3d.navigation.surface import OPEN, Surface, area_of, height_at

ON_EDGE = 1e-7  # metres; a point no farther than this outside a polygon is on its rim
_SLIP = 1e-3  # metres; a step that catches a corner by less than this goes round it
_MAX_SLIDES = 12


@inlined_helper
def nearest_on_edge(edge: Edge, x: float, z: float) -> tuple[float, float]:
    along_x, along_z = edge.end_x - edge.start_x, edge.end_z - edge.start_z
    share = ((x - edge.start_x) * along_x + (z - edge.start_z) * along_z) / (along_x**2 + along_z**2)
    share = min(max(share, 0.0), 1.0)
    return edge.start_x + share * along_x, edge.start_z + share * along_z


@inlined_helper
def is_beyond(edge: Edge, x: float, z: float) -> bool:
    """Whether a point lies outside the edge's line by more than rounding explains."""
    return side_of(edge, x, z) < -ON_EDGE * (abs(edge.end_x - edge.start_x) + abs(edge.end_z - edge.start_z))


@inlined_helper
def exit_edge(
    surface: Surface, polygon: int, x0: float, z0: float, x1: float, z1: float
) -> tuple[int, float]:
    """The edge by which a line leaves a polygon, and how far along (0 to 1). NONE if it ends inside."""
    first = surface.polygons[polygon].first_edge
    found, least_miss, fraction = NONE, math.inf, 1.0
    graze = ON_EDGE * (abs(x1 - x0) + abs(z1 - z0))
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
        edge, fraction = exit_edge(surface, polygon, position[0], position[2], x, z)
        if edge == NONE or _is_barred(surface, polygon, edge, worst):
            break
        polygon = surface.edges[edge].neighbour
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
        x, z = nearest_on_edge(surface.edges[blocker], x + (to_x - x) * fraction, z + (to_z - z) * fraction)
        polygon, blocker, x, z = _slip_round_corner(surface, polygon, blocker, x, z, to_x, to_z)
        if blocker != NONE:
            met, wall = blocker, surface.edges[blocker]
            along_x, along_z = wall.end_x - wall.start_x, wall.end_z - wall.start_z
            share = ((to_x - x) * along_x + (to_z - z) * along_z) / (along_x**2 + along_z**2)
            to_x, to_z = x + share * along_x, z + share * along_z
            if share * (along_x * dx + along_z * dz) <= 0:  # wedged in a corner: more would lead backward
                break
    return polygon, (x, height_at(surface, polygon, x, z), z), met


@helper
def _slip_round_corner(
    surface: Surface, polygon: int, blocker: int, x: float, z: float, to_x: float, to_z: float
) -> tuple[int, int, float, float]:
    """At the very end of a wall, the way on may lie in any polygon that shares the corner.

    Gives the polygon and the spot to go on from, and the wall to slide along, or NONE if the way is clear.
    """
    wall = surface.edges[blocker]
    is_at_end = abs(x - wall.end_x) + abs(z - wall.end_z) < _SLIP
    corner_x, corner_z = (wall.end_x, wall.end_z) if is_at_end else (wall.start_x, wall.start_z)
    if abs(x - corner_x) + abs(z - corner_z) >= _SLIP:
        return polygon, blocker, x, z
    step, here, entry = 1 if is_at_end else -1, polygon, blocker
    for _ in range(len(surface.polygons)):
        exit = edge_after(surface.polygons[here], entry, step)
        edge = surface.edges[exit]
        if not (is_beyond(surface.edges[entry], to_x, to_z) or is_beyond(edge, to_x, to_z)):
            return here, NONE, corner_x, corner_z
        if _is_barred(surface, here, exit, OPEN):
            dx, dz = to_x - corner_x, to_z - corner_z
            if step * _along(edge, dx, dz) > max(-step * _along(wall, dx, dz), 0.0):
                return here, exit, corner_x, corner_z
            break
        here, entry = edge.neighbour, edge.twin
    return polygon, blocker, x, z


@inlined_helper
def edge_after(polygon: Polygon, edge: int, step: int) -> int:
    """The polygon's next edge for a step of 1, and its previous for -1."""
    first, last = polygon.first_edge, polygon.first_edge + polygon.edge_count - 1
    return first if edge + step > last else last if edge + step < first else edge + step


@inlined_helper
def _is_barred(surface: Surface, polygon: int, edge: int, worst: int) -> bool:
    beyond = surface.edges[edge].neighbour
    return beyond == NONE or (
        area_of(surface, beyond).state > worst
        and area_of(surface, beyond).door != area_of(surface, polygon).door
    )


@inlined_helper
def _along(edge: Edge, dx: float, dz: float) -> float:
    x, z = edge.end_x - edge.start_x, edge.end_z - edge.start_z
    return (x * dx + z * dz) / math.sqrt(x * x + z * z)
