"""One set of rules for all three things that block lines: Embree, Bullet and the tree of boxes."""

from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.levels import building_boxes
from guard3d.geometry.box_bvh import BoxBVH
from guard3d.geometry.bullet import Bullet
from guard3d.geometry.embree import Embree
from guard3d.geometry.mesh import as_mesh, join
from guard3d.geometry.raycast import SOLID, Raycaster
from guard3d.geometry.shapes import Box
from tests.geometry import reference
from tests.support import FLOOR, box

EMBREE = pytest.param(Embree, marks=pytest.mark.skipif(not find_spec("embreex"), reason="needs embreex"))
each_engine = pytest.mark.parametrize("engine", [EMBREE, Bullet])
each_blocker = pytest.mark.parametrize("engine", [EMBREE, Bullet, BoxBVH])
seeds = st.integers(0, 2**32)
FAR = np.array([100_000.0, 2_000, -100_000])


def lines(starts, ends):
    return [np.array(each, float, order="C") for each in np.broadcast_arrays(*np.atleast_2d(starts, ends))]


def cast_at_mesh(engine, mesh, starts, ends):
    rays = Raycaster(mesh, engine=engine)
    return rays.clear(*lines(starts, ends)), rays.first_hits(*lines(starts, ends))


def cast_at_tree(tree, starts, ends):
    rays = Raycaster()
    rays.boxes = tree
    return rays.clear(*lines(starts, ends)), rays.first_hits(*lines(starts, ends))


def cast(engine, boxes, starts, ends):
    if engine is not BoxBVH:
        return cast_at_mesh(engine, join(each.mesh() for each in boxes), starts, ends)
    tree = BoxBVH()
    for key, each in enumerate(boxes):
        tree.add(key, each, SOLID)
    return cast_at_tree(tree, starts, ends)


def clear(engine, boxes, starts, ends):
    return cast(engine, boxes, starts, ends)[0]


def random_box(rng, origin=0):
    low = origin + rng.uniform(-10, 8, 3)
    return Box(low, low + rng.uniform(0.01, 6, 3), rng.choice([0, rng.uniform(-180, 180)]))


def assert_matches_reference(found, mesh, starts, ends):
    expected, is_sure = reference.first_hits(mesh, starts, ends)
    assert is_sure.mean() > 0.5
    assert np.array_equal(found[0][is_sure], np.isinf(expected)[is_sure])
    np.testing.assert_allclose(found[1][is_sure], expected[is_sure], atol=2e-3)


@each_engine
@given(seeds)
def test_lines_through_random_triangles_agree_with_brute_force(engine, seed):
    rng = np.random.default_rng(seed)
    mesh = as_mesh(rng.uniform(-10, 10, (30, 3)), rng.integers(0, 30, (rng.integers(0, 25), 3)))
    starts, ends = rng.uniform(-12, 12, (2, 100, 3))
    assert_matches_reference(cast_at_mesh(engine, mesh, starts, ends), mesh, starts, ends)


@each_blocker
@pytest.mark.parametrize("origin", [0, FAR], ids=["near", "100 km out"])
@pytest.mark.parametrize("seed", range(5))
def test_lines_through_random_boxes_agree_with_brute_force(engine, origin, seed):
    rng = np.random.default_rng(seed)
    boxes = [random_box(rng, origin) for _ in range(1 + 6 * seed)]
    starts, ends = origin + rng.uniform(-12, 12, (2, 200, 3))
    mesh = join(each.mesh() for each in boxes)
    assert_matches_reference(cast(engine, boxes, starts, ends), mesh, starts, ends)


@pytest.mark.parametrize("seed", range(5))
def test_the_box_bvh_stays_right_as_boxes_come_go_and_stop_blocking(seed):
    rng = np.random.default_rng(seed)
    tree, boxes, idle = BoxBVH(), {}, set()
    for step in range(300):
        key = int(rng.integers(40))
        if key not in boxes:
            boxes[key] = random_box(rng)
            tree.add(key, boxes[key], SOLID)
        elif rng.random() < 0.5:
            tree.remove(key)
            del boxes[key]
            idle.discard(key)
        else:
            tree.set_layer(key, SOLID * (key in idle))
            idle ^= {key}
        if step % 50 == 0:
            starts, ends = rng.uniform(-12, 12, (2, 2000, 3))  # enough to make the tree sort itself
            found = [each[:60] for each in cast_at_tree(tree, starts, ends)]
            mesh = join(boxes[key].mesh() for key in boxes.keys() - idle)
            assert_matches_reference(found, mesh, starts[:60], ends[:60])


@each_engine
@pytest.mark.parametrize("degrees", [0, 37])
@pytest.mark.parametrize("origin", [0, FAR], ids=["near", "100 km out"])
def test_no_line_slips_between_two_triangles(engine, degrees, origin):
    """V1"""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))

    def placed(points):
        return np.array(points) @ [(cos, 0, -sin), (0, 1, 0), (sin, 0, cos)] + origin

    quad = as_mesh(placed([(5, 0, -2), (5, 4, -2), (5, 4, 2), (5, 0, 2)]), [(0, 1, 2), (0, 2, 3)])
    rng = np.random.default_rng(1)
    eyes, t = rng.uniform((-10, -5, -10), (4, 10, 10), (10_000, 3)), rng.uniform(-1.9, 1.9, 10_000)
    diagonal = np.column_stack([np.full_like(t, 5), 2 + t, t])
    is_clear, distances = cast_at_mesh(engine, quad, placed(eyes), placed(2 * diagonal - eyes))
    assert not is_clear.any()
    assert np.isfinite(distances).all()


