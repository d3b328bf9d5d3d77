"""A recording, open for reading. Blocks of ticks are unpacked as they are asked for."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from guard3d.arrays import Ints
from guard3d.checks import as_number
from guard3d.errors import Guard3DError
from guard3d.formats.files import as_path
from guard3d.recording import schema
from guard3d.recording.archive import Archive
from guard3d.recording.codec import decode_edit
from guard3d.recording.moment import Cast, Columns, Moment
from guard3d.recording.packing import unpack_guards, unpack_mesh
from guard3d.scene.geometry import Geometry
from guard3d.scene.scene import Scene

if TYPE_CHECKING:
    from guard3d.recording.verifying import Difference

# The columns of format 1, by how many numbers each has. A later file may have more.
_NEEDED = {
    1: "speed state rule awareness attack_progress ticks_unsensed waypoint has_last_known has_goal",
    2: "facts",
    3: "position facing last_known goal",
}
_FIRST_TICK = attrgetter("first_tick")


def load_recording(path: str | os.PathLike[str]) -> "Recording":
    """Open a recording. It needs none of its scene's files."""
    archive = Archive(as_path(path))
    try:
        return Recording(archive)
    except BaseException:
        archive.close()  # on Windows, an open file cannot be replaced
        raise


class Take(NamedTuple):
    """The ticks of one scene. The first shows it as it was built."""

    number: int
    entry: schema.TakeEntry
    first_tick: int
    first_time: float
    ticks: int

    def time_of(self, tick: int) -> float:
        return self.first_time + (tick - self.first_tick) / self.entry.tick_rate


class Span(NamedTuple):
    """Where a block lies."""

    folder: str
    first_tick: int
    ticks: int
    guards: int


