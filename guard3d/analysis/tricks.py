"""The four tricks that players try first. The level's layout suggests where; only play decides whether."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from guard3d.analysis.coverage import Coverage
from guard3d.analysis.errands import errands_of, longest_lap, shortest_tour, walks
from guard3d.analysis.opponent import LOW, STILL, Opponent, opponents
from guard3d.arrays import Floats, Points
from guard3d.checks import as_point, format_point
from guard3d.game.controls import Controls
from guard3d.game.player import THROW_COOLDOWN
from guard3d.geometry.angles import cos_sin
from guard3d.level.parts import Door
from guard3d.scene.scene import Scene
from guard3d.world.guard import Guard

Finding = tuple[Opponent, Any, str]  # who did it, where, and in words

UNHURT_FOR = 30.0  # seconds that show a place or a door to be safe
SEEN_FOR, CHASED_FOR = 3.0, 2.0  # seconds; less than this is stealth
LINGER = 10.0  # seconds that one who has rushed to the goal stays there, beyond what it takes
FOR_GOOD = 150.0  # seconds off its route
_TIRING_TIME = 90.0  # seconds of noises in which a guard that will never tire has been drawn off
_SLAMMING_DISTANCE = 4.0  # metres from the guard
_MOST_TRIES, _CROWD = 6, 100  # places for each trick; a third as many among so many guards
_MOST_POINTS, _APART = 1500, 3.0  # to choose from, and metres between those chosen


class Arena:
    """What the opponents know of a scene before they play it."""

    def __init__(self, scene: Scene, coverage: Coverage) -> None:
        self.game, self._opponents = scene.build_game(), opponents(scene)  # this game is never played
        self.world, self.player = self.game.world, scene.spec.player
        self.start, self.lap = self.world.targets[0].position, min(longest_lap(self.world), 120.0)
        self.tries = _MOST_TRIES if len(self.world.guards) < _CROWD else _MOST_TRIES // 3
        hostile = partial(self.world.is_hostile, self.world.targets[0].team)
        self.guards = [guard for guard in self.world.guards if guard.brain.rules and hostile(guard.team)]
        self.guards.sort(key=lambda guard: math.dist(guard.position, self.start))
        rows = np.flatnonzero(np.isfinite(walks(self.world.level.navmesh, self.start, coverage.points)))
        self.points, self.shares = coverage.points[rows], coverage.shares[rows]

    def new_opponent(self) -> Opponent:
        return next(self._opponents)

    def opponent_at(self, place: Floats, unnoticed: bool = False) -> Opponent | None:
        """One that has got to a place, by the first of a few approaches that works."""
        for number, pace in enumerate(("crouch", "sprint", "walk") * 2):
            opponent = self.new_opponent()
            opponent.wait(self.lap * (number // 2) / 3)
            is_noticed = partial(bool, opponent.off_duty_since if unnoticed else ())
            if opponent.go(as_point(place, "place"), pace, is_noticed):
                return opponent
        return None


def rush(arena: Arena) -> Iterator[Finding]:
    """Straight through every shard to the goal. After a wait, it counts only if the guards gave chase."""
    errands = errands_of(arena.game, arena.start)
    if not errands or any(errand.spot is None for errand in errands):
        return
    order, _ = shortest_tour(arena.game, arena.start, errands)
    tour = [errands[number] for number in (*order, *range(len(order), len(errands)))]
    for pace, verb in (("sprint", "Running"), ("walk", "Walking")):
        for wait in sorted({round(arena.lap * quarter / 4, 1) for quarter in range(4)}):
            opponent = arena.new_opponent()
            opponent.wait(wait)
            all(opponent.go(errand.spot or errand.position, pace) for errand in tour)
            opponent.wait(arena.game.goal_hold + LINGER)
            was_chased = opponent.world.time - opponent.alarmed_at >= CHASED_FOR
            if opponent.game.outcome == "won" and (was_chased or not wait):
                after = f", after a wait of {wait:g} s," if wait else ""
                cost = f"{opponent.blows} blow{'s' * (opponent.blows != 1)}"
                seconds = opponent.world.time - wait
                yield (
                    opponent,
                    tour[-1].position,
                    f"{verb} straight through{after} wins in {seconds:.0f} s and takes {cost}.",
                )
                break


def perch(arena: Arena) -> Iterator[Finding]:
    """Stand in view, where some guard has no way to, or no way back from."""
    rows = _thinned(np.flatnonzero(arena.shares > 0))
    points, found, cut_off = arena.points[rows], list[Floats](), np.zeros(len(rows))
    for guard in _one_of_each_kind(arena) if len(rows) else ():
        cut_off += _is_cut_off(guard, points)
    # The deepest places first, since a guard may reach over the edge. The most watched are tried too.
    depth = [_nearest(points[cut_off < each], point) for point, each in zip(points, cut_off, strict=True)]
    likely = np.lexsort((np.negative(depth), -cut_off))[: np.count_nonzero(cut_off)]
    watched = points[np.argsort(-arena.shares[rows], kind="stable")]
    for place in [*_spaced(points[likely], arena.tries), *_spaced(watched, arena.tries // 2)]:
        if _nearest(np.reshape(found, (-1, 3)), place) < 3 * _APART or not (
            opponent := arena.opponent_at(place)
        ):
            continue
        opponent.wait(2)  # for a blow that was on its way
        if opponent.wait(arena.lap + 10, until=opponent.watchers) and (name := _stands_unhurt(opponent)):
            found.append(place)
            yield (
                opponent,
                place,
                f"At {format_point(place.round(1))} the player is seen by {name!r}, and is never hit.",
            )


def _stands_unhurt(opponent: Opponent) -> str | None:
    """The name of a watcher, if the player stays in view for a while and no blow comes."""
    name, blows, end, seen = opponent.watchers()[0].name, opponent.blows, opponent.world.time + UNHURT_FOR, 0
    while opponent.world.time < end:
        opponent.step(STILL)
        seen += bool(opponent.watchers())
        if opponent.blows > blows or not opponent.is_playing:
            return None
    return name if seen * opponent.world.dt >= SEEN_FOR and opponent.alarmed_at < end else None


def lure(arena: Arena) -> Iterator[Finding]:
    """From hiding, throw one noise and wait; if the guard gets over that, throw them without end."""
    lured: set[str] = set()
    for guard in arena.guards[: arena.tries]:
        for hide, bait in _baits(arena, guard):
            if guard.name in lured or not (opponent := arena.opponent_at(hide, unnoticed=True)):
                continue
            if name := _keeps_a_guard_away(
                opponent, Controls(crouch=True, throw=as_point(bait, "bait")), arena.lap
            ):
                place, is_new = format_point(bait.round(1)), name not in lured
                lured.add(name)
                if is_new:
                    yield opponent, bait, f"Noises thrown to {place} keep {name!r} off its route for good."
            break


def _keeps_a_guard_away(opponent: Opponent, throw: Controls, lap: float) -> str | None:
    away, world = opponent.off_duty_since, opponent.world

    def for_good() -> str | None:
        return next((guard.name for guard, since in away.items() if world.time - since >= FOR_GOOD), None)

    opponent.wait(lap + 5, throw, until=lambda: away)
    opponent.wait(FOR_GOOD + 1, LOW, until=lambda: not away or opponent.blows)
    deadline = world.time + _TIRING_TIME
    while min(away.values(), default=world.time) < deadline and not for_good():
        if opponent.blows or not opponent.is_playing:
            return None
        opponent.step(throw)
        opponent.wait(2 * THROW_COOLDOWN, LOW)
    return for_good()


def _baits(arena: Arena, guard: Guard) -> Iterator[tuple[Floats, Floats]]:
    """Unwatched places to throw from, each with the farthest place in range that the guard would hear."""
    assert arena.player is not None
    level, earshot = arena.world.level, guard.hearing_range * arena.player.throw_loudness
    stops = np.array([waypoint.position for waypoint in guard.route])
    gaps = np.linalg.norm(arena.points[:, None] - stops[:8], axis=2).min(axis=1)
    baits = arena.points[_thinned(np.flatnonzero((gaps > min(2, earshot / 3)) & (gaps < 0.8 * earshot)), 60)]
    near = gaps < earshot + arena.player.throw_range
    hides = arena.points[_thinned(np.flatnonzero(near & (arena.shares == 0)), 150)]
    starts, ends = np.repeat(hides, len(baits), axis=0), np.tile(baits, (len(hides), 1))
    throws = np.linalg.norm(ends - starts, axis=1)
    throws *= (throws < arena.player.throw_range) & level.line_of_sight(starts + _HEAD, ends + _HEAD)
    best = np.argsort(-throws, kind="stable")[: np.count_nonzero(throws)]
    for hide in _spaced(starts[best], 3):
        yield hide, ends[best[(starts[best] == hide).all(axis=1).argmax()]]


_HEAD = np.array((0, 1.6, 0))


def slam(arena: Arena) -> Iterator[Finding]:
    """Draw a guard to an open door, and from then on shut it whenever it is open."""
    navmesh, doors = arena.world.level.navmesh, arena.world.level.doors
    unlocked = [number for number, door in enumerate(doors) if not door.locked]
    for number in sorted(unlocked, key=lambda n: doors[n].box.distance_to(arena.start))[: arena.tries]:
        threshold, outward = _threshold(doors[number])
        for way in (outward, -outward):
            place = navmesh.snap(threshold + way)
            if math.dist(place, threshold + way) > 0.5 or not (opponent := arena.opponent_at(place)):
                continue
            door, bait = opponent.world.level.doors[number], as_point(threshold - 2 * way, "bait")
            if (guard := _draw_to_door(opponent, door, bait, way, arena.lap)) and _shuts_out(opponent, door):
                where = format_point(threshold.round(1))
                yield opponent, threshold, f"Slamming the door at {where} shuts {guard.name!r} out."
                break


def _draw_to_door(opponent: Opponent, door: Door, bait: Any, way: Floats, lap: float) -> Guard | None:
    world, threshold = opponent.world, _threshold(door)[0]
    deadline = world.time + lap + 20
    while opponent.is_playing and world.time < deadline:
        opponent.step(Controls(use=not door.is_open, throw=None if opponent.off_duty_since else bait))
        for guard in opponent.watchers():
            offset = guard.position - threshold
            is_near = offset @ way < -1 and np.linalg.norm(offset) < _SLAMMING_DISTANCE
            if is_near and isinstance(guard, Guard) and guard.speed > 0 and guard.awareness == 1:
                return guard
    return None


def _shuts_out(opponent: Opponent, door: Door) -> bool:
    blows, end = opponent.blows, opponent.world.time + UNHURT_FOR
    while opponent.is_playing and opponent.blows == blows and opponent.world.time < end:
        opponent.step(Controls(use=door.is_open))
    return opponent.is_playing and opponent.blows == blows


def _threshold(door: Door) -> tuple[Floats, Floats]:
    """The middle of a door's foot, and from there to where one stands to work it."""
    (x, _, z), (width, _, depth), (cos, sin) = door.box.centre, door.box.size, cos_sin(door.box.yaw)
    across = np.array((cos, 0, -sin) if width < depth else (sin, 0, cos))
    return np.array((x, door.box.low[1], z)), across * (min(width, depth) / 2 + 0.9)


