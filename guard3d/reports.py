"""How kernels say that something happened. The world turns each report into an `Event`."""

from guard3d.arrays import Array, Float3, Int32, Record, Vector
from guard3d.geometry.vectors import store
from guard3d.kernels import helper

KINDS = (
    "transition", "spotted", "lost", "heard", "attack", "waypoint", "stuck", "shout",
    "felt", "found", "responded", "action", "uncovered", "added",
)  # fmt: skip
TRANSITION, SPOTTED, LOST, HEARD, ATTACK, WAYPOINT, STUCK, SHOUT = range(8)
FELT, FOUND, RESPONDED, ACTION, UNCOVERED, ADDED = range(8, len(KINDS))
MOST_PER_GUARD = 4  # from any one kernel call


class Report(Record):
    kind: Int32
    guard: Int32  # its row
    detail: Int32  # a rule's row for a transition, a waypoint's number, or the id of a target or a clue
    position: Float3


@helper
def report(reports: Array[Report], count: int, kind: int, guard: int, detail: int, position: Vector) -> int:
    """Add a report after the first `count`, and return the new count."""
    entry = reports[count]
    entry.kind, entry.guard, entry.detail = kind, guard, detail
    store(entry.position, position)
    return count + 1
