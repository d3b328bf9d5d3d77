"""Doors on an agent's way: asking for one to be opened, and waiting while it swings."""

from guard3d.arrays import Array
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.crowd.corridors import ROWS_AHEAD
from guard3d.navigation.crowd.state import Agent, DoorUse
from guard3d.navigation.crowd.steering import CORNER_GAP
from guard3d.navigation.crowd.vector2 import length
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.corridor import Step
from guard3d.navigation.query.raycast import nearest_on_edge
from guard3d.navigation.surface import CLOSED, Surface, area_of

HOLD_TIME = 0.25  # seconds for which a door stays held after an agent last needed it
_CLEARING_TIME = 0.4  # seconds to get out of the way of its swing


@helper
def request_door(agent: Agent, corridor: Array[Step], surface: Surface, beyond: int) -> None:
    """Ask for the closed door that it has met to be opened, if its path goes that way."""
    met = NONE if beyond == NONE else area_of(surface, beyond).door
    for row in range(agent.row + 1, min(agent.row + ROWS_AHEAD, agent.stop_row) + 1 if agent.has_path else 0):
        area = area_of(surface, corridor[row].polygon)
        if area.state == CLOSED and area.door != area_of(surface, agent.polygon).door:
            # At the very end of a door, it is the jamb that it meets.
            x, z = nearest_on_edge(
                surface.edges[corridor[row - 1].exit], agent.position.real, agent.position.imag
            )
            if area.door == met or length(complex(x, z) - agent.position) < CORNER_GAP:
                agent.door = area.door


@inlined_helper
def waits_in_doorway(agent: Agent, surface: Surface, doors: Array[DoorUse], time: float) -> bool:
    """Whether it must keep still, because the door that it stands in is shut or swinging."""
    area = area_of(surface, agent.polygon)
    if area.door == NONE:
        return False
    doors[area.door].occupied_until = time + _CLEARING_TIME
    needs_door = (
        agent.desired != 0 or agent.stop_distance > 0
    )  # a chaser who stops there keeps its foot in it
    if area.state == CLOSED:
        agent.door = area.door if needs_door else NONE
        return True
    return needs_door and waits_for_swing(agent, area.door, doors, time)


@helper
def waits_for_swing(agent: Agent, door: int, doors: Array[DoorUse], time: float) -> bool:
    """Hold a door that it is going through, if any. Whether that is still swinging open."""
    if door == NONE:
        return False
    doors[door].held_until = time + HOLD_TIME
    if time >= doors[door].passable_at:
        return False
    agent.stalled = agent.delay = 0.0
    return True
