"""The player's movement, by the controls and by the script."""

import math

import numpy as np
import pytest

from guard3d.errors import Guard3DError
from guard3d.game.controls import Controls
from guard3d.scene.loading import load_scene
from tests.scene.support import DOOR, WALL, game_of, kinds_of, run

PLAYER = "[player]\nposition = [8, 0, 5]\n"
EAST, WEST = Controls(move=(1, 0)), Controls(move=(-1, 0))
# A deck 3 m up, east of x = 12, with a ladder at z = 5 and a drop at z = 8.
DECK = """
[[level.box]]
low = [12, 0, 0]
high = [20, 3, 10]
[[level.link]]
start = [11.5, 0, 5]
end = [12.5, 3, 5]
[[level.link]]
kind = "drop"
start = [12.5, 3, 8]
end = [11.5, 0, 8]
"""


@pytest.mark.parametrize(
    ("controls", "speed"),
    [
        (EAST, 2.5),
        (Controls((1, 1)), 2.5),
        (Controls((0.5, 0)), 1.25),
        (Controls((1, 0), sprint=True), 5.5),
        (Controls((1, 0), sprint=True, crouch=True), 1.4),
    ],
)
def test_each_pace_has_its_speed_and_a_diagonal_is_no_faster(controls, speed):
    game = game_of(PLAYER)
    run(game, 1, controls)
    assert math.dist(game.player.position, (8, 0, 5)) == pytest.approx(speed)
    assert math.hypot(*game.player_velocity) == pytest.approx(speed)
    assert game.player.crouching == controls.crouch


@pytest.mark.parametrize(
    ("controls", "heard_at"),
    [
        (Controls(sprint=True), []),
        (Controls((0, 1), crouch=True), []),
        (Controls((0, 1)), [2]),
        (Controls((0, 1), sprint=True), [2, 5]),
    ],
)
def test_faster_footsteps_carry_further(controls, heard_at):
    guards = [
        f'[[guard]]\nname = "{gap}"\nroute = [[{8 + gap}, 0, 5]]\nfacing = [1, 0, 0]' for gap in (2, 5, 7)
    ]
    events = run(game_of(PLAYER, *guards), 0.1, controls)
    assert sorted({int(event.guard.name) for event in events if event.kind == "heard"}) == heard_at


@pytest.mark.parametrize(("lock", "passes"), [("", True), ("locked = true", False)])
def test_walking_into_a_door_opens_it_unless_it_is_locked(lock, passes):
    game = game_of(WALL, DOOR + lock, PLAYER)
    run(game, 2, EAST)
    assert game.world.level.doors[0].is_open == passes == (game.player.position[0] > 9.9)


def test_use_swings_a_door_but_never_shuts_it_on_the_player():
    game = game_of(WALL, DOOR, "[player]\nposition = [9, 0, 5]")
    door, use = game.world.level.doors[0], Controls(use=True)
    game.step(use)
    assert door.is_open
    game.step(use)
    assert not door.is_open
    run(game, 0.4, EAST)
    game.step(use)
    assert door.is_open


def test_use_switches_the_lamp_overhead_and_no_other():
    game = game_of(
        "[[level.lamp]]\nposition = [8, 2.5, 5]", "[[level.lamp]]\nposition = [12, 2.5, 5]", PLAYER
    )
    game.step(Controls(use=True))
    assert [lamp.on for lamp in game.world.level.lamps] == [False, True]


def test_a_ladder_leads_both_ways_without_passing_through_the_deck():
    game = game_of(DECK, PLAYER)
    for _ in range(240):
        game.step(EAST)
        x, y, _ = game.player.position
        assert x < 12 or y == pytest.approx(3)
    assert game.player.position[0] > 13
    run(game, 4, WEST)
    assert game.player.position[1] == 0


def test_a_drop_leads_only_down():
    game = game_of(DECK, "[player]\nposition = [14, 3, 8]")
    run(game, 2, WEST)
    assert game.player.position[1] == 0
    run(game, 3, EAST)
    assert game.player.position[1] == 0


def test_a_throw_falls_short_at_a_wall_or_at_its_range_and_not_twice_in_a_second():
    game = game_of(WALL, "[player]\nposition = [2, 0, 2]\nthrow_range = 9")
    run(game, 0.5, Controls(throw=(18, 0, 2)))
    assert [noise.position[0] for noise in game.world.noises] == [pytest.approx(9.5, abs=0.1)]
    game = game_of("[player]\nposition = [2, 0, 2]\nthrow_range = 9")
    game.step(Controls(throw=(18, 0, 2)))
    assert [noise.position[0] for noise in game.world.noises] == [pytest.approx(11)]


def test_the_script_opens_doors_climbs_and_drops():
    route = 'route = [{ position = [16, 3, 8], pace = "sprint", wait = 1 }, [11, 0, 9]]'
    game = game_of(WALL, DOOR, DECK, "[player]\nposition = [2, 0, 2]\n" + route)
    links = []
    for _ in range(900):
        game.step()
        links.append(game.player_link)
    assert list(dict.fromkeys(filter(None, links))) == ["ladder", "drop"]
    assert np.allclose(game.player.position, (11, 0, 9), atol=0.02)


def test_the_script_waits_at_a_locked_door_until_it_is_opened():
    game = game_of(
        WALL, DOOR + "locked = true", PLAYER + "route = [[15, 0, 5]]\n[goal]\nposition = [15, 0, 5]"
    )
    run(game, 3)
    assert game.player.position[0] < 9.9
    game.world.level.doors[0].open()
    assert kinds_of(run(game, 3)) == ["won"]


def test_the_script_carries_on_from_wherever_a_person_left_the_player():
    game = game_of(WALL, PLAYER + "route = [[15, 0, 5]]")
    run(game, 0.2)
    run(game, 1.5, Controls((0, 1)))
    run(game, 5)
    assert np.allclose(game.player.position, (15, 0, 5), atol=0.02)


@pytest.mark.parametrize(
    "fields",
    [{"move": (math.nan, 0)}, {"move": (1, 0, 0)}, {"move": None}, {"sprint": "no"}, {"throw": (1, 2)}],
)
def test_bad_controls_are_refused(fields):
    with pytest.raises(Guard3DError, match=next(iter(fields))):
        Controls(**fields)


def test_the_script_rounds_a_corner_wherever_its_last_stride_ends():
    wall = "[[level.box]]\nlow = [4, 0, 0]\nhigh = [5, 3, 6]\n"
    for z in np.arange(4, 4.05, 0.005):
        game = game_of(wall, f"[player]\nposition = [3, 0, {z}]\nroute = [[7, 0, 2]]")
        run(game, 4)
        assert game.player.position == pytest.approx((7, 0, 2), abs=0.02)


def test_prompts_say_what_use_and_grab_would_do_next():
    game = load_scene("embassy").build_game()
    usher, use, grab = game.world.guard("usher"), Controls(use=True), Controls(grab=True)
    assert game.prompts == {}
    game.player.position = (2.2, 0, 12.2)
    assert game.prompts == {"use": "dress as staff"}
    game.step(use)
    assert game.prompts == {} and game.player.team == "staff"

    usher.position, usher.facing, game.player.position = (24.8, 3.2, 4.6), (1, 0, 0), (23.8, 3.2, 4.6)
    assert game.prompts == {"use": "hide in the locker", "grab": "knock out usher"}
    game.step(grab)
    assert game.prompts == {"use": "hide the body", "grab": "let go"}
    game.step(use)
    game.step(use)
    assert game.prompts == {"use": "come out"} and usher.hidden and game.player.hidden
