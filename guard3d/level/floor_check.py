"""Notices a model that was exported with another up axis or unit, before guards are set to walk on its walls.

Every measure is weighted by area, so neither fine detail nor a stray triangle sways it.
"""

import math
from functools import cached_property

import numpy as np

from guard3d.arrays import Bools, Floats
from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.raycast import Raycaster
from guard3d.navigation.settings import BakeSettings

NO_FLOOR = "no floor has room for a guard; check up and scale"

_X, _Y, _Z = range(3)
_SLAB = 0.5  # metres: as thick as most floors
_WALL, _DOOR = 1.85, 1.25  # usual heights, where a guard's is 1

# Metres to the unit. Designers' tools use the first kind; feet, inches and games' grids are the second.
_METRIC_SCALES = (1, 0.01, 0.001, 100, 1000)
_OTHER_SCALES = (0.3048, 0.0254, *(2.0**power for power in range(-7, 6)))


def check_floor(mesh: TriangleMesh, settings: BakeSettings, scale: float = 1.0, up: str = "y") -> None:
    """Raise if a whole level, read with this `scale` and `up`, has no sensible floor."""
    if problem := floor_problem(mesh, settings, scale, up):
        raise Guard3DError(problem)


def floor_problem(mesh: TriangleMesh, settings: BakeSettings, scale: float, up: str) -> str | None:
    """What is wrong with the floor and which setting to change, or None."""
    faces = _Faces(mesh)
    size = "the model is " + " x ".join(f"{round(length, 2):g}" for length in faces.size) + " m"
    other_up = f'up="{"z" if up == "y" else "y"}"'
    problems = []
    is_giant = _is_giant(faces, settings.agent_height)
    if is_giant or _is_miniature(faces, settings.agent_height):
        # Which way is up is judged at the size that it was meant to have, and says which faces are its walls.
        fitting = _fitting_scale(faces, _Y, scale, settings.agent_height, is_giant)
        if _is_on_its_side(_Faces(mesh, fitting / scale), settings.agent_height, up):
            fitting = _fitting_scale(faces, _Z, scale, settings.agent_height, is_giant)
        advice = f"set scale={fitting:g}" if is_giant else f"raise scale, which is {scale:g}; try {fitting:g}"
        problems.append(f"is {'built for giants' if is_giant else 'too small for a guard'} ({advice})")
        faces = _Faces(mesh, fitting / scale)
    if _is_on_its_side(faces, settings.agent_height, up):
        problems.append(f"stands on its edge (set {other_up})")
    elif _floor_faces_down(faces):
        problems.append("has a floor whose faces point down (flip its normals)")
    elif not (faces.normals[:, _Y] >= math.cos(math.radians(settings.max_slope)) - 1e-6).any():
        problems.append(f"has no face that points up (set {other_up}, or flip its normals)")
    if not problems:
        return None
    return f"no sensible floor: {size} and {' and '.join(problems)}; if it is right, set check_floor to false"


