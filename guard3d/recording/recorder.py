"""Writing down a game as it is played."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from pydantic_core import to_json

from guard3d.checks import as_instance
from guard3d.errors import Guard3DError
from guard3d.formats.files import as_path
from guard3d.game.controls import Controls
from guard3d.game.game import Game
from guard3d.recording import schema
from guard3d.recording.archive import Draft
from guard3d.recording.capture import Camera, Developer, Shot
from guard3d.recording.codec import encode_edit
from guard3d.recording.packing import pack_guards, pack_mesh
from guard3d.scene.scene import Scene
from guard3d.signals import exit_on_signals
from guard3d.version import __version__
from guard3d.world.edits import Edit
from guard3d.world.events import Event
from guard3d.world.survey import COLUMNS


def record(game: Game, path: str | os.PathLike[str]) -> "Recorder":
    """Record a game from its start: `with record(game, "chase.g3d"):`, and step it inside."""
    _check_is_fresh(game)
    recorder = Recorder(path)
    recorder.follow(game)
    return recorder


class Recorder:
    """A game's listener. Use it in a `with` block: the file takes its name when that ends, in any way.

    Blocks of ticks are packed and written by another thread. So a frame does not wait for the disk, and
    Ctrl-C never lands in the middle of a write.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = as_path(path)  # after the block, where the recording is
        self.on_stop: Callable[[str], object] | None = None  # told at once if recording cannot go on
        self._writer = _Writer(Draft(self.path))
        self._thread = ThreadPoolExecutor(1, "guard3d-recorder")
        self._job: Future[None] | None = None
        self._camera: Camera | None = None
        self._shots: list[Shot] = []
        self._ticks = self._guard_ticks = 0
        self._problem: str | None = None
        self._signals = ExitStack()

    def follow(self, game: Game) -> None:
        """Record this game from now on, as after a reload. It must not have been stepped yet."""
        _check_is_fresh(game)
        self._let_go()
        if self._problem is None:
            self._camera = camera = Camera(game)
            game.listeners.append(self)
            self._hand_over(self._writer.begin_take, game.scene, 1 / game.world.dt, camera.origin.tolist())
            camera.asked.append({"kind": "scene", "guard": None, "name": _name_of(game.scene)})
            self._keep(camera.shoot(None, []))

    def check_room(self, seconds: float) -> None:
        """Refuse now what would not fit, and not when the recording is full."""
        if self._camera is not None:
            world = self._camera.game.world
            ticks = min(
                schema.MAX_TICKS - self._ticks,
                (schema.MAX_GUARD_TICKS - self._guard_ticks) // max(len(world.guards), 1),
            )
            if round(seconds / world.dt) > ticks:
                raise Guard3DError(
                    f"{self.path}: a recording of {len(world.guards):,} guards holds at most "
                    f"{int(ticks * world.dt):,} s; record fewer seconds"
                )

    def stepped(self, controls: Controls | None, events: list[Event]) -> None:
        if self._camera is not None and self._problem is None:
            self._keep(self._camera.shoot(controls, events))

    def edited(self, edit: Edit) -> None:
        if self._camera is not None and self._problem is None:
            self._camera.asked.append({"kind": "edit", "guard": None, "edit": encode_edit(edit)})

    def restarted(self) -> None:
        if self._camera is not None and self._problem is None:
            self._camera.asked.append({"kind": "restart", "guard": None, "asked": True})

    def __enter__(self) -> Self:
        self._signals.enter_context(exit_on_signals())
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        """A run that failed takes no earlier recording's place: it is kept beside it."""
        writer = self._writer
        self._let_go()
        self._wait()
        has_run = writer.ticks > (error is not None)
        replace = not (isinstance(error, Exception) or writer.has_failed)
        with self._signals, self._thread:
            self.path = self._thread.submit(writer.finish, has_run, replace).result()
        if self._problem is not None and error is None:
            kept = f"the first {writer.seconds:,.1f} s are kept in {self.path}" if has_run else "none is kept"
            raise Guard3DError(f"{self._problem}; {kept}")

    def _keep(self, shot: Shot) -> None:
        shots, guards = self._shots, len(shot.survey.readings)
        if self._ticks >= schema.MAX_TICKS or self._guard_ticks + guards > schema.MAX_GUARD_TICKS:
            self._stop(
                f"{self.path}: the recording is full, at {schema.MAX_TICKS:,} ticks "
                f"or {schema.MAX_GUARD_TICKS:,} guards x ticks"
            )
            return
        if shots and (
            len(shots) == schema.MOST_BLOCK_TICKS
            or (len(shots) + 1) * guards > schema.MOST_BLOCK_ROWS
            or guards != len(shots[0].survey.readings)
        ):
            self._flush()
        self._shots.append(shot)
        self._ticks, self._guard_ticks = self._ticks + 1, self._guard_ticks + guards

    def _let_go(self) -> None:
        camera, self._camera = self._camera, None
        if camera is not None:
            camera.game.listeners = [each for each in camera.game.listeners if each is not self]
            self._flush()

    def _flush(self) -> None:
        self._wait()  # first, since Ctrl-C is likeliest to come here
        shots, self._shots = self._shots, []
        if shots:
            self._hand_over(self._writer.write_block, shots)

    def _hand_over(self, work: Callable[..., None], *arguments: Any) -> None:
        self._wait()
        if not self._writer.has_failed:
            self._job = self._thread.submit(work, *arguments)

    def _wait(self) -> None:
        try:
            if self._job is not None:
                self._job.result()
        except Exception as error:  # whatever it was, the blocks before it are kept
            self._writer.has_failed = True
            self._stop(str(error))
        self._job = None

    def _stop(self, problem: str) -> None:
        if self._problem is None:
            self._problem = problem
            if self.on_stop is not None:
                self.on_stop(problem)


