import base64
import json

import numpy as np
import pytest

from guard3d import Guard3DError
from guard3d.formats import Light
from guard3d.geometry.mesh import TriangleMesh
from tests.formats.expected import PILLAR, assert_is_box, mesh_of, plan_areas
from tests.formats.models import glb_bytes, gltf_parts
from tests.formats.scenes import Gltf
from tests.geometry.reference import volume

QUARTER_TURN = [0, 0.5**0.5, 0, 0.5**0.5]  # about y, from +z toward +x


def with_nodes(*nodes, **changes):
    document, buffer = gltf_parts(PILLAR, nodes)
    return glb_bytes(document | changes, buffer)


def test_nested_nodes_move_turn_and_mirror_a_mesh_which_still_faces_outward(load):
    model = load(
        "a.glb",
        with_nodes(
            {"translation": [10, 0, 0], "rotation": QUARTER_TURN, "children": [1.0]},
            {"matrix": np.diag([1, 2, -1, 1]).ravel().tolist(), "mesh": 0.0},
            {"mesh": 0, "name": "in no scene"},
        ),
    )
    assert_is_box(model, (7.5, 0, -4), (9, 6, -3))
    assert model.nodes[0].facing == pytest.approx((1, 0, 0))


def test_millimetres_survive_100_km_from_the_origin(load):
    file = with_nodes(
        {"translation": [100_000, 0, 0], "children": [1]}, {"translation": [0.001, 0, 0], "mesh": 0}
    )
    assert_is_box(load("a.glb", file), (100_003.001, 0, 1), (100_004.001, 3, 2.5))


def test_a_file_needs_its_buffer_but_not_its_materials_textures_or_lines(load, tmp_path):
    document, buffer = gltf_parts(PILLAR, [{"mesh": 1, "children": [1]}, {"mesh": 0}])
    document["meshes"].append({"primitives": [{"attributes": {"POSITION": 0}, "mode": 1}]})
    document["meshes"][0]["primitives"][0]["material"] = 3
    document |= {"images": [{"uri": "missing.ktx2"}], "extensionsRequired": ["KHR_texture_basisu"]}
    document["buffers"][0]["uri"] = "donn%C3%A9es%201.bin"
    with pytest.raises(Guard3DError, match=r"'données 1\.bin' is missing"):
        load("a.gltf", json.dumps(document))
    (tmp_path / "données 1.bin").write_bytes(buffer)
    assert_is_box(load("a.gltf", "\ufeff" + json.dumps(document)))
    document["buffers"][0]["uri"] = (
        "data:application/octet-stream;base64," + base64.b64encode(buffer).decode()
    )
    assert_is_box(load("a.gltf", json.dumps(document)))


@pytest.mark.parametrize(
    ("dtype", "normalized", "extension"),
    [
        *(
            (dtype, is_on, "KHR_mesh_quantization")
            for dtype in ("i1", "u1", "i2", "u2")
            for is_on in (False, True)
        ),
        ("f2", False, "KHR_accessor_float16"),
        ("f8", False, "KHR_accessor_float64"),
    ],
)
def test_positions_may_be_stored_as_any_kind_of_number(load, dtype, normalized, extension):
    file, shift = Gltf(), 5 if dtype[0] == "i" else 0
    positions = file.accessor((PILLAR.vertices - shift) * 10, dtype, normalized=normalized)
    scale = (np.iinfo(dtype).max if normalized else 1) / 10
    file.root(mesh=file.mesh(PILLAR, {"POSITION": positions}), scale=[scale] * 3, translation=[shift] * 3)
    assert_is_box(load("a.glb", file.glb(extensionsRequired=[extension])))


def test_a_sparse_accessor_needs_no_buffer_view(load):
    file = Gltf()
    rows, values = file.view(bytes(range(8))), file.view(PILLAR.vertices.astype("<f4").tobytes())
    sparse = {
        "count": 8,
        "indices": {"bufferView": rows, "componentType": 5121},
        "values": {"bufferView": values},
    }
    positions = file.add("accessors", componentType=5126, type="VEC3", count=8, sparse=sparse)
    file.root(mesh=file.mesh(PILLAR, {"POSITION": positions}))
    assert_is_box(load("a.glb", file.glb()))


