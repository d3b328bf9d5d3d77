"""A checkpoint: the world's snapshot, and where the game's own nodes stood."""

from copy import copy
from dataclasses import dataclass
from typing import Any

from panda3d.core import NodePath, TransformState

from guard3d.engine.bindings import Bindings
from guard3d.engine.host import Host
from guard3d.engine.target_node import Wishes
from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import TriangleMesh
from guard3d.world.footsteps import GaitMeter
from guard3d.world.snapshot import Snapshot

Place = tuple[bool, tuple[tuple[float, ...], ...]] | None  # enabled, and its transform; None if destroyed
Bodies = dict[str, tuple[Place, bool]]  # the guards with nodes who are down, and whether each is put away
Targets = dict[str, tuple[Place, GaitMeter, Wishes]]  # those with nodes


@dataclass(frozen=True, eq=False, repr=False)
class GameSnapshot:
    """From `Guards.snapshot`. It pickles, and restores into the same game in another run."""

    world: Snapshot
    owed_ticks: float
    level_identity: int
    meshes: list[TriangleMesh]  # a wall may have been destroyed since
    guards: list[str]  # those with nodes
    bodies: Bodies
    targets: Targets
    parts: list[tuple[type, Place, tuple[Any, ...]]]  # in the order they were added


def save(bindings: Bindings, owed_ticks: float) -> GameSnapshot:
    nodes = {name: guard._body for name, guard in bindings.guards.items() if guard._body is not None}
    return GameSnapshot(
        bindings.world.snapshot(),
        owed_ticks,
        bindings.level_nodes.identity,
        bindings.level_nodes.meshes,
        list(nodes),
        {
            name: (place_of(body.node), body.is_put_away)
            for name, body in nodes.items()
            if body.tether is not None
        },
        {
            t.name: (place_of(t._body.node), copy(t._body.steps), copy(t._body.wishes))
            for t in bindings.node_targets
        },
        [(type(part), place_of(part._node), part._saved()) for part in bindings.followers],
    )


def load(snapshot: GameSnapshot, bindings: Bindings) -> None:
    world, level_nodes, parts = bindings.world, bindings.level_nodes, bindings.followers
    if snapshot.level_identity != level_nodes.identity:
        raise Guard3DError("the snapshot is of a level with other triangles")
    if [kind for kind, _, _ in snapshot.parts] != [type(part) for part in parts[: len(snapshot.parts)]]:
        raise Guard3DError(
            "the snapshot has other doors, crates, cameras or clues; add the same, in the same order"
        )
    respawns, meshes = bindings.respawns(bindings.guards), level_nodes.meshes
    newer = [part for part in parts[len(snapshot.parts) :] if not part.removed]
    for part in newer:
        part._before_restore()
    teams = teams_of_targets(bindings)
    level_nodes.bake(snapshot.meshes)
    try:
        world.restore(snapshot.world)
    finally:
        level_nodes.bake(meshes)

    # A guard or target whose node has been destroyed cannot come back.
    lost = set(snapshot.guards).difference(bindings.guards)
    for guard in [guard for guard in world.guards if guard.name in lost]:
        guard.remove()
    bindings.relink(respawns)
    put_people_back(bindings, snapshot.bodies, snapshot.targets, teams)
    for part, (_, place, state) in zip(parts, snapshot.parts, strict=False):
        part._restore(state)
        put_back(bindings.host, part._node, place)
    for part in newer:
        part._restore(None)
    bindings.follow_again()


def teams_of_targets(bindings: Bindings) -> dict[str, str]:
    return {target.name: target.team for target in bindings.node_targets if not target.removed}


def put_people_back(bindings: Bindings, bodies: Bodies, targets: Targets, teams: dict[str, str]) -> None:
    """Once the world has gone back. `teams` are those that the targets had before it did."""
    world = bindings.world
    for guard in world.guards:
        if (
            body := guard.name in bindings.guards and bindings.guards[guard.name]._body
        ) and not body.node.is_empty():
            place, body.is_put_away = bodies.get(guard.name, (None, False))
            if place is not None and guard.is_down:
                put_back(bindings.host, body.node, place)
                body.lay_down(guard).tie(guard)
    for saved in world.targets:
        if saved.name in bindings.targets:
            bindings.targets[saved.name]._core = saved
        elif saved.name in targets:
            saved.remove()
    for target in bindings.node_targets:
        if target.name in teams and target.removed and not target._body.node.is_empty():  # newer than that
            target._core = target._body.add_to(world, target.name, team=teams[target.name])
    for target in bindings.node_targets:
        if target.name in targets:
            place, steps, wishes = targets[target.name]
            target._body.steps, target._body.wishes = copy(steps), copy(wishes)
            put_back(bindings.host, target._body.node, place)


def place_of(node: NodePath) -> Place:
    if node.is_empty():
        return None
    parts = node.get_pos(), node.get_hpr(), node.get_scale(), node.get_shear()
    return not node.is_stashed(), tuple(tuple(part) for part in parts)


def put_back(host: Host, node: NodePath, place: Place) -> None:
    if place is not None and not node.is_empty():
        is_enabled, parts = place
        node.set_transform(TransformState.make_pos_hpr_scale_shear(*parts))
        if is_enabled == node.is_stashed():
            host.set_enabled(node, is_enabled)
