"""Telling the floor that people walk on from wall tops, and from floor that has no way to it."""

import copy
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Bools, Floats, Ints, Points
from guard3d.frame.frame import Frame
from guard3d.level.level import Level
from guard3d.navigation.navmesh import NavMesh
from guard3d.navigation.query.sampling import floor_triangles, plan_areas
from guard3d.sense.targets import STANDING_HEAD

LEAST_ISLAND = 4.0  # square metres; less is the top of a crate or a table
SAME_LEVEL = 0.3  # metres between a point of level floor and the navmesh beside it
_SAMPLES = np.vstack([np.full(3, 1 / 3), 0.05 + 0.85 * np.identity(3)])  # the middle, and near each corner


def are_wall_tops(frame: Frame, corners: Floats) -> Bools:
    """Of (t, 3, 3) upward triangles: those too narrow to stand on, or overhead with no way up to them.

    A cone is true on a wall's top, but seems to leak over the wall.
    """
    level = frame.level
    if not len(corners) or not len(level.navmesh.mesh.polygons):
        return np.zeros(len(corners), bool)
    navmesh = _unlocked(level)
    regions = navmesh.graph.polygons["region"]
    link_ends = [end for link in level.links for end in (link.start, link.end)]
    visited = np.reshape([*frame.targets.column("position"), *link_ends], (-1, 3))
    walked = regions[navmesh.locate(np.concatenate([frame.positions, visited]))[1]]

    points = (_SAMPLES @ corners).reshape(-1, 3)
    snapped, polygons = navmesh.locate(points)
    is_sloped = (np.ptp(corners[..., 1], axis=1) > 0.01).repeat(len(_SAMPLES))
    has_room = np.abs(snapped[:, 1] - points[:, 1]) < SAME_LEVEL + is_sloped * 2 * level.settings.agent_radius
    is_overhead = _are_overhead(level, points)
    is_floor = has_room & (np.isin(regions[polygons], walked) | ~is_overhead | (len(walked) == 0))
    return ~is_floor.reshape(-1, len(_SAMPLES)).any(axis=1)


class Floor(NamedTuple):
    """The navmesh as triangles."""

    corners: Floats  # (t, 3, 3)
    areas: Floats
    is_used: Bools  # by the player or a guard
    is_cut_off: Bools  # from the player, though it is no wall top and has room to walk about on


def survey_floor(level: Level, player: Points, guards: Points) -> Floor:
    """`player` is one position, or none. Locked doors count as open, since a game may unlock them."""
    if not len(level.navmesh.mesh.polygons):
        return Floor(np.empty((0, 3, 3)), np.empty(0), np.empty(0, bool), np.empty(0, bool))
    navmesh = _unlocked(level)
    corners, polygons = floor_triangles(navmesh.surface)
    regions, areas = navmesh.graph.polygons["region"][polygons], plan_areas(corners)
    is_used = np.isin(regions, _regions_reached(level, navmesh, np.concatenate([player, guards])))
    is_cut_off = ~np.isin(regions, _regions_reached(level, navmesh, player)) & bool(len(player))
    is_cut_off &= is_used | ~_are_overhead(level, corners.mean(axis=1) - (0, 0.04, 0))
    islands = np.unique(regions, return_inverse=True)[1]
    return Floor(
        corners,
        areas,
        is_used,
        is_cut_off & (np.bincount(islands, areas * is_cut_off) > LEAST_ISLAND)[islands],
    )


def _regions_reached(level: Level, navmesh: NavMesh, starts: Points) -> list[int]:
    def regions_of(points: Points) -> Ints:
        return navmesh.graph.polygons["region"][navmesh.locate(points)[1]]

    drops = [(link.start, link.end) for link in level.links if link.one_way]  # other links join regions
    ways, reached = (
        regions_of(np.reshape(drops, (-1, 3))).reshape(-1, 2).tolist(),
        set(regions_of(starts).tolist()),
    )
    while more := {end for start, end in ways if start in reached} - reached:
        reached |= more
    return list(reached)


def _unlocked(level: Level) -> NavMesh:
    navmesh = level.navmesh
    if navmesh.doors["locked"].any():
        navmesh = copy.copy(navmesh)
        for door in np.flatnonzero(navmesh.doors["locked"]).tolist():
            navmesh.set_door(door, True, False)
    return navmesh


def _are_overhead(level: Level, points: Points) -> Bools:
    """Whether each is on top of something taller than a person, with no floor or ceiling inside it."""
    return level.clear_lines(points - (0, 0.01, 0), points - (0, STANDING_HEAD, 0))
