"""From frames to the members of a recording. It runs in a thread of its own, and touches no live game."""

from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_json

from guard3d.frame.frame import LISTS, Frame
from guard3d.frame.table import RowTable
from guard3d.game.state import GameState
from guard3d.recording import schema
from guard3d.recording.archive import Draft
from guard3d.recording.packing import columns_of, pack_mesh, pack_steps, to_steps
from guard3d.recording.setups import setup_change
from guard3d.scene.scene import Scene
from guard3d.version import __version__


class Sample(NamedTuple):
    """All that is recorded of one tick."""

    frame: Frame
    game: GameState
    events: list[dict[str, Any]]


class Writer:
    """`ticks` and `seconds` cover only what is safely written."""

    def __init__(self, path: Path) -> None:
        self._draft = Draft(path)
        self.ticks, self.seconds = 0, 0.0
        self._takes: list[dict[str, Any]] = []
        self._blocks = 0

    def begin_take(self, scene: Scene, name: str, tick_rate: float, origin: list[float]) -> None:
        folder, meshes = f"scenes/{len(self._takes)}", scene.geometry.meshes
        members = {f"{folder}/scene.toml": scene.text.encode()}
        for number, mesh in enumerate(meshes):
            members[f"{folder}/{number}.vertices"], members[f"{folder}/{number}.triangles"] = pack_mesh(mesh)
        self._draft.add(members)
        self._first_tick = self.ticks
        self._first_time = self.seconds + 1 / self._takes[-1]["tick_rate"] if self._takes else 0.0
        self._tables = dict.fromkeys(LISTS, RowTable((), {}, {}))  # those of the last tick
        geometry = {"meshes": len(meshes), "routes": scene.geometry.routes}
        self._takes.append(dict(name=name, tick_rate=tick_rate, origin=origin, **geometry, blocks=[]))

    def write_block(self, samples: list[Sample]) -> None:
        """Each list with columns has one length throughout them."""
        folder, take = f"blocks/{self._blocks}", self._takes[-1]
        ticks, events, parts, switches = [], [], None, None
        for tick, sample in enumerate(samples, self.ticks):
            time = self._first_time + (tick - self._first_tick) / take["tick_rate"]
            events += [event | {"tick": tick, "time": round(time, 6)} for event in sample.events]
            ticks.append(_tick_entry(sample))
            if sample.frame.tables["parts"].setups is not parts:
                parts = sample.frame.tables["parts"].setups
                if (now := schema.Switches.of(parts)) != switches:
                    ticks[-1]["switches"] = switches = now
        texts, members = {f"{folder}/ticks.json": ticks, f"{folder}/events.json": events}, {}
        for name, declared in LISTS.items():
            tables = [sample.frame.tables[name] for sample in samples]
            pairs = zip([self._tables[name], *tables], tables, strict=False)
            changes = enumerate((setup_change(declared.kind, *pair) for pair in pairs), self.ticks)
            texts[schema.setups_member(folder, name)] = [{"tick": t} | each for t, each in changes if each]
            if declared.kind.readings:
                members[f"{folder}/{name}.zst"] = pack_steps(to_steps(declared.kind, tables, take["origin"]))
        self._draft.add({name: to_json(values) for name, values in texts.items() if values} | members)
        take["blocks"].append({"ticks": len(samples), "guards": len(samples[0].frame.guards)})
        self.ticks, self.seconds, self._blocks = self.ticks + len(samples), time, self._blocks + 1
        self._tables = samples[-1].frame.tables

    def finish(self, keep: bool, replace: bool) -> Path:
        try:
            return self._draft.publish(self._manifest(), replace) if keep else self._draft.path
        finally:
            self._draft.discard()

    def _manifest(self) -> schema.Manifest:
        lists = {name: columns_of(declared.kind) for name, declared in LISTS.items()}
        takes = [schema.TakeEntry(**take) for take in self._takes if take["blocks"]]
        columns = lists.pop("guards")
        return schema.Manifest(written_by=f"guard3d {__version__}", columns=columns, lists=lists, takes=takes)


def _tick_entry(sample: Sample) -> dict[str, Any]:
    frame, game = sample.frame, sample.game
    entry = _rounded(vars(game))
    if game.player is not None:
        entry["player"] = _rounded(vars(game.player))
    since = frame.time - 1.5 / frame.tick_rate  # this tick heard those made at the time of the one before
    for noise in takewhile(lambda noise: noise.time > since, reversed(frame.noises)):
        if noise.time < frame.time:
            heard = _rounded({"position": noise.position, "loudness": noise.loudness})
            entry.setdefault("noises", []).append(heard)
    return entry


def _rounded(values: dict[str, Any]) -> dict[str, Any]:
    """Numbers and vectors to a thousandth. What is nested stays exact, as the controls must."""
    rounded = values.copy()
    for key, value in values.items():
        if type(value) is float:
            rounded[key] = round(value * 1000) / 1000
        elif type(value) is tuple:
            rounded[key] = [round(part * 1000) / 1000 for part in value]
    return rounded
