"""Odd guards on random levels that keep changing."""

from contextlib import suppress

import numpy as np
import pytest

from guard3d import BakeSettings, Box, Guard3DError, Level, World
from guard3d.geometry.mesh import join


def random_level(rng):
    meshes = [Box((0, -0.2, 0), (24, 0, 24)).mesh()]
    for _ in range(rng.integers(3, 25)):
        low = np.array([rng.uniform(0, 22), rng.choice([0, 0, 2.2]), rng.uniform(0, 22)])
        box = Box(low, low + rng.uniform(0.1, (6, 2.5, 6)), yaw=rng.choice([0, rng.uniform(0, 90)]))
        meshes.append(box.ramp("+x") if rng.random() < 0.3 else box.mesh())
    return Level(join(meshes), BakeSettings(agent_radius=rng.choice([0, 0.15, 0.3, 0.5])))


def add_guard(world, rng):
    route = world.level.navmesh.random_points(rng.integers(1, 4), rng)
    world.add_guard(route, walk_speed=rng.choice([0, 0.3, 2, 6, 40]), acceleration=rng.choice([0.5, 10, 500]))


def meddle(world, things, rng):
    level = world.level
    point, other = level.navmesh.random_points(2, rng)
    half = np.array([1, 2, 1])
    changes = [
        lambda: things.append(level.add_box(point - half, point + half)),
        lambda: things.append(level.add_door(point - half, point + half, locked=rng.random() < 0.5)),
        lambda: things.append(level.add_link(point, other, kind=str(rng.choice(["ladder", "drop", "jump"])))),
        lambda: things.append(level.add_area(point - half, point + half, cost=5)),
        lambda: things and things.pop(rng.integers(len(things))).remove(),
        lambda: add_guard(world, rng),
        lambda: world.guards[rng.integers(len(world.guards))].remove(),
        lambda: setattr(world.guards[0], "position", point),
    ]
    with suppress(Guard3DError):
        changes[rng.integers(len(changes))]()


@pytest.mark.parametrize("seed", range(12))
def test_nobody_outruns_its_speed_and_all_end_on_the_floor(seed):
    rng = np.random.default_rng(seed)
    world, things = World(random_level(rng), tick_rate=rng.choice([5, 20, 60, 144])), []
    for _ in range(30):
        add_guard(world, rng)
    for _ in range(20):
        meddle(world, things, rng)
        for _ in range(round(0.5 / world.dt)):
            before = world.positions
            world.step()
            strides = np.linalg.norm((world.positions - before)[:, ::2], axis=1)
            assert (strides <= world.config_values("walk_speed") * world.dt + 1e-8).all()
    for thing in things:
        thing.remove()
    world.set_config_values("walk_speed", 10)
    for _ in range(round(5 / world.dt)):
        world.step()
    assert world.level.navmesh.snap(world.positions) == pytest.approx(world.positions, abs=1e-3)
    assert np.linalg.norm(world.facings, axis=1) == pytest.approx(1)


def test_guards_outlast_a_crate_that_covers_all_the_floor():
    world = World(Level.from_boxes([Box((0, -0.2, 0), (6, 0, 6))]))
    guard = world.add_guard([(1, 0, 1), (5, 0, 5)])
    world.step()
    lid = world.level.add_box((-1, 0, -1), (7, 4, 7))
    for _ in range(30):
        world.step()
    lid.remove()
    events = [event for _ in range(400) for event in world.step()]
    assert any(event.kind == "waypoint" for event in events)
    assert guard.position[1] == 0
