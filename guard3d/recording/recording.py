"""A recording, open for reading. Blocks of ticks are unpacked as they are asked for."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import zip_longest
from operator import attrgetter
from types import SimpleNamespace
from typing import Any, NamedTuple, Self

import numpy as np

from guard3d.checks import as_number
from guard3d.errors import Guard3DError
from guard3d.formats.files import FilePath, as_path
from guard3d.frame.frame import LISTS
from guard3d.frame.table import Label, Lazy, RowTable
from guard3d.game.state import PlayerState
from guard3d.level.level import Level
from guard3d.recording import schema
from guard3d.recording.archive import Archive
from guard3d.recording.codec import decode_edit
from guard3d.recording.encoding import TakeEncoder
from guard3d.recording.moment import Moment
from guard3d.recording.packing import Steps, columns_of, from_steps, unpack_mesh, unpack_steps
from guard3d.recording.setups import SetupLog
from guard3d.recording.verify import Difference, Rerun
from guard3d.recording.writer import WRITTEN_BY
from guard3d.scene.geometry import Geometry
from guard3d.scene.scene import Scene
from guard3d.sense.sounds import Noise
from guard3d.settings import REQUIRED

_FIRST_TICK = attrgetter("first_tick")
_NO_STEPS = np.zeros((0, 4 * schema.MOST_COLUMNS), np.int32)


def load_recording(path: FilePath) -> "Recording":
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

    def time_of(self, tick: int) -> float:
        return self.first_time + (tick - self.first_tick) / self.entry.tick_rate


class Block(NamedTuple):
    folder: str
    first_tick: int
    ticks: int


class Recording:
    """Ticks run from 0, the scene as it was built, to `last_tick`. A reload takes up one."""

    def __init__(self, archive: Archive) -> None:
        self._archive, manifest = archive, archive.read_manifest()
        self.path, self.written_by = archive.path, manifest.written_by
        self.takes: list[Take] = []
        self.blocks: list[Block] = []
        tick, time = 0, 0.0
        for number, entry in enumerate(manifest.takes):
            self.takes.append(Take(number, entry, tick, time))
            for block in entry.blocks:
                self.blocks.append(Block(folder := f"blocks/{len(self.blocks)}", tick, block.ticks))
                if (
                    f"{folder}/ticks.json" not in archive
                    or block.ticks * block.guards > schema.MOST_BLOCK_ROWS
                ):
                    raise archive.damage(folder, "it is missing, or larger than any that guard3d writes")
                tick += block.ticks
            time = self.takes[-1].time_of(tick)
        self.last_tick = tick - 1
        self.seconds = self.takes[-1].time_of(self.last_tick)
        self._columns = {"guards": manifest.columns} | {k: v for k, v in manifest.lists.items() if k in LISTS}
        self._setups = {name: self._read_setups(name) for name in self._columns}
        self._ticks_in = lru_cache(8)(self._read_ticks)
        self._steps_in = lru_cache(2 * len(LISTS))(self._read_steps)
        self._level_of = lru_cache(1)(lambda take: self.scene(take).build_level())
        self._level_shows: object = None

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
        take, block = self.take_of(tick), self._block_of(tick)
        ticks = self._ticks_in(block)[: tick - block.first_tick + 1]
        switches = next(each.switches for each in reversed(ticks) if each.switches is not None)
        found = dict.fromkeys(LISTS, RowTable())
        if "targets" not in self._columns and ticks[-1].player is not None:
            found["targets"] = _as_only_target(ticks[-1].player)
        found |= {name: self._table(name, take, block, tick) for name in self._columns}
        tables = Lazy(found, found.__getitem__)
        time, rate = take.time_of(tick), take.entry.tick_rate
        return Moment(tick, time, rate, tables, ticks[-1], switches, self._level_at, self._noises_at)

    def events(self, kind: str | None = None) -> Iterator[dict[str, Any]]:
        """What happened, as `simulate --json` prints it, with each `tick`. Edits and reloads are here too."""
        for block in self.blocks:
            yield from (event for event in self._read_events(block) if kind in (None, event["kind"]))

    def first_difference(self) -> Difference | None:
        """Simulate it again from its scene and inputs. None means that every tick came out the same."""
        for block in self.blocks:
            take = self.take_of(block.first_tick)
            if block.first_tick == take.first_tick:
                encoder = TakeEncoder(
                    take.first_tick, take.first_time, take.entry.tick_rate, take.entry.origin
                )
                rerun = Rerun(self.scene(take.number), list(self._columns))
            ticks, events = range(block.first_tick, block.first_tick + block.ticks), defaultdict(list)
            for event in self._read_events(block):
                events[event["tick"]].append(event)
            inputs = self._read_list(f"{block.folder}/ticks.json", schema.TickInput)
            samples, refusal = rerun.run(zip(inputs, map(events.__getitem__, ticks), strict=False))
            if len(samples) == block.ticks and self._holds(block, encoder.encode(block.folder, samples)):
                continue  # the same bytes, so there is no need to look at each value
            for tick, sample in zip_longest(ticks, samples):
                moment = self.moment(tick)
                if sample is None:
                    return Difference(tick, moment.time, "what the game was given", "accepted", refusal)
                if difference := rerun.compare(moment, events[tick], sample):
                    return difference
        return None

    @property
    def is_from_this_release(self) -> bool:
        """If not, its guards may have followed other rules, and it need not verify."""
        columns = {name: columns_of(kind) for name, kind in LISTS.items()}
        return self.written_by == WRITTEN_BY and self._columns == columns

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
            geometry = Geometry(tuple(unpack_mesh(*mesh) for mesh in packed), entry.routes, entry.things)
            return Scene(text.decode(), geometry=geometry, name=entry.name)

    def tick_at(self, seconds: float) -> int:
        """The tick nearest a time."""
        take = self.takes[max(bisect_right(self.takes, seconds + 1e-9, key=attrgetter("first_time")) - 1, 0)]
        ticks_in = round((seconds - take.first_time) * take.entry.tick_rate)
        return min(max(take.first_tick + ticks_in, 0), self.last_tick)

    def take_of(self, tick: int) -> Take:
        return self.takes[bisect_right(self.takes, tick, key=_FIRST_TICK) - 1]

    def _block_of(self, tick: int) -> Block:
        return self.blocks[bisect_right(self.blocks, tick, key=_FIRST_TICK) - 1]

    # The parts of a moment

    def _table(self, name: str, take: Take, block: Block, tick: int) -> RowTable:
        with self._archive.blaming(f"the {name} in tick {tick}"):
            setups, labels = self._setups[name].at(take.first_tick, tick)
        if not (LISTS[name].readings and setups):
            return RowTable(
                setups, labels, from_steps(LISTS[name], self._columns[name], _NO_STEPS, np.zeros(3))
            )
        steps = self._steps_in(name, take.number, block)[tick - block.first_tick, : len(setups)]
        columns = from_steps(LISTS[name], self._columns[name], steps, np.array(take.entry.origin))
        for key, reading in LISTS[name].readings.items():
            if key not in columns.names and reading.default is REQUIRED:
                raise self._archive.damage(schema.MANIFEST, f"the column {reading.stored_as} is missing")
            if (
                key in columns.names
                and isinstance(reading, Label)
                and not reading.is_sound(columns[key], labels)
            ):
                raise self._archive.damage(f"the {name} in tick {tick}", f"a {reading.stored_as} has no name")
        return RowTable(setups, labels, columns)

    def _level_at(self, moment: Moment) -> Level:
        level, switches = self._level_of(self.take_of(moment.tick).number), moment.switches
        light = moment.light[0].ambient if len(moment.light) else None
        if self._level_shows != (shown := (level, moment.tables["parts"].setups, switches, light)):
            if "parts" in self._columns:
                with self._archive.blaming(f"the parts in tick {moment.tick}"):
                    level.part_entries = shown[1]
            else:  # release 0.1.0 recorded only these
                for door, *state in zip(
                    level.doors, switches.doors_open, switches.doors_locked, strict=False
                ):
                    door.is_open, door.locked = state
                for lamp, on in zip(level.lamps, switches.lamps_on, strict=False):
                    lamp.on = on
            if light is not None:
                with self._archive.blaming(f"the light in tick {moment.tick}"):
                    level.ambient_light = light
            self._level_shows = shown
        return level

    def _noises_at(self, now: int) -> list[Noise]:
        take, noises = self.take_of(now), []
        for tick in range(max(now - int(take.entry.tick_rate), take.first_tick) + 1, now + 1):
            block = self._block_of(tick)
            for noise in self._ticks_in(block)[tick - block.first_tick].noises:
                noises.append(Noise(noise.position, noise.loudness, take.time_of(tick - 1), 0))
        return noises

    # Members

    def _holds(self, block: Block, members: dict[str, bytes]) -> bool:
        """Whether a block is those members, byte for byte."""
        lists = [schema.setups_member(block.folder, name) for name in LISTS]
        names = {*members, *lists, f"{block.folder}/events.json"}
        stored = {name: self._archive.read(name) for name in names if name in self._archive}
        return stored == members and self.is_from_this_release

    def _read_list(self, member: str, kind: Any) -> list[Any]:
        return self._archive.parse(member, list[kind]) if member in self._archive else []

    def _read_setups(self, name: str) -> SetupLog:
        members = (schema.setups_member(block.folder, name) for block in self.blocks)
        changes = [change for member in members for change in self._read_list(member, schema.SetupChange)]
        return SetupLog(LISTS[name], changes)

    def _read_events(self, block: Block) -> list[dict[str, Any]]:
        events = self._read_list(f"{block.folder}/events.json", schema.EventEntry)
        for event in events:
            if event.kind == "edit":  # one that this release does not know can still be listed
                with self._archive.blaming(f"the edit in tick {event.tick}"), suppress(Guard3DError):
                    decode_edit(event.edit)
        return [event.model_dump(mode="json", by_alias=True, exclude_unset=True) for event in events]

    def _read_ticks(self, block: Block) -> list[schema.Tick]:
        ticks = self._read_list(member := f"{block.folder}/ticks.json", schema.Tick)
        if len(ticks) != block.ticks or ticks[0].switches is None:
            raise self._archive.damage(member, f"it does not hold {block.ticks} whole ticks")
        return ticks

    def _read_steps(self, name: str, take: int, block: Block) -> Steps:
        ticks = range(block.first_tick, block.first_tick + block.ticks)
        rows = self._setups[name].most_rows(self.takes[take].first_tick, ticks)
        packed = self._archive.read(member := f"{block.folder}/{name}.zst")
        with self._archive.blaming(member):
            return unpack_steps(packed, block.ticks, rows, sum(each.count for each in self._columns[name]))


def _as_only_target(player: PlayerState) -> RowTable:
    """Release 0.1.0 recorded the player, and no list of targets."""
    columns = {key: np.array([getattr(player, key)]) for key in ("position", "crouching", "hidden")}
    return RowTable([SimpleNamespace(name="player")], {}, Lazy(columns, columns.__getitem__))
