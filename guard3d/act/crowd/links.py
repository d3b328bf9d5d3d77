"""Leaving the floor: ladders, drops and jumps, and stepping out from under a crate."""

import math

from guard3d.act.crowd.plane import length
from guard3d.act.crowd.state import Agent, CrowdParams, LinkUse
from guard3d.arrays import Array
from guard3d.body import Body
from guard3d.geometry.vectors import add, distance_squared, load, scale, store, subtract
from guard3d.kernels import helper
from guard3d.navigation.corridor import Step, walk_end
from guard3d.navigation.layout import LINK_KINDS
from guard3d.navigation.links import LinkRecord

_JUMP = LINK_KINDS.index("jump")
_WITHIN_REACH = 0.15  # metres from a link's start
_WAITING_GAP = 4  # radii; it leaves room for whoever is coming the other way
_PATIENCE = 10.0  # seconds; an endless file the other way holds nobody up for longer


@helper
def reach_link(
    body: Body,
    walker: Agent,
    corridor: Array[Step],
    link: LinkRecord,
    uses: Array[LinkUse],
    common: CrowdParams,
) -> float:
    """Take the link ahead once it is near and nobody is coming along it. Returns the distance to brake in."""
    use = uses[link.index]
    if use.until > common.time and use.from_polygon != link.start_polygon and walker.waited < _PATIENCE:
        walker.waited, walker.stalled, walker.delay = walker.waited + common.dt, 0.0, 0.0
        return max(walker.to_corner - _WAITING_GAP * common.radius, 0.0)
    if walker.to_corner <= _WITHIN_REACH and body.speed > 0:
        start, end = load(link.start), load(link.end)
        # A ladder or a drop is upright at its low end, and level at the top.
        low, high = (start, end) if start[1] < end[1] else (end, start)
        bend = end if link.kind == _JUMP else (low[0], high[1], low[2])
        store(walker.bend, bend)
        store(walker.landing, end)
        way = math.sqrt(distance_squared(start, bend)) + math.sqrt(distance_squared(bend, end))
        use.until, use.from_polygon = common.time + way / body.speed, link.start_polygon
        walker.polygon, walker.row = link.end_polygon, walker.stop_row + 1
        walker.stop_row = walk_end(corridor, walker.row, walker.row_count)
        walker.is_on_link, walker.needs_corner, walker.waited = True, True, 0.0
    return walker.to_corner + _WITHIN_REACH


@helper
def travel_link(body: Body, walker: Agent, dt: float) -> None:
    """Go on toward the bend, and from there to the landing."""
    position, bend, landing = load(body.position), load(walker.bend), load(walker.landing)
    distance, stride = math.sqrt(distance_squared(position, bend)), body.speed * dt
    if distance > stride:
        reached = add(position, scale(subtract(bend, position), stride / distance))
    else:
        reached, walker.is_on_link = bend, bend != landing
        walker.is_stepping_out &= walker.is_on_link
        store(walker.bend, landing)
    store(body.position, reached)
    store(body.velocity, scale(subtract(reached, position), 1 / dt))
    walker.at, walker.height = complex(reached[0], reached[2]), reached[1]
    walker.velocity = walker.pressing = complex(body.velocity[0], body.velocity[2])
    onward = complex(landing[0], landing[2]) - walker.at
    if length(onward) > 1e-6:
        walker.heading = onward * (1 / length(onward))
