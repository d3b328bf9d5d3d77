"""The fixed-timestep accumulator, which turns a frame's seconds into whole ticks."""

# Catching up on a longer stall would only cause the next one: the "spiral of death".
LONGEST_FRAME = 1.0  # seconds


def ticks_due(owed: float, dt: float, tick_rate: float, longest: float = LONGEST_FRAME) -> tuple[int, float]:
    """How many ticks a frame runs, given the part of one that is `owed`; and the part that is owed then."""
    owed += min(dt, longest) * tick_rate
    ticks = int(owed + 1e-6)  # three frames of a third of a tick make a whole one
    return ticks, max(owed - ticks, 0.0)
