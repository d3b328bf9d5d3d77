"""What the crowd remembers from one step to the next."""

from typing import Annotated

from guard3d.arrays import Array, Float3, Float32, Int32, Record, UInt8

MAX_NEIGHBOURS = 8  # six agents can touch one at a time
CORRIDOR_ROWS = 264  # a longer path is walked in parts; a power of two would crowd a few cache sets
SPARE_ROWS = 8  # kept free at the front of a corridor, for the way back after a push

# Values of `request`.
NO_REQUEST = 0
BETTER_PATH = 1  # it walks on along the old one meanwhile
FIRST_PATH = 2  # it has none to walk


class Agent(Record):
    """What the crowd keeps beside each `Body`. Complex fields are vectors on the ground plan."""

    # What its neighbours read, kept together so that they fetch little memory.
    position: complex
    velocity: complex
    height: float  # of its feet
    radius: float
    stature: float
    pressing: complex  # the velocity that it wants room for
    is_standing: bool  # it has settled or has nowhere to go, though it may be making room
    is_fixed: bool  # it cannot make room
    is_impatient: bool  # held up for so long that it squeezes past
    is_crowded_out: bool  # it settled short of its goal, because others had the room
    is_stuck: bool
    is_close: bool  # a neighbour is all but overlapping it
    is_overlapping: bool  # it overlaps one
    priority: int  # the higher has the right of way
    heading: complex  # the unit direction of its path
    # Following the path.
    is_cruising: bool  # nothing near calls for steering in every step
    is_steering: bool  # in this step
    desired: complex  # the velocity that it is trying for
    free_velocity: complex  # the velocity that its acceleration has got to, before anything blocks it
    corner: complex  # where the path next bends or stops
    corner_side: float  # the side to pass the corner on; 0 where the path stops
    to_corner: float
    group: Int32  # the number of its `SizeGroup`; NONE while it is out of the crowd
    polygon: Int32
    row: Int32  # where it is in its corridor
    stop_row: Int32  # the last row before a link or the end
    row_count: Int32
    door: Int32  # the closed door that it is waiting at
    request: UInt8
    has_path: bool
    has_goal: bool
    needs_corner: bool
    reaches_goal: bool
    is_truncated: bool  # the path did not fit the corridor, or its search was cut short
    search_work: Int32  # that its last search took
    is_settled: bool  # it has been as near to its goal as it will get
    is_on_link: bool  # it is off the mesh, and `polygon` is where it will land
    is_stepping_out: bool  # its link is the way out from under a crate
    has_strayed: bool  # it has been turned aside since it found its corner
    hit_wall: bool  # it met a wall in the last step
    became_stuck: bool
    goal: Float3  # the one that the path is for; with no orders, the spot that it stands on
    end: Float3  # where the path ends
    stop_distance: float
    # A circle of level floor within its polygon, and in no doorway. Steps inside it need not read the mesh.
    plain_centre: complex
    plain_radius: float  # 0 if it knows of none
    # Getting past others.
    neighbours: Annotated[Array[Int32], MAX_NEIGHBOURS]  # nearest first
    overlap_times: Annotated[Array[Float32], MAX_NEIGHBOURS]  # how long it has overlapped each
    separation: complex  # the velocity that would part it from them
    neighbour_count: Int32
    near_count: Int32  # those after so many were too far off to matter when it last looked
    cell: Int32
    look_range: float  # how far off it last had to look to find its neighbours
    own_priority: int
    round_side: float  # the side on which it is going round standing agents, or 0
    round_until: float  # the time until which it keeps to that side
    push_until: float  # the time until which it asks them to move, having found no way round
    rest_until: float  # the time until which it stays put, having been pushed or blocked
    slip_side: float  # the side on which it is slipping past its body's obstacle, or 0
    searched: float  # metres walked looking for room at its goal
    delay: float  # seconds lost lately
    anchor: complex  # where it last made headway
    unwatched: float  # seconds since its progress was last looked at
    stalled: float  # seconds since then
    # Off the mesh.
    waited: float  # seconds, for its turn at a link
    bend: Float3
    landing: Float3


class CrowdParams(Record):
    """One record for the whole crowd."""

    dt: float
    largest_radius: float
    max_climb: float
    step: int
    time: float
    has_new_bodies: bool  # neighbour lists are out of date


class GridEntry(Record):
    """Agents sorted by grid cell, for finding neighbours."""

    position: complex
    height: float
    top: float
    body: int


class NeighbourList(Record):
    """A neighbour list in the making."""

    keys: Annotated[Array[int], MAX_NEIGHBOURS]
    overlap_times: Annotated[Array[Float32], MAX_NEIGHBOURS]


class DoorUse(Record):
    """Times, on the crowd's clock."""

    passable_at: float  # when it will have swung open
    held_until: float  # somebody is opening it or going through
    occupied_until: float  # somebody is in the doorway


class LinkUse(Record):
    """Who has a link: the time until which it is taken, and from which end."""

    until: float
    from_polygon: int
