"""The JSON in a recording, as docs/recordings.md describes it.

Every later release must open these. So add only optional keys, and change the meaning of none.
"""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from guard3d.checks import MAX_COORDINATE
from guard3d.game.controls import Controls
from guard3d.recording.codec import decode

FORMAT = 1
KIND = "guard3d recording"
MANIFEST = "recording.json"

MAX_TICKS = 5_184_000  # a day, at 60 Hz
MAX_GUARD_TICKS = 250_000_000  # 2,000 guards for half an hour, and a little more
MOST_BLOCK_TICKS, MOST_BLOCK_ROWS = 300, 131_072  # a row is one guard in one tick

Count = Annotated[int, Field(ge=0)]
Number = Annotated[float, Field(ge=-2 * MAX_COORDINATE, le=2 * MAX_COORDINATE)]
Point = tuple[Number, Number, Number]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Column(Part):
    name: str
    count: int = Field(ge=1, le=4)
    step: float = Field(gt=0, le=1)


class BlockEntry(Part):
    """Ticks that are stored together."""

    ticks: int = Field(ge=1, le=MOST_BLOCK_TICKS)
    guards: int = Field(ge=0, le=MOST_BLOCK_ROWS)


class TakeEntry(Part):
    """One scene and the ticks that were run in it. Each reload begins another."""

    name: str
    tick_rate: float = Field(ge=0.1, le=1000)
    origin: Point
    meshes: Count
    routes: dict[str, list[Point]]
    blocks: list[BlockEntry] = Field(min_length=1)


class Manifest(Part):
    kind: str = KIND
    format: int = FORMAT
    written_by: str
    columns: list[Column] = Field(max_length=64)
    takes: list[TakeEntry] = Field(min_length=1)


class Player(Part):
    position: Point
    facing: Point
    velocity: Point
    crouching: bool
    hidden: bool
    link: str | None
    health: Number


class Switches(Part):
    """In the order of the scene's doors and lamps."""

    doors_open: list[bool]
    doors_locked: list[bool]
    lamps_on: list[bool]


class Noise(Part):
    position: Point
    loudness: Number


def _check_controls(written: dict[str, Any]) -> dict[str, Any]:
    decode(Controls, written)
    return written


class Tick(Part):
    """The controls of one tick, and all but the guards as it left them."""

    controls: Annotated[dict[str, Any], AfterValidator(_check_controls)] | None
    player: Player | None
    alert: Number
    held: list[bool]
    outcome: Literal["won", "caught", "dead"] | None
    attempts: Count
    noises: list[Noise] = []
    switches: Switches | None = None  # in a block's first tick, and when they change


class Happening(Part):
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
    waypoint: Count = 0
    position: Point = (0, 0, 0)
    asked: bool = False
    edit: dict[str, Any] = {}


class RuleEntry(Part):
    source: str
    when: str
    to: str
    after: float = Field(ge=0, le=1e6)


class BrainEntry(Part):
    name: str
    hearing: str
    states: list[str]
    rules: list[RuleEntry]
    facts: list[str]  # in the order of their bits


class Assignment(Part):
    guards: list[str]
    key: Literal["brain", "config", "route", "route_mode"]
    value: Any


class CastChange(Part):
    """How the guards' set-up differs from the tick before."""

    tick: Count
    names: list[str] | None = None
    states: list[str] | None = None
    rules: list[RuleEntry] | None = None
    assignments: list[Assignment]
