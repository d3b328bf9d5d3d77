"""A level's navmeshes, one for each size of agent in use, kept in step with its parts."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakValueDictionary

from guard3d.navigation.layout import Changes, Link, Part
from guard3d.navigation.settings import BakeSettings

if TYPE_CHECKING:
    from guard3d.navigation.navmesh import NavMesh

Size = tuple[float, float]  # radius and height
DoorState = tuple[bool, bool]  # open, locked

# A size that nobody holds is kept through so many changes after it was last asked for, and only so many are.
_CHANGES_TO_KEEP, _MOST_KEPT = 32, 4


class SavedNavMeshes(NamedTuple):
    """Routes of equal cost can depend on a navmesh's history, so each is kept whole."""

    copies: dict[Size, "NavMesh"]
    kept: dict[Size, int]


class NavMeshes:
    def __init__(self, settings: BakeSettings) -> None:
        self._settings, self._size = settings, (settings.agent_radius, settings.agent_height)
        self.own: NavMesh | None = None  # the one for the level's settings
        self._others: WeakValueDictionary[Size, NavMesh] = WeakValueDictionary()
        self._kept: dict[Size, tuple[NavMesh, int]] = {}  # with the changes that each has left
        self._parts: dict[int, Part] = {}
        self._doors: dict[int, DoorState] = {}
        self._behind: set[int] = set()  # the keys of the parts that the navmeshes may not have caught up with
        self._undo: list[
            list[SavedNavMeshes]
        ] = []  # for each `editing` that is open, how they were before it

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_others": dict(self._others)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _others=WeakValueDictionary(state["_others"]))

    def current(self, bake: Callable[[BakeSettings, dict[int, Part]], "NavMesh"]) -> "NavMesh":
        """The level's own, baked if need be, with all the others brought up to date too."""
        if self.own is None:
            self.own = self._with_doors(bake(self._settings, self._parts), self._doors)
            self._behind.clear()
        elif self._behind:
            self._catch_up()
        return self.own

    def for_size(self, size: Size, bake: Callable[[BakeSettings, dict[int, Part]], "NavMesh"]) -> "NavMesh":
        own = self.current(bake)
        if size == self._size:
            return own
        navmesh = self._others.get(size)
        if navmesh is None:
            settings = self._settings.replace(agent_radius=size[0], agent_height=size[1])
            navmesh = self._others[size] = self._with_doors(
                bake(settings, self._guided(self._parts)), self._doors
            )
        self._kept.pop(size, None)
        self._kept = dict([*self._kept.items(), (size, (navmesh, _CHANGES_TO_KEEP))][-_MOST_KEPT:])
        return navmesh

    def change(self, key: int, part: Part | None, door: DoorState | None = None) -> None:
        """None is no part. Outside `editing` it happens now and, if any navmesh refuses it, not at all."""
        before = self._parts.get(key), self._doors.get(key)
        self._note(key, part, door)
        if not self._undo:
            try:
                self._catch_up()
            except BaseException:
                self._note(key, *before)
                raise

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Put changes off until the end. After an error, the caller is to put the parts back as they were."""
        before: list[SavedNavMeshes] = []
        self._undo.append(before)
        try:
            yield
            if len(self._undo) == 1:
                self._catch_up(is_last=True)
        except BaseException:
            for saved in before:  # the very ones that they were, so that guards walk on undisturbed
                self._become(saved)
            raise
        finally:
            self._undo.pop()

    def save(self) -> SavedNavMeshes:
        kept = {size: left for size, (_, left) in self._kept.items()}
        return SavedNavMeshes({size: copy(navmesh) for size, navmesh in self._all().items()}, kept)

    def restore(self, saved: SavedNavMeshes) -> None:
        self._save_for_undo()
        self._become(saved)

    def _become(self, saved: SavedNavMeshes) -> None:
        navmeshes = self._all()
        for size, navmesh in saved.copies.items():
            if size in navmeshes:
                navmeshes[size].restore(navmesh)
            elif size == self._size:
                self.own = copy(navmesh)
            else:
                navmeshes[size] = self._others[size] = copy(navmesh)
        kept = {size: saved.kept.get(size, _CHANGES_TO_KEEP) for size in saved.copies if size != self._size}
        self._kept = {size: (navmeshes[size], left) for size, left in kept.items()}
        self._behind.update(self._parts, *(navmesh.parts for navmesh in self._all().values()))

    def _all(self) -> dict[Size, "NavMesh"]:
        """The level's own comes first."""
        return {} if self.own is None else {self._size: self.own} | dict(sorted(self._others.items()))

    def _note(self, key: int, part: Part | None, door: DoorState | None) -> None:
        tables: list[tuple[dict[int, Any], Any]] = [(self._parts, part), (self._doors, door)]
        for table, value in tables:
            if value is None:
                table.pop(key, None)
            else:
                table[key] = value
        if self.own is not None:
            self._behind.add(key)

    def _save_for_undo(self) -> None:
        for before in self._undo:
            if not before:
                before.append(self.save())

    def _catch_up(self, is_last: bool = False) -> None:
        """Every tile is baked before any navmesh changes, and only the first can refuse a link."""
        if not self._behind or self.own is None:
            return
        if not is_last:
            self._save_for_undo()
        keys, navmeshes = sorted(self._behind), self._all().values()
        changes = [
            {
                key: self._parts.get(key)
                for key in keys
                if not _is_same(self._parts.get(key), each.parts.get(key))
            }
            for each in navmeshes
        ]
        bakes = [
            each.prepare(change) if change else None for each, change in zip(navmeshes, changes, strict=True)
        ]
        doors = {key: self._doors[key] for key in keys if key in self._doors}
        for navmesh, change, bake in zip(navmeshes, changes, bakes, strict=True):
            if change:
                navmesh.update(change if navmesh is self.own else self._guided(change), bake)
            self._with_doors(navmesh, doors)
        self._behind.clear()
        if changes[0]:
            self._kept = {
                size: (navmesh, left - 1) for size, (navmesh, left) in self._kept.items() if left > 1
            }

    def _guided(self, parts: Changes) -> dict[int, Any]:
        """With each link told where it has come to lie on the level's own navmesh."""
        assert self.own is not None
        ends = self.own.link_ends
        return {
            key: replace(part, else_at=ends(key)) if isinstance(part, Link) else part
            for key, part in parts.items()
        }

    @staticmethod
    def _with_doors(navmesh: "NavMesh", doors: dict[int, DoorState]) -> "NavMesh":
        for key, state in doors.items():
            navmesh.set_door(bisect_left(navmesh.door_keys, key), *state)
        return navmesh


def _is_same(a: Part | None, b: Part | None) -> bool:
    return a is b or (type(a) is type(b) and a == b)
