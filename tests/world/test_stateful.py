"""Random public calls, in any order, on two worlds that share a level.

`GUARD3D_EXAMPLES=5000 NUMBA_BOUNDSCHECK=1 pytest tests/world/test_stateful.py` runs it at length.
"""

import os
import pickle
from contextlib import suppress

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from guard3d import CLASSIC, STEALTH, Guard3DError, Level, Rule, World
from guard3d.geometry.mesh import join
from guard3d.world.edits import Batch, RemoveGuard, SetConfig, SetPart
from tests.support import box

ROOMS = [
    box((-10, 10), (-0.2, 0), (-8, 8)),
    box((0, 0.2), (0, 3), (-8, -5)),
    box((0, 0.2), (0, 3), (-3, 3)),
    box((0, 0.2), (0, 3), (5, 8)),
    box((-10, -3), (0, 3), (0, 0.2)),
]
WALLS = Level.from_boxes(ROOMS)
DOORWAYS = [((0, 0, -5), (0.2, 3, -3)), ((0, 0, 3), (0.2, 3, 5))]
KNEE = np.array([0, 0.6, 0])

points = st.builds(lambda x, z: (x / 2 + 0.05, 0, z / 2 + 0.05), st.integers(-19, 18), st.integers(-15, 14))
anywhere = points | st.just((0, 90, 0))  # which is refused
numbers = st.integers(0, 1000)
brains = st.sampled_from([CLASSIC, STEALTH]) | st.builds(
    lambda brain, after: brain.extend(rules=[Rule("patrol", "stuck", "return", after)]),
    st.sampled_from([CLASSIC, STEALTH]),
    st.integers(0, 9),
)


def pick(things, number):
    if not things:
        raise Guard3DError("there is none")
    return things[number % len(things)]


def add_crate(level, point, material="solid"):
    return level.add_box(point, np.add(point, (1, 1.2, 1)), yaw=point[0] * 20, material=material)


def parts_of(level):
    return [*level.obstacles, *level.doors, *level.links, *level.areas, *level.lamps, *level.zones]


def edit_then_fail(world, point, ticks):
    with world.editing(), world.level.editing():
        add_crate(world.level, point)
        for door in world.level.doors[:1]:
            door.remove()
        world.run(ticks / 30)
        world.level.add_link(point, (0, 90, 0))


def call(function, *strategies):
    return st.tuples(st.just(function), st.tuples(*strategies))


