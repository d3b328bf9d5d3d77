"""A guard's body: what it is told to do, and where that has got it."""

import numpy as np

# Values of `progress`.
RESTING = 0  # no goal
WALKING = 1  # on its way, or waiting for a path
ARRIVED = 2
NO_PATH = 3  # as near as the floor allows to a goal that cannot be reached

BODY = np.dtype(
    [
        # Where it is. The crowd writes these.
        ("position", "f8", 3),
        ("velocity", "f8", 3),
        ("facing", "f8", 3),  # level, and of unit length
        # Its orders. They may be rewritten every tick; the crowd notices when the goal has moved.
        ("goal", "f8", 3),  # any point: the crowd snaps it
        ("look", "f8", 3),  # the level unit direction to turn to; zero to face the way it walks
        ("stop_distance", "f8"),  # above 0, bodies with the same goal spread round it this far off
        ("speed", "f8"),
        ("acceleration", "f8"),
        ("turn_speed", "f8"),  # degrees a second
        ("has_goal", "?"),
        # How the orders went in the last step.
        ("progress", "u1"),
        ("stuck", "?"),
        ("on_link", "?"),
    ],
    align=True,
)
