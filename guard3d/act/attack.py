"""Striking: face the target, wind up, land the blow, cool down."""

import numpy as np

from guard3d.act.action_state import ActionState
from guard3d.arrays import Array, Floats
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.angles import cos_sin
from guard3d.geometry.vectors import dot, load
from guard3d.kernels import helper
from guard3d.mind import IN_REACH, Mind, holds, whole_ticks

_SQUARE_ON = cos_sin(30)[0]  # a wind-up starts only when the guard faces the target this well


@helper
def strike(mind: Mind, duty: ActionState, body: Body, config: Config, tick: int, tick_rate: float) -> bool:
    """One tick of attacking, for a body already told to face its target. True when a blow lands."""
    if not holds(mind, IN_REACH):  # the target has backed off, or got behind cover
        duty.winding_up = False
        return False
    windup = whole_ticks(config.attack_windup, tick_rate)
    if duty.winding_up:
        duty.windup_ticks += 1
    elif tick + windup >= duty.next_blow_tick and dot(load(body.facing), load(body.look)) >= _SQUARE_ON:
        duty.winding_up, duty.windup_ticks = True, 0
    if duty.winding_up and duty.windup_ticks >= windup:
        duty.winding_up = False
        duty.next_blow_tick = tick + whole_ticks(config.attack_cooldown, tick_rate)
        return True
    return False


@helper
def windup_progress(
    duties: Array[ActionState] | ActionState, configs: Array[Config] | Config, tick_rate: float
) -> Floats:
    """How far along its wind-up each guard is, from 0 to 1."""
    ticks = np.maximum(configs["attack_windup"] * tick_rate, 1)
    return np.minimum(duties["windup_ticks"] / ticks, 1.0) * duties["winding_up"]
