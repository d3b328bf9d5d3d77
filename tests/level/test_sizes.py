"""A navmesh for each size of agent, all kept in step with the level."""

import gc
import pickle
import weakref

import pytest

from guard3d import Guard3DError
from tests.support import box, level_with

DOG, GUARD, BRUTE = SIZES = (0.2, 0.6), (0.3, 1.8), (0.6, 2.4)
WEST, EAST = (-3, 0, 0), (3, 0, 0)


def walled():
    """A wall with a vent at z = 0, a doorway at z = 6 and a gate at z = 14."""
    walls = [box((0, 0.3), (0, 4), z) for z in ((-20, -0.25), (0.25, 5.65), (6.35, 13), (15, 20))]
    return level_with(*walls, box((0, 0.3), (0.7, 4), (-0.25, 0.25)))


def ways(level):
    """The opening that each size takes."""
    paths = [level.navmesh_for(*size).find_path(WEST, EAST) for size in SIZES]
    return [round(path.points[:, 2].max() / 7) if path.status == "complete" else None for path in paths]


def test_each_size_takes_the_nearest_opening_that_it_fits():
    level = walled()
    assert ways(level) == [0, 1, 2]
    assert level.navmesh_for(*GUARD) is level.navmesh and level.navmesh_for(*DOG) is level.navmesh_for(*DOG)


def test_crates_and_doors_change_every_size_and_doors_keep_their_order():
    level = walled()
    first = level.add_door((9, 0, 9), (9.1, 2, 10))
    held = [level.navmesh_for(*size) for size in SIZES[:2]]
    level.add_box((-1, 0, -1), (0, 1, 1))
    assert ways(level) == [1, 1, 2]
    door, gate = (
        level.add_door((0.1, 0, 5.65), (0.2, 3, 6.35), locked=True),
        level.add_door((0.1, 0, 13), (0.2, 3, 15)),
    )
    assert ways(level) == [2, 2, 2]
    first.remove()
    gate.locked = True
    assert ways(level) == [None] * 3
    door.open()
    assert ways(level) == [1, 1, None]
    assert all(navmesh.doors.tolist() == [(True, True), (False, True)] for navmesh in held)


def test_a_link_is_absent_for_a_size_that_has_no_floor_at_its_end():
    level = level_with(box((0, 6), (0, 2), (0, 0.9)), box((9, 9.5), (0, 1.5), (0, 3)))
    level.add_link((1, 0, -1.2), (1, 2, 0.45))
    level.add_link((8, 0, 1), (9.25, 1.5, 1))
    for top, expected in (((5, 2, 0.45), [True, True, False]), ((9.25, 1.5, 2), [True, False, False])):
        assert [level.navmesh_for(*size).find_path(WEST, top).points[-1, 1] > 1 for size in SIZES] == expected
    assert (
        len(level.navmesh_for(*BRUTE).graph.links) == 2
    )  # the second, which for want of floor up there stays on the ground


def test_a_snapshot_holds_every_size():
    level = walled()
    dog = level.navmesh_for(*DOG)
    saved, tables_id = pickle.dumps(level.snapshot()), dog.tables_id
    level.add_box((-1, 0, -20), (0, 3, 20))
    brute = level.navmesh_for(*BRUTE)
    assert ways(level) == [None] * 3
    level.restore(pickle.loads(saved))
    assert dog.tables_id == tables_id and brute.find_path(WEST, EAST).status == "complete"
    other = walled()
    other.restore(pickle.loads(saved))
    assert other.navmesh_for(*DOG).tables_id == tables_id
    assert ways(level) == ways(other) == ways(pickle.loads(pickle.dumps(level))) == [0, 1, 2]


def test_a_change_that_one_size_refuses_changes_none():
    level = walled()
    navmeshes = level.navmesh, level.navmesh_for(0.05, 0.3)
    before = [each.tables_id for each in navmeshes]
    with pytest.raises(Guard3DError, match="tiles"):
        level.add_box((-600, 5, -600), (600, 6, 600))  # too much only for the smaller cells
    with pytest.raises(Guard3DError, match="not near any floor"), level.editing():
        level.add_box((-1, 0, -1), (0, 1, 1))
        level.catch_up()
        level.add_link(WEST, (0, 50, 0))
    assert [each.tables_id for each in navmeshes] == before and not level.obstacles


def test_a_size_is_kept_in_step_while_it_is_held_and_let_go_when_it_is_not():
    level = walled()
    held, dropped = level.navmesh_for(*DOG), weakref.ref(level.navmesh_for(*BRUTE))
    crate = level.add_box((-9, 0, -1), (-8, 1, 1))
    for step in range(41):
        crate.move_to((-8.5 + 0.2 * step, 0.5, 0))
    gc.collect()
    assert dropped() is None and held.find_path(WEST, EAST).length > 12


@pytest.mark.parametrize("size", [(-1, 2), (0.3, 0), ("wide", 2), (0.3, None), (float("nan"), 2)])
def test_a_bad_size_is_refused(size):
    with pytest.raises(Guard3DError, match=r"radius|height"):
        walled().navmesh_for(*size)
