"""A game's guards and player as figures: who takes which stance, colour and body."""

import numpy as np

from guard3d.arrays import Floats
from guard3d.draw.cones import nearest
from guard3d.draw.palette import state_colour
from guard3d.game.game import Game
from guard3d.sense.exposure import LIGHT_HEIGHT
from guard3d.viewer.figures import Figures
from guard3d.viewer.lightmap import light_on
from guard3d.viewer.poses import STANCES, guard_stance

PLAYER_COLOUR, HURT_COLOUR = (0.1, 0.75, 1.0), (1.0, 0.1, 0.1)
HURT_TIME = 0.3  # seconds for which a blow shows
DETAILED_GUARDS = 48  # those nearest the player; the rest are drawn with a fifth of the triangles


class Cast:
    def __init__(self, game: Game, figures: Figures) -> None:
        self._game, self._figures = game, figures
        self._health, self._hurt = game.health, 0.0

    def update(self, dt: float, positions: Floats, facings: Floats, subject: Floats, facing: Floats) -> None:
        """Pose the guards, and the player at `subject`, `dt` simulated seconds on."""
        game, world = self._game, self._game.world
        states, velocities, count = world.states, world.velocities, len(positions)
        kinds = {state: kind for kind, state in enumerate(set(states))}
        looks = [(*state_colour(state), *guard_stance(state)) for state in kinds]
        rows = list(map(kinds.__getitem__, states))
        bodies = {"guard": nearest(positions, subject, DETAILED_GUARDS), "distant guard": [], "thief": []}
        if count > DETAILED_GUARDS:
            bodies["distant guard"] = np.delete(np.arange(count), bodies["guard"]).tolist()
        if game.player is not None:
            bodies["thief"] = [count]
            rows.append(len(looks))
            looks.append((*self._player_colour(dt), *STANCES[_player_stance(game)]))
            positions, facings = np.concatenate([positions, [subject]]), np.concatenate([facings, [facing]])
            velocities = np.concatenate([velocities, [game.player_velocity]])

        table = np.array(looks).reshape(-1, 12)[rows]
        colours, stances, progress = table[:, :3], table[:, 3:], world.attack_progress
        for index in progress.nonzero()[0]:
            stances[index] = guard_stance(states[index], progress[index])
        speeds = np.sqrt((velocities * velocities).sum(axis=1))
        light = light_on(world.level, positions + np.array([0, LIGHT_HEIGHT, 0]))
        self._figures.update(dt, positions, facings, speeds, stances, colours, light, bodies)

    def _player_colour(self, dt: float) -> tuple[float, float, float]:
        health = self._game.health
        self._hurt = (HURT_TIME if health < self._health else self._hurt) - dt
        self._health = health
        return HURT_COLOUR if self._hurt > 0 else PLAYER_COLOUR


def _player_stance(game: Game) -> str:
    if game.outcome is not None:
        return "fallen" if game.outcome == "dead" else "hands up"
    if game.player_link is not None:
        return "climbing" if game.player_link == "ladder" else "hands up"
    return "crouching" if game.player is not None and game.player.crouching else "at ease"
