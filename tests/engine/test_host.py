"""What guard3d leaves alone in the game that it is put into. Each test starts a game of its own."""

import pytest

from tests.windows import need_opengl, run_script

GAMES = {
    "ursina": """
from ursina import Entity, Ursina, application, camera, input_handler, mouse, scene, window
base = Ursina(window_type=WINDOW, development_mode=False, fullscreen=False, size=(800, 600))
ground, walls = Entity(model="plane", scale=40), [Entity(model="cube", position=(0, 1, 8), scale=2)]
player, model = Entity(model="cube", position=(0, 0.5, 5)), lambda: Entity(model="cube")
route = [(-6, 0, 4), (6, 0, 4)]
def own_settings():
    plain = {k: v for k, v in vars(application).items() if isinstance(v, bool | int | float | str)}
    return plain, dict(input_handler.rebinds), mouse.locked, mouse.visible, window.color
""",
    "panda3d": """
from direct.showbase.ShowBase import ShowBase
base = ShowBase(windowType=WINDOW)
def model():
    return base.loader.load_model("models/box", noCache=True)
ground, walls, player = model().copy_to(base.render), [], model().copy_to(base.render)
ground.set_pos_hpr_scale((-20, -20, -1), 0, (40, 40, 1))
player.set_pos(0, 5, 0)
route = [(-6, 4, 0), (6, 4, 0)]
def own_settings():
    return ()
""",
}

PLAY = """
import json, os, random, sys
import numpy
from panda3d.core import ClockObject, ConfigPageManager, get_model_path
{game}
def settings():
    pages = ConfigPageManager.get_global_ptr()
    pages = [pages.get_explicit_page(number) for number in range(pages.get_num_explicit_pages())]
    return repr([
        [page.get_string_value(n) for page in pages for n in range(page.get_num_declarations())],
        str(get_model_path()), sorted(base.messenger.get_events()), own_settings(),
        [(audio.get_active(), audio.get_volume()) for audio in (base.musicManager, *base.sfxManagerList)],
        base.render.get_state(), base.cam and (base.cam.get_net_transform(), base.cam.node().get_lens().fov),
        random.getstate(), numpy.random.get_state()[1].tolist(), numpy.geterr(), os.getcwd(), sys.path,
    ])
clock = ClockObject.get_global_clock()
clock.mode = ClockObject.M_non_real_time
clock.dt = 0.2
base.task_mgr.step()
before, blows = settings(), []

from guard3d.{engine} import Guards
guards = Guards(level=[ground, *walls], target=player)
sentry = guards.add(model(), route=route, field_of_view=90)
guards.on("attack", lambda event: blows.append(player))
guards.show_inspector()

for _ in range(15):
    base.task_mgr.step()
print(json.dumps([before, settings(), len(blows)]))
"""


@pytest.mark.parametrize(
    ("engine", "window"), [("ursina", "offscreen"), ("ursina", "none"), ("panda3d", "offscreen")]
)
def test_the_five_lines_work_and_change_no_setting_key_or_file(engine, window, tmp_path):
    if window != "none":
        need_opengl()
    script = PLAY.format(engine=engine, game=GAMES[engine].replace("WINDOW", repr(window)))
    before, after, blows = run_script(script, cwd=tmp_path)
    assert blows > 0
    assert after == before
    assert list(tmp_path.iterdir()) == []


def test_guards_before_a_game_is_refused():
    said = run_script("""
        import json
        from guard3d import Guard3DError
        from guard3d.panda3d import Guards
        try:
            Guards([])
        except Guard3DError as error:
            print(json.dumps(str(error)))
    """)
    assert "make a ShowBase" in said
