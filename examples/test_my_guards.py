"""Tests of your own guards, with no window. Run them with `pytest examples/test_my_guards.py`."""

from guard3d import CLASSIC, Box, Level, World


def test_a_guard_gives_up_and_goes_back_to_its_patrol():
    guard = CLASSIC.rehearse(give_up_time=2)  # the rules alone, with no level
    assert guard.feed("sees") == "chase"
    assert guard.feed(seconds=1.9) == "chase"
    assert guard.feed(seconds=0.2) == "return"
    assert guard.feed("arrived") == "patrol"


def test_the_crate_hides_a_player_only_while_crouching():
    world = World(Level.from_boxes([Box((-10, -0.2, -10), (10, 0, 10)), Box((4, 0, -2), (5, 1.2, 2))]))
    guard = world.add_guard(route=[(0, 0, 0)], facing=(1, 0, 0))
    player = world.add_target((6, 0, 0), crouching=True)
    world.run(5)
    assert guard.state == "patrol"

    player.crouching = False
    assert "attack" in [event.kind for event in world.run(5)]
