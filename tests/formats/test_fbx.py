import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from guard3d import Guard3DError
from guard3d.formats import Light
from guard3d.geometry.mesh import TriangleMesh
from tests.formats.expected import PILLAR, assert_is_box, mesh_of
from tests.formats.scenes import Fbx, fbx_properties


def add_pillar(file, owner=0, properties=(), *layers):
    model = file.add("Model", "Mesh", owner, properties)
    return model, file.geometry(model, PILLAR, *layers)


def moved(offset):
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def turned(degrees, order="xyz"):
    matrix, angles = np.eye(4), [degrees["xyz".index(axis)] for axis in order]
    matrix[:3, :3] = Rotation.from_euler(order, angles, degrees=True).as_matrix()
    return matrix


def test_the_files_own_unit_and_axes_are_undone(load):
    file = Fbx(UnitScaleFactor=2.54, UpAxis=2, FrontAxis=1, FrontAxisSign=-1)
    inches = PILLAR.vertices[:, [0, 2, 1]] * (1, -1, 1) / 0.0254
    file.geometry(file.add("Model", "Mesh", 0), TriangleMesh(inches, PILLAR.triangles))
    model = load("a.fbx", file.binary())
    assert_is_box(model)
    assert model.nodes[0].facing == (0, 0, 1)


@pytest.mark.parametrize(("number", "order"), list(enumerate(["xyz", "xzy", "yzx", "yxz", "zxy", "zyx"])))
def test_pivots_offsets_and_turns_compose_in_autodesks_order(load, number, order):
    names = ["Lcl Translation", "RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot"]
    names += ["PreRotation", "Lcl Rotation", "PostRotation", "Lcl Scaling", "GeometricTranslation"]
    values = np.random.default_rng(number).uniform(1, 40, (len(names), 3))
    t, r_offset, r_pivot, s_offset, s_pivot, pre, r, post, s, geometric = values
    file = Fbx()
    model, _ = add_pillar(file, 0, dict(zip(names, values, strict=True)) | {"RotationOrder": number})
    file.add("Model", "Null", model)
    matrix = moved(t + r_offset + r_pivot) @ turned(pre) @ turned(r, order) @ turned(post).T @ moved(-r_pivot)
    matrix = matrix @ moved(s_offset + s_pivot) @ np.diag([*s, 1]) @ moved(-s_pivot)
    parent, child = load("a.fbx", file.text()).nodes
    np.testing.assert_allclose(child.transform, matrix)
    expected = (PILLAR.vertices + geometric) @ matrix[:3, :3].T + matrix[:3, 3]
    np.testing.assert_allclose(parent.surfaces[0].mesh.vertices, expected)


@pytest.mark.parametrize(
    ("inherits", "low", "high"),
    [(1, (4, 0, -4), (7, 3, -3)), (0, (3, 0, -8), (4.5, 3, -6)), (2, (3, 0, -4), (4.5, 3, -3))],
    ids=["in the parent's axes", "in its own", "not at all"],
)
def test_a_parents_scale_stretches_a_child_as_the_child_asks(load, inherits, low, high):
    file = Fbx()
    parent = file.add("Model", "Null", 0, {"Lcl Scaling": (2, 1, 1)})
    add_pillar(
        file, parent, {"Lcl Translation": (1, 0, 0), "Lcl Rotation": (0, 90, 0), "InheritType": inherits}
    )
    assert_is_box(load("a.fbx", file.binary()), low, high)


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_a_text_file_may_have_any_line_ends_and_a_bom(load, line_end):
    add_pillar(file := Fbx())
    assert_is_box(load("a.fbx", b"\xef\xbb\xbf" + file.text().replace(b"\n", line_end)))


def test_a_property_that_a_node_lacks_comes_from_the_template(load):
    file = Fbx()
    add_pillar(file)
    template = (
        "PropertyTemplate",
        "FbxNode",
        [("Properties70", fbx_properties({"Lcl Translation": (0, 1, 0)}))],
    )
    records = [*file.records(7400), ("Definitions", [("ObjectType", "Model", [template])])]
    file.records = lambda _: records
    assert_is_box(load("a.fbx", file.text()), (3, 1, 1), (4, 4, 2.5))


def test_every_way_of_hiding_a_model_leaves_it_out(load):
    file = Fbx()
    add_pillar(file, 0, {"Show": False})
    file.connect(add_pillar(file)[0], file.add("CollectionExclusive", "DisplayLayer", None, {"Show": False}))
    group = file.add("Model", "LodGroup", 0)
    hidden, _ = add_pillar(file, group, {"Visibility": 0.0})
    add_pillar(file, group)
    add_pillar(file, hidden)
    add_pillar(file, hidden, {"Visibility Inheritance": 0})  # the one that is left
    assert_is_box(load("a.fbx", file.binary()))


def test_loose_edges_and_points_are_passed_over(load):
    file = Fbx()
    corners = np.concatenate([np.where([0, 0, 1], ~PILLAR.triangles, PILLAR.triangles).ravel(), [0, ~1, ~2]])
    arrays = ("Vertices", PILLAR.vertices.ravel()), ("PolygonVertexIndex", corners)
    file.add("Geometry", "Mesh", model := file.add("Model", "Mesh", 0), (), *arrays)
    file.add("Geometry", "Line", model, (), ("Points", np.zeros(6)))
    assert_is_box(load("a.fbx", file.binary()))


