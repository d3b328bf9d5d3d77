"""How far a guard has got with its actions: its route, its head sweep, its blows."""

from guard3d.arrays import Float3, Int8, Int32, Record


class WaypointRecord(Record):
    position: Float3
    facing: Float3  # of unit length; zero to keep the facing it arrives with
    shortest_wait: float  # negative to use the guard's `waypoint_wait`
    longest_wait: float
    has_action: bool


class ActionState(Record):
    # Its route is waypoints[first_waypoint : first_waypoint + waypoint_count].
    first_waypoint: Int32
    waypoint_count: Int32
    waypoint: Int32  # the one it is making for, counted from the route's start
    direction: Int8  # 1, or -1 on the way back
    back_and_forth: bool
    has_destination: bool
    has_look_at: bool
    winding_up: bool
    was_on_duty: bool
    has_stance: bool
    wants_stance: bool  # `choose_stances` is to look for one
    is_line_blocked: bool  # a colleague stands between it and its target
    stopped_ticks: int  # since it got where it was going; 0 on the way
    usual_pitch: float  # the sine of the angle at which its gaze rests
    pauses: int  # how many it has made at waypoints, which seeds the length of the next
    rest_facing: Float3  # the middle of its head sweep, of unit length
    windup_ticks: int
    next_blow_tick: int  # kept across states, so that leaving Attack does not reset the cooldown
    next_shout_tick: int
    busy_ticks: int  # spent on the clue or the hiding place that it has come to
    stance_ticks: int  # spent keeping a stance
    stance: Float3  # the place from which it shoots, or watches a target that it cannot get at
    destination: Float3
    look_at: Float3
    party: Int32  # the number of the search that it is in; 0 for none
    search_cell: Int32  # the cell of its party's belief that it has been sent to; -1 for none
    search_place: Float3
    search_is_far: bool  # whether that was a long way off when it was chosen
