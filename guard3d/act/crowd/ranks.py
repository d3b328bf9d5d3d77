"""Who gives way to whom.

The body that set out first has the right of way, and the lower index breaks a tie. So a body that keeps
giving way comes to outrank all others. One that is giving way borrows the rank of the one it gives way to,
less one, and so can ask the same of those behind it.
"""

from guard3d._jit import helper
from guard3d.act.crowd.plane import along
from guard3d.checks import Record
from guard3d.geometry.vectors import distance_squared, load

_LOANS = 32  # how many times a rank can be passed on
_BODIES = 1 << 22
_STEPS = 1 << 35
RESTING_RANK = 0
_SAME_SPOT = 0.05  # metres
_INNERMOST = 0.6  # of the stop distance
_SAME_WAY = 0.3  # the cosine between two headings


@helper
def rank_of_return(index: int) -> int:
    """The rank of a body on its way back to the spot that it was pushed from: below any on an errand."""
    return (_BODIES - index) * _LOANS - 1


@helper
def rank_of_leg(step: int, index: int) -> int:
    return (_STEPS - step) * _BODIES * _LOANS + rank_of_return(index)


@helper
def borrowed(rank: int) -> int:
    return rank - 1 if rank % _LOANS else RESTING_RANK


@helper
def has_taken_goal(standing: Record, walker: Record, radius: float) -> bool:
    """Whether a standing body is at the walker's goal by as good a right, or is queuing for it."""
    if standing.is_fixed or walker.stop_distance > 0:
        here = standing.at.real, standing.height, standing.at.imag
        if distance_squared(here, load(walker.end)) < (walker.stop_distance + 2 * radius) ** 2:
            return True
    # Goals that move are noticed late, so those of one pack differ a little.
    leeway = _SAME_SPOT + (4 * walker.stop_distance if standing.is_crowded_out else 0.0)
    return distance_squared(load(standing.end), load(walker.end)) < leeway * leeway


@helper
def has_room_inward(standing: Record, walker: Record) -> bool:
    """Whether a body on the ring round the walker's goal can let it by, by moving farther in."""
    inward = complex(walker.end[0], walker.end[2]) - standing.at
    is_outer = along(inward, inward) > (_INNERMOST * walker.stop_distance) ** 2
    return walker.stop_distance > 0 and is_outer and not standing.is_crowded_out


@helper
def squeezes_past(walker: Record, other: Record, is_entangled: bool, radius: float) -> bool:
    """Whether two bodies ignore one another: the last resort, and only for two that will part by it."""
    if walker.is_standing == other.is_standing:
        is_urgent = is_entangled or walker.is_impatient or other.is_impatient
        return is_urgent and not walker.is_standing and along(walker.heading, other.heading) < _SAME_WAY
    standing, moving = (walker, other) if walker.is_standing else (other, walker)
    is_urgent = is_entangled or moving.is_stuck or (moving.is_impatient and not standing.is_fixed)
    if not is_urgent or has_taken_goal(standing, moving, radius):
        return False
    to_end = complex(moving.end[0], moving.end[2]) - standing.at
    return along(to_end, to_end) > (2 * radius) ** 2
