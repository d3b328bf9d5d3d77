"""A game that uses all that a save must hold. `python -m tests.saves.game FILE` writes a fixture from it."""

import sys
from pathlib import Path

import numpy as np

from benchmarks.levels import building_boxes, doorways
from guard3d import CLASSIC, STEALTH, Level, Rule, State, Waypoint, World

SLEEPY = STEALTH.extend(
    name="sleepy",
    facts=["tired"],
    states=[State("nap")],
    rules=[Rule("patrol", "tired", "nap"), Rule("nap", "not tired", "patrol", after=2)],
)
FIXTURE_TICKS = 500


def build(more_boxes=(), sleepy=SLEEPY, tick_rate=60, without=(), **settings):
    level = Level.from_boxes([*building_boxes(30, seed=4), *more_boxes])
    for number, box in enumerate(doorways(30, seed=4)[:6]):
        if f"door {number}" not in without:
            level.add_door(box.low, box.high, name=f"door {number}")
    level.add_box((14, 0, 11), (15, 2, 12))
    level.add_lamp((15, 2.5, 15))
    level.add_zone((20, 0, 20), (30, 3, 30), allowed=["guards"])
    world = World(level, seed=7, tick_rate=tick_rate)
    world.set_hostile("guards", "staff", False)
    rooms = [(x, 0, z) for x in (1, 11, 21) for z in (1, 11, 21)]
    for number, brain in enumerate([CLASSIC] * 3 + [STEALTH] * 5 + [sleepy]):
        route = [Waypoint(rooms[number], wait=(0, 2), action="smoke"), rooms[(number + 4) % 9]]
        size = {"radius": 0.2, "height": 0.7} if number == 4 else {}
        if f"g{number}" not in without:
            world.add_guard(route, brain=brain, name=f"g{number}", notice_time=0.3, **size, **settings)
    world.add_guard([(19, 0, 19)], (-1, 0, -1), brain=STEALTH, name="rifle", attack_range=8, keep_distance=4)
    world.add_camera((10.5, 2.8, 10.5), (1, -0.4, 1), name="eye", pan=60)
    world.add_clue((2, 0, 18), "blood")
    world.add_target((15, 0, 18), name="player")
    world.add_target((28, 0, 2), name="clerk", team="staff")
    return world


def direct(world):
    """What the game does before each tick. It goes by the world alone, so it goes on after a load."""
    level, player, tick = world.level, world.targets[0], world.tick
    if tick % 900 < 240:
        player.enabled = True
        player.move(world.rng.normal(size=3) * 0.2)
        player.make_noise(2)
    elif tick % 900 == 240:
        player.enabled = False
    match tick:
        case 30:
            world.guard("g8").set_fact("tired", True)
            world.guard("g1").move_to((28, 0, 28), facing=(-1, 0, 0))
        case 100:
            world.guard("g5").knock_out(12)
            level.lamps[0].on = False
            world.guard("g0").remove()
        case 200:
            world.add_guard([(1, 0, 28), (28, 0, 28)], brain=STEALTH, name="late", sight_range=20)
            world.add_camera((29, 2.8, 29), (-1, -0.5, -1), name="late eye")
            world.add_target((1, 0, 15), name="decoy", crouching=True).hidden = True
        case 300:
            level.obstacles[0].move_to((17, 1, 12), yaw=20)
            level.add_box((2, 0, 12), (3, 1, 13), name="dropped")
            level.doors[1].change(is_open=False, locked=True)
        case 400:
            world.add_clue((15, 0, 2), "shard", 0.9)
            world.set_hostile("guards", "staff", True)
            world.camera("eye").on = False
            level.ambient_light = 0.5
        case 700:
            level.obstacles[0].move_to((12, 1, 17))
            level.doors[1].locked = False


def play(world, ticks):
    """All that can be told of the run."""
    events = []
    for _ in range(ticks):
        direct(world)
        events += [event.as_dict() for event in world.step()]
    return events, world.digest(), np.concatenate(world.belief(), axis=None).tobytes()


if __name__ == "__main__":
    play(world := build(), FIXTURE_TICKS)
    Path(sys.argv[1]).write_bytes(world.save_state())
