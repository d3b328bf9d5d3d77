"""What can be read from one guard's mind, whether the guard is in a world or in a rehearsal."""

from typing import TYPE_CHECKING

from guard3d.checks import as_choice, as_flag
from guard3d.config import GuardConfig
from guard3d.decide.awareness import awareness_of
from guard3d.decide.rows import BrainTable, Rule
from guard3d.decide.tables import Tables
from guard3d.decide.timers import give_up_progress
from guard3d.errors import Guard3DError
from guard3d.mind import FACTS, Mind


class MindView:
    """Subclasses say where the mind is kept."""

    __slots__ = ()

    if TYPE_CHECKING:

        @property
        def brain(self) -> BrainTable: ...
        @property
        def config(self) -> GuardConfig: ...
        @property
        def _mind(self) -> Mind: ...
        @property
        def _tables(self) -> Tables: ...

    @property
    def state(self) -> str:
        return self._tables.state_of_row[self._mind["state"]].name

    @property
    def last_rule(self) -> Rule | None:
        """The rule that brought the guard into its state."""
        row = self._mind["rule"]
        return self._tables.rule_of_row[row][1] if row >= 0 else None

    @property
    def facts(self) -> dict[str, bool]:
        """Everything that the brain's rules can ask about, as it stands."""
        facts = int(self._mind["facts"])
        return {name: bool(facts & bit) for name, bit in self.brain.fact_bits.items()}

    @property
    def time_unsensed(self) -> float:
        """Seconds since the guard last sensed or was told anything."""
        return int(self._mind["unsensed_ticks"]) / self._tables.tick_rate

    @property
    def give_up_progress(self) -> float:
        """The give-up timer, from 0 to 1."""
        return give_up_progress(
            int(self._mind["timer_ticks"]), self.config.give_up_time, self._tables.tick_rate
        )

    @property
    def awareness(self) -> float:
        """The meter, from 0 to 1."""
        return float(awareness_of(self._mind))

    def set_fact(self, name: str, value: bool = True) -> None:
        """Set one of the brain's own facts. It stays so until it is set again."""
        if isinstance(name, str) and name in FACTS:
            raise Guard3DError(f"the guard works out {name!r} for itself; only your own facts can be set")
        if not self.brain.own_facts:
            raise Guard3DError(f"unknown fact {name!r}; declare it in the brain with facts=[{name!r}]")
        bit = self.brain.fact_bits[as_choice(name, "fact", self.brain.own_facts)]
        mind = self._mind
        mind["facts"] = mind["facts"] | bit if as_flag(value, "value") else mind["facts"] & ~bit
