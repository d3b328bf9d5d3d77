"""A saved game: the world's snapshot, and where the game's own nodes stood."""

from copy import copy
from dataclasses import dataclass
from typing import Any

from panda3d.core import NodePath, TransformState

from guard3d.engine.bindings import Bindings
from guard3d.engine.host import Host
from guard3d.engine.part_nodes import CrateNode, DoorNode
from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import TriangleMesh
from guard3d.world.footsteps import GaitMeter
from guard3d.world.snapshot import Snapshot

_Place = tuple[bool, tuple[tuple[float, ...], ...]] | None  # enabled, and its transform; None if destroyed


@dataclass(frozen=True, eq=False, repr=False)
class GameSnapshot:
    """From `Guards.snapshot`. It pickles, and restores into the same game in another run."""

    world: Snapshot
    owed_ticks: float
    level_identity: int
    meshes: list[TriangleMesh]  # a wall may have been destroyed since
    guards: list[str]  # those with nodes
    targets: dict[str, tuple[_Place, GaitMeter, bool]]  # those with nodes, and whether each is hidden
    parts: list[tuple[type, _Place, tuple[Any, ...]]]  # in the order they were added


def save(bindings: Bindings, parts: list[DoorNode | CrateNode], owed_ticks: float) -> GameSnapshot:
    return GameSnapshot(
        bindings.world.snapshot(),
        owed_ticks,
        bindings.level_nodes.identity,
        bindings.level_nodes.meshes,
        [name for name, guard in bindings.guards.items() if guard.node is not None],
        {t.name: (_place(t.node), copy(t._body.steps), t.hidden) for t in bindings.node_targets},
        [(type(part), _place(part.node), part._saved()) for part in parts],
    )


def load(snapshot: GameSnapshot, bindings: Bindings, parts: list[DoorNode | CrateNode]) -> None:
    world, level_nodes = bindings.world, bindings.level_nodes
    if snapshot.level_identity != level_nodes.identity:
        raise Guard3DError("the snapshot is of a level with other triangles")
    if [kind for kind, _, _ in snapshot.parts] != [type(part) for part in parts[: len(snapshot.parts)]]:
        raise Guard3DError("the snapshot has other doors and crates; add the same ones, in the same order")
    respawns, meshes = bindings.respawns(bindings.guards), level_nodes.meshes
    newer = [part for part in parts[len(snapshot.parts) :] if not part.removed]
    followed = [target for target in bindings.node_targets if not target.removed]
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
    for saved in world.targets:
        if saved.name in bindings.targets:
            bindings.targets[saved.name]._core = saved
        elif saved.name in snapshot.targets:
            saved.remove()
    for target in followed:
        if target.removed and not target.node.is_empty():  # newer than the snapshot
            target._core = target._body.add_to(world, target.name)
    for target in bindings.node_targets:
        if target.name in snapshot.targets:
            place, steps, target._body.is_hidden = snapshot.targets[target.name]
            target._body.steps = copy(steps)
            _put_back(bindings.host, target.node, place)

    for part, (_, place, state) in zip(parts, snapshot.parts, strict=False):
        part._restore(state)
        _put_back(bindings.host, part.node, place)
    for part in newer:
        part._restore(None)


def _place(node: NodePath) -> _Place:
    if node.is_empty():
        return None
    parts = node.get_pos(), node.get_hpr(), node.get_scale(), node.get_shear()
    return not node.is_stashed(), tuple(tuple(part) for part in parts)


def _put_back(host: Host, node: NodePath, place: _Place) -> None:
    if place is not None and not node.is_empty():
        is_enabled, parts = place
        node.set_transform(TransformState.make_pos_hpr_scale_shear(*parts))
        if is_enabled == node.is_stashed():
            host.set_enabled(node, is_enabled)
