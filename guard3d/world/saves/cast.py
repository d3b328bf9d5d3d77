"""Who is in a world: those that it was set up with, less those that play removed, and those that it added."""

from typing import Any, NamedTuple


class Role(NamedTuple):
    name: str
    profile: Any  # how it is set up in the world that is loading; None if only the save knows
    row: int | None  # in the save; None if it is newer than that


class Cast:
    """The comings and goings of the guards, the targets or the cameras of one world."""

    def __init__(self) -> None:
        self.spawned: set[str] = set()  # those there now that were added once the world was running
        self.gone: dict[str, Any] = {}  # of the others, those that were removed; with a profile if in play

    def join(self, name: str, is_in_play: bool) -> None:
        if name in self.gone:
            del self.gone[name]
        elif is_in_play:
            self.spawned.add(name)

    def leave(self, name: str, profile: Any, is_in_play: bool) -> None:
        if name in self.spawned:
            self.spawned.remove(name)
        else:
            self.gone[name] = profile if is_in_play else None

    def match(
        self, now: dict[str, Any], saved: dict[str, Any], noun: str, notes: list[str]
    ) -> tuple[list[Role], "Cast"]:
        """Those who are to be there after a load, given each one's profile now; and their cast."""
        known, after = {name: each for name, each in self.gone.items() if each} | now, Cast()
        roles, names = [], set(saved["names"])
        for row, name in enumerate(saved["names"]):
            if name in known or name in saved["set_ups"]:
                roles.append(Role(name, known.get(name), row))
            else:
                notes.append(f"{noun} {name!r} is no longer in the game")
        after.spawned, after.gone = set(saved["set_ups"]), {name: known.get(name) for name in saved["gone"]}
        for name, profile in known.items():
            if name not in names and name not in after.gone and name not in self.spawned:
                roles.append(Role(name, profile, None))
                notes.append(f"{noun} {name!r} is newer than the save, and starts afresh")
        return roles, after
