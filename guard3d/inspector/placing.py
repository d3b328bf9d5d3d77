"""Where a click puts a new item, and the shape that it starts with: a door fills the doorway it is put in."""

import math
from itertools import product

import numpy as np

from guard3d.arrays import Floats
from guard3d.inspector.handles import GRID, corners_for, tidy
from guard3d.inspector.picking import UP
from guard3d.level.level import Level
from guard3d.world.items import Values
from guard3d.world.teams import GUARDS

HANGING_HEIGHT = 2.6  # metres above the floor, for a lamp or a camera
CLEARANCE = 0.25  # metres from the wall or the ceiling that one hangs on
WIDEST_DOORWAY, HIGHEST_DOORWAY = 10.0, 8.0  # metres
USUAL_DOOR = (1.2, 3.0, 0.2)

_SIZES = {"box": (1, 1, 1), "ramp": (4, 2, 2)}
_VOLUME = (4, 3, 4)  # the size of any other kind of box
_REQUIRED: dict[str, Values] = {
    "ramp": {"rises": "+x"},
    "area": {"cost": 3.0},
    "disguise": {"team": GUARDS},
    "camera": {"pan": 60.0, "field_of_view": 60.0},
}


def first_values(kind: str, is_box: bool, level: Level, floor: Floats, surface: Floats | None) -> Values:
    """What a new item is given. `surface` is what the click hit, and `floor` the nearest place to stand."""
    values = _REQUIRED.get(kind, {})
    is_on_wall = surface is not None and level.first_hit(surface + UP * 0.1, surface - UP * 0.1) > 0.2
    if kind == "door":
        return door_at(level, floor)
    if is_box:
        x, y, z = floor if surface is None or is_on_wall else surface
        foot = round(x / GRID) * GRID, round(y, 2), round(z / GRID) * GRID
        return values | corners_for(foot, _SIZES.get(kind, _VOLUME))
    if kind not in ("lamp", "camera"):
        return values | {"position": tidy(floor)}
    headroom = level.first_hit(floor + UP * 0.1, floor + UP * (HANGING_HEIGHT + CLEARANCE))
    place = floor + UP * min(HANGING_HEIGHT, headroom + 0.1 - CLEARANCE)
    if surface is not None and is_on_wall and math.hypot(*(floor - surface)[::2]) > 0.01:
        outward = _wall_normal(level, surface, (floor - surface) * (1, 0, 1))
        place[::2] = (surface + outward * CLEARANCE)[::2]
        values = values | ({"facing": tidy(outward - UP / 2)} if kind == "camera" else {})
    return values | {"position": tidy(place)}


def _wall_normal(level: Level, surface: Floats, roughly: Floats) -> Floats:
    """From where two level rays, side by side, meet the wall."""
    outward = roughly / np.linalg.norm(roughly)
    starts = surface + 0.2 * outward + np.outer((-0.05, 0.05), np.cross(UP, outward))
    depths = level.first_hit(starts, starts - outward)
    if not np.isfinite(depths).all():
        return outward
    left, right = starts - np.outer(depths, outward)
    return np.cross(right - left, UP) / math.dist(left, right)


def door_at(level: Level, floor: Floats) -> Values:
    """Across the narrowest gap near a point that can be walked through, or else a plain one there."""
    offsets = np.array([(x, 0, z) for x, z in product(np.arange(-8, 9) * GRID, repeat=2)])
    waist = np.round(floor / (GRID, 0.01, GRID)) * (GRID, 0.01, GRID) + UP
    places = waist + offsets[level.line_of_sight(waist, waist + offsets)]
    angles = np.radians(np.arange(0, 360, 5))
    ways = np.column_stack([np.cos(angles), np.zeros_like(angles), -np.sin(angles)])  # a box's x, by its yaw
    starts = places.repeat(len(ways), axis=0)
    reaches = level.first_hit(starts, starts + np.tile(ways, (len(places), 1)) * WIDEST_DOORWAY)
    right, ahead, left, behind = (np.roll(reaches.reshape(-1, len(ways)), -18 * n, axis=1) for n in range(4))
    widths = np.minimum(right + left, 2 * WIDEST_DOORWAY)
    # Across a room's corner is a short way too, but leads nowhere.
    is_gap = (widths <= WIDEST_DOORWAY) & (np.minimum(ahead, behind) > np.maximum(0.6 * widths, 0.8))
    is_gap &= np.minimum(right, left) > np.maximum(0.3 * widths, 0.25)
    if not is_gap.any():
        return corners_for(waist - UP, USUAL_DOOR)
    costs = np.where(is_gap, widths + 0.01 * np.linalg.norm(places - waist, axis=1)[:, None], np.inf)
    row, column = np.unravel_index(costs.argmin(), costs.shape)
    alike = is_gap[:, column] & (widths[:, column] < widths[row, column] + 0.01)  # through the wall's depth
    middle = (
        places[alike].mean(axis=0) + ways[column] * (right[alike, column] - left[alike, column]).mean() / 2
    )
    headroom = 1 + level.first_hit(middle, middle + UP * (HIGHEST_DOORWAY - 1))
    width, height = round(widths[row, column] + 0.1, 1), round(min(headroom, HIGHEST_DOORWAY), 2)
    size, yaw = [width, height if math.isfinite(headroom) else USUAL_DOOR[1], USUAL_DOOR[2]], column * 5 % 180
    if yaw >= 90:
        size, yaw = size[::-1], yaw - 90
    return corners_for(tidy(middle - UP), size) | {"yaw": float(yaw)}
