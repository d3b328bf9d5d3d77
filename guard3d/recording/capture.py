"""From a running game to the values that a recording holds.

`Camera.shoot` runs every tick, so it only takes copies. `Developer` turns them into plain values later.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from guard3d.arrays import Floats, Ints, Vector
from guard3d.decide.brain import Brain
from guard3d.game.controls import Controls
from guard3d.game.game import Game
from guard3d.geometry.mesh import middle_of
from guard3d.recording.codec import encode
from guard3d.sense.sounds import Noise
from guard3d.world.events import Event
from guard3d.world.roster import Profile
from guard3d.world.survey import COLUMNS, Survey, Surveyor

Values = dict[str, Any]

WIDTH = sum(count for count, _ in COLUMNS.values())


class Shot(NamedTuple):
    survey: Survey
    tick: Values
    happenings: list[Values]
    noises: list[Noise]
    switches: Values


class Block(NamedTuple):
    """Some ticks with one number of guards, as they are stored."""

    ticks: list[Values]
    happenings: list[Values]
    cast_changes: list[Values]
    guards: Ints  # (ticks, guards, WIDTH)


class Camera:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.origin: Floats = middle_of(game.world.level.vertices)
        self.asked: list[Values] = []  # edits and restarts since the last shot
        self._surveyor = Surveyor(game.world, self.origin)
        self._level_version = -1
        self._switches: Values = {}

    def shoot(self, controls: Controls | None, events: list[Event]) -> Shot:
        game = self.game
        happenings, self.asked = self.asked, []
        if events or game.notices:
            happenings += [event.as_dict() for event in events]
            happenings += [notice.as_dict() for notice in game.notices]
        tick = {
            "controls": controls and vars(controls),
            "player": self._player(),
            "alert": game.alert,
            "held": game.held.tolist(),
            "outcome": game.outcome,
            "attempts": game.attempts,
        }
        return Shot(self._surveyor.survey(), tick, happenings, self._noises(), self._level())

    def _player(self) -> Values | None:
        game, player = self.game, self.game.player
        if player is None:
            return None
        return {
            "position": player.position.tolist(),
            "facing": game.player_facing,
            "velocity": game.player_velocity,
            "crouching": player.crouching,
            "hidden": player.hidden,
            "link": game.player_link,
            "health": game.health,
        }

    def _noises(self) -> list[Noise]:
        """Those that the last tick heard: they were made at the time of the one before."""
        world, noises = self.game.world, []
        now, dt = world.time, world.dt
        for noise in reversed(world.noises):
            if noise.time < now - 1.5 * dt:
                break
            if noise.time < now:
                noises.append(noise)
        return noises

    def _level(self) -> Values:
        level = self.game.world.level
        if level.version != self._level_version:
            self._level_version = level.version
            self._switches = {
                "doors_open": [door.is_open for door in level.doors],
                "doors_locked": [door.locked for door in level.doors],
                "lamps_on": [lamp.on for lamp in level.lamps],
            }
        return self._switches


class Developer:
    """Give it every shot of one scene, in order. Its first is the scene as it was built."""

    def __init__(self, first_tick: int, first_time: float, tick_rate: float) -> None:
        self._first_tick, self._first_time, self._tick_rate = first_tick, first_time, tick_rate
        self.tick = first_tick  # that of the next shot
        self._profiles: list[Profile] | None = None
        self._tables: object = None

    @property
    def time(self) -> float:
        return self._first_time + (self.tick - self._first_tick) / self._tick_rate

    def develop(self, shots: Sequence[Shot]) -> Block:
        numbers = np.frombuffer(b"".join(shot.survey.readings.data for shot in shots), np.int32)
        block = Block([], [], [], numbers.reshape(len(shots), len(shots[0].survey.readings), WIDTH))
        switches = None
        for shot in shots:
            block.ticks.append(_tick(shot))
            if shot.switches != switches:
                block.ticks[-1]["switches"] = switches = shot.switches
            if shot.happenings:
                stamp = {"tick": self.tick, "time": round(self.time, 6)}
                block.happenings.extend(each | stamp for each in shot.happenings)
            if shot.survey.profiles is not self._profiles:
                block.cast_changes.append(self._cast_change(shot.survey))
            self.tick += 1
        return block

    def _cast_change(self, survey: Survey) -> Values:
        before = {profile.name: profile for profile in self._profiles or ()}
        change: Values = {"tick": self.tick, "assignments": _assignments(before, survey.profiles)}
        if (names := [profile.name for profile in survey.profiles]) != list(before):
            change["names"] = names
        if survey.tables is not self._tables or any(each["key"] == "brain" for each in change["assignments"]):
            change["states"] = [state.name for state in survey.tables.state_of_row.copy()]
            change["rules"] = [asdict(rule) for _, rule in survey.tables.rule_of_row.copy()]
        self._profiles, self._tables = survey.profiles, survey.tables
        return change


def _tick(shot: Shot) -> Values:
    tick = shot.tick
    tick["alert"] = round(tick["alert"] * 100) / 100
    if (player := tick["player"]) is not None:
        for key in "position", "facing", "velocity":
            player[key] = _rounded(player[key])
    if shot.noises:
        tick["noises"] = [
            {"position": _rounded(each.position), "loudness": each.loudness} for each in shot.noises
        ]
    return tick


def _rounded(vector: Vector) -> Vector:
    x, y, z = vector
    return round(x * 1000) / 1000, round(y * 1000) / 1000, round(z * 1000) / 1000


def _assignments(before: dict[str, Profile], profiles: list[Profile]) -> list[Values]:
    """What is new in the guards' set-up. A value that a crowd shares is written once."""
    shared: dict[tuple[str, int], Values] = {}
    for profile in profiles:
        if (old := before.get(profile.name)) is profile:
            continue
        for key, write in _WRITERS.items():
            value = getattr(profile, key)
            if old is None or getattr(old, key) is not value:
                if (key, id(value)) not in shared:
                    shared[key, id(value)] = {"key": key, "value": write(value), "guards": []}
                shared[key, id(value)]["guards"].append(profile.name)
    return list(shared.values())


def _brain(brain: Brain) -> Values:
    return {
        "name": brain.name,
        "hearing": brain.hearing,
        "states": [state.name for state in brain.states],
        "rules": [asdict(rule) for rule in brain.rules],
        "facts": list(brain.fact_bits),
    }


_WRITERS: dict[str, Callable[[Any], Any]] = {
    "brain": _brain,
    "config": encode,
    "route": encode,
    "route_mode": str,
}
