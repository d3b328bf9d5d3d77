"""What `Level` answers about lines and light. None of it needs a bake."""

import numpy as np
import pytest

from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import MAX_TRIANGLES
from guard3d.geometry.raycast import GLASS
from guard3d.level.level import Level
from tests.support import FLOOR, box

WALL = box((5, 5.2), (0, 3), (-5, 5))
EYE, BEYOND = (0, 1.6, 0), (10, 1.6, 0)
LINE = np.array([EYE], float), np.array([BEYOND], float)
TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 0, 1)]


@pytest.fixture
def level():
    return Level.from_boxes([FLOOR])


def test_one_line_gives_one_answer_and_many_give_an_array():
    level = Level.from_boxes([FLOOR, WALL])
    assert level.line_of_sight(EYE, BEYOND) is False
    assert level.first_hit(EYE, BEYOND) == pytest.approx(5)
    ends = [BEYOND, (4, 1, 0)]
    for a, b in (([EYE, EYE], ends), (EYE, ends), (ends, EYE)):
        assert level.line_of_sight(a, b).tolist() == [False, True]
    assert level.first_hit(EYE, ends) == pytest.approx([5, np.inf])
    assert level.line_of_sight([], []).shape == level.first_hit(EYE, []).shape == (0,)


def test_arrays_of_any_layout_and_number_type_give_the_same_answers():
    level = Level.from_boxes([FLOOR, WALL])
    ends = np.array([(10, 1, 0), (4, 1, 0)])
    frozen = np.broadcast_to(ends.astype(float), (2, 3))
    for form in (ends, ends.astype(np.float32), ends.astype(">f8"), np.asfortranarray(ends), frozen):
        assert level.line_of_sight(EYE, form).tolist() == [False, True]


@pytest.mark.parametrize("as_box", [False, True])
@pytest.mark.parametrize(("material", "is_seen"), [("solid", False), ("glass", True), ("foliage", False)])
def test_only_glass_lets_sight_through(level, as_box, material, is_seen):
    if as_box or material == "solid":
        level.add_box(WALL.low, WALL.high, material=material)
    else:
        level = Level(FLOOR.mesh(), **{material: WALL.mesh()})
    assert level.line_of_sight(EYE, BEYOND) == is_seen
    assert level.clear_lines(*LINE, GLASS)[0] != is_seen
    assert len(level.sight_mesh().triangles) == (12 if is_seen else 24)


def test_a_bush_hides_those_in_it_from_those_outside_but_not_from_each_other(level):
    level.add_box((4, 0, -2), (8, 2, 2), material="foliage")
    assert not level.line_of_sight(EYE, (6, 1, 0))
    assert not level.line_of_sight((6, 1, 0), EYE)
    assert level.line_of_sight((5, 1.6, 1), (7, 1, 0))


def test_sight_follows_a_door_at_once(level):
    door = level.add_door(WALL.low, WALL.high, locked=True)
    assert level.first_hit(EYE, BEYOND) == pytest.approx(5)
    door.open()
    assert level.line_of_sight(EYE, BEYOND)
    assert len(level.sight_mesh().triangles) == 12
    door.move_to((7.1, 1.5, 0))
    assert level.line_of_sight(EYE, BEYOND)
    door.close()
    assert level.first_hit(EYE, BEYOND) == pytest.approx(7)


def test_sight_follows_a_box_that_moves_turns_changes_and_goes(level):
    crate = level.add_box((4, 0, 2), (5, 2, 8))
    assert level.line_of_sight(EYE, BEYOND)
    crate.move_to((5, 1, 1))
    assert level.first_hit(EYE, BEYOND) == pytest.approx(4.5)
    crate.move_to((5, 1, 0), yaw=90)
    assert level.first_hit(EYE, BEYOND) == pytest.approx(2)
    crate.material = "glass"
    assert level.line_of_sight(EYE, BEYOND) and not level.clear_lines(*LINE, GLASS)
    crate.remove()
    assert level.clear_lines(*LINE, GLASS)


def test_the_versions_grow_only_when_something_changes(level):
    door, lamp = level.add_door(WALL.low, WALL.high), level.add_lamp(EYE)

    def grown(part, **values):
        before = level.version, level.sight_version
        part.change(**values)
        return level.version > before[0], level.sight_version > before[1]

    assert grown(door, is_open=False) == (False, False)
    assert grown(door, locked=True) == grown(lamp, on=False) == (True, False)
    assert grown(door, is_open=True) == (True, True)


