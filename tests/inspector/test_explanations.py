"""What Why says, of a live world and of a recording."""

import pytest

from guard3d import STEALTH, Frame, Rule, Waypoint, load_recording, load_scene, record
from guard3d.checks import format_point
from guard3d.inspector.explanations import FACT_WORDS, Subject, gates, notes, rule_in_words, touch
from guard3d.mind import FACTS
from tests.inspector.support import own_world
from tests.scene.support import game_of, run


def place(point):
    return format_point(round(part, 1) for part in point)


def subject_of(watcher):
    frame = Frame(watcher.world)
    return Subject.of(frame.guards.find(watcher.name) or frame.camera(watcher.name))


def said_of(watcher):
    return " ".join(notes(subject_of(watcher), place))


@pytest.fixture
def world():
    return own_world()


@pytest.fixture
def guard(world):
    """A STEALTH guard on its own, far from the player."""
    for other in world.guards:
        other.remove()
    world.targets[0].position = (-18, 0, -18)
    return world.add_guard([(0, 0, 10)], facing=(1, 0, 0), brain=STEALTH, name="Bob")


@pytest.mark.parametrize(
    ("target", "gate", "reading"),
    [
        ((9, 0, 0), "Range", "13.0 of 12 m"),
        ((-4, 0, 5), "Angle", "90 of 45 degrees"),
        ((-3, 6, 0), "Up, down", "81 of 65 degrees up"),
        ((6, 0, 0), "Ray", "blocked at (3, 1.6, 0)"),
        ((0, 0, 3), "Light", "0%, with night vision 0%"),
    ],
)
def test_the_gate_that_fails_gives_its_numbers_and_skips_the_rest(world, target, gate, reading):
    world.targets[0].position, world.level.ambient_light, world.guards[0].night_vision = target, 0, 0
    found = gates(subject_of(world.guards[0]), place)
    failed = found.index((gate, reading, "fail"))
    assert [each.verdict for each in found] == ["pass"] * failed + ["fail"] + ["skipped"] * (4 - failed)


def test_a_half_hidden_target_s_exposure_is_given_and_so_is_touch(world):
    world.level.add_box((-1, 0, -1), (-0.8, 1.3, 1))
    world.targets[0].position = (-0.4, 0, 0)
    assert ("Ray", "clear to 60% of the body", "pass") in gates(subject_of(world.guards[0]), place)
    world.targets[0].position = (-4.6, 0, 0)
    world.step()
    assert touch(subject_of(world.guards[0])) == ("Touch", "0.6 of 0.65 m", "felt")


def test_no_ray_is_blamed_when_the_player_is_dead_or_hidden_or_the_guard_is_down():
    game = game_of("[[guard]]\nroute = [[5, 0, 5]]\n[player]\nposition = [7, 0, 5]\nhealth = 1")
    guard, excuses = game.world.guards[0], []
    run(game, 1.2)
    assert game.outcome == "dead"
    for change in (game.restart, lambda: setattr(game.player, "hidden", True), guard.knock_out, None):
        subject = subject_of(guard)
        excuses.append(subject.excuse)
        assert "blocked" not in repr(gates(subject, place))
        change and change()
    assert excuses == ["out of play", None, "hidden, as in a locker", "it is knocked out"]


def test_a_rule_is_given_whole_and_in_plain_words():
    assert FACT_WORDS.keys() > FACTS.keys()
    assert rule_in_words(Rule("patrol", "sees and alarmed or told", "chase")) == (
        "Went from patrol to chase because it saw someone and it was fully aware; "
        "or it was told by a shout or an alarm."
    )
    assert rule_in_words(Rule("*", "(arrived or is_hurt) and not (sees or hears)", "run_off", 2)) == (
        "Went to run_off, after at least 2 s, because either it had arrived or “is_hurt” was true, "
        "and it saw nobody and it heard nothing."
    )