@each_blocker
def test_no_line_slips_between_boxes_that_abut(engine):
    wall = [box((5, 5.1), (0, 3), (-4, 0.3)), box((5, 5.1), (0, 3), (0.3, 4))]
    eyes = np.random.default_rng(0).uniform((-5, 1, -1), (4, 2, 1), (2000, 3))
    eyes[0] = 0, 1.5, 0.3
    assert not clear(engine, wall, eyes, 2 * np.array([5, 1.5, 0.3]) - eyes).any()


@each_blocker
def test_a_thin_wall_blocks_wherever_it_stands(engine):
    """V3"""
    lanes = np.arange(801)
    walls = [box((1 + n / 100, 1.02 + n / 100), (0, 3), (n - 0.4, n + 0.4)) for n in lanes]
    starts = np.column_stack([0 * lanes, 0 * lanes + 1.6, lanes])
    is_clear, distances = cast(engine, walls, starts, starts + np.array([10, 0, 0]))
    assert not is_clear.any()
    np.testing.assert_allclose(distances, 1 + lanes / 100, atol=1e-4)


@each_engine
@pytest.mark.parametrize("triangles", [[(0, 1, 2), (0, 2, 3)], [(2, 1, 0), (3, 2, 0)]])
def test_a_lone_quad_blocks_from_both_sides(engine, triangles):
    """V4"""
    quad = as_mesh([(5, 0, -5), (5, 3, -5), (5, 3, 5), (5, 0, 5)], triangles)
    ends = np.array([(0, 1.6, 0), (10, 1.6, 0)])
    assert not cast_at_mesh(engine, quad, ends, ends[::-1])[0].any()


@each_blocker
def test_a_box_with_no_thickness_blocks(engine):
    assert not clear(engine, [box((5, 5), (0, 3), (-5, 5))], (0, 1, 0), (10, 2, 1))


@each_blocker
def test_a_line_of_no_length_is_clear_even_on_or_inside_a_solid(engine):
    points = [(0, 1, 0), (0, 0, 0), (0, -0.1, 0), (20, 0, 20)]
    is_clear, distances = cast(engine, [FLOOR], points, points)
    assert is_clear.all()
    assert np.isinf(distances).all()


@each_blocker
@pytest.mark.parametrize("yaw", [0, 37])
def test_a_surface_that_only_touches_an_end_does_not_block(engine, yaw):
    wall = Box((5, 0, -8), (5.3, 3, 8), yaw)
    rng = np.random.default_rng(0)
    near_low, along, up, _, behind = wall.corners()[:5]
    on_wall = near_low + rng.uniform(0.1, 0.9, (500, 2)) @ [along - near_low, up - near_low]
    eyes = (
        on_wall
        + (near_low - behind) * rng.uniform(5, 20, (500, 1))
        + rng.uniform(-1, 1, (500, 3)) * (1, 0, 1)
    )
    on_floor = eyes * (1, 0, 1) + (near_low - behind) * 3
    for points in (on_wall, on_floor):
        assert clear(engine, [FLOOR, wall], eyes, points).all()
        assert clear(engine, [FLOOR, wall], points, eyes).all()
    assert not clear(engine, [FLOOR, wall], eyes, on_wall + (behind - near_low) / 300).any()  # 1 mm inside


@each_blocker
def test_a_line_along_the_floor_is_clear_until_it_meets_a_wall(engine):
    boxes = [FLOOR, box((5, 5.3), (0, 3), (-5, 5))]
    assert clear(engine, boxes, (0, 0, 0), [(4, 0, 1), (10, 0, 1), (-9, 0, -9)]).tolist() == [
        True,
        False,
        True,
    ]


@each_blocker
def test_a_line_inside_a_solid_is_blocked_only_if_it_leaves(engine):
    is_clear, distances = cast(engine, [box((0, 4), (0, 4), (0, 4))], (1, 1, 1), [(3, 3, 2), (9, 1, 1)])
    assert is_clear.tolist() == [True, False]
    assert distances[1] == pytest.approx(3, abs=1e-4)


@each_blocker
@pytest.mark.parametrize("stray", [(0, -5e6, 0), (9e6, 0, 9e6)])
def test_millimetres_count_100_km_out_and_beside_a_stray(engine, stray):
    boxes = [Box(FAR + each.low, FAR + each.high) for each in building_boxes(20)]
    boxes.append(Box(stray, np.add(stray, 1)))
    ends = FAR + np.array([(0.151, 2.5, 5), (0.149, 2.5, 5)])
    assert clear(engine, boxes, FAR + np.array([5, 2.5, 5]), ends).tolist() == [True, False]


@each_blocker
def test_nothing_blocks_nothing_and_no_lines_give_no_answers(engine):
    assert clear(engine, [], (0, 0, 0), (1, 1, 1)).all()
    assert clear(engine, [FLOOR], np.empty((0, 3)), np.empty((0, 3))).shape == (0,)


@each_engine
def test_no_line_slips_between_the_triangles_of_a_finely_modelled_surface(engine):
    """Embree has another kind of tree for these."""
    rng, side = np.random.default_rng(0), 90
    x, z = np.mgrid[0 : 5 : side * 1j, 0 : 5 : side * 1j]
    points = np.column_stack([x.ravel(), rng.uniform(0, 0.01, x.size), z.ravel()])
    squares = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    mesh = as_mesh(points, (squares + np.array([0, 1, side + 1, 0, side + 1, side])).reshape(-1, 3))
    aims = points[mesh.triangles[::2, ::2]].mean(axis=1)  # the diagonal of each square
    eyes = aims + rng.uniform((-2, 2, -2), (2, 4, 2), aims.shape)
    assert not cast_at_mesh(engine, mesh, eyes, 2 * aims - eyes)[0].any()