def test_a_mesh_is_posed_by_its_blend_shapes_and_its_skin(load):
    file, rows = Fbx(), ("Indexes", np.arange(8))
    _, geometry = add_pillar(file, 0, {"Lcl Translation": (50, 50, 50)})
    shapes = file.add("Deformer", "BlendShape", geometry)
    channel = file.add("Deformer", "BlendShapeChannel", shapes, {"DeformPercent": 25.0})
    file.add("Geometry", "Shape", channel, (), rows, ("Vertices", np.tile([0.0, 0, 4], 8)))
    pulls = rows, ("Weights", np.ones(8)), ("Transform", moved((0, -1, 0)).T.ravel())
    cluster = file.add("Deformer", "Cluster", file.add("Deformer", "Skin", geometry), (), *pulls)
    file.connect(file.add("Model", "LimbNode", 0, {"Lcl Translation": (10, 1, 0)}), cluster)
    assert_is_box(load("a.fbx", file.binary()), (13, 0, 2), (14, 3, 3.5))


@pytest.mark.parametrize(
    ("look", "opacity"),
    [
        ({"Opacity": 0.25, "TransparencyFactor": 1.0}, 0.25),
        ({"TransparencyFactor": 1.0, "TransparentColor": (0.75, 0.75, 0.75)}, 0.25),
        ({"TransparencyFactor": 1.0, "TransparentColor": (0, 0, 0)}, 1),
        ({"Maya|transmission": 1.0}, 0),
        ({"3dsMax|Parameters|transparency": 0.75}, 0.25),
    ],
)
def test_each_face_takes_the_opacity_of_its_own_material(load, look, opacity):
    file = Fbx()
    model, _ = add_pillar(file, 0, (), ("LayerElementMaterial", 0, [("Materials", np.arange(12) // 10)]))
    file.add("Material", "", model)
    file.add("Material", "", model, look)
    surfaces = load("a.fbx", file.binary()).surfaces
    assert [(len(each.mesh.triangles), each.material.opacity) for each in surfaces] == [(10, 1), (2, opacity)]


@pytest.mark.parametrize("form", ["text", "binary"])
def test_an_embedded_texture_and_vertex_colours_are_read(load, form):
    file, rgba = Fbx(), np.column_stack([PILLAR.vertices / 4, np.ones(8)])
    layer = [
        ("MappingInformationType", "ByVertice"),
        ("ReferenceInformationType", "Direct"),
        ("Colors", rgba.ravel()),
    ]
    model, _ = add_pillar(file, 0, (), ("LayerElementColor", 0, layer))
    texture = file.add("Texture", "", file.add("Material", "", model), slot="DiffuseColor")
    file.add("Video", "Clip", texture, (), ("Content", b"a picture"))
    ((mesh, material, _, colours, _),) = load("a.fbx", getattr(file, form)()).surfaces
    assert material.texture == b"a picture"
    np.testing.assert_allclose(colours, mesh.vertices[mesh.triangles] / 4)


def test_point_lights_and_cameras_are_read_in_metres(load):
    file = Fbx(UnitScaleFactor=1.0)
    light = {
        "Color": (1, 0.5, 0),
        "Intensity": 200.0,
        "EnableFarAttenuation": True,
        "FarAttenuationEnd": 800.0,
    }
    file.add("NodeAttribute", "Light", add_pillar(file)[0], light)
    file.add("NodeAttribute", "Light", file.add("Model", "Light", 0), {"LightType": 1})
    lens = {"FocalLength": 12.7, "FilmWidth": 1.0, "FilmHeight": 3**-0.5}
    file.add("NodeAttribute", "Camera", file.add("Model", "Camera", 0), lens)
    lamp, sun, camera = load("a.fbx", file.binary()).nodes
    assert (lamp.light, sun.light) == (Light((1, 0.5, 0), 2, pytest.approx(8)), None)
    assert (*camera.camera, *camera.facing) == pytest.approx((90, 60, 1, 0, 0))


def test_a_file_that_would_be_misread_is_refused_with_the_cause(load):
    file = Fbx()
    model, _ = add_pillar(file)
    assert len(mesh_of(load("a.fbx", file.binary())).triangles) == 12
    with pytest.raises(Guard3DError, match="FBX 6 or older"):
        load("a.fbx", file.binary(6100))
    file.connect(model, model)
    with pytest.raises(Guard3DError, match="two parents, or is its own"):
        load("a.fbx", file.binary())
    file.connections.pop()
    file.add("Geometry", "NurbsSurface", model)
    with pytest.raises(Guard3DError, match="NURBS"):
        load("a.fbx", file.binary())


def test_too_many_triangles_are_refused_before_any_vertex_is_read(load):
    file = Fbx()
    corners = ("PolygonVertexIndex", np.tile(np.int32([0, 1, 2, -4]), 2_500_001))
    file.add("Geometry", "Mesh", file.add("Model", "Mesh", 0), (), corners)
    with pytest.raises(Guard3DError, match="5,000,002 triangles is over the limit"):
        load("a.fbx", file.binary())
