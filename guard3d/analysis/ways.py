"""The places that the ghost can be in, and its moves between them."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from guard3d.analysis.danger import HEARD_CROUCHING, HEARD_WALKING, SEEN_CROUCHED, SEEN_STANDING
from guard3d.analysis.errands import Errand, after_the_heist, vault_doors
from guard3d.analysis.floor import Floor
from guard3d.analysis.search import Move, Moves
from guard3d.arrays import Array, Floats
from guard3d.checks import as_point
from guard3d.game.game import Game
from guard3d.game.player import LINK_SPEEDS
from guard3d.game.reach import crossings_from, link_corner
from guard3d.game.settings import PlayerConfig
from guard3d.navigation.polygons import NONE

MAX_SHARDS = 63
ANY_ORDER = 6  # shards: a word has a bit for every set of this many. More are taken in one fixed order

EFFORT = 0.98  # of the player's speed, so that a real player can catch up after opening a door
SHORTEST_STEP, LONGEST_STEP = 0.04, 0.17  # seconds
SLOWEST = 0.01  # m/s; a gait slower than this is not used
SURE_REACH = 0.85  # of a shard's or the goal's radius
_EVERY_STAGE = 2**64 - 1


def step_for(player: PlayerConfig, spacing: float) -> float:
    """A step of time such that going from one sample to the next takes a whole number of them."""
    crossing = spacing / (EFFORT * max(player.walk_speed, player.crouch_speed, SLOWEST))
    return max(crossing / max(math.ceil(crossing / LONGEST_STEP), 2), SHORTEST_STEP)


class Ways:
    """The floor's samples, and places for the start, each errand and the length of each link."""

    def __init__(
        self,
        game: Game,
        player: PlayerConfig,
        floor: Floor,
        spacing: float,
        errands: Sequence[Errand],
        order: Sequence[int],
    ) -> None:
        self._game, self._player, self._navmesh = game, player, after_the_heist(game)
        self.step = step_for(player, spacing)
        self.stride = max(player.walk_speed, player.crouch_speed) * self.step  # the most that a step covers
        self.clue_range = max(game.rules.pickup_radius, 0.5) + spacing  # from farther off it leaves none
        self._errands, self._order = errands, order
        self._grid = grid = game.world.level.navmesh.floor_grid(spacing)
        kept = np.flatnonzero(floor.is_used[grid.polygons])
        self._place_of = np.full(len(grid.points) + 1, NONE)  # the last entry leads from NONE to NONE
        self._place_of[kept] = np.arange(len(kept))
        self._points: list[Any] = grid.points[kept].tolist()
        self._joins: list[tuple[int, int]] = []  # besides the grid's own
        self._climbs: list[tuple[int, int]] = []  # a step's worth of a link each
        self._mid_air: list[int] = []

        self.start = self._pin(game.world.targets[0].position)
        for errand in errands:
            self._pin(errand.spot)
        self._add_links()
        self.points: Floats = np.array(self._points)

        beside = self._place_of[grid.neighbours[kept]]
        joins = np.stack([np.nonzero(beside != NONE)[0], beside[beside != NONE]], axis=1)
        joins = np.concatenate([joins, np.reshape(self._joins, (-1, 2))]).astype(np.int32)
        doors = np.append(grid.doors[kept], np.full(len(self.points) - len(kept), NONE))

        count = len(order)
        self.last_stage = 2**count - 1 if count <= ANY_ORDER else count
        moves = [*self._waits(), *self._walks(joins, doors), self._link_moves(), *self._takes(errands, order)]
        goals = np.arange(len(self.points)) if game.goal is None else self._within_reach(errands[-1])
        if game.goal_hold:  # the places of a goal are there twice, with a long wait from one to the other
            steps, ends = math.ceil(game.goal_hold / self.step), len(self.points) + np.arange(len(goals))
            moves.append(
                (ends, _moves(goals, steps, SEEN_CROUCHED, crouching=True, stages=1 << self.last_stage))
            )
            self.points, goals = np.concatenate([self.points, self.points[goals]]), ends
        self.is_goal = np.isin(np.arange(len(self.points)), goals)
        self.moves = _by_end(len(self.points), moves)

    def errands_left(self, stage: int) -> int:
        return len(self.left_at(stage)) - (stage == self.last_stage)

    def left_at(self, stage: int) -> list[Errand]:
        """The shards that are yet to be taken at a stage, or else the goal."""
        order, is_set = self._order, len(self._order) <= ANY_ORDER
        left = [
            shard for turn, shard in enumerate(order) if (not stage >> turn & 1 if is_set else turn >= stage)
        ]
        return [self._errands[number] for number in left or [-1]]

    def _add_place(self, point: Any) -> int:
        self._points.append(point)
        return len(self._points) - 1

    def _pin(self, point: Any) -> int:
        """A place at exactly this point of the floor, joined to the sample there and to those round it."""
        place, sample = self._add_place(point), self._grid.nearest([point])[0]
        for each in (sample, *self._grid.neighbours[sample]):
            if self._place_of[each] != NONE:
                path = self._navmesh.find_path(point, self._grid.points[each])
                if path.status == "complete" and (len(path.points) <= 2 or each == sample):
                    chain = [place, *map(self._add_place, path.points[1:-1]), self._place_of[each]]
                    self._joins += [*pairwise(chain), *pairwise(chain[::-1])]
        return place

    def _add_links(self) -> None:
        level, navmesh = self._game.world.level, self._navmesh
        for end in dict.fromkeys(end for link in level.links for end in (link.start, link.end)):
            near = as_point(navmesh.snap(end), "link")
            if self._place_of[self._grid.nearest([near])[0]] == NONE:
                continue
            for crossing in crossings_from(level, near)[:1]:  # the use key takes the nearest
                far = as_point(navmesh.snap(crossing.far), "link")
                corner = link_corner(near, far)
                speed = min(LINK_SPEEDS[crossing.kind], EFFORT * max(self._player.walk_speed, SLOWEST))
                between = [
                    point
                    for a, b in ((near, corner), (corner, far))
                    for point in np.linspace(a, b, math.ceil(math.dist(a, b) / (speed * self.step)) + 1)[1:]
                ]
                mid_air = list(map(self._add_place, between[:-1]))
                self._mid_air += mid_air
                self._climbs += pairwise([self._pin(near), *mid_air, self._pin(far)])

    def _within_reach(self, errand: Errand) -> np.ndarray:
        gaps = np.hypot(*(self.points - errand.position)[:, ::2].T)
        is_near = (gaps <= SURE_REACH * errand.radius) | (self.points == errand.spot).all(axis=1)
        near = np.setdiff1d(np.flatnonzero(is_near), self._mid_air)
        touches = [self._game.touches(self._points[place], errand.position, errand.radius) for place in near]
        return near[np.array(touches, bool)]

    def _waits(self) -> list[tuple[np.ndarray, Array[Move]]]:
        places = np.setdiff1d(np.arange(len(self.points)), self._mid_air)
        return [
            # The step that ends in standing up may be heard as a walk.
            (places, _moves(places, 1, SEEN_STANDING | HEARD_WALKING)),
            (places, _moves(places, 1, SEEN_CROUCHED, crouching=True)),
        ]

    def _walks(self, joins: np.ndarray, doors: np.ndarray) -> list[tuple[np.ndarray, Array[Move]]]:
        states = self._game.world.level.navmesh.doors
        stages = np.full(len(states) + 1, _EVERY_STAGE, np.uint64)  # the last is for floor with no door
        is_barred = states["locked"] & ~states["is_open"]
        stages[:-1][is_barred] = 0
        stages[[door for door in vault_doors(self._game) if is_barred[door]]] = 1 << self.last_stage
        lengths = np.linalg.norm(self.points[joins[:, 0]] - self.points[joins[:, 1]], axis=1)
        shortest_first = np.argsort(lengths, kind="stable")
        (sources, ends), lengths = joins[shortest_first].T, lengths[shortest_first]
        walks = []
        for speed, dangers, crouching in (
            (self._player.walk_speed, SEEN_STANDING | HEARD_WALKING, False),
            (self._player.crouch_speed, SEEN_CROUCHED | HEARD_CROUCHING, True),
        ):
            if speed >= SLOWEST:
                steps = np.ceil(lengths / (EFFORT * speed * self.step) - 0.01).clip(1)
                walks.append(
                    (ends, _moves(sources, steps, dangers, stages=stages[doors[ends]], crouching=crouching))
                )
        return walks

    def _link_moves(self) -> tuple[np.ndarray, Array[Move]]:
        sources, ends = np.array(self._climbs, int).reshape(-1, 2).T
        return ends, _moves(sources, 1, SEEN_STANDING | HEARD_WALKING, on_link=True)

    def _takes(self, errands: Sequence[Errand], order: Sequence[int]) -> list[tuple[np.ndarray, Array[Move]]]:
        takes = []
        for turn, shard in enumerate(order):
            gain, stages = 1, 1 << turn
            if len(order) <= ANY_ORDER:
                gain, stages = 1 << turn, sum(1 << held for held in range(64) if not held >> turn & 1)
            places = self._within_reach(errands[shard])
            takes.append((places, _moves(places, 0, 0, stages=stages, gain=gain)))
        return takes


def _moves(sources: np.ndarray, steps: Any, dangers: int, **others: Any) -> Array[Move]:
    moves = np.zeros(len(sources), Move.dtype)
    fields = {"source": sources, "steps": steps, "dangers": dangers, "stages": _EVERY_STAGE} | others
    for name, values in fields.items():
        moves[name] = values
    return moves


def _by_end(count: int, groups: list[tuple[np.ndarray, Array[Move]]]) -> Moves:
    """One table from groups of moves, each with the places where its moves end."""
    ends = np.concatenate([ends for ends, _ in groups])
    table = np.concatenate([moves for _, moves in groups], dtype=Move.dtype)
    order = np.argsort(ends, kind="stable")
    return Moves(table[order], ends[order].searchsorted(np.arange(count + 1)).astype(np.int32))
