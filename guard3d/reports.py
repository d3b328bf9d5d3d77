"""How kernels say that something happened. The world turns each report into an `Event`."""

from guard3d.arrays import Array, Int32, Record
from guard3d.kernels import helper

KINDS = ("transition", "spotted", "lost", "heard", "attack", "waypoint", "stuck", "shout")
TRANSITION, SPOTTED, LOST, HEARD, ATTACK, WAYPOINT, STUCK, SHOUT = range(len(KINDS))

MOST_PER_GUARD = 2  # from any one kernel call


class Report(Record):
    kind: Int32
    guard: Int32
    detail: Int32  # a rule's row for a transition, a waypoint's number, and otherwise a target


@helper
def report(reports: Array[Report], count: int, kind: int, guard: int, detail: int) -> int:
    """Add a report after the first `count`, and return the new count."""
    entry = reports[count]
    entry.kind, entry.guard, entry.detail = kind, guard, detail
    return count + 1
