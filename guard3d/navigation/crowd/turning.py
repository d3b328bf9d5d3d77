"""Turning the body, and the eyes within what the head allows."""

import math

from guard3d.arrays import Array, Ints
from guard3d.body import Body
from guard3d.geometry.angles import cos_sin
from guard3d.geometry.vectors import ZERO, load, store
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.crowd.state import Agent
from guard3d.navigation.crowd.vector2 import cross, dot, length, scaled

_STEADINESS = 0.25  # how much the path counts toward the facing, beside the velocity
_STEEPEST = 0.9998  # the sine of the steepest gaze, which must keep some direction on the ground plan


@helper
def turn_bodies(members: Ints, bodies: Array[Body], agents: Array[Agent], dt: float) -> None:
    """Turn toward `look`, or else the way it walks. Making room for others turns nobody."""
    turn_speed, turn = 0.0, 1 + 0j  # most agents share one, so the sine and cosine are seldom needed
    for index in members:
        body, agent = bodies[index], agents[index]
        if body.turn_speed == 0:
            continue
        if body.turn_speed != turn_speed:
            cos, sin = cos_sin(min(body.turn_speed * dt, 180.0))
            turn_speed, turn = body.turn_speed, complex(cos, sin)
        aim, facing = complex(body.look[0], body.look[2]), complex(body.facing[0], body.facing[2])
        if aim == 0 and agent.has_path and not agent.is_settled:
            aim = scaled(agent.heading, _STEADINESS * body.speed)
            aim += scaled(agent.velocity, 1.0 * (dot(agent.velocity, aim) > 0))
        looks_ahead = (load(body.watch) == ZERO) & (load(body.gaze) == load(body.facing))
        if dot(aim, aim) > 0:
            facing = _turned(facing, scaled(aim, 1 / length(aim)), turn)
            store(body.facing, (facing.real, 0.0, facing.imag))
        is_stiff = (body.head_turn.real == 1) & (body.gaze[1] == 0) & (body.watch[1] == 0)
        if (looks_ahead | is_stiff) & (body.rest_pitch == 0):
            store(body.gaze, load(body.facing))  # as it nearly always is
        else:
            _turn_eyes(body, facing, turn)


@inlined_helper
def _turn_eyes(body: Body, facing: complex, turn: complex) -> None:
    level, wanted = complex(body.gaze[0], body.gaze[2]), complex(body.watch[0], body.watch[2])
    cosine, sine = length(level), body.watch[1]
    if wanted == 0 and sine == 0:
        sine = body.rest_pitch
    sine = min(max(sine, -_STEEPEST), _STEEPEST)
    pitch = _turned(complex(cosine, body.gaze[1]), complex(math.sqrt(1 - sine * sine), sine), turn)
    wanted = facing if wanted == 0 else scaled(wanted, 1 / length(wanted))
    level = _turned(scaled(level, 1 / cosine), wanted, turn)
    level = _turned(facing, level, body.head_turn)
    store(body.gaze, (level.real * pitch.real, pitch.imag, level.imag * pitch.real))


@inlined_helper
def _turned(direction: complex, aim: complex, most: complex) -> complex:
    """A unit direction, turned toward the unit `aim` by no more than the rotation `most`."""
    if dot(direction, aim) >= most.real:
        return aim
    aim = direction * complex(most.real, math.copysign(most.imag, cross(direction, aim)))
    return scaled(aim, 1.5 - 0.5 * dot(aim, aim))  # a Newton step keeps it of unit length
