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
    velocity: Float3
    facing: Float3  # level, and of unit length
    # Its orders. They may be rewritten every tick; the crowd notices when the goal has moved.
    goal: Float3  # any point: the crowd snaps it
    look: Float3  # the level unit direction to turn to; zero to face the way it walks
    stop_distance: float  # above 0, bodies with the same goal spread round it this far off
    speed: float
    acceleration: float
    turn_speed: float  # degrees a second
    has_goal: bool
    # How the orders went in the last step.
    progress: UInt8
    stuck: bool
    on_link: bool
