"""From a scene's tables to a level, a world and a game, through the same calls that a user's code makes."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, count, filterfalse

import numpy as np

from guard3d.checks import as_choice
from guard3d.decide.brain import Brain
from guard3d.decide.brains import BRAINS
from guard3d.errors import Guard3DError
from guard3d.game.alarm import SENTRY
from guard3d.game.game import Game, Objectives
from guard3d.game.player import Player
from guard3d.game.props import Disguise, Props
from guard3d.game.script import Script, Stop
from guard3d.game.settings import HeistRules, PlayerConfig
from guard3d.geometry.mesh import TriangleMesh, join
from guard3d.level.floor_check import NO_FLOOR, check_floor
from guard3d.level.level import Level
from guard3d.level.parts import MATERIALS
from guard3d.navigation.settings import BakeSettings
from guard3d.scene.geometry import Piece, has_model
from guard3d.scene.parsing import blaming, entry
from guard3d.scene.routes import random_routes, random_starts
from guard3d.scene.spec import PART_TABLES, CrowdSpec, GuardSpec, HeistSpec, LevelSpec, PlayerSpec, SceneSpec
from guard3d.world.route import Waypoint, as_facing, as_route, check_near_floor
from guard3d.world.world import World


def by_material(pieces: Sequence[Piece]) -> list[TriangleMesh]:
    """The solid, the glass and the foliage."""
    return [join(piece.mesh for piece in pieces if piece.material == material) for material in MATERIALS]


def build_level(spec: LevelSpec, pieces: Sequence[Piece]) -> Level:
    solid, glass, foliage = by_material(pieces)
    with blaming("level"):
        level = Level(solid, BakeSettings(**spec.bake.given(BakeSettings)), glass, foliage)
        if spec.check_floor and has_model(spec):
            check_floor(solid, level.settings, spec.scale, spec.up)
        if spec.ambient_light is not None:
            level.ambient_light = spec.ambient_light
    for noun in PART_TABLES:
        for index, table in enumerate(getattr(spec, noun)):
            if getattr(table, "movable", True):
                with blaming(entry(f"level.{noun}", index, getattr(table, "name", None))):
                    level.add_part(table.spec)
    return level


def build_world(spec: SceneSpec, level: Level) -> World:
    with blaming("level"):
        has_floor = len(level.navmesh.mesh.polygons)  # baked here, so that no guard is blamed for the level
        if not has_floor and has_model(spec.level) and spec.level.check_floor:
            raise Guard3DError(NO_FLOOR)
    world = World(level, spec.seed, spec.tick_rate)
    with blaming("friends"):
        for pair in (pair for group in spec.friends for pair in combinations(group, 2)):
            world.set_hostile(*pair, False)
    if spec.player is not None:
        with blaming("player"):
            _add_player(world, spec.player)
    with blaming("defaults"):
        brain_named(spec.defaults.brain)
    for index, (guard, name) in enumerate(zip(spec.guard, names_of(spec, "guard"), strict=False)):
        with blaming(entry("guard", index, guard.name)):
            _add_guard(world, spec, guard, name)
    for index, crowd in enumerate(spec.crowd):
        with blaming(entry("crowd", index)):
            _add_crowd(world, spec, crowd, np.random.default_rng([spec.seed, index]))
    for index, (camera, name) in enumerate(zip(spec.camera, names_of(spec, "camera"), strict=False)):
        with blaming(entry("camera", index, camera.name)):
            world.add_camera(**vars(camera.model_copy(update={"name": name})))
    for index, clue in enumerate(spec.clue):
        with blaming(entry("clue", index)):
            world.add_clue(**vars(clue))
    for noun in ("locker", "disguise", "alarm"):
        for index, prop in enumerate(getattr(spec, noun)):
            with blaming(entry(noun, index)):
                check_near_floor(level.navmesh, [as_route([prop.position])], "position")
    return world


def names_of(spec: SceneSpec, noun: str) -> Iterator[str]:
    """The name of each "guard" or "camera" table, and then the numbered ones that a crowd's members get."""
    given = [table.name for table in getattr(spec, noun)]
    numbered = filterfalse(set(given).__contains__, map(f"{noun}-{{}}".format, count(1)))
    return chain((name or next(numbered) for name in given), numbered)


def objectives_of(spec: SceneSpec) -> Objectives:
    heist, goal = spec.heist or HeistSpec(alert=False), spec.goal
    position, radius, hold = (goal.position, goal.radius, goal.hold) if goal else (None, 0.0, 0.0)
    rules = HeistRules(**heist.given(HeistRules))
    props = Props(
        tuple(locker.position for locker in spec.locker),
        tuple(Disguise(**vars(disguise)) for disguise in spec.disguise),
        tuple(panel.position for panel in spec.alarm),
    )
    return Objectives(position, radius, hold, heist.shards, heist.door, heist.alert, rules, props)


def build_game(spec: SceneSpec, world: World) -> Game:
    body, script, objectives = None, None, objectives_of(spec)
    if (player := spec.player) is not None:
        body = Player(
            world, PlayerConfig(**player.given(PlayerConfig)), as_facing(player.facing), objectives.props
        )
        script = Script(body, [Stop(**vars(stop)) for stop in player.route], player.route_mode == "loop")
    return Game(world, objectives, body, script)


def _add_player(world: World, player: PlayerSpec) -> None:
    check_near_floor(world.level.navmesh, [as_route([player.position])], "position")
    if player.route:
        check_near_floor(world.level.navmesh, [as_route([stop.position for stop in player.route])])
    feet = world.level.navmesh.snap(player.position)
    world.add_target(feet, name="player", top_speed=player.sprint_speed, team=player.team)


def scene_brains() -> dict[str, Brain]:
    """The brains that a scene can name."""
    return {SENTRY.name: SENTRY} | BRAINS


def brain_named(name: str | None) -> Brain:
    name, brains = name or "classic", scene_brains()
    return brains[as_choice(name if name in brains else name.lower(), "brain", brains)]


def _add_guard(world: World, spec: SceneSpec, guard: GuardSpec, name: str) -> None:
    world.add_guard(
        [Waypoint(**vars(point)) for point in guard.route],
        facing=guard.facing,
        config=spec.config_of(guard),
        brain=brain_named(guard.brain or spec.defaults.brain),
        name=name,
        route_mode=guard.route_mode or spec.defaults.route_mode or "loop",
        **spec.kind_of(guard),
    )


def _add_crowd(world: World, spec: SceneSpec, crowd: CrowdSpec, rng: np.random.Generator) -> None:
    navmesh, brain = world.level.navmesh, brain_named(crowd.brain or spec.defaults.brain)
    starts = random_starts(navmesh, crowd.count, rng, spec.player and spec.player.position, crowd.keep_clear)
    routes = random_routes(navmesh, starts, crowd.waypoints, crowd.roam, rng)
    routes = routes[np.array(crowd.members, int) - 1]  # only now, so that the others' stay as they were
    world.add_guards(
        routes, spec.config_of(crowd), brain, spec.defaults.route_mode or "loop", **spec.kind_of(crowd)
    )
