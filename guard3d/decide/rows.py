"""The two kinds of row that a brain is written in."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Protocol

from guard3d.checks import as_flag, as_instance, as_number
from guard3d.decide.conditions import Term
from guard3d.errors import Guard3DError
from guard3d.mind import Go, Pace

ANY_STATE = "*"

Hook = Callable[[Any], object]  # called with the guard


@dataclass(frozen=True)
class State:
    """What a guard does while it is in a state."""

    name: str
    go: Go = Go.STAND
    pace: Pace = Pace.WALK
    _: KW_ONLY
    sweeps: bool = False  # looks from side to side wherever it stops
    shouts: bool = False  # calls for help while it sees the target
    strikes: bool = False  # attacks a target in reach as it goes, as `Go.ATTACK` does anyway
    alarmed: bool = False  # knows that there is an intruder, and will stay wary afterwards
    on_enter: Hook | None = None
    on_update: Hook | None = None
    on_exit: Hook | None = None

    def __post_init__(self) -> None:
        if as_instance(self.name, "a state's name", str) in ("", ANY_STATE):
            raise Guard3DError(f"a state cannot be called {self.name!r}")
        as_instance(self.go, "go", Go)
        as_instance(self.pace, "pace", Pace)
        for flag in ("sweeps", "shouts", "strikes", "alarmed"):
            as_flag(getattr(self, flag), flag)
        for hook in ("on_enter", "on_update", "on_exit"):
            if getattr(self, hook) is not None and not callable(getattr(self, hook)):
                raise Guard3DError(f"{hook} of state {self.name!r} must be a function that takes the guard")


@dataclass(frozen=True)
class Rule:
    """In state `source` ("*" for every other), once `when` holds and `after` seconds are up, go `to`."""

    source: str
    when: str
    to: str
    after: float = 0.0

    def __post_init__(self) -> None:
        for part in ("source", "when", "to"):
            as_instance(getattr(self, part), f"a rule's {part!r}", str)
        as_number(self.after, "after", 0, 1e6)

    def __str__(self) -> str:
        return f"{self.when} after {self.after:g} s" if self.after else self.when

    def applies_in(self, state: str) -> bool:
        return state != self.to if self.source == ANY_STATE else state == self.source


class BrainTable(Protocol):
    """What a `Brain` holds once it has been checked."""

    states: tuple[State, ...]
    rules: tuple[Rule, ...]
    terms: dict[Rule, list[Term]]  # each rule's condition
    own_facts: tuple[str, ...]
    fact_bits: dict[str, int]
    searches: bool
    notices_clues: bool
    closes_doors: bool

    def uses(self, facts: int) -> bool: ...
