"""All that changes as a world runs, apart from its level. A snapshot is a copy of this."""

import hashlib

import numpy as np

from guard3d.arrays import Array, RecordList
from guard3d.level.level import Level
from guard3d.mind import IN_REACH, NOBODY, SEES
from guard3d.reports import MOST_PER_GUARD, Report
from guard3d.search.searches import Searches
from guard3d.sense.senses import Senses
from guard3d.sense.sounds import Shout, Sounds
from guard3d.sense.targets import TargetRecord
from guard3d.world.roster import Profile, Roster


class Simulation:
    def __init__(self, level: Level, seed: int, tick_rate: float) -> None:
        self.seed, self.tick_rate = seed, tick_rate
        self.tick = 0
        self.owed_ticks = 0.0  # the part of a tick that `advance` has yet to run
        self.rng = np.random.default_rng(seed)
        self.roster = Roster(level, tick_rate)
        self.targets = RecordList(TargetRecord)
        self.senses = Senses(level, tick_rate)
        self.sounds = Sounds()
        self.searches = Searches(level, tick_rate)
        self.losses: list[tuple[str, str]] = []  # (guard, removed target), for the next tick to report
        self.reports: Array[Report] = np.zeros(0, Report.dtype)

    def add_guards(self, profiles: list[Profile]) -> None:
        self.roster.add(profiles)
        if (needed := MOST_PER_GUARD * len(self.roster.profiles)) > len(self.reports):
            self.reports = np.zeros(2 * needed, Report.dtype)

    def remove_guard(self, index: int) -> None:
        self.losses = [loss for loss in self.losses if loss[0] != self.roster.profiles[index].name]
        self.roster.remove(index)
        self.senses.renumber("guard", index)
        self.sounds.forget_guard(index)

    def remove_target(self, index: int, name: str) -> None:
        """Guards keep its last known position, as they would if it had hidden."""
        minds = self.roster.minds.rows
        theirs = minds["target"] == index
        self.losses += [
            (self.roster.profiles[guard].name, name) for guard in np.flatnonzero(theirs & minds["tracking"])
        ]
        minds["tracking"][theirs] = False
        minds["facts"][theirs] &= ~(SEES | IN_REACH)
        minds["target"] -= minds["target"] > index
        minds["target"][theirs] = NOBODY
        self.targets.remove(index)
        self.senses.renumber("target", index)
        self.sounds.forget_target(index)

    def shout(self, guard: int) -> None:
        """Pass on what a guard knows to those who hear it in the next tick."""
        mind, carry = self.roster.minds.rows[guard], self.roster.profiles[guard].config.shout_range
        position, last_known = self.roster.crowd.bodies["position"][guard], mind["last_known"]
        shout = Shout(tuple(position.tolist()), carry, guard, tuple(last_known.tolist()), int(mind["target"]))
        self.sounds.shouts.append(shout)

    def restart(self, level: Level) -> None:
        self.roster.restart()  # first, since it may be refused
        self.rng = np.random.default_rng(self.seed)
        self.senses, self.sounds = Senses(level, self.tick_rate), Sounds()
        self.searches = Searches(level, self.tick_rate)
        self.losses = []

    def digest(self) -> str:
        roster = self.roster
        digest = hashlib.sha256(str(self.tick).encode())
        for records in (roster.crowd.bodies, roster.minds.rows, roster.duties.rows, self.targets.rows):
            for field in records.dtype.names or ():  # the padding between fields holds anything
                digest.update(records[field].tobytes())
        return digest.hexdigest()[:16]
