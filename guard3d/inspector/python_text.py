"""What was changed in the inspector as Python source, for a game that has no scene file to save it in."""

import sys
from typing import Any

import guard3d
from guard3d.decide.brain import Brain
from guard3d.decide.brains import BRAINS
from guard3d.inspector.editor import Editor
from guard3d.scene.items import KINDS, usual_guard
from guard3d.settings import REQUIRED
from guard3d.world.changes import Change
from guard3d.world.items import Values
from guard3d.world.route import Waypoint

_POINTS = ("position", "start", "end", "low", "high", "facing")
_ARGUMENTS = {"low": "corner", "high": "opposite"}  # as `Guards` calls them


def as_python(editor: Editor) -> str:
    """A dictionary of keyword arguments for each changed guard, and a call for each other changed item.

    With nothing changed, it is of what is selected.
    """
    source, guards, calls = _Source(editor), [], []
    selected = [Change(item, None, editor.values(item)) for item in [editor.item] if item]
    for change in list(editor.changes) or selected:
        (item, before, after), usual = change, KINDS[change.item.kind].defaults
        if item.kind == "guard" and after is not None:
            arguments = source.arguments(after | {"name": None}, usual_guard(None))
            guards += [f"    {after['name']!r}: dict(", *(f"        {each}," for each in arguments), "    ),"]
        elif item.kind == "guard":
            guards.append(f"    # {(before or {})['name']!r} was deleted")
        elif editor.document is None or item.kind == "camera":
            if before is not None:
                calls.append(
                    f"# {'In place of' if after else 'Deleted:'} {source.call(item.kind, before, usual)}"
                )
            if after is not None:
                calls.append(source.call(item.kind, after, usual))
    if guards:
        heading = "# Keyword arguments for each guard: guards.add(model, name=name, **tuned[name])"
        guards = [heading, "tuned = {", *guards, "}"]
    imports = [f"from guard3d import {', '.join(sorted(source.imports))}\n"] * bool(source.imports)
    return "\n".join([*imports, *guards, *calls, ""])


class _Source:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.imports: set[str] = set()

    def call(self, kind: str, values: Values, usual: Values) -> str:
        # `add_camera` takes its position only as the first argument.
        arguments = sorted(self.arguments(values, usual), key=lambda each: not each.startswith("position="))
        return f"guards.add_{kind}({', '.join(arguments).removeprefix('position=')})"

    def arguments(self, values: Values, usual: Values) -> list[str]:
        given = {name: value for name, value in values.items() if value != usual.get(name, REQUIRED)}
        return [f"{_ARGUMENTS.get(name, name)}={self._literal(value, name)}" for name, value in given.items()]

    def _literal(self, value: Any, name: str = "") -> str:
        if name == "route":
            return f"[{', '.join(map(self._waypoint, value))}]"
        if name in _POINTS and value is not None:
            value = tuple(round(part, 3) for part in self._editor.in_users_axes(value))
        match value:
            case Brain():
                return self._brain(value)
            case tuple():
                return f"({', '.join(map(self._literal, value))}{',' * (len(value) == 1)})"
            case float():
                return repr(value + 0.0).removesuffix(".0")
        return repr(value)

    def _waypoint(self, waypoint: Waypoint) -> str:
        position = self._literal(waypoint.position, "position")
        details = self.arguments(
            vars(waypoint), dict.fromkeys(vars(waypoint)) | {"position": waypoint.position}
        )
        self.imports.update(["Waypoint"] * bool(details))
        return f"Waypoint({position}, {', '.join(details)})" if details else position

    def _brain(self, brain: Brain) -> str:
        """By the name that the game's main script has for it, if it is none of ours."""
        if getattr(guard3d, brain.name.upper(), None) == brain:
            self.imports.add(brain.name.upper())
            return brain.name.upper()
        names = [name for name, value in vars(sys.modules["__main__"]).items() if value is brain]
        if names and BRAINS.get(brain.name) != brain:
            return names[0]
        self.imports.add("BRAINS")
        return f"BRAINS[{brain.name!r}]"
