"""Keep away from the panda in a plain Panda3D game: the arrow keys move, and F1 hides the inspector."""

from direct.actor.Actor import Actor
from direct.showbase.ShowBase import ShowBase
from panda3d.core import KeyboardButton, Vec3

from guard3d.panda3d import Guards

START = (0, -8, 0.5)

base = ShowBase()
base.disable_mouse()
base.camera.set_pos(6, -32, 30)
base.camera.look_at(6, -1, 0)
level = base.render.attach_new_node("level")


def block(corner, size, shade):
    box = base.loader.load_model("models/box")
    box.reparent_to(level)
    box.set_pos_hpr_scale(corner, (0, 0, 0), size)
    box.set_texture_off(1)
    box.set_color(shade, shade, shade, 1)


block((-10, -10, -0.2), (20, 20, 0.2), 0.3)
block((-5, -2, 0), (7, 0.4, 2.5), 0.8)
block((4, 5, 0), (2, 2, 2), 0.6)

player = base.loader.load_model("models/smiley")
player.reparent_to(base.render)
player.set_pos_hpr_scale(START, (0, 0, 0), 0.5)
panda = Actor("models/panda", {"stroll": "models/panda-walk"})
panda.set_scale(0.2)

guards = Guards(level=level, target=player)
guards.add(panda, route=[(-7, 2, 0), (7, 2, 0), (7, -5, 0)], animations={"walk": "stroll"})
guards.on("attack", lambda event: player.set_pos(START))
guards.show_inspector(toggle_key="f1")


def walk(task):
    is_down = base.mouseWatcherNode.is_button_down
    across = is_down(KeyboardButton.right()) - is_down(KeyboardButton.left())
    ahead = is_down(KeyboardButton.up()) - is_down(KeyboardButton.down())
    step = Vec3(across, ahead, 0).normalized() * 4.5 * min(base.clock.dt, 0.05)
    player.set_pos(guards.snap(player.get_pos() + step) + Vec3(0, 0, 0.5))
    return task.cont


base.task_mgr.add(walk)
base.run()
