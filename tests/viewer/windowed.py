"""The demo in a window, answering questions about itself."""

import sys

from guard3d.scene.loading import load_scene
from guard3d.viewer.play import Demo
from tests.windows import answer_questions

demo = Demo(load_scene(sys.argv[1]), size=(900, 560))
answer_questions(demo.app, {"demo": demo})
demo.run()
demo.guards.destroy()
