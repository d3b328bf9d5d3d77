"""Every public call, with each argument in turn replaced by something odd."""

import pickle

import numpy as np
import pytest

from guard3d import (
    CLASSIC,
    STEALTH,
    BakeSettings,
    Box,
    Guard3DError,
    GuardConfig,
    Level,
    VisionSensor,
    Waypoint,
    World,
)
from tests.support import box

HERE, THERE, AHEAD = (1, 0, 1), (5, 0, 5), (1, 0, 0)
LOW, HIGH = (2, 0, 4), (3, 2, 5)
ODD = [
    *(None, True, "", "abc", b"abc", object, {}, {1: 2, 3: 4, 5: 6}, 1j),
    *(0, -1, 1e-320, 1e300, 10**400, np.nan, np.inf),
    *([], [[]], [None], (1, 2), (0, 0, 0), (1e7, -1e7, 1e7), (0, np.nan, 0), ("1", "2", "3"), [HERE, (1, 2)]),
    *(
        np.array(1.0),
        np.zeros((0, 3)),
        np.ones((3, 3)),
        np.ones((2, 2, 3)),
        np.ones((3, 1)),
        np.ones(3, "c8"),
    ),
    *(np.ones(6, "f2")[::2], np.ones((3, 2), ">f8").T, np.full((1, 3), -128, "i1"), np.array([None] * 3)),
]
CALLS = [
    ("world.add_guard", [HERE, THERE], AHEAD, GuardConfig(), STEALTH, "name", "loop"),
    ("world.add_guards", [[HERE], [THERE]], GuardConfig(), CLASSIC, "loop"),
    ("world.add_target", HERE, "name", 4),
    ("world.remove_guard", None),
    ("world.remove_target", None),
    ("world.make_noise", HERE, 1),
    ("world.advance", 0.02, 0.05),
    ("world.set_config_values", "sight_range", 3),
    ("world.config_values", "sight_range"),
    ("world.seen_by", None),
    ("world.guard", "guard-1"),
    ("world.restore", None),
    ("guard.look", THERE, False),
    ("guard.move_to", THERE, AHEAD),
    ("guard.set_fact", "stunned", True),
    ("target.make_noise", 1),
    ("level.line_of_sight", HERE, THERE),
    ("level.first_hit", HERE, THERE),
    ("level.light_at", HERE),
    ("level.add_box", LOW, HIGH, 0, "solid", "name"),
    ("level.add_door", LOW, HIGH, 0, False, False, "name"),
    ("level.add_link", HERE, THERE, "jump", False, 1),
    ("level.add_area", LOW, HIGH, 2, 0),
    ("level.add_lamp", HERE, 8, 1, True, "name"),
    ("level.replace_triangles", box((0, 6), (-1, 0), (0, 6)).mesh(), None, None),
    ("level.restore", None),
    ("door.move_to", THERE, 0),
    ("sensor.can_see", HERE, AHEAD, THERE, False),
    ("sensor.look", HERE, AHEAD, THERE, False),
    ("sensor.can_hear", HERE, THERE, 1),
    ("Level.from_triangles", np.eye(3), [(0, 1, 2)], BakeSettings()),
    ("Level.from_boxes", [Box(LOW, HIGH)]),
    ("Waypoint", HERE, 1, AHEAD),
    ("Box", LOW, HIGH, 0),
]
WRITABLE = {
    "guard": "position facing route route_mode destination config field_of_view walk_speed hearing",
    "target": "position crouching hidden top_speed",
    "door": "box is_open locked",
    "level": "ambient_light",
}


@pytest.fixture(scope="module")
def saved():
    world = World(Level.from_boxes([box((0, 6), (-1, 0), (0, 6))]))
    world.level.add_door((3, 0, 0), (3.2, 2, 2))
    world.add_guard([HERE, THERE], brain=STEALTH)
    world.add_target((3, 0, 3))
    world.step()
    return pickle.dumps(world)


def objects_in(world):
    level = world.level
    handles = {"guard": world.guards[0], "target": world.targets[0], "door": level.doors[0]}
    classes = {"Level": Level, "Waypoint": Waypoint, "Box": Box}
    return {"world": world, "level": level, "sensor": VisionSensor(level), **handles, **classes}


def assert_taken_or_refused_cleanly(saved, attempt):
    world = pickle.loads(saved)
    for odd in ODD:
        before = world.digest(), world.level.version
        try:
            attempt(objects_in(world), odd)
        except Guard3DError:
            assert (world.digest(), world.level.version) == before, odd
        else:
            world.run(0.05)
            assert np.isfinite([world.positions, world.facings]).all(), odd
            world = pickle.loads(saved)


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call[0])
def test_a_call_takes_an_odd_argument_or_refuses_it_and_changes_nothing(saved, call):
    name, *usual = call
    owner, _, method = name.partition(".")
    for place in range(len(usual)):

        def attempt(objects, odd, place=place):
            function = getattr(objects[owner], method) if method else objects[owner]
            function(*usual[:place], odd, *usual[place + 1 :])

        assert_taken_or_refused_cleanly(saved, attempt)


@pytest.mark.parametrize(
    ("owner", "name"), [(owner, name) for owner in WRITABLE for name in WRITABLE[owner].split()]
)
def test_an_attribute_takes_an_odd_value_or_refuses_it_and_changes_nothing(saved, owner, name):
    assert_taken_or_refused_cleanly(saved, lambda objects, odd: setattr(objects[owner], name, odd))
