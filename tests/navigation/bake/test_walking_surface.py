"""Where the floor is, how high, and what it connects."""

import numpy as np
import pytest

from guard3d.geometry.mesh import TriangleMesh
from guard3d.navigation.settings import BakeSettings
from tests.navigation.bake.meshes import (
    are_connected,
    bake,
    ends,
    flipped,
    floors_at,
    foot_errors,
    height,
    islands,
    moved,
    placed,
    plan_areas,
    polygon_under,
    polygons_at,
    quad,
    sheet,
    source_of,
)
from tests.support import FLOOR, box

YARD = box((-4, 8), (-0.2, 0), (-4, 4))


def test_a_floor_ends_one_radius_from_its_ledge():
    mesh = bake(box((0, 6), (-0.2, 0), (0, 3)))
    assert len(mesh.polygons) == 1
    assert np.allclose(sorted(ends(mesh)[0].tolist()), [(0.3, 0.3), (0.3, 2.7), (5.7, 0.3), (5.7, 2.7)])


def test_a_floor_at_zero_is_exactly_zero_even_beside_a_ramp():
    mesh = bake(YARD, box((1, 5), (0, 2), (-1, 1)).ramp("+x"))
    for x in np.linspace(-3, 0.99, 30):
        assert height(mesh, polygon_under(mesh, (x, 0, 0.1)), x, 0.1) == 0


def test_a_ramp_joins_the_ground_to_a_deck_above_it():
    mesh = bake(FLOOR, box((0, 10), (2.8, 3), (-5, 5)), box((10, 19), (0, 3), (-1, 1)).ramp("-x"))
    assert floors_at(mesh, 5, 0.1) == [0, 3]
    assert floors_at(mesh, 14.5, 0.1) == [1.5]
    assert are_connected(mesh, (5, 0, 0), (5, 3, 0))


@pytest.mark.parametrize("lift", [0, 0.03, 0.07])
@pytest.mark.parametrize("yaw", [0, 30, 45])
@pytest.mark.parametrize("planks", [False, True])
def test_stairs_connect_and_feet_are_on_each_tread(planks, yaw, lift):
    tops = 0.18 * np.arange(1, 11)
    steps = [
        box((0.3 * step, 0.3 * step + 0.3), (top - 0.04 if planks else 0, top), (-0.75, 0.75))
        for step, top in enumerate(tops)
    ]
    landing = box((3, 6), (1.6, 1.8), (-2, 2))
    mesh = bake(moved(source_of(YARD, landing, *steps), yaw, (0, lift, 0)))
    assert are_connected(mesh, *placed([(-2, 0, 0), (5, 1.8, 0)], yaw, (0, lift, 0)))
    for step, top in enumerate(tops):
        for along in (0.01, 0.29):
            x, y, z = placed((0.3 * step + along, top, 0), yaw, (0, lift, 0))
            assert floors_at(mesh, x, z)[-1] == round(y, 3)


@pytest.mark.parametrize("lift", [0, 0.03, 0.07, 0.1, 0.3, -7.77, 1234.56])
@pytest.mark.parametrize(("step", "passes"), [(0.4, True), (0.41, False), (0.6, False)])
def test_a_lone_step_passes_up_to_max_climb(step, passes, lift):
    """With the rounding of a model file."""
    vertices, triangles = moved(source_of(YARD, box((2, 8), (0, step), (-4, 4))), 0, (0, lift, 0))
    mesh = bake(TriangleMesh(vertices.astype(np.float32).astype(float), triangles))
    assert are_connected(mesh, (0, lift, 0), (5, lift + step, 0)) == passes


@pytest.mark.parametrize(("degrees", "walkable"), [(30, True), (45, True), (46, False), (70, False)])
def test_slopes_are_walkable_up_to_max_slope(degrees, walkable):
    top = 3 * np.tan(np.radians(degrees))
    mesh = bake(YARD, box((1, 4), (0, top), (-2, 2)).ramp("+x"), box((4, 7), (0, top), (-2, 2)))
    assert are_connected(mesh, (-2, 0, 0), (5.5, top, 0)) == walkable


@pytest.mark.parametrize(("gap", "passes"), [(1.8, True), (1.79, False)])
def test_a_beam_stops_agents_taller_than_the_gap_under_it(gap, passes):
    mesh = bake(YARD, box((2, 2.2), (gap, 2.5), (-4, 4)))
    assert are_connected(mesh, (0, 0, 0), (5, 0, 0)) == passes


