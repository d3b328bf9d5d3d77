"""Simulating a recording again, and finding the first tick that comes out differently."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from guard3d.decide.brain import Brain
from guard3d.errors import Guard3DError
from guard3d.frame.frame import LISTS
from guard3d.frame.table import Lazy, Rows
from guard3d.game.controls import Controls
from guard3d.game.game import Game
from guard3d.recording import schema
from guard3d.recording.codec import decode_edit, encode
from guard3d.recording.encoding import Sample, take_sample
from guard3d.recording.moment import Moment
from guard3d.scene.scene import Scene
from guard3d.world.events import Event

# In steps of the stored value. A last bit that differs between two machines may tip the rounding by one.
_SLACK = 1.5
_MILLIMETRE, _SCORE_STEP = 0.001, 0.01

Events = list[dict[str, Any]]
Mismatch = tuple[str, Any, Any]


class Difference(NamedTuple):
    tick: int
    time: float
    what: str  # such as "guard 'north': position"
    recorded: Any
    simulated: Any

    def __str__(self) -> str:
        return (
            f"tick {self.tick} ({self.time:.2f} s) differs: {self.what} "
            f"was {self.recorded!s:.200}, and is now {self.simulated!s:.200}"
        )


class Rerun:
    """A fresh game of one scene. It compares only what was recorded: a later release may tell more."""

    def __init__(self, scene: Scene, lists: list[str]) -> None:
        self._scene, self._lists = scene, lists
        self._game: Game | None = None
        self._agreed: dict[str, object] = {}  # each list's two set-ups, when they were last compared

    def run(self, ticks: Iterable[tuple[schema.TickInput, Events]]) -> tuple[list[Sample], str]:
        """Run some ticks, or say why the next was refused. The first of all is the scene as it is built."""
        samples = []
        try:
            for given, events in ticks:
                inputs, happened = list(filter(_is_input, events)), []
                if self._game is None:
                    self._game = self._scene.build_game()
                else:
                    happened = _step(self._game, given.controls, inputs)
                samples.append(take_sample(self._game, given.controls, inputs, happened))
        except Guard3DError as error:
            return samples, f"refused ({error})"
        return samples, ""

    def compare(self, recorded: Moment, events: Events, sample: Sample) -> Difference | None:
        stamp = {"tick": recorded.tick, "time": round(recorded.time, 6)}
        pairs = zip_longest(
            [event for event in events if not _is_input(event)],
            [event | stamp for event in sample.events if not _is_input(event)],
        )
        mismatch = next(self._mismatches(recorded, sample, pairs), None)
        return mismatch and Difference(recorded.tick, recorded.time, *mismatch)

    def _mismatches(self, old: Moment, sample: Sample, events: Iterator[Any]) -> Iterator[Mismatch]:
        """Causes before their effects, roughly: the set-up, the player, the guards, then the score."""
        new = replace(old, tables=Lazy(LISTS, sample.world.table))
        was = old.game.model_dump(exclude_unset=True, exclude={"controls", "noises", "switches"})
        now = sample.game.model_dump()
        lists = {name: (getattr(old, name), getattr(new, name)) for name in self._lists}
        for name, rows in lists.items():
            if self._agreed.get(name) != (setups := [each.table.setups for each in rows]):
                yield from _setup_mismatches(name.removesuffix("s"), *rows)
                self._agreed[name] = setups
        yield from _compare("player", was.pop("player"), now["player"])
        for name, rows in lists.items():
            yield from _reading_mismatches(name.removesuffix("s"), *rows)
        for old_event, new_event in events:
            if next(_compare("", old_event, new_event), None):
                yield "an event", old_event, new_event
        if "parts" not in lists:
            yield from _compare("level", vars(old.switches), vars(schema.Switches.of(new.parts.table.setups)))
        for key in was:
            yield from _compare(key, was[key], now[key], _SCORE_STEP)


def _is_input(event: dict[str, Any]) -> bool:
    return event["kind"] in ("edit", "scene") or (event["kind"] == "restart" and event.get("asked", False))


def _step(game: Game, controls: Controls | None, inputs: Events) -> list[Event]:
    for event in inputs:
        if event["kind"] == "restart":
            game.restart()
        elif event["kind"] == "edit":
            game.apply(decode_edit(event["edit"]))
    return game.step(controls)


def _setup_mismatches(noun: str, old: Rows[Any], new: Rows[Any]) -> Iterator[Mismatch]:
    for number, (old_name, new_name) in enumerate(zip_longest(old.table.names, new.table.names), 1):
        if old_name != new_name:
            yield f"{noun} number {number}", old_name or "absent", new_name or "absent"
    # A recorded brain is only a table.
    keys = [key for key, setup in old.kind.setups.items() if setup.kind is not Brain]
    for was, now in zip(old.table.setups, new.table.setups, strict=True):
        for key in keys:
            if hasattr(was, key) and getattr(was, key) != getattr(now, key):
                values = encode(getattr(was, key)), encode(getattr(now, key))
                yield from _compare(f"{noun} {was.name!r}: {key}", *values)


def _reading_mismatches(noun: str, old: Rows[Any], new: Rows[Any]) -> Iterator[Mismatch]:
    """Whole columns pick out the rows to look at, since a row at a time is slow."""
    for key in old.table.columns.names if len(old) else ():
        reading, column = old.kind.readings[key], old.column(key)
        step = reading.step * (2 if reading.base else 1)  # both are rounded
        differs = np.abs(np.subtract(column, new.column(key), dtype=float)) >= min(step * _SLACK, 1)
        if old.table.labels.get(key) != new.table.labels.get(key):
            differs[:] = True
        if reading.only_if:
            differs[~old.column(reading.only_if)] = False
        for row in dict.fromkeys(differs.nonzero()[0].tolist()):
            was, now = (_plain(getattr(rows[row], key)) for rows in (old, new))
            yield from _compare(f"{noun} {old[row].name!r}: {key}", was, now, step)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | float):
        return np.round(value, 4).tolist()
    return value if isinstance(value, dict | int | None) else str(value)


def _compare(what: str, old: Any, new: Any, step: float = _MILLIMETRE) -> Iterator[Mismatch]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            yield from _compare(f"{what}: {key}", old[key], new.get(key), step)
    elif isinstance(old, list | tuple) and isinstance(new, list | tuple) and len(old) == len(new):
        if any(next(_compare(what, *pair, step), None) for pair in zip(old, new, strict=True)):
            yield what, old, new
    elif not (isinstance(old, float) and isinstance(new, float) and abs(old - new) <= _SLACK * step):
        yield what, old, new
