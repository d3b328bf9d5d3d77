import pytest

from guard3d import STEALTH, World
from tests.support import EAST, ORIGIN, WEST, each_brain, kinds, level_with, run_until, states_entered


def embassy(brain):
    world = World(level_with())
    world.set_hostile("guards", "staff", False)
    return world, world.add_guard([ORIGIN], EAST, brain=brain, head_sweep=0)


@each_brain
def test_a_civilian_is_ignored_footsteps_and_all(brain):
    world, _ = embassy(brain)
    clerk = world.add_target((0.6, 0, 0), team="staff")
    world.add_guard([(3, 0, 2), (3, 0, -2)], brain=brain, team="staff")
    for _ in range(300):
        clerk.make_noise()
        assert {event.kind for event in world.step()} <= {"waypoint"}


@each_brain
def test_a_disguise_fools_only_a_guard_that_did_not_watch_it(brain):
    world, witness = embassy(brain)
    other = world.add_guard([(-15, 0, 15)], WEST, brain=brain)
    witness.run_speed = witness.shout_range = 0
    player = world.add_target((4, 0, 0))
    run_until(world, lambda: witness.state == "chase")
    player.team = "staff"
    world.run(3)
    assert witness.target is player
    player.position = (-18, 0, 15)
    assert not [event for event in world.run(70) if event.guard is other]
    assert witness.state == "patrol"
    player.position = witness.position + 3 * witness.facing
    assert kinds(world.step(), "spotted")


@each_brain
def test_a_disguise_put_on_out_of_sight_ends_a_chase(brain):
    world, guard = embassy(brain)
    player = world.add_target((8, 0, 0))
    run_until(world, lambda: guard.state == "chase")
    player.position = (500, 0, 0)
    world.run(1)
    player.team, player.position = "staff", (10, 0, 1)
    assert not kinds(world.run(50), "spotted")


@each_brain
@pytest.mark.parametrize("yaw", [0, 45])
def test_in_a_restricted_zone_any_other_team_is_hostile(brain, yaw):
    world, guard = embassy(brain)
    world.level.add_zone((5, 0, -2), (9, 3, 2), allowed=["guards"], yaw=yaw)
    clerk = world.add_target((4, 0, 0), team="staff")
    assert not states_entered(world.run(3))
    clerk.position = (6, 0, 0)
    run_until(world, lambda: guard.state == "chase")
    clerk.position = (4, 0, 0)  # stepping out again is no excuse
    assert kinds(world.run(3), "attack")


def test_a_shout_names_a_trespasser_to_those_who_did_not_see_it():
    world, witness = embassy(STEALTH)
    witness.run_speed = 0
    friend = world.add_guard([(-5, 0, 3)], WEST, brain=STEALTH)
    world.level.add_zone((5, 0, -2), (9, 3, 2), allowed=["guards"])
    clerk = world.add_target((6, 0, 0), team="staff")
    run_until(world, lambda: friend.state == "chase")
    clerk.position = (4, 0, 0)
    assert kinds(world.run(5), "attack")[0].guard is friend


@each_brain
def test_guards_of_hostile_teams_see_and_fight_one_another(brain):
    world = World(level_with())
    red = world.add_guard([ORIGIN], EAST, brain=brain, team="red")
    blue = world.add_guard([(7, 0, 0)], WEST, brain=brain, team="blue")
    assert {(event.guard, event.target) for event in kinds(world.run(6), "attack")} == {
        (red, blue),
        (blue, red),
    }
    blue.knock_out(for_good=True)
    events = world.run(60)
    assert not kinds(events, "attack") + kinds(events, "found")
    assert red.state == "patrol"


def test_a_shout_is_for_friends():
    world = World(level_with())
    world.add_guard([ORIGIN], EAST, brain=STEALTH, run_speed=0)
    rival = world.add_guard([(-6, 0, 0)], WEST, brain=STEALTH, team="rivals")
    world.add_target((4, 0, 0))
    assert kinds(world.run(5), "shout")
    assert rival.state == "patrol"
