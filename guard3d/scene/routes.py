"""Routes that a scene does not list: lines named in a Tiled map, and a crowd's, by rejection sampling."""

import numpy as np

from guard3d.arrays import Floats, Vector
from guard3d.checks import unknown
from guard3d.errors import Guard3DError
from guard3d.geometry.angles import cos_sin
from guard3d.navigation.navmesh import NavMesh
from guard3d.scene.parsing import blaming, entry
from guard3d.scene.spec import SceneSpec, StopSpec, WaypointSpec

_SAMPLES = 24  # points tried against one another to find the main floor
_ROUNDS = 40  # of drawing again the points that would not do
_DETOUR = 3  # a leg is at most this many times `roam` long


def with_named_routes(spec: SceneSpec, lines: dict[str, list[Vector]]) -> SceneSpec:
    """The spec with points in place of each route's name."""

    def points_of(name: str) -> list[dict[str, list[float]]]:
        if not lines:
            raise Guard3DError(f"route must be a list of points: no Tiled map here has a line named {name!r}")
        if name not in lines:
            raise unknown("route", name, lines)
        return [{"position": list(point)} for point in lines[name]]

    guards, player = list(spec.guard), spec.player
    for index, guard in enumerate(guards):
        if isinstance(guard.route, str):
            with blaming(entry("guard", index, guard.name)):
                route = [WaypointSpec.model_validate(point) for point in points_of(guard.route)]
            guards[index] = guard.model_copy(update={"route": route})
    if player is not None and isinstance(player.route, str):
        with blaming("player"):
            stops = [StopSpec.model_validate(point) for point in points_of(player.route)]
        player = player.model_copy(update={"route": stops})
    return spec.model_copy(update={"guard": guards, "player": player})


def main_floor_point(navmesh: NavMesh, rng: np.random.Generator) -> Floats:
    """A point on the largest connected floor, and so not on a roof or a crate."""
    points = navmesh.random_points(_SAMPLES, rng)
    paths = navmesh.find_paths(np.repeat(points, _SAMPLES, axis=0), np.tile(points, (_SAMPLES, 1)))
    reached = paths.complete.reshape(_SAMPLES, _SAMPLES).sum(axis=1)
    # A flat roof is as large as the floor under it: of the large floors, take the lowest.
    large = points[reached >= reached.max() / 3]
    return large[np.argmin(large[:, 1])]


def random_starts(
    navmesh: NavMesh, count: int, rng: np.random.Generator, shunned: Vector | None, clearance: float
) -> Floats:
    """Points spread over the main floor, none within `clearance` of `shunned`."""
    anchor = main_floor_point(navmesh, rng)
    found = np.empty((0, 3))
    for _ in range(_ROUNDS):
        if len(found) >= count:
            return found[:count]
        points = navmesh.random_points(max(count - len(found), count // 4, _SAMPLES), rng)
        if shunned is not None:
            points = points[np.linalg.norm(points - shunned, axis=1) >= clearance]
        found = np.vstack(
            [found, points[navmesh.find_paths(points, np.tile(anchor, (len(points), 1))).complete]]
        )
    raise Guard3DError("there is too little connected floor to stand on: lower keep_clear, or add floor")


def random_routes(
    navmesh: NavMesh, starts: Floats, waypoints: int, roam: float, rng: np.random.Generator
) -> Floats:
    """A patrol from each start, (n, waypoints, 3), that stays within about `roam` of it."""
    routes = np.repeat(starts[:, None], waypoints, axis=1)
    guards, places = np.nonzero(np.broadcast_to(np.arange(waypoints) > 0, routes.shape[:2]))
    for _ in range(_ROUNDS):
        if not len(guards):
            break
        angles, reach = (
            rng.uniform(0, 360, len(guards)),
            roam * np.sqrt(rng.uniform(0.1, 1, len(guards))),
        )
        offsets = np.array([(sin, 0, cos) for cos, sin in map(cos_sin, angles.tolist())]) * reach[:, None]
        wanted = starts[guards] + offsets
        points = navmesh.snap(wanted)
        paths = navmesh.find_paths(starts[guards], points)
        # Points that snapped a long way would pile up along the level's edge.
        good = paths.complete & (paths.lengths <= _DETOUR * roam)
        good &= np.hypot(*(points - wanted)[:, ::2].T) < 1.0
        routes[guards[good], places[good]] = points[good]
        guards, places = guards[~good], places[~good]
        roam *= 0.9  # the level may be smaller than `roam`
    return routes
