"""Parting bodies that overlap, having squeezed past one another or been put on one spot.

The longer two have overlapped, the more parting them comes before all else.
"""

import math

from guard3d.act.crowd.plane import along, length
from guard3d.act.crowd.ranks import ignores
from guard3d.act.crowd.state import Agent, CrowdParams
from guard3d.arrays import Array
from guard3d.body import Body
from guard3d.geometry.angles import cos_sin
from guard3d.kernels import helper

# Distances between centres, in radii. The gap between them makes each parting a real one.
_TANGLED = 1.55
_CLEAR = 1.9
_HOPELESS = 5  # with no room to part for this many walks through, the errand gets another try
_WALKING_PACE = 2.0  # m/s
_GOLDEN_ANGLE = 137.50776  # degrees; its multiples spread evenly round a circle


@helper
def weigh_tangles(bodies: Array[Body], walkers: Array[Agent], common: CrowdParams) -> None:
    """Set each body's urge to get clear. Nobody has moved yet, so both of a pair come to the same view."""
    for index in range(len(walkers)):
        walker = walkers[index]
        if not (walker.is_close or walker.is_tangled):
            continue
        walker.urge, walker.is_tangled = 0j, False
        pace = max(length(walker.gait), min(bodies[index].speed, _WALKING_PACE))
        for place in range(walker.neighbour_count):
            other = walkers[walker.neighbours[place]]
            away = walker.at - other.at
            squared = along(away, away)
            if squared >= ((_CLEAR if walker.tangle_times[place] else _TANGLED) * common.radius) ** 2:
                walker.tangle_times[place] = 0
                continue
            walker.is_tangled = True
            walker.tangle_times[place] += common.dt
            if squared == 0:
                cos, sin = cos_sin(index * _GOLDEN_ANGLE)
                away, squared = complex(cos, sin), 1.0
            # For one that is squeezing past, it outweighs the errand by the time it should be through.
            overdue = walker.tangle_times[place] * pace / (2 * common.radius)
            if overdue > _HOPELESS:
                walker.tangle_times[place] = common.dt
            weight = overdue**4
            if not ignores(walker, other, common.radius):
                weight += 1.0 if walker.is_standing else 0.5
            walker.urge += away * (pace * weight / math.sqrt(squared))