def test_a_level_is_bright_until_it_has_a_lamp(level):
    assert level.light_at(EYE) == 1
    lamp = level.add_lamp((0, 3, 0), on=False)
    assert level.light_at(EYE) == 0.15
    level.ambient_light = 0.4
    lamp.remove()
    assert level.light_at(EYE) == 0.4
    level.ambient_light = None
    assert level.light_at(EYE) == 1


def test_lamps_fade_with_distance_add_up_and_light_the_floor_itself(level):
    level.ambient_light = 0
    lamp = level.add_lamp((0, 3, 0), radius=10, brightness=0.4)
    assert level.light_at([(0, 3, 0), (4, 0, 0), (10, 3, 0)]) == pytest.approx([0.4, 0.3, 0])
    level.add_lamp((8, 3, 0), radius=10, brightness=0.4)
    assert level.light_at((4, 0, 0)) == pytest.approx(0.6)
    lamp.brightness = 5
    assert level.light_at((4, 0, 0)) == 1


def test_a_closed_door_casts_a_shadow_and_glass_does_not(level):
    level.add_lamp((3, 2, 0))
    level.add_box((4, 0, -5), (4.1, 3, 5), material="glass")
    door = level.add_door(WALL.low, WALL.high)
    assert level.light_at((6, 1, 0)) == 0.15
    door.open()
    assert level.light_at((6, 1, 0)) > 0.9


def test_many_points_under_many_lamps_are_lit_as_each_is_alone():
    level, rng = Level.from_boxes([FLOOR, WALL]), np.random.default_rng(0)
    for position in rng.uniform((-10, 1, -10), (10, 4, 10), (30, 3)):
        level.add_lamp(position, radius=30, brightness=0.02)
    points = rng.uniform((-10, 0, -10), (10, 2, 10), (6000, 3))
    assert level.light_at(points)[::50] == pytest.approx([level.light_at(point) for point in points[::50]])


def test_the_level_keeps_its_own_copy_of_the_callers_arrays():
    vertices, triangles = WALL.mesh()
    level = Level.from_triangles(vertices, triangles)
    vertices[:], triangles[:] = np.nan, 10**6
    assert not level.line_of_sight(EYE, BEYOND)
    with pytest.raises(ValueError, match="read-only"):
        level.triangles[0] = 10**6


def test_bounds_hold_the_boxes_and_no_unused_vertex():
    level = Level.from_triangles([*TRIANGLE, (99, 99, 99)], [(0, 1, 2)])
    level.add_door((0, 0, 0), (1, 2, 3))
    assert np.array(level.bounds).tolist() == [[0, 0, 0], [1, 2, 3]]


@pytest.mark.parametrize(
    ("vertices", "triangles", "message"),
    [
        (TRIANGLE, [(0, 1, 3)], r"triangles\[0\] is \[0, 1, 3\], but there are 3 vertices"),
        (TRIANGLE, [(0, 1, -1)], r"triangles\[0\]"),
        (TRIANGLE, np.array([(0, 1, 2**32 + 2)]), r"triangles\[0\]"),
        (TRIANGLE, [(0, 1, 1.5)], "whole vertex numbers"),
        (TRIANGLE, [(0, 1, 2, 0)], "rows of three"),
        (TRIANGLE, [(0, 1, 2), (0, 1)], "rows of three"),
        (TRIANGLE, None, "rows of three"),
        ([*TRIANGLE[:2], (0, np.nan, 0)], [(0, 1, 2)], r"vertices\[2\] must be finite"),
        ([(0, 0), (1, 0), (0, 1)], [(0, 1, 2)], "vertices must be"),
        (TRIANGLE, np.broadcast_to(0, (MAX_TRIANGLES + 1, 3)), "over the limit"),
        (np.broadcast_to(0, (10**10, 3)), [(0, 1, 2)], "over the limit"),
    ],
)
def test_bad_triangles_are_refused(vertices, triangles, message):
    with pytest.raises(Guard3DError, match=message):
        Level.from_triangles(vertices, triangles)


@pytest.mark.parametrize("triangles", [[], [(0, 0, 0), (0, 1, 1)]], ids=["none", "degenerate"])
def test_triangles_with_no_area_block_nothing(triangles):
    assert Level.from_triangles(TRIANGLE, triangles).line_of_sight((0.5, 1, 0.1), (0.5, -1, 0.1))


def test_batches_that_do_not_match_are_refused(level):
    with pytest.raises(Guard3DError, match="a has 1 points and b has 2"):
        level.line_of_sight([EYE], [EYE, EYE])
    with pytest.raises(Guard3DError, match=r"\(n, 3\)"):
        level.clear_lines(np.zeros((4, 2)), np.zeros((4, 2)))
