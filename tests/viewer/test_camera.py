import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from panda3d.core import Camera, NodePath, PerspectiveLens, Point2, Point3

from guard3d.draw.axes import PANDA3D, core_root
from guard3d.viewer.camera import OrbitCamera
from tests.support import box

SCENE = box((-14, 20), (0, 5), (-10, 10)).corners()


class Rig:
    def __init__(self, yaw=0, pitch=0):
        world = NodePath("world")
        self.root, self.node = core_root(world, PANDA3D), world.attach_new_node(Camera("", PerspectiveLens()))
        self.camera = OrbitCamera(self.node, self.root, np.zeros(3), SCENE)
        self.camera.orbit(yaw, pitch)

    def pixel(self, point, width, height):
        film = Point2()
        self.node.node().get_lens().project(self.node.get_relative_point(self.root, Point3(*point)), film)
        return (film.x + 1) / 2 * width, (film.y + 1) / 2 * height


@given(st.floats(-360, 360), st.floats(-90, 90), st.integers(900, 2000), st.integers(400, 900))
def test_the_scene_fills_the_space_that_the_panel_leaves(yaw, pitch, width, height):
    rig = Rig(yaw, pitch)
    rig.camera.zoom = 1
    rig.camera.update(np.zeros(3), width, height, covered=360)
    x, y = np.transpose([rig.pixel(corner, width, height) for corner in SCENE])
    assert x.min() > 0 and x.max() < width - 360 and y.min() > 0 and y.max() < height
    assert max(np.ptp(x) / (width - 360), np.ptp(y) / height) > 0.75


@given(
    st.floats(-360, 360),
    st.floats(0.01, 5),
    st.tuples(st.floats(-99, 99), st.floats(0, 9), st.floats(-99, 99)),
)
def test_the_player_is_never_out_of_the_picture(yaw, zoom, player):
    rig, player = Rig(yaw), np.array(player)
    rig.camera.update(player, 1280, 720, covered=360)
    rig.camera.zoom_by(zoom)
    rig.camera.update(player, 1280, 720, covered=360)
    x, y = rig.pixel(player, 1280, 720)
    assert 0 < x < 920 and 0 < y < 720
    assert (player - rig.camera.position) @ rig.camera.axes()[2] > 3


@pytest.mark.parametrize("yaw", [0, 70, 200])
def test_a_push_up_and_right_moves_up_and_right_on_screen(yaw):
    rig = Rig(yaw)
    rig.camera.update(np.zeros(3), 1000, 1000)
    start = rig.camera.focus
    for push in ((1, 0), (0, 1)):
        x, z = rig.camera.on_ground(*push)
        moved = np.subtract(rig.pixel(start + np.array([x, 0, z]), 1000, 1000), rig.pixel(start, 1000, 1000))
        assert moved / np.linalg.norm(moved) == pytest.approx(push, abs=1e-3)
