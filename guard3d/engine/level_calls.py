"""The half of `Guards` that is about the level: its moving parts, and questions to ask of it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from guard3d.engine.cast import Cast
from guard3d.engine.handles import PartHandle
from guard3d.engine.props import Crate, Door
from guard3d.errors import Guard3DError
from guard3d.level.level import Level
from guard3d.sense.sounds import Noise
from guard3d.world.world import World


class GamePath(NamedTuple):
    """A navmesh's `Path`, in the engine's own vectors."""

    status: str
    points: list[Any]
    length: float


class LevelCalls:
    def __init__(self, cast: Cast) -> None:
        self._cast, self._host = cast, cast.host
        self._props: list[Door | Crate] = []  # removed ones too, which a restore may bring back
        self.axes = cast.host.axes  # converts for `world`

    @property
    def world(self) -> World:
        """The engine-free core. It alone speaks guard3d's axes: y up and right-handed."""
        return self._cast.world

    @property
    def _level(self) -> Level:
        self._cast.settle()
        return self._cast.world.level

    # What moves

    def add_door(
        self,
        node: Any,
        /,
        locked: bool = False,
        on_open: Callable[[], object] | None = None,
        on_close: Callable[[], object] | None = None,
    ) -> Door:
        """Make a node a door. It must be closed now.

        When a guard or `door.open()` opens it, `on_open` moves the node away. With none, it slides aside.
        """
        door = Door(self._host, self.world.level, self._free(node, "a door"), locked, on_open, on_close)
        self._keep(door)
        return door

    def add_crate(self, node: Any, /, material: str = "solid") -> Crate:
        """Follow a node that moves, as a box of "solid", "glass" or "foliage"."""
        crate = Crate(self._host, self.world.level, self._free(node, "a crate"), material)
        self._keep(crate)
        return crate

    def _free(self, node: Any, name: str) -> Any:
        self._cast.check_is_free(self._host.as_node(node, name))
        if any(prop.node == node and not prop.removed for prop in self._props):
            raise Guard3DError("that node is already a door or a crate")
        return node

    def _keep(self, prop: Door | Crate) -> None:
        self._props.append(prop)
        self._cast.scenery.leave_out(prop.node)

    def _follow_props(self, dt: float) -> None:
        for prop in self._props:
            if prop.removed:
                continue
            if prop.node.is_empty():
                prop.remove()
            else:
                prop._follow(dt)

    def rebake(self) -> None:
        """Read the level's nodes again, after some have been moved or added. Guards carry on."""
        self._cast.scenery.read()
        self._cast.settle()

    # Parts that have no node

    def add_lamp(
        self, position: Any, radius: float = 8, brightness: float = 1, on: bool = True
    ) -> PartHandle:
        """A light that guards go by. It draws nothing: put it where the game has one."""
        position = self._host.point_in(position, "position")
        return PartHandle(self._host, self.world.level.add_lamp(position, radius, brightness, on))

    def add_link(
        self, start: Any, end: Any, kind: str = "ladder", one_way: bool | None = None, cost: float = 1
    ) -> PartHandle:
        """A "ladder", "drop" or "jump" between two places on the floor."""
        start, end = self._host.point_in(start, "start"), self._host.point_in(end, "end")
        with self._host.wording():
            return PartHandle(self._host, self._level.add_link(start, end, kind, one_way, cost))

    def add_area(self, corner: Any, opposite: Any, cost: float) -> PartHandle:
        """Make each metre of floor in a box count as `cost` metres when guards choose their way."""
        corners = self._host.point_in(corner, "corner"), self._host.point_in(opposite, "opposite")
        low, high = np.sort(corners, axis=0)
        return PartHandle(self._host, self.world.level.add_area(low, high, cost))

    # Noise

    def make_noise(self, position: Any, loudness: float = 1.0) -> None:
        """A distraction. It draws the one guard that hears it best."""
        self.world.make_noise(self._host.point_in(position, "position"), loudness)

    @property
    def noises(self) -> list[Noise]:
        """The noises of the last second."""
        return [noise._replace(position=self._host.point_out(noise.position)) for noise in self.world.noises]

    # Questions

    def line_of_sight(self, a: Any, b: Any) -> bool:
        return bool(self._level.line_of_sight(self._host.point_in(a, "a"), self._host.point_in(b, "b")))

    def light_at(self, point: Any) -> float:
        return float(self._level.light_at(self._host.point_in(point, "point")))

    def snap(self, point: Any) -> Any:
        """The nearest place where a guard can stand."""
        return self._host.point_out(self._level.navmesh.snap(self._host.point_in(point, "point")))

    def find_path(self, start: Any, goal: Any) -> GamePath:
        start, goal = self._host.point_in(start, "start"), self._host.point_in(goal, "goal")
        path = self._level.navmesh.find_path(start, goal)
        return GamePath(path.status, self._host.points_out(path.points), path.length)

    def triangles(self) -> Any:
        """All that blocks sight now, as an (n, 3, 3) array: to check what was read from the game."""
        vertices, triangles = self._level.sight_mesh()
        return self.axes.from_core(vertices)[triangles]
