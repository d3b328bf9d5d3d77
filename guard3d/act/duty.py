"""A guard's progress with what it has been told to do: its route, its head sweep, its blows."""

import numpy as np

WAYPOINT = np.dtype(
    [
        ("position", "f8", 3),
        ("facing", "f8", 3),  # zero to keep the facing it arrives with
        ("wait", "f8"),  # negative to use the guard's `waypoint_wait`
    ],
    align=True,
)

DUTY = np.dtype(
    [
        # Its route is waypoints[first_waypoint : first_waypoint + waypoint_count].
        ("first_waypoint", "i4"),
        ("waypoint_count", "i4"),
        ("waypoint", "i4"),  # the one it is making for, counted from the route's start
        ("direction", "i1"),  # 1, or -1 on the way back
        ("back_and_forth", "?"),
        ("has_destination", "?"),
        ("winding_up", "?"),
        ("stopped_ticks", "i8"),  # since it got where it was going; 0 on the way
        ("windup_ticks", "i8"),
        ("next_blow_tick", "i8"),  # kept across states, so that leaving Attack does not reset the cooldown
        ("next_shout_tick", "i8"),
        ("rest_facing", "f8", 3),  # the middle of its head sweep
        ("destination", "f8", 3),
        ("party", "i4"),  # the number of the search that it is in; 0 for none
        ("search_cell", "i4"),  # the floor sample that its party has sent it to; -1 for none
        ("search_place", "f8", 3),
        ("search_is_far", "?"),  # whether that was a long way off when it was chosen
    ],
    align=True,
)
