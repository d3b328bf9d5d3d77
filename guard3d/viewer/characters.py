"""A game's guards and player as figures: who takes which stance, colour and body."""

import colorsys
import math
import zlib
from collections import defaultdict
from functools import cache
from typing import Any

import numpy as np
from panda3d.core import NodePath

from guard3d import Frame, Scene
from guard3d.arrays import Floats, Vector
from guard3d.draw.cones import nearest
from guard3d.draw.palette import state_colour
from guard3d.game.state import GameState, PlayerState
from guard3d.sense.exposure import LIGHT_HEIGHT
from guard3d.viewer.figures import DISTANT, FALL, FIGURE, HEADING, Figures
from guard3d.viewer.lightmap import is_night, light_on
from guard3d.viewer.poses import STANCES, action_stance, guard_stance

PLAYER_COLOUR, HURT_COLOUR = (0.1, 0.75, 1.0), (1.0, 0.1, 0.1)
HURT_TIME = 0.3  # seconds for which a blow shows
TURN_RATE = 16.0  # per second: the player's facing changes at once, and the figure follows
DETAILED_GUARDS = 48  # those nearest the player; the rest are drawn with a fifth of the triangles
USUAL_RADIUS, USUAL_HEIGHT = 0.35, 1.8  # of the bodies as they are modelled
# Opacities: of a figure on a storey that is cut away or in a locker, and of silhouettes.
GHOST, PLAYER_BEHIND, GUARD_BEHIND, GUARD_BELOW = 0.4, 0.85, 0.45, 0.12
GHOSTS_UP_TO = 4.5  # metres over the cut; a guard on a gallery must not shoot from nowhere
_TEAM_COLOURS = {"guards": (0.2, 0.26, 0.45), "intruders": (0.25, 0.25, 0.28), "staff": (0.62, 0.14, 0.2)}


@cache
def team_colour(team: str) -> Vector:
    hue = zlib.crc32(ascii(team).encode()) % 360 / 360
    return _TEAM_COLOURS.get(team) or colorsys.hsv_to_rgb(hue, 0.7, 0.65)


def body_of(guard: Any) -> str:
    return "civilian" if not guard.brain.rules else "rifleman" if guard.keep_distance > 0 else "guard"


