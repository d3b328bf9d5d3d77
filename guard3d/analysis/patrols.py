"""The real patrols, run with nobody to notice, and the floor that the real sight checks find in view."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from guard3d.arrays import Array, Array2D, Bools, Ints, Points
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.raycast import Occluders, Raycaster
from guard3d.level.level import Level
from guard3d.level.light import Lighting, lamp_records
from guard3d.scene.scene import Scene
from guard3d.sense.perception import Percept, look_at_all
from guard3d.sense.sensor import standing_targets
from guard3d.sense.sighting import NO_DETAILS
from guard3d.sense.targets import CROUCHED_HEAD, STANDING_HEAD
from guard3d.world.teams import INTRUDERS

STRETCH = 64  # steps whose rays are cast together
_DAYLIGHT = Lighting(lamp_records([]), 1.0)


class Patrols:
    """The guards, then the cameras, at moments `step` seconds apart.

    `openings` gives the ticks at which others open doors.
    """

    def __init__(self, scene: Scene, step: float, openings: Mapping[int, int] | None = None) -> None:
        self._world = world = scene.build_world()
        self._team = world.targets[0].team if world.targets else INTRUDERS
        for target in world.targets:
            target.remove()
        self._step, self._openings = step, sorted((tick, door) for door, tick in (openings or {}).items())
        self._watchers: list[Any] = [*world.guards, *(camera for camera in world.cameras if camera.on)]
        self.names = [watcher.name for watcher in self._watchers]
        self.configs: Array[Config] = np.array([each.config_record for each in self._watchers], Config.dtype)
        self.radii = [guard.radius for guard in world.guards]
        self.level = scene.build_level()  # its doors are as in the stretch that was given last
        self._is_open = world.level.navmesh.doors["is_open"].copy()
        self.steps_run = 0

    def minds(self, row: int, points: Points) -> Bools:
        """At which of the points a guard or a camera would take the player for an enemy."""
        if self._world.is_hostile(self._watchers[row].team, self._team):
            return np.broadcast_to(True, len(points))
        zones = [zone.box for zone in self._world.level.zones if self._team not in zone.allowed]
        gaps = [zone.distance_to(point) for zone in zones for point in np.add(points, (0, 0.05, 0))]
        return (np.reshape(gaps, (len(zones), len(points))) == 0).any(axis=0)

    def run_to(self, end: int) -> Iterator[tuple[int, Array2D[Body]]]:
        """Stretches in which no door moves: the first step of each, and its bodies (steps, guards)."""
        while (first := self.steps_run) < end:
            self.steps_run = min(first + STRETCH, end)
            bodies = np.zeros((self.steps_run - first, len(self.configs)), Body.dtype)
            guards, cameras = bodies[:, : len(self.radii)], self._watchers[len(self.radii) :]
            guards["height"] = [guard.height for guard in self._world.guards]
            doors = np.zeros((len(bodies), len(self._is_open)), bool)
            for row in range(len(bodies)):
                self._tick_to(round((first + row) * self._step / self._world.dt))
                guards["position"][row], guards["gaze"][row] = self._world.positions, self._world.gazes
                for column, camera in enumerate(cameras, len(self.radii)):
                    bodies["position"][row, column], bodies["gaze"][row, column] = (
                        camera.position,
                        camera.gaze,
                    )
                doors[row] = self._world.level.navmesh.doors["is_open"]
            changes = 1 + np.flatnonzero((doors[1:] != doors[:-1]).any(axis=1))
            for start, stop in pairwise([0, *changes.tolist(), len(bodies)]):
                for door in np.flatnonzero(doors[start] != self._is_open).tolist():
                    self.level.doors[door].is_open = doors[start, door]
                self._is_open = doors[start]
                yield first + start, bodies[start:stop]

    def _tick_to(self, tick: int) -> None:
        world = self._world
        for now in range(world.tick, tick):
            while self._openings and self._openings[0][0] <= now:
                world.level.doors[self._openings.pop(0)[1]].change(
                    is_open=True, locked=False, normally_open=True
                )
            world.step()


class Watched:
    """Points of floor, as targets for the kernel that a `World` looks with.

    Each method takes one guard's body and config at several moments, and gives pairs of moment and point.
    """

    def __init__(self, points: Points) -> None:
        self._by_x = np.argsort(points[:, 0], kind="stable")
        self._points = points[self._by_x]
        self._x = self._points[:, 0].copy()
        self._pairs, self._nothing = np.zeros(1, Percept.dtype), Raycaster().occluders()

    def seen(
        self, level: Level, bodies: Array[Body], configs: Array[Config], crouching: bool
    ) -> tuple[Ints, Ints]:
        return self._look(level.occluders(), level.lighting(), bodies, configs, crouching)

    def in_cone(
        self, bodies: Array[Body], configs: Array[Config], crouching: bool = False
    ) -> tuple[Ints, Ints]:
        """The first two checks alone: walls hide nothing."""
        return self._look(self._nothing, _DAYLIGHT, bodies, configs, crouching)

    def _look(
        self,
        walls: Occluders,
        lighting: Lighting,
        bodies: Array[Body],
        configs: Array[Config],
        crouching: bool,
    ) -> tuple[Ints, Ints]:
        reach = configs["sight_range"].max()
        low, high = bodies["position"].min(axis=0) - reach, bodies["position"].max(axis=0) + reach
        first, last = self._x.searchsorted(low[0]), self._x.searchsorted(high[0], "right")
        z = self._points[first:last, 2]
        near = first + np.flatnonzero((low[2] <= z) & (z <= high[2]))
        targets = standing_targets(
            self._points[near], np.full(len(near), CROUCHED_HEAD if crouching else STANDING_HEAD)
        )
        rows = np.ascontiguousarray(bodies), np.ascontiguousarray(configs), targets
        while (count := look_at_all(*rows, walls, lighting, False, self._pairs, NO_DETAILS)) >= len(
            self._pairs
        ):
            self._pairs = np.zeros(count + count // 4 + 1, Percept.dtype)
        pairs = self._pairs[:count]
        return pairs["guard"].copy(), self._by_x[near][pairs["target"]]
