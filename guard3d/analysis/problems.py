"""Faults in a scene that can be found without playing it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from guard3d.analysis.doorways import narrow_doorways
from guard3d.analysis.errands import after_the_heist, errands_of, legs_of, shortest_tour, walks
from guard3d.analysis.scenes import as_scene
from guard3d.arrays import Vector
from guard3d.checks import as_point, format_point
from guard3d.formats.files import FilePath
from guard3d.game.game import Game
from guard3d.scene.scene import Scene


class Problem(NamedTuple):
    kind: str  # "waypoint", "shard", "goal", "doorway" or "start"
    position: Vector
    message: str

    def __str__(self) -> str:
        return self.message

    def as_dict(self) -> dict[str, Any]:
        return self._asdict() | {"position": list(self.position)}


def check(scene: Scene | FilePath) -> list[Problem]:
    """Unreachable waypoints, shards and goal, doorways too narrow to use, and a start in view."""
    scene = as_scene(scene)
    game = scene.build_game()
    return [*_waypoints(game), *_errands(game), *_doorways(game), *_start(game)]


def _waypoints(game: Game) -> Iterator[Problem]:
    navmesh = after_the_heist(game)  # a patrol may be meant to lead through the vault once it is open
    for guard in game.world.guards:
        points, legs = np.array([stop.position for stop in guard.route]), np.array(legs_of(guard), int)
        is_cut_off = np.isinf(walks(navmesh, guard.position, points))
        faults = dict.fromkeys(
            np.flatnonzero(is_cut_off).tolist(), f"its start {format_point(guard.position)}"
        )
        if not faults and len(points) > 1:  # a drop can still leave no way back
            broken = legs[np.isinf(walks(navmesh, points[legs[:, 0]], points[legs[:, 1]]))]
            faults = {end: f"route[{start}] {format_point(points[start])}" for start, end in broken.tolist()}
        for number, origin in faults.items():
            place = guard.route[number].position
            message = f"guard {guard.name!r} cannot reach route[{number}] {format_point(place)} from {origin}"
            yield Problem("waypoint", place, message)


def _errands(game: Game) -> Iterator[Problem]:
    if game.player is None:
        return
    start = game.player.position
    errands = errands_of(game, start)
    for number, (name, place, _, spot) in enumerate(errands):
        if spot is None:
            kind = "shard" if number < len(game.shards) else "goal"
            message = f"the player cannot reach {name} {format_point(place)} from {format_point(start)}"
            yield Problem(kind, place, message)
    if errands and all(errand.spot is not None for errand in errands):
        order, length = shortest_tour(game, start, errands)
        tour = [errands[number] for number in (*order, *range(len(order), len(errands)))]
        navmesh = game.world.level.navmesh if len(tour) == len(order) else after_the_heist(game)
        spots = np.array([errand.spot for errand in tour])
        if length == np.inf:
            leg = int(np.isinf(walks(navmesh, spots[:-1], spots[1:])).argmax())
            here, there = tour[leg], tour[leg + 1]
            message = (
                f"the player cannot reach {there.name} {format_point(there.position)} "
                f"after {here.name} {format_point(here.position)}: the way there is one-way"
            )
            yield Problem("shard" if leg + 1 < len(order) else "goal", there.position, message)


def _doorways(game: Game) -> Iterator[Problem]:
    settings = game.world.level.settings
    for place, width in narrow_doorways(game.world):
        enough = 2 * (settings.agent_radius + settings.cell_size)
        message = (
            f"the doorway at {format_point(place)} is {width:.2f} m wide, too narrow for an agent of radius "
            f"{settings.agent_radius:g} m: widen it to {enough:g} m"
        )
        yield Problem("doorway", place, message)


def _start(game: Game) -> Iterator[Problem]:
    if game.player is None:
        return
    place = as_point(game.player.position, "position")
    game.world.step()
    for index in game.world.seen_by(game.player):
        guard = game.world.guards[index]
        message = (
            f"the player starts at {format_point(place)} in view of guard {guard.name!r} "
            f"at {format_point(guard.position)}"
        )
        yield Problem("start", place, message)