def _one_of_each_kind(arena: Arena) -> list[Guard]:
    """Guards of one size and reach on the same floor can get to the same places."""
    navmesh, kinds = arena.world.level.navmesh, {}
    for guard in arena.guards[:_CROWD]:
        region = navmesh.graph.polygons["region"][navmesh.locate(guard.position[None])[1][0]]
        kinds[region, guard.radius, guard.height, guard.attack_range, guard.run_speed > 0] = guard
    return list(kinds.values())[:_MOST_TRIES]


def _is_cut_off(guard: Guard, points: Points) -> np.ndarray:
    if guard.run_speed == 0:
        return np.linalg.norm(points - guard.position, axis=1) > guard.attack_range
    navmesh = guard.navmesh
    floor = navmesh.snap(points)
    there_and_back = walks(navmesh, guard.position, floor) + walks(navmesh, floor, guard.position)
    return np.isinf(there_and_back) | (np.linalg.norm(floor - points, axis=1) > guard.attack_range)


def _thinned(rows: np.ndarray, most: int = _MOST_POINTS) -> np.ndarray:
    return rows[:: len(rows) // most + 1]


def _nearest(points: Points, point: Floats) -> float:
    return float(np.linalg.norm(points - point, axis=1).min(initial=np.inf))


def _spaced(points: Points, most: int) -> list[Floats]:
    """The first points, less those that are close to an earlier one."""
    chosen: list[Floats] = []
    while len(points) and len(chosen) < most:
        chosen.append(points[0])
        points = points[np.linalg.norm(points - points[0], axis=1) >= _APART]
    return chosen


TRICKS: dict[str, Callable[[Arena], Iterator[Finding]]] = {
    "rush": rush,
    "perch": perch,
    "lure": lure,
    "door": slam,
}
