"""Routes, settings, brains, parts and edits as JSON values, and back. Their declarations are the schema."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_json, to_jsonable_python

from guard3d.checks import as_choice
from guard3d.decide.brain import Brain
from guard3d.decide.rows import Rule, State
from guard3d.frame.rows import RecordedBrain
from guard3d.level.part import PARTS, PartSpec
from guard3d.mind import FACTS
from guard3d.scene.building import brain_named
from guard3d.world.edits import Edit
from guard3d.world.items import Values
from guard3d.world.route import Route, as_route

adapter_for: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


@dataclass
class _BrainTable:
    name: str
    hearing: str
    states: list[str]
    rules: list[Rule]
    facts: list[str]  # in the order of their bits


def encode(value: Any) -> Any:
    if isinstance(value, Brain):
        states = [state.name for state in value.states]
        value = _BrainTable(value.name, value.hearing, states, list(value.rules), list(value.fact_bits))
    if isinstance(value, PartSpec):
        value = {"part": value.part.noun} | value.as_arguments()
    return to_jsonable_python(value, fallback=lambda array: array.tolist())


def decode(kind: Any, written: Any) -> Any:
    """Keys that this release has dropped are passed over, and those it has gained take their defaults."""
    if kind is Brain:
        table = decode(_BrainTable, written)
        own_facts = [fact for fact in table.facts if fact not in FACTS]
        brain = RecordedBrain(map(State, table.states), table.rules, own_facts, table.name, table.hearing)
        brain.fact_order = table.facts[:64]
        return brain
    if kind is PartSpec:
        spec = PARTS[as_choice(decode(dict[str, Any], written).get("part"), "part", PARTS)].Spec
        return spec.from_arguments(
            **{key: written[key] for key in spec.signature().parameters if key in written}
        )
    value = adapter_for(kind).validate_json(to_json(written))
    return as_route(value) if kind == Route else value


def encode_edit(edit: Edit) -> dict[str, Any]:
    written = {field.name: _write(field.type, getattr(edit, field.name)) for field in fields(edit)}
    return {"edit": type(edit).__name__} | written


def decode_edit(written: Any) -> Edit:
    """An edit or a brain that is not known here raises Guard3DError. Damage raises another ValueError."""
    written, kinds = decode(dict[str, Any], written), {kind.__name__: kind for kind in Edit.__subclasses__()}
    if written.get("edit") in ("SetDoor", "SetLamp"):  # as release 0.1.0 wrote them
        part, index = written.pop("edit")[3:].lower(), written.pop("index", None)
        written = {"edit": "SetPart", "part": part, "index": index, "values": written}
    kind = kinds[as_choice(decode(str, written.get("edit")), "edit", kinds)]
    return kind(**{f.name: _read(f.type, written[f.name]) for f in fields(kind) if f.name in written})


def _write(kind: Any, value: Any) -> Any:
    return _IN_EDITS[kind][0](value) if kind in _IN_EDITS else encode(value)


def _read(kind: Any, written: Any) -> Any:
    return _IN_EDITS[kind][1](written) if kind in _IN_EDITS else decode(kind, written)


_GUARD_TYPES = {"brain": Brain, "route": Route}  # a `SetItem`'s other values are plain JSON

# How an edit's fields of these types are written and read. It names its brain, since it needs the real one.
_IN_EDITS: dict[Any, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    Brain: (lambda brain: brain.name, lambda name: brain_named(decode(str, name))),
    Route: (lambda route: encode(as_route(route)), lambda written: decode(Route, written)),
    Values | None: (
        lambda values: values and {k: _write(_GUARD_TYPES.get(k), v) for k, v in values.items()},
        lambda written: (
            written and {k: _read(_GUARD_TYPES.get(k, Any), v) for k, v in decode(Values, written).items()}
        ),
    ),
    tuple[Edit, ...]: (
        lambda edits: list(map(encode_edit, edits)),
        lambda written: tuple(map(decode_edit, decode(list[Any], written))),
    ),
}
