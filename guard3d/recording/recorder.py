"""Writing down a game as it is played."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, Self

from guard3d.checks import as_instance
from guard3d.errors import Guard3DError
from guard3d.formats.files import FilePath, as_path
from guard3d.frame.frame import LISTS
from guard3d.game.controls import Controls
from guard3d.game.game import Game
from guard3d.geometry.mesh import middle_of
from guard3d.recording import schema
from guard3d.recording.codec import encode_edit
from guard3d.recording.encoding import Sample, take_sample
from guard3d.recording.writer import Writer
from guard3d.signals import exit_on_signals
from guard3d.world.edits import Edit
from guard3d.world.events import Event


def record(game: Game, path: FilePath) -> "Recorder":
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

    def __init__(self, path: FilePath) -> None:
        self.path = as_path(path)  # after the block, where the recording is
        self.on_stop: Callable[[str], object] | None = None  # told at once if recording cannot go on
        self._writer = Writer(self.path)
        self._thread = ThreadPoolExecutor(1, "guard3d-recorder")
        self._job: Future[None] | None = None
        self._game: Game | None = None
        self._samples: list[Sample] = []
        self._tables: object = None  # of the last sample
        self._guards = self._most_rows = self._room = 0  # of those samples; `_room` is in ticks
        self._inputs: list[dict[str, Any]] = []  # edits and restarts since the last sample
        self._ticks = self._guard_ticks = 0
        self._problem: str | None = None
        self._has_failed = False  # to write
        self._signals = ExitStack()

    def follow(self, game: Game) -> None:
        """Record this game from now on, as after a reload. It must not have been stepped yet."""
        _check_is_fresh(game)
        self._let_go()
        if self._problem is None:
            self._game = game
            game.listeners.append(self)
            name = game.scene.name.encode(errors="replace").decode()  # a file's name need not be valid text
            origin = middle_of(game.world.level.vertices).tolist()
            self._submit(self._writer.begin_take, game.scene, name, round(1 / game.world.dt, 9), origin)
            self._inputs = [{"kind": "scene", "guard": None, "name": name}]
            self.stepped(None, [])

    def check_room(self, seconds: float) -> None:
        """Refuse now what would not fit, and not when the recording is full."""
        if self._game is not None:
            world = self._game.world
            if round(seconds / world.dt) > (ticks := self._ticks_left(len(world.guards))):
                raise Guard3DError(
                    f"{self.path}: a recording of {len(world.guards):,} guards holds at most "
                    f"{int(ticks * world.dt):,} s; record fewer seconds"
                )

    def stepped(self, controls: Controls | None, events: list[Event]) -> None:
        inputs, self._inputs, game = self._inputs, [], self._game
        if game is None or self._problem is not None:
            return
        sample = take_sample(game, controls, inputs, events)
        if sample.world.tables is not self._tables or len(self._samples) >= self._room:
            self._make_room(sample)
        if self._ticks_left(self._guards) < 1:
            limits = f"{schema.MAX_TICKS:,} ticks or {schema.MAX_GUARD_TICKS:,} guards x ticks"
            return self._stop(f"{self.path}: the recording is full, at {limits}")
        self._samples.append(sample)
        self._ticks, self._guard_ticks = self._ticks + 1, self._guard_ticks + self._guards

    def edited(self, edit: Edit) -> None:
        self._inputs.append({"kind": "edit", "guard": None, "edit": encode_edit(edit)})

    def restarted(self) -> None:
        self._inputs.append({"kind": "restart", "guard": None, "asked": True})

    def __enter__(self) -> Self:
        self._signals.enter_context(exit_on_signals())
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        """A run that failed takes no earlier recording's place: it is kept beside it."""
        writer = self._writer
        with self._signals, self._thread:
            self._let_go()
            self._wait()
            has_run = writer.ticks > (error is not None)
            replace = not (isinstance(error, Exception) or self._has_failed)
            self.path = self._thread.submit(writer.finish, has_run, replace).result()
        if self._problem is not None and error is None:
            kept = f"the first {writer.seconds:,.1f} s are kept in {self.path}" if has_run else "none is kept"
            raise Guard3DError(f"{self._problem}; {kept}")

    def _make_room(self, sample: Sample) -> None:
        """Begin another block if this one is full, or has another number of guards."""
        self._tables = tables = sample.world.tables
        guards = len(tables["guards"].setups)
        rows = max(1, *(len(tables[name].setups) for name, kind in LISTS.items() if kind.readings))
        most_ticks = min(schema.MOST_BLOCK_TICKS, schema.MOST_BLOCK_ROWS // max(rows, self._most_rows))
        if guards != self._guards or len(self._samples) >= most_ticks:
            self._flush()
        self._guards, self._most_rows = guards, max(rows, self._most_rows if self._samples else 0)
        self._room = min(schema.MOST_BLOCK_TICKS, schema.MOST_BLOCK_ROWS // self._most_rows)

    def _ticks_left(self, guards: int) -> int:
        return min(
            schema.MAX_TICKS - self._ticks, (schema.MAX_GUARD_TICKS - self._guard_ticks) // max(guards, 1)
        )

    def _let_go(self) -> None:
        game, self._game = self._game, None
        if game is not None:
            game.listeners = [each for each in game.listeners if each is not self]
            self._flush()

    def _flush(self) -> None:
        if self._samples:
            self._wait()  # first, since Ctrl-C is likeliest to come here
            samples, self._samples = self._samples, []
            self._submit(self._writer.write_block, samples)

    def _submit(self, work: Callable[..., None], *arguments: Any) -> None:
        self._wait()
        if not self._has_failed:
            self._job = self._thread.submit(work, *arguments)

    def _wait(self) -> None:
        try:
            if self._job is not None:
                self._job.result()
        except Exception as error:  # whatever it was, the blocks before it are kept
            self._has_failed = True
            self._stop(str(error))
        self._job = None

    def _stop(self, problem: str) -> None:
        if self._problem is None:
            self._problem = problem
            if self.on_stop is not None:
                self.on_stop(problem)


def _check_is_fresh(game: Game) -> None:
    if as_instance(game, "game", Game).world.tick:
        raise Guard3DError("a recording starts with its game: call record before the first step")
