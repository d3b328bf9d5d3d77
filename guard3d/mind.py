"""A guard's mind: all that it knows and intends.

Sense writes it, decide reads nothing else, and act carries it out. No target's true position is in here.
"""

from enum import IntEnum
from typing import Annotated

from guard3d.arrays import Array, Float3, Int8, Int32, Record
from guard3d.kernels import helper

NOBODY = -1  # in place of an id
RECAP_AFTER = 0.25  # seconds out of sight before a guard shouts where it lost the target, and starts to guess
MOST_CHANGES = 4  # of state, in any one second
MOST_NOTES = 4  # targets that a guard remembers something about

# What rules can ask about. Each is one bit of `facts`; a brain's own facts take the bits after these.
FACTS = {
    "sees": "A target passed all three sight checks this tick.",
    "hears": "A noise that it has not tired of reached the guard this tick.",
    "told": "Another guard's shout, or a full alarm, reached it this tick.",
    "in_reach": "The target it sees or feels is within `attack_range`, with no glass between.",
    "gave_up": "It has sensed nothing in this state for `give_up_time`.",
    "search_over": "It has sensed nothing in this state for `search_time`.",
    "suspicious": "Its awareness is at least 0.1.",
    "curious": "Its awareness is at least 0.5.",
    "alarmed": "Its awareness is full.",
    "wary": "It was in an alarmed state within the last `wary_time`, or has learned of a grave clue.",
    "arrived": "It has reached the place that this state sends it to.",
    "no_path": "That place cannot be reached, and it is as near as it can get.",
    "stuck": "It has a path but is making no progress.",
    "looked_round": "It has finished one head sweep where it stopped.",
    "feels": "A target is within `touch_range`.",
    "tipped_off": "`guard.alert`, a camera or a clue gave it a lead this tick.",
    "found_clue": "It noticed a clue this tick.",
    "fooled": "It has followed `noise_patience` noises that came to nothing.",
}
SEES, HEARS, TOLD, IN_REACH = 1 << 0, 1 << 1, 1 << 2, 1 << 3
GAVE_UP, SEARCH_OVER = 1 << 4, 1 << 5
SUSPICIOUS, CURIOUS, ALARMED, WARY = 1 << 6, 1 << 7, 1 << 8, 1 << 9
ARRIVED, NO_PATH, STUCK, LOOKED_ROUND = 1 << 10, 1 << 11, 1 << 12, 1 << 13
FEELS, TIPPED_OFF, FOUND_CLUE, FOOLED = 1 << 14, 1 << 15, 1 << 16, 1 << 17
OWN_FACTS = -1 << len(FACTS)

PRESENCE = SEES | FEELS  # it knows just where a target is
NEWS = HEARS | TOLD | TIPPED_OFF | FOUND_CLUE  # true for one tick
# Each phase clears its own facts before it works them out again.
SENSED_FACTS = PRESENCE | NEWS | IN_REACH
METER_FACTS = SUSPICIOUS | CURIOUS | ALARMED | WARY
DECIDED_FACTS = GAVE_UP | SEARCH_OVER | METER_FACTS | FOOLED
ACTED_FACTS = ARRIVED | NO_PATH | STUCK | LOOKED_ROUND

# The stages of awareness.
SUSPICIOUS_FROM, CURIOUS_FROM, FULL = 0.1, 0.5, 1.0


class Go(IntEnum):
    """Where a state sends the guard."""

    STAND = 0  # nowhere
    FACE = 1  # nowhere, but turned toward the last known position
    ATTACK = 2  # after the target, striking whenever it is in reach
    ROUTE = 3  # along its route
    HOME = 4  # back to the waypoint that it was making for
    TARGET = 5  # to the last known position
    DESTINATION = 6  # to `guard.destination`, which a hook sets
    SEARCH = 7  # to one likely hiding place after another


class Pace(IntEnum):
    WALK = 0
    JOG = 1  # midway between the two
    RUN = 2


class Lead(IntEnum):
    """How a guard came by its last known position. It drops one lead only for a later one in this list."""

    NONE = 0
    DISTRACTION = 1
    CLUE = 2
    FOOTSTEPS = 3
    GRAVE_CLUE = 4
    SHOUT = 5
    SIGHT = 6  # or touch
    ALERT = 7


class Note(Record):
    """What a guard remembers about one target, besides where it was."""

    target: Int32  # 0 in an unused note, which is nobody's id
    unmasked_as: Int8  # the team that it watched the target change to, or NOBODY
    is_suspect: bool  # it is hostile for now, whatever its team: it was seen where it may not be
    is_out_of_reach: bool  # for as long as it stays near `place`
    place: Float3


