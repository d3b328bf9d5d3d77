import math

import pytest

from guard3d import STEALTH, Guard3DError, World
from tests.support import EAST, ORIGIN, WEST, box, each_brain, kinds, level_with, run_until, states_entered


@each_brain
def test_a_guard_who_is_down_senses_nothing(brain):
    world = World(level_with())
    guard, player = world.add_guard([ORIGIN, (9, 0, 0)], brain=brain), world.add_target((0.7, 0, 0))
    world.run(0.5)
    guard.knock_out()
    assert [event.kind for event in world.step()] == ["lost", "transition"]
    where = guard.position
    player.make_noise()
    guard.alert((5, 0, 5))
    assert not world.run(5)
    assert (guard.is_down, guard.state, guard.awareness, guard.target) == (True, "down", 0, None)
    assert (guard.position == where).all()
    assert not guard.look(player)


def test_a_guard_who_is_down_draws_no_distraction_and_is_not_shoved():
    world = World(level_with())
    down, awake = world.add_guard([(2, 0, 0)]), world.add_guard([ORIGIN], WEST)
    down.knock_out()
    world.make_noise((4, 0, 0))
    assert [event.guard for event in kinds(world.run(2), "heard")] == [awake]
    assert awake.position[0] > 3
    assert down.position.tolist() == [2, 0, 0]


@each_brain
def test_a_guard_wakes_in_time_wherever_it_was_dragged_and_goes_back(brain):
    world = World(level_with(box((5, 7), (0, 3), (5, 7))))
    guard = world.add_guard([ORIGIN], EAST, brain=brain)
    guard.knock_out(4)
    guard.position = (6, 0.2, 5.2)
    world.run(3.9)
    assert (guard.is_down, guard.position.tolist()) == (True, [6, 0.2, 5.2])
    world.run(8)
    assert not guard.is_down
    assert math.dist(guard.position, ORIGIN) < 0.1


def body_in_a_yard(**takedown):
    world = World(level_with())
    victim = world.add_guard([(14, 0, 2)], brain=STEALTH)
    finders = world.add_guards([[(-4, 0, z), (12, 0, z)] for z in (0, 4)], brain=STEALTH)
    victim.knock_out(**takedown)
    return world, victim, finders


def test_a_body_is_found_once_and_brings_a_shout_a_waking_and_a_search():
    world, victim, finders = body_in_a_yard()
    events = run_until(world, lambda: not victim.is_down) + world.run(5)
    (found,) = kinds(events, "found")
    assert (found.clue.name, found.clue.subject, found.clue.removed) == ("body", victim, True)
    assert [event.guard for event in kinds(events, "responded")] == [found.guard]
    assert kinds(events, "shout")[0].guard is found.guard
    assert [guard.state for guard in finders] == ["search"] * 2
    assert not kinds(events, "attack")
    world.run(200)
    assert world.states == ["patrol"] * 3
    assert all(guard.facts["wary"] for guard in world.guards)


def test_a_guard_who_is_down_for_good_is_found_once_and_stays_down():
    world, victim, _ = body_in_a_yard(for_good=True)
    assert len(kinds(world.run(200), "found")) == 1
    assert world.states == ["down", "patrol", "patrol"]
    victim.wake()
    assert not victim.is_down


def test_a_hidden_body_is_never_found():
    world, victim, finders = body_in_a_yard()
    victim.hidden = True
    assert not kinds(world.run(40), "found")
    victim.hidden = False
    assert kinds(world.run(30), "found")
    with pytest.raises(Guard3DError, match="awake"):
        finders[0].hidden = True


def test_a_body_that_is_moved_after_it_was_seen_is_not_woken_from_afar():
    world, victim, _ = body_in_a_yard()
    run_until(world, lambda: world.clues[0].found)
    victim.position, victim.hidden = (-15, 0, -15), True
    assert "search" in states_entered(world.run(20))
    assert victim.is_down
