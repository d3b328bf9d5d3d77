"""Telling the tops of walls from floors. A cone is true on a wall's top, but seems to leak over the wall."""

import copy

import numpy as np

from guard3d.arrays import Bools, Floats
from guard3d.frame.frame import Frame
from guard3d.sense.targets import STANDING_HEAD

SAME_LEVEL = 0.3  # metres between a point of level floor and the navmesh beside it
_SAMPLES = np.vstack([np.full(3, 1 / 3), 0.05 + 0.85 * np.identity(3)])  # the middle, and near each corner


def are_wall_tops(frame: Frame, corners: Floats) -> Bools:
    """Of (t, 3, 3) upward triangles: those too narrow to stand on, or overhead with no way up to them."""
    level = frame.level
    if not len(corners) or not len(level.navmesh.mesh.polygons):
        return np.zeros(len(corners), bool)
    navmesh = copy.copy(level.navmesh)
    for door in range(len(navmesh.doors)):
        navmesh.set_door(door, True, False)
    regions = navmesh.graph.polygons["region"]
    link_ends = [end for link in level.links for end in (link.start, link.end)]
    visited = np.reshape([*frame.targets.column("position"), *link_ends], (-1, 3))
    walked = regions[navmesh.locate(np.concatenate([frame.positions, visited]))[1]]

    points = (_SAMPLES @ corners).reshape(-1, 3)
    snapped, polygons = navmesh.locate(points)
    is_sloped = (np.ptp(corners[..., 1], axis=1) > 0.01).repeat(len(_SAMPLES))
    has_room = np.abs(snapped[:, 1] - points[:, 1]) < SAME_LEVEL + is_sloped * 2 * level.settings.agent_radius
    is_overhead = level.clear_lines(points - (0, 0.01, 0), points - (0, STANDING_HEAD, 0))
    is_floor = has_room & (np.isin(regions[polygons], walked) | ~is_overhead | (len(walked) == 0))
    return ~is_floor.reshape(-1, len(_SAMPLES)).any(axis=1)