def test_instances_are_placed_within_their_node_and_face_outward_when_mirrored(load):
    file = Gltf()
    attributes = {
        "TRANSLATION": file.accessor([(0, 10, 0), (0, 20, 0)]),
        "ROTATION": file.accessor(
            np.rint(np.array([(0, 0, 0, 1), QUARTER_TURN]) * 32767), "i2", normalized=True
        ),
        "SCALE": file.accessor([(1, 1, 1), (1, 2, -1)]),
    }
    extension = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    file.root(mesh=file.mesh(PILLAR), translation=[100, 0, 0], extensions=extension)
    plain, mirrored = load("a.glb", file.glb(extensionsRequired=[*extension])).surfaces
    assert_is_box(plain.mesh, (103, 10, 1), (104, 13, 2.5))
    assert_is_box(mirrored.mesh, (97.5, 20, -4), (99, 26, -3))
    attributes.pop("SCALE")
    assert volume(mesh_of(load("a.glb", file.glb()))) == pytest.approx(9)


def test_only_the_finest_level_of_detail_is_read(load):
    finest = {"mesh": 0, "extensions": {"MSFT_lod": {"ids": [1]}}}
    for scenes in ([{"nodes": [0]}], [{"nodes": [0, 1]}], []):
        assert_is_box(load("a.glb", with_nodes(finest, {"mesh": 0}, scenes=scenes)))


def test_the_scene_that_the_file_opens_with_is_read_with_its_properties(load):
    scenes = [{"nodes": [0]}, {"nodes": [1], "extras": {"title": "The bank"}}]
    model = load("a.glb", with_nodes({"mesh": 0, "scale": [2, 2, 2]}, {"mesh": 0}, scenes=scenes, scene=1))
    assert_is_box(model)
    assert model.properties == {"title": "The bank"}


@pytest.mark.parametrize(
    ("of_mesh", "of_node", "lift"), [([0.5], None, 2), ([0.5], [0.25], 1), ([1], [0], 0)]
)
def test_shape_keys_are_applied_at_their_default_weights(load, of_mesh, of_node, lift):
    file = Gltf()
    mesh = file.mesh(PILLAR, targets=[{"POSITION": file.accessor([(0, 4, 0)] * 8)}])
    file.document["meshes"][mesh]["weights"] = of_mesh
    file.root(mesh=mesh, **({"weights": of_node} if of_node else {}))
    assert_is_box(load("a.glb", file.glb()), (3, lift, 1), (4, 3 + lift, 2.5))


@pytest.mark.parametrize("node_scale", [1, -2])
@pytest.mark.parametrize(
    ("joint_scale", "low", "high"), [(1, (8, 0, 1), (9, 3, 2.5)), (-1, (1, 0, 1), (2, 3, 2.5))]
)
def test_a_skinned_mesh_is_placed_by_its_joints_and_not_by_its_node(load, node_scale, joint_scale, low, high):
    file = Gltf()
    file.root(translation=[10, 1, 0], scale=[joint_scale, 1, 1], name="rig-ignore")
    file.root(translation=[0, 1, 0], scale=[joint_scale, 1, 1])
    unbind = np.eye(4)
    unbind[3, 1] = -1
    skin = file.add("skins", joints=[0, 1], inverseBindMatrices=file.accessor([unbind] * 2))
    pulls = {
        **{f"JOINTS_{joint}": file.accessor([(joint, 9, 9, 9)] * 8, "u1") for joint in (0, 1)},
        **{
            f"WEIGHTS_{joint}": file.accessor([(128, 0, 0, 0)] * 8, "u1", normalized=True) for joint in (0, 1)
        },
    }
    file.root(mesh=file.mesh(PILLAR, pulls), skin=skin, translation=[50, 50, 50], scale=[node_scale] * 3)
    assert_is_box(load("a.glb", file.glb()), low, high)


