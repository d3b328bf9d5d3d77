import numpy as np
import pytest

from guard3d import Guard3DError
from guard3d.formats import Light
from tests.formats.expected import PILLAR, assert_is_box, plan_areas
from tests.formats.scenes import collada, collada_faces, collada_geometry, collada_look, collada_source, words

FACES = collada_faces("g", f"<p>{words(PILLAR.triangles)}</p>", count=12)
GEOMETRY = collada_geometry("g", PILLAR.vertices, FACES)
SHOWN = '<instance_geometry url="#g"/>'
PLAIN = collada(f"<node>{SHOWN}</node>", geometries=GEOMETRY)
SAVED = {
    "loose edges": PLAIN.replace(b"</mesh>", collada_faces("g", "<p>0 1</p>", "lines").encode() + b"</mesh>"),
    "only edges too": collada(
        f'<node>{SHOWN}<instance_geometry url="#e"/></node>',
        geometries=GEOMETRY
        + collada_geometry("e", [(9, 9, 9)], collada_faces("e", "<p>0 0 0</p>", "linestrips")),
    ),
    "decimal commas": PLAIN.replace(b"2.5", b"2,5"),
    "number forms": PLAIN.replace(b"2.5", b"+.25E1").replace(b"3.0", b"3."),
    "utf-16": PLAIN.decode().replace("utf-8", "utf-16").encode("utf-16"),
    "version 1.5": PLAIN.replace(b"2005/11", b"2008/03"),
    "a node named as its geometry": PLAIN.replace(b"<node>", b'<node id="g">'),
    "an instanced node": collada(
        '<node><instance_node url="#a%20part"/></node>',
        geometries=GEOMETRY,
        nodes=f'<node id="a part">{SHOWN}</node>',
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(load, name):
    assert_is_box(load("a.dae", SAVED[name]))


@pytest.mark.parametrize(
    "steps",
    [
        "<translate>10 0 0</translate><rotate>0 2 0 90</rotate><scale>1 2 -1</scale>",
        "<matrix>0 0 -1 10  0 2 0 0  -1 0 0 0  0 0 0 1</matrix>",
        "<lookat>10 0 0  5 0 0  0 1 0</lookat><skew>0 1 0 0 0 1 0</skew><scale>1 2 -1</scale>",
    ],
)
def test_a_nodes_steps_apply_last_first(load, steps):
    assert_is_box(
        load("a.dae", collada(f"<node>{steps}{SHOWN}</node>", geometries=GEOMETRY)), (7.5, 0, -4), (9, 6, -3)
    )


def test_x_may_be_up(load):
    file = collada(f"<node>{SHOWN}</node>", "<up_axis>X_UP</up_axis>", geometries=GEOMETRY)
    assert_is_box(load("a.dae", file), (-3, 3, 1), (0, 4, 2.5))


@pytest.mark.parametrize(
    ("kind", "body", "area"),
    [
        ("polygons", "<p>0 1 2 3</p><p>4 5 6</p>", 16 + 2),
        ("polygons", "<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph><p>4 5 6</p>", 12 + 2),
        ("trifans", "<p>0 1 2 3</p><p>4 5 6 7</p>", 16 + 4),
        ("tristrips", "<p>0 1 3 2</p><p>4 5 7 6</p>", 16 + 4),
    ],
)
def test_every_kind_of_face_is_read(load, kind, body, area):
    points = [(x, 0, z) for size in (2, 1) for x, z in np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)]) * size]
    geometry = collada_geometry("g", points, collada_faces("g", body, kind, 2))
    assert plan_areas(load("a.dae", collada(f"<node>{SHOWN}</node>", geometries=geometry))) == (area, 0)


@pytest.mark.parametrize(
    ("mode", "colour", "amount", "opacity"),
    [
        ("A_ONE", "<color>0 0 0 1</color>", 0.25, 0.25),
        ("A_ZERO", "<color>0 0 0 1</color>", 0.25, 0.75),
        ("RGB_ZERO", "<color>0.5 0.5 0.5 1</color>", 1, 0.5),
        ("RGB_ZERO", "<color>0 0 0 1</color>", 1, 1),
        ("RGB_ONE", "<color>0.25 0.25 0.25 1</color>", 1, 0.25),
        ("A_ONE", '<texture texture="leaves"/>', 1, 1),
        ("RGB_ZERO", '<texture texture="leaves"/>', 1, 1),
    ],
)
def test_opacity_is_read_in_each_mode(load, mode, colour, amount, opacity):
    shader = f'<transparent opaque="{mode}">{colour}</transparent>'
    shader += f"<transparency><float>{amount}</float></transparency>"
    effect, material, binding = collada_look("a", shader)
    node = f'<node><instance_geometry url="#g">{binding}</instance_geometry></node>'
    model = load("a.dae", collada(node, geometries=GEOMETRY, effects=effect, materials=material))
    assert model.surfaces[0].material.opacity == opacity


