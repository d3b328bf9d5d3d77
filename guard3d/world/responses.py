"""What a guard's hands do at the end of an errand: wake a body, see to a door or a lamp, open a locker."""

import math
from typing import Any

from guard3d.mind import NOBODY
from guard3d.sense.perception import HIDING_REACH
from guard3d.world.events import Event
from guard3d.world.simulation import Simulation

REACH = 2.5  # metres on the ground plan, from the guard
_MOVED = 2.0  # metres from where a clue was seen; farther, and the guard finds nothing there


def see_to_clue(simulation: Simulation, event: Event, clue_id: int) -> bool:
    """Whether the clue is still there, and within the guard's reach."""
    if event.clue is None:
        return False
    record, guard = simulation.clues.record(clue_id), event.guard
    if record["is_out_of_sight"] or math.dist(record["position"], event.position) > _MOVED:
        record["finder"] = NOBODY  # it may be found again, wherever it is now
        return False
    record["is_dealt_with"] = True
    if not _is_within_reach(guard, record["position"]):
        return False
    match simulation.clues.infos[clue_id].subject:
        case "body", guard_id:
            if guard_id not in simulation.down_for_good:
                event.clue.subject.wake()
        case kind, key:
            simulation.fixtures.put_right(kind, key, guard._id, simulation.roster.crowd.time)
    return True


def uncover(event: Event) -> bool:
    """Whether the target is still hiding where the guard saw it hide. Then it is hidden no longer."""
    target = event.target
    if target is None or not (target.hidden and target.enabled):
        return False
    if math.dist(target.position, event.position) > HIDING_REACH or not _is_within_reach(
        event.guard, event.position
    ):
        return False
    target.hidden = False
    return True


def _is_within_reach(guard: Any, place: Any) -> bool:
    x, _, z = guard.position
    return math.hypot(place[0] - x, place[2] - z) <= REACH
