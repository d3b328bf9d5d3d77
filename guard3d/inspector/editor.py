"""What the inspector does to a world, apart from how it looks: selection, edits, undo and notices."""

import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from guard3d.arrays import Floats, Vector
from guard3d.checks import as_point
from guard3d.errors import Guard3DError
from guard3d.world.changes import Apply, Changes
from guard3d.world.edits import AddGuard, Batch, Edit, PlaceGuard, RemoveGuard, SetConfig, SetRoute
from guard3d.world.guard import Guard
from guard3d.world.route import Waypoint
from guard3d.world.world import World

UNDO_STEPS = 1000


class Notice(NamedTuple):
    words: str
    is_error: bool
    time: float


class Editor:
    """A refused edit becomes a notice, never an exception: the game must run on."""

    def __init__(
        self, world: World, apply: Apply | None = None, read_only: bool = False, axes: Floats | None = None
    ) -> None:
        self.world = world
        self.changes = Changes(world, apply)
        self._axes = np.eye(3) if axes is None else axes
        self.read_only = read_only
        self.tunes_all = False
        self.notice: Notice | None = None
        self.waypoint: int | None = None  # the selected one, in the selected guard's route
        self._guard: Guard | None = None
        self._undos: deque[Edit] = deque(maxlen=UNDO_STEPS)
        self._redos: deque[Edit] = deque()
        self._gesture: Hashable = None
        self._postponed: list[Callable[[], object]] = []

    def set_world(self, world: World, apply: Apply | None = None) -> None:
        name = None if self.guard is None else self.guard.name
        self.world, self.changes = world, Changes(world, apply)
        self._undos.clear()
        self._redos.clear()
        self.end_gesture()
        self.select_named(name)

    def in_users_axes(self, vector: ArrayLike) -> list[float]:
        """A point or direction as the user would write it."""
        return (np.asarray(vector, float) @ self._axes).tolist()

    @property
    def guard(self) -> Guard | None:
        """The selected guard. With none picked, or that one gone, it is the first."""
        if self._guard is None or self._guard.removed:
            self.select(self.world.guards[0] if len(self.world.guards) else None)
        return self._guard

    def select(self, guard: Guard | None, waypoint: int | None = None) -> None:
        self._guard, self.waypoint = guard, waypoint

    def select_named(self, name: str | None) -> None:
        self.select(next((guard for guard in self.world.guards if guard.name == name), None))

    def select_nearest(self) -> None:
        """Select the guard nearest the first target."""
        world = self.world
        if world.guards and world.targets:
            distances = np.linalg.norm(world.positions - world.targets[0].position, axis=1)
            self.select(world.guards[distances.argmin()])

    def tell(self, words: str, is_error: bool = False) -> None:
        self.notice = Notice(words, is_error, time.monotonic())

    @contextmanager
    def telling_errors(self) -> Iterator[None]:
        try:
            yield
        except Guard3DError as error:
            self.tell(str(error), is_error=True)

    def postpone(self, action: Callable[[], object]) -> None:
        """Run this after the panels are drawn, since it may remove a guard that they are reading."""
        self._postponed.append(action)

    def catch_up(self) -> None:
        while self._postponed:
            with self.telling_errors():
                self._postponed.pop(0)()

    def do(self, edit: Edit, gesture: Hashable = None) -> bool:
        """Make an edit. Those made with the same `gesture`, until `end_gesture`, are one step of undo."""
        inverse = self._apply(edit)
        if inverse is not None:
            if gesture is None or gesture != self._gesture:
                self._undos.append(inverse)
            self._gesture = gesture
            self._redos.clear()
        return inverse is not None

    def end_gesture(self) -> None:
        self._gesture = None

    @property
    def is_mid_gesture(self) -> bool:
        return self._gesture is not None

    @property
    def can_undo(self) -> bool:
        return bool(self._undos)

    @property
    def can_redo(self) -> bool:
        return bool(self._redos)

    def undo(self) -> None:
        self._step(self._undos, self._redos)

    def redo(self) -> None:
        self._step(self._redos, self._undos)

    def tune(self, values: dict[str, float | str], gesture: Hashable = None) -> None:
        """Set GuardConfig fields on the selected guard, or on all."""
        if self.guard is not None:
            guards = None if self.tunes_all else (self.guard.name,)
            edits = tuple(SetConfig(field, value, guards) for field, value in values.items())
            self.do(edits[0] if len(edits) == 1 else Batch(edits), gesture)

    def change_waypoint(self, guard: Guard, index: int, gesture: Hashable = None, **values: object) -> None:
        route = list(guard.route)
        with self.telling_errors():
            route[index] = replace(route[index], **values)  # type: ignore[arg-type]
            self.do(SetRoute(guard.name, tuple(route)), gesture)

    def add_waypoint(self, point: Vector) -> None:
        """Put a waypoint after the selected one, or at the end of the route, and select it."""
        if (guard := self.guard) is not None:
            route = guard.route
            place = len(route) if self.waypoint is None else min(self.waypoint + 1, len(route))
            if self.do(SetRoute(guard.name, (*route[:place], Waypoint(point), *route[place:]))):
                self.waypoint = place

    def delete_waypoint(self, index: int) -> None:
        if (guard := self.guard) is None:
            return
        route = guard.route
        if len(route) == 1:
            self.tell("A guard needs one waypoint, its post. Delete the guard instead.", is_error=True)
        elif self.do(SetRoute(guard.name, route[:index] + route[index + 1 :])):
            self.waypoint = max(index - 1, 0)

    def add_guard(self, point: Vector) -> None:
        """Post a guard with the selected one's brain and settings, and select it."""
        taken = {guard.name for guard in self.world.guards} | self.changes.names
        name = next(name for name in map("new guard {}".format, count(1)) if name not in taken)
        edit = AddGuard(name, (Waypoint(point),))
        if self.guard is not None:
            edit = replace(edit, config=self.guard.config, brain=self.guard.brain)
        if self.do(edit):
            self.select_named(name)

    def delete_guard(self) -> None:
        if self.guard is not None and self.do(RemoveGuard(name := self.guard.name)):
            self.tell(f"Deleted {name}. Undo brings it back.")

    def delete_selected(self) -> None:
        if self.waypoint is None:
            self.delete_guard()
        else:
            self.delete_waypoint(self.waypoint)

    def move_guard(
        self, name: str, point: Vector, route: tuple[Waypoint, ...] | None, gesture: Hashable
    ) -> None:
        place = PlaceGuard(name, point)
        self.do(place if route is None else Batch((SetRoute(name, route), place)), gesture)

    def _apply(self, edit: Edit) -> Edit | None:
        if self.read_only:
            return None
        with self.telling_errors():
            inverse = self.changes.apply(edit)
            if self.notice is not None and self.notice.is_error:
                self.notice = None
            return inverse
        return None

    def _step(self, source: deque[Edit], other: deque[Edit]) -> None:
        self.end_gesture()
        if source and (inverse := self._apply(source.pop())) is not None:
            other.append(inverse)
            if isinstance(inverse, RemoveGuard):
                self.select_named(inverse.guard)


def tidy(point: object) -> Vector:
    """A point to the centimetre, so that what is saved is what was run, and is short."""
    x, y, z = as_point(point, "point")
    return round(x, 2) + 0.0, round(y, 2) + 0.0, round(z, 2) + 0.0
