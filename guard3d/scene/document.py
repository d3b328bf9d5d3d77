"""A scene file that is open for editing: saved from the running world, and reloaded when it changes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from guard3d.atomic_write import write_file
from guard3d.errors import Guard3DError
from guard3d.scene.items import SceneItems
from guard3d.scene.loading import read_scene_text
from guard3d.scene.merging import Merge, Version, merge
from guard3d.scene.parsing import blaming
from guard3d.scene.rewriting import BYTE_ORDER_MARK
from guard3d.scene.saving import Written, with_meshes, write_changes
from guard3d.scene.scene import Scene
from guard3d.world.changes import Changes, Step

Stamp = tuple[int, int, int] | None


class SceneDocument:
    """Keeps a running world and its scene file in step, and loses neither side's edits.

    `on_reload` is a function that builds a world from the new scene and has it attached here, as
    `Inspector.set_world` does. It may raise Guard3DError before it changes anything. It is called when
    the file changes, and after an edit to what a running world cannot change, such as the goal.
    """

    def __init__(self, scene: Scene, on_reload: Callable[[Scene], None] | None = None) -> None:
        self.scene, self.on_reload = scene, on_reload
        self.error: str | None = None  # why the file, as it is now, is not what is running
        self._pending: tuple[Scene, Merge] | None = None
        self._items = SceneItems.of(scene.spec)  # of the scene as it was last read or saved
        self._running = scene, self._items  # what the world is built from, which may have unsaved edits
        self._stamps: list[Stamp] = []
        self._model_stamps = _stamps(scene.watched_files)

    @property
    def name(self) -> str:
        return self.scene.path.name if self.scene.path else f"{self.scene.name}.toml"

    @property
    def own_path(self) -> Path | None:
        """The file that Save writes to. None for a scene that is saved as a copy."""
        return None if self.scene.is_bundled or self.scene.is_model else self.scene.path

    @property
    def conflicts(self) -> list[str]:
        """What the file and the unsaved edits both changed. The reload waits for `resolve`."""
        return self._pending[1].conflicts if self._pending else []

    def attach(self, changes: Changes) -> None:
        """Follow the edits to a world that has just been built from the scene."""
        self._changes = changes
        scene, items = self._running
        changes.rebuild = self._rebuild
        items.give_to(changes, scene.spec)

    def poll(self) -> bool:
        """Reload if the file or one of its models has changed, keeping unsaved edits. True if it did."""
        if self.scene.path is None:
            return False
        earlier, self._stamps = self._stamps, _stamps([self.scene.path, *self.scene.watched_files])
        return self._stamps != earlier and self._read_file(self.scene.path)

    def resolve(self, keep_mine: bool) -> None:
        """Settle the conflicts one way, and reload. Edits that were in no conflict stay either way."""
        if self._pending is not None:
            scene = self._pending[0]
            items, merged = self._merge(scene)  # afresh: editing went on while the question stood
            self._reload(scene, items, merged.step(keep_mine))

    def save(self) -> str:
        """Write the unsaved changes, and say what was done. A bundled scene is saved as a copy."""
        path = self.own_path
        if path is None:
            return self.save_copy()
        with _saving():
            if path.exists():
                self._read_file(path)  # file times are too coarse to show every change
                if self.error or self._pending:
                    raise Guard3DError(f"{self.name} has changed too. Settle that first, or save a copy")
                if not self._changes:
                    return f"{self.name} has all your edits already"
            written = self._write()
            # It refuses what would not open.
            saved = self.scene.with_text(_as_read(written.text), path, self.scene.geometry)
            copy = write_file(path, written.text.encode())
        if copy == path:
            return self._adopt(saved, written, f"Saved {self.name}")
        message = f"Another program holds {self.name}. Saved a copy as {copy}"
        return self._adopt(saved.with_text(saved.text, copy, saved.geometry), written, message)

    def save_copy(self, suffix: str = "") -> str:
        """Write a new file, which is then the one that is open. No other file is touched."""
        with _saving():
            written = self._write()
            folder = self.scene.path.parent if self.scene.path and not self.scene.is_bundled else Path.cwd()
            text = written.text
            if self.scene.is_bundled:
                text = with_meshes(
                    text, self.scene.spec, [_copy_to(folder, file) for file in self.scene.files]
                )
            path = write_file(folder / f"{Path(self.name).stem}{suffix}.toml", text.encode(), replace=False)
            saved = self.scene.with_text(_as_read(text), path, self.scene.geometry)
        return self._adopt(saved, written, f"Saved a copy as {path}")

    def _write(self) -> Written:
        text = self.scene.text
        if self.own_path and self.own_path.is_file():
            as_it_is = self.own_path.read_bytes().decode(errors="replace")
            text = as_it_is if _as_read(as_it_is) == text else text  # with its own line endings
        return write_changes(text, self.scene, self._items, self._changes)

    def _adopt(self, saved: Scene, written: Written, message: str) -> str:
        self.scene, self._items = saved, written.items
        self._model_stamps = _stamps(saved.watched_files)
        self.error = self._pending = None
        self._changes.mark_saved(but=written.left_out)
        if written.left_out:
            names = ", ".join((change.before or {})["name"] for change in written.left_out[:3])
            more = " and others" * (len(written.left_out) > 3)
            return f"{message}, without the changes to {names}{more}: the game adds them, not the scene"
        return message

    def _read_file(self, path: Path) -> bool:
        self.error = self._pending = None
        try:
            with blaming(path):
                text = read_scene_text(path)
            if text == self.scene.text and self._model_stamps == _stamps(self.scene.watched_files):
                return False
            scene = self.scene.with_text(text, path)
            items, merged = self._merge(scene)
            if merged.conflicts:
                self._pending = scene, merged
                return False
            self._reload(scene, items, merged.step(keep_mine=False))
        except Guard3DError as error:
            self.error = str(error).replace(str(path), self.name)
        return self.error is None

    def _merge(self, scene: Scene) -> tuple[SceneItems, Merge]:
        trial = SceneDocument(scene)
        if not self._changes:
            return trial._items, Merge()
        changes = Changes(scene.build_world())

        def build(edited: Scene) -> None:
            changes.set_world(edited.build_world())
            trial.attach(changes)

        trial.on_reload = build
        trial.attach(changes)
        mine = Version(self.scene.spec, self._items, self._changes)
        return trial._items, merge(mine, Version(scene.spec, trial._items, changes))

    def _reload(self, scene: Scene, items: SceneItems, unsaved: Step) -> None:
        left_out = self._items.without_tables(self._changes)
        self._run(scene, items, f"{self.name} has changed: start again to load it")
        self.scene, self._items, self._pending = scene, items, None
        self._model_stamps = _stamps(scene.watched_files)
        self._changes.mark_saved(but=left_out)
        if unsaved.values:
            self._changes.make(unsaved)

    def _rebuild(self) -> None:
        """Run the scene as it would be saved now."""
        scene = self.scene
        written = write_changes(scene.text, scene, self._items, self._changes)
        try:
            edited = scene.with_text(written.text, scene.path, scene.geometry, scene.name)
            self._run(
                edited, written.items, "this game cannot build its scene again: change that in the file"
            )
        except Guard3DError as error:  # the file is not to blame
            raise Guard3DError(str(error).removeprefix(f"{scene._source}: ")) from None

    def _run(self, scene: Scene, items: SceneItems, refusal: str) -> None:
        if self.on_reload is None:
            raise Guard3DError(refusal)
        running, self._running = self._running, (scene, items)
        try:
            self.on_reload(scene)
        except Guard3DError:
            self._running = running
            raise


def _copy_to(folder: Path, model: Path) -> str:
    """The installed models may move or go, so a copy of a bundled scene gets its own. Returns its name."""
    copy, content = folder / model.name, model.read_bytes()
    is_there = copy.is_file() and copy.read_bytes() == content
    return (copy if is_there else write_file(copy, content, replace=False)).name


def _stamps(paths: list[Path]) -> list[Stamp]:
    return list(map(_stamp, paths))


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _as_read(text: str) -> str:
    """A file's text as `read_scene_text` gives it."""
    return text.removeprefix(BYTE_ORDER_MARK).replace("\r\n", "\n")


@contextmanager
def _saving() -> Iterator[None]:
    with blaming("Not saved"):
        try:
            yield
        except OSError as error:
            raise Guard3DError(error.strerror) from None
