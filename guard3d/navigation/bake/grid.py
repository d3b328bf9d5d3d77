"""The grid that a level is baked on.

Inside the baker, x and z are counted in cells and y stays in metres. Tiles are laid out from the world's
origin, so far-off geometry changes nothing nearby. Each is baked with a margin of its neighbours' cells.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from guard3d.errors import Guard3DError
from guard3d.navigation.settings import BakeSettings

TILE = 48  # cells along a tile's side; larger tiles make fewer polygons, smaller ones rebake sooner
MAX_RADIUS = 64  # cells

# The four sides of a cell or a tile, in the order that outlines run round it.
EAST, SOUTH, WEST, NORTH = range(4)
STEP_X = (1, 0, -1, 0)
STEP_Z = (0, 1, 0, -1)

# Large odd factors for hashing: they scatter whole numbers over all 64 bits.
SCATTER = np.int64(0x5851F42D4C957F2D), np.int64(0x2545F4914F6CDD1D), np.int64(0x27BB2EE687B0B0FD)


class Strip(NamedTuple):
    """Some rows of a tile with its margins."""

    left: int  # the corner of the margin, from the world's origin
    near: int
    width: int
    start: int  # rows, from that corner
    end: int


@dataclass(frozen=True)
class Grid:
    """`BakeSettings` in the forms that the stages use."""

    cell_size: float
    tolerance: float  # heights this close are equal
    climb: float
    headroom: float
    min_normal_y: float  # of a walkable face
    radius: float  # in cells
    margin: int

    @classmethod
    def of(cls, settings: BakeSettings) -> "Grid":
        radius = settings.agent_radius / settings.cell_size
        if radius > MAX_RADIUS:
            raise Guard3DError(
                f"agent_radius {settings.agent_radius:g} is more than {MAX_RADIUS} cells wide;"
                f" raise cell_size to about {settings.agent_radius / 2:g}"
            )
        tolerance = min(settings.cell_height, settings.agent_height) / 100
        return cls(
            cell_size=float(settings.cell_size),
            tolerance=tolerance,
            # A step as high as the agent would lead to two floors at once.
            climb=min(settings.max_climb, 0.9 * settings.agent_height) + tolerance,
            headroom=settings.agent_height - tolerance,
            min_normal_y=math.cos(math.radians(settings.max_slope)) - 1e-6,
            radius=radius,
            margin=math.ceil(radius + 0.5) + 1,
        )

    @property
    def width(self) -> int:
        """Cells along the side of a tile with its margins."""
        return TILE + 2 * self.margin