class Recording:
    """Ticks run from 0, the scene as it was built, to `last_tick`. A reload takes up one."""

    def __init__(self, archive: Archive) -> None:
        self._archive, manifest = archive, archive.read_manifest()
        self.path, self.written_by = archive.path, manifest.written_by
        self._columns = Columns(manifest.columns)
        self.takes: list[Take] = []
        self.spans: list[Span] = []
        tick, time = 0, 0.0
        for number, entry in enumerate(manifest.takes):
            self.takes.append(Take(number, entry, tick, time, sum(block.ticks for block in entry.blocks)))
            for block in entry.blocks:
                self.spans.append(Span(f"blocks/{len(self.spans)}", tick, block.ticks, block.guards))
                tick += block.ticks
            time = self.takes[-1].time_of(tick)
        self.last_tick = tick - 1
        self.seconds = self.takes[-1].time_of(self.last_tick)
        self._check_manifest(manifest)
        self._cast_changes = [
            change for span in self.spans for change in self._optional(span, "cast", schema.CastChange)
        ]
        self._cast_from = self._cast_until = 0  # `_cast` is what these changes add up to
        self._cast = Cast()
        self._ticks_in = lru_cache(8)(self._read_ticks)
        self._guards_in = lru_cache(2)(self._read_guards)

    def __repr__(self) -> str:
        return f"<Recording of {self.takes[0].entry.name!r}, {self.seconds:.2f} s>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._archive.close()

    def at(self, seconds: float) -> Moment:
        """The game as it was at a time."""
        return self.moment(self.tick_at(as_number(seconds, "seconds", 0, round(self.seconds + 5e-3, 2))))

    def moment(self, tick: int) -> Moment:
        """The game as it was at the end of a tick."""
        tick = int(as_number(tick, "tick", 0, self.last_tick))
        take, span = self.take_of(tick), self._span_of(tick)
        ticks, cast = self._ticks_in(span)[: tick - span.first_tick + 1], self._cast_at(take, tick)
        switches = next(each.switches for each in reversed(ticks) if each.switches is not None)
        numbers = self._guards_in(span)[tick - span.first_tick]
        origin, rate = np.array(take.entry.origin), take.entry.tick_rate
        moment = Moment(
            tick, take.time_of(tick), ticks[-1], switches, cast, rate, numbers, self._columns, origin
        )
        with self._archive.blaming(f"tick {tick}"):
            _check_guards(moment)
        return moment

    def events(self, kind: str | None = None) -> Iterator[dict[str, Any]]:
        """What happened, as `simulate --json` prints it, with each `tick`. Edits and reloads are here too."""
        for span in self.spans:
            yield from (event for event in self.events_in(span) if kind in (None, event["kind"]))

    def first_difference(self) -> "Difference | None":
        """Simulate it again from its scene and inputs. None means that every tick came out the same."""
        from guard3d.recording.verifying import first_difference

        return first_difference(self)

    def scene(self, take: int = 0) -> Scene:
        """The scene that was played, or the one after so many reloads."""
        take = int(as_number(take, "take", 0, len(self.takes) - 1))
        archive, entry, folder = self._archive, self.takes[take].entry, f"scenes/{take}"
        text = archive.read(f"{folder}/scene.toml")
        packed = [
            (archive.read(f"{folder}/{number}.vertices"), archive.read(f"{folder}/{number}.triangles"))
            for number in range(entry.meshes)
        ]
        with archive.blaming(folder):
            geometry = Geometry(tuple(unpack_mesh(*mesh) for mesh in packed), entry.routes)
            return Scene(text.decode(), geometry=geometry, name=entry.name)

    def tick_at(self, seconds: float) -> int:
        """The tick nearest a time."""
        take = self.takes[max(bisect_right(self.takes, seconds + 1e-9, key=attrgetter("first_time")) - 1, 0)]
        ticks_in = round((seconds - take.first_time) * take.entry.tick_rate)
        return min(max(take.first_tick + ticks_in, 0), self.last_tick)

    def take_of(self, tick: int) -> Take:
        return self.takes[bisect_right(self.takes, tick, key=_FIRST_TICK) - 1]

    def game_at(self, tick: int) -> schema.Tick:
        """A moment's `game`, without the cost of unpacking its guards."""
        span = self._span_of(tick)
        return self._ticks_in(span)[tick - span.first_tick]

    def events_in(self, span: Span) -> list[dict[str, Any]]:
        events = self._optional(span, "events", schema.Happening)
        for event in events:
            if event.kind == "edit":  # one that this release does not know can still be listed
                with self._archive.blaming(f"the edit in tick {event.tick}"), suppress(Guard3DError):
                    decode_edit(event.edit)
        return [event.model_dump(mode="json", by_alias=True, exclude_unset=True) for event in events]

    def _span_of(self, tick: int) -> Span:
        return self.spans[bisect_right(self.spans, tick, key=_FIRST_TICK) - 1]

    def _cast_at(self, take: Take, tick: int) -> Cast:
        """Going on from the last tick asked for is cheap. Going back adds the changes up afresh."""
        first, until = (
            bisect_right(self._cast_changes, each, key=attrgetter("tick"))
            for each in (take.first_tick - 1, tick)
        )
        is_onward = first == self._cast_from and until >= self._cast_until
        cast, done = (self._cast, self._cast_until) if is_onward else (Cast(), first)
        for change in self._cast_changes[done:until]:
            with self._archive.blaming(f"the guards' set-up in tick {change.tick}"):
                cast = cast.after(change)
        self._cast, self._cast_from, self._cast_until = cast, first, until
        return cast

    def _optional(self, span: Span, part: str, kind: Any) -> list[Any]:
        name = f"{span.folder}/{part}.json"
        return self._archive.parse(name, list[kind]) if name in self._archive else []

    def _read_ticks(self, span: Span) -> list[schema.Tick]:
        ticks = self._archive.parse(name := f"{span.folder}/ticks.json", list[schema.Tick])
        with self._archive.blaming(name):
            if len(ticks) != span.ticks or ticks[0].switches is None:
                raise Guard3DError(f"it does not hold {span.ticks} whole ticks")
        return ticks

    def _read_guards(self, span: Span) -> Ints:
        packed = self._archive.read(name := f"{span.folder}/guards.zst")
        with self._archive.blaming(name):
            return unpack_guards(packed, span.ticks, span.guards, self._columns.width)

    def _check_manifest(self, manifest: schema.Manifest) -> None:
        counts = {column.name: column.count for column in manifest.columns}
        with self._archive.blaming(schema.MANIFEST):
            if any(counts.get(name) != count for count, names in _NEEDED.items() for name in names.split()):
                raise Guard3DError("a column is missing")
            if any(span.ticks * span.guards > schema.MOST_BLOCK_ROWS for span in self.spans):
                raise Guard3DError("a block is larger than any that guard3d writes")
            if absent := [span for span in self.spans if f"{span.folder}/ticks.json" not in self._archive]:
                raise Guard3DError(f"it lists {absent[0].folder}, which is missing")


def _check_guards(moment: Moment) -> None:
    cast = moment.cast
    if len(cast.names) != len(moment.numbers):
        raise Guard3DError("it has more guards or fewer than are named")
    for column, least, named in ("state", 0, cast.states), ("rule", -1, cast.rules):
        values = moment.read(column)
        if values.dtype.kind != "i" or ((values < least) | (values >= len(named))).any():
            raise Guard3DError(f"a guard's {column} has no name")
