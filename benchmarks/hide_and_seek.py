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
from guard3d.sense.targets import CROUCHED_HEAD, STANDING_HEAD

TIME_LIMIT = 30.0  # seconds from the last sighting
HIDER_SPEED = 4.0
HEAD_START = 2.0  # seconds before the guards may move
RUNS = 10.0, 40.0  # the shortest and longest way to a hiding place, in metres
CAREFUL = 20  # hiding places that a careful hider chooses among; a careless one takes the first
NEAR = 12.0  # "near the last sighting": as far as a guard sees
FAR = 32.0  # nearly all of the floor that the hider can reach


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


def layouts() -> list[Level]:
    """Never tune on these: the searchers' constants were chosen on mazes and fields of pillars."""
    return [Level.from_boxes(make(2027)) for make in (offices, stacks, alleys)]


@dataclass(frozen=True)
class Trial:
    seed: int
    posts: np.ndarray
    escape: np.ndarray  # the corners of the hider's way


def draw_trial(level: Level, seed: int, choices: int = CAREFUL) -> Trial:
    """A start, three posts that see it, and the most secluded of `choices` random hiding places.

    Trials in which the chase alone finds the hider, before any search begins, are drawn again.
    """
    rng, navmesh = np.random.default_rng(seed), level.navmesh
    floor = navmesh.random_points(3000, rng)
    floor = floor[floor[:, 1] < 0.1]
    eyes = floor + np.array((0, STANDING_HEAD, 0))

    def onlookers(spot: np.ndarray) -> int:
        near = eyes[np.linalg.norm(floor - spot, axis=1) < 12]
        return level.line_of_sight(near, spot + np.array((0, CROUCHED_HEAD, 0))).sum()

    while True:
        start = rng.integers(len(floor))
        in_view = level.line_of_sight(eyes, eyes[start])
        walks = navmesh.walking_distances(floor[start], floor, RUNS[1])
        watchers = floor[in_view & (walks > 5) & (walks < 9)]
        spots = rng.permutation(floor[~in_view & (walks > RUNS[0]) & np.isfinite(walks)])[:choices]
        if len(watchers) >= 3 and len(spots):
            posts = watchers[np.linalg.norm(watchers - watchers[0], axis=1).argsort()[:3]]
            trial = Trial(seed, posts, navmesh.find_path(floor[start], min(spots, key=onlookers)).points)
            if not finds(level, trial, STEALTH, until="search"):
                return trial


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


def finds(level: Level, trial: Trial, brain: Brain, until: str = "") -> bool:
    world, start = World(level, trial.seed, tick_rate=30), trial.escape[0]
    held = {"walk_speed": 0, "run_speed": 0, "notice_time": 0, "attack_range": 0, "search_time": 60}
    guards = [world.add_guard([post], start - post, brain=brain, **held) for post in trial.posts]
    hider, last_seen = world.add_target(start, top_speed=HIDER_SPEED), 0.0
    while world.time < last_seen + TIME_LIMIT and not (until and until in world.states):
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
    levels, count = layouts(), 5 if quick else 80
    for hider, choices in (("A careful hider", CAREFUL), ("A careless hider", 1)):
        trials = [(level, draw_trial(level, seed, choices)) for level in levels for seed in range(count)]
        teams = {"belief": STEALTH, "an all-knowing team": all_knowing()}
        teams |= {f"random points within {radius:g} m": wanderers(radius) for radius in (NEAR, FAR)}
        found = {name: np.mean([finds(*trial, team) for trial in trials]) for name, team in teams.items()}
        belief = found.pop("belief")
        for name, share in found.items():
            work = f"{hider} found within 30 s in {len(trials)} trials, against {name}"
            yield Row(work, f"{belief:.0%}", f"{share:.0%}", f"{belief / share:.2f}x" if share else "")
