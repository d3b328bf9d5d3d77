"""Finding a scene file and reading it."""

from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from reprlib import repr as brief

from guard3d.errors import Guard3DError
from guard3d.scene.parsing import blaming
from guard3d.scene.scene import BUNDLED, Scene

MAX_SCENE_BYTES = 8_000_000


def bundled_scenes() -> list[str]:
    """The names of the scenes that come with guard3d."""
    return sorted(path.stem for path in BUNDLED.glob("*.toml"))


def load_scene(scene: str | PathLike[str]) -> Scene:
    """Read a scene, given a bundled scene's name or the path of a file."""
    if not isinstance(scene, str | PathLike):
        raise Guard3DError(f"a scene must be a name or a path, not {brief(scene)}")
    path = BUNDLED / f"{scene}.toml" if scene in bundled_scenes() else Path(scene)
    with blaming(path):
        text = read_scene_text(path)
    return Scene(text, path)


def read_scene_text(path: Path) -> str:
    try:
        if not path.is_file():
            raise Guard3DError("this is not a file" if path.exists() else f"no such file{_suggestion(path)}")
        if (size := path.stat().st_size) > MAX_SCENE_BYTES:
            raise Guard3DError(
                f"{size:,} bytes are more than a scene file's limit of {MAX_SCENE_BYTES:,}: "
                "keep geometry in a model file, and crowds in [[crowd]]"
            )
        if path.suffix.lower() != ".toml" and is_level_file(path):
            raise Guard3DError(f'this is a level, not a scene: try `guard3d new scene.toml --level "{path}"`')
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Guard3DError("this is not UTF-8 text: save the file with the UTF-8 encoding") from None
    except OSError as error:
        raise Guard3DError(f"cannot be read: {error.strerror}") from None


def is_level_file(path: Path) -> bool:
    return path.suffix.lower() in (".obj", ".glb", ".gltf", ".fbx", ".dae", ".stl", ".ply", ".tmx", ".tmj")


def _suggestion(path: Path) -> str:
    neighbours = [str(file) for file in path.parent.glob("*.toml")]
    nearest = get_close_matches(str(path), sorted(neighbours) + bundled_scenes(), n=1, cutoff=0.75)
    if nearest:
        return f"; did you mean {nearest[0]!r}?"
    return "" if path.suffix else f"; the bundled scenes are {', '.join(bundled_scenes())}"