class Characters:
    """`parent` has its zero at `origin`."""

    def __init__(self, scene: Scene, parent: NodePath, origin: Floats) -> None:
        self._figures, self._origin = Figures(parent), origin
        self._own_team = scene.spec.player and scene.spec.player.team
        self._health, self._hurt = 0.0, 0.0
        self._heading: float | None = None

    def update(
        self, frame: Frame, game: GameState, near: Floats, band: tuple[float, float], dt: float
    ) -> None:
        """Pose them `dt` simulated seconds on. `band` is the lowest and highest y of the storey in hand."""
        guards, player, count = frame.guards, game.player, len(frame.guards)
        column, figures = guards.column, np.zeros(count + (player is not None), FIGURE)
        positions, speeds = column("position"), column("speed")
        self._dress_guards(frame, figures[:count], band)
        rows = np.array(nearest(positions, near, DETAILED_GUARDS), int)
        is_shown = positions[:, 1] < band[1] + GHOSTS_UP_TO
        for row in np.flatnonzero(column("is_down")).tolist():
            is_shown[row] &= not guards[row].hidden
        bodies: dict[str, Any] = defaultdict(list)
        stances = self._pose_guards(frame, figures, rows, is_shown, bodies)
        is_shown[rows] = False
        bodies[DISTANT] = np.flatnonzero(is_shown) if count > len(rows) else []
        if player is not None:
            bodies["thief" if player.team == self._own_team else "disguised thief"].append(count)
            self._dress_player(frame.targets[0].position, player, figures[count], band, dt)
            stances.append(STANCES[_stance(player, game.outcome)])
            rows, speeds = np.append(rows, count), np.append(speeds, math.hypot(*player.velocity))
            if (dragged := guards.find(player.dragging) if player.dragging else None) is not None:
                heading = figures["trunk"][dragged.index, HEADING] = (self._heading or 0) + math.pi
                figures["feet"][dragged.index, :3:2] += 0.6 * np.array([math.sin(heading), math.cos(heading)])
        lit = slice(None) if is_night(frame.level) else rows  # the sun's shadows hide nobody
        points = figures["feet"][lit, :3] + (self._origin + np.array([0, LIGHT_HEIGHT, 0]))
        figures["cloth"][lit, 3] = light_on(frame.level, points)
        self._figures.animate(dt, figures, speeds, rows, np.reshape(stances, (-1, 9)))
        self._figures.show(figures, bodies)

    def _dress_guards(self, frame: Frame, figures: np.ndarray, band: tuple[float, float]) -> None:
        """What all of them have, however far off."""
        column, labels = frame.guards.column, frame.guards.labels
        feet, trunk, head = figures["feet"].T, figures["trunk"].T, figures["head"].T
        positions, facings = column("position").T, column("facing").T
        for axis in range(3):
            feet[axis] = positions[axis] - self._origin[axis]
        trunk[HEADING] = np.arctan2(facings[0], facings[2], dtype=np.float32)
        trunk[FALL] = column("is_down") * np.float32(math.pi / 2)
        head[2], head[3] = np.maximum(column("radius") / USUAL_RADIUS, 0.4), column("height") / USUAL_HEIGHT
        for field, name, colour_of in ("paint", "state", state_colour), ("cloth", "team", team_colour):
            colours = np.array([(*colour_of(each), 1) for each in labels(name)], np.float32).reshape(-1, 4)
            figures[field] = colours.take(column(name), axis=0)
        feet[3] = np.where(positions[1] < band[0], GUARD_BELOW, GUARD_BEHIND)
        figures["paint"][positions[1] > band[1], 3] = GHOST

    def _pose_guards(
        self,
        frame: Frame,
        figures: np.ndarray,
        rows: np.ndarray,
        is_shown: np.ndarray,
        bodies: dict[str, Any],
    ) -> list[Any]:
        """Turn the heads of these rows, add them to `bodies`, and return their stances."""
        guards, column, stances = frame.guards, frame.guards.column, []
        x, y, z = column("gaze")[rows].T
        is_awake = ~column("is_down")[rows]
        figures["head"][rows, 0] = (np.arctan2(x, z) - figures["trunk"][rows, HEADING]) * is_awake
        figures["head"][rows, 1] = pitches = -np.arcsin(y.clip(-1, 1)) * is_awake
        states, names = guards.labels("state"), ("state", "attack_progress", "is_waiting")
        for row, pitch, state, progress, is_waiting in zip(
            rows.tolist(), pitches.tolist(), *(column(name)[rows].tolist() for name in names), strict=True
        ):
            kind = body_of(guard := guards[row])
            stance: Any = guard_stance(states[state], progress, kind == "rifleman")
            if is_waiting and (action := guard.action):
                stance = action_stance(action, frame.time + row)
            elif stance is STANCES["aiming"]:
                stance = np.add(stance, (0, 0, pitch, pitch, 0, 0, 0, 0, 0))
            stances.append(stance)
            bodies[kind] += [row] if is_shown[row] else []
        return stances

    def _dress_player(
        self, feet: Floats, player: PlayerState, figure: Any, band: tuple[float, float], dt: float
    ) -> None:
        self._hurt = (HURT_TIME if player.health < self._health else self._hurt) - dt
        heading, self._health = math.atan2(player.facing[0], player.facing[2]), player.health
        if self._heading is not None:
            heading += math.remainder(self._heading - heading, math.tau) * math.exp(-TURN_RATE * dt)
        figure["trunk"][HEADING] = self._heading = heading
        figure["feet"], figure["head"] = (
            (*feet - self._origin, PLAYER_BEHIND),
            (0, 0.2 * player.crouching, 1, 1),
        )
        opacity = GHOST if player.hidden or feet[1] > band[1] else 1
        figure["paint"] = *(HURT_COLOUR if self._hurt > 0 else PLAYER_COLOUR), opacity
        figure["cloth"] = *team_colour(player.team), 1


def _stance(player: PlayerState, outcome: str | None) -> str:
    if outcome is not None:
        return "fallen" if outcome == "dead" else "hands up"
    if player.link is not None:
        return "climbing" if player.link == "ladder" else "hands up"
    return "crouching" if player.crouching else "dragging" if player.dragging else "at ease"
