"""What play has done to a level's parts: the values that it changed, and those that it added or removed.

Added meshes are left alone. They are the level itself, which a game streams in as it sees fit.
"""

from typing import Any

from guard3d.checks import format_point
from guard3d.level.level import Level
from guard3d.level.part import PARTS, PartEntry, PartSpec
from guard3d.level.parts import AddedMesh

SetUp = dict[int, PartSpec]  # by key: the parts that a level had when play began, each as it was added


def set_up_of(level: Level) -> SetUp:
    return {key: spec for key, spec in level.specs_as_added.items() if not isinstance(spec, AddedMesh.Spec)}


def describe_parts(level: Level, set_up: SetUp) -> list[dict[str, Any]]:
    now = {int(name): spec for name, spec in level.part_entries if not isinstance(spec, AddedMesh.Spec)}
    described = []
    for key in sorted(now.keys() | set_up.keys()):
        first = (set_up.get(key) or now[key]).as_arguments()
        entry = {"key": key, "noun": (set_up.get(key) or now[key]).part.noun, "is_set_up": key in set_up}
        changes = now[key].as_arguments().items() if key in now else None
        described.append(
            entry | {"first": first, "changes": changes and {k: v for k, v in changes if v != first[k]}}
        )
    return described


def restore_parts(
    level: Level, set_up: SetUp, saved: list[dict[str, Any]], notes: list[str]
) -> dict[int, int]:
    """Make the saved changes to the parts as they are set up now. Gives each saved key's key now."""
    keys = _match(set_up, [entry for entry in saved if entry["is_set_up"]])
    # A game may add again, before it loads, what it had added in play.
    spare = {key: spec for key, spec in set_up.items() if key not in keys.values()}
    keys |= _match(spare, [entry for entry in saved if not entry["is_set_up"]], by_order=False)
    specs = dict(set_up) | dict(level.specs_of(AddedMesh))
    for entry in saved:
        kind, key, changes = PARTS[entry["noun"]], entry["key"], entry["changes"]
        if not entry["is_set_up"]:
            keys.setdefault(key, key if key not in specs else max(*specs, saved[-1]["key"]) + 1)
            specs[keys[key]] = _spec(kind, entry["first"])
        elif key not in keys:
            notes += [f"{_called(entry)} is no longer in the level"] * (changes != {})
        elif changes is None:
            del specs[keys.pop(key)]
        else:
            specs[keys[key]] = _spec(kind, specs[keys[key]].as_arguments() | changes)
    level.part_entries = [PartEntry(str(key), spec) for key, spec in specs.items()]
    return keys


def _spec(kind: Any, arguments: dict[str, Any]) -> Any:
    return kind.Spec.from_arguments(
        **{k: arguments[k] for k in kind.Spec.signature().parameters if k in arguments}
    )


def _match(set_up: SetUp, saved: list[dict[str, Any]], by_order: bool = True) -> dict[int, int]:
    """Parts are the same if their names are; or else their places; or, if as many are left, their order."""
    keys: dict[int, int] = {}
    for noun in PARTS:
        old = {entry["key"]: entry["first"] for entry in saved if entry["noun"] == noun}
        new = {key: spec.as_arguments() for key, spec in sorted(set_up.items()) if spec.part.noun == noun}
        for mark in (lambda values: values.get("name"), _place_of):
            unmatched: dict[Any, list[int]] = {}
            for key, values in new.items():
                unmatched.setdefault(mark(values), []).append(key)
            for key, values in list(old.items()):
                if mark(values) is not None and unmatched.get(mark(values)):
                    keys[key] = unmatched[mark(values)].pop(0)
                    del old[key], new[keys[key]]
        if by_order and len(old) == len(new):
            keys |= zip(old, new, strict=True)
    return keys


def _place_of(values: dict[str, Any]) -> Any:
    return tuple(values[key] for key in ("low", "high", "position", "start", "end") if key in values)


def _called(entry: dict[str, Any]) -> str:
    name = entry["first"].get("name")
    return f"the {entry['noun']} {repr(name) if name else 'at ' + format_point(_place_of(entry['first'])[0])}"
