"""Trying a route on the real guards. Each trial gives the time at which it failed, or None."""

import math

import numpy as np

from guard3d.analysis.route import Follower, GhostRoute
from guard3d.checks import as_point
from guard3d.game.reach import ARM, distance_to_box
from guard3d.scene.scene import Scene
from guard3d.sense.hearing import CROUCHING, WALKING
from guard3d.world.events import Event

ASTRAY = 0.5  # metres from the route at which the player counts as held up
GRACE = 0.5  # seconds that the player may finish late


def replay_in_world(scene: Scene, route: GhostRoute) -> float | None:
    """Move targets along the route, opening no door: one on time, one a tick early and one a tick late."""
    world = scene.build_world()
    ghosts = [world.targets[0], *(world.add_target(route[0].position) for _ in range(2))]
    stops = [route.at(tick * world.dt) for tick in range(-1, math.ceil(route.duration / world.dt) + 3)]
    for tick in range(1, len(stops) - 2):
        for ghost, before, now in zip(ghosts, stops[tick - 1 :], stops[tick : tick + 3], strict=False):
            ghost.position, ghost.crouching = now.position, now.crouching
            if now.position != before.position:
                ghost.make_noise(CROUCHING if now.crouching and before.crouching else WALKING)
        if _is_noticed(world.step()):
            return world.time
    return None


def replay_in_game(scene: Scene, route: GhostRoute) -> tuple[float | None, dict[int, int]]:
    """Have the player walk the route and win. Also gives the tick after which it opened each door."""
    game = scene.build_game()
    world, follower = game.world, Follower(game, route)
    level, player = world.level, world.targets[0]
    was_open, version = level.navmesh.doors["is_open"].copy(), level.sight_version
    openings: dict[int, int] = {}
    while game.outcome is None and world.time < route.duration + GRACE:
        events = game.step(follower.next_controls())
        if version != (version := level.sight_version):
            for door in np.flatnonzero(level.navmesh.doors["is_open"] & ~was_open).tolist():
                was_open[door] = True
                if distance_to_box(level.doors[door].box, as_point(player.position, "position")) <= ARM:
                    openings[door] = world.tick - 1  # the player moves before the guards do
                elif level.doors[door] == game.vault:
                    openings[door] = world.tick
        astray = math.dist(player.position[::2], route.at(world.time).position[::2]) > ASTRAY
        if _is_noticed(events) or (astray and not follower.is_on_link):
            return world.time, openings
    return (None if game.outcome == "won" else route.duration), openings


def _is_noticed(events: list[Event]) -> bool:
    return any(event.kind in ("spotted", "heard") for event in events)
