"""Finding a scene file and reading it."""

from difflib import get_close_matches
from pathlib import Path

from guard3d.errors import Guard3DError
from guard3d.formats.files import FilePath, as_path, check_file, reading
from guard3d.formats.model_files import MODEL_SUFFIXES
from guard3d.formats.tiled import TILED_SUFFIXES
from guard3d.scene.parsing import quoted_path
from guard3d.scene.scene import BUNDLED, Ground, Scene
from guard3d.scene.spec import FORMAT

MAX_SCENE_BYTES = 8_000_000


def bundled_scenes() -> list[str]:
    """The names of the scenes that come with guard3d."""
    return sorted(path.stem for path in BUNDLED.glob("*.toml"))


def load_scene(scene: FilePath, *, ground: Ground | None = None) -> Scene:
    """Read a scene, given a bundled scene's name or the path of a scene file or a tagged model."""
    path = as_path(scene)
    if scene in bundled_scenes() and not path.is_file():
        path = BUNDLED / f"{scene}.toml"
    loaded = Scene(read_scene_text(path), path, ground=ground)
    if loaded.is_model and not any(thing.is_tagged for thing in loaded.geometry.things):
        raise Guard3DError(
            f"{path}: no node is named like Bob-guard or start-player, so {_only_a_level(path)}"
        )
    return loaded


def read_scene_text(path: Path) -> str:
    """A scene file's text. For a model, that of a scene which only names it."""
    with reading(path, "scene file"):
        if not path.exists():
            raise Guard3DError(f"no such file{_suggestion(path)}")
        if path.suffix.lower() in TILED_SUFFIXES:
            raise Guard3DError(_only_a_level(path))
        if path.suffix.lower() in MODEL_SUFFIXES:
            return f"format = {FORMAT}\n\n[level]\nmesh = {quoted_path(path.name)}\ntags = true\n"
        check_file(path, MAX_SCENE_BYTES)
        try:
            return path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise Guard3DError("this is not UTF-8 text: save the file with the UTF-8 encoding") from None


def _only_a_level(path: Path) -> str:
    return f'this is a level, not a scene: try `guard3d new scene.toml --level "{path}"`'


def _suggestion(path: Path) -> str:
    known = {file.stem: str(file) for file in path.parent.glob("*.toml")}
    known = {name: name for name in bundled_scenes()} | known
    if nearest := get_close_matches(path.stem, known, n=1, cutoff=0.75):
        return f"; did you mean {known[nearest[0]]!r}?"
    return "" if path.suffix else f"; the bundled scenes are {', '.join(bundled_scenes())}"
