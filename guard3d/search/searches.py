"""All the searches in a world: who is in which, and whose turn it is to think.

Nothing here is given a target's position. A party knows only what its own members have sensed or been told.
"""

import math
from typing import Any

import numpy as np

from guard3d.act.action_state import ActionState
from guard3d.arrays import Array, Floats, Ints
from guard3d.body import Body
from guard3d.config import Config
from guard3d.kernels import kernel
from guard3d.level.level import Level
from guard3d.mind import NOBODY, RECAP_AFTER, Go, Mind, whole_ticks
from guard3d.navigation.polygons import NONE
from guard3d.search.ground import Ground
from guard3d.search.party import Party

THINK_EVERY = 0.5  # seconds; parties take turns, so that no tick has them all
USUAL_SPEED = 4.0  # metres a second, for whoever threw a noise

# Guards whose last known positions are this close, in metres and in seconds, are after the same thing.
SAME_PLACE = 3.0
SAME_TIME = 2.0

NO_PARTY = 0


@kernel
def sort_out(minds: Array[Mind], duties: Array[ActionState], patience: int, joiners: Ints) -> int:
    """Take guards with fresh news, or none to look for, out of their parties. List those who need one."""
    count = 0
    for guard in range(len(minds)):
        mind, duty = minds[guard], duties[guard]
        if not mind.searches:
            continue
        is_hunting = mind.knows and (mind.alarmed or mind.go == Go.SEARCH)
        if not is_hunting or mind.unsensed_ticks < patience:
            if duty.party != NO_PARTY:
                duty.party, duty.search_cell = NO_PARTY, NONE
        elif duty.party == NO_PARTY:
            joiners[count] = guard
            count += 1
    return count


class Searches:
    def __init__(self, level: Level, tick_rate: float) -> None:
        self._level, self._tick_rate = level, tick_rate
        self._turns = whole_ticks(THINK_EVERY, tick_rate)
        self._patience = whole_ticks(RECAP_AFTER, tick_rate) + 1  # by then the last shout has been heard
        self._parties: list[dict[int, Party]] = [{} for _ in range(self._turns)]  # by turn, then by number
        self._last_number = NO_PARTY
        self._joiners = np.zeros(0, np.int32)
        self._ground: Ground | None = None
        # The navmesh's `tables_id` and the floor samples that the beliefs were laid on.
        self._believed_on: tuple[int, Floats] | None = None

    def get_ready(self) -> None:
        """Sample the floor now, so that the first search does not stall the game."""
        Ground(self._level)

    def update(
        self,
        minds: Array[Mind],
        duties: Array[ActionState],
        bodies: Array[Body],
        configs: Array[Config],
        speeds: Floats,
        tick: int,
    ) -> None:
        if len(self._joiners) < len(minds):
            self._joiners = np.zeros(2 * len(minds), np.int32)
        if not len(self._level.navmesh.mesh.polygons):
            return
        if count := sort_out(minds, duties, self._patience, self._joiners):
            ground = self._follow_level(duties)
            for guard in self._joiners[:count].tolist():
                duties["party"][guard] = self._party_for(minds[guard], speeds, tick, ground)
                duties["search_cell"][guard] = NONE
        if parties := self._parties[tick % self._turns]:
            self._think(parties, (minds, duties, bodies, configs), tick / self._tick_rate)

    def _think(
        self,
        parties: dict[int, Party],
        rows: tuple[Array[Mind], Array[ActionState], Array[Body], Array[Config]],
        time: float,
    ) -> None:
        _, duties, bodies, _ = rows
        ground, party_of = self._follow_level(duties), duties["party"].copy()
        teams = [(party_of == number).nonzero()[0].astype(np.int32) for number in parties]
        standing_on = ground.nearest(bodies["position"][np.concatenate(teams)])
        for (number, party), members in zip(list(parties.items()), teams, strict=True):
            if len(members):
                party.update(ground, members, standing_on[: len(members)], *rows, time)
                standing_on = standing_on[len(members) :]
            else:
                del parties[number]

    def _party_for(self, mind: Any, speeds: Floats, tick: int, ground: Ground) -> int:
        x, y, z = mind["last_known"].tolist()
        lost_time = (tick - int(mind["unsensed_ticks"])) / self._tick_rate
        for number, party in self._all():
            if (
                abs(party.lost_time - lost_time) <= SAME_TIME
                and math.dist(party.origin, (x, y, z)) <= SAME_PLACE
            ):
                return number
        speed = USUAL_SPEED if mind["target"] == NOBODY else float(speeds[mind["target"]])
        # The least busy turn, and of those the soonest.
        turn = min(range(tick, tick + self._turns), key=lambda turn: len(self._parties[turn % self._turns]))
        self._last_number += 1
        self._parties[turn % self._turns][self._last_number] = Party((x, y, z), lost_time, speed, ground)
        return self._last_number

    def _all(self) -> list[tuple[int, Party]]:
        return [item for parties in self._parties for item in parties.items()]

    def _follow_level(self, duties: Array[ActionState]) -> Ground:
        ground = self._ground
        if ground is None or ground.tables_id != self._level.navmesh.tables_id:
            ground = self._ground = Ground(self._level)
            if self._believed_on and self._believed_on[0] != ground.tables_id:
                for _, party in self._all():
                    party.move(self._believed_on[1], ground)
                duties["search_cell"][duties["party"] != NO_PARTY] = NONE
            self._believed_on = ground.tables_id, ground.points
        return ground

    def heat(self, duties: Array[ActionState]) -> tuple[Floats, Floats]:
        """The likely places of every search that has a guard in it, and their chances."""
        points, chances, manned = [np.zeros((0, 3))], [np.zeros(0)], set(duties["party"].tolist())
        for number, party in self._all():
            if number in manned and self._believed_on:
                party_points, party_chances = party.heat(self._believed_on[1])
                points.append(party_points)
                chances.append(party_chances)
        return np.concatenate(points), np.concatenate(chances)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_ground": None, "_believed_on": self._believed_on if self._all() else None}
