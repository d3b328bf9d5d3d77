"""A three-way merge, value by value, of unsaved changes and a scene file that has been edited meanwhile."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from reprlib import repr as brief
from typing import Any, NamedTuple

from guard3d.errors import Guard3DError
from guard3d.scene.items import KINDS, SceneItems
from guard3d.scene.spec import SceneSpec
from guard3d.world.changes import Assignments, Change, Changes, Item, Step
from guard3d.world.items import Values

# The ways to know a table again, surest first. One with no name may have moved up or down the file.
_LIKENESSES: tuple[Callable[[Any], object], ...] = (
    lambda table: getattr(table, "name", None),
    repr,
    lambda table: repr([getattr(table, key, None) for key in ("route", "position", "start", "low", "high")]),
)


class Version(NamedTuple):
    """A scene, and its items with the changes that have been made to them."""

    spec: SceneSpec
    items: SceneItems
    changes: Changes


@dataclass
class Merge:
    """What to do to the new scene's items."""

    agreed: Assignments = field(default_factory=dict)  # what the file left alone
    contested: Assignments = field(default_factory=dict)  # what it changed too
    conflicts: list[str] = field(default_factory=list)  # the contested changes in words, and impossible ones

    def step(self, keep_mine: bool) -> Step:
        values = dict(self.agreed)
        for item, more in self.contested.items() if keep_mine else ():
            values[item] = more and (values.get(item) or {}) | more
        return Step(values)


def merge(mine: Version, theirs: Version) -> Merge:
    """The changes that redo mine in their scene. They are tried out on its world, which this uses up."""
    left_out, result, labels = {each.item for each in mine.items.without_tables(mine.changes)}, Merge(), {}
    changes = [change for change in mine.changes if change.item not in left_out]
    pairs: dict[Item, tuple[Item, bool]] = {}
    for noun in {change.item.kind for change in changes}:
        pairs |= _counterparts(noun, mine, theirs)
    for change in changes:
        item, before, after = change
        other, is_same = pairs.get(item) or (_place_for(item, theirs), True)
        label = labels[other] = (after or before or {}).get("name") or item.kind
        if (values := theirs.changes.values(other)) is not None and after is not None:
            _merge_values(result, label, change._replace(item=other), values)
        elif values is not None:
            (result.agreed if is_same else result.contested)[other] = None
            result.conflicts += [f"{label}: you deleted it, and the file changed it"] * (not is_same)
        elif before is None:
            result.agreed[other] = after
        elif after is not None:
            result.contested[other] = after
            result.conflicts.append(f"{label}: you changed it, and the file no longer has it")
    _drop_what_cannot_be(result, theirs.changes, labels)
    return result


def _place_for(item: Item, theirs: Version) -> Item:
    """A new item, unless there can be only one and the file has that too."""
    there = [] if KINDS[item.kind].is_repeated else theirs.items.tables[item.kind]
    return there[0] if there else Item(item.kind)


def _merge_values(result: Merge, label: str, change: Change, theirs: Values) -> None:
    for key, value in (change.values if change.before else change.after or {}).items():
        is_contested = theirs[key] not in (value, (change.before or {}).get(key, value))
        side: Any = result.contested if is_contested else result.agreed
        side.setdefault(change.item, {})[key] = value
        if is_contested and isinstance(value, float | str):
            result.conflicts.append(
                f"{label}: {key} is {brief(value)} here, and {brief(theirs[key])} in the file"
            )
        elif is_contested:
            result.conflicts.append(f"{label}: you and the file both changed {key}")


def _counterparts(noun: str, mine: Version, theirs: Version) -> dict[Item, tuple[Item, bool]]:
    """For each item that the file still has, what it is there, and whether its table is unchanged."""
    old, new = (
        dict(zip(each.items.tables[noun], KINDS[noun].tables_in(each.spec), strict=True))
        for each in (mine, theirs)
    )
    pairs: dict[Item, Item] = {}
    for likeness in _LIKENESSES:
        free, taken = defaultdict[object, deque[Item]](deque), set(pairs.values())
        for item in (item for item in new if item not in taken):
            free[likeness(new[item])].append(item)
        for item in (item for item in old if item not in pairs):
            if (mark := likeness(old[item])) is not None and free[mark]:
                pairs[item] = free[mark].popleft()
    if len(old) == len(new):  # failing all that, by its place, if nothing came or went
        taken = set(pairs.values())
        for item, other in zip(old, new, strict=True):
            if item not in pairs and other not in taken and getattr(new[other], "name", None) is None:
                pairs[item] = other
    found = {item: (other, old[item] == new[other]) for item, other in pairs.items()}
    crowds = zip(mine.spec.crowd, mine.items.crowds, theirs.spec.crowd, theirs.items.crowds, strict=False)
    for old_crowd, old_members, new_crowd, new_members in crowds if noun == "guard" else ():
        by_number = dict(zip(new_crowd.members, new_members, strict=True))
        members = zip(old_crowd.members, old_members, strict=True)
        found |= {item: (by_number[number], True) for number, item in members if number in by_number}
    return found


def _drop_what_cannot_be(result: Merge, trial: Changes, labels: dict[Item, str]) -> None:
    """All is tried at once, since each try may build the scene. Only if that fails is each tried alone."""
    step = result.step(keep_mine=True)
    try:
        trial.make(step)
    except Guard3DError:
        for item, values in step.values.items():
            try:
                trial.make(Step({item: values}))
            except Guard3DError as error:
                result.agreed.pop(item, None), result.contested.pop(item, None)
                result.conflicts.append(
                    f"{labels[item]}: your edit no longer fits, and will be dropped ({error})"
                )
    for item in step.values:
        item.key = None  # that was the trial's