def test_a_texture_is_found_through_its_sampler(load, tmp_path):
    (tmp_path / "red brick.png").touch()
    parameters = (
        '<newparam sid="surface"><surface><init_from>i</init_from></surface></newparam>'
        '<newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>'
    )
    effect, material, binding = collada_look(
        "a", '<diffuse><texture texture="sampler"/></diffuse>', parameters
    )
    image = '<image id="i"><init_from>file:///C:/Users/artist/red%20brick.png</init_from></image>'
    node = f'<node><instance_geometry url="#g">{binding}</instance_geometry></node>'
    model = load(
        "a.dae", collada(node, geometries=GEOMETRY, effects=effect, materials=material, images=image)
    )
    assert model.surfaces[0].material.texture == (tmp_path / "red brick.png").resolve()


@pytest.mark.parametrize(("tool", "x"), [("Maya", 10), ("Blender 3.4", 60)])
def test_a_mesh_is_posed_by_its_morph_and_its_skin(load, tool, x):
    """Blender writes the bind shape from the mesh's node, and not from the world."""
    unbind, shape = np.eye(4), np.eye(4)
    unbind[1, 3], shape[1, 3] = -1, 7
    controllers = f"""
    <controller id="morph"><morph source="#g">
      <source id="shapes"><IDREF_array>moved</IDREF_array></source>{collada_source("shares", [0.25])}
      <targets><input semantic="MORPH_TARGET" source="#shapes"/>
        <input semantic="MORPH_WEIGHT" source="#shares"/></targets></morph></controller>
    <controller id="skin"><skin source="#morph"><bind_shape_matrix>{words(shape)}</bind_shape_matrix>
      <source id="names"><Name_array>root</Name_array></source>
      {collada_source("unbind", [unbind])}{collada_source("weights", [1])}
      <joints><input semantic="JOINT" source="#names"/>
        <input semantic="INV_BIND_MATRIX" source="#unbind"/></joints>
      <vertex_weights><input semantic="JOINT" source="#names" offset="0"/>
        <input semantic="WEIGHT" source="#weights" offset="1"/><vcount>{"1 " * 8}</vcount><v>{"0 0 " * 8}</v>
      </vertex_weights></skin></controller>"""
    nodes = """
    <node><translate>50 0 0</translate>
      <instance_controller url="#skin"><skeleton>#bone</skeleton></instance_controller></node>
    <node id="bone" sid="root"><translate>10 1 0</translate></node><node id="another rig" sid="root"/>"""
    geometries = GEOMETRY + collada_geometry("moved", PILLAR.vertices + np.array([0, 0, 4]), "")
    asset = f"<contributor><authoring_tool>{tool}</authoring_tool></contributor>"
    model = load("a.dae", collada(nodes, asset, geometries=geometries, controllers=controllers))
    assert_is_box(model, (x + 3, 7, 2), (x + 4, 10, 3.5))


def test_point_lights_and_cameras_are_read(load):
    light = '<light id="l"><technique_common><point><color>10 5 0</color></point></technique_common></light>'
    lens = f"<perspective><xfov>90</xfov><aspect_ratio>{3**0.5}</aspect_ratio></perspective>"
    node = f'<node>{SHOWN}<instance_light url="#l"/><instance_camera url="#c"/></node>'
    (node,) = load(
        "a.dae", collada(node, geometries=GEOMETRY, lights=light, cameras=f'<camera id="c">{lens}</camera>')
    ).nodes
    assert node.light == Light((1, 0.5, 0), 10)
    assert (*node.camera, *node.facing) == pytest.approx((90, 60, 0, 0, -1))


DOUBLING = "".join(
    f'<node id="n{n}">' + f'<instance_node url="#n{n + 1}"/>' * 2 + "</node>" for n in range(40)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN.replace(b'url="#g"', b'url="../other.dae#g"'), "in another file, '../other.dae'"),
        (PLAIN.replace(b'url="#g"', b'url="#gone"'), "'gone' is missing"),
        (PLAIN.replace(b'count="12"', b'count="11"'), "damaged"),
        (PLAIN.replace(b'count="12"', b'count="6000000"'), "6,000,000 triangles is over the limit"),
        (PLAIN.replace(b"<node>", b"<node><skew>45 1 0 0 0 1 0</skew>"), "skew"),
        (collada('<node id="n"><instance_node url="#n"/></node>'), "not a valid"),
        (collada(f'{DOUBLING}<node id="n40"/>'), "500,000 nodes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_would_be_misread_is_refused_with_the_cause(load, content, message):
    with pytest.raises(Guard3DError, match=message):
        load("a.dae", content)
