"""Off-mesh links: ladders, drops and jumps, and stepping out from under a crate."""

import math

from guard3d.arrays import Array
from guard3d.body import Body
from guard3d.geometry.vectors import add, distance_squared, load, scale, store, subtract
from guard3d.kernels import helper
from guard3d.navigation.crowd.state import Agent, CrowdParams, LinkUse
from guard3d.navigation.crowd.vector2 import length
from guard3d.navigation.layout import LINK_KINDS
from guard3d.navigation.query.corridor import Step, walk_end
from guard3d.navigation.query.links import LinkRecord

_JUMP = LINK_KINDS.index("jump")
_WITHIN_REACH = 0.15  # metres from a link's start
_WAITING_GAP = 4  # radii; it leaves room for whoever is coming the other way
_PATIENCE = 10.0  # seconds; an endless file the other way holds nobody up for longer


@helper
def reach_link(
    body: Body,
    agent: Agent,
    corridor: Array[Step],
    link: LinkRecord,
    uses: Array[LinkUse],
    params: CrowdParams,
) -> float:
    """Take the link ahead once it is near and nobody is coming along it. Returns the distance to brake in."""
    use = uses[link.index]
    if use.until > params.time and use.from_polygon != link.start_polygon and agent.waited < _PATIENCE:
        agent.waited, agent.stalled, agent.delay = agent.waited + params.dt, 0.0, 0.0
        return max(agent.to_corner - _WAITING_GAP * agent.radius, 0.0)
    if agent.to_corner <= _WITHIN_REACH and body.speed > 0:
        start, end = load(link.start), load(link.end)
        # A ladder or a drop is upright at its low end, and level at the top.
        low, high = (start, end) if start[1] < end[1] else (end, start)
        bend = end if link.kind == _JUMP else (low[0], high[1], low[2])
        store(agent.bend, bend)
        store(agent.landing, end)
        way = math.sqrt(distance_squared(start, bend)) + math.sqrt(distance_squared(bend, end))
        use.until, use.from_polygon = params.time + way / body.speed, link.start_polygon
        agent.polygon, agent.row = link.end_polygon, agent.stop_row + 1
        agent.stop_row = walk_end(corridor, agent.row, agent.row_count)
        agent.is_on_link, agent.needs_corner, agent.waited = True, True, 0.0
    return agent.to_corner + _WITHIN_REACH


@helper
def travel_link(body: Body, agent: Agent, dt: float) -> None:
    """Go on toward the bend, and from there to the landing."""
    position, bend, landing = load(body.position), load(agent.bend), load(agent.landing)
    distance, stride = math.sqrt(distance_squared(position, bend)), body.speed * dt
    if distance > stride:
        reached = add(position, scale(subtract(bend, position), stride / distance))
    else:
        reached, agent.is_on_link = bend, bend != landing
        agent.is_stepping_out &= agent.is_on_link
        store(agent.bend, landing)
    store(body.position, reached)
    store(body.velocity, scale(subtract(reached, position), 1 / dt))
    agent.position, agent.height = complex(reached[0], reached[2]), reached[1]
    agent.velocity = agent.pressing = complex(body.velocity[0], body.velocity[2])
    onward = complex(landing[0], landing[2]) - agent.position
    if length(onward) > 1e-6:
        agent.heading = onward * (1 / length(onward))
