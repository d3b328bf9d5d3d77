"""Where the guards and the player have to go, and whether the floor leads there."""

import copy
import itertools
import math
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Floats, Vector
from guard3d.checks import as_point
from guard3d.game.game import Game
from guard3d.navigation.navmesh import NavMesh
from guard3d.world.guard import Guard
from guard3d.world.world import World

_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_RING = np.stack([np.sin(_ANGLES), np.zeros(len(_ANGLES)), np.cos(_ANGLES)], axis=1)
_PEDESTAL = np.array((0, 1.5, 0))  # what stands this high is taken from the floor round its foot


class Errand(NamedTuple):
    """A shard, or the goal."""

    name: str
    position: Vector
    radius: float
    spot: Vector | None  # the nearest floor that the player can reach it from


def with_open_doors(navmesh: NavMesh, doors: range | list[int]) -> NavMesh:
    opened = copy.copy(navmesh)
    for door in doors:
        opened.set_door(door, is_open=True, locked=False)
    return opened


def vault_doors(game: Game) -> list[int]:
    """The door that the shards open, in a list that is empty if there is none."""
    has_vault = game.vault is not None and len(game.shards) > 0
    return [game.world.level.doors.index(game.vault)] if has_vault else []


def after_the_heist(game: Game) -> NavMesh:
    return with_open_doors(game.world.level.navmesh, vault_doors(game))


def walks(navmesh: NavMesh, starts: Floats, ends: Floats) -> Floats:
    """The length of the way between each start and end, or one of either; inf where there is none."""
    paths = navmesh.find_paths(*np.broadcast_arrays(np.atleast_2d(starts), np.atleast_2d(ends)))
    return np.where(paths.complete, paths.lengths, np.inf)


def legs_of(guard: Guard) -> list[tuple[int, int]]:
    """One lap of a patrol, as pairs of waypoint numbers."""
    order = list(range(len(guard.route)))
    return list(itertools.pairwise(order + (order[-2::-1] if guard.route_mode == "back_and_forth" else [0])))


def patrol_paths(game: Game) -> list[Floats]:
    """The corners along each leg of each patrol."""
    ends = [
        [guard.route[end].position for end in leg] for guard in game.world.guards for leg in legs_of(guard)
    ]
    paths = after_the_heist(game).find_paths(*np.reshape(ends, (-1, 2, 3)).transpose(1, 0, 2))
    return [path.points for path in paths]


def longest_lap(world: World) -> float:
    """About how many seconds the longest patrol takes."""
    laps = [0.0]
    for guard in world.guards:
        route = guard.route
        if len(route) > 1 and guard.walk_speed > 0:
            stops = [route[start] for start, _ in legs_of(guard)]
            points = np.array([stop.position for stop in stops])
            length = world.level.navmesh.find_paths(points, np.roll(points, -1, axis=0)).lengths.sum()
            waits = sum(
                float(np.mean(guard.waypoint_wait if stop.wait is None else stop.wait)) for stop in stops
            )
            laps.append(float(length) / guard.walk_speed + waits)
    return max(laps)


def errands_of(game: Game, start: Floats) -> list[Errand]:
    """The shards as the scene lists them, and then the goal."""
    navmesh, radius = game.world.level.navmesh, game.rules.pickup_radius
    shards = [as_point(shard, "shard") for shard in game.shards]
    wanted = [(f"shard {number}", shard, radius, navmesh) for number, shard in enumerate(shards, 1)]
    if game.goal is not None:
        wanted.append(("the goal", game.goal, game.goal_radius, after_the_heist(game)))
    errands = []
    for name, position, radius, navmesh in wanted:
        rings = np.concatenate([[(0, 0, 0)], *(_RING * radius * share for share in (0.5, 0.8, 0.99))])
        spots = navmesh.snap(np.concatenate([rings, rings - _PEDESTAL]) + position)
        spots = spots[np.isfinite(walks(navmesh, start, spots))]
        by_distance = sorted(map(tuple, spots.tolist()), key=lambda spot: math.dist(spot, position))
        spot = next((spot for spot in by_distance if game.touches(spot, position, radius)), None)
        errands.append(Errand(name, position, radius, spot))
    return errands


def shortest_tour(game: Game, start: Floats, errands: list[Errand]) -> tuple[list[int], float]:
    """A short order for the shards, and its length to the goal: inf if one-way links allow no order."""
    count, navmesh = len(game.shards), game.world.level.navmesh
    spots = np.array([errand.spot for errand in errands])
    stops = np.concatenate([spots[:count], [start]])
    between = np.array([walks(navmesh, stop, stops) for stop in stops])
    to_end = np.zeros(count + 1) if game.goal is None else walks(after_the_heist(game), stops, spots[-1])

    def length(order: list[int]) -> float:
        return float(between[[count, *order][:-1], order].sum() + to_end[[count, *order][-1]])

    # A shard that leads to more of the others must come earlier, so each insertion has a place that works.
    order: list[int] = []
    for shard in np.argsort(np.isinf(between[:count]).sum(axis=1), kind="stable").tolist():
        places = reversed(range(len(order) + 1))
        order = min(([*order[:place], shard, *order[place:]] for place in places), key=length)
    return order, length(order)
