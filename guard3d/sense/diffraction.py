"""The way that sound takes through open air: over a wall, through a window or between bars.

It is edge diffraction, searched by A*. No edges are listed in advance: whatever face stops a ray offers
its own edges as places to bend round. Every leg of the way that is found has been raycast.
"""

import math

from guard3d.arrays import Array, Float3, Int32, Record, Vector
from guard3d.geometry.raycast import HARD, Face, Occluders, first_hit, is_clear, normal_of
from guard3d.geometry.vectors import add, cross, distance, dot, load, scale, store, subtract, unit
from guard3d.kernels import helper

MOST_RAYS = 48  # for one listener
MOST_BENDS = 4 * MOST_RAYS + 1
_CLEARANCE = 0.015  # metres by which the way passes an edge
_SMALL_FACE, _HURRY = 0.5, 0.08  # metres; over fine triangles, each step goes this much farther than the last


class Bend(Record):
    point: Float3
    cost: float  # metres from the source
    estimate: float  # of the whole way; infinite once it has been tried
    parent: Int32
    steps: Int32  # faces that were tried from the same parent on the way to this one
    face: Float3  # the sum of the corners of the face that it is beside, which tells faces apart


@helper
def way_through_air(
    walls: Occluders, source: Vector, ear: Vector, limit: float, bends: Array[Bend]
) -> tuple[float, int]:
    """The length of a way, or inf if none was found within `limit`, and the rays that were cast."""
    start = bends[0]
    store(start.point, source)
    store(start.face, (math.inf, 0.0, 0.0))
    start.cost, start.estimate, start.parent, start.steps = 0.0, 0.0, 0, 0
    count, rays = 1, 0
    while rays < MOST_RAYS:
        best = 0
        for index in range(count):
            best = index if bends[index].estimate < bends[best].estimate else best
        bend = bends[best]
        if bend.estimate == math.inf:
            break
        bend.estimate = math.inf
        parent, point = load(bends[bend.parent].point), load(bend.point)
        beyond = add(point, scale(unit(subtract(point, parent)), 0.001))  # a surface right at the bend counts
        hit, face = first_hit(walls, parent, beyond, HARD)
        origin, steps, rays = bend.parent, bend.steps + 1, rays + 1
        if hit == math.inf:
            hit, face = first_hit(walls, point, ear, HARD)
            origin, steps, rays = best, 0, rays + 1
            if hit == math.inf:
                if is_clear(walls, parent, beyond, HARD) and is_clear(walls, point, ear, HARD):
                    return bend.cost + distance(point, ear), rays
                continue
        count = _add_bends(bends, count, origin, steps, face, ear, limit)
    return math.inf, rays


@helper
def _add_bends(
    bends: Array[Bend], count: int, origin: int, steps: int, face: Face, ear: Vector, limit: float
) -> int:
    """Add a bend past each edge of a face, unless it has had its turn or does not stand between."""
    start, normal = load(bends[origin].point), normal_of(face)
    name = add(add(face[0], face[1]), face[2])
    if dot(subtract(start, face[0]), normal) * dot(subtract(ear, face[0]), normal) >= 0:
        return count
    for index in range(count):
        if load(bends[index].face) == name and bends[index].parent == origin:
            return count
    for side in range(4):
        a, b = face[side], face[(side + 1) % 4]
        if a == b:
            continue
        along = unit(subtract(b, a))
        clearance = _CLEARANCE + (_HURRY * steps if distance(a, b) < _SMALL_FACE else 0.0)
        point = add(_shortest_by(a, b, start, ear), scale(cross(along, normal), clearance))
        point = add(point, scale(unit(subtract(point, start)), _CLEARANCE))  # through the face's plane
        cost = bends[origin].cost + distance(start, point)
        if cost + distance(point, ear) <= limit:
            bend = bends[count]
            store(bend.point, point)
            store(bend.face, name)
            bend.cost, bend.estimate, bend.parent, bend.steps = (
                cost,
                cost + distance(point, ear),
                origin,
                steps,
            )
            count += 1
    return count


@helper
def _shortest_by(a: Vector, b: Vector, start: Vector, end: Vector) -> Vector:
    """The point of the edge from `a` to `b` by which the way from `start` to `end` is shortest."""
    along, length = unit(subtract(b, a)), distance(a, b)
    at_start, at_end = dot(subtract(start, a), along), dot(subtract(end, a), along)
    off_start, off_end = (
        distance(start, add(a, scale(along, at_start))),
        distance(end, add(a, scale(along, at_end))),
    )
    best = at_start + (at_end - at_start) * off_start / max(off_start + off_end, 1e-12)
    inset = min(2 * _CLEARANCE, length / 2)  # or it would lie in the plane of the next face
    return add(a, scale(along, min(max(best, inset), length - inset)))