LEVEL_CALLS = st.one_of(
    call(add_crate, points, st.sampled_from(["solid", "glass", "foliage", "cheese"])),
    call(
        lambda level, ends, locked: level.add_door(*ends, locked=locked),
        st.sampled_from(DOORWAYS),
        st.booleans(),
    ),
    call(lambda level, a, b: level.add_link(a, b, "jump"), points, anywhere),
    call(lambda level, a, cost: level.add_area(a, np.add(a, 3), cost), points, st.sampled_from([0.5, 9, -1])),
    call(lambda level, a: level.add_lamp(np.add(a, (0, 2, 0))), points),
    call(lambda level, a: level.add_zone(a, np.add(a, 4), allowed=["guards"]), points),
    call(lambda level, n: pick(parts_of(level), n).remove(), numbers),
    call(lambda level, n, a: pick(level.obstacles, n).move_to(np.add(a, (0, 0.6, 0))), numbers, points),
    call(
        lambda level, n, a, b: pick(level.doors, n).change(is_open=a, locked=b), numbers, *[st.booleans()] * 2
    ),
)
WORLD_CALLS = st.one_of(
    call(lambda w, route, brain: w.add_guard(route, brain=brain), st.lists(anywhere, max_size=3), brains),
    call(
        lambda w, routes: w.add_guards(routes),
        st.lists(st.lists(anywhere, min_size=2, max_size=2), max_size=4),
    ),
    call(lambda w, n: pick(w.guards, n).remove(), numbers),
    call(
        lambda w, n, route: setattr(pick(w.guards, n), "route", route),
        numbers,
        st.lists(anywhere, max_size=3),
    ),
    call(lambda w, n, a: setattr(pick(w.guards, n), "position", a), numbers, anywhere),
    call(lambda w, n, a: pick(w.guards, n).move_to(a), numbers, anywhere),
    call(
        lambda w, value: w.set_config_values("field_of_view", value),
        st.sampled_from([60, 360, 400, [90, 90]]),
    ),
    call(lambda w, a: w.add_target(a), points),
    call(lambda w, n: pick(w.targets, n).remove(), numbers),
    call(lambda w, n, a: setattr(pick(w.targets, n), "position", a), numbers, points),
    call(lambda w, n, hidden: setattr(pick(w.targets, n), "hidden", hidden), numbers, st.booleans()),
    call(
        lambda w, n, loudness: pick(w.targets, n).make_noise(loudness), numbers, st.sampled_from([1, 5, -1])
    ),
    call(lambda w, a: w.make_noise(a, 3), points),
    call(lambda w: w.restart()),
    call(lambda w, n, a: pick(w.guards, n).alert(a), numbers, anywhere),
    call(lambda w, n, seconds: pick(w.guards, n).knock_out(seconds), numbers, st.sampled_from([None, 1, -1])),
    call(lambda w, n: pick(w.guards, n).wake(), numbers),
    call(
        lambda w, n, team: setattr(pick(w.guards, n), "team", team), numbers, st.sampled_from(["rebels", 7])
    ),
    call(lambda w, a: w.add_guard([a], brain=STEALTH, radius=0.2, height=0.8), anywhere),
    call(lambda w, a: w.add_camera(np.add(a, (0, 2.5, 0)), pan=90), points),
    call(lambda w, n: pick(w.cameras, n).remove(), numbers),
    call(lambda w, a, awareness: w.add_clue(a, awareness=awareness), points, st.sampled_from([0.5, 0.9, 2])),
    call(lambda w, n: pick(w.clues, n).remove(), numbers),
    call(lambda w: w.load_state(w.save_state()[:-1])),
    call(edit_then_fail, points, st.integers(0, 5)),
    call(
        lambda w, n: Batch(
            (
                RemoveGuard(pick(w.guards, n).name),
                SetConfig("run_speed", 3),
                SetPart("lamp", n % 2, {"on": False}),
            )
        ).apply(w),
        numbers,
    ),
)
worlds = st.integers(0, 1)


