"""The grid that a level is baked on.

Inside the baker, x and z are counted in cells from the corner of the tile's margin, and y stays in metres.
Tiles are laid out from the world's origin, so far-off geometry changes nothing nearby. Where a cell is in
doubt it is divided into 8 by 8 samples, and a set of them is the bits of one integer, row by row.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from guard3d.arrays import Record
from guard3d.errors import Guard3DError
from guard3d.geometry.angles import cos_sin
from guard3d.navigation.polygons import STEP_X, STEP_Z
from guard3d.navigation.settings import BakeSettings

TILE = 48  # cells along a tile's side; larger tiles make fewer polygons, smaller ones rebake sooner
FINE = 8  # samples along a cell's side
SAMPLES = FINE * FINE
MAX_RADIUS = 64  # cells
NO_ROOM = -1  # what a stage returns in place of a count when its arrays are too short
ROUNDING = 1e-6  # cells

_Z, _X = np.divmod(np.arange(SAMPLES), FINE)
TO_SIDE = np.array([FINE - 1 - _X, FINE - 1 - _Z, _X, _Z], np.int32)  # (side, sample): samples between them
STRIDES = STEP_X + FINE * STEP_Z  # from a sample to the next on each side

# Large odd factors for hashing: they scatter whole numbers over all 64 bits.
SCATTER = np.int64(0x5851F42D4C957F2D), np.int64(0x2545F4914F6CDD1D), np.int64(0x27BB2EE687B0B0FD)

_SLOPE_TOLERANCE = 0.25  # degrees; a ramp at the limit still counts once its corners have been rounded


class Grid(Record):
    """`BakeSettings` in the forms that the stages use."""

    cell_size: float
    tolerance: float  # heights this close are equal
    climb: float
    high_step: float  # a higher step is climbed, at a cost, and not merely walked over
    reach: float  # floors in cells side by side may be joined, by several steps, if they differ by this much
    headroom: float
    least_headroom: float  # a cell with this much may prove to have enough when it is sampled
    min_normal_y: float  # of a walkable face
    radius: float  # in cells
    margin: int
    width: int  # cells along the side of a tile with its margins
    steep_cells: int  # a steep slope rises more than `climb` in this many
    bridges_cracks: bool  # a gap in the floor that is narrower than a cell is stepped over


def mixed(values: np.ndarray) -> np.ndarray:
    """One round of a hash, for 64-bit integers."""
    return (values ^ values >> 31) * SCATTER[0]


@lru_cache(maxsize=8)
def grid_of(settings: BakeSettings) -> Any:
    """A `Grid` record, which is shared and must not be changed."""
    cell = _cell_size(settings)
    radius = round(settings.agent_radius / cell, 9)
    if settings.agent_radius > MAX_RADIUS * settings.cell_size:
        raise Guard3DError(
            f"agent_radius {settings.agent_radius:g} is more than {MAX_RADIUS} cells wide;"
            f" raise cell_size to about {settings.agent_radius / 2:g}"
        )
    tolerance = min(settings.cell_height, settings.agent_height) / 100
    cos, sin = cos_sin(settings.max_slope + _SLOPE_TOLERANCE)
    rise, headroom = cell * sin / cos, settings.agent_height - tolerance
    climb = min(settings.max_climb, 0.9 * settings.agent_height) + tolerance  # or it leads to two floors
    margin = math.ceil(radius + 1 / FINE) + 1
    values = {
        "cell_size": cell,
        "tolerance": tolerance,
        "climb": climb,
        "high_step": min(climb, max(0.65 * climb, 0.26)),
        "reach": max(climb, min(max(2 * climb, climb + 2 * rise), 0.9 * headroom)),
        "headroom": headroom,
        "least_headroom": max(headroom - max(1.25 * climb, 3.3 * rise), headroom / 3),
        "min_normal_y": cos,
        "radius": radius,
        "margin": margin,
        "width": TILE + 2 * margin,
        "steep_cells": min(math.ceil(1.42 * climb / rise) + 1, 16),
        "bridges_cracks": radius >= 0.5,
    }
    return np.array([tuple(values[name] for name in Grid.dtype.names or ())], Grid.dtype)[0]


def _cell_size(settings: BakeSettings) -> float:
    """Outlines follow the samples, six to a `cell_size`, so the cells themselves can be larger than that.

    A cell with a wall in it is lost whole, so an agent whose radius would not cover that gets smaller ones.
    """
    if settings.agent_radius == 0:
        return settings.cell_size
    largest = 0.75 * max(settings.agent_radius, 0.05) * max(settings.cell_size / BakeSettings.cell_size, 1)
    return round(min(settings.cell_size * FINE / 6, largest), 12)
