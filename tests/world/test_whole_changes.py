"""A change happens whole or not at all, and nothing keeps a number that a later change can reuse."""

import numpy as np
import pytest

from guard3d import CLASSIC, STEALTH, Guard3DError, Rule, State, World
from guard3d.geometry.mesh import join
from guard3d.world.edits import Batch, RemoveGuard, SetPart
from tests.support import level_with, run_until


def patrolling(level, count=30):
    world = World(level)
    world.add_guards(np.random.default_rng(0).uniform(-18, 18, (count, 3, 3)) * (1, 0, 1), waypoint_wait=0)
    return world


def add_crates(level, count, seed):
    for x, z in np.random.default_rng(seed).uniform(-18, 17, (count, 2)):
        level.add_box((x, 0, z), (x + 1, 1, z + 1))


def longest_stride(world, ticks=120):
    strides = []
    for _ in range(ticks):
        before = world.positions
        world.step()
        strides.append(np.linalg.norm(world.positions - before, axis=1).max())
    return max(strides)


@pytest.mark.parametrize("through_another_world", [False, True])
def test_guards_plan_anew_when_the_level_is_restored_and_changed_another_way(through_another_world):
    level = level_with()
    world, owner = patrolling(level), World(level) if through_another_world else level
    snapshot = owner.snapshot()
    with level.editing():
        add_crates(level, 20, seed=1)
    world.run(2)
    version = level.navmesh.version
    owner.restore(snapshot)
    with level.editing():
        add_crates(level, 40, seed=2)
    assert level.navmesh.version > version
    assert 0 < longest_stride(world) < 0.1


def test_a_restart_with_no_floor_is_refused_and_changes_nothing():
    level = level_with()
    world, floor = patrolling(level, 3), (level.vertices, level.triangles)
    world.run(1)
    level.replace_triangles(join([]))
    before = world.digest()
    with pytest.raises(Guard3DError, match="no floor"):
        world.restart()
    assert world.digest() == before
    world.step()
    level.replace_triangles(floor)
    assert 0 < longest_stride(world) < 0.1


def test_a_run_repeats_from_a_snapshot_taken_between_two_searches():
    world = World(level_with())
    guard = world.add_guard([(0, 0, 0)], facing=(1, 0, 0), brain=STEALTH, search_time=4, field_of_view=360)
    world.add_guard([(-18, 0, -18)], sight_range=0)
    target = world.add_target((3, 0, 0))

    def start_a_search():
        target.hidden = False
        run_until(world, lambda: guard.state == "chase")
        target.position, target.hidden = (3, 0, 19), True
        run_until(world, lambda: guard.state == "search")
        target.position = (3, 0, 0)
        return world.digest()

    start_a_search()
    run_until(world, lambda: guard.state == "patrol")
    world.level.add_box((8, 0, 8), (9, 1, 9))
    snapshot, first = world.snapshot(), start_a_search()
    world.restore(snapshot)
    assert start_a_search() == first


def test_brains_that_no_guard_has_any_more_are_forgotten():
    world, updates = World(level_with()), []
    waves = [world.add_guard([(5, 0, 5)], brain=STEALTH.extend(name="first"))]
    watchful = CLASSIC.extend(states=[State("chase", on_update=updates.append)])
    stayer = world.add_guard([(0, 0, 0)], brain=watchful, give_up_time=100)
    world.make_noise((1, 0, 0))
    world.step()
    size = len(world.snapshot().frozen)
    for number in range(100):
        brain = CLASSIC.extend(rules=[Rule("patrol", "stuck", "return", after=number)])
        waves.pop().remove()
        waves.append(world.add_guard([(5, 0, 5)], brain=brain))
    assert len(world.snapshot().frozen) < 1.5 * size
    world.step()
    assert (stayer.state, str(stayer.last_rule), updates) == ("chase", "hears", [stayer] * 2)


def test_a_refused_batch_leaves_a_removed_guard_as_it_was():
    world = patrolling(level_with(), 3)
    world.run(2)
    guard, before = world.guards[0], world.digest()
    with pytest.raises(Guard3DError, match="no door"):
        Batch((RemoveGuard(guard.name), SetPart("door", 0, {"is_open": True, "locked": False}))).apply(world)
    assert world.digest() == before and world.guards[0] is guard


def test_a_refused_edit_of_the_level_leaves_the_run_as_it_would_have_been():
    worlds = [patrolling(level_with()) for _ in range(2)]
    for world in worlds:
        world.run(1)
    level = worlds[0].level
    with pytest.raises(Guard3DError), level.editing():
        add_crates(level, 5, seed=1)
        level.navmesh.snap((0, 0, 0))
        level.add_link((0, 0, 0), (0, 90, 0))
    assert [world.run(3) and world.digest() for world in worlds] == [worlds[1].digest()] * 2
