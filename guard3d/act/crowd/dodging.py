"""Looking ahead: bending each body's velocity so that it misses the others."""

import math

from guard3d.act.crowd.plane import across, along, length, limited
from guard3d.act.crowd.standing import CLEARANCE, go_back_if_clear, go_round_standing
from guard3d.act.crowd.state import Agent, CrowdParams
from guard3d.arrays import Array
from guard3d.body import Body
from guard3d.kernels import helper, inlined_helper

_HORIZON = 1.2  # seconds
_SOONEST = 0.2  # seconds; a meeting sooner than this is dodged no harder
_COURTESY = 0.5  # how much of a swerve the higher rank makes


@helper
def dodge_neighbours(bodies: Array[Body], walkers: Array[Agent], common: CrowdParams) -> None:
    for index in range(len(walkers)):
        walker = walkers[index]
        if walker.is_settled:
            go_back_if_clear(walkers, index, common)
        else:
            walker.rank = max(walker.rank, walker.own_rank)
            if walker.rest_until > common.time and (walker.stop_distance > 0 or not walker.is_impatient):
                walker.wanted = 0j
            if walker.neighbour_count > 0 and walker.wanted != 0:
                _dodge(bodies[index], walker, walkers, common)


@inlined_helper
def _dodge(body: Body, walker: Agent, walkers: Array[Agent], common: CrowdParams) -> None:
    swerve, meets_standing = 0j, False
    # Two that swerved for one spot would circle it for ever; rank settles that.
    is_arriving = walker.corner_side == 0 and walker.to_corner < CLEARANCE * common.radius
    for place in range(walker.neighbour_count):
        other = walkers[walker.neighbours[place]]
        if other.is_standing:
            meets_standing = True
        elif not (is_arriving or walker.is_impatient or other.is_impatient):
            swerve += _swerve(walker, other, common.radius)
    if meets_standing:
        go_round_standing(body, walker, walkers, common)
    if swerve != 0:
        speed = length(walker.wanted)
        walker.wanted, walker.has_strayed = limited(walker.wanted + limited(swerve, speed), speed), True


@inlined_helper
def _swerve(walker: Agent, other: Agent, radius: float) -> complex:
    """The sideways change of velocity that makes a near miss a clear one."""
    offset, closing = other.at - walker.at, walker.wanted - other.velocity
    approach, squared = along(offset, closing), along(closing, closing)
    miss, clearance = across(closing, offset), CLEARANCE * radius
    if min(approach, _HORIZON * squared - approach, clearance * clearance * squared - miss * miss) <= 0:
        return 0j
    inverse = 1 / math.sqrt(squared)
    miss *= inverse
    side = -1.0 if miss > 0.05 * radius else 1.0  # head on, both take the same side
    time = max(approach * inverse * inverse, _SOONEST)
    share = _COURTESY if walker.rank > other.rank else 1.0
    return closing * complex(0, share * side * inverse * (clearance + side * miss) / time)
