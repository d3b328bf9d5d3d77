"""What the inspector does to a world, apart from how it looks: selection, edits, undo and messages.

Undo is the command pattern: each edit returns its inverse, and a drag keeps only its first.
"""

import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from guard3d.arrays import Floats, Vector
from guard3d.checks import as_point, points_shown_as
from guard3d.draw.cones import nearest
from guard3d.errors import Guard3DError
from guard3d.frame.frame import Frame
from guard3d.frame.rows import GuardState
from guard3d.world.changes import Apply, Changes
from guard3d.world.edits import AddGuard, Batch, Edit, PlaceGuard, RemoveGuard, SetConfig, SetRoute
from guard3d.world.route import Waypoint
from guard3d.world.world import World

UNDO_STEPS = 1000


class Message(NamedTuple):
    words: str
    is_error: bool
    time: float


class Editor:
    """It reads `frame`, and edits `world`. Given a frame and no world, it is read-only.

    A refused edit becomes a message, never an exception: the game must run on.
    """

    def __init__(
        self,
        world: World | Frame,
        apply: Apply | None = None,
        read_only: bool = False,
        axes: Floats | None = None,
    ) -> None:
        self._axes = np.eye(3) if axes is None else axes
        self.read_only = read_only or isinstance(world, Frame)
        self.tunes_all = False
        self.message: Message | None = None
        self.guard: GuardState | None = (
            None  # the selected one; with none picked, or that one gone, the first
        )
        self.waypoint: int | None = None  # the selected one, in that guard's route
        self._postponed: list[Callable[[], object]] = []
        self.set_world(world, apply)

    def set_world(self, world: Any, apply: Apply | None = None) -> None:
        self.world, self.changes = None if isinstance(world, Frame) else world, Changes(world, apply)
        self._undos: deque[Edit] = deque(maxlen=UNDO_STEPS)
        self._redos: deque[Edit] = deque()
        self._gesture: Hashable = None
        self.waypoint = None
        self.refresh(world if self.world is None else None)

    def refresh(self, frame: Frame | None = None) -> None:
        """Go on to this frame, or else to the world as it is now."""
        self.frame: Frame = frame or (self.frame if self.world is None else Frame(self.world))
        self.select(self.name, self.waypoint)

    @property
    def name(self) -> str | None:
        return self.guard.name if self.guard else None

    @property
    def selected_position(self) -> Vector | None:
        if (guard := self.guard) is None:
            return None
        if self.waypoint is not None and self.waypoint < len(guard.route):
            return guard.route[self.waypoint].position
        return as_point(guard.position, "position")

    def select(self, name: str | None, waypoint: int | None = None) -> None:
        found = self.frame.guards.find(name)
        self.guard, self.waypoint = found or next(iter(self.frame.guards), None), waypoint if found else None

    def select_nearest(self) -> None:
        """Select the guard nearest the first target."""
        guards, targets = self.frame.guards, self.frame.targets
        if guards and targets:
            self.select(guards[nearest(guards.column("position"), targets[0].position, 1)[0]].name)

    def in_users_axes(self, vector: ArrayLike) -> list[float]:
        """A point or direction as the user would write it."""
        return (np.asarray(vector, float) @ self._axes).tolist()

    def tell(self, words: str, is_error: bool = False) -> None:
        self.message = Message(words, is_error, time.monotonic())

    @contextmanager
    def telling_errors(self) -> Iterator[None]:
        try:
            yield
        except Guard3DError as error:
            self.tell(str(error), is_error=True)

    def postpone(self, action: Callable[[], object]) -> None:
        """Run this once ImGui's frame is over, since it may be refused, reload the scene or quit."""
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

    def change_waypoint(
        self, guard: GuardState, index: int, gesture: Hashable = None, **values: object
    ) -> None:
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
        taken = set(self.frame.guards.names) | self.changes.names
        name = next(name for name in map("new guard {}".format, count(1)) if name not in taken)
        edit = AddGuard(name, (Waypoint(point),))
        if self.guard is not None:
            edit = replace(edit, config=self.guard.config, brain=self.guard.brain)
        if self.do(edit):
            self.select(name)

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
        inverse = None
        if not self.read_only:
            with self.telling_errors(), points_shown_as(self.in_users_axes):
                inverse = self.changes.apply(edit)
                if self.message is not None and self.message.is_error:
                    self.message = None
            self.refresh()
        return inverse

    def _step(self, source: deque[Edit], other: deque[Edit]) -> None:
        self.end_gesture()
        if source and (inverse := self._apply(source.pop())) is not None:
            other.append(inverse)
            if isinstance(inverse, RemoveGuard):
                self.select(inverse.guard)


def tidy(point: object) -> Vector:
    """A point to the centimetre, so that what is saved is what was run, and is short."""
    x, y, z = as_point(point, "point")
    return round(x, 2) + 0.0, round(y, 2) + 0.0, round(z, 2) + 0.0
