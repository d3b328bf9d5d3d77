"""A scene in a game: an entity for each of its things, kept in step through edits, reloads and restores."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from panda3d.core import NodePath

from guard3d.engine.bindings import Bindings
from guard3d.engine.entity_specs import EntitySpec, Entry, Key, Make, entries_of, rounded, tagged_things
from guard3d.engine.host import Host
from guard3d.engine.level_nodes import LevelNodes
from guard3d.engine.marker_nodes import CameraNode, ClueNode
from guard3d.engine.part_nodes import BoxNode, DoorNode, fit_to_box
from guard3d.errors import Guard3DError
from guard3d.formats.files import FilePath
from guard3d.geometry.mesh import join
from guard3d.level.level import Level
from guard3d.level.part import PARTS, PartEntry
from guard3d.level.parts import Lamp
from guard3d.scene.building import by_material
from guard3d.scene.loading import load_scene
from guard3d.scene.parsing import blaming
from guard3d.scene.scene import Scene
from guard3d.world.edits import AddGuard, SetItem
from guard3d.world.items import WORLD_ITEMS
from guard3d.world.world import World

# A scene's parts always have the keys from 0 up, as its document expects. The game's own begin here.
_FIRST_GAME_KEY = 10_000_000
_FOLLOWERS: dict[str, Any] = {"door": DoorNode, "crate": BoxNode, "camera": CameraNode, "clue": ClueNode}


def open_scene(
    host: Host, path: FilePath, tops: dict[str, list[NodePath]], left_out: list[NodePath]
) -> tuple[Bindings, Scene]:
    """Build a scene: on the game's own level, if `tops` has one."""
    if not tops["solid"] and any(tops.values()):
        raise Guard3DError("glass and foliage are parts of a level; give a level too")
    nodes = LevelNodes(host, tops, left_out, None, Level(join([])))
    scene = load_scene(path, ground=(lambda: nodes.of_nodes) if tops["solid"] else None)
    world = scene.build_world()
    nodes.stand_on(world.level, by_material(scene.pieces()))
    world.hand_to_hooks((bindings := Bindings(host, nodes, world)).guard_handle)
    return bindings, scene


