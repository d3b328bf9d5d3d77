"""An opponent that mixes players' tricks at random, in generated levels. It counts faults, not time."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator

import numpy as np

from benchmarks.report import Row
from guard3d import CLASSIC, STEALTH, Box, Level, World
from guard3d.decide.brain import Brain

SIDE = 24.0
PLAY_TIME, ALONE_TIME = 120.0, 150.0  # seconds
FAULTS = "loops over a target that has not moved", "over four changes in a second", "not back on its route"


def generated_level(rng: np.random.Generator) -> tuple[Level, list[np.ndarray]]:
    """Walls with doors and windows, ledges, crates, glass and bushes; and the tops that can be climbed."""
    boxes, doors, tops = [Box((0, -0.2, 0), (SIDE, 0, SIDE))], [], []
    for x in rng.choice([6, 12, 18], rng.integers(1, 3), replace=False):
        door, window = rng.uniform(1, 10), rng.uniform(13, 19)
        for low, high in ((0, door), (door + 1.3, window), (window + 1.2, rng.choice([SIDE, SIDE - 2]))):
            boxes.append(Box((x, 0, low), (x + 0.2, 3, high)))
        boxes.append(Box((x, 0, window), (x + 0.2, 1, window + 1.2)))
        doors.append(((x + 0.05, 0, door), (x + 0.15, 3, door + 1.3)))
    for _ in range(rng.integers(3, 8)):
        low = np.array((rng.choice([1.5, 8, 14, 20]), 0, rng.uniform(1, 20)))
        size = rng.uniform(0.8, 2.5, 3)
        size[1] = rng.choice([0.6, 1, 1.4, 2, 2.5, 4])
        boxes.append(Box(low, low + size, yaw=rng.choice([0, rng.uniform(0, 90)])))
        tops.append(low + size * (0.5, 1, 0.5))
    level = Level.from_boxes(boxes)
    for low, high in doors:
        level.add_door(low, high, is_open=bool(rng.random() < 0.3))
    for material, size in (("glass", (0.05, 3, 2)), ("foliage", (1.5, 1.3, 1.5))):
        low = rng.uniform(1, 21, 3) * (1, 0, 1)
        level.add_box(low, low + size, material=material)
    return level, tops


class Trickster:
    """Each trick is a generator that yields once a tick."""

    def __init__(
        self, world: World, tops: list[np.ndarray], floor: np.ndarray, rng: np.random.Generator
    ) -> None:
        self.world, self.tops, self.floor, self.rng = world, tops, floor, rng
        self.player, self.throws = world.add_target(floor[0]), 0

    def play(self) -> Iterator[None]:
        tricks = (
            self.run,
            self.run,
            self.stand,
            self.perch,
            self.hop,
            self.peek,
            self.hide,
            self.throw,
            self.slam,
        )
        while True:
            yield from tricks[self.rng.integers(len(tricks))]()

    def stand(self, seconds: float = 0) -> Iterator[None]:
        yield from [None] * round(60 * (seconds or self.rng.uniform(2, 30)))

    def run(self, goal: np.ndarray | None = None) -> Iterator[None]:
        speed, loudness = ((1.4, 0.1), (2.5, 0.4), (5.5, 1))[self.rng.integers(3)]
        goal = self.floor[self.rng.integers(len(self.floor))] if goal is None else goal
        self.player.crouching, level = speed < 2, self.world.level
        for corner in level.navmesh.find_path(self.player.position, goal).points[1:]:
            for _ in range(round(60 * np.linalg.norm(corner - self.player.position) / speed)):
                ahead = corner - self.player.position
                for door in level.doors:
                    if not door.is_open and door.box.distance_to(self.player.position) < 0.7:
                        door.open()
                self.player.move(ahead * speed / 60 / max(np.linalg.norm(ahead), 1e-9))
                self.player.make_noise(loudness)
                yield

    def perch(self) -> Iterator[None]:
        top = self.tops[self.rng.integers(len(self.tops))]
        yield from self.run(self.floor[np.linalg.norm(self.floor - top, axis=1).argmin()])
        below, self.player.position = self.player.position, top
        yield from self.stand(self.rng.uniform(10, 45))
        self.player.position = below

    def hop(self) -> Iterator[None]:
        feet = self.player.position
        for tick in range(361):
            self.player.position = np.add(feet, (0, 1.3 * abs(np.sin(np.pi * tick / 45)), 0))
            yield

    def peek(self) -> Iterator[None]:
        way, ticks = self.rng.normal(size=3) * 0.04, self.rng.integers(3, 40)
        for tick in range(600):
            self.player.move(way if tick // ticks % 2 else -way)
            yield

    def hide(self) -> Iterator[None]:
        self.player.hidden = True
        yield from self.stand()
        self.player.hidden = False

    def throw(self) -> Iterator[None]:
        for _ in range(self.rng.integers(1, 8)):
            self.world.make_noise(self.player.position + self.rng.uniform(-8, 8, 3) * (1, 0, 1), 1.5)
            self.throws += 1
            yield from self.stand(self.rng.uniform(0.2, 4))

    def slam(self) -> Iterator[None]:
        door = self.world.level.doors[self.rng.integers(len(self.world.level.doors))]
        yield from self.run(np.add(door.box.centre, (self.rng.choice([-1, 1]), -1.5, 0)))
        for _ in range(round(self.rng.uniform(10, 60))):
            if door.box.distance_to(self.player.position) > 0.3:
                door.close()
            yield from self.stand(self.rng.uniform(0.02, 0.8))


def faults_in(seed: int, brain: Brain) -> Iterator[tuple[str, str]]:
    """Each of FAULTS that one game shows, with where to look for it."""
    rng = np.random.default_rng(seed)
    level, tops = generated_level(rng)
    floor = level.navmesh.random_points(300, rng)
    floor = floor[floor[:, 1] == 0]
    floor = floor[
        level.navmesh.find_paths(
            floor, np.tile(np.median(floor, axis=0) * (0, 0, 1) + 0.5, (len(floor), 1))
        ).complete
    ]
    world = World(level, seed)
    for number in range(rng.integers(1, 5)):
        rifle = {"attack_range": 10, "keep_distance": 5} if rng.random() < 0.25 else {}
        route = floor[1 + 3 * number :][: rng.integers(1, 4)]
        world.add_guard(route, brain=brain, head_turn=rng.choice([0, 60]), **rifle)
    trickster, lately, repeats = (
        Trickster(world, tops, floor, rng),
        defaultdict(lambda: deque(maxlen=5)),
        Counter(),
    )
    player, was = trickster.player, None
    for _ in trickster.play():
        if was != (was := (*player.position, player.crouching, player.hidden, trickster.throws)):
            repeats.clear()
        for event in world.step():
            if event.kind == "transition":
                where, times = f"{event.guard.name} at {event.time:.2f} s", lately[event.guard]
                times.append(world.tick)
                repeats[event.guard, event.from_state, event.to_state] += 1
                if repeats[event.guard, event.from_state, event.to_state] == 3:
                    yield FAULTS[0], f"{where}, {event.from_state} to {event.to_state}"
                if len(times) == 5 and times[4] - times[0] <= 60:
                    yield FAULTS[1], where
        if world.time >= PLAY_TIME:
            break
    player.enabled = False
    world.run(ALONE_TIME - 40)
    arrived = {event.guard for event in world.run(40) if event.kind == "waypoint"}
    for guard in world.guards:
        is_home = np.linalg.norm(guard.position - guard.route[0].position) < 0.7
        if guard.state != "patrol" or not (guard in arrived if len(guard.route) > 1 else is_home):
            yield FAULTS[2], f"{guard.name} is in {guard.state} at {guard.position.round(1)}"


def measure(quick: bool) -> Iterator[Row]:
    levels = 10 if quick else 200
    for brain in (CLASSIC, STEALTH):
        counts = Counter(fault for seed in range(levels) for fault, _ in faults_in(seed, brain))
        for fault in FAULTS:
            yield Row(f"{brain.name}, {levels} levels: {fault}", str(counts[fault]))
