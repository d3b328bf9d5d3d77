"""The colour and the mark of each state."""

import colorsys
import zlib
from functools import cache

Colour = tuple[float, float, float]

_STATES: dict[str, tuple[Colour, str]] = {
    "patrol": ((0.12, 0.92, 0.68), ""),
    "suspicious": ((1.0, 0.88, 0.25), "?"),
    "investigate": ((1.0, 0.66, 0.15), "??"),
    "chase": ((1.0, 0.36, 0.16), "!"),
    "attack": ((1.0, 0.13, 0.3), "!!"),
    "search": ((0.78, 0.45, 1.0), "?!"),
    "return": ((0.3, 0.52, 1.0), "«"),
}


@cache
def state_colour(state: str) -> Colour:
    """Red, green and blue from 0 to 1. A state of the user's own gets a hue from its name."""
    if state in _STATES:
        return _STATES[state][0]
    return colorsys.hsv_to_rgb(zlib.crc32(ascii(state).encode()) % 360 / 360, 0.55, 1.0)


def state_mark(state: str) -> str:
    """What stands over a guard's head: nothing on patrol, and its initial for a state of the user's own."""
    return _STATES[state][1] if state in _STATES else state[:1].upper()
