"""A world and a scene being edited, for the inspector's tests."""

from guard3d import Level, World, load_scene
from guard3d.inspector.editor import Editor
from guard3d.scene.document import SceneDocument
from tests.support import FLOOR, box


def own_world():
    """A wall stands between the north guard and the player."""
    world = World(Level.from_boxes([FLOOR, box((3, 3.3), (0, 3), (-2, 2))]))
    world.add_guard([(-4, 0, 0), (-4, 0, 6)], facing=(1, 0, 0), name="north")
    world.add_guard([(6, 0, -6)], name="south")
    world.add_target((6, 0, 0), name="player")
    return world


class Designer:
    """A scene that is being played and edited, as the demo has it."""

    def __init__(self, path, recorder=None):
        self.document, self.recorder, self.builds = SceneDocument(load_scene(path), self._reload), recorder, 0
        self.game = self.document.scene.build_game()
        self.editor = Editor(self.game.world, self.game.apply, document=self.document)
        self.document.poll()

    def _reload(self, scene):
        self.game, self.builds = scene.build_game(), self.builds + 1
        if self.recorder is not None:
            self.recorder.follow(self.game)
        self.editor.set_world(self.game.world, self.game.apply)

    def first(self, kind):
        return self.editor.items(kind)[0]

    def save(self):
        self.document.save()
        assert not self.editor.changes
        return self.document.scene.path.read_bytes().decode()
