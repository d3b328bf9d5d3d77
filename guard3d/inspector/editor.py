"""What the inspector does to a world, apart from how it looks: selection, edits, undo and messages.

Undo is the command pattern: each step returns its inverse, and a drag keeps only its first.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from guard3d.arrays import Floats, Vector
from guard3d.checks import points_shown_as
from guard3d.draw.cones import nearest
from guard3d.errors import Guard3DError
from guard3d.frame.frame import Frame
from guard3d.frame.rows import GuardState
from guard3d.scene.building import scene_brains
from guard3d.scene.document import SceneDocument
from guard3d.scene.items import KINDS, SHARED_KEYS, usual_guard, with_references
from guard3d.world.changes import WATCHERS, Apply, Changes, Item, Step
from guard3d.world.edits import Edit
from guard3d.world.items import Values
from guard3d.world.route import Waypoint
from guard3d.world.world import World

UNDO_STEPS = 1000
CLEARLY_MORE_ALERT = 0.05  # of awareness; between two who are about as alert, the selection stays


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
        document: SceneDocument | None = None,
    ) -> None:
        self._axes, self.document = np.eye(3) if axes is None else axes, document
        self.read_only = read_only or isinstance(world, Frame)
        self.edits_scene = False  # if not, only guards and cameras can be picked, and Why is shown
        self.tunes_all = self.follows_alert = False
        self.message: Message | None = None
        self.guard: GuardState | None = None  # the last one picked; with none, or that one gone, the first
        self.waypoint: int | None = None  # the selected one, in that guard's route
        self._item: Item | None = None  # what is selected, if not that guard
        self._title: tuple[object, str] = None, ""  # the last that was asked for
        self._postponed: list[Callable[[], object]] = []
        self.changes = Changes(world, apply)  # type: ignore[arg-type]
        self.set_world(world, apply)

    def set_world(self, world: Any, apply: Apply | None = None) -> None:
        """Undo starts afresh, unless this is the scene built again after an edit."""
        guard = self._guard_item
        self.world = None if isinstance(world, Frame) else world
        self.changes.set_world(world, apply)
        if self.document is not None:
            self.document.attach(self.changes)
        if self.changes.is_rebuilding:  # play starts again, so there is none of that to take back
            for steps in (self._undos, self._redos):
                kept = [step._replace(edit=None) for step in steps if step.values]
                steps.clear()
                steps.extend(kept)
        else:
            self._undos: deque[Step] = deque(maxlen=UNDO_STEPS)
            self._redos: deque[Step] = deque()
            self._item = self.waypoint = None
        self._gesture: Hashable = None
        self._preview: Step | None = None  # a drag that would build the scene again, until it ends
        self.frame: Frame = world if self.world is None else Frame(world)
        self._find_guard(guard and guard.key)

    def refresh(self, frame: Frame | None = None) -> None:
        """Go on to this frame, or else to the world as it is now."""
        self.frame = frame or (self.frame if self.world is None else Frame(self.world))
        self._find_guard(self.name)
        if self._item is not None and self.values(self._item) is None:
            self._item = None

    # Selection

    @property
    def name(self) -> str | None:
        return self.guard.name if self.guard else None

    @property
    def item(self) -> Item | None:
        """What is selected."""
        return self._item or self._guard_item

    @property
    def _guard_item(self) -> Item | None:
        return None if self.guard is None else self.changes.item("guard", self.guard.name)

    @property
    def watcher(self) -> Any:
        """The selected camera or else the guard, as the frame has it."""
        is_camera = self._item is not None and self._item.kind == "camera"
        return self.frame.cameras.find(self._item.key) if is_camera else self.guard  # type: ignore[union-attr, arg-type]

    def select(self, name: str | None, waypoint: int | None = None) -> None:
        """Select a guard, or one of its waypoints."""
        self._item, self.waypoint = None, waypoint
        self._find_guard(name)

    def select_item(self, item: Item, waypoint: int | None = None) -> None:
        if item.kind == "guard":
            self.select(str(item.key), waypoint)
        else:
            self._item, self.waypoint = item, None

    def select_nearest(self) -> None:
        """Select the guard nearest the first target, passing over any of the nearest few that are blind."""
        guards, targets = self.frame.guards, self.frame.targets
        if guards and targets:
            near = map(guards.__getitem__, nearest(guards.column("position"), feet := targets[0].position, 8))
            self.select(
                min(near, key=lambda guard: (not guard.sight_range, math.dist(guard.position, feet))).name
            )

    def select_most_alert(self) -> None:
        for kind, rows in (("guard", self.frame.guards), ("camera", self.frame.cameras)):
            awareness, now = rows.column("awareness"), self.watcher
            if len(rows) and (now is None or awareness.max() > now.awareness + CLEARLY_MORE_ALERT):
                self.select_item(self.changes.item(kind, rows[int(awareness.argmax())].name))

    def _find_guard(self, name: Any) -> None:
        found = self.frame.guards.find(name)
        self.guard = found or next(iter(self.frame.guards), None)
        if found is None or (self.waypoint or 0) >= len(found.route):
            self.waypoint = None

    # Reading

    def items(self, kind: str) -> list[Item]:
        if self.world is not None:
            return self.changes.items(kind)
        names = getattr(self.frame, f"{kind}s").names if kind in WATCHERS else ()
        return [self.changes.item(kind, name) for name in names]

    def values(self, item: Item) -> Values | None:
        """With a drag's, before that has ended. None if the item has gone."""
        if self.world is None:
            row = getattr(self.frame, f"{item.kind}s").find(item.key)
            return row and _recorded_values(item.kind, row)
        values = self.changes.values(item)
        return values and values | ((self._preview and self._preview.values.get(item)) or {})

    def titles(self, noun: str) -> Iterator[tuple[Item, str]]:
        """Each item of a kind, with its name or else a number."""
        kind = KINDS[noun]
        for number, item in enumerate(self.items(noun), 1):
            name = item.key if noun in WATCHERS else (self.values(item) or {}).get("name")
            yield (
                item,
                str(
                    name
                    or (f"{noun} {number}" if kind.is_repeated else noun + " settings" * (not kind.has_place))
                ),
            )

    def title_of(self, item: Item) -> str:
        if item.kind in WATCHERS:
            return str(item.key)
        if self._title[0] != (asked := (item, self._gesture or self.changes.version)):
            self._title = asked, dict(self.titles(item.kind)).get(item, item.kind)
        return self._title[1]

    def in_users_axes(self, vector: ArrayLike) -> list[float]:
        """A point or direction as the user would write it."""
        return (np.asarray(vector, float) @ self._axes).tolist()

    def from_users_axes(self, vector: ArrayLike) -> Vector:
        x, y, z = (self._axes @ np.asarray(vector, float) + 0.0).tolist()
        return x, y, z

    # Messages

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

    # Steps and undo

    def make(self, step: Step, gesture: Hashable = None) -> bool:
        """Steps made with the same `gesture`, until `end_gesture`, are one step of undo."""
        if gesture is not None and not self.read_only and not self.changes.is_live(step):
            self._preview, self._gesture = step, gesture
            return True
        is_continued = gesture is not None and gesture == self._gesture
        if (inverse := self._make(step)) is not None:
            if not is_continued:
                self._undos.append(inverse)
            self._gesture = gesture
            self._redos.clear()
        return inverse is not None

    def do(self, edit: Edit, gesture: Hashable = None) -> bool:
        """Make one of the world's own edits."""
        return self.make(Step({}, edit), gesture)

    def end_gesture(self) -> None:
        step, self._preview, self._gesture = self._preview, None, None
        if step is not None:
            self.make(step)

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
        self._go_back(self._undos, self._redos)

    def redo(self) -> None:
        self._go_back(self._redos, self._undos)

    def _go_back(self, source: deque[Step], other: deque[Step]) -> None:
        self.end_gesture()
        if source and (inverse := self._make(source.pop())) is not None:
            other.append(inverse)
            for item in [item for item, values in inverse.values.items() if values is None][:1]:
                self.select_item(item)  # it has come back

    def _make(self, step: Step) -> Step | None:
        inverse, guard = None, self._guard_item
        if not self.read_only:
            with self.telling_errors(), points_shown_as(self.in_users_axes):
                inverse = self.changes.make(step)
                if self.message is not None and self.message.is_error:
                    self.message = None
            self.frame = Frame(self.changes.world)
            self._find_guard(guard and guard.key)  # which may have another name now
            self.refresh(self.frame)
        return inverse

    # Commands

    def change(self, item: Item, values: Values | None, gesture: Hashable = None) -> bool:
        """Set some of an item's values, or with None delete it."""
        return self.make(Step(with_references(self.changes, item, values)), gesture)

    def tune(self, values: Values, gesture: Hashable = None) -> None:
        """Set values of what is selected or, with `tunes_all`, of every guard."""
        if (item := self.item) is None:
            return
        if self.tunes_all and item.kind == "guard" and values.keys() <= set(SHARED_KEYS):
            self.make(Step(dict.fromkeys(self.items("guard"), values)), gesture)
        else:
            self.change(item, values, gesture)

    def add(self, kind: str, values: Values) -> None:
        """Add an item, and select it. One that there can be only one of is moved."""
        if not KINDS[kind].is_repeated and (there := self.items(kind)):
            item = there[0]
        else:
            item, values = Item(kind), KINDS[kind].defaults | values
            if "name" in values and values["name"] is None and kind in ("guard", "camera", "door"):
                values["name"] = self.changes.free_name(kind, "new guard" if kind == "guard" else kind)
        if self.change(item, values):
            self.select_item(item)

    def add_guard(self, point: Vector) -> None:
        """Post a guard with the brain and settings of the last one picked."""
        like = None if self._guard_item is None else self.values(self._guard_item)
        like = like or usual_guard(self.document.scene.spec if self.document else None)
        self.add("guard", like | {"name": None, "route": (Waypoint(point),), "facing": None})

    def delete(self) -> None:
        """Delete what is selected, with all its waypoints."""
        if (item := self.item) is not None and KINDS[item.kind].has_place:
            title = self.title_of(item)
            if self.change(item, None):
                self.tell(f"Deleted {title}. Undo brings it back.")

    def delete_selected(self) -> None:
        if self.waypoint is None:
            self.delete()
        else:
            self.delete_waypoint(self.waypoint)

    def change_waypoint(self, guard: GuardState, index: int, gesture: Hashable = None, **values: Any) -> None:
        route = list(guard.route)
        with self.telling_errors():
            route[index] = replace(route[index], **values)
            self._set_route(guard, tuple(route), gesture)

    def add_waypoint(self, point: Vector) -> None:
        """Put a waypoint after the selected one, or at the end of the route, and select it."""
        if (guard := self.guard) is not None:
            route = guard.route
            place = len(route) if self.waypoint is None else self.waypoint + 1
            if self._set_route(guard, (*route[:place], Waypoint(point), *route[place:])):
                self.select(guard.name, place)

    def delete_waypoint(self, index: int) -> None:
        if (guard := self.guard) is None:
            return
        route = guard.route
        if len(route) == 1:
            self.tell("A guard needs one waypoint, its post. Delete the guard instead.", is_error=True)
        elif self._set_route(guard, route[:index] + route[index + 1 :]):
            self.waypoint = max(index - 1, 0)

    def _set_route(self, guard: GuardState, route: tuple[Waypoint, ...], gesture: Hashable = None) -> bool:
        return self.change(self.changes.item("guard", guard.name), {"route": route}, gesture)


def _recorded_values(kind: str, row: Any) -> Values:
    values = {key: getattr(row, key) for key in KINDS[kind].keys}
    if kind == "camera":
        return values | {"position": tuple(row.position.tolist())}
    del values["facing"]  # a recording has the way that a guard faces now, and not the one it was given
    # Nor does it say what a brain's states do. A brain of that name with those rules must be the same.
    known = scene_brains().get(row.brain.name)
    return values | ({"brain": known} if known and known.rules == row.brain.rules else {})
