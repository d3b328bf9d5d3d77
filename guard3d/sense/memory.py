"""Memory: the only code that copies a target's position into a guard's mind, and only once it is sensed."""

import math

from guard3d.arrays import Array, Floats, Ints, Vector
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.vectors import distance_squared, flat_distance, load, store, subtract
from guard3d.kernels import helper, kernel, unchecked_kernel
from guard3d.mind import HEARS, IN_REACH, NOBODY, SEES, SENSED_FACTS, TOLD, Mind, holds, whole_ticks
from guard3d.reports import HEARD, LOST, SPOTTED, Report, report
from guard3d.sense.exposure import exposure
from guard3d.sense.targets import TargetRecord
from guard3d.sense.vision import Pair

LOST_AFTER = 0.5  # seconds; a target that flickers at the edge of sight is not lost each time
REACH_MARGIN = 0.25  # metres that a target in reach must back off by, so that Attack does not flap
LOYALTY = 0.6  # another target must be this much nearer to take a guard's attention from its own


@helper
def learn(mind: Mind, target: int, position: Vector) -> None:
    store(mind.last_known, position)
    mind.knows = True
    if not mind.tracking:
        mind.target = target


@unchecked_kernel
def remember_sights(
    minds: Array[Mind],
    bodies: Array[Body],
    configs: Array[Config],
    targets: Array[TargetRecord],
    pairs: Array[Pair],
    seen: int,
    tick_rate: float,
    reports: Array[Report],
) -> int:
    """Start each guard's tick from what it sees. That is the first `seen` of `pairs`."""
    count, pair, patience = 0, 0, whole_ticks(LOST_AFTER, tick_rate)
    for guard in range(len(minds)):
        mind = minds[guard]
        was_in_reach = holds(mind, IN_REACH)
        mind.facts &= ~SENSED_FACTS

        watched, through_glass, nearest = NOBODY, False, math.inf
        while pair < seen and pairs[pair].guard == guard:
            target = pairs[pair].target
            squared = distance_squared(load(bodies[guard].position), load(targets[target].position))
            if mind.tracking and target == mind.target:
                squared *= LOYALTY * LOYALTY
            if squared < nearest:
                watched, through_glass, nearest = target, pairs[pair].through_glass, squared
            pair += 1

        if mind.tracking:
            mind.unseen_ticks += 1
            if watched != mind.target and (watched != NOBODY or mind.unseen_ticks > patience):
                mind.tracking = was_in_reach = False
                count = report(reports, count, LOST, guard, mind.target)
        if watched != NOBODY:
            if not mind.tracking:
                count = report(reports, count, SPOTTED, guard, watched)
            see(mind, bodies[guard], configs[guard], targets[watched], watched)
            mind.through_glass = through_glass
            if not through_glass and is_in_reach(mind, bodies[guard], configs[guard], was_in_reach):
                mind.facts |= IN_REACH
    return count


@helper
def see(mind: Mind, body: Body, config: Config, target: TargetRecord, index: int) -> None:
    position = load(target.position)
    if not mind.tracking:
        store(mind.heading, (0.0, 0.0, 0.0))
    elif flat_distance(position, load(mind.last_known)) > 0:
        store(mind.heading, subtract(position, load(mind.last_known)))
    learn(mind, index, position)
    mind.facts |= SEES
    mind.tracking, mind.unseen_ticks = True, 0
    if mind.has_meter:
        mind.exposure = exposure(body, config, target)


@helper
def is_in_reach(mind: Mind, body: Body, config: Config, was_in_reach: bool) -> bool:
    reach = config.attack_range + (REACH_MARGIN if was_in_reach else 0.0)
    return distance_squared(load(body.position), load(mind.last_known)) <= reach * reach


@kernel
def remember_noise(
    minds: Array[Mind],
    listeners: Ints,
    spare: Floats,
    source: Vector,
    target: int,
    tick: int,
    reports: Array[Report],
) -> int:
    """What a guard sees outranks what it hears, and the clearest noise of a tick outranks the others."""
    count = 0
    for listener in range(len(listeners)):
        mind = minds[listeners[listener]]
        if holds(mind, HEARS) and spare[listener] <= mind.noise_margin:
            continue
        if target == NOBODY or mind.heard_tick < tick - 1:  # unbroken footsteps are reported once
            count = report(reports, count, HEARD, listeners[listener], target)
        mind.facts |= HEARS
        mind.heard_tick, mind.noise_margin = tick, spare[listener]
        if not holds(mind, SEES):
            learn(mind, target, source)
            store(mind.heading, (0.0, 0.0, 0.0))
    return count


@kernel
def remember_shout(minds: Array[Mind], listeners: Ints, last_known: Vector, target: int) -> None:
    for listener in range(len(listeners)):
        mind = minds[listeners[listener]]
        if mind.heeds_shouts and not holds(mind, SEES):
            mind.facts |= TOLD
            learn(mind, target, last_known)