class SceneNodes:
    def __init__(
        self, bindings: Bindings, scene: Scene, make: Make | None, attach: Callable[..., Any]
    ) -> None:
        """The world is the scene's, just built. `attach` gives a guard its node."""
        if make is not None and not callable(make):
            raise Guard3DError("make must be a function that takes a thing and returns its node, or None")
        self.scene, self._bindings, self._host = scene, bindings, bindings.host
        self._make, self._attach, self._tagged = make, attach, tagged_things(scene)
        self._owned = self._contents()  # all that has ever come from the scene or the inspector
        self._made: dict[Key, tuple[NodePath, Any] | None] = {}  # a node and its options, or none wanted
        self._shown: dict[Key, Entry] = {}
        self._followers: dict[Key, Any] = {}
        level = bindings.world.level
        entries, placeholder = level.part_entries, Lamp.Spec(position=(0, 0, 0))
        level.part_entries = (*entries, PartEntry(str(_FIRST_GAME_KEY), placeholder))
        level.part(Lamp, _FIRST_GAME_KEY).remove()

    def add_player(self, node: NodePath | None, add_target: Callable[..., Any]) -> None:
        """Stand the game's target, or else the node that it makes, at the scene's start."""
        if (player := self.scene.spec.player) is None:
            return
        start = (target := self._bindings.world.targets[0]).position
        made = self._ask(Entry(("player", "player"), start)) if node is None else (node, {})
        if made is None:
            return target.remove()
        walk = max(player.walk_speed, 0.01)
        options = {"walk_speed": walk, "sprint_speed": max(player.sprint_speed, walk)} | made[1]
        add_target(made[0], "player", **options)._body.stand_at(start)

    def editing(self, edit: Callable[[], Any]) -> Any:
        """Make an edit. What it adds is the scene's."""
        before = self._contents()
        result = edit()
        self._owned |= self._contents() - before
        return result

    def sync(self) -> None:
        """Give each thing an entity, where it is now, and disable the entities of those that have gone."""
        entries = {each.key: each for each in entries_of(self.scene, self._bindings.world, self._owned)}
        for key in self._shown.keys() - entries.keys():
            self._enable(key, False)
        for key, entry in entries.items():
            if key[0] == "guard":
                self._sync_guard(entry)
            elif (before := self._shown.get(key)) is None or not _is_the_same(before, entry):
                self._sync_thing(entry, is_back=before is None)
        self._shown = {key: entry for key, entry in entries.items() if key[0] != "guard"}
        self._bindings.follow_again()

    def reload(self, scene: Scene) -> None:
        """Put another version of the scene in place of this one. What the game added itself stays."""
        bindings, world, old, new = self._bindings, self._bindings.world, self.scene.spec, scene.spec
        if (new.seed, new.tick_rate, new.level.bake) != (old.seed, old.tick_rate, old.level.bake):
            raise Guard3DError("a game takes its seed, tick_rate and bake settings only as it starts")
        built, nodes = scene.build_world(), bindings.level_nodes
        respawns, pieces = bindings.respawns(bindings.guards), nodes.fixed
        nodes.set_fixed(by_material(scene.pieces()))
        try:
            with world.editing():
                self._transplant(built)
        except BaseException:
            nodes.set_fixed(pieces)
            raise
        for friends, are_hostile in (old.friends, True), (new.friends, False):
            for pair in (pair for group in friends for pair in combinations(group, 2)):
                world.set_hostile(*pair, are_hostile)
        if new.level.ambient_light != old.level.ambient_light:
            world.level.ambient_light = new.level.ambient_light
        self.scene, self._tagged = scene, tagged_things(scene)
        bindings.relink(respawns)
        self.sync()

    def _transplant(self, built: World) -> None:
        world, level = self._bindings.world, self._bindings.world.level
        for kind, things in ("guard", world.guards), ("camera", world.cameras), ("clue", world.clues):
            for each in [
                each for each in things if (kind, each if kind == "clue" else each.name) in self._owned
            ]:
                each.remove()
        own = [
            each for each in level.part_entries if (each.spec.part.noun, int(each.name)) not in self._owned
        ]
        level.part_entries = (*built.level.part_entries, *own)
        before = self._contents() - {
            (each.spec.part.noun, int(each.name)) for each in built.level.part_entries
        }
        for guard in built.guards:
            with blaming(f"guard {guard.name!r}"):
                AddGuard.like(guard).apply(world)
        for camera in built.cameras:
            SetItem("camera", None, WORLD_ITEMS["camera"].read(built, camera.name)).apply(world)
        for clue in built.clues:
            world.add_clue(clue.position, clue.name, clue.awareness)
        self._owned |= self._contents() - before

    def _contents(self) -> set[tuple[str, Any]]:
        world = self._bindings.world
        items = {(kind, key) for kind in ("guard", "camera", *PARTS) for key in WORLD_ITEMS[kind].keys(world)}
        return items | {("clue", clue) for clue in world.clues if clue.subject is None}

    def _sync_guard(self, entry: Entry) -> None:
        handle = self._bindings.guard_handle(entry.core)
        if handle.node is None and self._made.get(entry.key, True) is not None:
            self._made[entry.key] = made = self._ask(entry)
            if made is not None:
                self._attach(handle.name, made[0], **made[1])

    def _sync_thing(self, entry: Entry, is_back: bool) -> None:
        key, host = entry.key, self._host
        if key not in self._made or ((made := self._made[key]) is not None and made[0].is_empty()):
            self._made[key] = self._ask(entry)
            self._followers.pop(key, None)
        if (made := self._made[key]) is None:
            return
        node, options = made
        self._bindings.level_nodes.leave_out(node)
        if is_back:
            self._enable(key, True)
        if (follower := self._followers.get(key)) is not None:
            follower._let_go()
        if entry.box is not None:
            fit_to_box(host, node, entry.box)
        elif entry.piece is None and key[0] != "camera":
            node.set_pos(host.root, tuple(host.axes.from_core(entry.position)))
        if key[0] in _FOLLOWERS:
            if follower is None:
                self._bindings.check_is_free(node)
                follower = self._followers[key] = _FOLLOWERS[key[0]](host, node, **options)
            self._bindings.bind(follower, entry.core)

    def _enable(self, key: Key, enabled: bool) -> None:
        if (
            (made := self._made.get(key)) is not None
            and not made[0].is_empty()
            and made[0].is_stashed() == enabled
        ):
            self._host.set_enabled(made[0], enabled)

    def _ask(self, entry: Entry) -> tuple[NodePath, dict[str, Any]] | None:
        answer, name = (
            None if self._make is None else self._make(self._thing(entry)),
            f"what make gives for the {' '.join(entry.key)}",
        )
        entity, options = answer if isinstance(answer, tuple) and len(answer) == 2 else (answer, {})
        if entity is None:
            return None
        node = self._host.as_node(entity, name, may_be_loose=True)
        if not isinstance(options, dict) or (
            options and entry.key[0] not in ("guard", "player", "door", "camera")
        ):
            raise Guard3DError(f"{name} may have a dict of options only for a guard, player, door or camera")
        if not node.has_parent():
            node.reparent_to(self._host.root)
        return node, options

    def _thing(self, entry: Entry) -> EntitySpec:
        host = self._host
        thing = EntitySpec(
            *entry.key, host.from_core(np.array(entry.position, float)), self._bindings.outward(entry.core)
        )
        if source := self._tagged.get(entry.key) or self._tagged.get((thing.kind, rounded(entry.position))):
            thing.node, thing.properties = source.node, dict(source.properties)
        if entry.box is not None:
            thing.size, thing.heading = (
                host.vector(*np.abs(host.axes.from_core(entry.box.size))),
                entry.box.yaw,
            )
        if entry.piece is not None:
            (vertices, triangles), thing.colour, thing.material = entry.piece
            thing.triangles = host.from_core(vertices[triangles].reshape(-1, 3))
        return thing


def _is_the_same(a: Entry, b: Entry) -> bool:
    """Cameras, clues and crates follow their own positions."""
    is_placed_by_us = a.key[0] not in ("camera", "clue", "crate")
    return a.core == b.core and (not is_placed_by_us or (a.position, a.box) == (b.position, b.box))
