"""A first game on any level: a patrol, a start that it never sees, and a goal on its far side.

The layout suggests places. Only a scripted walk that wins unnoticed in the real game settles on them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Bools, Floats, Points
from guard3d.errors import Guard3DError
from guard3d.game.settings import PlayerConfig
from guard3d.navigation.navmesh import NavMesh
from guard3d.scene.building import build_game
from guard3d.scene.main_floor import main_floor_centre
from guard3d.scene.spec import GoalSpec, PlayerSpec, SceneSpec
from guard3d.sense.sensor import VisionSensor
from guard3d.world.world import World

REACH = 18.0  # metres of walking from the middle of the game to its start or goal, at most
FIRST_WAIT = 5.0  # seconds before the scripted player sets off
_PATROLS = ((3, 9.0), (2, 8.0), (2, 5.0), (2, 3.0), (2, 1.5))  # waypoints, and metres from the middle
_PLACES, _TRIES = 400, 3
_STEP, _WATCH = 0.25, 60.0  # seconds between looks at the guards, and in all
_BERTH = {"walk": 2.8, "crouch": 0.9}  # metres within which a guard hears or feels the player
_WELL_AWAY = 8.0  # metres from the patrol, beyond which a place is no better
_LEAST_WALK = 1.5
_UNDISTURBED = {"waypoint", "action"}


class Placement(NamedTuple):
    patrol: Points  # empty if the scene has guards of its own
    facing: Floats | None  # of a post
    start: Floats
    goal: Floats
    goal_radius: float
    crossing: tuple[float, str] | None  # a wait and a pace that win unnoticed, if any was found


class _Track(NamedTuple):
    """The undisturbed guards, as (moments, guards, 3)."""

    positions: np.ndarray
    gazes: np.ndarray


def place_game(spec: SceneSpec, world: World) -> Placement:
    """The longest patrol that can be slipped past. Any guards, start or goal that the scene has are kept.

    `world` is the scene's, and is used up.
    """
    people = [*world.positions, *(target.position for target in world.targets)]
    for target in world.targets:
        target.remove()
    navmesh, empty = world.level.navmesh, world.snapshot()
    middle = people[0] if people else main_floor_centre(world.level, REACH / 2)
    places, walks = _places_round(navmesh, middle)
    best: tuple[float, Placement] | None = None
    for patrol, facing in [(places[:0], None)] if world.guards else _patrols(places, walks):
        world.restore(empty)
        if len(patrol):
            world.add_guard(patrol, facing, spec.config_of(spec.defaults))
        for merit, placement in _placements(spec, world, places, walks):
            if best is None or merit > best[0]:
                best = merit, placement._replace(patrol=patrol, facing=facing)
            if merit == np.inf:
                return best[1]
    if best is None:
        raise Guard3DError("there is too little connected floor for a game; check the scale")
    return best[1]


def _places_round(navmesh: NavMesh, middle: Floats) -> tuple[Points, Floats]:
    """Points as a scene would write them, `middle` first, and how far a walk each is from it."""
    rng = np.random.default_rng(0)
    wanted = middle + rng.uniform(-REACH, REACH, (4 * _PLACES, 3)) * (1, 0, 1)
    near = navmesh.snap(wanted)
    near = near[np.hypot(*(near - wanted)[:, ::2].T) < 0.01]  # the rest would pile up along the walls
    anywhere = navmesh.random_points(10 * _PLACES, rng)  # for a level that is small, or all stairs
    anywhere = anywhere[np.linalg.norm(anywhere - middle, axis=1) < REACH]
    points = np.concatenate([[middle], near, anywhere]).round(2)
    walks = _walks(navmesh, middle, points)
    rows = np.flatnonzero(walks < REACH)[:_PLACES]
    return points[rows], walks[rows]


def _patrols(places: Points, walks: Floats) -> Iterator[tuple[Points, Floats | None]]:
    """Ever shorter ones, and then posts that look one way, for a floor with nowhere to hide."""
    storeys = 3 * np.abs(places[:, 1] - places[0, 1])
    for count, reach in _PATROLS:
        near = places[walks + storeys < min(reach, 0.7 * walks.max())]
        patrol = list(near[:1])
        while len(near) > count >= len(patrol):
            patrol.append(near[_gaps(near, np.array(patrol[1:] or patrol)).argmax()])
        if len(patrol) > count:
            yield np.array(patrol[1:]), None
    for post in _spaced(places[np.argsort(-walks, kind="stable")], walks.max() / 2):
        if (outward := ((post - places[0]) * (1, 0, 1)).round(2)).any():
            yield post[None], outward


def _placements(
    spec: SceneSpec, world: World, places: Points, walks: Floats
) -> Iterator[tuple[float, Placement]]:
    """Each with its merit, which is infinite if it needs timing and can be won unnoticed."""
    navmesh, at_start = world.level.navmesh, world.snapshot()
    track = _watch(world)
    world.restore(at_start)
    danger = _danger(world, track, places, _BERTH["crouch"])
    safe_for = _safe_for(danger)
    away = np.minimum(_gaps(places, track.positions.reshape(-1, 3)[:: len(world.guards)]), _WELL_AWAY)
    appeal = away - 2 * np.abs(places[:, 1] - places[0, 1]) - walks / 10
    safest = np.flatnonzero(safe_for == safe_for.max())
    starts = places[safest[np.argsort(-appeal[safest], kind="stable")]]
    if spec.player is not None:
        starts = np.array([spec.player.position])
        safe_for = _safe_for(_danger(world, track, starts, _BERTH["crouch"]))
    for start in _spaced(starts, walks.max() / 3):
        lengths = _walks(navmesh, start, places)
        beyond = appeal + lengths - walks - 20 * danger.mean(axis=0)
        far = np.flatnonzero(np.linalg.norm(places - start, axis=1) > max(_LEAST_WALK, walks.max() / 2))
        goals = places[far[np.argsort(-beyond[far], kind="stable")]]
        for goal in _spaced(np.array([spec.goal.position]) if spec.goal else goals, walks.max() / 3):
            radius = 1.0 if np.linalg.norm(goal - start) > 2 * _LEAST_WALK else 0.5
            placement = Placement(places[:0], None, start, goal, radius, None)
            yield float(safe_for.max()), placement
            for crossing, needs_timing in _crossings(world, track, start, goal):
                is_won = _wins_unnoticed(spec, world, scripted := placement._replace(crossing=crossing))
                world.restore(at_start)
                if is_won:
                    is_ideal = needs_timing and safe_for.max() == _WATCH
                    yield np.inf if is_ideal else 2 * safe_for.max() + 1, scripted


def _watch(world: World) -> _Track:
    moments = []
    for _ in range(round(_WATCH / _STEP)):
        moments.append((world.positions, world.gazes))
        world.run(_STEP)
    return _Track(*np.swapaxes(moments, 0, 1))


def _danger(world: World, track: _Track, points: Points, berth: float) -> Bools:
    """Whether a player at each point would be noticed, as (moments, points)."""
    danger = np.zeros((len(track.positions), len(points)), bool)
    for row, guard in enumerate(world.guards):
        sensor = VisionSensor(world.level, guard.config)
        sensor.sight_range, sensor.field_of_view = guard.sight_range + 0.5, min(guard.field_of_view + 10, 360)
        gaps = np.linalg.norm(track.positions[:, row, None] - points, axis=2)
        moments, near = np.nonzero(gaps < sensor.sight_range)
        danger[moments, near] |= sensor.can_see(
            track.positions[moments, row], track.gazes[moments, row], points[near]
        )
        danger |= gaps < berth
    return danger


def _safe_for(danger: Bools) -> Floats:
    """The seconds until a player who stands at each point is noticed."""
    return np.where(danger.any(axis=0), danger.argmax(axis=0), len(danger)) * _STEP


def _crossings(
    world: World, track: _Track, start: Floats, goal: Floats
) -> Iterator[tuple[tuple[float, str], bool]]:
    """For each pace, the first wait that looks safe, and whether any other would be noticed."""
    corners, player = world.level.navmesh.find_path(start, goal).points, PlayerConfig()
    along = np.cumsum(np.linalg.norm(np.diff(corners, axis=0, prepend=corners[:1]), axis=1))
    for pace, speed in ("walk", player.walk_speed), ("crouch", player.crouch_speed):
        strides = np.arange(0, along[-1], speed * _STEP)
        points = np.column_stack([np.interp(strides, along, axis) for axis in corners.T])
        danger = _danger(world, track, points, _BERTH[pace])
        for wait in np.arange(FIRST_WAIT, _WATCH - (len(points) + 1) * _STEP).tolist():
            first = round(wait / _STEP)
            if not any(danger[first + slip :].diagonal().any() for slip in (-1, 0, 1)):
                yield (wait, pace), bool(danger.any())
                break


def _wins_unnoticed(spec: SceneSpec, world: World, placement: Placement) -> bool:
    assert placement.crossing is not None
    (wait, pace), start, goal = placement.crossing, placement.start.tolist(), placement.goal.tolist()
    route = [{"position": start, "wait": wait}, {"position": goal, "pace": pace}]
    tables = {
        "player": PlayerSpec.model_validate({"position": start, "route": route}),
        "goal": spec.goal or GoalSpec.model_validate({"position": goal, "radius": placement.goal_radius}),
    }
    world.add_target(world.level.navmesh.snap(start), "player")
    game = build_game(spec.model_copy(update=tables), world)
    while game.outcome is None and game.attempt_time < _WATCH:
        if not {event.kind for event in game.step()} <= _UNDISTURBED:
            return False
    return game.outcome == "won"


def _walks(navmesh: NavMesh, start: Floats, ends: Points) -> Floats:
    paths = navmesh.find_paths(np.tile(start, (len(ends), 1)), ends)
    return np.where(paths.complete, paths.lengths, np.inf)


def _gaps(points: Points, others: Points) -> Floats:
    """From each point to the nearest of the others."""
    return np.linalg.norm(points[:, None] - others, axis=2).min(axis=1)


def _spaced(points: Points, apart: float) -> Iterator[Floats]:
    """The first few points, less those that are close to an earlier one."""
    for _ in range(_TRIES):
        if len(points):
            yield points[0]
            points = points[np.linalg.norm(points - points[0], axis=1) > apart]
