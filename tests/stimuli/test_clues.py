import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guard3d import CLASSIC, STEALTH, World
from tests.support import EAST, ORIGIN, WEST, box, kinds, level_with, run_until, states_entered


def test_a_clue_is_found_once_and_one_guard_goes_to_it():
    world = World(level_with())
    guards = world.add_guards([[(0, 0, z), (0.1, 0, z)] for z in (-1, 0, 1)], brain=STEALTH, waypoint_wait=9)
    clue = world.add_clue((6, 0, 0), name="blood")
    events = world.run(60)
    (found,) = kinds(events, "found")
    assert (found.clue, clue.found, clue.finder) == (clue, True, found.guard)
    assert {event.guard for event in kinds(events, "transition")} == {found.guard}
    assert states_entered(events) == ["investigate", "return", "patrol"]
    assert not any(guard.facts["wary"] for guard in guards)


@pytest.mark.parametrize("why", ["behind", "walled off", "dark", "hidden", "removed", "classic", "far"])
def test_a_clue_is_noticed_only_by_sight(why):
    level = level_with(*[box((3, 3.2), (0, 1.5), (-5, 5))] * (why == "walled off"))
    level.ambient_light = float(why != "dark")
    world = World(level)
    brain = CLASSIC if why == "classic" else STEALTH
    world.add_guard([ORIGIN], WEST if why == "behind" else EAST, brain=brain, night_vision=0)
    clue = world.add_clue((13 if why == "far" else 5, 0, 0))
    clue.hidden = why == "hidden"
    if why == "removed":
        clue.remove()
    assert not states_entered(world.run(20))


def test_a_clue_takes_longer_to_notice_in_the_dark():
    def time_to_find(light):
        world = World(level_with())
        world.level.ambient_light = light
        world.add_guard([ORIGIN], EAST, brain=STEALTH, head_sweep=0)
        world.add_clue((6, 0, 0))
        return kinds(world.run(10), "found")[0].time

    assert time_to_find(0) == pytest.approx(4 * time_to_find(1), rel=0.15)


def hall(**door):
    level = level_with(box((5.9, 6.1), (0, 3), (-20, -0.6)), box((5.9, 6.1), (0, 3), (0.6, 20)))
    world = World(level)
    return (
        world,
        level.add_door((5.95, 0, -0.6), (6.05, 3, 0.6), **door),
        world.add_guard([ORIGIN], EAST, brain=STEALTH),
    )


@pytest.mark.parametrize("is_open", [False, True])
def test_a_door_that_is_not_as_it_should_be_is_put_right(is_open):
    world, door, guard = hall(is_open=is_open)
    assert not states_entered(world.run(5))
    door.close() if is_open else door.open()
    events = world.run(30)
    assert [(event.clue.name, event.clue.subject) for event in kinds(events, "found")] == [("door", door)]
    assert (door.is_open, guard.state, world.clues) == (is_open, "patrol", ())


def test_a_door_that_a_friend_opened_is_no_clue():
    world, door, watcher = hall()
    world.add_guard([(9, 0, 0), (3, 0, 6)], brain=CLASSIC)
    assert not kinds(world.run(30), "found")
    assert (door.is_open, watcher.state) == (True, "patrol")


def test_a_lamp_that_is_put_out_is_lit_again():
    world = World(level_with())
    lamp, _ = world.level.add_lamp((6, 2.5, 0)), world.level.add_lamp((6, 2.5, 3), on=False)
    world.add_guard([ORIGIN], EAST, brain=STEALTH)
    assert not states_entered(world.run(5))
    lamp.on = False
    assert [event.clue.subject for event in kinds(world.run(30), "found")] == [lamp]
    assert lamp.on


def test_a_grave_clue_leaves_only_those_who_learned_of_it_wary():
    world = World(level_with())
    world.add_guard([ORIGIN], EAST, brain=STEALTH, search_time=3)
    world.add_guard([(-5, 0, 0)], WEST, brain=STEALTH, search_time=3)
    world.add_guard([(-18, 0, -18)], WEST, brain=STEALTH)
    world.add_clue((4, 0, 0), "shard", awareness=0.9)
    assert states_entered(world.run(100)).count("search") == 2
    assert [guard.facts["wary"] for guard in world.guards] == [True, True, False]


def test_a_guard_that_is_called_away_from_a_clue_comes_back_to_it():
    world, door, guard = hall()
    door.open()
    run_until(world, lambda: guard.state == "investigate")
    guard.alert((-10, 0, 0))
    assert len(kinds(world.run(90), "responded")) == 1
    assert not door.is_open


@settings(max_examples=10)
@given(st.integers(0, 2**32))
def test_a_clue_that_nobody_has_sensed_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    walls = [box((x, x + 5), (0, 3), (z, z + 0.3)) for x, z in rng.uniform(-15, 12, (12, 2))]
    worlds = [World(level_with(*walls)) for _ in range(2)]
    routes = worlds[0].level.navmesh.random_points(6, rng).reshape(3, 2, 3) * (1, 0, 1)
    for world in worlds:
        world.add_guards(routes, brain=STEALTH)
        victim = world.add_guard([ORIGIN])
        victim.knock_out()
        victim.position = (500, 0, 0)
        world.guards[0].alert(routes[1, 0])
    plain, strewn = worlds
    clue = strewn.add_clue((500, 0, 0), awareness=1)

    def out_of_view():
        x, z = rng.uniform(-19, 19, 2)
        for guard in strewn.guards[:3]:
            offset = np.subtract((x, 0, z), guard.position)
            is_ahead = (
                offset @ guard.gaze > 0.6 * np.linalg.norm(offset) - 1 and np.linalg.norm(offset) < 12.1
            )
            if is_ahead and strewn.level.line_of_sight(np.add(guard.position, (0, 1.6, 0)), (x, 0.25, z)):
                return 500, 0, 0
        return x, 0, z

    for _ in range(600):
        clue.position, victim.position = out_of_view(), out_of_view()
        assert [event.as_dict() for event in plain.step()] == [event.as_dict() for event in strewn.step()]
        assert plain.positions[:3].tobytes() == strewn.positions[:3].tobytes()
    assert strewn.states[0] != "patrol"


def test_a_brain_can_be_extended_to_notice_clues_or_not_to():
    for brain, notices in ((CLASSIC, True), (STEALTH, False)):
        world = World(level_with())
        world.add_guard([ORIGIN], EAST, brain=brain.extend(notices_clues=notices))
        world.add_clue((4, 0, 0))
        assert bool(kinds(world.run(3), "found")) == notices
