"""Mouse picking: raycasts for the floor, and screen-space distance for figures."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import Mat4, NodePath, Point2, Point3

from guard3d.arrays import Bools, Floats, Points
from guard3d.inspector.input_router import Pixel
from guard3d.level.level import Level

ON_FLOOR = 0.35  # metres from a point to the navmesh, within which it counts as on it
UP = np.array((0.0, 1.0, 0.0))
WAIST = 1.0  # metres
LONGEST_DROP = 30.0  # metres from a lamp to the floor that it belongs to


class Ray(NamedTuple):
    eye: Floats
    start: Floats  # past whatever the view cuts away
    way: Floats  # a unit vector


class Viewpoint:
    """The game's camera, as it sees guard3d's coordinates. Pixels count from the window's top left."""

    def __init__(self, base: Any, root: NodePath) -> None:
        self._base = base
        self._root = root
        self.cut_height: float | None = None  # the view shows nothing above it, so clicks pass through

    def project(self, points: ArrayLike) -> Floats:
        """The pixel of each of (n, 3) points, and NaN for one that is behind the camera."""
        camera = self._base.cam
        (x, y), (across, down) = self._film()
        to_pixels = Mat4(across, 0, 0, 0, 0, down, 0, 0, 0, 0, 1, 0, x, y, 0, 1)
        matrix = np.asarray(
            self._root.get_mat(camera) * camera.node().get_lens().get_projection_mat() * to_pixels
        )
        clip = np.dot(np.reshape(points, (-1, 3)), matrix[:3]) + matrix[3]
        depth = clip[:, 3:]
        depth[depth < 1e-6] = np.nan
        return clip[:, :2] / depth

    def ray(self, pixel: Pixel) -> Ray:
        """The line of sight through a pixel."""
        camera, near, far = self._base.cam, Point3(), Point3()
        centre, half = self._film()
        camera.node().get_lens().extrude(Point2(*(np.subtract(pixel, centre) / half)), near, far)
        eye = start = np.array(self._root.get_relative_point(camera, near), float)
        way = np.array(self._root.get_relative_vector(camera, (far - near).normalized()), float)
        way /= np.linalg.norm(way)
        if self.cut_height is not None and start[1] > self.cut_height and way[1] < 0:
            start = start + way * (self.cut_height - start[1]) / way[1]
        return Ray(eye, start, way)

    def shows(self, feet: Points, level: Level, tops: Floats | float = -math.inf) -> Bools:
        """Whether each place is on the storey in view: not cut away, nor hidden under a floor that is not."""
        eye, waists = np.array(self._base.cam.get_pos(self._root)), feet + UP * WAIST
        waists[:, 1] = np.maximum(waists[:, 1], tops)
        top = eye[1] if self.cut_height is None else min(self.cut_height, eye[1])
        rises = np.maximum(top - waists[:, 1:2], 0)
        toward_eye = waists + (eye - waists) * rises / np.maximum(eye[1] - waists[:, 1:2], 1e-6)
        is_covered = ~level.clear_lines(waists, waists + rises * UP) & ~level.clear_lines(waists, toward_eye)
        return ~is_covered & (feet[:, 1] < (math.inf if self.cut_height is None else self.cut_height))

    def _film(self) -> tuple[tuple[float, float], tuple[float, float]]:
        width, height = self._base.win.get_x_size(), self._base.win.get_y_size()
        camera = self._base.cam.node()
        regions = camera.get_num_display_regions()
        left, right, bottom, top = camera.get_display_region(0).get_dimensions() if regions else (0, 1, 0, 1)
        centre = width * (left + right) / 2, height * (1 - (bottom + top) / 2)
        return centre, (width * (right - left) / 2, -height * (top - bottom) / 2)


def nearest_figure(feet: Floats, heads: Floats, pixel: Pixel, slack: float) -> int | None:
    """Which upright figure, given in pixels, is under a pixel. Tiny ones have `slack` pixels round them."""
    if not len(feet):
        return None
    spines, offsets = heads - feet, np.asarray(pixel) - feet
    lengths = np.maximum(np.hypot(*spines.T), 1e-6)
    along = np.clip((offsets * spines).sum(axis=1) / lengths**2, 0, 1)
    misses = np.hypot(*(offsets - spines * along[:, None]).T) / np.maximum(lengths / 4, slack)
    nearest = int(np.argmin(np.nan_to_num(misses, nan=np.inf)))
    return nearest if misses[nearest] <= 1 else None


def surface_in_sight(level: Level, ray: Ray) -> Floats | None:
    distance = _distance_to_hit(level, ray.start, ray.way)
    return ray.start + ray.way * distance if math.isfinite(distance) else None


def floor_in_sight(level: Level, ray: Ray) -> Floats | None:
    """The floor that a ray meets first, unless it meets a wall."""
    if (hit := surface_in_sight(level, ray)) is None:
        return None
    floor = level.navmesh.snap(hit)
    return floor if math.dist(floor, hit) <= 2 * ON_FLOOR else None


def feet_under(level: Level, points: Points) -> Points:
    """The surface straight below each point, or the point itself if it has none."""
    starts = points + UP * 0.05
    drops = level.first_hit(starts, points - UP * LONGEST_DROP) if len(points) else np.zeros(0)
    return np.where(np.isfinite(drops)[:, None], starts - np.nan_to_num(drops)[:, None] * UP, points)


def floor_at_height(level: Level, ray: Ray, height: float) -> tuple[Floats, bool] | None:
    """The floor nearest to where a ray crosses a height, following slopes; and whether the ray meets it."""
    start, _, way = ray
    for _ in range(3):
        if (height - start[1]) * way[1] <= 0 or abs(way[1]) < 0.01:
            return None
        crossing = start + way * (height - start[1]) / way[1]
        floor = level.navmesh.snap(crossing)
        if abs(floor[1] - height) > 1:  # another storey
            break
        height = floor[1]
    return floor, math.dist(floor, crossing) <= ON_FLOOR


def floor_to_drag_to(level: Level, ray: Ray, here: ArrayLike) -> Floats | None:
    """Where a thing dragged from `here` goes. It keeps to its storey, and stays off the tops of crates."""
    level_with = floor_at_height(level, ray, float(np.asarray(here)[1]))
    if level_with is not None and level_with[1] and _can_walk(level, here, level_with[0]):
        return level_with[0]
    for floor in (floor_in_sight(level, ray), level_with and level_with[0]):
        if floor is not None and _can_walk(level, here, floor):
            return floor
    return level_with[0] if level_with is not None and level_with[1] else None


def _distance_to_hit(level: Level, start: Floats, way: Floats) -> float:
    low, high = level.bounds
    reach = np.linalg.norm(start - (low + high) / 2) + np.linalg.norm(high - low)
    return level.first_hit(start, start + way * reach)


def _can_walk(level: Level, start: ArrayLike, goal: Floats) -> bool:
    return level.navmesh.find_path(start, goal).status == "complete"
