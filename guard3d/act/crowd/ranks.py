"""Who gives way to whom.

The body that set out first has the right of way, and the lower index breaks a tie. So a body that keeps
giving way comes to outrank all others. One that is giving way borrows the rank of the one it gives way to,
less one, and so can ask the same of those behind it.
"""

from guard3d.act.crowd.plane import along
from guard3d.act.crowd.state import Agent
from guard3d.geometry.vectors import distance_squared, load
from guard3d.kernels import helper, inlined_helper

_LOANS = 32  # how many times a rank can be passed on
_BODIES = 1 << 22
_STEPS = 1 << 35
RESTING_RANK = 0
_SAME_SPOT = 0.05  # metres
_SAME_WAY = 0.7  # the cosine between two headings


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
def has_taken_goal(standing: Agent, walker: Agent, radius: float) -> bool:
    """Whether a standing body is at the walker's goal by as good a right, or is queuing for it."""
    to_end = distance_squared((standing.at.real, standing.height, standing.at.imag), load(walker.end))
    if (standing.is_fixed or walker.stop_distance > 0) and to_end < (walker.stop_distance + 2 * radius) ** 2:
        return True
    leeway = _SAME_SPOT**2
    if standing.is_crowded_out and standing.stop_distance and walker.stop_distance:
        # Goals that move are noticed late, so those of one pack differ, the more so the farther off.
        leeway = (4 * walker.stop_distance) ** 2 + to_end / 4
    return distance_squared(load(standing.end), load(walker.end)) < leeway


@helper
def can_move_up(standing: Agent, walker: Agent) -> bool:
    """Whether a body that has taken the walker's goal stands on a ring, along which it can let others by."""
    return walker.stop_distance > 0 and not standing.is_crowded_out


@inlined_helper
def is_throng(walker: Agent, other: Agent) -> bool:
    """Whether manners have broken down between two. Chasers keep theirs, or a pack would be a heap."""
    return (walker.is_impatient or other.is_impatient) and not (walker.stop_distance and other.stop_distance)


@inlined_helper
def ignores(walker: Agent, other: Agent, radius: float) -> bool:
    """Whether a body may walk into another. It is the last resort, for two that will part by it.

    Once either has lost patience, two that cross squeeze past, and of two that go one way the first
    pays the second no heed.
    """
    if not (walker.is_standing or other.is_standing):
        return is_throng(walker, other) and (
            along(walker.heading, other.heading) < _SAME_WAY
            or along(other.at - walker.at, walker.heading + other.heading) < 0
        )
    standing, moving = (walker, other) if walker.is_standing else (other, walker)
    may_squeeze = moving.is_stuck if standing.is_fixed else moving.is_impatient and moving.stop_distance == 0
    if moving.is_standing or not may_squeeze:
        return False
    to_end = complex(moving.end[0], moving.end[2]) - standing.at
    return along(to_end, to_end) > (2 * radius) ** 2 and not has_taken_goal(standing, moving, radius)
