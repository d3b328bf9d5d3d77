"""Finding each agent's floor again after the navmesh has changed."""

import numpy as np

from guard3d.arrays import Array, Floats, Ints
from guard3d.body import Body
from guard3d.navigation.crowd.state import Agent
from guard3d.navigation.navmesh import NavMesh
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.locate import locate_points
from guard3d.navigation.surface import CLOSED, LOCKED, unchanged

_WIDE_REACH = 5.0  # metres; it lets an agent look a good way off for floor on its own side of a wall


def relocate_agents(
    members: Ints, navmesh: NavMesh, bodies: Array[Body], agents: Array[Agent], stamp: int
) -> None:
    """Give each agent its polygon again. One under a crate or in a locked door starts to step out."""
    surface, polygons = navmesh.surface, unchanged(navmesh.surface, agents["polygon"][members], stamp)
    agents["polygon"][members], agents["plain_radius"][members] = polygons, 0
    is_lost = (polygons == NONE) | agents["is_stepping_out"][members]
    is_lost[~is_lost] = surface.areas["state"][surface.polygons["area"][polygons[~is_lost]]] == LOCKED
    lost = members[is_lost]
    if not len(lost) or not len(surface.polygons):
        return
    is_climbing = agents["is_on_link"][lost] & ~agents["is_stepping_out"][lost]
    points = np.where(is_climbing[:, None], agents["landing"][lost], bodies["position"][lost])
    floor, polygons = navmesh.locate(points)
    is_displaced = (np.abs(floor - points) > (1e-9, navmesh.settings.max_climb, 1e-9)).any(axis=1)
    for row in np.flatnonzero(is_displaced):
        way_out, polygon = _way_out(navmesh, points[row])
        if polygon != NONE:
            floor[row], polygons[row] = way_out, polygon
    steps_out = ~is_climbing & (np.abs(floor - points) > 1e-9).any(axis=1)
    agents["is_stepping_out"][lost], agents["is_on_link"][lost] = steps_out, steps_out | is_climbing
    agents["polygon"][lost], agents["landing"][lost] = polygons, floor
    agents["bend"][lost[steps_out]] = floor[steps_out]


def _way_out(navmesh: NavMesh, point: Floats) -> tuple[Floats, int]:
    """The nearest floor through the crate, but not on top of it or through a wall."""
    locator = navmesh.locator._replace(is_escaping=True, reach=_WIDE_REACH)
    floor, polygons = locate_points(navmesh.surface, locator, point[None], CLOSED)
    return floor[0], polygons[0]
