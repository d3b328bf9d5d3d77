"""Guards, targets and parts of the level as a game sees them: the core's handles, in the engine's axes."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from panda3d.core import NodePath

from guard3d.arrays import Floats
from guard3d.checks import as_flag, as_number
from guard3d.engine.host import Host
from guard3d.engine.puppet import Puppet
from guard3d.engine.tracker import Tracker
from guard3d.level.parts import Part
from guard3d.sense.sensor import Sighting
from guard3d.world.edits import AddGuard
from guard3d.world.guard import Guard
from guard3d.world.route import Route
from guard3d.world.target import FASTEST, Target

if TYPE_CHECKING:
    from guard3d.engine.cast import Cast


class _Point:
    """A point or direction of the core handle's. It may be None."""

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = name

    def __get__(self, handle: Any, _owner: type) -> Any:
        return self if handle is None else handle._host.point_out(getattr(handle._settled(), self._name))

    def __set__(self, handle: Any, point: Any) -> None:
        point = None if point is None else handle._host.point_in(point, self._name)
        with handle._host.wording():
            setattr(handle._settled(), self._name, point)


class _Handle:
    """What has no axes is the core handle's own attribute."""

    __slots__ = ("_core", "_host")
    _hidden: ClassVar[tuple[str, ...]] = ()  # attributes that would come out in the wrong axes

    def __init__(self, host: Host, core: Any) -> None:
        self._host, self._core = host, core

    def _settled(self) -> Any:
        return self._core

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in self._hidden:
            raise AttributeError(f"a {type(self).__name__} has no {name!r}")
        return getattr(self._core, name)

    def __setattr__(self, name: str, value: Any) -> None:
        is_ours = hasattr(type(self), name) or name in self._hidden
        (object.__setattr__ if is_ours else setattr)(self if is_ours else self._core, name, value)

    def __dir__(self) -> list[str]:
        names = {*dir(type(self)), *dir(self._core)} - set(self._hidden)
        return sorted(name for name in names if not name.startswith("_"))


class PartHandle(_Handle):
    """A lamp, link or cost area."""

    __slots__ = ()
    _core: Part
    _hidden = ("box", "change", "move_to", "spec")
    position, start, end = _Point(), _Point(), _Point()


class _Character(_Handle):
    __slots__ = ("__weakref__", "_cast")
    _hidden = ("world",)

    def __init__(self, cast: "Cast", core: Any) -> None:
        super().__init__(cast.host, core)
        self._cast = cast

    def _settled(self) -> Any:
        self._cast.settle()
        return self._core

    def __repr__(self) -> str:
        return repr(self._core)


class TargetHandle(_Character):
    """A `Target` that follows a node. `entity` and `node` are both the game's own object."""

    __slots__ = ("_is_hidden", "_tracker")
    _core: Target

    def __init__(self, cast: "Cast", core: Target, tracker: Tracker) -> None:
        super().__init__(cast, core)
        self._tracker = tracker
        self._is_hidden = False  # by the game's wish; the core's is also hidden while its node is disabled

    @property
    def node(self) -> NodePath:
        return self._tracker.node

    entity = node

    @property
    def position(self) -> Any:
        """Its feet. To move it, move its node."""
        return self._host.point_out(self._followed().position)

    @property
    def hidden(self) -> bool:
        """While true, as in a locker, no guard sees it."""
        return self._is_hidden

    @hidden.setter
    def hidden(self, hidden: bool) -> None:
        self._is_hidden = as_flag(hidden, "hidden")
        self._followed()

    @property
    def footsteps(self) -> bool:
        """Whether moving makes noise."""
        return self._tracker.makes_footsteps

    @footsteps.setter
    def footsteps(self, footsteps: bool) -> None:
        self._tracker.makes_footsteps = as_flag(footsteps, "footsteps")

    @property
    def walk_speed(self) -> float:
        """The speed at which its steps have loudness 0.4."""
        return self._tracker.steps.walk_speed

    @walk_speed.setter
    def walk_speed(self, speed: float) -> None:
        self._tracker.steps.walk_speed = as_number(speed, "walk_speed", 0.01, FASTEST)

    @property
    def sprint_speed(self) -> float:
        """The speed at which its steps have loudness 1, and at which searchers take it to move."""
        return self._tracker.steps.sprint_speed

    @sprint_speed.setter
    def sprint_speed(self, speed: float) -> None:
        self._tracker.steps.sprint_speed = as_number(speed, "sprint_speed", 0.01, FASTEST)
        self._core.top_speed = speed

    def make_noise(self, loudness: float = 1.0) -> None:
        self._followed().make_noise(loudness)

    def _followed(self) -> Target:
        """The core's target, brought to where the node is at this moment."""
        core: Target = self._settled()
        if not core.removed and not self.node.is_empty():
            core.position = self._tracker.feet(core.world.level.navmesh)
            core.hidden = self._is_hidden or not self._host.holds(self.node)
        return core


class GuardHandle(_Character):
    """A `Guard` that moves a node. `entity` and `node` are both the game's own object.

    It has all of a `Guard`'s attributes, every `GuardConfig` field among them.
    """

    __slots__ = ("_leave", "_puppet")
    _core: Guard
    position, facing, velocity = _Point(), _Point(), _Point()
    last_known_position, destination, post_facing = _Point(), _Point(), _Point()

    def __init__(self, cast: "Cast", core: Guard, puppet: Puppet | None) -> None:
        super().__init__(cast, core)
        self._puppet = puppet
        self._leave: tuple[AddGuard, Floats] | None = None  # how to bring it back, while its node is disabled

    @property
    def node(self) -> NodePath | None:
        """None for a guard that was added in the inspector."""
        return self._puppet and self._puppet.node

    entity = node

    @property
    def clip(self) -> str | None:
        """The animation that its Actor is in."""
        animator = self._puppet and self._puppet.animator
        return animator.clip.name if animator and animator.clip else None

    @property
    def target(self) -> TargetHandle | None:
        return self._cast.target_handle(self._core.target)

    @property
    def path(self) -> list[Any]:
        """The corners that lie ahead of it."""
        return self._host.points_out(self._settled().path)

    @property
    def route(self) -> Route:
        return self._host.route_out(self._core.route)

    @route.setter
    def route(self, points: Any) -> None:
        with self._host.wording():
            self._settled().route = self._host.route_in(points)

    def move_to(self, point: Any, facing: Any = None) -> None:
        """Walk there and hold that post."""
        facing = None if facing is None else self._host.point_in(facing, "facing")
        with self._host.wording():
            self._settled().move_to(self._host.point_in(point, "point"), facing)

    def look(self, target: Any, crouching: bool = False) -> Sighting:
        """Try the three sight checks now, on a target, on a target's node or on a point."""
        if isinstance(target, NodePath) and isinstance(handle := self._cast.handle_of(target), TargetHandle):
            target = handle
        is_target = isinstance(target, TargetHandle)
        seen = self._settled().look(
            target._followed() if is_target else self._host.point_in(target, "target"), crouching
        )
        out = self._host.point_out
        return replace(seen, eye=out(seen.eye), head=out(seen.head), blocked_at=out(seen.blocked_at))

    def remove(self) -> None:
        """It is no longer a guard. Its node stays where it is, and is the game's to move or destroy."""
        leave, self._leave = self._leave, None
        if leave is None:
            self._core.remove()
        if self._puppet is not None:
            self._puppet.release()
