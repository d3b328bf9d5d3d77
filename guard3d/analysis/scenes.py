"""The scenes that an analysis is asked about."""

from collections.abc import Iterable

from guard3d.formats.files import FilePath
from guard3d.scene.loading import load_scene
from guard3d.scene.scene import Scene
from guard3d.world.edits import Edit, StartingLevel
from guard3d.world.world import World


def as_scene(scene: Scene | FilePath) -> Scene:
    return scene if isinstance(scene, Scene) else load_scene(scene)


class EditedScene(Scene):
    """A scene that starts with some edits already made, as a game does after a restart."""

    def __init__(self, scene: Scene, edits: Iterable[Edit]) -> None:
        vars(self).update(vars(scene))
        self._unedited, self._edits = scene, tuple(edits)

    def build_world(self) -> World:
        world = self._unedited.build_world()
        level_at_start = StartingLevel(world.level)
        for edit in self._edits:
            level_at_start.follow(edit, edit.apply(world))
        level_at_start.restore()
        world.restart()
        return world
