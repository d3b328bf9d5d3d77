"""A small game to hold an inspector, run in a process of its own: host.py ENGINE WINDOW_TYPE [SCENE].

With no scene it stands for a user's own game; the engine "demo" is `guard3d play`. `heard` lists the input
that reached it, `texts` holds what the inspector has shown, and `place` finds a widget on the screen.
"""

import sys

from imgui_bundle import imgui
from panda3d.core import load_prc_file_data

from guard3d import load_scene
from guard3d.draw.axes import PANDA3D, URSINA, core_root
from guard3d.inspector.clock import Clock
from guard3d.inspector.inspector import Inspector
from guard3d.scene.document import SceneDocument
from tests.inspector.support import own_world
from tests.windows import answer_questions

SIZE = (1280, 720)
WIDGETS = "button slider_float slider_int input_text_with_hint checkbox begin_tab_item begin_combo selectable"


class Host:
    def __init__(self, engine, window_type, scene=None, **options):
        self.heard, self.texts, self._places = [], set(), {}
        self._watch_widgets()
        if engine == "demo":
            from guard3d.viewer.play import Demo

            self.demo = Demo(load_scene(scene), size=SIZE)
            self.base, self.inspector, self.demo.guards.paused = self.demo.app, self.demo.inspector, True
            return
        load_prc_file_data("", f"audio-library-name null\nwin-size {SIZE[0]} {SIZE[1]}\nsync-video false")
        if window_type == "offscreen" and sys.platform == "linux":
            load_prc_file_data("", "load-display p3headlessgl")
        self.base, axes = self._open(engine, window_type)
        self.root = core_root(self.base.render, axes)
        self.clock = Clock()
        self.clock.paused = True
        self.document = scene and SceneDocument(load_scene(scene))
        self.world = self.document.scene.build_world() if scene else own_world()
        self.inspector = Inspector(
            self.base, self.world, self.root, self.clock, None, self.document, **options
        )
        if scene:
            self.document.on_reload = self._reload
        self.base.task_mgr.add(self._update, "host")

    def place(self, label, along=0.5):
        """A pixel in the widget that was last drawn with this in its label."""
        (left, top), (right, bottom) = next(
            rect for name, rect in reversed(self._places.items()) if name.endswith(label)
        )
        return left + (right - left) * along, (top + bottom) / 2

    def pixel(self, point):
        return self.inspector.viewpoint.project([point])[0].tolist()

    def frames(self, count=3):
        for _ in range(count):
            self.base.task_mgr.step()

    def _open(self, engine, window_type):
        if engine == "ursina":
            import ursina

            base = ursina.Ursina(
                window_type=window_type, size=SIZE, development_mode=False, fullscreen=False, borderless=False
            )
            ursina.Entity(input=self.heard.append, text_input=self.heard.append)
            ursina.camera.position, ursina.camera.rotation_x = (5, 42, -30), 55
            return base, URSINA
        from direct.showbase.ShowBase import ShowBase

        base = ShowBase(windowType=window_type)
        base.disable_mouse()
        base.camera.set_pos_hpr(5, -30, 42, 0, -55, 0)
        for name in ("mouse1", "wheel_down", "w", "w-up", "raw-w", "7", "raw-7", "enter", "control-z", "f1"):
            base.accept(name, self.heard.append, [name])
        return base, PANDA3D

    def _update(self, task):
        for _ in range(self.clock.ticks_for(1 / 60, self.world.dt)):
            self.inspector.log(self.world.step())
        self.inspector.update()
        return task.cont

    def _reload(self, scene):
        self.world = scene.build_world()
        self.inspector.set_world(self.world)

    def _watch_widgets(self):
        def placed(widget):
            def call(label, *arguments, **options):
                result = widget(label, *arguments, **options)
                self._places.pop(label, None)
                self._places[label] = tuple(imgui.get_item_rect_min()), tuple(imgui.get_item_rect_max())
                return result

            return call

        def noted(show):
            return lambda *arguments: self.texts.add(arguments[-1]) or show(*arguments)

        for name in WIDGETS.split():
            setattr(imgui, name, placed(getattr(imgui, name)))
        for name in ("text_colored", "text_unformatted"):
            setattr(imgui, name, noted(getattr(imgui, name)))


if __name__ == "__main__":
    host = Host(*sys.argv[1:])
    names = {"host": host, "inspector": host.inspector, "editor": host.inspector.editor}
    answer_questions(host.base, names)
    getattr(host, "demo", host.base).run()
