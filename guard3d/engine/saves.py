"""A saved game: the world's save, and under "nodes" what play has done to the game's own nodes."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from panda3d.core import NodePath

from guard3d.checks import as_number
from guard3d.engine.bindings import Bindings
from guard3d.engine.snapshots import Place, Targets, place_of, put_back, put_people_back, teams_of_targets
from guard3d.engine.target_node import TargetNode
from guard3d.level.part import PARTS, Part
from guard3d.world.cameras import Camera
from guard3d.world.clues import Clue
from guard3d.world.saves.archive import pack
from guard3d.world.saves.saving import describe
from guard3d.world.world import World

_GAIT, _WISHES = (
    ("gait", "_last_speed", "_elapsed", "_start"),
    ("enabled", "head_height"),
)  # the rest is tuning
_NO_NODES: dict[str, Any] = {"guards": {}, "targets": {}, "followers": {}}  # in a `World`'s own save


def save(bindings: Bindings, owed_ticks: float) -> bytes:
    world = bindings.world
    nodes = {
        "owed_ticks": owed_ticks,
        "guards": {
            name: None if body.tether is None else (place_of(body.node), body.is_put_away)
            for name, guard in bindings.guards.items()
            if (body := guard._body) is not None
        },
        "targets": {
            target.name: (
                place_of(target._body.node),
                {name: getattr(target._body.steps, name) for name in _GAIT},
                {name: getattr(target._body.wishes, name) for name in _WISHES},
            )
            for target in bindings.node_targets
        },
        "followers": {
            identity: (
                place_of(each._node),
                [_reference(world, core) for core in each._cores()],
                each._saved(),
            )
            for identity, each in _followers(bindings).items()
        },
    }
    return pack(describe(world) | {"nodes": nodes})


def owed_ticks(saved: dict[str, Any]) -> float:
    return as_number(saved.get("nodes", {}).get("owed_ticks", 0), "owed_ticks", 0, 1)


def load(saved: dict[str, Any], bindings: Bindings, sync_scene: Callable[[], None]) -> list[str]:
    world, nodes, followers = bindings.world, saved.get("nodes", _NO_NODES), _followers(bindings)
    respawns, teams = bindings.respawns(bindings.guards), teams_of_targets(bindings)
    newer = [each for key, each in followers.items() if key not in nodes["followers"] and not each.removed]
    set_up = world._simulation.set_up_now(world.level).parts
    spare = [
        core for each in newer for core in each._cores() if isinstance(core, Part) and core._key in set_up
    ]
    for each in newer:
        each._leave_to_load()
    loader = world._load(saved)
    notes = loader.notes

    bindings.relink(respawns)
    sync_scene()
    for guard in world.guards:
        if guard.name in nodes["guards"] and bindings.guard_handle(guard).node is None:
            notes.append(f"guard {guard.name!r} is left out: it has no entity; add it before loading")
            guard.remove()
    for target in world.targets:
        if target.name in nodes["targets"] and target.name not in bindings.targets:
            notes.append(f"target {target.name!r} is left out: it has no entity; add it before loading")
            target.remove()
    bodies = {
        name: (_at_own_scale(handle._body.node, body[0]), body[1])
        for name, body in nodes["guards"].items()
        if body and (handle := bindings.guards.get(name)) and handle._body
    }
    put_people_back(bindings, bodies, _targets(bindings, nodes["targets"]), teams)

    for identity, (place, references, state) in nodes["followers"].items():
        cores = [core for each in references if (core := _find(world, each, loader.part_keys)) is not None]
        if (follower := followers.get(identity)) is None:
            spare += cores
        else:
            follower._restore(follower._take_on(cores, state))
            put_back(bindings.host, follower._node, _at_own_scale(follower._node, place))
    for follower in newer:
        follower._restore(None)
    # With no node to show it, a door, crate, camera or clue would be unfair to the player.
    claimed = {core for each in followers.values() for core in each._cores()}
    for core in spare:
        if core not in claimed and not core.removed:
            core.remove()
    bindings.follow_again()
    return notes


def _followers(bindings: Bindings) -> dict[tuple[Any, ...], Any]:
    """By identity, and by order among those that share one."""
    counts, followers = Counter[Any](), {}
    for follower in bindings.followers:
        counts[identity := follower._identity()] += 1
        followers[*identity, counts[identity]] = follower
    return followers


def _targets(bindings: Bindings, saved: dict[str, Any]) -> Targets:
    bodies: dict[str, TargetNode] = {target.name: target._body for target in bindings.node_targets}
    return {
        name: (_at_own_scale(body.node, place), replace(body.steps, **gait), replace(body.wishes, **wishes))
        for name, (place, gait, wishes) in saved.items()
        if (body := bodies.get(name)) is not None
    }


def _at_own_scale(node: NodePath, saved: Place) -> Place:
    """A node's size is the game's to set."""
    now = place_of(node)
    return saved and now and (saved[0], (*saved[1][:2], *now[1][2:]))


def _reference(world: World, core: Any) -> tuple[str, Any]:
    if isinstance(core, Clue):
        return "clue", world._simulation.clues.id_of[core._info.token]
    return ("camera", core.name) if isinstance(core, Camera) else (core.noun, core._key)


def _find(world: World, reference: tuple[str, Any], part_keys: dict[int, int]) -> Any:
    noun, key = reference
    if noun == "clue":
        return (info := world._simulation.clues.infos.get(key)) and Clue(world, info)
    if noun == "camera":
        return next((camera for camera in world.cameras if camera.name == key), None)
    return world.level.part(PARTS[noun], part_keys[key]) if key in part_keys else None
