"""When each place would give the ghost away. It errs toward danger, to cover what lies between samples."""

from collections.abc import Mapping

import numpy as np

from guard3d.analysis.patrols import Patrols, Watched
from guard3d.arrays import Array, Array2D, Floats, Ints, Points
from guard3d.body import Body
from guard3d.config import Config
from guard3d.scene.scene import Scene
from guard3d.sense.hearing import CROUCHING, WALKING, earshot
from guard3d.sense.touch import USUAL_RADIUS

# What a place can hold at a moment, as bits.
SEEN_STANDING, SEEN_CROUCHED, HEARD_WALKING, HEARD_CROUCHING = 1, 2, 4, 8
EVERY_DANGER = SEEN_STANDING | SEEN_CROUCHED | HEARD_WALKING | HEARD_CROUCHING

SPARE_ANGLE = np.radians(1.0)
SPARE_DISTANCE = 0.1  # metres


class Forecast:
    """Marks the dangers of one run of the patrols, in which others open some doors at given ticks."""

    def __init__(
        self, scene: Scene, points: Points, step: float, openings: Mapping[int, int] | None = None
    ) -> None:
        self._patrols, self._watched = Patrols(scene, step, openings), Watched(points)
        self._minds = [self._patrols.minds(row, points) for row in range(len(self._patrols.names))]
        self._last_bodies: Array2D[Body] | None = None

    def mark(self, danger: np.ndarray, end: int, low: Floats, high: Floats) -> None:
        """Add to `danger` (steps, points) the rows up to `end` that have not been marked yet.

        The ghost will stay between the corners `low` and `high`, so guards far from there are passed over.
        """
        patrols = self._patrols
        for first, bodies in patrols.run_to(end):
            before = np.concatenate([bodies[:1] if first == 0 else self._last_bodies, bodies[:-1]])
            self._last_bodies = bodies[-1:]
            swept, cones = _swept(before, bodies, patrols.configs)
            gaps = np.linalg.norm(swept["position"] - swept["position"].clip(low, high), axis=-1)
            reach = cones["sight_range"] + cones["hearing_range"] + cones["touch_range"] + 1
            for row in np.flatnonzero((gaps <= reach).any(axis=0)).tolist():
                self._mark_one(danger[first:], row, swept[:, row].copy(), cones[:, row].copy())

    def _mark_one(self, danger: np.ndarray, row: int, body: Array[Body], cone: Array[Config]) -> None:
        patrols, watched = self._patrols, self._watched
        config, minds = patrols.configs.view(np.recarray)[row], self._minds[row]

        def add(pairs: tuple[Ints, Ints], bits: int) -> None:
            danger[pairs] |= (bits * (minds[pairs[1]] | (bits == EVERY_DANGER))).astype(np.uint8)

        add(watched.seen(patrols.level, body, cone, crouching=False), SEEN_STANDING)
        add(watched.seen(patrols.level, body, cone, crouching=True), SEEN_CROUCHED)
        if row >= len(patrols.radii):
            return  # a camera
        # Sound that goes round walls is never nearer than sound that goes through them.
        spare = cone["sight_range"] - config.sight_range
        cone["cone_cosine"], cone["vertical_cosine"], cone["night_vision"] = -1.0, 0.0, 1.0
        for reach, bits in (
            (earshot(config, WALKING), HEARD_WALKING),
            (earshot(config, CROUCHING), HEARD_CROUCHING),
            (patrols.radii[row] + max(config.touch_range - USUAL_RADIUS, USUAL_RADIUS), EVERY_DANGER),
        ):
            cone["sight_range"] = reach + spare
            add(watched.in_cone(body, cone), bits)


def _swept(
    before: Array2D[Body], after: Array2D[Body], configs: Array[Config]
) -> tuple[Array2D[Body], Array2D[Config]]:
    """Bodies halfway through each step, and configs whose cones take in all of the step's turn and walk."""
    bodies, cones = after.copy(), np.tile(configs, (len(after), 1))
    bodies["position"] = (before["position"] + after["position"]) / 2
    headings = [np.arctan2(each["gaze"][..., 0], each["gaze"][..., 2]) for each in (before, after)]
    half_turn = ((headings[1] - headings[0] + np.pi) % (2 * np.pi) - np.pi) / 2
    middle = headings[0] + half_turn
    level = np.hypot(after["gaze"][..., 0], after["gaze"][..., 2])
    bodies["gaze"][..., 0], bodies["gaze"][..., 2] = level * np.sin(middle), level * np.cos(middle)
    half_angle = np.arccos(cones["cone_cosine"]) + np.abs(half_turn) + SPARE_ANGLE
    cones["cone_cosine"] = np.cos(np.minimum(half_angle, np.pi))
    cones["sight_range"] += np.linalg.norm(after["position"] - bodies["position"], axis=-1) + SPARE_DISTANCE
    return bodies, cones