def test_leads_and_noises_that_it_has_tired_of_are_explained(world, guard):
    guard.alert((5, 0, 12), 0.5)
    world.step()
    assert "Its lead is an alert: a radio call, a camera or an alarm, at (5, 0, 12)." in said_of(guard)
    world.restart()
    said = []
    for _ in range(6):
        world.make_noise(guard.position + 2 * guard.facing)
        world.run(2)
        said.append(said_of(guard))
    assert "Its lead is a noise" in said[0] and "Empty noises: 1, of the 3" in said[0]
    assert any("Tired of noises" in words for words in said)


def test_a_body_and_its_finder_are_explained(world, guard):
    friend = world.add_guard([(6, 0, 10)], name="Ann")
    friend.knock_out()
    friend.hidden = True
    world.step()
    assert "Knocked out and hidden" in said_of(friend)
    assert rule_in_words(Rule("patrol", "knocked_out", "down")).endswith("it was knocked out.")
    friend.hidden = False
    assert "which nobody has found" in said_of(friend)
    while guard.lead != "grave_clue" and world.time < 5:
        world.step()
    assert "Bob has found it" in said_of(friend)
    assert "Found a clue: body at (6, 0, 10). It means to wake them." in said_of(guard)


def test_why_someone_is_or_is_not_an_enemy(world, guard):
    (player,), _ = world.targets, world.set_hostile("guards", "staff", False)
    assert "player is an enemy: guards and intruders are hostile." in said_of(guard)
    player.team, player.position = "staff", (8, 0, 10)
    world.run(1)
    assert "player is no enemy, and is ignored: guards and staff are friends." in said_of(guard)
    zone = world.level.add_zone((7, 0, 9), (9, 3, 11), name="the vault")
    world.run(1.5)
    assert "player is an enemy: staff may not be in the vault." in said_of(guard)
    zone.remove()
    assert "they were seen where staff may not be" in said_of(guard)
    world.restart()
    player.team = "intruders"
    world.step()
    player.team = "staff"
    world.step()
    assert "it watched them change into the disguise of staff" in said_of(guard)


def test_a_target_out_of_reach_a_routine_and_a_camera_are_explained(world, guard):
    guard.route = [Waypoint((0, 0, 10), wait=(4, 5), action="smoke"), (0, 0, 15)]
    camera = world.add_camera((12, 6, 10), facing=(-1, -0.5, 0), pan=20, shout_range=1)
    world.run(1)
    assert "Waiting 4 to 5 s at waypoint 1, to smoke." in said_of(guard)
    assert "Panning through 20 degrees" in said_of(camera)
    world.level.add_box((5, 0, 9), (7, 2.5, 11))
    world.targets[0].position = (5.3, 2.5, 10)
    world.run(8)
    assert "cannot get at its target" in said_of(guard)
    assert "Calling every friendly guard within 1 m" in said_of(camera)


def test_with_no_target_it_is_the_nearest_guard_of_another_team_that_is_explained(world, guard):
    world.targets[0].remove()
    assert subject_of(guard).target is None
    for name, x, team in (("friend", 1, "guards"), ("far", -9, "reds"), ("near", -5, "reds")):
        world.add_guard([(x, 0, 10)], name=name, team=team)
    assert "near is an enemy: guards and reds are hostile." in said_of(guard)
    world.guard("near").knock_out()
    assert subject_of(guard).target.name == "far"


def test_a_replay_says_the_same_as_the_live_game(tmp_path):
    def everything(frame):
        subjects = [Subject.of(each) for each in (*frame.guards, *frame.cameras)]
        return [
            (list(notes(each, lambda _: "")), [g.verdict for g in gates(each, place)]) for each in subjects
        ]

    game, live = load_scene("embassy").build_game(), {}
    with record(game, tmp_path / "a.g3d"):
        for tick in range(1, 901):
            game.step()
            if tick % 150 == 0:
                live[tick] = everything(Frame(game.world))
    with load_recording(tmp_path / "a.g3d") as recording:
        assert {tick: everything(recording.moment(tick)) for tick in live} == live
    assert "is no enemy" in repr(live) and "is an enemy" in repr(live)
