"""From a scene file's text to its checked tables, or to one line that says what is wrong and where."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from reprlib import repr as brief
from typing import Any, TypeVar

from pydantic import ValidationError

from guard3d.checks import as_choice
from guard3d.errors import Guard3DError
from guard3d.scene.spec import FORMAT, PART_TABLES, LevelSpec, SceneSpec
from guard3d.scene.values import Table
from guard3d.world.roster import MAX_GUARDS

Tables = dict[str, Any]  # as TOML gives them
Kind = TypeVar("Kind", bound=Table)

_MESH_PATH = re.compile(r'(\bmesh[ \t]*=[ \t]*")([^"\n]*)"')
_SEPARATOR = re.compile(r"\\\\|\\(?!u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})")
_UNWRITABLE = r'["\\\x00-\x1f\x7f\ud800-\udfff]'  # these need an escape, but in a path a backslash is a slash
_SLIPS = {
    "[\xa0\u2018-\u201e]": "retype its curly quotes or no-break spaces",
    r"[=,\[\s-]\.\d": "write 0.5, not .5",
    r"= *(True|False)": "write true and false in lower case",
    r"[=,\[] *\(": "write a point in square brackets",
}


@contextmanager
def blaming(place: object) -> Iterator[None]:
    """Put the file, table or guard in front of any complaint made inside."""
    try:
        yield
    except Guard3DError as error:
        raise Guard3DError(f"{place}: {error}") from None


def entry(table: str, index: int, name: Any = None) -> str:
    """How messages refer to one of a repeated table: by name, or else by its place in the file."""
    return f"{table} {name[:60]!r}" if isinstance(name, str) and name else f"{table} #{index + 1}"


def with_forward_slashes(text: str) -> str:
    r"""The scene with its pasted Windows paths mended: TOML would find a newline in "maps\new.obj"."""
    return _MESH_PATH.sub(lambda path: f'{path[1]}{_SEPARATOR.sub("/", path[2])}"', text)


def quoted_path(path: str) -> str:
    """As a scene file writes it."""
    if re.search(_UNWRITABLE, path):
        raise Guard3DError(f"{path!r}: a scene cannot name this file; rename it without the odd character")
    return f'"{path}"'


def parse_tables(text: str) -> Tables:
    _check_guard_count(len(re.findall(r"^[ \t]*\[\[guard\]\]", text, re.MULTILINE)))  # before the slow part
    tables = _parse_toml(with_forward_slashes(text))
    version = tables.get("format")
    if isinstance(version, int | float) and version > FORMAT:
        raise Guard3DError(
            f"format {brief(version)} is newer than this release reads ({FORMAT}): upgrade guard3d"
        )
    return tables


def as_spec(tables: Tables) -> SceneSpec:
    _check_across_tables(spec := validated(SceneSpec, tables))
    return spec


def level_files(tables: Tables) -> LevelSpec | None:
    """[level] without its parts, which may be whole only once its files are read. None if it names none."""
    if not isinstance(level := tables.get("level"), dict) or not (level.get("model") or "mesh" in level):
        return None
    return validated(SceneSpec, {"level": {key: level[key] for key in level if key not in PART_TABLES}}).level


def validated(table: type[Kind], keys: Tables) -> Kind:
    try:
        return table.model_validate(keys)
    except ValidationError as error:
        raise Guard3DError(_describe(error.errors(include_url=False)[0], keys, table is SceneSpec)) from None


def _parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise Guard3DError("not valid TOML: its brackets nest too deeply") from None
    except ValueError as error:
        place = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
        quoted = f": {line[:60]!r}" if line else ""
        hint = next((f"; {hint}" for slip, hint in _SLIPS.items() if re.search(slip, line)), "")
        raise Guard3DError(f"not valid TOML: {error}{quoted}{hint}") from None


def _describe(error: Any, tables: Tables, is_whole_scene: bool) -> str:
    path = list(error["loc"])
    if error["type"] == "missing":
        key = path.pop()
        message = f"{key} is missing" if path or not is_whole_scene else f"the [{key}] table is missing"
    elif error["type"] == "list_type" and isinstance(error["input"], dict):
        message = f"write its heading in double brackets, [[{'.'.join(map(str, path))}]]"
    elif error["type"] == "list_type":
        message = f"{path.pop()} must be a list in square brackets, not {brief(error['input'])}"
    else:
        message = error["msg"].removeprefix("Value error, ")
        if path and message.startswith((f"{path[-1]} ", f"unknown {path[-1]} ")):
            path.pop()
        elif len(path) > 1:  # an item of a list is checked under the list's name
            message = message.removeprefix(f"{path[-2]} ")
    return f"{_place(path, tables)}: {message}" if path else message


def _place(path: Sequence[str | int], node: Any) -> str:
    """("guard", 0, "route", 2) as "guard 'north', route[2]"."""
    places, keys = [], []
    for step in path:
        node = node[step] if isinstance(node, dict) or isinstance(step, int) else None
        if isinstance(step, str):
            keys.append(step)
        elif keys[-1] in ("route", "shards", "wall_layers", "leave_out"):
            keys[-1] += f"[{step}]"
        else:
            places.append(entry(".".join(keys), step, node.get("name") if isinstance(node, dict) else None))
            keys = []
    return ", ".join([*places, ".".join(keys)] if keys else places)


def _check_across_tables(spec: SceneSpec) -> None:
    named = {"guard": spec.guard} | {f"level.{name}": getattr(spec.level, name) for name in PART_TABLES}
    for table, entries in named.items():
        for name, count in Counter(getattr(each, "name", None) for each in entries).items():
            if name is not None and count > 1:
                raise Guard3DError(f"{count} [[{table}]] tables are named {name!r}: give each its own name")
    _check_guard_count(len(spec.guard) + sum(crowd.count for crowd in spec.crowd))
    if spec.heist is not None and spec.heist.door is not None:
        doors = [door.name for door in spec.level.door if door.name is not None]
        with blaming("heist"):
            if not spec.heist.shards:
                raise Guard3DError("door would never open: give the heist some shards")
            if not doors:
                raise Guard3DError(f"door is {spec.heist.door!r}, but no [[level.door]] has a name")
            as_choice(spec.heist.door, "door", doors)


def _check_guard_count(count: int) -> None:
    if count > MAX_GUARDS:
        raise Guard3DError(f"{count:,} guards are more than the limit of {MAX_GUARDS:,}: use fewer")
