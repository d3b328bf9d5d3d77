"""Judging headway: who is held up, who is stuck, and what to report."""

from guard3d.act.crowd.goals import is_kept_off
from guard3d.act.crowd.plane import along
from guard3d.act.crowd.state import BETTER_PATH, Agent, CrowdParams
from guard3d.arrays import Array, Ints
from guard3d.body import ARRIVED, NO_PATH, RESTING, WALKING, Body
from guard3d.geometry.vectors import load
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.polygons import NONE

PATIENCE = 4.0  # seconds lost before a body squeezes past those that cross its way
STUCK_TIME = 4.0  # seconds without headway
_TRY_TIME, _PAUSE = 0.1, 0.3  # seconds
_HEADWAY = 0.7  # metres
_HELD_UP = 0.4  # of its speed
_FORGIVING = 0.4  # seconds of delay forgotten in a second of free walking


@helper
def judge_progress(bodies: Array[Body], walkers: Array[Agent], news: Ints, common: CrowdParams) -> int:
    """Lists in `news` the bodies that are waiting at a door or have become stuck, and returns how many."""
    count = 0
    for index in range(len(bodies)):
        body, walker = bodies[index], walkers[index]
        if walker.is_settled or walker.is_fixed:
            walker.anchor, walker.stalled, walker.is_stuck = walker.at, 0.0, False
            walker.delay = max(walker.delay - _FORGIVING * common.dt, 0.0)
        elif walker.has_path:
            _count_delay(body, walker, common.dt)
            _pause_if_wedged(walker, common.time)
            _watch_for_stall(body, walker, common)
        walker.is_impatient = walker.delay > PATIENCE or walker.is_stuck
        body.stuck, body.on_link = walker.is_stuck, walker.is_on_link and not walker.is_stepping_out
        if not body.has_goal:
            body.progress = RESTING
        elif walker.is_settled and (is_kept_off(walker) or load(walker.goal) == load(body.goal)):
            body.progress = ARRIVED if walker.reaches_goal else NO_PATH
        else:
            body.progress = WALKING
        if walker.became_stuck or walker.door != NONE:
            news[count], count = index, count + 1
    return count


@inlined_helper
def _count_delay(body: Body, walker: Agent, dt: float) -> None:
    if walker.neighbour_count > 0 and along(walker.velocity, walker.heading) < _HELD_UP * body.speed:
        walker.delay = min(walker.delay + dt, 1.5 * PATIENCE)
    else:
        walker.delay = max(walker.delay - _FORGIVING * dt, 0.0)


@inlined_helper
def _pause_if_wedged(walker: Agent, time: float) -> None:
    """A chaser deep in a pack waits between tries. Shoving all the time gets no more through a door."""
    if walker.stop_distance > 0 and walker.is_impatient and walker.is_close and not walker.is_stuck:
        is_blocked = along(walker.velocity, walker.heading) < 0.1 * along(walker.gait, walker.heading)
        if is_blocked and time > walker.rest_until + _TRY_TIME:
            walker.rest_until = time + _PAUSE


@inlined_helper
def _watch_for_stall(body: Body, walker: Agent, common: CrowdParams) -> None:
    """A stuck body says so once, squeezes past even one that cannot move, and plans again now and then."""
    # A slow body is judged by a quarter of what it could have walked.
    headway = min(_HEADWAY, body.speed * STUCK_TIME / 4, body.acceleration * STUCK_TIME**2 / 8)
    if along(walker.at - walker.anchor, walker.at - walker.anchor) > headway * headway:
        walker.anchor, walker.stalled = walker.at, 0.0
        walker.is_stuck &= walker.is_tangled
        return
    if walker.rest_until <= common.time:  # to wait its turn is not to be stuck
        walker.stalled += common.dt
    if walker.stalled > STUCK_TIME / 2 and _is_beside_goal(walker, common.radius):
        walker.is_settled, walker.is_crowded_out = True, True
    elif walker.stalled > STUCK_TIME:
        walker.became_stuck |= not walker.is_stuck
        walker.anchor, walker.stalled, walker.is_stuck = walker.at, 0.0, True
        walker.request = max(walker.request, BETTER_PATH)


@inlined_helper
def _is_beside_goal(walker: Agent, radius: float) -> bool:
    is_last_stretch = walker.corner_side == 0 and walker.stop_row == walker.row_count - 1
    return is_last_stretch and not walker.is_cut_short and walker.to_corner < 2 * radius
