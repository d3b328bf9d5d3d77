"""Handles: the objects that users hold on to while the rows behind them move about."""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from guard3d.checks import as_instance, unknown
from guard3d.errors import Guard3DError

_REMOVED = -1


class Handle:
    __slots__ = ("__weakref__", "_id", "_index", "_name", "_world")

    def __init__(self, world: Any, name: str) -> None:
        self._world, self._name, self._index, self._id = world, name, _REMOVED, 0

    @property
    def name(self) -> str:
        return self._name

    @property
    def world(self) -> Any:
        """The `World` that it is in."""
        return self._world

    @property
    def index(self) -> int:
        """Its row in the world's arrays. Removing an earlier one moves it up."""
        if self._index == _REMOVED:
            raise Guard3DError(
                f"{type(self).__name__.lower()} {self._name!r} has been removed from its world"
            )
        return self._index

    @property
    def removed(self) -> bool:
        return self._index == _REMOVED

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._name!r}{', removed' if self.removed else ''}>"


class SavedHandles(NamedTuple):
    names_and_ids: list[tuple[str, int]]
    named_so_far: int


Kind = TypeVar("Kind", bound=Handle)


class Handles(Generic[Kind]):
    """The guards, the cameras or the targets of one world: in row order, by name and by id."""

    def __init__(self, word: str) -> None:
        self.word = word
        self.in_order: list[Kind] = []
        self.by_id: dict[int, Kind] = {}
        self.named_so_far = 0
        self._by_name: dict[str, Kind] = {}
        self._retired: WeakValueDictionary[str, Kind] = WeakValueDictionary()  # a restore may revive them
        self._frozen: tuple[Kind, ...] | None = None

    def all(self) -> tuple[Kind, ...]:
        if self._frozen is None:
            self._frozen = tuple(self.in_order)
        return self._frozen

    def find(self, name: str) -> Kind:
        if as_instance(name, "name", str) not in self._by_name:
            raise unknown(self.word, name, list(self._by_name)[:20])
        return self._by_name[name]

    def known_as(self, name: str) -> Kind | None:
        """The handle with this name, or a removed one if a user still holds it."""
        return self._by_name.get(name) or self._retired.get(name)

    def check_room(self, more: int, most: int, advice: str) -> None:
        if len(self.in_order) + more > most:
            raise Guard3DError(f"a world holds at most {most:,} {self.word}s; {advice}")

    def free_name(self, name: str | None) -> str:
        """The name given, if no other has it; for None, the next unused numbered one."""
        while name is None:
            self.named_so_far += 1
            if (numbered := f"{self.word}-{self.named_so_far}") not in self._by_name:
                return numbered
        if as_instance(name, "name", str) in self._by_name:
            raise Guard3DError(f"there is already a {self.word} called {name!r}")
        return name

    def add(self, handle: Kind, new_id: int) -> Kind:
        handle._index, handle._id, self.by_id[new_id] = len(self.in_order), new_id, handle
        self.in_order.append(handle)
        self._by_name[handle.name], self._frozen = handle, None
        return handle

    def remove(self, handle: Kind) -> None:
        index = handle.index
        del self.in_order[index], self._by_name[handle.name], self.by_id[handle._id]
        for later in self.in_order[index:]:
            later._index -= 1
        handle._index, self._retired[handle.name], self._frozen = _REMOVED, handle, None

    def saved(self) -> SavedHandles:
        return SavedHandles([(handle.name, handle._id) for handle in self.in_order], self.named_so_far)

    def reset(self, saved: SavedHandles, make: Callable[[str], Kind]) -> None:
        """Hold these names in this order, with the handles that users already have wherever there are any."""
        known = {**self._retired, **self._by_name}
        for handle in self.in_order:
            handle._index = _REMOVED
        self.in_order, self._by_name, self.by_id, self._frozen = [], {}, {}, None
        for name, its_id in saved.names_and_ids:
            self.add(known.pop(name, None) or make(name), its_id)
        self.named_so_far = saved.named_so_far
        self._retired = WeakValueDictionary(known)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_retired": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _retired=WeakValueDictionary())
