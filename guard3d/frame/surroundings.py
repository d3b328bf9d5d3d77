"""All that a frame says of a clue, a level part, a team and the light."""

from types import SimpleNamespace
from typing import Any, ClassVar

from guard3d.frame.table import Flag, Number, Position, Reading, Row, Setup, Source
from guard3d.level.part import PartSpec
from guard3d.world.clues import ClueInfo


def _clue_setups(infos: dict[int, ClueInfo]) -> list[Any]:
    return [SimpleNamespace(name=str(key), what=info.name, about=info.subject) for key, info in infos.items()]


class ClueState(Row):
    """A clue in one frame. Its attributes mean what `Clue`'s do, so several may have one name."""

    __slots__ = ()
    owner, source, name_field = "_simulation.clues", Source("infos", _clue_setups), "what"
    records: ClassVar = {"clue": "records.rows"}

    what = Setup[str](str)
    about = Setup[tuple[str, int] | None](tuple[str, int] | None)  # as `ClueInfo.subject`

    id = Reading[int]("clue.id")
    position = Position("clue.position")
    awareness = Number[float]("clue.awareness")
    hidden = Flag("clue.is_out_of_sight")
    finder_id = Reading[int]("clue.finder")
    is_dealt_with = Flag("clue.is_dealt_with")

    @property
    def found(self) -> bool:
        return self.finder_id > 0

    @property
    def finder(self) -> Any:
        return self.rows.frame.guards.with_id(self.finder_id)

    @property
    def subject(self) -> Any:
        """The guard, or the door's or lamp's row of `parts`, that it is about; otherwise None."""
        frame, about = self.rows.frame, self.about
        if about is None:
            return None
        return frame.guards.with_id(about[1]) if about[0] == "body" else frame.parts.find(str(about[1]))


class PartState(Row):
    """A level part in one frame. Its name is a number that no other part of its level has had."""

    __slots__ = ()
    owner, source = "level", Source("part_entries")

    spec = Setup[Any](PartSpec)


def _team_setups(enemies: dict[str, tuple[str, ...]]) -> list[Any]:
    return [SimpleNamespace(name=name, enemies=theirs) for name, theirs in enemies.items()]


class TeamState(Row):
    __slots__ = ()
    owner, source = "_simulation.teams", Source("enemies_by_name", _team_setups)

    enemies = Setup[tuple[str, ...]](tuple[str, ...])  # the names of the teams that it is hostile to


class LightState(Row):
    """The one row of `frame.light`."""

    __slots__ = ()
    owner = "level"
    source = Source("ambient_light", lambda light: [SimpleNamespace(name="level", ambient=light)])

    ambient = Setup[float](float)
