"""Where on a level people would play: among its walls, and not on a roof or the empty ground outside."""

import numpy as np

from guard3d.arrays import Floats, Points
from guard3d.geometry.angles import cos_sin
from guard3d.level.level import Level
from guard3d.navigation.query.sampling import floor_triangles, plan_areas

_MOST_SAMPLES, _MOST_CENTRES = 4000, 400
_WALL_REACH, _ROOF_REACH = 15.0, 25.0  # metres
_OPEN_GROUND, _ROOFTOP = 0.05, 0.25  # what such floor is worth, where floor with walls all round is 1
_ENOUGH_GROUND = 400.0  # square metres; open ground gains next to nothing by being larger
_SAME_STOREY = 0.5  # metres; with more, a flight of stairs joins two landings into one floor
_AROUND = np.array([(sin, 0, cos) for cos, sin in map(cos_sin, range(10, 360, 45))])
_UP = np.array((0.0, 1.0, 0.0))


def main_floor_centre(level: Level, radius: float) -> Floats:
    """The point of the best connected floor that has the most of it within `radius`, on one storey."""
    navmesh = level.navmesh
    navmesh.snap((0, 0, 0))  # refuses a level with no floor
    corners, polygons = floor_triangles(navmesh.surface)
    rows = np.random.default_rng(0).permutation(len(corners))[:_MOST_SAMPLES]
    areas, regions = plan_areas(corners), navmesh.graph.polygons["region"][polygons]
    points, regions, sizes = corners[rows].mean(axis=1), regions[rows], np.bincount(regions, areas)
    open_ground = _OPEN_GROUND * np.minimum(_ENOUGH_GROUND / sizes[regions], 1) ** 0.99
    stands_for = areas[rows] * sizes[regions] / np.bincount(regions, areas[rows])[regions]
    worth = stands_for * _worth(level, points, open_ground)
    on_it = regions == np.bincount(regions, worth).argmax()
    points, worth = points[on_it], np.sqrt(worth * stands_for)[on_it]  # now room counts for more than walls
    centres = points[np.argsort(-worth, kind="stable")[:_MOST_CENTRES]]
    offsets = centres[:, None] - points
    nearness = np.maximum(1 - np.linalg.norm(offsets, axis=2) / radius, 0)
    return centres[(nearness * (np.abs(offsets[..., 1]) < _SAME_STOREY) * worth).sum(axis=1).argmax()]


def _worth(level: Level, points: Points, open_ground: Floats) -> Floats:
    eyes = points + _UP * 0.8 * level.settings.agent_height
    walled = np.mean([~level.line_of_sight(eyes, eyes + way * _WALL_REACH) for way in _AROUND], axis=0)
    under_the_sky = level.line_of_sight(eyes, eyes + _UP * _ROOF_REACH)
    under = points - _UP * level.settings.agent_height
    below = level.navmesh.snap(under)
    over_a_floor = (below[:, 1] < under[:, 1] + 0.01) & (np.hypot(*(below - points)[:, ::2].T) < 1)
    return (walled**2 + open_ground) * np.where(under_the_sky & over_a_floor, _ROOFTOP, 1)