@pytest.mark.parametrize(
    ("mode", "indices"), [(5, [0, 1, 2, 3, 255, 2, 3, 4, 5]), (6, [0, 1, 3, 2, 255, 2, 3, 5, 4])]
)
def test_strips_and_fans_all_face_one_way_and_may_restart(load, mode, indices):
    file, points = Gltf(), np.array([(x, 0, z) for x in range(3) for z in range(2)])
    file.root(
        mesh=file.mesh(
            TriangleMesh(points, PILLAR.triangles), mode=mode, indices=file.accessor(indices, "u1")
        )
    )
    assert plan_areas(load("a.glb", file.glb(extensionsRequired=["KHR_mesh_primitive_restart"]))) == (2, 0)


FAINT = {"pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.1]}}


@pytest.mark.parametrize(
    ("material", "vertex_alpha", "kind"),
    [
        (FAINT, 1, "solid"),
        (FAINT | {"alphaMode": "MASK"}, 1, "glass"),
        (FAINT | {"alphaMode": "MASK", "alphaCutoff": 0.05}, 1, "solid"),
        ({"alphaMode": "BLEND"}, 1, "solid"),
        ({"alphaMode": "BLEND"}, 0.1, "glass"),
        ({}, 0.1, "solid"),
        ({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}, 1, "glass"),
        ({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 0.2}}}, 1, "solid"),
        (
            {
                "extensions": {
                    "KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": {}}
                }
            },
            1,
            "solid",
        ),
        (
            {
                "alphaMode": "BLEND",
                "extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0.1] * 4}},
            },
            1,
            "glass",
        ),
    ],
)
def test_a_material_is_glass_only_if_it_is_drawn_clear(load, material, vertex_alpha, kind):
    file = Gltf()
    colours = {"COLOR_0": file.accessor([(1, 1, 1, vertex_alpha)] * 8)}
    file.root(mesh=file.mesh(PILLAR, colours, material=file.add("materials", **material)))
    assert load("a.glb", file.glb(), for_drawing=False).surfaces[0].kind == kind


def test_an_embedded_texture_comes_with_its_transformed_uvs_which_follow_a_mirrored_mesh(load):
    file, corners = Gltf(), PILLAR.vertices
    image = file.add("images", bufferView=file.view(b"a picture"), mimeType="image/png")
    moved = {
        "KHR_texture_transform": {"scale": [2, 3], "offset": [1, 0], "rotation": np.pi / 2, "texCoord": 1}
    }
    texture = {"index": file.add("textures", source=image), "extensions": moved}
    material = file.add("materials", pbrMetallicRoughness={"baseColorTexture": texture})
    looks = {
        "TEXCOORD_1": file.accessor(corners[:, :2]),
        "COLOR_0": file.accessor(corners * 50, "u1", normalized=True),
    }
    file.root(mesh=file.mesh(PILLAR, looks, material=material), scale=[1, 1, -1])
    ((mesh, material, uvs, colours, _),) = load("a.glb", file.glb()).surfaces
    x, y, z = mesh.vertices[mesh.triangles].T
    assert material.texture == b"a picture"
    np.testing.assert_allclose(uvs.T, [3 * y + 1, 1 + 2 * x], atol=1e-5)
    np.testing.assert_allclose(colours.T, np.array([x, y, -z]) * 50 / 255, atol=1e-5)


@pytest.mark.parametrize(
    "image", [{"bufferView": 99}, {"uri": "data:image/png;base64,é"}, {"uri": 3}, {}, None]
)
def test_a_damaged_texture_leaves_the_rest_of_its_material(load, image):
    file = Gltf()
    look = {"baseColorFactor": [1, 0, 0, 0.1], "baseColorTexture": {"index": file.add("textures", source=0)}}
    material = file.add("materials", pbrMetallicRoughness=look, alphaMode="BLEND")
    file.root(mesh=file.mesh(PILLAR, {"TEXCOORD_0": file.accessor([(0, 0)])}, material=material))
    (surface,) = load("a.glb", file.glb(images=[image])).surfaces
    assert (surface.kind, surface.material.colour, surface.material.texture) == ("glass", (1, 0, 0), None)


