"""The awareness meter. It fills while the guard sees a target, and drains in stages. There are no dice."""

import numpy as np

from guard3d.arrays import Array, Floats
from guard3d.config import Config
from guard3d.kernels import helper
from guard3d.mind import (
    ALARMED,
    CURIOUS,
    CURIOUS_FROM,
    FEELS,
    FULL,
    HEARS,
    NEWS,
    PRESENCE,
    SEES,
    SUSPICIOUS,
    SUSPICIOUS_FROM,
    TOLD,
    WARY,
    Mind,
    holds,
    whole_ticks,
)

HOLD_TIME = 2.0  # seconds that the meter rests after a sighting, and again at each stage on the way down
DRAIN_RATE = 0.25  # a second
WARY_GAIN = 2.0

_ROUNDING = 1e-9  # ninety ninetieths must come to a full meter


@helper
def update_awareness(mind: Mind, config: Config, tick_rate: float) -> None:
    if mind.alarmed:
        mind.wary_ticks = whole_ticks(config.wary_time, tick_rate)
    elif mind.wary_ticks > 0:
        mind.wary_ticks -= 1

    if holds(mind, PRESENCE | NEWS):
        fill(mind, config, tick_rate)
    elif mind.awareness > 0:
        drain(mind, tick_rate)

    level = mind.awareness + _ROUNDING
    mind.facts |= SUSPICIOUS if level >= SUSPICIOUS_FROM else 0
    mind.facts |= CURIOUS if level >= CURIOUS_FROM else 0
    mind.facts |= ALARMED if level >= FULL else 0
    mind.facts |= WARY if is_wary(mind) else 0


@helper
def is_wary(mind: Mind) -> bool:
    return mind.wary_ticks > 0 or mind.is_wary_for_good


@helper
def fill(mind: Mind, config: Config, tick_rate: float) -> None:
    if holds(mind, SEES):
        gain = WARY_GAIN if is_wary(mind) else 1.0
        mind.awareness += gain * mind.exposure / max(config.notice_time * tick_rate, 1e-9)
    if holds(mind, HEARS):
        mind.awareness = max(mind.awareness, CURIOUS_FROM)
    mind.awareness = FULL if holds(mind, TOLD | FEELS) else min(mind.awareness, FULL)
    mind.hold_ticks = whole_ticks(HOLD_TIME, tick_rate)


@helper
def drain(mind: Mind, tick_rate: float) -> None:
    if mind.hold_ticks > 0:
        mind.hold_ticks -= 1
    elif not mind.alarmed or mind.awareness > CURIOUS_FROM:
        next_stage = 0.0
        for stage in (SUSPICIOUS_FROM, CURIOUS_FROM):
            if mind.awareness > stage:
                next_stage = stage
        mind.awareness = max(mind.awareness - DRAIN_RATE / tick_rate, next_stage)
        if mind.awareness == next_stage:
            mind.hold_ticks = whole_ticks(HOLD_TIME, tick_rate)


def awareness_of(minds: Array[Mind] | Mind) -> Floats:
    """Each meter. A brain with no use for one, such as CLASSIC, is at 0 or, when alarmed, at 1."""
    return np.where(minds["has_meter"], minds["awareness"], minds["alarmed"])
