"""Recordings that release 0.1.0 wrote. Never make them again: they stand for those that users have.

The second has every kind of edit, STEALTH, a brain with 25 facts of its own, doors, lamps, a ladder, a
thrown noise, a lost heist, both kinds of restart, and a reload into a scene with no player.
"""

import hashlib

import numpy as np
import pytest

from guard3d import BRAINS, CLASSIC, load_recording
from guard3d.recording.codec import decode_edit
from tests.recording.support import FIXTURE

# All that the manual of format 1 says a recording gives.
GUARD = """
    name state last_rule facts position facing speed awareness attack_progress time_unsensed
    last_known_position waypoint goal route route_mode
    sight_range field_of_view eye_height hearing_range hearing give_up_time walk_speed run_speed notice_time
""".split()  # noqa: SIM905
PLAYER = ["position", "facing", "velocity", "crouching", "hidden", "link", "health"]
GAME = ["controls", "alert", "held", "outcome", "attempts"]
SWITCHES = ["doors_open", "doors_locked", "lamps_on"]


def plain(value):
    if isinstance(value, dict):
        return sorted(key for key in value if value[key] is True), sorted(
            (k, plain(v)) for k, v in value.items() if not isinstance(v, bool)
        )
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(each) for each in value]
    if hasattr(value, "wait"):
        return plain([value.position, value.wait, value.facing])
    return f"{value + 0.0:.4f}" if isinstance(value, float | int | np.number) else str(value)


def digest_of(path):
    digest = hashlib.sha256()
    with load_recording(path) as recording:
        for moment in map(recording.moment, range(recording.last_tick + 1)):
            owners = [(guard, GUARD) for guard in moment.guards]
            owners += [
                (moment.player, PLAYER if moment.player else []),
                (moment.game, GAME),
                (moment.switches, SWITCHES),
            ]
            values = [[getattr(owner, name) for name in names] for owner, names in owners]
            digest.update(repr(plain([moment.time, moment.positions, moment.states, values])).encode())
        digest.update(repr(plain(list(recording.events()))).encode())
    return digest.hexdigest()[:16]


@pytest.mark.parametrize(
    ("name", "digest"), [("format_1.g3d", "1344719ee8413350"), ("format_1_heist.g3d", "b5c2f16c9c4c300d")]
)
def test_every_value_reads_as_it_did_in_the_release_that_wrote_it(name, digest):
    assert digest_of(FIXTURE.with_name(name)) == digest


def test_its_door_and_lamp_edits_can_still_be_made(monkeypatch):
    monkeypatch.setitem(BRAINS, "coward", CLASSIC)
    with load_recording(FIXTURE.with_name("format_1_heist.g3d")) as recording:
        world = recording.scene().build_world()
        for event in list(recording.events("edit"))[:2]:
            decode_edit(event["edit"]).apply(world)
        for level in recording.moment(20).level, world.level:
            assert level.doors[0].is_open and not level.lamps[0].on
