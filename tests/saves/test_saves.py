import hashlib
import math
import zlib
from pathlib import Path

import numpy as np
import pytest

from guard3d import STEALTH, Box, Guard3DError, Rule, State, World
from guard3d.world.saves import archive
from tests.saves.game import FIXTURE_TICKS, build, direct, play
from tests.support import EAST, ORIGIN, kinds, level_with, run_until


@pytest.fixture(scope="module")
def midway():
    play(world := build(), 500)
    return world, world.save_state()


@pytest.mark.parametrize("ticks", [0, 1, 101, 230, 301, 420, 520, 800, 1000])
def test_in_an_unchanged_game_the_run_goes_on_exactly(ticks):
    world, never_saved = build(), build()
    play(world, ticks), play(never_saved, ticks)
    save, digest = world.save_state(), world.digest()
    expected = play(never_saved, 450)
    assert play(world, 450) == expected
    for each in (build(), world):
        assert each.load_state(save) == []
        assert each.digest() == digest
        assert play(each, 450) == expected


@pytest.mark.parametrize("ticks", [100, 300, 400])
def test_what_was_done_since_the_last_tick_is_saved_too(ticks):
    play(world := build(), ticks)
    direct(world)
    world.make_noise((5, 0, 5), 3)
    world.guard("g2").alert((25, 0, 5))
    (other := build()).load_state(world.save_state())
    assert [event.as_dict() for event in other.step()] == [event.as_dict() for event in world.step()]
    assert play(other, 300) == play(world, 300)


def test_a_game_that_was_loaded_can_be_saved_again(midway):
    (first := build()).load_state(midway[1])
    play(first, 250)
    second = build()
    assert second.load_state(first.save_state()) == []
    assert play(second, 200) == play(first, 200)


def test_handles_stay_good_and_a_guard_that_play_removed_comes_back():
    world = build()
    guard, door, clue, save = world.guard("g0"), world.level.doors[0], world.clues[0], world.save_state()
    play(world, 450)
    world.load_state(save)
    assert (guard.removed, door.is_open, clue.removed, len(world.level.obstacles)) == (False, False, False, 1)
    assert "late" not in [guard.name for guard in world.guards]


def test_a_patch_to_settings_is_kept(midway):
    world, save = midway
    patched = build(sight_range=3, run_speed=6)
    patched.targets[0].top_speed = 9
    assert patched.load_state(save) == []
    assert (patched.guard("g2").sight_range, patched.guard("g2").run_speed, patched.targets[0].top_speed) == (
        3,
        6,
        9,
    )
    assert patched.states == world.states
    assert (patched.positions == world.positions).all()


def test_after_a_patch_to_a_brain_a_guard_keeps_its_state_and_facts_if_it_can():
    world = build()
    world.guard("g8").set_fact("tired", True)
    world.step()
    longer = STEALTH.extend(
        [State("yawn"), State("nap")],
        [Rule("*", "bored", "yawn"), Rule("patrol", "tired", "nap")],
        ["bored", "tired"],
    )
    patched = build(sleepy=longer)
    assert patched.load_state(world.save_state()) == []
    guard = patched.guard("g8")
    assert (guard.state, guard.facts["tired"], guard.facts["bored"], str(guard.last_rule)) == (
        "nap",
        True,
        False,
        "tired",
    )
    patched = build(sleepy=STEALTH)
    assert patched.load_state(world.save_state()) == [
        "guard 'g8': its brain has no state 'nap' now, so it is in 'patrol'"
    ]
    assert kinds(patched.run(30), "waypoint")


@pytest.mark.parametrize("size", [0.01, 1.0])
def test_after_a_patch_to_walls_guards_are_put_on_the_floor_and_go_on(midway, size):
    world, save = midway
    x, _, z = world.guard("g6").position
    patched = build([Box((x - size, 0, z - size), (x + size, 3, z + size))])
    notes = patched.load_state(save)
    assert any(note.startswith("guard 'g6' is moved") for note in notes)
    assert patched.states == world.states
    assert (
        np.abs(patched.level.navmesh.snap(patched.guard("g6").position) - patched.guard("g6").position).max()
        < 1e-6
    )
    patched.set_hostile("guards", "staff", False)
    run_until(patched, lambda: set(patched.states) <= {"patrol", "nap"}, 150)


