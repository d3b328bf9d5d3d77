"""The colour and the mark of each state."""

import colorsys
import zlib
from functools import cache

Colour = tuple[float, float, float]

ZONE_COLOUR = (1.0, 0.22, 0.25)

_STATES: dict[str, tuple[Colour, str]] = {
    "patrol": ((0.12, 0.92, 0.68), ""),
    "suspicious": ((1.0, 0.88, 0.25), "?"),
    "investigate": ((1.0, 0.66, 0.15), "??"),
    "chase": ((1.0, 0.36, 0.16), "!"),
    "attack": ((1.0, 0.13, 0.3), "!!"),
    "search": ((0.78, 0.45, 1.0), "?!"),
    "return": ((0.3, 0.52, 1.0), "«"),
    "run_to_alarm": ((1.0, 0.25, 0.7), "!»"),
    "routine": ((0.82, 0.8, 0.72), ""),
    "down": ((0.6, 0.63, 0.7), "z"),
    # A camera's
    "scan": ((0.35, 0.8, 1.0), ""),
    "alarm": ((1.0, 0.13, 0.3), "!!"),
    "off": ((0.4, 0.42, 0.46), ""),
}


@cache
def state_colour(state: str) -> Colour:
    """Red, green and blue from 0 to 1. A state of the user's own gets a hue from its name."""
    if state in _STATES:
        return _STATES[state][0]
    return colorsys.hsv_to_rgb(zlib.crc32(ascii(state).encode()) % 360 / 360, 0.55, 1.0)


def state_mark(state: str) -> str:
    """The sign for a state: nothing for a calm one, and its initial for one of the user's own."""
    return _STATES[state][1] if state in _STATES else state[:1].upper()