class _Faces:
    def __init__(self, mesh: TriangleMesh, scale: float = 1) -> None:
        self._mesh, self._scale = mesh, scale
        stride = len(mesh.triangles) // 200_000 + 1  # a sample tells as much
        a, b, c = (mesh.vertices * scale)[mesh.triangles.T]
        crossed = np.cross(b - a, c - a)
        areas = np.sqrt(np.einsum("ij,ij->i", crossed, crossed)) / 2
        is_large = areas > stride * areas.sum() / max(len(areas), 1)
        weights = np.where(is_large, areas, areas * stride * (np.arange(len(areas)) % stride == 0))
        kept = np.flatnonzero(weights)
        corners = np.array([a[kept], b[kept], c[kept]])
        self.areas, self.normals = weights[kept], crossed[kept] / (2 * areas[kept, None])
        self.lows, self.highs = corners.min(axis=0), corners.max(axis=0)
        self.middles = corners.mean(axis=0)
        self.ends = [
            (self.quantile(self.lows[:, k], 0.02), self.quantile(self.highs[:, k], 0.98)) for k in range(3)
        ]
        self.size = np.array([high - low for low, high in self.ends])

    def quantile(self, values: Floats, share: float, among: np.ndarray | slice = slice(None)) -> float:
        if not len(values[among]):
            return 0.0
        return float(np.quantile(values[among], share, weights=self.areas[among], method="inverted_cdf"))

    def ground(self, axis: int) -> float:
        """If this axis were up, the area of floor, with what is high enough to be a roof counted half."""
        heights = (self.lows[:, axis] + self.highs[:, axis]) / 2
        is_low = heights <= self.quantile(heights, 0.5) + _SLAB
        floors = self.areas * (self.normals[:, axis] > 0.7)
        return float(max(floors[is_low].sum(), floors.sum() / 2))

    def walls(self, axis: int) -> Bools:
        """The faces that would be upright if this axis were up."""
        return np.abs(self.normals[:, axis]) < 0.05

    def wall_height(self, axis: int = _Y) -> float:
        return self.quantile((self.highs - self.lows)[:, axis], 0.5, self.walls(axis))

    @cached_property
    def door_height(self) -> float | None:
        """The usual room under a lintel: a strip that faces down, about as long as a door is wide."""
        wall = self.wall_height()
        widths, lengths = np.sort((self.highs - self.lows)[:, [_X, _Z]], axis=1).T
        # A strip that is turned has a wide box, but little area.
        narrow = np.minimum(widths, 2 * self.areas / np.hypot(widths, lengths).clip(1e-12))
        strips = np.flatnonzero((self.normals[:, _Y] < -0.99) & (narrow < lengths / 2) & (lengths < wall))
        starts = self.middles[strips] - (0, wall / 1000, 0)
        rays = Raycaster(self._mesh)
        gaps = rays.first_hits(starts / self._scale, (starts - (0, wall, 0)) / self._scale) * self._scale
        gaps = gaps[(gaps > wall / 2) & (gaps < 0.875 * wall) & (gaps < 3 * lengths[strips])]
        usual = float(np.median(gaps)) if len(gaps) else 0.0
        # Doors are alike. Beams, ledges and shelves are at all heights.
        return usual if usual and np.mean(np.abs(gaps - usual) < usual / 10) > 0.75 else None

    def reach(self, axis: int) -> tuple[float, float]:
        """If this axis were up, the shares of wall that reach the model's bottom, and its top."""
        walls = self.areas * self.walls(axis)
        low, high = self.ends[axis]
        reaching = self.lows[:, axis] < low + _SLAB, self.highs[:, axis] > high - _SLAB
        bottom, top = (float(walls @ each / (walls.sum() or 1)) for each in reaching)
        return bottom, top


def _is_on_its_side(faces: _Faces, agent_height: float, up: str) -> bool:
    return _lies_on_its_side(faces, agent_height) or _stands_on_its_side(faces, up)


def _lies_on_its_side(faces: _Faces, agent_height: float) -> bool:
    """Far more ground faces z than y, and it is not just the wall of a tower, a corridor or a rampart."""
    x, y, z = (faces.ground(axis) for axis in (_X, _Y, _Z))
    # Walls come in opposite pairs, which cancel out. Floors often have no underside, and do not.
    unpaired = faces.areas @ faces.normals
    if unpaired[_Z] > max(3 * abs(unpaired[_X]), 3 * abs(unpaired[_Y]), y):
        return True
    width, height, depth = faces.size
    is_corridor = height < 4 * agent_height and depth > 2 * _SLAB and 4 * y > width * depth
    is_askew = faces.areas[np.abs(faces.normals[:, _Z]) > 0.999].sum() < z / 2  # as walls are, and no floor
    return z > 2.5 * y and z > 1.5 * x and not is_corridor and not is_askew


