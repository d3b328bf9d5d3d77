"""From samples of a game to the members of a block. The same run always gives the same bytes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from pydantic_core import to_json

from guard3d.frame.capture import Capture
from guard3d.frame.frame import LISTS, capture
from guard3d.frame.table import RowTable
from guard3d.game.controls import Controls
from guard3d.game.game import Game
from guard3d.game.state import GameState
from guard3d.recording import schema
from guard3d.recording.packing import pack_steps, to_steps
from guard3d.recording.setups import setup_change
from guard3d.sense.sounds import Noise
from guard3d.world.events import Event


class Sample(NamedTuple):
    """All that is recorded of one tick."""

    world: Capture
    time: float  # the world's own
    noises: list[Noise]
    game: GameState
    events: list[dict[str, Any]]  # the inputs, and then what happened


def take_sample(
    game: Game, controls: Controls | None, inputs: list[dict[str, Any]], events: list[Event]
) -> Sample:
    world, news = game.world, game.as_dicts(events) if events or game.notices else []
    return Sample(capture(world), world.time, world.noises, game.state(controls), inputs + news)


class TakeEncoder:
    """Encodes the blocks of one take, in order."""

    def __init__(self, first_tick: int, first_time: float, tick_rate: float, origin: Sequence[float]) -> None:
        self._first_tick, self._first_time, self._tick_rate = first_tick, first_time, tick_rate
        self._origin = np.array(origin)
        self._next_tick = first_tick
        self._tables = dict.fromkeys(LISTS, RowTable())  # those of the last tick

    def time_of(self, tick: int) -> float:
        return self._first_time + (tick - self._first_tick) / self._tick_rate

    def encode(self, folder: str, samples: Sequence[Sample]) -> dict[str, bytes]:
        ticks, events = self._tick_entries(samples), []
        changes: dict[str, list[Any]] = {name: [] for name in LISTS}
        switches: schema.Switches | None = None
        for tick, (sample, entry) in enumerate(zip(samples, ticks, strict=True), self._next_tick):
            if sample.events:
                stamp = {"tick": tick, "time": round(self.time_of(tick), 6)}
                events += [event | stamp for event in sample.events]
            if (tables := sample.world.tables) is not self._tables or switches is None:
                for name, kind in LISTS.items():
                    if change := setup_change(kind, self._tables[name], tables[name]):
                        changes[name].append({"tick": tick} | change)
                if switches is None or tables["parts"].setups is not self._tables["parts"].setups:
                    before, switches = switches, schema.Switches.of(tables["parts"].setups)
                    entry |= {"switches": switches} if switches != before else {}
                self._tables = tables
        self._next_tick += len(samples)
        texts = {f"{folder}/ticks.json": ticks, f"{folder}/events.json": events}
        texts |= {schema.setups_member(folder, name): each for name, each in changes.items()}
        members = {name: to_json(values) for name, values in texts.items() if values}
        captures = [sample.world for sample in samples]
        for name, kind in LISTS.items():
            if name == "guards" or (kind.readings and any(each.tables[name].setups for each in captures)):
                members[f"{folder}/{name}.zst"] = pack_steps(to_steps(name, captures, self._origin))
        return members

    def _tick_entries(self, samples: Sequence[Sample]) -> list[dict[str, Any]]:
        entries = _rounded([sample.game for sample in samples])
        if samples[0].game.player is not None:
            for entry, player in zip(entries, _rounded([each["player"] for each in entries]), strict=True):
                entry["player"] = player
        heard = []
        for sample, entry in zip(samples, entries, strict=True):
            since = sample.time - 1.5 / self._tick_rate  # it heard those made at the time of the tick before
            for noise in reversed(sample.noises):
                if noise.time <= since:
                    break
                if noise.time < sample.time:
                    heard.append((entry.setdefault("noises", []), (*noise.position, noise.loudness)))
        for (noises, _), numbers in zip(heard, _thousandths([each[1] for each in heard]), strict=True):
            noises.append({"position": numbers[:3], "loudness": numbers[3]})
        return entries


def _rounded(states: list[Any]) -> list[dict[str, Any]]:
    """Their numbers and vectors to a thousandth. What is nested stays exact, as the controls must."""
    entries = [vars(state).copy() for state in states]
    for key, first in entries[0].items():
        if type(first) in (float, tuple):
            for entry, value in zip(entries, _thousandths([each[key] for each in entries]), strict=True):
                entry[key] = value
    return entries


def _thousandths(values: list[Any]) -> list[Any]:
    return (np.round(values, 3) + 0.0).tolist()