def test_guards_and_doors_are_matched_by_name(midway):
    world, save = midway
    patched = build(without=["g2", "door 0", "door 1"])
    patched.add_guard([(5, 0, 28)], name="recruit")
    notes = patched.load_state(save)
    assert {"guard 'g2' is no longer in the game", "the door 'door 1' is no longer in the level"} <= set(
        notes
    )
    assert "guard 'recruit' is newer than the save, and starts afresh" in notes
    for guard in patched.guards[:-1]:
        assert (guard.state, guard.is_down) == (
            world.guard(guard.name).state,
            world.guard(guard.name).is_down,
        )
        assert math.dist(guard.position, world.guard(guard.name).position) < 0.01
    assert [door.is_open for door in patched.level.doors] == [door.is_open for door in world.level.doors[2:]]
    patched.run(5)


def test_a_guard_whose_target_has_been_patched_out_gives_up():
    world, patched = World(level_with()), World(level_with())
    for each in (world, patched):
        each.add_guard([ORIGIN], EAST)
    world.add_target((8, 0, 0), name="thief")
    world.run(0.5)
    assert patched.load_state(world.save_state()) == ["target 'thief' is no longer in the game"]
    run_until(patched, lambda: patched.states == ["patrol"])


def test_timers_keep_their_seconds_at_another_tick_rate():
    world, patched = World(level_with()), World(level_with(), tick_rate=25)
    for each in (world, patched):
        each.add_guards([[ORIGIN], [(5, 0, 5)]], give_up_time=6)
    world.guards[0].knock_out(10)
    world.make_noise((5, 0, 6))
    world.run(4)
    patched.load_state(world.save_state())
    ours, theirs = ([event.time for event in kinds(each.run(9), "transition")] for each in (patched, world))
    assert ours == pytest.approx(theirs, abs=0.2)


def damaged(save):
    rng = np.random.default_rng(0)
    yield from (b"", save[:10], save[:-1], save + b"\0", save.replace(b"\n", b"\r\n"), "text", None)
    for place in [*range(16), *rng.integers(len(save), size=30)]:
        yield save[:place] + bytes([save[place] ^ 1 << place % 8]) + save[place + 1 :]


def forged(save):
    """Saves with the right checksum, and parts of the wrong shape."""
    for key in archive.unpack(save):
        for value in (None, 3, {}):
            if key not in ("hostilities", "ambient_light", "events", "parts") or value != {}:
                yield archive.pack(archive.unpack(save) | {key: value})
    nonsense = zlib.compress(b"[1")
    yield b"guard3d save 1\n" + hashlib.sha256(nonsense).digest() + nonsense


@pytest.mark.parametrize("spoil", [damaged, forged])
def test_a_damaged_save_is_refused_and_changes_nothing(midway, spoil):
    world, twin = build(), build()
    play(world, 40), play(twin, 40)
    for save in spoil(midway[1]):
        with pytest.raises(Guard3DError):
            world.load_state(save)
    assert play(world, 100) == play(twin, 100)


def test_a_save_from_a_later_release_says_to_upgrade(midway):
    with pytest.raises(Guard3DError, match="upgrade"):
        build().load_state(midway[1].replace(b"save 1", b"save 2", 1))


def test_what_a_listener_sets_is_state_and_what_else_is_set_is_tuning():
    def game(**settings):
        world = World(level_with())
        guard = world.add_guard([ORIGIN], EAST, **settings)
        world.add_target((5, 0, 0))
        world.on("spotted", lambda event: setattr(event.guard, "run_speed", 9))
        return world, guard

    world, guard = game()
    calm, usual = world.save_state(), guard.run_speed
    world.run(0.5)
    guard.sight_range = 30
    alarmed = world.save_state()
    other, patched = game(sight_range=7, run_speed=2)
    other.load_state(alarmed)
    assert (patched.run_speed, patched.sight_range) == (9, 7)
    other.load_state(calm), world.load_state(calm)
    assert (patched.run_speed, guard.run_speed, guard.sight_range) == (2, usual, 30)


def test_a_save_in_format_1_loads_whole():
    world = build()
    assert world.load_state((Path(__file__).parent / "format_1.save").read_bytes()) == []
    assert world.tick == FIXTURE_TICKS and world.level.ambient_light == 0.5
    assert {guard.name for guard in world.guards} == {"rifle", "late", *(f"g{n}" for n in range(1, 9))}
    assert world.guard("g5").is_down and world.guard("late").sight_range == 20
    assert world.level.doors[1].locked and world.level.obstacles[1].name == "dropped"
    assert not world.camera("eye").on and world.is_hostile("guards", "staff")
    assert {"blood", "shard"} <= {clue.name for clue in world.clues}
    world.run(10)
    assert not world.guard("g5").is_down
