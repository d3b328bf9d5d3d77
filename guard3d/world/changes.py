"""What live edits have added up to: each guard as it was, and as it is."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from guard3d.config import GuardConfig
from guard3d.world.edits import AddGuard, Edit
from guard3d.world.world import World

Apply = Callable[[Edit], Edit]


class Change(NamedTuple):
    """One guard's set-up before and after. None stands for no such guard."""

    name: str
    before: AddGuard | None
    after: AddGuard | None

    @property
    def values(self) -> dict[str, Any]:
        """The values that differ, as they are now. Adding or removing a guard gives none."""
        if self.before is None or self.after is None:
            return {}
        before = values_of(self.before)
        return {key: value for key, value in values_of(self.after).items() if value != before[key]}


class Changes:
    """Makes edits, and remembers how each guard was before its first. An edit that is undone leaves none."""

    def __init__(self, world: World, apply: Apply | None = None) -> None:
        self.world = world
        self._apply = apply or (lambda edit: edit.apply(world))
        self._before: dict[str, AddGuard | None] = {}
        self._has_any: bool | None = False  # None until it is worked out again

    def apply(self, edit: Edit) -> Edit:
        """Make the edit, and return the one that takes it back."""
        first_time = [name for name in edit.guards_changed(self.world) if name not in self._before]
        self._before.update(self._as_they_are(first_time))
        self._has_any = None
        return self._apply(edit)

    @property
    def names(self) -> set[str]:
        """The guards that edits have touched, removed ones too."""
        return set(self._before)

    def __bool__(self) -> bool:
        if self._has_any is None:
            self._has_any = any(True for _ in self)
        return self._has_any

    def __iter__(self) -> Iterator[Change]:
        for name, after in self._as_they_are(list(self._before)):
            change = Change(name, self._before[name], after)
            if (change.before is None) != (after is None) or change.values:
                yield change

    def mark_saved(self, but: Iterable[Change] = ()) -> None:
        """Take things as they are for the new starting point, apart from these changes."""
        self._before = {change.name: change.before for change in but}
        self._has_any = None

    def _as_they_are(self, names: list[str]) -> Iterator[tuple[str, AddGuard | None]]:
        guards = {guard.name: guard for guard in self.world.guards} if names else {}
        for name in names:
            yield name, AddGuard.like(guards[name]) if name in guards else None


def values_of(guard: AddGuard) -> dict[str, Any]:
    """All that an edit can change about a guard, under the names that scene files and `Guard` both use."""
    config = {setting.name: getattr(guard.config, setting.name) for setting in GuardConfig.settings()}
    return {"route": guard.route, "route_mode": guard.route_mode, **config}