def test_point_lights_and_cameras_are_read_in_metres(load):
    lights = [{"type": "point", "color": [1, 0.5, 0], "intensity": 40, "range": 4}, {"type": "directional"}]
    file = with_nodes(
        {"mesh": 0, "children": [1, 2, 3]},
        {"translation": [1, 2, 3], "extensions": {"KHR_lights_punctual": {"light": 0}}},
        {"extensions": {"KHR_lights_punctual": {"light": 1}}},
        {"camera": 0, "rotation": QUARTER_TURN},
        extensions={"KHR_lights_punctual": {"lights": lights}},
        cameras=[{"type": "perspective", "perspective": {"yfov": np.pi / 3, "aspectRatio": 3**0.5}}],
    )
    _, lamp, sun, camera = load("a.glb", file, scale=2).nodes
    assert (lamp.position, lamp.light, sun.light) == (
        (2, 4, 6),
        Light((1, 0.5, 0), 40, pytest.approx(8)),
        None,
    )
    assert (*camera.camera, *camera.facing) == pytest.approx((90, 60, -1, 0, 0))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "Draco.*export without"),
        (
            {"extensionsRequired": ["KHR_mesh_quantization", "EXT_meshopt_compression"]},
            "meshopt.*leave out -c",
        ),
        ({"extensionsRequired": ["KHR_meshopt_compression"]}, "meshopt"),
        ({"extensionsRequired": ["ACME_warp"]}, "ACME_warp"),
        ({"extensions": {"CESIUM_RTC": {"center": [1, 2, 3]}}}, "CESIUM_RTC"),
        ({"nodes": [{"externalAsset": 0}]}, "another file"),
        ({"nodes": [{"mesh": 0, "name": "loop", "children": [0]}]}, "node 'loop'"),
        ({"nodes": [{"mesh": 0, "translation": [1, 2]}]}, "translation"),
        ({"nodes": [{"mesh": 0, "scale": ["2", 1, 1]}]}, "scale"),
        ({"nodes": [{"mesh": 0, "scale": [np.nan, 1, 1]}]}, "scale"),
        ({"nodes": [{"mesh": 7}]}, "7 is not one of its meshes"),
        ({"nodes": [{"mesh": -1}]}, "-1 is not one of its meshes"),
        ({"nodes": [{}]}, "no triangles"),
        ({"nodes": [{}] * 500_001}, "500,000 nodes"),
        ({"asset": {"version": "1.0"}}, "export as glTF 2.0"),
    ],
)
def test_a_file_that_would_be_misread_is_refused_with_the_cause(load, changes, message):
    with pytest.raises(Guard3DError, match=message):
        load("a.glb", with_nodes({"mesh": 0}, **changes))


@pytest.mark.parametrize(
    ("kind", "index", "change", "message"),
    [
        ("accessors", 1, {"count": 3 * 10**9}, "1,000,000,000 triangles is over the limit"),
        ("accessors", 1, {"count": -3}, "negative"),
        ("accessors", 0, {"count": 7}, "out of range"),
        ("accessors", 0, {"count": 9}, "does not fit"),
        ("accessors", 0, {"byteOffset": -4}, "does not fit"),
        ("bufferViews", 0, {"byteStride": -12}, "does not fit"),
        ("bufferViews", 1, {"byteLength": 999}, "cut short"),
    ],
)
def test_an_accessor_never_reads_past_its_data(load, kind, index, change, message):
    document, buffer = gltf_parts(PILLAR)
    document[kind][index] |= change
    with pytest.raises(Guard3DError, match=message):
        load("a.glb", glb_bytes(document, buffer))


def test_too_many_instances_are_refused_before_any_is_made(load):
    document, buffer = gltf_parts(PILLAR)
    document["accessors"].append({"componentType": 5126, "type": "VEC3", "count": 400_000})
    node = {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2}}}}
    with pytest.raises(Guard3DError, match="triangles is over the limit"):
        load("a.glb", glb_bytes(document | {"nodes": [node] * 1000, "scenes": []}, buffer))
