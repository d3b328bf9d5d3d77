"""The scripted player, who walks the scene's route with the same controls that a person has."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from guard3d.arrays import Vector
from guard3d.game.controls import STAND, Controls
from guard3d.game.player import Player
from guard3d.game.reach import LINK_REACH, crossings_from
from guard3d.geometry.vectors import flat_distance

_AT_CORNER, _ROUND_CORNER = 0.01, 1e-4  # metres


class Stop(NamedTuple):
    """A point on the route: how to get there, and what to do on arrival."""

    position: Vector
    pace: str = "walk"  # or "sprint" or "crouch"
    wait: float = 0.0
    throw: Vector | None = None
    use: bool = False
    grab: bool = False


class Script:
    """Goes to each stop by the shortest path. Where there is none, it waits for the level to change."""

    def __init__(self, player: Player, stops: Sequence[Stop], loops: bool) -> None:
        self._player, self._stops, self._loops = player, stops, loops
        self.restart()

    def restart(self) -> None:
        self._index = 0
        self._ticks_to_wait = 0
        self._posture = STAND
        self.interrupt()

    def interrupt(self) -> None:
        """Someone else has moved the player, so the path no longer starts where the player stands."""
        self._corners: list[Vector] = []
        self._reaches_stop = False
        self._planned_for: int | None = None  # a navmesh version

    @property
    def finished(self) -> bool:
        return self._index == len(self._stops) and not self._ticks_to_wait

    def seconds_for(self, metres: float, pace: str) -> float:
        speed = self._player.speed(pace == "sprint", pace == "crouch")
        return metres / speed if speed else 0.0

    def next_controls(self) -> Controls:
        player = self._player
        if self._ticks_to_wait:
            self._ticks_to_wait -= 1
            return self._posture
        if self.finished or player.link_kind is not None:
            return self._posture
        stop, position = self._stops[self._index], player.position
        # A guard in the way may have turned it off the straight line to its corner.
        if self._planned_for != player.world.level.navmesh.version or player.was_turned_aside:
            self._plan(position, stop)
        while self._corners and self._is_at(position, self._corners[0]):
            self._corners.pop(0)
        if self._corners:
            return self._head_for(position, self._corners[0], stop.pace)
        return self._arrive(stop) if self._reaches_stop else self._posture

    def _plan(self, position: Vector, stop: Stop) -> None:
        navmesh = self._player.world.level.navmesh
        path = navmesh.find_path(position, stop.position)
        self._corners = [(x, y, z) for x, y, z in path.points[1:].tolist()]
        self._reaches_stop, self._planned_for = path.status == "complete", navmesh.version
        self._posture = Controls(crouch=stop.pace == "crouch")

    def _is_at(self, position: Vector, corner: Vector) -> bool:
        same_floor = abs(position[1] - corner[1]) < self._player.world.level.settings.agent_height / 2
        # A turn that is begun a little short of a corner runs into the wall there.
        player = self._player
        is_caught = player.was_turned_aside and math.hypot(*player.velocity) < 0.01 and len(self._corners) > 1
        return same_floor and flat_distance(position, corner) < (_ROUND_CORNER if is_caught else _AT_CORNER)

    def _head_for(self, position: Vector, corner: Vector, pace: str) -> Controls:
        sprint, crouch = pace == "sprint", pace == "crouch"
        crossings = crossings_from(self._player.world.level, position)
        if crossings and math.dist(crossings[0].far, corner) < min(
            LINK_REACH, math.dist(position, corner) / 2
        ):
            return Controls(crouch=crouch, use=True)
        # The last step to a corner is a short one, so as to land on it.
        stride = self._player.speed(sprint, crouch) * self._player.world.dt
        length = max(flat_distance(position, corner), stride, 1e-9)
        return Controls(
            ((corner[0] - position[0]) / length, (corner[2] - position[2]) / length), sprint, crouch
        )

    def _arrive(self, stop: Stop) -> Controls:
        self._ticks_to_wait = round(stop.wait / self._player.world.dt)
        self._index += 1
        if self._loops:
            self._index %= len(self._stops)
        self.interrupt()
        return Controls(crouch=self._posture.crouch, throw=stop.throw, use=stop.use, grab=stop.grab)
