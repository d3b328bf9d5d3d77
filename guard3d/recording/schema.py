"""The JSON in a recording, as docs/recordings.md describes it.

Every later release must open these. So add only optional keys, and change the meaning of none.
"""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field

from guard3d.game.controls import Controls
from guard3d.game.state import Count, Frozen, GameState, Number, Point
from guard3d.level.part import PartEntry
from guard3d.level.parts import Door, Lamp
from guard3d.recording.codec import decode
from guard3d.scene.things import Thing

FORMAT = 1
KIND = "guard3d recording"
MANIFEST = "recording.json"

MAX_TICKS = 5_184_000  # a day, at 60 Hz
MAX_GUARD_TICKS = 250_000_000  # 2,000 guards for half an hour, and a little more
MOST_BLOCK_TICKS, MOST_BLOCK_ROWS = 300, 131_072  # a row is one guard, or other item, in one tick
MOST_COLUMNS = 64


def setups_member(folder: str, name: str) -> str:
    return f"{folder}/{'cast' if name == 'guards' else name}.json"


class ColumnEntry(Frozen):
    name: str
    count: int = Field(ge=1, le=4)
    step: float = Field(gt=0, le=1)


class BlockEntry(Frozen):
    """Ticks that are stored together."""

    ticks: int = Field(ge=1, le=MOST_BLOCK_TICKS)
    guards: int = Field(ge=0, le=MOST_BLOCK_ROWS)


class TakeEntry(Frozen):
    """One scene and the ticks that were run in it. Each reload begins another."""

    name: str
    tick_rate: float = Field(ge=0.1, le=1000)
    origin: Point
    meshes: Count
    routes: dict[str, list[Point]]
    things: tuple[Thing, ...] = ()
    blocks: list[BlockEntry] = Field(min_length=1)


Columns = Annotated[list[ColumnEntry], Field(max_length=MOST_COLUMNS)]


class Manifest(Frozen):
    kind: str = KIND
    format: int = FORMAT
    written_by: str
    columns: Columns  # of the guards
    lists: dict[str, Columns] = Field(default_factory=dict)  # the same for the frame's other lists
    takes: list[TakeEntry] = Field(min_length=1)


class Switches(Frozen):
    """In the order of the level's doors and lamps."""

    doors_open: list[bool]
    doors_locked: list[bool]
    lamps_on: list[bool]

    @classmethod
    def of(cls, parts: Iterable[PartEntry]) -> "Switches":
        specs: list[Any] = [entry.spec for entry in sorted(parts, key=lambda entry: int(entry.name))]
        doors, lamps = ([spec for spec in specs if spec.part is kind] for kind in (Door, Lamp))
        return cls(
            doors_open=[door.is_open for door in doors],
            doors_locked=[door.locked for door in doors],
            lamps_on=[lamp.on for lamp in lamps],
        )


class NoiseEntry(Frozen):
    position: Point
    loudness: Number


def _check_controls(written: dict[str, Any]) -> dict[str, Any]:
    decode(Controls, written)
    return written


class Tick(GameState):
    controls: Annotated[dict[str, Any], AfterValidator(_check_controls)] | None
    noises: list[NoiseEntry] = Field(default_factory=list)
    switches: Switches | None = None  # in a block's first tick, and when they change


class TickInput(Frozen):
    """All that simulating a tick again needs of its entry."""

    controls: Controls | None


class EventEntry(Frozen):
    """An event as `simulate --json` prints it, a live edit, or the start of a scene."""

    model_config = ConfigDict(extra="allow")
    tick: Count
    time: Number
    kind: str
    guard: str | None
    # Each kind has only some of these.
    source: str = Field("", alias="from")
    to: str = ""
    rule: str = ""
    target: str = ""
    name: str = ""
    clue: str = ""
    action: str = ""
    waypoint: Count = 0
    position: Point = (0, 0, 0)
    asked: bool = False
    edit: dict[str, Any] = Field(default_factory=dict)


class Assignment(Frozen):
    guards: list[str]  # or the names of the rows of another list
    key: str
    value: Any


class SetupChange(Frozen):
    """How a list's set-up differs from the tick before. Its other keys are labels: `states` for `state`."""

    model_config = ConfigDict(extra="allow")
    tick: Count
    names: list[str] | None = None
    assignments: list[Assignment]
