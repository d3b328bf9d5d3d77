"""Small scenes, and a judge of ghost routes that shares no code with the analysis."""

import numpy as np

from guard3d import Level, Scene


def block(x, y, z, table="box", more=""):
    low, high = zip(x, y, z, strict=True)
    return f"[[level.{table}]]\nlow = {list(low)}\nhigh = {list(high)}\n{more}\n"


def scene_of(*tables, width=20, depth=10, name=None):
    """A floor with its corner at the origin, and these tables."""
    return Scene("\n".join([block((0, width), (-0.2, 0), (0, depth)), *tables]), name=name)


def wall(x, *gaps, depth=10, thickness=0.2):
    """A wall across the floor, open between each pair of z."""
    ends = [0, *(z for gap in gaps for z in gap), depth]
    pieces = [z for z in zip(ends[::2], ends[1::2], strict=True) if z[0] < z[1]]
    return "".join(block((x, x + thickness), (0, 3), z) for z in pieces)


def guard(*route, more=""):
    return f"[[guard]]\nroute = [{', '.join(map(str, route))}]\n{more}\n"


def errand(start=(1, 0, 5), goal=(19, 0, 5), more=""):
    return f"[player]\nposition = {list(start)}\n{more}\n[goal]\nposition = {list(goal)}\n"


def corridor(away=None):
    """A passage 2 m wide. A guard in an alcove watches 3 m of it, and turns his back for `away` seconds."""
    post = "{ position = [10, 0, 5], facing = [0, 0, %d], wait = %g }"
    stops = [post % (-1, 6)] + ([post % (1, away)] if away else [])
    walls = block((0, 9), (0, 3), (2, 6)) + block((11, 20), (0, 3), (2, 6))
    turns = "facing = [0, 0, -1]\nturn_speed = 3600"
    return scene_of(walls, guard(*stops, more=turns), errand((1, 0, 1), (19, 0, 1)), depth=6)


def judge(scene, route, opens_doors=True, shuts_doors=False):
    """Replay a JSON route by interpolation in a fresh world, and assert all that is promised of it."""
    spec, world = scene.spec, scene.build_world()
    times = np.array([stop["time"] for stop in route])
    points = np.array([stop["position"] for stop in route])
    crouching = np.array([stop["crouching"] for stop in route])
    player, shards = world.targets[0], spec.heist.shards if spec.heist else []

    assert times[0] == 0 and (np.diff(times) > 0).all()
    assert np.allclose(points[0], player.position, atol=1e-4)
    if spec.goal:
        assert np.hypot(*(points[-1] - spec.goal.position)[::2]) <= spec.goal.radius
    for shard in shards:
        assert np.hypot(*(points - shard)[np.abs(points[:, 1] - shard[1]) < 2, ::2].T).min() <= 0.8
    speeds = np.linalg.norm(np.diff(points, axis=0), axis=1) / np.diff(times)
    limits = np.where(crouching[:-1] | crouching[1:], spec.player.crouch_speed, spec.player.walk_speed)
    assert (speeds <= limits).all()
    walls = Level.from_triangles(world.level.vertices, world.level.triangles)
    for height in (0.5, 1.6):
        lifted = np.add(points, (0, height, 0))
        assert walls.line_of_sight(lifted[:-1], lifted[1:]).all()

    ticks = np.arange(1, times[-1] / world.dt + 1) * world.dt
    track = np.stack([np.interp(ticks, times, axis) for axis in points.T], axis=1)
    doors = [(door, np.linalg.norm(track - door.box.centre, axis=1)) for door in world.level.doors]
    for tick, (time, position) in enumerate(zip(ticks, track, strict=True)):
        speed = np.linalg.norm(position - player.position) / world.dt
        player.position, player.crouching = position, crouching[times.searchsorted(time, "right") - 1]
        if speed > 0.01:
            player.make_noise(1.0 if speed > spec.player.walk_speed else 0.1 if player.crouching else 0.4)
        for door, gaps in doors:  # one that a guard shuts behind the ghost stays shut
            if opens_doors and gaps[tick] < min(gaps[tick - 1], 1.6) and not door.locked:
                door.open()
            elif shuts_doors and gaps[tick - 1] < 1.6 <= gaps[tick]:
                door.close()
        assert not [event for event in world.step() if event.kind in ("spotted", "heard", "transition")]
