"""Text on plots, and plots as files."""

import io
import re
import warnings
from itertools import chain, count
from pathlib import Path
from typing import Any

from guard3d.atomic_write import write_file
from guard3d.errors import Guard3DError

_MAKER = "guard3d analyze"
_HEADER = 200  # bytes, within which a PNG of ours names its maker
DOTS_PER_INCH = 110


def add_text(parent: Any, x: float, y: float, text: str, **style: Any) -> None:
    """Put text on a figure or axes just as it is written: no "$" starts a formula."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    parent.text(x, y, printable, parse_math=False, usetex=False, **style)


def save_plot(figure: Any, folder: Path, name: str) -> Path:
    """Write name.png. An earlier plot of ours is replaced; if any other file has the name, take name-2."""
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in a script that the font lacks
        figure.savefig(picture, format="png", dpi=DOTS_PER_INCH, metadata={"Software": _MAKER})
    name = re.sub(r"[^\w. -]", "_", name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        paths = (folder / f"{name}{suffix}.png" for suffix in chain([""], (f"-{n}" for n in count(2))))
        path = next(path for path in paths if not path.is_symlink() and (not path.exists() or _is_ours(path)))
        return write_file(path, picture.getvalue())
    except OSError as error:
        raise Guard3DError(f"plots cannot be written in {folder}: {error.strerror}") from None


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return f"Software\0{_MAKER}".encode() in file.read(_HEADER)