class _Writer:
    """The part that runs in the other thread. Its counts cover only what is safely written."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self.ticks, self.seconds, self.has_failed = 0, 0.0, False
        self._takes: list[dict[str, Any]] = []
        self._blocks = 0

    def begin_take(self, scene: Scene, tick_rate: float, origin: list[float]) -> None:
        folder, tick_rate = f"scenes/{len(self._takes)}", round(tick_rate, 9)
        members = {f"{folder}/scene.toml": scene.text.encode()}
        for number, mesh in enumerate(scene.geometry.meshes):
            members[f"{folder}/{number}.vertices"], members[f"{folder}/{number}.triangles"] = pack_mesh(mesh)
        self._draft.add(members)
        began = self.seconds + 1 / self._takes[-1]["tick_rate"] if self._takes else 0.0
        self._developer = Developer(self.ticks, began, tick_rate)
        geometry = {"meshes": len(scene.geometry.meshes), "routes": scene.geometry.routes}
        self._takes.append(
            dict(name=_name_of(scene), tick_rate=tick_rate, origin=origin, **geometry, blocks=[])
        )

    def write_block(self, shots: list[Shot]) -> None:
        block, folder, take = self._developer.develop(shots), f"blocks/{self._blocks}", self._takes[-1]
        parts = {"ticks": block.ticks, "events": block.happenings, "cast": block.cast_changes}
        members = {f"{folder}/{name}.json": _as_json(values) for name, values in parts.items() if values}
        self._draft.add(members | {f"{folder}/guards.zst": pack_guards(block.guards)})
        take["blocks"].append({"ticks": len(shots), "guards": block.guards.shape[1]})
        self.ticks, self.seconds = self._developer.tick, self._developer.time - 1 / take["tick_rate"]
        self._blocks += 1

    def finish(self, keep: bool, replace: bool) -> Path:
        try:
            return self._draft.publish(self._manifest(), replace) if keep else self._draft.path
        finally:
            self._draft.discard()

    def _manifest(self) -> schema.Manifest:
        columns = [{"name": name, "count": count, "step": step} for name, (count, step) in COLUMNS.items()]
        takes = [take for take in self._takes if take["blocks"]]
        values = {"written_by": f"guard3d {__version__}", "columns": columns, "takes": takes}
        return schema.Manifest.model_validate(values)


def _as_json(values: Any) -> bytes:
    return to_json(values, fallback=lambda value: value.tolist())  # an edit may hold numpy's numbers


def _check_is_fresh(game: Game) -> None:
    if as_instance(game, "game", Game).world.tick:
        raise Guard3DError("a recording starts with its game: call record before the first step")


def _name_of(scene: Scene) -> str:
    return scene.name.encode(errors="replace").decode()  # a file's name need not be valid text
