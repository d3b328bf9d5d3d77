from tests.windows import open_window


def test_the_window_grows_with_the_display_s_scaling_as_far_as_the_screen_has_room():
    script = """
from panda3d.core import load_prc_file_data
from guard3d.viewer.window import open_app
from tests.windows import answer_questions

load_prc_file_data("", "display-zoom 2")
answer_questions(app := open_app("scaled", None, False), {"app": app})
while True:
    app.step()
"""
    with open_window("-c", script) as window:  # on a screen of 1600 x 1000
        window.wait_until("tuple(app.win.size) == (1440, 810)")
