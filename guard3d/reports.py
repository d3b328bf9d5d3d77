"""How kernels say that something happened. The world turns each report into an `Event`."""

import numpy as np

from guard3d._jit import helper
from guard3d.checks import Records

KINDS = ("transition", "spotted", "lost", "heard", "attack", "waypoint", "stuck", "shout")
TRANSITION, SPOTTED, LOST, HEARD, ATTACK, WAYPOINT, STUCK, SHOUT = range(len(KINDS))

MOST_PER_GUARD = 2  # from any one kernel call

# `detail` is a rule's row for a transition, a waypoint's number for a waypoint, and otherwise a target.
REPORT = np.dtype([("kind", "i4"), ("guard", "i4"), ("detail", "i4")], align=True)


@helper
def report(reports: Records, count: int, kind: int, guard: int, detail: int) -> int:
    """Add a report after the first `count`, and return the new count."""
    entry = reports[count]
    entry.kind, entry.guard, entry.detail = kind, guard, detail
    return count + 1