class Mind(Record):
    facts: int
    state_ticks: int  # since the state was entered
    unsensed_ticks: int  # since it last sensed or was told anything
    timer_ticks: int  # toward `gave_up` and `search_over`
    state: Int32  # a row of the world's state table
    rule: Int32  # the row of the rule that fired last, or -1
    id: Int32
    team: Int8
    is_down: bool  # knocked out, or a camera that is off
    # The present state's orders.
    go: Int8
    pace: Int8
    sweeps: bool
    shouts: bool
    strikes: bool
    alarmed: bool
    # What its brain has a use for.
    has_meter: bool
    heeds_shouts: bool
    searches: bool
    notices_clues: bool
    closes_doors: bool
    # Memory.
    lead: Int8
    knows: bool  # whether there is a last known position
    tracking: bool  # between "spotted" and "lost"
    is_waiting: bool  # a rule matched, but it has changed state too often of late
    has_notes: bool
    has_tip: bool
    is_wary_for_good: bool
    fatigue: float  # about how many noises have come to nothing lately
    awareness: float
    wary_ticks: int
    # The lead that it has.
    target: Int32  # who it is about; NOBODY after a thrown noise
    clue: Int32  # the clue that it is about, or NOBODY
    target_team: Int8
    is_followed_up: bool  # it has been there
    is_on_errand: bool  # its timers wait until it gets there
    has_seen: bool  # it, or whoever told it, has seen someone since it was last calm
    through_glass: bool  # whether that is how it last saw the target
    has_lost_view: bool  # it was its own walking or turning that took the target out of sight
    was_shut_out: bool  # a door has closed between it and the target, which is still near `shut_out_from`
    saw_it_hide: bool
    unseen_ticks: int
    last_known: Float3
    seen_point: Float3  # the part of the target that it watches
    target_velocity: Float3  # as it was last seen to move
    vantage: Float3  # where its own feet were when it last saw the target
    shut_out_from: Float3
    exposure: float  # how plainly it sees: 1 for a lit, standing target ahead at half range
    hold_ticks: int  # until the meter drains further
    # Noises.
    heard_tick: int
    noise_margin: float  # metres of hearing to spare, for this tick's clearest noise
    empty_place: Float3  # the last noise that it followed
    left_duty_at: Float3
    left_duty_for: Float3  # the noise that first drew it away
    # The clue that is catching its eye, and how far that has got.
    glimpsed_clue: Int32
    glimpse: float
    # From `guard.alert`, for the next tick.
    tip_place: Float3
    tip_strength: float
    change_ticks: Annotated[Array[int], MOST_CHANGES]  # when it last changed state, the latest first
    notes: Annotated[Array[Note], MOST_NOTES]  # the latest first


@helper
def holds(mind: Mind, facts: int) -> bool:
    """Whether any of these facts is true."""
    return mind.facts & facts != 0


@helper
def follows_lead(mind: Mind) -> bool:
    """Whether its state is about the last known position."""
    return mind.go == Go.TARGET or mind.go == Go.ATTACK or mind.go == Go.FACE


@helper
def is_on_duty(mind: Mind) -> bool:
    """Whether it is neither after something nor on its way back."""
    return (mind.lead == Lead.NONE and mind.go != Go.HOME) or mind.go == Go.ROUTE


@helper
def find_note(mind: Mind, target: int) -> int:
    """The place in `notes` of the one about a target, or NOBODY."""
    for place in range(MOST_NOTES if mind.has_notes else 0):
        if mind.notes[place].target == target:
            return place
    return NOBODY


@helper
def note_about(mind: Mind, target: int) -> Note:
    """The note about a target. A new one takes the place of the oldest."""
    place = find_note(mind, target)
    if place != NOBODY:
        return mind.notes[place]
    for older in range(MOST_NOTES - 1, 0, -1):
        mind.notes[older] = mind.notes[older - 1]
    note, mind.has_notes = mind.notes[0], True
    note.target, note.unmasked_as, note.is_suspect, note.is_out_of_reach = target, NOBODY, False, False
    return note


@helper
def whole_ticks(seconds: float, tick_rate: float) -> int:
    """The fewest ticks that last this long. 0.1 s at 60 Hz is 6 ticks, however the product rounds."""
    return int(seconds * tick_rate + (1 - 1e-6))
