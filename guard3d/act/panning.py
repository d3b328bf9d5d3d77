"""What a security camera does: pan from side to side, follow what it sees, and call."""

import math

from guard3d import reports as kinds
from guard3d.act.shouting import SHOUT_INTERVAL, has_news
from guard3d.arrays import Array, Float3, Record
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.angles import cos_sin
from guard3d.geometry.vectors import load, store, subtract
from guard3d.kernels import helper, kernel
from guard3d.mind import Mind, follows_lead, whole_ticks
from guard3d.reports import Report, report


class Mount(Record):
    facing: Float3  # the middle of its pan, of unit length
    pan: float  # degrees from one end to the other
    pan_time: float  # seconds there and back
    angle: float  # degrees from the middle
    scan_ticks: int  # spent panning
    next_shout_tick: int


@kernel
def pan_cameras(
    minds: Array[Mind],
    mounts: Array[Mount],
    bodies: Array[Body],
    configs: Array[Config],
    tick: int,
    tick_rate: float,
    reports: Array[Report],
) -> int:
    count = 0
    for camera in range(len(minds)):
        mind, mount, body, config = minds[camera], mounts[camera], bodies[camera], configs[camera]
        if mind.is_down:
            continue
        most = config.turn_speed / tick_rate
        if follows_lead(mind):
            turn = _turn_toward(mind, body)
        else:
            mount.scan_ticks += 1
            turn = (
                mount.pan / 2 * cos_sin(360 * mount.scan_ticks / (mount.pan_time * tick_rate))[1]
                - mount.angle
            )
        mount.angle = min(max(mount.angle + min(max(turn, -most), most), -mount.pan / 2), mount.pan / 2)
        aim(mount, body)
        if mind.shouts and config.shout_range > 0 and has_news(mind, mount.next_shout_tick, tick, tick_rate):
            mount.next_shout_tick = tick + whole_ticks(SHOUT_INTERVAL, tick_rate)
            count = report(reports, count, kinds.SHOUT, camera, mind.target, load(body.position))
    return count


@helper
def aim(mount: Mount, body: Body) -> None:
    (x, y, z), (cos, sin) = load(mount.facing), cos_sin(mount.angle)
    x, z = x * cos + z * sin, z * cos - x * sin
    store(body.gaze, (x, y, z))
    store(body.facing, (x / math.sqrt(x * x + z * z), 0.0, z / math.sqrt(x * x + z * z)))


@helper
def _turn_toward(mind: Mind, body: Body) -> float:
    """About the degrees to the last known position. The sine stands for the angle, which it soon becomes."""
    x, _, z = subtract(load(mind.last_known), load(body.position))
    return math.degrees((x * body.facing[2] - z * body.facing[0]) / max(math.sqrt(x * x + z * z), 1.0))
