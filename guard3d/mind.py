"""A guard's mind: all that it knows and intends.

Sense writes it, decide reads nothing else, and act carries it out. No target's true position is in here.
"""

from enum import IntEnum

from guard3d.arrays import Float3, Int8, Int32, Record
from guard3d.kernels import helper

NOBODY = -1  # in place of a target
RECAP_AFTER = 0.25  # seconds out of sight before a guard shouts where it lost the target, and starts to guess

# What rules can ask about. Each is one bit of `facts`; a brain's own facts take the bits after these.
FACTS = {
    "sees": "A target passed all three sight checks this tick.",
    "hears": "A noise reached the guard this tick.",
    "told": "Another guard's shout reached it this tick.",
    "in_reach": "The target it sees is within `attack_range`, with no glass between.",
    "gave_up": "It has sensed nothing for `give_up_time`.",
    "search_over": "It has sensed nothing for `search_time`.",
    "suspicious": "Its awareness is at least 0.1.",
    "curious": "Its awareness is at least 0.5.",
    "alarmed": "Its awareness is full.",
    "wary": "It was in an alarmed state within the last `wary_time`.",
    "arrived": "It has reached the place that this state sends it to.",
    "no_path": "That place cannot be reached, and it is as near as it can get.",
    "stuck": "It has a path but is making no progress.",
    "looked_round": "It has finished one head sweep where it stopped.",
}
SEES, HEARS, TOLD, IN_REACH = 1 << 0, 1 << 1, 1 << 2, 1 << 3
GAVE_UP, SEARCH_OVER = 1 << 4, 1 << 5
SUSPICIOUS, CURIOUS, ALARMED, WARY = 1 << 6, 1 << 7, 1 << 8, 1 << 9
ARRIVED, NO_PATH, STUCK, LOOKED_ROUND = 1 << 10, 1 << 11, 1 << 12, 1 << 13

# Each phase clears its own facts before it works them out again.
SENSED_FACTS = SEES | HEARS | TOLD | IN_REACH
DECIDED_FACTS = GAVE_UP | SEARCH_OVER | SUSPICIOUS | CURIOUS | ALARMED | WARY
ACTED_FACTS = ARRIVED | NO_PATH | STUCK | LOOKED_ROUND


class Go(IntEnum):
    """Where a state sends the guard."""

    STAND = 0  # nowhere
    FACE = 1  # nowhere, but turned toward the last known position
    ATTACK = 2  # as FACE, and striking whenever the target is in reach
    ROUTE = 3  # along its route
    HOME = 4  # back to the waypoint that it was making for
    TARGET = 5  # to the last known position
    DESTINATION = 6  # to `guard.destination`, which a hook sets
    SEARCH = 7  # to one likely hiding place after another


class Pace(IntEnum):
    WALK = 0
    JOG = 1  # midway between the two
    RUN = 2


class Mind(Record):
    facts: int
    state_ticks: int  # since the state was entered
    unsensed_ticks: int  # since it last saw, heard or was told anything
    state: Int32  # a row of the world's state table
    rule: Int32  # the row of the rule that fired last, or -1
    # The present state's orders.
    go: Int8
    pace: Int8
    sweeps: bool
    shouts: bool
    alarmed: bool
    # What its brain has a use for.
    has_meter: bool
    heeds_shouts: bool
    searches: bool
    # Memory.
    knows: bool  # whether there is a last known position
    tracking: bool  # between "spotted" and "lost"
    through_glass: bool  # whether that is how it last saw the target
    target: Int32  # the target last sensed; NOBODY after a thrown noise
    unseen_ticks: int
    last_known: Float3
    heading: Float3  # the way that the target was last seen to move
    heard_tick: int
    noise_margin: float  # metres of hearing to spare, for this tick's clearest noise
    # The awareness meter.
    exposure: float  # how plainly it sees: 1 for a lit, standing target ahead at half range
    awareness: float
    hold_ticks: int  # until the meter drains further
    wary_ticks: int


@helper
def holds(mind: Mind, facts: int) -> bool:
    """Whether any of these facts is true."""
    return mind.facts & facts != 0


@helper
def whole_ticks(seconds: float, tick_rate: float) -> int:
    """The fewest ticks that last this long. 0.1 s at 60 Hz is 6 ticks, however the product rounds."""
    return int(seconds * tick_rate + (1 - 1e-6))
