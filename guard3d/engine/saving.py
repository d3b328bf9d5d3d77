"""A saved game: the world's snapshot, and where the game's own nodes stood."""

from copy import copy
from dataclasses import dataclass
from typing import Any

from panda3d.core import NodePath, TransformState

from guard3d.engine.cast import Cast
from guard3d.engine.host import Host
from guard3d.engine.props import Crate, Door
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
    targets: dict[str, tuple[_Place, GaitMeter, bool]]  # and whether it is hidden
    props: list[tuple[type, _Place, tuple[Any, ...]]]  # in the order they were added


def save(cast: Cast, props: list[Door | Crate], owed_ticks: float) -> GameSnapshot:
    return GameSnapshot(
        cast.world.snapshot(),
        owed_ticks,
        cast.scenery.identity,
        cast.scenery.meshes,
        {name: (_place(t.node), copy(t._tracker.steps), t.hidden) for name, t in cast.targets.items()},
        [(type(prop), _place(prop.node), prop._saved()) for prop in props],
    )


def load(snapshot: GameSnapshot, cast: Cast, props: list[Door | Crate]) -> None:
    if snapshot.level_identity != cast.scenery.identity:
        raise Guard3DError("the snapshot is of a level with other triangles")
    if [kind for kind, _, _ in snapshot.props] != [type(prop) for prop in props[: len(snapshot.props)]]:
        raise Guard3DError("the snapshot has other doors and crates; add the same ones, in the same order")
    world, leaves = cast.world, cast.leaves(cast.guards)
    newer = [prop for prop in props[len(snapshot.props) :] if not prop.removed]
    followed = [target for target in cast.targets.values() if not target._core.removed]
    meshes = cast.scenery.meshes
    cast.scenery.bake(snapshot.meshes)
    try:
        world.restore(snapshot.world)
    finally:
        cast.scenery.bake(meshes)

    # A guard or target whose node has been destroyed cannot come back.
    for guard in world.guards:
        if guard.name not in cast.guards:
            guard.remove()
    cast.relink(leaves)
    for saved in world.targets:
        if saved.name in cast.targets:
            cast.targets[saved.name]._core = saved
        else:
            saved.remove()
    for target in followed:
        if target._core.removed and not target.node.is_empty():  # newer than the snapshot
            target._core = cast.new_target(target._tracker, target.name)
    for name, (place, steps, is_hidden) in snapshot.targets.items():
        if name in cast.targets:
            target = cast.targets[name]
            target._tracker.steps, target._is_hidden = copy(steps), is_hidden
            _put_back(cast.host, target.node, place)

    for prop, (_, place, state) in zip(props, snapshot.props, strict=False):
        prop._restore(state)
        _put_back(cast.host, prop.node, place)
    for prop in newer:
        prop._restore(None)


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
