"""Simulating a recording again, and finding the first tick that comes out differently."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from guard3d.errors import Guard3DError
from guard3d.game.controls import Controls
from guard3d.recording import schema
from guard3d.recording.capture import Camera, Developer, Values
from guard3d.recording.codec import decode, decode_edit
from guard3d.recording.moment import Cast, Columns, Moment, RecordedGuard
from guard3d.recording.recording import Recording, Take
from guard3d.world.survey import COARSE_STEP, COLUMNS, MILLIMETRE

# A last bit that differs between two machines may tip the rounding by one step.
_SLACK, _COARSE_SLACK = 1.5 * MILLIMETRE, 1.5 * COARSE_STEP
_COARSE = "speed", "awareness", "attack_progress", "alert"
_GUARD_VALUES = (
    *("state", "last_rule", "facts", "position", "facing", "speed", "awareness", "attack_progress"),
    *("waypoint", "last_known_position", "goal", "time_unsensed"),
)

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


def first_difference(recording: Recording) -> Difference | None:
    takes = {take.first_tick: take for take in recording.takes}
    for span in recording.spans:
        events = defaultdict(list)
        for event in recording.events_in(span):
            events[event["tick"]].append(event)
        for tick in range(span.first_tick, span.first_tick + span.ticks):
            recorded = recording.moment(tick)
            scene = recording.scene(takes[tick].number) if tick in takes else None
            try:
                if scene is not None:
                    rerun = _Rerun(Camera(scene.build_game()), takes[tick])
                mismatch = rerun.check(recorded, events[tick])
            except Guard3DError as error:
                mismatch = "what the game was given", "accepted", f"refused ({error})"
            if mismatch is not None:
                return Difference(tick, recorded.time, *mismatch)
    return None


class _Rerun:
    """A fresh game, seen through the same camera as the recorded one."""

    def __init__(self, camera: Camera, take: Take) -> None:
        self._camera, self._take = camera, take
        self._developer = Developer(take.first_tick, take.first_time, take.entry.tick_rate)
        self._columns = Columns([schema.Column(name=n, count=c, step=s) for n, (c, s) in COLUMNS.items()])
        self._cast = Cast()
        self._compared: tuple[Cast | None, Cast | None] = None, None
        self._means_the_same = False

    def check(self, recorded: Moment, events: list[Values]) -> Mismatch | None:
        """Run the tick that led to a recorded moment, and compare the two."""
        simulated, new_events = self._step(recorded, events)
        old_events = [event for event in events if not _is_input(event)]
        return next(self._mismatches(recorded, simulated, old_events, new_events), None)

    def _step(self, recorded: Moment, events: list[Values]) -> tuple[Moment, list[Values]]:
        game, happened = self._camera.game, []
        if recorded.tick > self._take.first_tick:
            for event in filter(_is_input, events):
                if event["kind"] == "restart":
                    game.restart()
                elif event["kind"] == "edit":
                    game.apply(decode_edit(event.get("edit")))
            happened = game.step(decode(Controls | None, recorded.game.controls))
        block = self._developer.develop([self._camera.shoot(None, happened)])
        for change in block.cast_changes:
            self._cast = self._cast.after(schema.CastChange.model_validate(change))
        tick = schema.Tick.model_validate(block.ticks[0])
        assert tick.switches is not None  # as in the first tick of any block
        measures = recorded.tick_rate, block.guards[0], self._columns, self._camera.origin
        moment = Moment(recorded.tick, recorded.time, tick, tick.switches, self._cast, *measures)
        return moment, block.happenings

    def _mismatches(
        self, old: Moment, new: Moment, old_events: list[Values], new_events: list[Values]
    ) -> Iterator[Mismatch]:
        """Causes before their effects, roughly: the set-up, the player, the guards, then the score."""
        if self._compared[0] is not old.cast or self._compared[1] is not new.cast:
            yield from _cast_mismatches(old.cast, new.cast)
            self._compared, self._means_the_same = (old.cast, new.cast), _means_the_same(old, new)
        if old.player != new.player:
            yield from _compare("player", old.player and vars(old.player), new.player and vars(new.player))
        rows: Any = range(len(old.numbers))
        if self._means_the_same:
            rows = (old.numbers != new.numbers).any(axis=1).nonzero()[0]
        for row in rows:
            was, now = RecordedGuard(old, row), RecordedGuard(new, row)
            yield from _compare(f"guard {was.name!r}", _values(was), _values(now))
        for old_event, new_event in zip_longest(old_events, new_events):
            if old_event != new_event and next(_compare("", old_event, new_event), None):
                yield "an event", old_event, new_event
        if old.switches != new.switches:
            yield from _compare("level", vars(old.switches), vars(new.switches))
        for key in ("alert", "held", "outcome", "attempts"):
            yield from _compare(key, getattr(old.game, key), getattr(new.game, key), key)


def _is_input(event: Values) -> bool:
    return event["kind"] in ("edit", "scene") or (event["kind"] == "restart" and event.get("asked", False))


def _means_the_same(old: Moment, new: Moment) -> bool:
    """Whether equal numbers stand for equal guards, as they do within one release."""
    return (
        (old.cast.states, old.cast.rules, old.columns.places)
        == (new.cast.states, new.cast.rules, new.columns.places)
        and old.cast.setups.get("brain") == new.cast.setups.get("brain")
        and np.array_equal(old.origin, new.origin)
    )


def _cast_mismatches(old: Cast, new: Cast) -> Iterator[Mismatch]:
    for row, (old_name, new_name) in enumerate(zip_longest(old.names, new.names)):
        if old_name != new_name:
            yield f"guard number {row + 1}", old_name or "absent", new_name or "absent"
    for key, plain in (
        ("config", asdict),
        ("route", lambda route: list(map(vars, route))),
        ("route_mode", str),
    ):
        for name in old.names:
            if (was := old.setups[key][name]) != (now := new.setups[key][name]):
                yield from _compare(f"guard {name!r}: {key}", plain(was), plain(now))


def _values(guard: RecordedGuard) -> Values:
    values = {name: getattr(guard, name) for name in _GUARD_VALUES}
    values["last_rule"] = guard.last_rule and str(guard.last_rule)
    return {
        name: np.round(value, 4).tolist() if isinstance(value, np.ndarray | float) else value
        for name, value in values.items()
    }


def _compare(what: str, old: Any, new: Any, key: str = "") -> Iterator[Mismatch]:
    """Keys that only the new value has are passed over: a later release may tell more."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old:
            yield from _compare(f"{what}: {name}", old[name], new.get(name), name)
    elif isinstance(old, list | tuple) and isinstance(new, list | tuple) and len(old) == len(new):
        if any(next(_compare(what, was, now, key), None) for was, now in zip(old, new, strict=True)):
            yield what, old, new
    elif isinstance(old, float) and isinstance(new, float):
        if abs(old - new) > (_COARSE_SLACK if key in _COARSE else _SLACK):
            yield what, old, new
    elif old != new:
        yield what, old, new
