"""What the crowd remembers from one step to the next."""

import numpy as np

MAX_NEIGHBOURS = 8  # six bodies can touch one at a time
CORRIDOR_ROWS = 256  # a longer path is walked in parts
SPARE_ROWS = 8  # kept free at the front of a corridor, for the way back after a push

# Values of `request`.
NO_REQUEST = 0
BETTER_PATH = 1  # it walks on along the old one meanwhile
FIRST_PATH = 2  # it has none to walk

# The crowd's own half of a body. Fields of type c16 are vectors on the ground plan.
WALKER = np.dtype(
    [
        # What its neighbours read, kept together so that they fetch little memory.
        ("at", "c16"),
        ("velocity", "c16"),
        ("height", "f8"),
        ("pressing", "c16"),  # the velocity that it wants room for
        ("is_standing", "?"),  # it has settled or has nowhere to go, though it may be making room
        ("is_fixed", "?"),  # it cannot make room
        ("is_impatient", "?"),  # held up for so long that it squeezes past
        ("is_crowded_out", "?"),  # it settled short of its goal, because others had the room
        ("is_stuck", "?"),
        ("rank", "i8"),  # the higher has the right of way
        ("heading", "c16"),  # the unit direction of its path
        # Following the path.
        ("wanted", "c16"),  # the velocity that it is trying for
        ("gait", "c16"),  # the velocity that its acceleration has got to, before anything blocks it
        ("corner", "c16"),  # where the path next bends or stops
        ("corner_side", "f8"),  # the side to pass the corner on; 0 where the path stops
        ("to_corner", "f8"),
        ("polygon", "i4"),
        ("row", "i4"),  # where it is in its corridor
        ("stop_row", "i4"),  # the last row before a link or the end
        ("row_count", "i4"),
        ("door", "i4"),  # the closed door that it is waiting at
        ("request", "u1"),
        ("has_path", "?"),
        ("has_goal", "?"),
        ("needs_corner", "?"),
        ("reaches_goal", "?"),
        ("is_cut_short", "?"),  # the path did not fit the corridor
        ("is_settled", "?"),  # it has been as near to its goal as it will get
        ("is_on_link", "?"),  # it is off the mesh, and `polygon` is where it will land
        ("is_stepping_out", "?"),  # its link is the way out from under a crate
        ("has_strayed", "?"),  # it has been turned aside since it found its corner
        ("is_close", "?"),  # a neighbour is all but overlapping it
        ("is_tangled", "?"),  # it overlaps one
        ("is_scraping", "?"),  # it met a wall in the last step
        ("became_stuck", "?"),
        ("goal", "f8", 3),  # the one that the path is for; with no orders, the spot that it stands on
        ("end", "f8", 3),  # where the path ends
        ("stop_distance", "f8"),
        # Getting past others.
        ("neighbours", "i4", MAX_NEIGHBOURS),  # nearest first
        ("tangle_times", "f4", MAX_NEIGHBOURS),  # how long it has overlapped each
        ("urge", "c16"),  # the velocity that would part it from them
        ("neighbour_count", "i4"),
        ("cell", "i4"),
        ("look_range", "f8"),  # how far off it last had to look to find its neighbours
        ("own_rank", "i8"),
        ("round_side", "f8"),  # the side on which it is going round standing bodies, or 0
        ("round_until", "f8"),  # the time until which it keeps to that side
        ("barge_until", "f8"),  # the time until which it asks them to move, having found no way round
        ("rest_until", "f8"),  # the time until which it stays put, having been pushed or blocked
        ("searched", "f8"),  # metres walked looking for room at its goal
        ("delay", "f8"),  # seconds lost lately
        ("anchor", "c16"),  # where it last made headway
        ("stalled", "f8"),  # seconds since then
        # Off the mesh.
        ("waited", "f8"),  # seconds, for its turn at a link
        ("bend", "f8", 3),
        ("landing", "f8", 3),
    ],
    align=True,
)

# One record for the whole crowd.
COMMON = np.dtype(
    [
        ("dt", "f8"),
        ("radius", "f8"),
        ("height", "f8"),
        ("step", "i8"),
        ("time", "f8"),
        ("has_new_bodies", "?"),  # neighbour lists are out of date
        ("next_in_line", "i8", FIRST_PATH + 1),  # for each kind of request, the body to serve next
    ],
    align=True,
)

# Bodies sorted by grid cell, for finding neighbours.
OCCUPANT = np.dtype([("at", "c16"), ("height", "f8"), ("body", "i8")], align=True)

# A place in a neighbour list in the making.
CANDIDATE = np.dtype([("squared", "f8"), ("body", "i4"), ("tangle_time", "f4")], align=True)

# Who has a link: the time until which it is taken, and from which end.
LINK_USE = np.dtype([("until", "f8"), ("from_polygon", "i8")], align=True)
