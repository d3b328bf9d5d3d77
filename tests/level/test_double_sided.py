import numpy as np
import pytest

from guard3d import Level
from guard3d.geometry.mesh import TriangleMesh, join
from tests.formats.scenes import Gltf, Part, write_scene
from tests.support import box

NEAR = box((0, 10), (-1, 0), (0, 6)).mesh()
FAR = box((10, 16), (-1, 0), (0, 6)).mesh()
TOP = np.isin(np.arange(12), (6, 7))  # of a box's triangles


def reversed_faces(mesh, which=True):
    return TriangleMesh(
        mesh.vertices, np.where(np.reshape(which, (-1, 1)), mesh.triangles[:, ::-1], mesh.triangles)
    )


def only(mesh, which):
    return TriangleMesh(mesh.vertices, mesh.triangles[which])


def load(folder, meshes, form="binary.glb", is_double_sided=True):
    parts = [
        Part(f"part {index}", mesh, is_double_sided=is_double_sided) for index, mesh in enumerate(meshes)
    ]
    return Level.load(write_scene(folder, form, parts), check_floor=False)


def is_walkable(level, end=(13, 0, 3)):
    path = level.navmesh.find_path((2, 0, 3), end)
    return path.status == "complete" and np.allclose(path.points[-1], end, atol=0.01)


@pytest.mark.parametrize("form", ["binary.glb", "binary.fbx", "text.dae"])
def test_a_reversed_slab_is_walkable_only_if_it_is_drawn_from_both_sides(tmp_path, form):
    assert is_walkable(load(tmp_path, [NEAR, reversed_faces(FAR)], form))
    assert not is_walkable(load(tmp_path, [NEAR, reversed_faces(FAR)], form, is_double_sided=False))


REVERSED = {
    "in one mesh with its neighbour": [join([NEAR, reversed_faces(FAR)])],
    "only its top": [NEAR, reversed_faces(FAR, TOP)],
    "half of its top": [NEAR, reversed_faces(FAR, np.arange(12) == 6)],
    "a sheet": [NEAR, reversed_faces(only(FAR, TOP))],
    "one quad of a sheet": [join([only(NEAR, TOP), reversed_faces(only(FAR, TOP))])],
    "a tall block": [NEAR, reversed_faces(box((10, 16), (-5, 0), (0, 6)).mesh())],
    "all of it": [reversed_faces(NEAR), reversed_faces(FAR)],
    "under a reversed storey": [NEAR, reversed_faces(join([FAR, box((10, 16), (3, 3.2), (0, 6)).mesh()]))],
    "an open box seen from within": [NEAR, only(box((10, 16), (0, 3), (0, 6)).mesh(), np.r_[2:6, 8:12])],
}


@pytest.mark.parametrize("name", REVERSED)
def test_a_double_sided_floor_is_walkable_however_it_is_wound(tmp_path, name):
    for is_double_sided in (True, False):
        level = load(tmp_path, REVERSED[name], is_double_sided=is_double_sided)
        assert (is_walkable(level, (14, 0, 1)) and is_walkable(level, (12, 0, 5))) == is_double_sided


def test_a_level_of_one_mirrored_mesh_is_sound(tmp_path):
    file = Gltf()
    file.root(mesh=file.mesh(NEAR, material=file.add("materials", doubleSided=True)), scale=[-1, 1, 1])
    (tmp_path / "a.glb").write_bytes(file.glb())
    assert len(Level.load(tmp_path / "a.glb").triangles) == 12


def test_a_room_whose_faces_point_inward_keeps_its_floor(tmp_path):
    room = reversed_faces(box((0, 16), (0, 3), (0, 6)).mesh())
    assert is_walkable(load(tmp_path, [room]))
    assert is_walkable(load(tmp_path, [room, box((-1, 17), (-1, 4), (-1, 7)).mesh()]))


def test_sound_solids_gain_nothing_even_where_they_share_faces(tmp_path):
    blocks = [
        box((x, x + 2), (y, y + 2), (z, z + 2)).mesh() for x, y, z in 2 * np.array([*np.ndindex(3, 3, 3)])
    ]
    for meshes in (blocks, [join(blocks)]):
        assert len(load(tmp_path, [NEAR, *meshes]).triangles) == 12 * 28