def test_a_wall_thinner_than_a_cell_is_kept_wherever_it_stands():
    for x in np.arange(1, 1.61, 0.01):
        mesh = bake(YARD, box((x, x + 0.02), (0, 3), (-4, 4)))
        assert not are_connected(mesh, (-2, 0, 0), (6, 0, 0))


@pytest.mark.parametrize("x", [0, 0.15, 1.0])
@pytest.mark.parametrize("yaw", [0, 37, 45, 90])
def test_a_lone_quad_is_a_wall_from_both_sides(x, yaw):
    wall = quad((x, 0, -4), (x, 3, -4), (x, 3, 4), (x, 0, 4))
    for side in (wall, flipped(wall)):
        mesh = bake(moved(source_of(YARD, side), yaw))
        assert not are_connected(mesh, *placed([(-2, 0, 0), (6, 0, 0)], yaw))


@pytest.mark.parametrize("yaw", [0, 10, 30, 45])
@pytest.mark.parametrize("shift", [0, 0.04, 0.075, 0.11])
def test_a_doorway_admits_the_agents_it_is_wide_enough_for(shift, yaw):
    walls = [box((0, 0.3), (0, 3), z) for z in ((-4, -0.6), (0.6, 4))]
    source = moved(source_of(YARD, *walls), yaw, (0, 0, shift))
    sides = placed([(-2, 0, 0), (6, 0, 0)], yaw, (0, 0, shift))
    assert are_connected(bake(source, agent_radius=0.4), *sides)
    assert not are_connected(bake(source, agent_radius=0.65), *sides)


@pytest.mark.parametrize("radius", [0.3, 0.4, 1.0])
@pytest.mark.parametrize("yaw", [0, 3, 20, 45, 71])
def test_outlines_stay_within_a_cell_or_two_of_the_radius(yaw, radius):
    mesh = bake(moved(source_of(FLOOR, box((4, 6), (0, 3), (-20, 0))), yaw), agent_radius=radius)
    on_ground = np.repeat(mesh.polygons["high"] == 0, mesh.polygons["edge_count"])
    start, end = (points[on_ground & (mesh.edges["neighbour"] < 0)] for points in ends(mesh))
    plan = np.concatenate([start + share * (end - start) for share in np.linspace(0, 1, 200)])
    x, _, z = placed(np.insert(plan, 1, 0, axis=1), -yaw).T
    to_wall = np.hypot(np.maximum(np.abs(x - 5) - 1, 0), np.maximum(z, 0))
    to_ledge = 20 - np.maximum(np.abs(x), np.abs(z))
    assert to_wall.min() >= radius - 0.15
    assert to_ledge.min() >= radius - 0.15 - 1e-9
    assert np.minimum(to_wall, to_ledge).max() <= radius + 0.35


def test_a_spiral_stair_connects_storeys_that_lie_over_one_another():
    step = box((0.5, 3), (-0.1, 0), (-0.4, 0.4)).mesh()
    mesh = bake(*(moved(step, 12 * turn, (4.8, 0.1 * turn, 4.8)) for turn in range(95)))
    assert len(floors_at(mesh, 4.8 - 1.7, 4.9)) == 3
    assert len(set(islands(mesh))) == 1


def test_feet_follow_rolling_ground():
    x, z = np.mgrid[-12:12:33j, -12:12:33j]
    corner = np.arange(33 * 33).reshape(33, 33)[:-1, :-1].reshape(-1, 1)
    triangles = np.concatenate([corner + np.array(steps) for steps in ((0, 1, 34), (0, 34, 33))])
    vertices = np.column_stack([x.ravel(), (np.sin(x / 2) * np.cos(z / 3)).ravel(), z.ravel()])
    terrain = TriangleMesh(vertices, triangles.astype(np.int32))
    mesh = bake(terrain)
    assert plan_areas(mesh).sum() == pytest.approx(23.4**2)
    assert np.abs(foot_errors(mesh, terrain, BakeSettings())).max() < 1e-3


def test_an_agent_of_no_radius_still_stops_at_walls():
    mesh = bake(YARD, quad((1, 0, -4), (1, 3, -4), (1, 3, 4), (1, 0, 4)), agent_radius=0)
    assert not are_connected(mesh, (0, 0, 0), (3, 0, 0))
    assert polygons_at(mesh, 0.7, 0)


def test_a_small_agent_does_not_step_onto_the_floor_above():
    mesh = bake(sheet((0, 4), 0, (0, 4)), sheet((2, 6), 0.35, (0, 4)), agent_height=0.3)
    assert not are_connected(mesh, (1, 0, 2), (5, 0.35, 2))