class TwoWorlds(RuleBasedStateMachine):
    @initialize(route=st.lists(points, min_size=2, max_size=2), intruder=points)
    def start(self, route, intruder):
        self.level = Level.from_boxes(ROOMS)
        self.worlds = [World(self.level, tick_rate=30) for _ in range(2)]
        for world, brain in zip(self.worlds, (CLASSIC, STEALTH), strict=True):
            world.add_guards([route, route[::-1], [(-8, 0, -6), (8, 0, 6)]], brain=brain, waypoint_wait=0)
            world.add_target(intruder)
        self.level_snapshots, self.snapshots, self.saves, self.has_jumped = [], [], [], False

    def state(self):
        level, worlds = self.level, self.worlds
        names = [[each.name for each in (*world.guards, *world.targets)] for world in worlds]
        return (
            [world.digest() for world in worlds],
            names,
            list(map(repr, parts_of(level))),
            level.navmesh.tables_id,
        )

    def attempt(self, function, *arguments):
        before = self.state()
        try:
            function(*arguments)
        except Guard3DError:
            assert self.state() == before

    def run(self, world, ticks):
        """No guard jumps, and none crosses a wall but along a link. Returns all that happened."""
        story = []
        for _ in range(ticks):
            # A body may have been dragged anywhere, and wakes on the nearest floor.
            is_up = np.array([not guard.is_down for guard in world.guards], bool)
            before, was_linked = world.positions[is_up], bool(world.level.links)
            story += [event.as_dict() for event in world.step()]
            after = world.positions[is_up]
            assert (np.linalg.norm(after - before, axis=1) < 0.7).all()
            self.has_jumped = self.has_jumped or was_linked
            assert self.has_jumped or WALLS.line_of_sight(before + KNEE, after + KNEE).all()
        return story, world.digest()

    @rule(which=worlds, ticks=st.integers(1, 90))
    def step(self, which, ticks):
        self.run(self.worlds[which], ticks)

    @rule(which=worlds, called=WORLD_CALLS, ticks=st.integers(0, 20))
    def change_a_world(self, which, called, ticks):
        self.attempt(called[0], self.worlds[which], *called[1])
        self.run(self.worlds[which], ticks)

    @rule(called=LEVEL_CALLS)
    def change_the_level(self, called):
        self.attempt(called[0], self.level, *called[1])

    @rule(calls=st.lists(LEVEL_CALLS, min_size=1, max_size=4))
    def edit_the_level(self, calls):
        def edit():
            with self.level.editing():
                for function, arguments in calls:
                    function(self.level, *arguments)

        self.attempt(edit)

    @rule(which=worlds, called=LEVEL_CALLS, ticks=st.integers(1, 30))
    def step_while_editing(self, which, called, ticks):
        with suppress(Guard3DError), self.level.editing():
            called[0](self.level, *called[1])
            self.run(self.worlds[which], ticks)

    @rule(which=worlds, called=WORLD_CALLS)
    def take_the_floor_away_for_a_while(self, which, called):
        with suppress(Guard3DError):  # a link needs floor
            self.level.replace_triangles(join([]))
            if not self.level.obstacles:  # whose tops are floor
                self.change_a_world(which, called, 2)
            self.level.replace_triangles(join(each.mesh() for each in ROOMS))

    @rule()
    def snapshot_the_level(self):
        self.level_snapshots.append(self.level.snapshot())

    @precondition(lambda self: self.level_snapshots)
    @rule(number=numbers)
    def restore_the_level(self, number):
        self.level.restore(pick(self.level_snapshots, number))

    @rule(which=worlds, pickled=st.booleans(), called=WORLD_CALLS)
    def snapshot_a_world(self, which, pickled, called):
        world = self.worlds[which]
        snapshot = pickle.loads(pickle.dumps(world.snapshot())) if pickled else world.snapshot()
        self.attempt(called[0], world, *called[1])
        self.snapshots.append((snapshot, called, self.run(world, 45)))

    @precondition(lambda self: self.snapshots)
    @rule(which=worlds, number=numbers)
    def restore_a_world_and_see_it_repeat(self, which, number):
        snapshot, called, then = pick(self.snapshots, number)
        self.worlds[which].restore(snapshot)
        self.attempt(called[0], self.worlds[which], *called[1])
        assert self.run(self.worlds[which], 45) == then

    @rule(which=worlds)
    def save_a_world_and_see_it_repeat(self, which):
        world = self.worlds[which]
        self.saves.append(save := world.save_state())
        then = self.run(world, 30)
        assert world.load_state(save) == []
        assert self.run(world, 30) == then

    @precondition(lambda self: self.saves)
    @rule(which=worlds, number=numbers)
    def load_any_save_into_any_world(self, which, number):
        self.attempt(self.worlds[which].load_state, pick(self.saves, number))
        self.run(self.worlds[which], 20)

    @rule(which=worlds)
    def pickle_a_world(self, which):
        twin = pickle.loads(pickle.dumps(self.worlds[which]))
        assert self.run(twin, 30) == self.run(self.worlds[which], 30)


TestTwoWorlds = TwoWorlds.TestCase
TestTwoWorlds.settings = settings(
    max_examples=int(os.environ.get("GUARD3D_EXAMPLES", "25")), stateful_step_count=40
)
