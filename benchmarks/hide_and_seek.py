"""Hide and seek: does searching by belief find a hider more often than wandering near the last sighting?

Three guards catch a glimpse of the hider and are held back while it runs to a spot that they cannot see,
where it crouches. The teams differ only in how they choose where to go next.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.levels import building_boxes
from benchmarks.report import Row
from guard3d import STEALTH, Box, Brain, Go, Guard, Level, World

TIME_LIMIT = 30.0  # seconds from the last sighting
HIDER_SPEED = 4.0
HEAD_START = 2.0  # seconds before the guards may move
RUNS = 8.0, 25.0  # the shortest and longest way to a hiding place, in metres
WANDER_RADII = 8.0, 16.0, 25.0  # the random team is scored at whichever does best


def offices(seed: int) -> list[Box]:
    return building_boxes(50, seed)


def stacks(seed: int) -> list[Box]:
    """An open hall with shelving and crates at all angles."""
    rng = np.random.default_rng(seed)
    boxes = [Box((0, -0.2, 0), (50, 0, 50))]
    for x, z in rng.uniform(1, 45, (110, 2)):
        length, height = (rng.uniform(4, 8), 3.0) if rng.random() < 0.65 else (1.5, 1.2)
        boxes.append(Box((x, 0, z), (x + length, height, z + 1), rng.choice([0, 90, rng.uniform(0, 180)])))
    return boxes


def alleys(seed: int) -> list[Box]:
    """Solid blocks with 3 m lanes between them, a quarter of the lanes walled off."""
    rng = np.random.default_rng(seed)
    boxes = [Box((0, -0.2, 0), (59, 0, 59))]
    for column, row in np.ndindex(7, 7):
        x, z = 3 + 8 * column, 3 + 8 * row
        wider, deeper = 3 * (rng.random(2) < 0.25)
        boxes += [Box((x, 0, z), (x + 5 + wider, 4, z + 5)), Box((x, 0, z), (x + 5, 4, z + 5 + deeper))]
    return boxes


def layouts() -> dict[str, Level]:
    """The searchers' constants were tuned on other levels: see docs/performance.md."""
    return {make.__name__: Level.from_boxes(make(2027)) for make in (offices, stacks, alleys)}


@dataclass(frozen=True)
class Trial:
    posts: np.ndarray
    escape: np.ndarray  # the corners of the hider's way


def draw_trial(level: Level, seed: int) -> Trial:
    rng, navmesh = np.random.default_rng(seed), level.navmesh
    floor = navmesh.random_points(4000, rng)
    floor = floor[floor[:, 1] < 0.1]
    while True:
        start = floor[rng.integers(len(floor))]
        distances = np.linalg.norm(floor - start, axis=1)
        in_view = level.line_of_sight(floor + np.array((0, 1.6, 0)), start + np.array((0, 1.6, 0)))
        walks = navmesh.walking_distances(start, floor, RUNS[1])
        watchers = floor[in_view & (distances > 5) & (distances < 9) & (walks < 12)]
        spots = floor[~in_view & (walks > RUNS[0]) & np.isfinite(walks)]
        if len(watchers) < 3:
            continue
        posts = watchers[np.linalg.norm(watchers - watchers[0], axis=1).argsort()[:3]]
        for spot in spots[:20]:
            trial = Trial(posts, navmesh.find_path(start, spot).points)
            if _gets_away(level, trial):
                return trial


def _gets_away(level: Level, trial: Trial) -> bool:
    """Whether the hider is out of every guard's sight from the end of its head start on."""
    times = np.arange(HEAD_START, RUNS[1] / HIDER_SPEED + 0.1, 0.1)
    heads = np.array([_along(trial.escape, HIDER_SPEED * time)[0] for time in times]) + np.array((0, 1.6, 0))
    return not any(level.line_of_sight(post + np.array((0, 1.6, 0)), heads).any() for post in trial.posts)


def _along(corners: np.ndarray, metres: float) -> tuple[list[float], bool]:
    marks = np.append(0, np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum())
    return [np.interp(metres, marks, axis) for axis in corners.T], metres >= marks[-1]


def _searching_by(choose: Callable[[Guard], np.ndarray], every_tick: bool = False) -> Brain:
    def next_place(guard: Guard) -> None:
        if every_tick or guard.destination is None or guard.facts["looked_round"]:
            guard.destination = choose(guard)

    search = replace(STEALTH.state("search"), go=Go.DESTINATION, on_update=next_place)
    return STEALTH.extend(states=[search])


def wanderers(radius: float) -> Brain:
    """Each goes to a random point that is within `radius` of walking from the last sighting."""

    def random_place(guard: Guard) -> np.ndarray:
        navmesh, world = guard.world.level.navmesh, guard.world
        points = navmesh.random_points(1000, world.rng)
        near = points[np.isfinite(navmesh.walking_distances(guard.last_known_position, points, radius))]
        return near[0] if len(near) else guard.last_known_position

    return _searching_by(random_place)


def all_knowing() -> Brain:
    return _searching_by(lambda guard: guard.world.targets[0].position, every_tick=True)


def finds(level: Level, trial: Trial, brain: Brain, seed: int) -> bool:
    world, start = World(level, seed, tick_rate=30), trial.escape[0]
    held = {"walk_speed": 0, "run_speed": 0, "notice_time": 0, "attack_range": 0, "search_time": 60}
    guards = [world.add_guard([post], start - post, brain=brain, **held) for post in trial.posts]
    hider, last_seen = world.add_target(start, top_speed=HIDER_SPEED), 0.0
    while world.time < last_seen + TIME_LIMIT:
        world.step()
        if world.tick == round(HEAD_START / world.dt):
            for guard in guards:
                guard.walk_speed, guard.run_speed = 2, 4
        if len(world.seen_by(hider)):
            if world.time > HEAD_START + world.dt:
                return True
            last_seen = world.time
        if not hider.crouching:
            hider.position, hider.crouching = _along(trial.escape, HIDER_SPEED * world.time)
    return False


def measure(quick: bool) -> Iterator[Row]:
    count = 10 if quick else 80
    teams = [STEALTH, all_knowing(), *map(wanderers, WANDER_RADII)]
    wins = {}
    for name, level in layouts().items():
        trials = [draw_trial(level, seed) for seed in range(count)]
        wins[name] = [np.mean([finds(level, t, team, n) for n, t in enumerate(trials)]) for team in teams]
    wins[f"all {count * len(wins)} trials"] = np.mean(list(wins.values()), axis=0)
    for name, (belief, ceiling, *random) in wins.items():
        others = f"random {max(random):.0%} (radius {WANDER_RADII[np.argmax(random)]:g} m); all-knowing {ceiling:.0%}"
        yield Row(
            f"Found within 30 s: {name}", f"{belief:.0%}", others, f"{belief / max(*random, 1e-9):.1f}x"
        )
