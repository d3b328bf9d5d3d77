"""Trying a route on the real guards."""

import math
from typing import NamedTuple

from guard3d.analysis.route import Follower, GhostRoute
from guard3d.arrays import Vector
from guard3d.checks import as_point
from guard3d.scene.scene import Scene
from guard3d.sense.hearing import CROUCHING, WALKING
from guard3d.world.clues import Clue
from guard3d.world.events import Event
from guard3d.world.target import Target

ASTRAY = 0.5  # metres from the route at which the player counts as held up
GRACE = 0.5  # seconds that the player may finish late


class Failure(NamedTuple):
    time: float
    place: Vector  # where the ghost was, or the clue
    by: str | None  # the name of the guard or the camera
    clue: str | None = None  # the name of one that the ghost left


def replay_in_world(scene: Scene, route: GhostRoute) -> Failure | None:
    """Move targets along the route, opening no door: one on time, one a tick early and one a tick late."""
    world = scene.build_world()
    team, old_clues = world.targets[0].team, world.clues
    ghosts = [world.targets[0], *(world.add_target(route[0].position, team=team) for _ in range(2))]
    stops = [route.at(tick * world.dt) for tick in range(-1, math.ceil(route.duration / world.dt) + 3)]
    for tick in range(1, len(stops) - 2):
        for ghost, before, now in zip(ghosts, stops[tick - 1 :], stops[tick : tick + 3], strict=False):
            ghost.position, ghost.crouching = now.position, now.crouching
            if now.position != before.position:
                ghost.make_noise(CROUCHING if now.crouching and before.crouching else WALKING)
        if failure := _noticed(world.step(), old_clues):
            return failure
    return None


def replay_in_game(scene: Scene, route: GhostRoute) -> tuple[Failure | None, dict[int, int]]:
    """Have the player walk the route and win. Also gives the tick after which it opened each door."""
    game = scene.build_game()
    world, follower, old_clues = game.world, Follower(game, route), game.world.clues
    openings: dict[int, int] = {}
    while game.outcome is None and world.time < route.duration + GRACE:
        events = game.step(follower.next_controls())
        if game.vault is not None and any(notice.kind == "unlocked" for notice in game.notices):
            openings[world.level.doors.index(game.vault)] = world.tick
        feet = as_point(world.targets[0].position, "position")
        if math.dist(feet[::2], route.at(world.time).position[::2]) > ASTRAY and not follower.is_on_link:
            return Failure(world.time, feet, None), openings | follower.opened
        if failure := _noticed(events, old_clues):
            return failure, openings | follower.opened
    failure = None if game.outcome == "won" else Failure(route.duration, route[-1].position, None)
    return failure, openings | follower.opened


def _noticed(events: list[Event], old_clues: tuple[Clue, ...]) -> Failure | None:
    for event in events:
        if event.kind in ("spotted", "heard") and isinstance(event.target, Target):
            return Failure(event.time, event.position, event.guard.name)
        if event.kind == "found" and event.clue is not None and event.clue not in old_clues:
            return Failure(event.time, event.position, event.guard.name, event.clue.name)
    return None
