"""What an editor has done to a world and its scene: the values of each item as they were, and as they are.

An item is a guard, a door, the goal: whatever has a table in a scene file. A change to what the world
holds is made at once, as an edit. Any other, such as to the goal or a ramp, builds the scene again.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from guard3d.config import GuardConfig
from guard3d.errors import Guard3DError
from guard3d.level.part import PARTS
from guard3d.world.edits import Batch, Edit, SetConfig, SetItem
from guard3d.world.items import WORLD_ITEMS, Key, Values
from guard3d.world.world import World

Apply = Callable[[Edit], Edit]
WATCHERS = ("guard", "camera")  # the kinds whose values are always read from the world
_SETTINGS = frozenset(setting.name for setting in GuardConfig.settings())


@dataclass(eq=False)
class Item:
    """It stays the same object when it is renamed, deleted and brought back, or its scene is built again."""

    kind: str
    key: Key | None = None  # what the world knows it by, if the world holds it
    is_the_games: bool = False  # it was found in the world, and came from no scene or step

    @property
    def can_be_renamed(self) -> bool:
        """A game's code and its entities know its own guards and cameras by name."""
        return not (self.is_the_games and self.kind in WATCHERS)


Assignments = dict[Item, Values | None]


class Step(NamedTuple):
    """One step of undo: some values to set for each item, all of them to add it, or None to delete it."""

    values: Assignments
    edit: Edit | None = None  # part of play, such as putting a guard somewhere; made after the rest
    is_undo: bool = False


class Change(NamedTuple):
    """One item's values before and after. None stands for no such item."""

    item: Item
    before: Values | None
    after: Values | None

    @property
    def values(self) -> Values:
        """The values that differ, as they are now. Adding or deleting an item gives none."""
        if self.before is None or self.after is None:
            return {}
        return {name: value for name, value in self.after.items() if value != self.before[name]}


