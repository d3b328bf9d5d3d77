"""The floor that a guard sees, as triangles. It needs no window."""

import math
from typing import Any, NamedTuple

import numpy as np

from guard3d.arrays import Array, Floats, Vector
from guard3d.config import Config
from guard3d.draw.blockers import WORD, Blocker, Tables
from guard3d.draw.clipping import ConvexPiece
from guard3d.draw.cone_shapes import Vertex, paint_patches, split_floor
from guard3d.draw.triangle_index import Patch, TriangleIndex, TriangleTest, View
from guard3d.geometry.vectors import subtract
from guard3d.level.level import Level
from guard3d.sense.exposure import LIGHT_HEIGHT, TOO_DARK_BELOW
from guard3d.sense.targets import CROUCHED_HEAD, STANDING_HEAD

STACK_DEPTH = 1024
TIE_BREAK = 1e-5  # metres on the eye: rounding decides a ray that grazes a wall's top, so paint it as seen


class Gates(NamedTuple):
    """The settings that shape a cone."""

    sight_range: float
    side_cosine: float
    side_sine: float
    vertical_cosine: float
    vertical_sine: float
    eye_height: float
    least_light: float  # in which it sees anyone

    @classmethod
    def of(cls, config: Config) -> "Gates":
        side, vertical, night = (float(config[n]) for n in ("cone_cosine", "vertical_cosine", "night_vision"))
        angles = side, math.sqrt(1 - side**2), vertical, math.sqrt(1 - vertical**2)
        least_light = (TOO_DARK_BELOW - night) / (1 - night) if night < TOO_DARK_BELOW else 0.0
        return cls(float(config["sight_range"]), *angles, float(config["eye_height"]), least_light)


class SeenFloor:
    """Its points are given from `origin`. On ledges, which a model has by the thousand, only heads count."""

    def __init__(
        self, level: Level, are_ledges: TriangleTest | None = None, paints_ledges: bool = True
    ) -> None:
        self.level, self.triangle_index = level, TriangleIndex(level, are_ledges, paints_ledges)
        self.origin = drawing_origin(level)
        self._zero: Any = tuple(self.origin.tolist())
        self._views = np.zeros(2, View.dtype)  # the watcher's, and a lamp's
        self._pieces = np.empty(STACK_DEPTH, ConvexPiece.dtype)
        self._blockers, self._tables = np.empty(0, Blocker.dtype), np.empty(0, Tables.dtype)
        self._patches = np.empty(2048, Patch.dtype)

    def triangles(self, feet: Vector, gaze: Vector, gates: Gates, effort: int = 2**62) -> Array[Vertex]:
        """Three records to a triangle, with no colour yet. `effort` is as a `View`'s."""
        if not gates.sight_range or gates.side_cosine == 1:
            return np.empty(0, Vertex.dtype)
        x, _, z = gaze
        level = math.hypot(x, z)
        right = (-z / level, 0, x / level) if level else (0, 0, 1)
        heights = gates.eye_height + TIE_BREAK, STANDING_HEAD, CROUCHED_HEAD
        self._views[0] = feet, subtract(feet, self._zero), gaze, right, *gates[:5], *heights, effort, False
        patches = self._split(view := self._views[0])
        if gates.least_light and gates.least_light > self.level.ambient_light:
            patches = self._lit(patches, feet, gates)
        paint_patches(view, patches, vertices := np.empty(3 * len(patches), Vertex.dtype))
        return vertices

    def _split(self, view: View, patches: Array[Patch] | None = None) -> Array[Patch]:
        """Of `patches`, or else of all the floor. The next call writes over what this returns."""
        floors, rows = self.triangle_index.near(view)
        if len(rows) > len(self._blockers):
            self._blockers = np.empty(2 * len(rows), Blocker.dtype)
            self._tables = np.empty(len(self._blockers) // WORD + 1, Tables.dtype)
        scratch = self._blockers, self._tables, self._pieces
        given = view, floors if patches is None else patches, self.triangle_index.triangles, rows, *scratch
        while (count := split_floor(*given, self._patches)) > len(self._patches):
            self._patches = np.empty(2 * count, Patch.dtype)
        return self._patches[:count]

    def _lit(self, patches: Any, feet: Vector, gates: Gates) -> Array[Patch]:
        """The parts on which some one lamp makes up the light that the watcher needs."""
        needed, lit, patches = gates.least_light - self.level.ambient_light, [patches[:0]], patches.copy()
        for position, radius, brightness in self.level.lighting().lamps.tolist():
            reach = radius * math.sqrt(max(1 - needed / max(brightness, 1e-9), 0))
            if (
                len(patches)
                and reach
                and math.dist(position, feet) < reach + gates.sight_range + LIGHT_HEIGHT
            ):
                below, everywhere = np.subtract(position, (0, LIGHT_HEIGHT, 0)), (-1, 0, 0, 1)
                heights = LIGHT_HEIGHT + TIE_BREAK, LIGHT_HEIGHT, 0
                self._views[1] = below, below, (1, 0, 0), (0, 0, 1), reach, *everywhere, *heights, 0, True
                parts: Any = self._split(self._views[1], patches)
                lit.append(parts[parts["is_seen"]])
                patches = parts[~parts["is_seen"]]
        return np.concatenate(lit, dtype=Patch.dtype)


def drawing_origin(level: Level) -> Floats:
    """A round point near the level. Graphics cards have seven digits, too few for 100 km from zero."""
    return np.round(np.median(level.vertices, axis=0) / 256) * 256 if len(level.vertices) else np.zeros(3)
