"""Takes and blocks, into a recording's file. It runs in a thread of its own, and touches no live game."""

from pathlib import Path
from typing import Any

from guard3d.frame.frame import LISTS
from guard3d.recording import schema
from guard3d.recording.archive import Draft
from guard3d.recording.encoding import Sample, TakeEncoder
from guard3d.recording.packing import columns_of, pack_mesh
from guard3d.scene.scene import Scene
from guard3d.version import __version__

WRITTEN_BY = f"guard3d {__version__}"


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
        first_time = self.seconds + 1 / self._takes[-1]["tick_rate"] if self._takes else 0.0
        self._encoder = TakeEncoder(self.ticks, first_time, tick_rate, origin)
        geometry = {"meshes": len(meshes), "routes": scene.geometry.routes, "things": scene.geometry.things}
        self._takes.append(dict(name=name, tick_rate=tick_rate, origin=origin, **geometry, blocks=[]))

    def write_block(self, samples: list[Sample]) -> None:
        """They all have one number of guards."""
        self._draft.add(self._encoder.encode(f"blocks/{self._blocks}", samples))
        guards = len(samples[0].world.tables["guards"].setups)
        self._takes[-1]["blocks"].append({"ticks": len(samples), "guards": guards})
        self.ticks, self._blocks = self.ticks + len(samples), self._blocks + 1
        self.seconds = self._encoder.time_of(self.ticks - 1)

    def finish(self, keep: bool, replace: bool) -> Path:
        try:
            return self._draft.publish(self._manifest(), replace) if keep else self._draft.path
        finally:
            self._draft.discard()

    def _manifest(self) -> schema.Manifest:
        lists = {name: columns_of(kind) for name, kind in LISTS.items()}
        takes = [schema.TakeEntry(**take) for take in self._takes if take["blocks"]]
        columns = lists.pop("guards")
        return schema.Manifest(written_by=WRITTEN_BY, columns=columns, lists=lists, takes=takes)
