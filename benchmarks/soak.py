"""Many guards walk random routes for a long time, and an independent watcher looks for faults."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial import KDTree

from benchmarks.levels import OUTSIDE_LEVELS, SHARED, building
from benchmarks.report import Row
from guard3d import GuardConfig, Level, World
from guard3d.arrays import Floats, Points

WAYPOINTS = 8
TICKS_PER_LOOK = 3
FAR_AWAY = (100_000, 0, -100_000)
STRAY_TRIANGLE = [(0, -5000, 0), (0, -5000, 1), (1, -5000, 0)]
SIZES = [(0.15, 0.7), (0.3, 1.8), (0.45, 2.2)]  # radius and height
Size = tuple[float, float]


@dataclass
class Outcome:
    legs: int = 0
    late_legs: int = 0  # took more than three times the free-walking time plus 5 s
    off_mesh: int = 0
    crossings: int = 0  # of the level's own triangles
    too_fast: int = 0
    longest_overlap: float = 0.0  # seconds for which two guards overlapped by more than half a radius
    overlap_time: float = 0.0  # seconds, summed over all pairs
    stuck_events: int = 0

    @property
    def on_time(self) -> float:
        return 1 - self.late_legs / self.legs

    @property
    def passes(self) -> bool:
        faults = self.off_mesh + self.crossings + self.too_fast
        return faults == 0 and self.on_time >= 0.99 and self.longest_overlap <= 1


def connected_points(level: Level, count: int, rng: np.random.Generator, size: Size | None = None) -> Floats:
    """Random points on the level's largest connected floor, for its own size of agent or another."""
    navmesh = level.navmesh if size is None else level.navmesh_for(*size)
    points = navmesh.random_points(max(10 * count, 500), rng)

    def joined(hub: Floats, others: Floats) -> np.ndarray:
        return navmesh.find_paths(np.tile(hub, (len(others), 1)), others).complete

    hub = max(points[:20], key=lambda point: joined(point, points[:200]).sum())
    return points[joined(hub, points)][:count]


def soak(
    level: Level, guards: int = 200, seconds: float = 300, seed: int = 0, is_mixed: bool = False
) -> Outcome:
    """A mixed crowd has a third each of dogs, people and brutes."""
    world, outcome, config, lengths = World(level, seed), Outcome(), GuardConfig(), []
    sizes = SIZES if is_mixed else [(level.settings.agent_radius, level.settings.agent_height)]
    rng = np.random.default_rng(seed)
    for size, members in zip(sizes, np.array_split(np.arange(guards), len(sizes)), strict=True):
        routes = connected_points(level, len(members) * WAYPOINTS, rng, size).reshape(len(members), -1, 3)
        navmesh = world.add_guards(routes, radius=size[0], height=size[1])[0].navmesh
        lengths.append(
            navmesh.find_paths(routes.reshape(-1, 3), np.roll(routes, -1, axis=1).reshape(-1, 3)).lengths
        )
    allowed = 3 * np.concatenate(lengths).reshape(guards, -1) / config.walk_speed + 5
    radii, heights = np.array([(guard.radius, guard.height) for guard in world.guards]).T
    leg, deadline = np.zeros(guards, int), allowed[:, 0].copy()
    before, overlaps = world.positions.copy(), {}

    while world.time < seconds:
        for event in (event for _ in range(TICKS_PER_LOOK) for event in world.step()):
            guard = event.guard.index
            outcome.stuck_events += event.kind == "stuck"
            if event.kind == "waypoint":
                outcome.legs += 1
                outcome.late_legs += int(event.time > deadline[guard])
                leg[guard] = (leg[guard] + 1) % WAYPOINTS
                deadline[guard] = event.time + config.waypoint_wait + allowed[guard, leg[guard]]
        now = world.positions.copy()
        for radius, height in sizes:
            rows, stride = radii == radius, config.walk_speed * TICKS_PER_LOOK * world.dt
            _check_moves(level, (radius, height), before[rows], now[rows], stride, outcome)
        overlaps = {pair: overlaps.get(pair, world.time) for pair in overlapping_pairs(now, radii, heights)}
        since = min(overlaps.values(), default=world.time)
        outcome.longest_overlap = max(outcome.longest_overlap, world.time - since)
        outcome.overlap_time += len(overlaps) * TICKS_PER_LOOK * world.dt
        before = now

    overdue = int((deadline < world.time).sum())
    outcome.legs += overdue
    outcome.late_legs += overdue
    return outcome


def overlapping_pairs(positions: Points, radii: Floats, heights: Floats) -> list[tuple[int, int]]:
    """The guards on one floor that overlap by more than half their mean radius."""
    pairs = KDTree(positions[:, ::2]).query_pairs(1.5 * radii.max(), output_type="ndarray")
    offsets = positions[pairs[:, 1]] - positions[pairs[:, 0]]
    is_near = np.hypot(offsets[:, 0], offsets[:, 2]) <= 1.5 * radii[pairs].mean(axis=1)
    is_level = (offsets[:, 1] < heights[pairs[:, 0]]) & (-offsets[:, 1] < heights[pairs[:, 1]])
    return list(map(tuple, pairs[is_near & is_level].tolist()))


def _check_moves(
    level: Level, size: Size, before: Floats, now: Floats, stride: float, outcome: Outcome
) -> None:
    knee = (0, level.settings.max_climb + 0.3, 0)
    outcome.off_mesh += int((np.abs(level.navmesh_for(*size).snap(now) - now).max(axis=1) > 1e-3).sum())
    outcome.crossings += int((~level.line_of_sight(before + knee, now + knee)).sum())
    outcome.too_fast += int((np.linalg.norm((now - before)[:, ::2], axis=1) > stride + 1e-6).sum())


def plain_building(size: float) -> Level:
    return Level(building(size))


def far_building(size: float) -> Level:
    vertices, triangles = building(size, seed=1)
    return Level.from_triangles(vertices + FAR_AWAY, triangles)


def building_with_stray_triangle(size: float) -> Level:
    vertices, triangles = building(size, seed=2)
    stray = len(vertices) + np.arange(3)
    return Level.from_triangles(np.vstack([vertices, STRAY_TRIANGLE]), np.vstack([triangles, stray]))


def outside_level(name: str) -> Level:
    return Level.load(SHARED / "data" / "levels" / name, scale=OUTSIDE_LEVELS[name])


def levels() -> Iterator[tuple[str, Callable[[], Level]]]:
    yield "30 m building", lambda: plain_building(30)
    yield "100 m building", lambda: plain_building(100)
    yield "50 m building, 100 km out", lambda: far_building(50)
    yield "50 m building, stray triangle", lambda: building_with_stray_triangle(50)
    if (SHARED / "data").is_dir():
        for name in OUTSIDE_LEVELS:
            yield name, lambda name=name: outside_level(name)


def measure(quick: bool) -> Iterator[Row]:
    seconds = 30 if quick else 300
    for (name, build), is_mixed in product(levels(), (False, True)):
        result = soak(build(), seconds=seconds, is_mixed=is_mixed)
        yield Row(
            f"200 guards{' of three sizes' * is_mixed} for {seconds} s, {name}",
            f"{result.on_time:.2%} of {result.legs} legs on time, "
            f"longest overlap {result.longest_overlap:.2f} s, "
            f"{result.off_mesh} off the mesh, {result.crossings} through geometry",
            ratio="pass" if result.passes else "FAIL",
        )
