"""When to call for help."""

from guard3d.arrays import Array, Float3, Int8, Int32, Record, Vector
from guard3d.config import Config
from guard3d.geometry.vectors import distance, load, store
from guard3d.kernels import helper
from guard3d.mind import PRESENCE, RECAP_AFTER, Mind, holds, whole_ticks

SHOUT_INTERVAL = 2.0  # seconds
RECENT_SHOUTS = 48
_SAME_NEWS, _FRESH = 3.0, 1.0  # metres between two places, and seconds


class RecentShout(Record):
    fresh_until: int  # a tick
    target: Int32
    shouter: Int32
    team: Int8
    origin: Float3
    place: Float3


@helper
def has_news(mind: Mind, next_shout_tick: int, tick: int, tick_rate: float) -> bool:
    """A guard shouts now and then while it has the target, and once more to say where it lost it."""
    if holds(mind, PRESENCE):
        return bool(tick >= next_shout_tick)
    return bool(mind.tracking and mind.unseen_ticks == whole_ticks(RECAP_AFTER, tick_rate))


@helper
def is_first_to_say(
    mind: Mind, config: Config, feet: Vector, recent: Array[RecentShout], tick: int, tick_rate: float
) -> bool:
    """A guard does not repeat what one near it has just shouted. If it is the first, that is noted."""
    oldest = 0
    for index in range(len(recent)):
        shout = recent[index]
        oldest = index if shout.fresh_until < recent[oldest].fresh_until else oldest
        if shout.target == mind.target and shout.fresh_until > tick and shout.team == mind.team:
            is_near = (
                shout.shouter != mind.id and distance(load(shout.origin), feet) <= config.shout_range / 2
            )
            if is_near and distance(load(shout.place), load(mind.last_known)) <= _SAME_NEWS:
                return False
    shout = recent[oldest]
    shout.fresh_until = tick + whole_ticks(_FRESH, tick_rate)
    shout.target, shout.shouter, shout.team = mind.target, mind.id, mind.team
    store(shout.origin, feet)
    store(shout.place, load(mind.last_known))
    return True
