"""The same small game in each engine. Tests write points as (x, up, ahead); `at` and `plain` convert."""

from pathlib import Path

import numpy as np
import pytest
from panda3d.core import (
    CardMaker,
    ClockObject,
    CollisionBox,
    CollisionNode,
    Filename,
    NodePath,
    Point3,
    load_prc_file_data,
)

WALL = (5, 5.2), (0, 3), (-5, 5)
EAST = 1, 0, 0
# Panda3D's model cache ignores axes, so a model that Ursina has loaded would be wrong in every other game.
QUIET = "audio-library-name null\nmodel-cache-dir\n"


class Game:
    def __init__(self):
        self._made = []
        self._clock = ClockObject.get_global_clock()
        self._clock.mode = ClockObject.M_non_real_time
        if self.base.win is not None:
            self.base.win.active = False

    def guards(self, *arguments, **options):
        self._made.append(self.Guards(*arguments, **options))
        return self._made[-1]

    def floor(self):
        return self.box((-20, 20), (-0.2, 0), (-20, 20))

    def person(self, x, z, **options):
        """A box with its origin in its middle."""
        return self.box((x - 0.3, x + 0.3), (0, 1.8), (z - 0.3, z + 0.3), **options)

    def route(self, *points):
        return [self.at(*point) for point in points]

    def place(self, node):
        return self.plain(node.get_pos(self.root))

    def move(self, node, x, y, z):
        """By this much."""
        node.set_pos(self.root, node.get_pos(self.root) + Point3(*self.at(x, y, z)))

    def bounds(self, node):
        """The engine's own answer."""
        return np.array([self.plain(corner) for corner in node.get_tight_bounds(self.root)])

    def run(self, seconds, rate=60, each=lambda: None):
        self._clock.dt = 1 / rate
        for _ in range(round(seconds * rate)):
            each()
            self.base.task_mgr.step()

    def need_window(self):
        if self.base.win is None:
            pytest.skip("needs OpenGL with no display (on Debian: libegl1 and libgl1-mesa-dri)")

    def picture(self):
        """The next frame as rows of RGB, top first."""
        self.base.win.active = True
        self.run(2 / 60)
        texture = self.base.win.get_screenshot()
        self.base.win.active = False
        pixels = np.frombuffer(texture.get_ram_image_as("RGB"), np.uint8)
        return pixels.reshape(texture.get_y_size(), -1, 3)[::-1].astype(int)

    def clear(self):
        while self._made:
            self._made.pop().destroy()


class UrsinaGame(Game):
    name = "ursina"

    def __init__(self, has_opengl):
        load_prc_file_data("", QUIET)
        import ursina

        from guard3d.ursina import Guards

        ursina.application.asset_folder = Path.cwd()
        ursina.application.models_compressed_folder = Path.cwd() / "models_compressed"
        ursina.application.compressed_models_folder = Path.cwd() / "models_compressed"
        window_type = "offscreen" if has_opengl else "none"
        self.base = ursina.Ursina(
            window_type=window_type, development_mode=False, fullscreen=False, size=(800, 600)
        )
        self.ursina, self.Guards, self.root = ursina, Guards, ursina.scene
        self.camera = ursina.camera
        self._own = list(ursina.scene.entities)
        super().__init__()

    def at(self, x, y, z):
        return x, y, z

    def plain(self, point):
        return np.array(point, float)

    def group(self):
        return self.ursina.Entity()

    def box(self, x, y, z, collider=False, visible=True, parent=None):
        low, high = np.array([x, y, z], float).T
        return self.ursina.Entity(
            parent=parent or self.root,
            model="cube",
            position=tuple((low + high) / 2),
            scale=tuple(high - low),
            collider="box" if collider else None,
            visible=visible,
        )

    def load(self, path):
        return self.ursina.Entity(model=path.name)

    def destroy(self, node):
        self.ursina.destroy(node)

    def enable(self, node, enabled):
        node.enabled = enabled

    def clear(self):
        super().clear()
        self.ursina.application.paused, self.ursina.application.time_scale = False, 1
        self.camera.parent, self.camera.position, self.camera.rotation = self.root, (0, 0, -20), (0, 0, 0)
        for entity in [e for e in self.root.entities if e and not any(e is own for own in self._own)]:
            self.ursina.destroy(entity)
        for node in self.root.get_children():
            if node != self.camera and node not in self._own:
                node.detach_node()


class PandaGame(Game):
    name = "panda3d"

    def __init__(self, has_opengl):
        load_prc_file_data("", QUIET + "win-size 800 600")
        from direct.showbase.ShowBase import ShowBase

        from guard3d.panda3d import Guards

        self.base = ShowBase(windowType="offscreen" if has_opengl else "none")
        self.Guards, self.root, self.camera = Guards, self.base.render, self.base.camera
        self._cube = NodePath("cube")
        card = CardMaker("side")
        card.set_frame(-0.5, 0.5, -0.5, 0.5)
        for turn in (0, 0, 0), (90, 0, 0), (180, 0, 0), (270, 0, 0), (0, 90, 0), (0, -90, 0):
            side = self._cube.attach_new_node(card.generate())
            side.set_hpr(turn)
            side.set_y(side, -0.5)
        self._cube.flatten_strong()
        super().__init__()

    def at(self, x, y, z):
        return x, z, y

    def plain(self, point):
        return np.array(point, float)[..., [0, 2, 1]]

    def group(self):
        return self.root.attach_new_node("group")

    def box(self, x, y, z, collider=False, visible=True, parent=None):
        low, high = np.array([x, z, y], float).T
        box = self._cube.copy_to(parent or self.root)
        box.set_pos(*(low + high) / 2)
        box.set_scale(*high - low)
        if collider:
            box.attach_new_node(CollisionNode("collider")).node().add_solid(CollisionBox(0, 0.5, 0.5, 0.5))
        if not visible:
            box.hide()
        return box

    def load(self, path):
        model = self.base.loader.load_model(Filename.from_os_specific(str(path.resolve())))
        model.reparent_to(self.root)
        return model

    def destroy(self, node):
        node.remove_node()

    def enable(self, node, enabled):
        (node.unstash if enabled else node.stash)()

    def clear(self):
        super().clear()
        self.root.node().remove_all_children()
        if self.camera is not None:
            self.camera.reparent_to(self.root)
            self.camera.clear_transform()


def near(value, expected, within=1e-3):
    """For `assert`, which says nothing of its values in an engine's process."""
    np.testing.assert_allclose(np.array(value, float), expected, atol=within, rtol=0)
    return True
