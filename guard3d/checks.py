"""Checks at the boundary. Kernels trust their input, so all of it passes through here first."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from reprlib import repr as brief
from typing import Any, TypeVar

import numpy as np

from guard3d.arrays import Points, Vector
from guard3d.errors import Guard3DError

Kind = TypeVar("Kind")

MAX_COORDINATE = 1e7  # metres; a float64 still resolves 2 nm out there
_NUMBERS = (float, int, np.floating, np.integer)
_NOT_POINTS = (bytes, dict, set)  # though three numbers may be unpacked from them
_shown_as: ContextVar[Callable[[Any], Iterable[float]]] = ContextVar("shown_as", default=tuple)


def as_number(value: Any, name: str, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, _NUMBERS):
        raise Guard3DError(f"{name} must be a number, not {brief(value)}")
    number = float(value) if not isinstance(value, int) or value.bit_length() < 1000 else math.inf
    if not math.isfinite(number):
        raise Guard3DError(f"{name} must be a finite number, not {number}")
    if not low <= number <= high:
        limits = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise Guard3DError(f"{name} must be {limits}, not {number:g}")
    return number


def as_flag(value: Any, name: str) -> bool:
    """True or False, and nothing that merely converts to one: the text "false" is true."""
    if not isinstance(value, bool | int | np.bool_ | np.integer) or value not in (0, 1):
        raise Guard3DError(f"{name} must be True or False, not {brief(value)}")
    return bool(value)


def as_point(value: Any, name: str) -> Vector:
    """Three finite floats."""
    try:
        x, y, z = value.tolist() if type(value) is np.ndarray else value
        if abs(x) <= MAX_COORDINATE and abs(y) <= MAX_COORDINATE and abs(z) <= MAX_COORDINATE:
            if not isinstance(value, _NOT_POINTS):
                return float(x), float(y), float(z)
        else:
            raise _out_of_bounds(name, (x, y, z))
    except Guard3DError:
        raise
    except (TypeError, ValueError):
        pass
    raise Guard3DError(f"{name} must be three numbers (x, y, z), not {brief(value)}")


def as_points(value: Any, name: str) -> Points:
    """Finite points as (n, 3), in the one layout that kernels are compiled for. Copies only if it must."""
    try:
        array = np.asarray(value)
    except (TypeError, ValueError):
        array = np.asarray(None)
    if array.shape == (0,):
        array = array.reshape(0, 3)
    if array.dtype.kind not in "fiu" or array.ndim != 2 or array.shape[1] != 3:
        got = f"{array.dtype} of shape {array.shape}" if isinstance(value, np.ndarray) else brief(value)
        raise Guard3DError(f"{name} must be a list of (x, y, z) points, not {got}")
    points = np.require(array, np.float64, ("C", "W", "A"))
    if points.size and not (points.min() >= -MAX_COORDINATE and points.max() <= MAX_COORDINATE):
        row = int(np.argmin((np.abs(points) <= MAX_COORDINATE).all(axis=1)))
        raise _out_of_bounds(f"{name}[{row}]", points[row].tolist())
    return points


def as_direction(value: Any, name: str) -> Vector:
    """A unit vector along the given one."""
    x, y, z = as_point(value, name)
    length = math.hypot(x, y, z)
    if length < 1e-12:
        raise Guard3DError(f"{name} must point somewhere, not (0, 0, 0)")
    return x / length, y / length, z / length


def is_batch(value: Any) -> bool:
    """Whether a point argument holds many points and not one."""
    if isinstance(value, np.ndarray):
        return value.ndim > 1
    return isinstance(value, list | tuple) and (not value or hasattr(value[0], "__len__"))


def as_instance(value: Any, name: str, kind: type[Kind]) -> Kind:
    if not isinstance(value, kind):
        raise Guard3DError(f"{name} must be a {kind.__name__}, not {brief(value)}")
    return value


def as_list(values: Any, name: str, kind: type[Kind]) -> list[Kind]:
    """The items of any collection but text, each of one kind."""
    if isinstance(values, str | bytes) or not np.iterable(values):
        raise Guard3DError(f"{name} must be a list, not {brief(values)}")
    return [as_instance(value, f"each of {name}", kind) for value in values]


def as_choice(value: Any, name: str, known: Iterable[str]) -> str:
    """One of the known words."""
    known = list(known)
    if not isinstance(value, str) or value not in known:
        raise unknown(name, value, known)
    return value


def unknown(what: str, value: Any, known: Iterable[str]) -> Guard3DError:
    """The error for a name that is not among the known ones. It suggests the nearest."""
    known = list(known)
    nearest = get_close_matches(str(value), known, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(map(repr, known))}"
    return Guard3DError(f"unknown {what} {brief(value)}; {hint}")


def format_point(point: Iterable[Any]) -> str:
    """A point as messages show it."""
    shown = _shown_as.get()(tuple(point))
    return "(" + ", ".join(f"{round(float(part), 2) + 0.0:.10g}" for part in shown) + ")"


@contextmanager
def points_shown_as(convert: Callable[[Any], Iterable[float]]) -> Iterator[None]:
    """Have messages name points in an engine's own axes."""
    token = _shown_as.set(convert)
    try:
        yield
    finally:
        _shown_as.reset(token)


def _out_of_bounds(name: str, point: Any) -> Guard3DError:
    return Guard3DError(f"{name} must be finite and within {MAX_COORDINATE:,.0f} m of 0, not {brief(point)}")
