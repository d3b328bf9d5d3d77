"""What time does to a mind: giving up, forgetting, and getting over false alarms."""

from guard3d.config import Config
from guard3d.kernels import helper, inlined_helper
from guard3d.mind import (
    FOOLED,
    GAVE_UP,
    MOST_NOTES,
    NEWS,
    NOBODY,
    PRESENCE,
    SEARCH_OVER,
    Go,
    Lead,
    Mind,
    follows_lead,
    holds,
    whole_ticks,
)

LONGEST_ERRAND = 120.0  # seconds for which the timers wait at most
QUIET_AFTER = 15.0  # seconds without a noise, from when a guard starts to get over them
REST_PER_NOISE = 60.0  # seconds of such quiet for each


@inlined_helper
def run_timers(mind: Mind, config: Config, tick: int, tick_rate: float) -> None:
    mind.state_ticks += 1
    if mind.fatigue > 0:
        if tick - mind.heard_tick > QUIET_AFTER * tick_rate:
            mind.fatigue = max(mind.fatigue - 1 / (REST_PER_NOISE * tick_rate), 0.0)
        mind.facts |= FOOLED if mind.fatigue >= config.noise_patience - 0.5 else 0
    if holds(mind, PRESENCE | NEWS):
        mind.unsensed_ticks = mind.timer_ticks = 0
        return
    mind.unsensed_ticks += 1
    mind.timer_ticks += mind.lead == Lead.NONE or not _is_on_its_way(mind, tick_rate)
    patience = whole_ticks(config.give_up_time, tick_rate)
    mind.facts |= GAVE_UP if mind.timer_ticks >= patience else 0
    mind.facts |= SEARCH_OVER if mind.timer_ticks >= whole_ticks(config.search_time, tick_rate) else 0
    if mind.lead != Lead.NONE and mind.unsensed_ticks >= patience and not _is_still_after_it(mind):
        forget(mind)


def give_up_progress(timer_ticks: int, give_up_time: float, tick_rate: float) -> float:
    return min(timer_ticks / max(whole_ticks(give_up_time, tick_rate), 1), 1.0)


@helper
def _is_on_its_way(mind: Mind, tick_rate: float) -> bool:
    """A guard does not give up halfway to a place that it was sent to, or that it lost sight of itself."""
    is_going = (mind.go == Go.TARGET or mind.go == Go.ATTACK) and (mind.is_on_errand or mind.has_lost_view)
    return is_going and mind.unsensed_ticks < LONGEST_ERRAND * tick_rate


@helper
def _is_still_after_it(mind: Mind) -> bool:
    return mind.tracking or mind.alarmed or follows_lead(mind) or mind.go == Go.SEARCH


@helper
def forget(mind: Mind) -> None:
    """Drop the lead. The last known position stays, and so does a disguise that it has seen through."""
    mind.lead, mind.target, mind.clue = Lead.NONE.value, NOBODY, NOBODY
    mind.has_seen = mind.is_on_errand = mind.has_lost_view = mind.was_shut_out = mind.saw_it_hide = False
    for place in range(MOST_NOTES):
        mind.notes[place].is_suspect = mind.notes[place].is_out_of_reach = False
