"""A game's guards and player as figures: who takes which stance, colour and body."""

import math

import numpy as np
from panda3d.core import NodePath

from guard3d import Frame
from guard3d.arrays import Floats, Vector
from guard3d.draw.cones import nearest
from guard3d.draw.palette import state_colour
from guard3d.game.state import GameState, PlayerState
from guard3d.sense.exposure import LIGHT_HEIGHT
from guard3d.viewer.figures import Figures
from guard3d.viewer.lightmap import light_on
from guard3d.viewer.poses import STANCES, guard_stance

PLAYER_COLOUR, HURT_COLOUR = (0.1, 0.75, 1.0), (1.0, 0.1, 0.1)
HURT_TIME = 0.3  # seconds for which a blow shows
TURN_RATE = 16.0  # per second: the player's facing changes at once, and the figure follows
DETAILED_GUARDS = 48  # those nearest the player; the rest are drawn with a fifth of the triangles


class Characters:
    def __init__(self, parent: NodePath, origin: Floats) -> None:
        self._figures = Figures(parent, origin)
        self._health, self._hurt = 0.0, 0.0
        self._heading: float | None = None

    def update(self, frame: Frame, game: GameState, subject: Floats, dt: float) -> None:
        """Pose the guards, and the player at `subject`, `dt` simulated seconds on."""
        column, states, count = frame.guards.column, frame.guards.labels("state"), len(frame.guards)
        positions, facings, speeds, rows = (
            column("position"),
            column("facing"),
            column("speed"),
            column("state"),
        )
        headings = np.arctan2(facings[:, 0], facings[:, 2])
        looks = [(*state_colour(state), *guard_stance(state)) for state in states]
        bodies = {"guard": nearest(positions, subject, DETAILED_GUARDS), "distant guard": [], "thief": []}
        if count > DETAILED_GUARDS:
            bodies["distant guard"] = np.delete(np.arange(count), bodies["guard"]).tolist()
        if (player := game.player) is not None:
            bodies["thief"], rows = [count], np.append(rows, len(looks))
            looks.append((*self._player_colour(player.health, dt), *STANCES[_stance(player, game.outcome)]))
            positions, speeds = (
                np.vstack([positions, subject]),
                np.append(speeds, math.hypot(*player.velocity)),
            )
            headings = np.append(headings, self._player_heading(player.facing, dt))

        table = np.array(looks).reshape(-1, 12)[rows]
        colours, stances, progress = table[:, :3], table[:, 3:], column("attack_progress")
        for index in progress.nonzero()[0]:
            stances[index] = guard_stance(states[rows[index]], progress[index])
        light = light_on(frame.level, positions + np.array([0, LIGHT_HEIGHT, 0]))
        self._figures.update(dt, positions, headings, speeds, stances, colours, light, bodies)

    def _player_colour(self, health: float, dt: float) -> Vector:
        self._hurt, self._health = (HURT_TIME if health < self._health else self._hurt) - dt, health
        return HURT_COLOUR if self._hurt > 0 else PLAYER_COLOUR

    def _player_heading(self, facing: Vector, dt: float) -> float:
        heading = math.atan2(facing[0], facing[2])
        if self._heading is not None:
            heading += math.remainder(self._heading - heading, math.tau) * math.exp(-TURN_RATE * dt)
        self._heading = heading
        return heading


def _stance(player: PlayerState, outcome: str | None) -> str:
    if outcome is not None:
        return "fallen" if outcome == "dead" else "hands up"
    if player.link is not None:
        return "climbing" if player.link == "ladder" else "hands up"
    return "crouching" if player.crouching else "at ease"
