"""A three-way merge, value by value, of unsaved changes and a scene file that has been edited meanwhile."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from guard3d.errors import Guard3DError
from guard3d.scene.saving import GuardNames
from guard3d.scene.spec import SceneSpec
from guard3d.world.changes import Change, values_of
from guard3d.world.edits import AddGuard, Edit, RemoveGuard, SetConfig, SetRoute, SetRouteMode
from guard3d.world.world import World


@dataclass
class Merge:
    agreed: list[Edit] = field(default_factory=list)  # to what the file left alone
    contested: list[Edit] = field(default_factory=list)  # to what it changed too
    conflicts: list[str] = field(default_factory=list)  # the contested edits in words, and impossible ones


def new_names(old: SceneSpec, old_made: GuardNames, new: SceneSpec, new_made: GuardNames) -> dict[str, str]:
    """What each guard that the file still has is called now.

    A guard with no name of its own is called after its place, which may have shifted. It is known by its
    route, as is one that was renamed; failing that, by its place, if no guard came or went.
    """
    names = {table.name: table.name for table in old.guard if table.name in new_made.guards}
    free = {name: table for name, table in zip(new_made.guards, new.guard, strict=True) if name not in names}
    for name, table in zip(old_made.guards, old.guard, strict=True):
        same_route = next((other for other in free if free[other].route == table.route), None)
        if name not in names and same_route is not None:
            names[name] = same_route
            del free[same_route]
    if len(old.guard) == len(new.guard):
        for name, other in zip(old_made.guards, new_made.guards, strict=True):
            if name not in names and other in free and free[other].name is None:
                names[name] = other
    for old_crowd, new_crowd in zip(old_made.crowds, new_made.crowds, strict=False):
        names.update(zip(old_crowd, new_crowd, strict=False))
    return names


def merge(changes: Iterable[Change], names: dict[str, str], trial: World) -> Merge:
    """The edits that redo the changes in the new scene. `trial` is a world of it, which this uses up."""
    theirs = {guard.name: guard for guard in trial.guards}
    result = Merge()
    settings: dict[tuple[str, Any, bool], list[str]] = defaultdict(list)

    def offer(name: str, edit: Edit, is_contested: bool, conflict: str) -> None:
        try:
            edit.apply(trial)
        except Guard3DError as error:
            result.conflicts.append(f"{name}: your edit no longer fits, and will be dropped ({error})")
            return
        (result.contested if is_contested else result.agreed).append(edit)
        if is_contested:
            result.conflicts.append(f"{name}: {conflict}")

    for name, before, after in changes:
        if before is None or name not in names:
            if after is not None:
                offer(name, after, before is not None, "you changed it, and the file no longer has it")
            continue
        other = names[name]
        old, new = values_of(before), values_of(AddGuard.like(theirs[other]))
        if after is None:
            offer(name, RemoveGuard(other), old != new, "you deleted it, and the file changed it")
        for key, value in Change(name, before, after).values.items():
            is_contested = new[key] not in (old[key], value)
            if key in ("route", "route_mode"):
                edit = SetRoute(other, value) if key == "route" else SetRouteMode(other, value)
                offer(name, edit, is_contested, f"you and the file both changed {key}")
            else:
                settings[key, value, is_contested].append(other)
                if is_contested:
                    result.conflicts.append(f"{name}: {key} is {value} here, and {new[key]} in the file")
    for (key, value, is_contested), guards in settings.items():
        (result.contested if is_contested else result.agreed).append(SetConfig(key, value, tuple(guards)))
    return result
