"""All that changes as a world runs, apart from its level. A snapshot is a copy of this."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from guard3d.act.shouting import RECENT_SHOUTS, RecentShout
from guard3d.act.stance import MOST_COLLEAGUES, choose_stances
from guard3d.arrays import Array, RecordList, Vector
from guard3d.level.level import Level
from guard3d.mind import FULL, IN_REACH, NOBODY, PRESENCE, Go, Lead
from guard3d.reports import MOST_PER_GUARD, Report
from guard3d.search.searches import Searches
from guard3d.sense.clues import ClueRecord
from guard3d.sense.hearing import Sound
from guard3d.sense.hostility import Sides
from guard3d.sense.perception import SORTED_FROM
from guard3d.sense.senses import Senses
from guard3d.sense.sounds import Sounds
from guard3d.sense.stimuli import Stimulus
from guard3d.sense.targets import TargetRecord
from guard3d.world.cameras import CameraProfile, Cameras
from guard3d.world.clues import Clues
from guard3d.world.fixtures import Fixtures
from guard3d.world.roster import Profile, Roster
from guard3d.world.saves.cast import Cast
from guard3d.world.saves.parts import set_up_of
from guard3d.world.teams import Teams

CLUE_IDS = 1 << 30  # they begin above this
CLOSING_PERIOD = 4  # ticks between looks for doors to close
USUAL_SPEED = 4.0  # metres a second, for whoever threw a noise or left a clue


class SetUp(NamedTuple):
    """How things were when play began. A save holds only what differs from this."""

    parts: dict[int, Any]
    ambient_light: float | None
    enemies: Array[int]


class Simulation:
    """Guards, cameras, targets and clues each have an id, which none before it has had."""

    def __init__(self, level: Level, seed: int, tick_rate: float) -> None:
        self.seed, self.tick_rate = seed, tick_rate
        self.tick = self.last_id = 0
        self.last_clue_id = CLUE_IDS
        self.owed_ticks = 0.0  # the part of a tick that `advance` has yet to run
        self.rng = np.random.default_rng(seed)
        self.roster, self.cameras = Roster(level, tick_rate), Cameras(level, tick_rate)
        self.targets = RecordList(TargetRecord)
        self.teams, self.guard_teams = Teams(), Counter[int]()  # how many guards and cameras each has
        self.clues = Clues()
        self.fixtures = Fixtures(level, self.clues, self.new_clue_id)
        self.senses, self.sounds = Senses(level, tick_rate), Sounds(level, tick_rate)
        self.searches = Searches(level, tick_rate)
        self.shouts = np.zeros(RECENT_SHOUTS, RecentShout.dtype)
        self.wake_ticks: dict[int, int] = {}  # by id, for guards who are down for a time
        self.down_for_good: set[int] = set()
        self.set_up: SetUp | None = None  # until the first tick
        self.casts = {noun: Cast() for noun in ("guard", "target", "camera")}
        self.reports: Array[Report] = np.zeros(0, Report.dtype)

    def new_id(self, count: int = 1) -> int:
        """The first of so many new ids."""
        self.last_id += count
        return self.last_id - count + 1

    def new_clue_id(self) -> int:
        """Counted apart, since a guard's id seeds its waits, which must not hang on what play has left."""
        self.last_clue_id += 1
        return self.last_clue_id

    def set_up_now(self, level: Level) -> SetUp:
        return self.set_up or SetUp(set_up_of(level), level.given_ambient_light, self.teams.enemies.copy())

    # Guards, cameras and targets

    def add_guards(self, profiles: list[Profile]) -> int:
        """Add guards that share a brain, a config, a team and a size. Returns the id of the first."""
        self.add_profiles(profiles, first_id := self.new_id(len(profiles)))
        for profile in profiles:
            self.casts["guard"].join(profile.name, self.tick > 0)
        return first_id

    def add_profiles(self, profiles: list[Profile], first_id: int = 0) -> None:
        self.roster.add(profiles, first_id, team := self.teams.number_of(profiles[0].team))
        self._count(team, len(profiles))
        self.roster.level.occluders()  # built now, so that the first tick is no slower than any other

    def add_camera(self, profile: CameraProfile, is_on: bool) -> int:
        self.add_camera_as(profile, new_id := self.new_id(), is_on)
        self.casts["camera"].join(profile.name, self.tick > 0)
        return new_id

    def add_camera_as(self, profile: CameraProfile, its_id: int, is_on: bool) -> None:
        self.cameras.add(profile, its_id, team := self.teams.number_of(profile.team), is_on)
        self._count(team, 1)

    def remove(self, rows: Roster | Cameras, index: int) -> None:
        old_id, team = (int(rows.minds.rows[field][index]) for field in ("id", "team"))
        self._forget_body(old_id)
        self.clues.release(old_id)
        profile = rows.profiles[index]
        self.casts["guard" if rows is self.roster else "camera"].leave(profile.name, profile, self.tick > 0)
        rows.remove(index)
        self._count(team, -1)

    def set_team(self, rows: Any, index: int, name: str) -> None:
        team, mind = self.teams.number_of(name), rows.minds.rows[index]
        self._count(int(mind["team"]), -1)
        self._count(team, 1)
        mind["team"], rows.profiles[index] = team, rows.profiles[index]._replace(team=name)

    def forget(self, target_id: int) -> Iterator[tuple[Roster | Cameras, int]]:
        """Take a target out of every mind, but for its last known position. Yields those who watched it."""
        self.sounds.forget_target(target_id)
        for rows in (self.roster, self.cameras):
            minds = rows.minds.rows
            theirs = np.flatnonzero(minds["target"] == target_id)
            yield from ((rows, index) for index in theirs[minds["tracking"][theirs]].tolist())
            minds["facts"][theirs] &= ~(PRESENCE | IN_REACH)
            minds["target"][theirs], minds["tracking"][theirs], minds["saw_it_hide"][theirs] = (
                NOBODY,
                False,
                False,
            )

    def figures(self, sides: Sides) -> Array[TargetRecord]:
        """All that can be seen: the targets, and the guards too if any of them may be another's enemy."""
        figures = self.targets.rows
        if len(self.guard_teams) > 1 and (len(sides.zones) or self._has_rivals()):
            targets, figures = figures, np.zeros(len(figures) + len(self.roster.profiles), TargetRecord.dtype)
            figures[: len(targets)] = targets
            self.roster.describe_as_targets(figures[len(targets) :])
        if len(figures) >= SORTED_FROM:
            order = figures["position"][:, 0].argsort(kind="stable")
            figures = figures.view(f"V{figures.dtype.itemsize}").take(order).view(TargetRecord.dtype)
        return figures

    def speed_of(self, target_id: int) -> float:
        targets = self.targets.rows
        return float(next(iter(targets["top_speed"][targets["id"] == target_id]), USUAL_SPEED))

    def shout(self, rows: Roster | Cameras, index: int, origin: Vector) -> None:
        """Pass on what a guard or a camera knows to its friends, in the next tick."""
        mind, is_radio = rows.minds.rows[index], rows is self.cameras
        x, y, z = mind["last_known"].tolist()
        target, is_suspect = int(mind["target"]), False
        if mind["has_notes"]:
            notes = mind["notes"][mind["notes"]["target"] == target]
            is_suspect = bool((notes["is_suspect"] | (notes["unmasked_as"] == mind["target_team"])).any())
        kind, is_grave = Lead.ALERT if is_radio else Lead.SHOUT, int(mind["lead"]) == Lead.GRAVE_CLUE
        stimulus = Stimulus(kind.value, (x, y, z), FULL, target, is_grave, is_suspect)
        carry, friends = rows.profiles[index].config.shout_range, self.teams.friends_of(int(mind["team"]))
        self.sounds.add_shout(Sound(stimulus, origin, 0.0, carry, int(mind["id"]), friends, is_radio, 0))

    # The parts of acting that need the level

    def choose_stances(self) -> None:
        crowd, walls, colleagues = (
            self.roster.crowd,
            self.roster.level.occluders(),
            np.empty(MOST_COLLEAGUES, np.int32),
        )
        for group in crowd.groups:
            if len((surface := group.navmesh.surface).polygons):
                choose_stances(
                    *self.roster.rows,
                    crowd.agents,
                    self.teams.enemies,
                    group.number,
                    surface,
                    walls,
                    colleagues,
                )

    def open_doors(self) -> None:
        """Those that guards have come to."""
        crowd, minds = self.roster.crowd, self.roster.minds.rows
        for index, door in crowd.doors_wanted:
            mind = minds[index]
            is_tidy = mind["closes_doors"] and not mind["alarmed"]
            enemies = int(self.teams.enemies[mind["team"]]) & sum(1 << team for team in self.guard_teams)
            self.fixtures.open_door(door, crowd.time, enemies, int(mind["id"]) if is_tidy else None)

    def close_doors(self) -> None:
        """Those that guards are done with."""
        crowd, minds, targets = self.roster.crowd, self.roster.minds.rows, self.targets.rows

        def place_if_calm(guard_id: int) -> Any:
            """One that has stopped to stare does not shut the door on what it is staring at."""
            index = int(minds["id"].searchsorted(guard_id))
            is_there = index < len(minds) and minds["id"][index] == guard_id and not minds["is_down"][index]
            is_calm = is_there and not minds["alarmed"][index] and minds["go"][index] != Go.FACE
            return crowd.bodies["position"][index] if is_calm else None

        self.fixtures.close_doors(crowd.time, place_if_calm, targets["position"][targets["enabled"]])

    # Takedowns

    def lay_down(self, index: int, wake_tick: int | None, for_good: bool) -> None:
        mind, (x, y, z) = self.roster.minds.rows[index], self.roster.bodies["position"][index].tolist()
        guard_id, friends = int(mind["id"]), self.teams.friends_of(int(mind["team"]))
        if ("body", guard_id) not in self.clues.id_of:
            self.roster.lay_down(index, (x, y, z))
            self.clues.release(guard_id)
            self.clues.add(self.new_clue_id(), "body", (x, y, z), FULL, ("body", guard_id), friends)
        self.wake_ticks.pop(guard_id, None)
        if wake_tick is not None:
            self.wake_ticks[guard_id] = wake_tick
        (self.down_for_good.add if for_good else self.down_for_good.discard)(guard_id)

    def get_up(self, index: int) -> None:
        x, y, z = self.roster.bodies["position"][index].tolist()
        self.roster.place(index, (x, y, z))
        self._forget_body(int(self.roster.minds.rows["id"][index]))

    def body_of(self, index: int) -> ClueRecord:
        """The clue that a guard who is down is."""
        guard_id = int(self.roster.minds.rows["id"][index])
        return self.clues.record(self.clues.id_of["body", guard_id])

    # The whole

    def restart(self, level: Level) -> None:
        self.roster.restart()  # first, since it may be refused
        self.cameras.restart()
        self.rng = np.random.default_rng(self.seed)
        self.senses, self.sounds = Senses(level, self.tick_rate), Sounds(level, self.tick_rate)
        self.searches = Searches(level, self.tick_rate)
        self.wake_ticks, self.down_for_good, self.shouts["fresh_until"] = {}, set(), 0
        for info in list(self.clues.infos.values()):
            self.clues.remove(info.subject)
        self.clues.records.rows["finder"], self.clues.records.rows["is_dealt_with"] = NOBODY, False
        self.fixtures = Fixtures(level, self.clues, self.new_clue_id)

    def digest(self) -> str:
        roster, cameras = self.roster, self.cameras
        digest = hashlib.sha256(f"{self.tick} {self.teams.enemies.tobytes().hex()}".encode())
        for rows in (roster, cameras):
            digest.update(
                repr(
                    [rows.tables.state_of_row[row].name for row in rows.minds.rows["state"].tolist()]
                ).encode()
            )
        lists = roster.minds, roster.actions, self.targets, self.clues.records, cameras.minds, cameras.mounts
        for records in (roster.bodies, *(each.rows for each in lists)):
            for column in _columns(records):
                digest.update(column.tobytes())
        return digest.hexdigest()[:16]

    def _count(self, team: int, more: int) -> None:
        self.guard_teams[team] += more
        self.guard_teams = +self.guard_teams
        if (needed := MOST_PER_GUARD * self.guard_teams.total()) > len(self.reports):
            self.reports = np.zeros(2 * needed, Report.dtype)

    def _has_rivals(self) -> bool:
        teams = sum(1 << team for team in self.guard_teams)
        return any(self.teams.enemies[team] & teams for team in self.guard_teams)

    def _forget_body(self, guard_id: int) -> None:
        self.clues.remove(("body", guard_id))
        self.wake_ticks.pop(guard_id, None)
        self.down_for_good.discard(guard_id)


def _columns(records: Any) -> Iterator[np.ndarray]:
    """The padding between fields holds anything, and rows of tables depend on who has come and gone."""
    for name in (name for name in records.dtype.names if name not in ("state", "rule", "first_waypoint")):
        yield from _columns(records[name]) if records[name].dtype.names else [records[name]]
