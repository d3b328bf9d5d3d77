"""No floor inside solid matter, and none lost in rooms."""

import numpy as np
import pytest

from guard3d.geometry.mesh import TriangleMesh
from tests.navigation.bake.meshes import bake, flipped, floors_at, moved, sheet, source_of
from tests.support import box

GROUND = box((-6, 6), (-0.2, 0), (-6, 6))
BLOCK = box((-3, 3), (0, 3), (-3, 3))
CRATE = box((1, 2.5), (0, 2), (1, 2.5))


def without_bottom(block):
    vertices, triangles = block.mesh()
    return TriangleMesh(vertices, triangles[vertices[triangles, 1].max(axis=1) > block.low[1]])


def unwelded(mesh):
    corners = mesh.vertices[mesh.triangles].reshape(-1, 3)
    return TriangleMesh(corners, np.arange(len(corners), dtype=np.int32).reshape(-1, 3))


SOLIDS = {
    "resting on the floor": [BLOCK],
    "sunk into the floor": [box((-3, 3), (-1, 3), (-3, 3))],
    "hovering a little": [box((-3, 3), (0.1, 3), (-3, 3))],
    "turned": [moved(BLOCK.mesh(), 33)],
    "with no bottom face": [without_bottom(BLOCK)],
    "with each face's corners repeated": [unwelded(BLOCK.mesh())],
    "given twice": [BLOCK, BLOCK],
    "overlapping another": [BLOCK, box((-2, 4), (0, 2.5), (-2, 4))],
    "holding another": [BLOCK, box((-1, 1), (2, 2.5), (-1, 1))],
    "in two storeys": [box((-3, 3), (0, 0.1), (-3, 3)), box((-3, 3), (0.1, 3), (-3, 3))],
    "sharing an edge with an awning": [BLOCK, sheet((3, 5), 3, (-3, 3))],
}


@pytest.mark.parametrize("parts", SOLIDS.values(), ids=SOLIDS)
def test_a_solid_has_floor_only_on_top(parts):
    mesh = bake(GROUND, *parts)
    for x, z in ((0, 0), (0.075, 0.075), (1.5, -1.2), (-1.7, 1.7)):
        assert floors_at(mesh, x, z) == [3]
    assert floors_at(mesh, -5, -5) == [0]


def test_an_obstacle_has_floor_only_on_top():
    assert floors_at(bake(GROUND, obstacles=[BLOCK]), 0, 0) == [3]


def test_a_block_with_no_bottom_leaves_the_storey_below_alone():
    mesh = bake(GROUND, sheet((-6, 6), 3, (-6, 6)), without_bottom(box((-2, 2), (3, 6), (-2, 2))))
    assert floors_at(mesh, 0, 0) == [0, 6]


ROOMS = {
    "of inward faces": [flipped(BLOCK.mesh())],
    "of double-sided faces": [BLOCK, flipped(BLOCK.mesh())],
    "within a shell": [box((-4, 4), (-0.1, 4), (-4, 4)), flipped(BLOCK.mesh())],
    "with a lone ceiling within a shell": [
        box((-4, 4), (0, 4), (-4, 4)),
        flipped(sheet((-3, 3), 3, (-3, 3))),
    ],
    "of wall boxes": [
        box((-3, 3), (3, 3.2), (-3, 3)),
        *(moved(box((2.8, 3), (0, 3), (-3, 3)).mesh(), yaw) for yaw in (0, 90, 180, 270)),
    ],
    "under lone floors": [sheet((-3, 3), 3, (-3, 3)), sheet((-3, 3), 6, (-3, 3))],
    "under an inward sky": [flipped(box((-9, 9), (-9, 9), (-9, 9)).mesh())],
}


@pytest.mark.parametrize("parts", ROOMS.values(), ids=ROOMS)
def test_a_hollow_room_is_walkable_but_a_crate_in_it_is_not(parts):
    mesh = bake(GROUND, CRATE, *parts)
    assert 0 in floors_at(mesh, -1, -1)
    assert 0 not in floors_at(mesh, 1.75, 1.75)


def test_a_one_sided_hut_with_a_side_missing_keeps_its_floor():
    vertices, triangles = BLOCK.mesh()
    hut = TriangleMesh(vertices, triangles[vertices[triangles, 0].max(axis=1) > -3])
    assert floors_at(bake(GROUND, hut), 0, 0) == [0, 3]


def test_blocks_set_side_by_side_on_floor_tiles_are_solid():
    tiles = [sheet((x, x + 2), 0, (z, z + 2)) for x in range(-4, 6, 2) for z in range(-4, 6, 2)]
    blocks = [box((x, x + 2), (0, 3), (z, z + 2)) for x in (-2, 0, 2) for z in (-2, 0, 2)]
    mesh = bake(source_of(*tiles, *blocks))
    assert floors_at(mesh, 1, 1) == [3]
    assert floors_at(mesh, -3, -3) == [0]


@pytest.mark.parametrize("gap", [0.01, 0.3, 0.5])
def test_there_is_no_floor_under_a_block_that_hangs_just_above_it(gap):
    mesh = bake(GROUND, box((-3, 3), (gap, 3), (-3, 3)))
    assert floors_at(mesh, 0, 0) == [3] and floors_at(mesh, 2.9, 0) == [] and floors_at(mesh, 4, 0) == [0]
