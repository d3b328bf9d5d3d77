"""The navmesh follows a level's parts, and a level can be saved and put back."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import join
from guard3d.level.level import Level
from tests.geometry.reference import first_hits
from tests.support import box

# Two rooms, with a near doorway at z = 0 and a far one at z = 4.
ROOMS = [
    box((-5, 5), (-0.2, 0), (-5, 5)),
    box((0, 0.3), (0, 3), (-5, -1)),
    box((0, 0.3), (0, 3), (1, 3)),
]
NEAR, FAR = ((0, 0, -1), (0.3, 3, 1)), ((0, 0, 3), (0.3, 3, 5))
WEST, EAST = (-3, 0, 0), (3, 0, 0)


@pytest.fixture(params=["baked first", "baked later"])
def level(request):
    level = Level.from_boxes(ROOMS)
    if request.param == "baked first":
        assert way(level) == "near"
    return level


def way(level):
    path = level.navmesh.find_path(WEST, EAST)
    return "none" if path.status != "complete" else "near" if path.length < 7 else "far"


@pytest.mark.parametrize(("material", "taken"), [("solid", "far"), ("glass", "far"), ("foliage", "near")])
def test_only_foliage_can_be_walked_through(level, material, taken):
    plug = level.add_box(*NEAR, material=material)
    assert way(level) == taken
    plug.remove()
    assert way(level) == "near"


@pytest.mark.parametrize(("material", "taken"), [("glass", "far"), ("foliage", "near")])
def test_fixed_glass_and_foliage_follow_the_same_rule(material, taken):
    plug = box(*zip(*NEAR, strict=True)).mesh()
    assert way(Level(join(each.mesh() for each in ROOMS), **{material: plug})) == taken


def test_a_navmesh_that_is_held_follows_a_moved_box(level):
    crate, navmesh = level.add_box(*FAR), level.navmesh
    crate.move_to((0.15, 1.5, 0))
    assert navmesh.find_path(WEST, EAST).length > 7


def test_paths_lead_through_a_door_unless_it_is_closed_and_locked(level):
    door = level.add_door(*NEAR)
    assert way(level) == "near"
    door.locked = True
    assert way(level) == "far"
    door.open()
    assert way(level) == "near"


def test_doors_keep_their_states_when_an_earlier_one_is_removed(level):
    far, near = level.add_door(*FAR, is_open=True), level.add_door(*NEAR, locked=True)
    assert way(level) == "far"
    far.remove()
    assert level.doors == (near,)
    assert way(level) == "far"
    near.locked = False
    assert way(level) == "near"


def test_areas_and_links_change_the_way_and_can_be_changed(level):
    mud = level.add_area((-1, 0, -1), (1, 1, 1), cost=20)
    assert way(level) == "far"
    mud.cost = 1
    assert way(level) == "near"
    level.add_box(*NEAR), level.add_box(*FAR)
    drop = level.add_link((1, 0, 0), (-1, 0, 0), kind="drop")
    assert way(level) == "none"
    drop.one_way = False
    assert way(level) == "near"


def test_new_triangles_take_the_place_of_the_old_and_the_parts_stay(level):
    door, navmesh = level.add_door(*NEAR, locked=True), level.navmesh
    assert not level.line_of_sight((-3, 1, 2), (3, 1, 2))
    versions, snapshot = (level.version, level.sight_version, navmesh.version), level.snapshot()
    with pytest.raises(Guard3DError, match="vertices"):
        level.replace_triangles(ROOMS[0].mesh(), glass=([], [(0, 1, 2)]))
    level.replace_triangles(ROOMS[0].mesh(), glass=box((0, 0.3), (0, 9), (-5, 5)).mesh())
    assert all(np.greater((level.version, level.sight_version, navmesh.version), versions))
    assert level.navmesh is navmesh and way(level) == "none" and level.bounds[1][1] == 9
    assert level.line_of_sight((-3, 1, 2), (3, 1, 2)) and not level.line_of_sight((-3, 1, 0), (3, 1, 0))
    assert door.locked and navmesh.doors["locked"].all()
    with pytest.raises(Guard3DError, match="other triangles"):
        level.restore(snapshot)


def test_a_change_that_the_navmesh_refuses_changes_nothing():
    level = Level.from_boxes(ROOMS)
    link, _ = level.add_link(WEST, EAST), level.navmesh
    version = level.version
    with pytest.raises(Guard3DError, match="not near any floor"):
        level.add_link(WEST, (50, 0, 0))
    with pytest.raises(Guard3DError, match="not near any floor"):
        link.end = (50, 0, 0)
    assert (level.links, link.end, level.version) == ((link,), EAST, version)


def test_a_removed_part_says_so(level):
    parts = [level.add_box(*NEAR), level.add_door(*FAR), level.add_lamp(WEST), level.add_link(WEST, EAST)]
    for part in [*parts, level.add_area(*NEAR, cost=2)]:
        part.remove()
        assert part.removed and "removed" in repr(part)
        for use in (part.remove, part.change):
            with pytest.raises(Guard3DError, match="has been removed"):
                use()


def test_a_misspelt_attribute_is_not_silently_stored(level):
    door = level.add_door(*NEAR)
    with pytest.raises(AttributeError):
        door.lock = True
    with pytest.raises(Guard3DError, match="did you mean 'locked'"):
        door.change(lock=True)


def test_changes_made_while_editing_share_one_rebake():
    level = Level.from_boxes(ROOMS)
    rebakes = level.navmesh.mesh_version
    with level.editing():
        level.add_box(*NEAR)
        level.add_door(*FAR).locked = True
        assert not level.line_of_sight((-3, 1, 0), (3, 1, 0))
    assert level.navmesh.mesh_version == rebakes + 1
    assert way(level) == "none"


def test_an_error_while_editing_undoes_every_change():
    level = Level.from_boxes(ROOMS)
    door = level.add_door(*NEAR, locked=True)
    assert way(level) == "far"
    with pytest.raises(Guard3DError, match="not near any floor"), level.editing():
        door.remove()
        level.ambient_light = 0.5
        level.add_box(*FAR)
        level.add_link(WEST, (50, 0, 0))
    assert (level.doors, level.obstacles, level.links, level.ambient_light) == ((door,), (), (), 1)
    assert way(level) == "far"


def test_restoring_brings_back_parts_their_order_and_their_handles(level):
    near, far = level.add_door(*NEAR, locked=True), level.add_door(*FAR)
    snapshot = level.snapshot()
    near.remove(), far.open()
    crate, level.ambient_light = level.add_box(*FAR), 0.2
    navmesh = level.navmesh
    level.restore(snapshot)
    assert level.doors == (near, far) and near.locked and not far.is_open
    assert crate.removed and level.ambient_light == 1
    assert level.navmesh is navmesh and way(level) == "far"
    assert level.add_box(*FAR) != crate


def test_a_saved_snapshot_restores_into_a_fresh_level_of_the_same_geometry_only(level):
    level.add_door(*NEAR, locked=True).move_to((0.1, 1.5, 0))
    saved = pickle.dumps(level.snapshot())
    fresh = Level.from_boxes(ROOMS)
    fresh.add_box(*FAR)
    fresh.restore(pickle.loads(saved))
    assert way(fresh) == "far" and fresh.navmesh.parts == level.navmesh.parts
    assert not fresh.line_of_sight((-3, 1, 0), (3, 1, 0))
    with pytest.raises(Guard3DError, match="other triangles"):
        Level.from_boxes(ROOMS[:2]).restore(pickle.loads(saved))


def test_a_pickled_level_and_its_handles_are_independent_of_the_first(level):
    door = level.add_door(*NEAR, locked=True)
    assert not level.line_of_sight((-3, 1, 0), (3, 1, 0))
    twin, its_door = pickle.loads(pickle.dumps((level, door)))
    its_door.open()
    assert twin.line_of_sight((-3, 1, 0), (3, 1, 0)) and way(twin) == "near"
    assert way(level) == "far"


def change_at_random(level, rng, snapshots):
    low = rng.uniform((-4, 0, -4), (3, 0.5, 3))
    high, parts = low + rng.uniform(0.1, 2.5, 3), [*level.obstacles, *level.doors]
    match rng.integers(7 if parts else 2):
        case 0:
            level.add_box(low, high, rng.uniform(0, 90), str(rng.choice(["solid", "glass", "foliage"])))
        case 1:
            level.add_door(low, high, locked=rng.random() < 0.5)
        case 2:
            parts[rng.integers(len(parts))].move_to(high)
        case 3:
            parts[rng.integers(len(parts))].remove()
        case 4:
            for door in level.doors:
                door.is_open = rng.random() < 0.5
        case 5:
            snapshots.append(level.snapshot())
        case 6:
            level.restore(snapshots[rng.integers(len(snapshots))])


@settings(max_examples=15)
@given(st.integers(0, 2**32))
def test_after_any_changes_a_level_is_the_same_as_one_built_that_way(seed):
    level, rng = Level.from_boxes(ROOMS), np.random.default_rng(seed)
    snapshots, navmesh = [level.snapshot()], level.navmesh
    for _ in range(12):
        change_at_random(level, rng, snapshots)
    with level.editing():
        for _ in range(4):
            change_at_random(level, rng, snapshots)

    fresh = Level.from_boxes(ROOMS)
    for each in level.obstacles:
        fresh.add_box(each.box.low, each.box.high, each.box.yaw, each.material)
    for each in level.doors:
        fresh.add_door(each.box.low, each.box.high, 0, each.is_open, each.locked)
    assert np.array_equal(navmesh.triangles(), fresh.navmesh.triangles())
    assert navmesh.doors.tolist() == [(door.is_open, door.locked) for door in level.doors]
    starts, ends = rng.uniform((-5, 0, -5), (5, 3, 5), (2, 100, 3))
    distances, is_sure = first_hits(fresh.sight_mesh(), starts, ends)
    assert np.array_equal(level.line_of_sight(starts, ends)[is_sure], np.isinf(distances)[is_sure])


ODD_VALUES = [None, "", "abc", b"abc", True, -1, 0, 10**400, 1e300, np.nan, np.inf, 1j, {1: 2}, {1, 2, 3}]
ODD_VALUES += [[], [[]], (1, 2), (1, 2, 3, 4), (0, np.nan, 0), (0, 0, np.inf), ("1", "2", "3"), (1j, 0, 0)]
ODD_VALUES += [(0, 0, 1e9), [(0, 0, 0), (1, 1)], [(0, 0, np.nan)], np.array([(0, 0, None)]), object()]
ODD_VALUES += [np.zeros(shape) for shape in ((2, 2), (1, 1, 3), (), (3, 1))]
CALLS = {
    "line_of_sight": {"a": WEST, "b": EAST},
    "first_hit": {"a": [WEST], "b": [EAST]},
    "light_at": {"points": WEST},
    "add_box": {"low": WEST, "high": EAST, "yaw": 0, "material": "glass", "name": "x"},
    "add_door": {"low": WEST, "high": EAST, "yaw": 0, "is_open": True, "locked": True, "name": "x"},
    "add_link": {"start": WEST, "end": EAST, "kind": "jump", "one_way": True, "cost": 2},
    "add_area": {"low": WEST, "high": EAST, "cost": 2},
    "add_lamp": {"position": WEST, "radius": 1, "brightness": 1, "on": True, "name": "x"},
    "restore": {"snapshot": None},
    "from_boxes": {"boxes": ROOMS, "settings": None},
    "from_triangles": {"vertices": np.eye(3), "triangles": [(0, 1, 2)], "settings": None},
    "load": {"path": "a.tmx", "scale": 1, "up": "y", "wall_layers": None, "tile_size": 1},
}


@pytest.mark.parametrize("method", CALLS)
def test_any_odd_argument_works_or_is_refused_with_nothing_changed(method):
    level, refusals = Level.from_boxes(ROOMS), 0
    level.add_lamp(EAST)
    for name in CALLS[method]:
        for value in ODD_VALUES:
            version = level.version
            try:
                getattr(level, method)(**CALLS[method] | {name: value})
            except Guard3DError:
                refusals += 1
                assert level.version == version
    assert refusals > 0.7 * len(ODD_VALUES) * len(CALLS[method])
    assert level.line_of_sight((-3, 1, 2), (3, 1, 2)) is False


def test_any_odd_value_for_a_parts_attribute_works_or_is_refused_with_nothing_changed():
    level = Level.from_boxes(ROOMS)
    for method in (name for name in CALLS if name.startswith("add_")):
        part = getattr(level, method)(**CALLS[method])
        for name in vars(part.spec):
            for value in ODD_VALUES:
                before = part.spec
                try:
                    setattr(part, name, value)
                except Guard3DError:
                    assert part.spec == before
    assert np.isfinite(level.light_at(WEST)) and np.isfinite(level.bounds).all()
