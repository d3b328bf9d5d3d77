"""Finding a scene file and reading it."""

from difflib import get_close_matches
from pathlib import Path

from guard3d.errors import Guard3DError
from guard3d.formats.files import FilePath, as_path, check_file, reading
from guard3d.formats.model_files import MODEL_SUFFIXES
from guard3d.formats.tiled import TILED_SUFFIXES
from guard3d.scene.scene import BUNDLED, Scene

MAX_SCENE_BYTES = 8_000_000


def bundled_scenes() -> list[str]:
    """The names of the scenes that come with guard3d."""
    return sorted(path.stem for path in BUNDLED.glob("*.toml"))


def load_scene(scene: FilePath) -> Scene:
    """Read a scene, given a bundled scene's name or the path of a file."""
    path = as_path(scene)
    if scene in bundled_scenes() and not path.is_file():
        path = BUNDLED / f"{scene}.toml"
    return Scene(read_scene_text(path), path)


def read_scene_text(path: Path) -> str:
    with reading(path, "scene file"):
        if not path.exists():
            raise Guard3DError(f"no such file{_suggestion(path)}")
        if path.suffix.lower() in MODEL_SUFFIXES + TILED_SUFFIXES:
            raise Guard3DError(f'this is a level, not a scene: try `guard3d new scene.toml --level "{path}"`')
        check_file(path, MAX_SCENE_BYTES)
        try:
            return path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise Guard3DError("this is not UTF-8 text: save the file with the UTF-8 encoding") from None


def _suggestion(path: Path) -> str:
    known = {file.stem: str(file) for file in path.parent.glob("*.toml")}
    known = {name: name for name in bundled_scenes()} | known
    if nearest := get_close_matches(path.stem, known, n=1, cutoff=0.75):
        return f"; did you mean {known[nearest[0]]!r}?"
    return "" if path.suffix else f"; the bundled scenes are {', '.join(bundled_scenes())}"