def _stands_on_its_side(faces: _Faces, up: str) -> bool:
    """Its walls start from one plane across z, as a house's do from the ground, even if it has no floor."""
    foot, head = faces.reach(_Z)[:: 1 if up == "y" else -1]  # a needless up="z" turns y into -z
    return (
        foot > max(0.3, 4 * head)
        and foot > 2 * max(faces.reach(_X)[0], faces.reach(_Y)[0])
        and faces.ground(_Z) > faces.ground(_Y) / 2
    )


def _floor_faces_down(faces: _Faces) -> bool:
    """Far more faces down than up, and it lies too low to be a ceiling."""
    slopes, heights = faces.normals[:, _Y], faces.lows[:, _Y]
    if faces.areas @ np.maximum(-slopes, 0) <= 3 * faces.areas @ np.maximum(slopes, 0):
        return False
    is_down = slopes < -0.7
    if not is_down.any() or is_down.all():
        return bool(is_down.any())
    return faces.quantile(heights, 0.5, is_down) <= faces.quantile(heights, 0.5, ~is_down) + _SLAB


def _is_miniature(faces: _Faces, agent_height: float) -> bool:
    """All of it is smaller than a guard, or it is a few steps wide and full of walls below the knee."""
    if faces.size.max() < agent_height or faces.size.max() > 30 * agent_height:
        return bool(faces.size.max() < agent_height)
    is_wall = faces.walls(_Y)
    if faces.areas[is_wall].sum() <= faces.areas.sum() / 4 or faces.wall_height() > agent_height / 4:
        return False
    if faces.size[_Y] < agent_height / 20:
        return bool(faces.size.max() < 10 * agent_height)
    # The sides of floor tiles are low too, and so are the pieces of a high wall that is finely divided.
    is_wall &= faces.middles[:, _Y] > faces.quantile(faces.highs[:, _Y], 0.25, faces.normals[:, _Y] > 0.7)
    planes = np.column_stack([faces.normals[:, [_X, _Z]], np.sum(faces.normals * faces.middles, axis=1)])
    _, plane_of = np.unique(planes[is_wall].round(2), axis=0, return_inverse=True)
    tops, bottoms, heights = np.full(len(plane_of), -np.inf), np.full(len(plane_of), np.inf), faces.areas * 0
    np.maximum.at(tops, plane_of.ravel(), faces.highs[is_wall, _Y])
    np.minimum.at(bottoms, plane_of.ravel(), faces.lows[is_wall, _Y])
    heights[is_wall] = (tops - bottoms)[plane_of.ravel()]
    return len(plane_of) >= 100 and faces.quantile(heights, 0.5, is_wall) < 0.75 * agent_height


def _is_giant(faces: _Faces, agent_height: float) -> bool:
    """Its walls tower over a guard, little is of a guard's size, and it is very wide or has vast doors."""
    return bool(
        faces.wall_height() > 10 * agent_height
        and faces.areas[faces.walls(_Y)].sum() > 0.01 * faces.areas.sum()
        and np.quantile((faces.highs - faces.lows).max(axis=1), 0.25) > 2 * agent_height
        and (faces.size.max() > 150 * agent_height or (faces.door_height or 0) > 5 * agent_height)
    )


def _fitting_scale(faces: _Faces, up_axis: int, scale: float, agent_height: float, is_giant: bool) -> float:
    """The usual scale that best gives the doors, or else the walls, their usual height."""
    wall = faces.wall_height(up_axis)
    scales = [
        each for each in (*_METRIC_SCALES, *_OTHER_SCALES) if (each < scale if is_giant else each > scale)
    ]
    if not wall or not scales:
        return scale * (0.01 if is_giant else 100)
    door = faces.door_height if up_axis == _Y else None
    height, usual = (door, _DOOR) if door else (wall, _WALL)
    in_guards = {each: height * each / scale / agent_height for each in scales}
    for each in scales:
        if each in _METRIC_SCALES and 1.1 <= in_guards[each] <= 3.25 * usual:
            return each
    # Too low is worse than too high, since no guard gets through.
    return min(scales, key=lambda each: abs(math.log(in_guards[each] / usual)) + (in_guards[each] < 1.1))
