"""All the searches in a world. Parties take turns to think, within a budget of work for each tick."""

from collections.abc import Callable
from typing import Any

import numpy as np

from guard3d.act.action_state import ActionState
from guard3d.arrays import Array, Floats, Ints, Points, RecordList, copy_records
from guard3d.body import Body
from guard3d.budget import Budget
from guard3d.config import Config
from guard3d.level.level import Level
from guard3d.mind import Mind, whole_ticks
from guard3d.navigation.polygons import NONE
from guard3d.search.belief import MOST_CELLS, Cell, Party
from guard3d.search.parties import NO_PARTY, form_parties, next_to_think, think
from guard3d.search.samples import BUCKETS, Floor, Piece, Sample, Tally, drop_rebaked_samples

THINK_EVERY = 0.5  # seconds, while the budget allows
WORK_PER_TICK, MOST_WORK = 400, 2500
MOST_SAMPLES = 60_000  # beyond this they are all made anew, which drops those that nobody uses any more
_WORK_PER_CALL, _WORTH_A_CALL = 150, 1000
_TIDY_EVERY = 8  # ticks
_MOST_FOUNDED = 8  # in one tick
_SPARE = 1024  # samples, and four pieces for each; more than one tick's budget can make


class Searches:
    # The floor samples, which all parties share, and the navmesh that they were made on.
    samples: Array[Sample]
    pieces: Array[Piece]
    buckets: Ints
    tally: Array[Tally]
    tables_id: int
    had_links: bool

    def __init__(self, level: Level, tick_rate: float) -> None:
        self._level, self._tick_rate = level, tick_rate
        self.parties, self.budget = RecordList(Party), Budget(WORK_PER_TICK, MOST_WORK)
        self.beliefs: dict[int, Array[Cell]] = {}  # by party number
        self.last_number, self.generation, self.version = NO_PARTY, 0, 0
        self._founded, self._queue = np.zeros(_MOST_FOUNDED, Party.dtype), np.zeros(MOST_CELLS // 2, np.int32)
        self._forget_samples()

    def update(
        self,
        minds: Array[Mind],
        actions: Array[ActionState],
        bodies: Array[Body],
        configs: Array[Config],
        speed_of: Callable[[int], float],
        tick: int,
    ) -> None:
        """`speed_of` gives how fast the target with an id is taken to be."""
        rate, founded = self._tick_rate, self._founded
        if count := form_parties(
            minds, actions, bodies, configs, self.parties.rows, founded, self.last_number, tick, rate
        ):
            founded["speed"][:count] = [speed_of(target) for target in founded["target"][:count].tolist()]
            founded["generation"], founded["next_tick"] = self.generation, tick - 1
            self.parties.append(count)[:], self.last_number = founded[:count], self.last_number + count
        if not len(self.parties.rows):
            return
        if tick % _TIDY_EVERY == 0:
            self._disband()
        (budget := self.budget).top_up(tick)
        while budget.left > _WORTH_A_CALL and len(self._level.navmesh.surface.polygons):
            index = next_to_think(self.parties.rows, tick, budget.left > MOST_WORK - WORK_PER_TICK)
            if index == NONE:
                break
            party = self.parties.rows[index]
            floor, cells = self._floor(), self._cells_of(party)
            self.tally["work"] = budget.left - _WORK_PER_CALL
            scene = floor, self._level.navmesh.locator, self._level.occluders()
            if think(party, cells, *scene, minds, actions, bodies, configs, self._queue, tick, rate):
                party["next_tick"] = tick + whole_ticks(THINK_EVERY, rate)
                party["has_spread"], party["next_guard"] = False, 0
            budget.left = int(self.tally["work"][0])

    def heat(self, actions: Array[ActionState]) -> tuple[Points, Floats]:
        """The likely places of every search that has a guard in it, and their chances."""
        points, chances, manned = [np.zeros((0, 3))], [np.zeros(0)], set(actions["party"].tolist())
        for number, count in self.parties.rows[["number", "cell_count"]].tolist():
            if number in manned and count:
                cells = self.beliefs[number][:count]
                weights = cells["weight"].astype(float)
                points.append(cells["point"][weights > 0])
                chances.append(weights[weights > 0] / (weights.sum() or 1))
        return np.concatenate(points), np.concatenate(chances)

    def _disband(self) -> None:
        """Drop the parties that have no members left."""
        is_manned = self.parties.rows["members"] > 0
        for number in self.parties.rows["number"][~is_manned].tolist():
            self.beliefs.pop(number, None)
        self.parties.keep(is_manned)
        if not len(self.parties.rows):
            self._forget_samples()

    def _cells_of(self, party: Party) -> Array[Cell]:
        number = int(party["number"])
        if len(cells := self.beliefs.get(number, _NO_CELLS)) < MOST_CELLS:
            self.beliefs[number] = cells = _grown(cells, MOST_CELLS)
        if party["generation"] != self.generation:
            cells["sample"][: party["cell_count"]], party["generation"] = NONE, self.generation
        if party["version"] != self.version:  # a way may have opened anywhere
            cells["spreading"][: party["cell_count"]], party["version"] = True, self.version
        return cells

    def follow_navmesh(self) -> None:
        """Drop the samples whose floor has been rebaked."""
        navmesh, count = self._level.navmesh, int(self.tally["samples"][0])
        if navmesh.tables_id != self.tables_id:
            if count:
                stamp = navmesh.changes_since(self.tables_id).stamp
                links_changed = len(navmesh.graph.links) > 0 or self.had_links
                drop_rebaked_samples(self.samples[:count], self.pieces, navmesh.surface, stamp, links_changed)
            self.tables_id, self.version = navmesh.tables_id, self.version + 1
            self.had_links = len(navmesh.graph.links) > 0

    def _floor(self) -> Floor:
        """The samples, brought up to date with the navmesh, and with room for more."""
        if self.tally["samples"][0] > MOST_SAMPLES:
            self._forget_samples()
        self.follow_navmesh()
        navmesh, ((samples, pieces, _),) = self._level.navmesh, self.tally.tolist()
        if samples + _SPARE > len(self.samples):
            self.samples = _grown(self.samples[:samples], samples + samples // 2 + 2 * _SPARE)
        if pieces + 4 * _SPARE > len(self.pieces):
            self.pieces = _grown(self.pieces[:pieces], pieces + pieces // 2 + 8 * _SPARE)
        if not len(self.buckets):
            self.buckets = np.full(BUCKETS, NONE, np.int32)
        return Floor(
            self.samples, self.pieces, self.buckets, self.tally, navmesh.surface, navmesh.graph.links
        )

    def _forget_samples(self) -> None:
        self.samples = np.zeros(0, Sample.dtype)
        self.pieces = np.zeros(0, Piece.dtype)
        self.buckets, self.tally = np.zeros(0, np.int32), np.zeros(1, Tally.dtype)
        self.tables_id, self.had_links = 0, False
        self.generation += 1

    def __getstate__(self) -> dict[str, Any]:
        """Only the cells in use."""
        counts = dict(self.parties.rows[["number", "cell_count"]].tolist())
        beliefs = {number: copy_records(cells[: counts[number]]) for number, cells in self.beliefs.items()}
        return vars(self) | {"beliefs": beliefs}


_NO_CELLS = np.zeros(0, Cell.dtype)


def _grown(records: Any, size: int) -> Any:
    grown = np.zeros(size, records.dtype)
    grown[: len(records)].view(np.uint8)[:] = records.view(np.uint8)
    return grown
