"""A recorded game or a replay in a window, answering questions about itself."""

import sys

from guard3d.recording.recorder import Recorder
from guard3d.recording.recording import load_recording
from guard3d.scene.loading import load_scene
from guard3d.viewer.play import Demo
from guard3d.viewer.replay import Replay
from tests.windows import answer_questions

SIZE = 900, 560

if sys.argv[1] == "play":
    with Recorder(sys.argv[3]) as recorder:
        demo = Demo(load_scene(sys.argv[2]), SIZE, recorder=recorder)
        answer_questions(demo.app, {"demo": demo})
        demo.run()
else:
    replay = Replay(load_recording(sys.argv[2]), SIZE)
    answer_questions(replay.app, {"replay": replay})
    replay.run()
