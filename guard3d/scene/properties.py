"""A model's custom properties as a scene's keys. Modelling tools lack some of TOML's kinds of value."""

import re
import tomllib
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from typing import Any, get_args

from guard3d.checks import unknown
from guard3d.errors import Guard3DError
from guard3d.scene.values import Check, Table

_NEAR = 0.8  # how like one of our keys a name must be, to be a slip where other programs keep theirs
_LISTS_OF_WORDS = ("allowed", "friends")


def as_keys(properties: dict[str, Any], known: dict[str, str], is_strict: bool) -> dict[str, Any]:
    """Those properties that are keys, each as the kind of value that `known` gives for it.

    A misspelt one is refused. Where `is_strict`, so is any other that does not look like another program's.
    """
    keys = {}
    for name, value in properties.items():
        key = re.sub(r"[\s-]+", "_", name.strip().lower())
        if value is None or value == "":  # a property that was added, and not filled in
            continue
        if key in known:
            keys[key] = _as_value(value, known[key])
        elif not isinstance(value, dict) and name[:1] != "_":
            if get_close_matches(key, known, 1, _NEAR):
                raise unknown("property", key, known)
            if is_strict and name == name.lower():
                advice = "to keep it for your own game, give its name a capital letter"
                raise Guard3DError(f"{unknown('property', name, known)} ({advice})")
    return keys


@cache
def kinds_of(table: type[Table]) -> dict[str, str]:
    """The kind of each key of a table: "flag", "number", "text" and so on, or ""."""
    kinds = {}
    for key, field in table.model_fields.items():
        marks = [
            *field.metadata,
            *(mark for option in get_args(field.annotation) for mark in get_args(option)),
        ]
        kind = next((mark.setting.kind for mark in marks if isinstance(mark, Check)), "")
        kinds[key] = "words" if key in _LISTS_OF_WORDS else kind
    return kinds


def _as_value(value: Any, kind: str) -> Any:
    if isinstance(value, str) and kind not in ("text", "choice", "colour"):
        text = value.strip()
        if kind == "words" and text[:1] != "[":
            return [word.strip() for word in text.split(",") if word.strip()]
        with suppress(ValueError, RecursionError):
            value = tomllib.loads(f"value = {text.lower() if kind == 'flag' else text}")["value"]
    if kind == "flag" and value in (0, 1):
        return bool(value)
    if kind == "colour" and isinstance(value, list) and len(value) in (3, 4):
        with suppress(TypeError, ValueError):
            return "#" + bytes(round(255 * part) for part in value[:3]).hex()
    if isinstance(value, list):
        return [_as_value(each, "text") for each in value]
    return float(f"{value:.7g}") if isinstance(value, float) else value  # 0.3, and not float32's 0.30000001
