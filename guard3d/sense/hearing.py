"""Hearing: a noise is heard within `hearing_range` x loudness, straight through walls or round them."""

import math

import numpy as np

from guard3d.arrays import Array, Floats, Ints, Points, Vector
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.vectors import distance_squared, load
from guard3d.kernels import helper, kernel
from guard3d.level.level import Level
from guard3d.sense.vision import CROUCHED_HEAD, STANDING_HEAD

SPRINTING = 1.0
WALKING = 0.4
CROUCHING = 0.1
LOUDEST = 1000.0

CLOSED_DOOR_LOSS = 4.0  # metres of carry that a sound loses at each closed door


@helper
def earshot(config: Config, loudness: float) -> float:
    """How far off a noise can be heard."""
    return config.hearing_range * loudness


@kernel
def find_nearby(
    bodies: Array[Body],
    configs: Array[Config],
    source: Vector,
    loudness: float,
    carry: float,
    guards: Ints,
    spare: Floats,
) -> int:
    """List the guards that a sound would reach in a straight line, and how much farther it could go.

    A noise has a `loudness`; a shout has a `carry`, in metres, that is the same for every listener.
    """
    count = 0
    for guard in range(len(bodies)):
        reach = earshot(configs[guard], loudness) + carry
        squared = distance_squared(load(bodies[guard].position), source)
        if reach > 0 and squared <= reach * reach:
            guards[count], spare[count] = guard, max(reach - math.sqrt(squared), 0.0)
            count += 1
    return count


def detours(level: Level, source: Vector, listeners: Points, spare: Floats) -> Floats:
    """How much farther than a straight line a sound travels to each listener, going through openings.

    Nothing where the air between is open, as from a balcony. Infinite where no way within `spare` exists.
    """
    ears = listeners + np.array((0, STANDING_HEAD, 0))
    mouths = np.tile(np.add(source, (0, CROUCHED_HEAD, 0)), (len(ears), 1))
    walled_off = ~level.clear_lines(mouths, ears)
    if level.has_glass:
        walled_off |= level.crosses_glass(mouths, ears)
    extra = np.zeros(len(listeners))
    if walled_off.any():
        straight = np.linalg.norm(listeners[walled_off] - source, axis=1)
        limit = float((straight + spare[walled_off]).max())
        walked = level.navmesh.walking_distances(source, listeners[walled_off], limit, CLOSED_DOOR_LOSS)
        extra[walled_off] = np.maximum(walked - straight, 0)
    return extra


def find_listeners(
    level: Level,
    bodies: Array[Body],
    configs: Array[Config],
    source: Vector,
    loudness: float,
    carry: float = 0.0,
) -> tuple[Ints, Floats]:
    """The guards that hear a sound, each in its own way, and the metres of hearing that each has to spare."""
    guards, spare = np.empty(len(bodies), np.int32), np.empty(len(bodies))
    count = find_nearby(bodies, configs, source, loudness, carry, guards, spare)
    guards, spare = guards[:count], spare[:count]
    if count and (by_path := configs["hears_by_path"][guards]).any():
        spare[by_path] -= detours(level, source, bodies["position"][guards[by_path]], spare[by_path])
        return guards[spare >= 0], spare[spare >= 0]
    return guards, spare
