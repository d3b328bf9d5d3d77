"""Sines and cosines that are the same on every machine.

The C library's differ in the last bit from one CPU to another, and a crowd turns that into another run.
These are Taylor series, which need only sums and products.
"""

import math

from guard3d.kernels import helper


@helper
def cos_sin(degrees: float) -> tuple[float, float]:
    """Within two units of the last place, and exact at every quarter turn."""
    quarters = math.floor(degrees / 90 + 0.5)
    x = (degrees - 90.0 * quarters) * (math.pi / 180)
    cos = sin = 1.0
    for power in range(16, 0, -2):  # Horner's rule
        cos = 1 - cos * x * x * (1 / (power * (power - 1)))
        sin = 1 - sin * x * x * (1 / (power * (power + 1)))
    sin *= x
    if quarters & 1:
        cos, sin = 0.0 - sin, cos
    return (0.0 - cos, 0.0 - sin) if quarters & 2 else (cos, sin)
