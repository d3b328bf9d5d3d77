"""What a game adds to its world's frame: the player's body, the controls and the score.

Recordings hold these models as they are. So give a new field a default, and change the meaning of none.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from guard3d.checks import MAX_COORDINATE

Count = Annotated[int, Field(ge=0)]
Number = Annotated[float, Field(ge=-2 * MAX_COORDINATE, le=2 * MAX_COORDINATE)]
Point = tuple[Number, Number, Number]
Outcome = Literal["won", "caught", "dead"]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class PlayerState(Frozen):
    position: Point
    facing: Point
    velocity: Point
    crouching: bool
    hidden: bool
    link: str | None  # the kind that the player is on
    health: Number
    team: str = "intruders"  # another while in disguise
    dragging: str | None = None  # the name of a guard


class GameState(Frozen):
    controls: dict[str, Any] | None  # of the last tick; None for the scripted route
    player: PlayerState | None
    alert: Number
    held: list[bool]
    outcome: Outcome | None
    attempts: Count
    attempt_time: Number = 0.0
    alarm: bool = False
    goal_progress: Number = 0.0
