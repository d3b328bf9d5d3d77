"""A guard's body: what it is told to do, and where that has got it."""

from guard3d.arrays import Float3, Record, UInt8

# Values of `progress`.
RESTING = 0  # no goal
WALKING = 1  # on its way, or waiting for a path
ARRIVED = 2
NO_PATH = 3  # as near as the floor allows to a goal that cannot be reached


class Body(Record):
    # Where it is. The crowd writes these.
    position: Float3
    facing: Float3  # level, and of unit length
    gaze: Float3  # where its eyes point, of unit length
    velocity: Float3
    heading: complex  # the way that its path leads on the ground plan, as x + zj; 0 while it stands
    # Its orders. They may be rewritten every tick; the crowd notices when the goal has moved.
    goal: Float3  # any point: the crowd snaps it
    look: Float3  # the level unit direction to turn to; zero to face the way it walks
    watch: Float3  # the unit direction for its eyes; zero to look ahead
    rest_pitch: float  # the sine of its gaze's angle above level, while it looks ahead
    head_turn: complex  # the cosine and sine of the most that its head turns from `facing`
    stop_distance: float  # above 0, bodies with the same goal spread round it this far off
    goal_speed: float  # how fast the goal is moving away, so that it does not brake too soon
    speed: float
    acceleration: float
    turn_speed: float  # degrees a second
    has_goal: bool
    must_return: bool  # it takes no drop that it could not come back from
    # How the orders went in the last step.
    progress: UInt8
    stuck: bool
    on_link: bool
    is_cut_off: bool  # there is no path to its goal
    shortfall: Float3  # from the end of its path to its goal; zero until it has a path
    # Someone who is not of the crowd, and is near enough to bump into. Sense writes these.
    has_obstacle: bool
    obstacle: complex  # on the ground plan
    obstacle_radius: float
    radius: float
    height: float
