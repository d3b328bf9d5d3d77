"""A ghost's timed route, and the controls with which a real player walks it."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from guard3d.analysis.search import Move
from guard3d.arrays import Floats, Points, Vector
from guard3d.checks import as_number, as_point
from guard3d.game.controls import STAND, Controls
from guard3d.game.game import Game
from guard3d.game.reach import ARM, distance_to_box
from guard3d.game.settings import PlayerConfig
from guard3d.geometry.shapes import Box
from guard3d.geometry.vectors import add, scale, subtract

_CHANGE_OF_STANCE = 0.0002  # seconds
_WELL_CLEAR = 0.6  # metres from a door


class Stop(NamedTuple):
    time: float
    position: Vector
    crouching: bool  # from here to the next stop


class GhostRoute(Sequence[Stop]):
    """Stops in order of time. Between two, the ghost goes in a straight line at an even speed."""

    def __init__(self, stops: Sequence[Stop], links: Sequence[tuple[float, float]] = ()) -> None:
        self._stops, self._times = list(stops), [stop.time for stop in stops]
        self.links = list(links)  # the (start, end) times of each ladder, drop or jump
        self.shuts_doors = False  # behind it, since an open one would be found

    def __len__(self) -> int:
        return len(self._stops)

    def __getitem__(self, index: Any) -> Any:
        return self._stops[index]

    def __repr__(self) -> str:
        return f"<GhostRoute: {self.duration:.1f} s, {self.length:.1f} m>"

    @property
    def positions(self) -> Floats:
        return np.array([stop.position for stop in self._stops])

    @property
    def duration(self) -> float:
        return self._times[-1]

    @property
    def length(self) -> float:
        return sum(math.dist(stop.position, after.position) for stop, after in self.legs())

    @property
    def time_waiting(self) -> float:
        return sum(after.time - stop.time for stop, after in self.legs() if stop.position == after.position)

    @property
    def time_crouching(self) -> float:
        return sum(after.time - stop.time for stop, after in self.legs() if stop.crouching)

    def legs(self) -> Iterator[tuple[Stop, Stop]]:
        return zip(self._stops, self._stops[1:], strict=False)

    def at(self, time: float) -> Stop:
        """Where the ghost is at a time. Before its start and after its end, it stands there."""
        time = min(max(as_number(time, "time"), 0.0), self.duration)
        index = bisect_right(self._times, time)
        stop = self._stops[index - 1]
        if index == len(self._stops):
            return stop
        after = self._stops[index]
        share = (time - stop.time) / (after.time - stop.time)
        return Stop(
            time, add(stop.position, scale(subtract(after.position, stop.position), share)), stop.crouching
        )

    def as_list(self) -> list[dict[str, Any]]:
        return [stop._asdict() | {"position": list(stop.position)} for stop in self._stops]


def route_along(start: int, way: list[tuple[int, int, Move]], points: Points, step: float) -> GhostRoute:
    """The route for the moves that a search found.

    The two ends of a leg have the same stance, unless the leg is an instant long. That instant is taken from
    the crouched side, so whichever end a reader takes the stance from, nobody crouches at a walking pace.
    """

    def position(place: int) -> Vector:
        x, y, z = points[place].round(5).tolist()
        return x, y, z

    timed = [(round(end * step, 5), position(place), move) for end, place, move in way if move.steps]
    stops = [Stop(0.0, position(start), bool(timed and timed[0][2].crouching))]
    links: list[tuple[float, float]] = []
    for time, there, move in timed:
        last, crouching = stops[-1], bool(move.crouching)
        if crouching and not last.crouching:
            stops.append(Stop(round(last.time + _CHANGE_OF_STANCE, 5), last.position, True))
        elif last.crouching and not crouching:
            stops[-1] = last._replace(time=round(last.time - _CHANGE_OF_STANCE, 5))
            stops.append(last._replace(crouching=False))
        elif len(stops) > 1 and stops[-2][1:] == last[1:] == (there, crouching):
            stops.pop()  # the wait goes on
        stops.append(Stop(time, there, crouching))
        if move.on_link:
            links.append((links.pop()[0] if links and links[-1][1] == last.time else last.time, time))
    return GhostRoute(stops, links)


class Follower:
    """Steers the player of a game that has just begun along a route."""

    def __init__(self, game: Game, route: GhostRoute) -> None:
        assert game.scene.spec.player is not None
        self._game, self.route, self._began = game, route, game.world.time
        self._player = PlayerConfig(**game.scene.spec.player.given(PlayerConfig))
        self._links_ahead = list(route.links)
        self._on_link_until = 0.0
        self.opened: dict[int, int] = {}  # by door, the tick after which the player might have opened it
        self._left_open: set[int] = set()
        self._was_open = game.world.level.navmesh.doors["is_open"].copy()

    @property
    def time(self) -> float:
        return self._game.world.time - self._began

    @property
    def is_on_link(self) -> bool:
        return self.time < self._on_link_until or self._game.player_link is not None

    def next_controls(self) -> Controls:
        if self.is_on_link:
            return STAND
        world = self._game.world
        time = self.time + world.dt
        takes_link = bool(self._links_ahead) and time >= self._links_ahead[0][0]
        if takes_link:
            time, self._on_link_until = self._links_ahead.pop(0)
        _, (x, _, z), crouching = self.route.at(time)
        here = world.targets[0].position
        stride = (self._player.crouch_speed if crouching else self._player.walk_speed) * world.dt
        gap = (x - here[0], z - here[2])
        move = (gap[0] / stride, gap[1] / stride) if stride and math.hypot(*gap) > 1e-4 else (0.0, 0.0)
        return Controls(move, crouch=crouching, use=takes_link or self._shuts_a_door(as_point(here, "feet")))

    def _within_reach_since(self, door: Box) -> int:
        """The last tick before the player came up to a door. A hand may open it sooner than walking does."""
        world, route = self._game.world, self.route
        tick = world.tick - 1  # the player moves before the guards do
        while tick > 0 and distance_to_box(door, route.at(tick * world.dt - self._began).position) <= ARM:
            tick -= 1
        return tick

    def _shuts_a_door(self, feet: Vector) -> bool:
        """Whether to shut one that the player has opened and passed."""
        world = self._game.world
        level, is_open = world.level, world.level.navmesh.doors["is_open"]
        for number in np.flatnonzero(is_open != self._was_open).tolist():
            self._left_open.discard(number)
            if is_open[number] and distance_to_box(level.doors[number].box, feet) <= ARM:
                self.opened[number] = self._within_reach_since(level.doors[number].box)
                self._left_open.add(number)
        self._was_open = is_open.copy()
        for number in sorted(self._left_open) if self.route.shuts_doors else ():
            door, soon = level.doors[number], self.route.at(self.time + 2 * world.dt).position
            gap = distance_to_box(door.box, feet)
            if not door.normally_open and _WELL_CLEAR < gap < min(distance_to_box(door.box, soon), ARM):
                return True
        return False
