"""Tuned guards as Python source, for a game that has no scene file to save them in."""

from guard3d.arrays import Vector
from guard3d.config import GuardConfig
from guard3d.inspector.editor import Editor
from guard3d.world.changes import values_of
from guard3d.world.edits import AddGuard
from guard3d.world.route import Waypoint


def as_python(editor: Editor) -> str:
    """A dictionary with the keyword arguments for each changed guard, or else for the selected one."""
    changes = list(editor.changes)
    guards = [change.after for change in changes if change.after is not None]
    if not changes and editor.guard is not None:
        guards = [AddGuard.like(editor.changes.world.guard(editor.guard.name))]
    usual = values_of(AddGuard("", (), GuardConfig()))
    lines = ["# Keyword arguments for each guard: guards.add(model, **tuned[name])", "tuned = {"]
    for guard in guards:
        route = ", ".join(_waypoint(editor, waypoint) for waypoint in guard.route)
        values = {key: value for key, value in values_of(guard).items() if value != usual[key]}
        written = {key: _literal(value) for key, value in values.items()} | {"route": f"[{route}]"}
        lines += [
            f"    {guard.name!r}: dict(",
            *(f"        {key}={written[key]}," for key in written),
            "    ),",
        ]
    lines += [f"    # {change.name!r} was deleted" for change in changes if change.after is None]
    if any(_is_detailed(waypoint) for guard in guards for waypoint in guard.route):
        lines.insert(0, "from guard3d import Waypoint\n")
    return "\n".join([*lines, "}", ""])


def _is_detailed(waypoint: Waypoint) -> bool:
    return waypoint.wait is not None or waypoint.facing is not None


def _waypoint(editor: Editor, waypoint: Waypoint) -> str:
    parts = [_vector(editor, waypoint.position)]
    if waypoint.wait is not None:
        parts.append(f"wait={_literal(waypoint.wait)}")
    if waypoint.facing is not None:
        parts.append(f"facing={_vector(editor, waypoint.facing)}")
    return f"Waypoint({', '.join(parts)})" if _is_detailed(waypoint) else parts[0]


def _vector(editor: Editor, vector: Vector) -> str:
    return f"({', '.join(_literal(round(part, 3)) for part in editor.in_users_axes(vector))})"


def _literal(value: object) -> str:
    return repr(value + 0.0).removesuffix(".0") if isinstance(value, float) else repr(value)
