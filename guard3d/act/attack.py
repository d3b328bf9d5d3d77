"""Striking: face the target, wind up, land the blow, cool down."""

import numpy as np

from guard3d.act.action_state import ActionState
from guard3d.act.moves import level_direction
from guard3d.arrays import Array, Floats
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.angles import cos_sin
from guard3d.geometry.vectors import ZERO, dot, load
from guard3d.kernels import helper
from guard3d.mind import IN_REACH, Mind, holds, whole_ticks

_SQUARE_ON = cos_sin(30)[0]  # a wind-up starts only when the guard faces the target this well


@helper
def strike(mind: Mind, action: ActionState, body: Body, config: Config, tick: int, tick_rate: float) -> bool:
    """One tick of attacking, for a body already told to watch its target. True when a blow lands."""
    if not holds(mind, IN_REACH) or action.is_line_blocked:  # it has backed off, or got behind something
        action.winding_up = False
        return False
    windup = whole_ticks(config.attack_windup, tick_rate)
    if action.winding_up:
        action.windup_ticks += 1
    elif tick + windup >= action.next_blow_tick and _is_square_on(mind, body):
        action.winding_up, action.windup_ticks = True, 0
    if action.winding_up and action.windup_ticks >= windup:
        action.winding_up = False
        action.next_blow_tick = tick + whole_ticks(config.attack_cooldown, tick_rate)
        return True
    return False


@helper
def _is_square_on(mind: Mind, body: Body) -> bool:
    gaze = level_direction(ZERO, load(body.gaze), load(body.facing))
    return dot(gaze, level_direction(load(body.position), load(mind.last_known), gaze)) >= _SQUARE_ON


@helper
def windup_progress(
    actions: Array[ActionState] | ActionState, configs: Array[Config] | Config, tick_rate: float
) -> Floats:
    """How far along its wind-up each guard is, from 0 to 1."""
    ticks = np.maximum(configs["attack_windup"] * tick_rate, 1)
    return np.minimum(actions["windup_ticks"] / ticks, 1.0) * actions["winding_up"]
