"""Cones and marks in a scene graph, with no window."""

import numpy as np
import pytest
from panda3d.core import Camera, NodePath, PerspectiveLens, Point3

from guard3d import Frame
from guard3d.decide.brains import CIVILIAN, STEALTH
from guard3d.draw.axes import PANDA3D, URSINA, core_root
from guard3d.draw.cone_shapes import Vertex
from guard3d.draw.cones import Cones
from guard3d.draw.geoms import COLOURED
from guard3d.draw.marks import Marks
from guard3d.draw.overlays import Overlays
from guard3d.draw.palette import state_colour, state_mark
from guard3d.geometry.mesh import join
from guard3d.level.level import Level
from guard3d.world.world import World
from tests.support import FLOOR, box


def drawn(cones, world, most=32):
    cones.update(Frame(world), world.targets[0].position if world.targets else np.zeros(3), most)
    data = cones.node.node().get_geom(0).get_vertex_data()
    return np.frombuffer(data.get_array(0).get_handle().get_data(), Vertex.dtype)


def reach(cones, world):
    return drawn(cones, world)["vertex"][:, 0].max()


@pytest.fixture
def world():
    world = World(Level.from_boxes([FLOOR]))
    world.add_guard([(0, 0, 0)], facing=(1, 0, 0), field_of_view=40)
    return world


def test_cones_follow_live_edits_doors_and_moved_boxes(world):
    cones = Cones(NodePath("root"))
    assert reach(cones, world) == pytest.approx(12, abs=0.02)
    world.guards[0].sight_range = 9
    assert reach(cones, world) == pytest.approx(9, abs=0.02)
    door = world.level.add_door((5, 0, -5), (5.2, 3, 5))
    assert reach(cones, world) == pytest.approx(5)
    door.open()
    assert reach(cones, world) == pytest.approx(9, abs=0.02)
    hedge = world.level.add_box((3, 0, -5), (4, 3, 5), material="foliage")
    assert reach(cones, world) == pytest.approx(3)
    hedge.move_to((6.5, 1.5, 0))
    assert reach(cones, world) == pytest.approx(6)
    world.level.replace_triangles(join([FLOOR.mesh(), box((2, 3), (0, 9), (-5, 5)).mesh()]))
    assert reach(cones, world) == pytest.approx(2)
    world.guards[0].remove()
    assert len(drawn(cones, world)) == 0


def test_a_cone_takes_the_colour_of_its_state(world):
    cones = Cones(NodePath("root"))
    assert drawn(cones, world)["color"][0, :3] == pytest.approx(state_colour("patrol"))
    world.add_target((8, 0, 0))
    world.step()
    assert drawn(cones, world)["color"][0, :3] == pytest.approx(state_colour("chase"))


def test_a_camera_has_a_cone_until_it_is_off_and_a_guard_until_it_is_down(world):
    cones, camera = Cones(NodePath("root")), world.add_camera((0, 3, 0), (-1, -0.5, 0), sight_range=8)
    assert drawn(cones, world)["vertex"][:, 0].min() == pytest.approx(-np.sqrt(8**2 - 3**2), abs=0.02)
    world.guards[0].knock_out()
    assert reach(cones, world) < 1
    camera.on = False
    assert len(drawn(cones, world)) == 0


def test_a_cone_follows_the_gaze_and_not_the_body(world):
    guard = world.guards[0]
    guard.head_turn = 80
    guard.look_at((5, 1.6, 8))
    world.run(1)
    x, _, z = drawn(Cones(NodePath("root")), world)["vertex"].T
    assert guard.facing[0] > 0.99 and (z[x > 1] > 0.7 * x[x > 1]).all()


def test_in_a_crowd_the_guards_nearest_the_player_have_cones(world):
    world.add_guards([[(x, 0, 15)] for x in range(-15, 16)], sight_range=0.4)
    world.add_target((-15, 0, 16))
    points = drawn(Cones(NodePath("root")), world, most=3)["vertex"]
    assert set(points[:, 0].round()) == {-15, -14, -13}


def test_wall_tops_can_be_left_bare_but_not_a_crate_or_a_walk_with_a_way_up():
    wall, crate, walk = (
        box((6, 8), (0, 2), (-6, -3)),
        box((5, 7), (0, 1), (-1, 1)),
        box((6, 8), (0, 2), (3, 6)),
    )
    world = World(Level.from_boxes([FLOOR, wall, crate, walk]))
    world.level.add_link((5.5, 0, 4), (7, 2, 4))
    world.add_guard([(0, 0, 0)], facing=(1, 0, 0), field_of_view=120)
    for wall_tops, sides in ((True, {-1, 0, 1}), (False, {0, 1})):
        cones = Cones(NodePath("root"))
        cones.paints_wall_tops = wall_tops
        points = drawn(cones, world)["vertex"]
        assert set(np.sign((points[points[:, 1] > 0.5, 2] / 5).round())) == sides


def test_a_mark_names_the_state_of_a_guard_that_is_not_calm(world):
    scene = NodePath("scene")
    camera = scene.attach_new_node(Camera("camera", PerspectiveLens()))
    camera.set_y(-20)
    marks = Marks(core_root(scene, PANDA3D), camera)

    def words():
        marks.update(Frame(world), np.zeros(3))
        return [text.node().text for text in scene.find_all_matches("**/+TextNode") if not text.is_hidden()]

    assert words() == []
    world.add_target((8, 0, 0))
    world.step()
    assert sorted(words()) == ["!", "chase"]
    world.guards[0].knock_out()
    assert sorted(words()) == ["down", "z"]
    world.guards[0].hidden = True
    world.add_guard([(5, 0, 5)], brain=CIVILIAN)
    world.add_camera((4, 2, 0), (1, -0.2, 0), notice_time=0)
    world.run(0.5)
    assert sorted(words()) == ["!!", "alarm"]


@pytest.mark.parametrize("name", ["leads", "touch", "clues", "zones", "cameras"])
def test_an_overlay_is_drawn_where_its_subject_is(world, name):
    world.add_clue((-5, 0, 0))
    world.add_camera((0, 3, -9), (0, -0.5, 1), pan=60)
    world.level.add_zone((10, 0, 10), (12, 3, 12))
    world.guards[0].alert((0, 0, 8), 0.5)
    world.step()
    (overlays := Overlays(world, NodePath("root"), [name])).update()
    shapes = [each.node().get_geom(0) for each in overlays.node.find_all_matches("**/+GeomNode")]
    data = b"".join(each.get_vertex_data().get_array(0).get_handle().get_data() for each in shapes)
    middle = np.frombuffer(data, COLOURED)["vertex"].mean(axis=0)[::2]
    places = {"leads": (0, 4), "touch": (0, 0), "clues": (-5, 0), "zones": (11, 11), "cameras": (0, -8)}
    assert middle == pytest.approx(places[name], abs=0.3)


def test_states_differ_by_mark_as_well_as_by_colour():
    names = [*(state.name for state in STEALTH.states), "stunned"]
    assert len(set(map(state_mark, names))) == len(set(map(state_colour, names))) == len(names)


@pytest.mark.parametrize(("axes", "in_engine"), [(URSINA, (1, 2, -3)), (PANDA3D, (1, -3, 2))])
def test_the_root_node_and_the_conversions_agree(axes, in_engine):
    scene = NodePath("scene")
    assert tuple(scene.get_relative_point(core_root(scene, axes), Point3(1, 2, 3))) == pytest.approx(
        in_engine
    )
    assert tuple(axes.from_core((1, 2, 3))) == in_engine
    assert axes.to_core([in_engine]).tolist() == [[1, 2, 3]]
