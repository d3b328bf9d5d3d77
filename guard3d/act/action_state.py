"""How far a guard has got with its actions: its route, its head sweep, its blows."""

from guard3d.arrays import Float3, Int8, Int32, Record


class WaypointRecord(Record):
    position: Float3
    facing: Float3  # zero to keep the facing it arrives with
    wait: float  # negative to use the guard's `waypoint_wait`


class ActionState(Record):
    # Its route is waypoints[first_waypoint : first_waypoint + waypoint_count].
    first_waypoint: Int32
    waypoint_count: Int32
    waypoint: Int32  # the one it is making for, counted from the route's start
    direction: Int8  # 1, or -1 on the way back
    back_and_forth: bool
    has_destination: bool
    winding_up: bool
    stopped_ticks: int  # since it got where it was going; 0 on the way
    windup_ticks: int
    next_blow_tick: int  # kept across states, so that leaving Attack does not reset the cooldown
    next_shout_tick: int
    rest_facing: Float3  # the middle of its head sweep
    destination: Float3
    party: Int32  # the number of the search that it is in; 0 for none
    search_cell: Int32  # the floor sample that its party has sent it to; -1 for none
    search_place: Float3
    search_is_far: bool  # whether that was a long way off when it was chosen