class Changes:
    """Makes steps, and keeps their sum for each item. What a game's own code does is no part of that."""

    def __init__(self, world: World, apply: Apply | None = None) -> None:
        self.rebuild: Callable[[], None] | None = None  # given by whoever has the scene
        self.is_rebuilding = False
        self.version = 0  # grows with every step
        self.set_world(world, apply)

    def set_world(self, world: World, apply: Apply | None = None) -> None:
        """Go on with another world. Unless that is this scene built again, all is forgotten."""
        self.world, self._apply = world, apply or (lambda edit: edit.apply(world))
        self._by_key: dict[tuple[str, Key | None], Item] = {}
        if not self.is_rebuilding:
            # Play opens doors and puts out lamps, so a scene's own values are kept apart from the world's.
            self._described: Assignments = {}
            self._changes: dict[Item, Change] = {}
        self.version += 1

    def describe(self, items: Iterable[tuple[Item, Key | None, Values | None]]) -> None:
        """Take on the items of a scene just built: each one's key, and any values that it describes."""
        for item in {*self._described, *self._changes}:
            item.key = None
        self._described = {item: None for item in self._described if item.kind not in WATCHERS}
        for item, key, values in items:
            item.key = key
            if key is not None:
                self._by_key[item.kind, key] = item
            if values is not None:
                self._described[item] = values

    # Reading

    def item(self, kind: str, key: Key) -> Item:
        """The one that the world knows by this key."""
        if (kind, key) not in self._by_key:
            self._by_key[kind, key] = Item(kind, key, is_the_games=True)
        return self._by_key[kind, key]

    def items(self, kind: str) -> list[Item]:
        """All of one kind. With a scene, the doors and lamps that a game adds itself are not among them."""
        if self._is_described(kind):
            return [item for item, values in self._described.items() if item.kind == kind and values]
        keys = WORLD_ITEMS[kind].keys(self.world) if kind in WORLD_ITEMS else []
        return [self.item(kind, key) for key in keys]

    def values(self, item: Item, names: Iterable[str] | None = None) -> Values | None:
        """All of an item's values, or those named. None if it has been deleted."""
        if item in self._described:
            values = self._described[item]
            return values if values is None or names is None else {name: values[name] for name in names}
        items = WORLD_ITEMS.get(item.kind)
        if items is None or item.key is None or self._by_key.get((item.kind, item.key)) is not item:
            return None
        return items.read(self.world, item.key, names) if items.has(self.world, item.key) else None

    def __bool__(self) -> bool:
        return bool(self._changes)

    def __iter__(self) -> Iterator[Change]:
        return iter(self._changes.values())

    def mark_saved(self, but: Iterable[Change] = ()) -> None:
        """Take things as they are for the new starting point, apart from these changes."""
        self._changes = {change.item: change for change in but}
        self.version += 1

    def free_name(self, kind: str, stem: str) -> str:
        """The stem with the lowest number that gives a name which is not in use, nor was before a change."""
        taken = {(self.values(item, ["name"]) or {}).get("name") for item in self.items(kind)}
        taken |= {before.get("name") for _, before, _ in self._changes.values() if before}
        return next(name for number in count(1) if (name := f"{stem} {number}") not in taken)

    # Changing

    def is_live(self, step: Step) -> bool:
        """Whether the running world can take a step, so that nothing need be built again."""
        return all(self._is_live(item, values) for item, values in step.values.items())

    def make(self, step: Step) -> Step:
        """Make a step, and return the one that takes it back. If it is refused, nothing has changed."""
        wanted = {item: self._checked(item, values, step.is_undo) for item, values in step.values.items()}
        undo = {item: self.values(item, values) for item, values in wanted.items()}
        changes = [self._change_of(item, values) for item, values in wanted.items()]
        if not self.is_live(step):
            self._rebuild_with(changes)
            return Step(undo, None, True)
        edit = self._make_live(wanted, undo, step.edit) if wanted else step.edit and self.apply(step.edit)
        self._remember(changes)
        return Step(undo, edit, True)

    def apply(self, edit: Edit) -> Edit:
        """Make one of the world's own edits, note what it does to guards, and return its inverse."""
        guards = [self.item("guard", name) for name in edit.guards_changed(self.world)]
        changes = [self._change_of(guard, None) for guard in guards]
        inverse = self._apply(edit)
        self._remember(change._replace(after=self.values(change.item)) for change in changes)
        return inverse

    def _change_of(self, item: Item, values: Values | None) -> Change:
        """What an item's change would come to, with these values set."""
        if (change := self._changes.get(item)) is None:
            change = Change(item, now := self.values(item), now)
        return Change(item, change.before, values and (change.after or {}) | values)

    def _is_described(self, kind: str) -> bool:
        return self.rebuild is not None and kind not in WATCHERS

    def _is_live(self, item: Item, values: Values | None) -> bool:
        if item.kind != "box":
            return item.kind in WORLD_ITEMS
        old = self.values(item) or {}
        new = old | (values or {})  # only the scene knows of a box's colour, and of one that is fixed
        return (
            old.get("movable", True) and new.get("movable", True) and old.get("colour") == new.get("colour")
        )

    def _checked(self, item: Item, values: Values | None, is_undo: bool) -> Values | None:
        """Names must differ. One that another has taken since it was given up gets a number."""
        if values is None or (name := values.get("name")) is None or item.kind == "clue":
            return values
        others = (self.values(other, ["name"]) for other in self.items(item.kind) if other is not item)
        if {"name": name} not in others:
            return values
        if not is_undo and self.values(item, ()) is not None:
            raise Guard3DError(f"there is already a {item.kind} called {name!r}")
        return values | {"name": self.free_name(item.kind, name)}

    def _make_live(self, wanted: Assignments, undo: Assignments, play: Edit | None) -> Edit | None:
        """Returns the inverse of `play`."""
        edits: dict[Item, Edit] = {}
        tuned: dict[tuple[str, Any], list[Any]] = defaultdict(list)  # one edit does for a whole crowd
        described: Assignments = {}
        for item, values in wanted.items():
            if self._is_described(item.kind):
                values = described[item] = values and (self.values(item) or {}) | values
                arguments = PARTS[item.kind].Spec.signature().parameters
                values = values and {name: values[name] for name in arguments}
            if item.kind == "guard" and values and undo[item] and values.keys() <= _SETTINGS:
                for setting in values.items():
                    tuned[setting].append(item.key)
            else:
                is_new_watcher = undo[item] is None and item.kind in WATCHERS
                edits[item] = SetItem(item.kind, None if is_new_watcher else item.key, values)
        everyone = len(self.world.guards)
        tunings = [SetConfig(*s, None if len(who) == everyone else (*who,)) for s, who in tuned.items()]
        inverses = self._apply_all([*edits.values(), *tunings, *([play] if play else [])])
        for (item, _), inverse in zip(edits.items(), inverses, strict=False):
            if self._by_key.get((item.kind, item.key)) is item:
                del self._by_key[item.kind, item.key]
            item.key = inverse.key
            self._by_key[item.kind, item.key] = item
        self._described |= described
        return inverses[-1] if play else None

    def _apply_all(self, edits: list[Edit]) -> list[Any]:
        if len(edits) < 2:
            return list(map(self._apply, edits))
        inverse: Any = self._apply(Batch(tuple(edits)))
        return list(reversed(inverse.edits))

    def _rebuild_with(self, changes: list[Change]) -> None:
        if self.rebuild is None:
            raise Guard3DError("only a scene can be changed in that way")
        as_it_was = self._described.copy(), self._changes.copy()
        self._described |= {change.item: change.after for change in changes}
        self._remember(changes)
        self.is_rebuilding = True
        try:
            self.rebuild()
        except BaseException:
            self._described, self._changes = as_it_was
            raise
        finally:
            self.is_rebuilding = False
            self.version += 1

    def _remember(self, changes: Iterable[Change]) -> None:
        """A change that has been undone is none."""
        for change in changes:
            self._changes[change.item] = change
            if change.before == change.after:
                del self._changes[change.item]
        self.version += 1
