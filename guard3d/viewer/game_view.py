"""A game on screen: level, figures and camera. It reads frames, so it shows a live game or a recorded one."""

from itertools import islice, product
from typing import Any

import numpy as np
from panda3d.core import TextFont

from guard3d import Frame, Scene
from guard3d.arrays import Points
from guard3d.draw.axes import URSINA
from guard3d.draw.debug_draw import line_width
from guard3d.draw.seen_floor import drawing_origin
from guard3d.engine.frame_loop import FrameLoop
from guard3d.game.state import GameState
from guard3d.level.parts import AddedMesh
from guard3d.scene.geometry import Piece
from guard3d.viewer.camera import OrbitCamera
from guard3d.viewer.characters import Characters
from guard3d.viewer.cutaway import HEADROOM, Cutaway
from guard3d.viewer.level_mesh import LevelMesh
from guard3d.viewer.lightmap import is_night
from guard3d.viewer.props import Props
from guard3d.viewer.shaders import shader

DAY_SKY, NIGHT_SKY = (0.115, 0.14, 0.19, 1), (0.035, 0.04, 0.07, 1)
MOST_FRAMED = 10_000  # vertices; a level with more is framed by its bounds
SURROUNDINGS = 15.0  # metres of level that are framed round the routes


class GameView:
    """`frame` is the scene as it was built. The loop draws the cones and marks, in this view's style."""

    def __init__(self, base: Any, loop: FrameLoop, scene: Scene, frame: Frame, font: TextFont) -> None:
        self._base, self._loop, self.level = base, loop, frame.level
        origin = drawing_origin(self.level)
        loop.root.set_pos(*URSINA.from_core(-origin))
        self.node = loop.root.attach_new_node("game")
        self.node.set_pos(*origin)
        self._pieces, self._origin = scene.pieces(), origin
        self._level_node = self.node.attach_new_node("level")
        self._draw_level(frame)
        self._props = Props(scene, self.level, self.node, origin)
        self._characters = Characters(self.node, origin)
        self.cutaway = Cutaway(self.level, loop.root, origin)
        framed = _framed_points(scene, frame)
        self.camera = OrbitCamera(base.cam, self.node, origin, framed)
        self.subject = framed.mean(axis=0)  # what the camera keeps in view: the player, if there is one
        self.player_facing = None if scene.spec.player is None else scene.spec.player.facing
        self._level_version = -1

        loop.cones.paints_wall_tops, loop.marks.font = False, font
        loop.cones.node.set_shader(shader("cones"), 2)
        loop.cones.node.reparent_to(loop.root)  # last, so that it is drawn over glass and rings
        loop.show_cones()
        loop.show_marks()

    def update(
        self, frame: Frame, game: GameState, dt: float, covered: int = 0, real_dt: float = 1.0
    ) -> None:
        """Draw `dt` simulated seconds after the last update. Doors and the cutaway run on `real_dt`.

        `covered` is the width in pixels that a panel takes at the right.
        """
        level = frame.level
        if level.version != self._level_version:
            self._level_version = level.version
            if self._added != list(level.specs_of(AddedMesh).values()):
                self._draw_level(frame)
            self._level_mesh.lightmap.update()
            self._loop.root.set_shader_input("night", float(is_night(level)))
            self._base.set_background_color(NIGHT_SKY if is_night(level) else DAY_SKY)
        width, height = max(self._base.win.get_x_size(), 1), max(self._base.win.get_y_size(), 1)
        self.node.set_render_mode_thickness(line_width(max(height / 900, 1)))
        if game.player is not None:
            self.subject, self.player_facing = frame.targets[0].position, game.player.facing
        self._loop.point_of_interest = self.subject
        self.camera.update(self.subject, width, height, covered)
        if game.player is not None:
            self.cutaway.update(self.subject, self.camera.position, real_dt)
        self._characters.update(frame, game, self.subject, dt)
        self._props.update(frame, game, dt, real_dt)

    def destroy(self) -> None:
        self.node.remove_node()

    def _draw_level(self, frame: Frame) -> None:
        self._added = list(frame.level.specs_of(AddedMesh).values())
        pieces = self._pieces + [Piece(each.mesh, None, each.material) for each in self._added]
        self._level_node.get_children().detach()
        self._level_mesh = LevelMesh(pieces, frame, self._level_node, self._origin)


def _framed_points(scene: Scene, frame: Frame) -> Points:
    """What the camera frames: the level, less any stray triangle or far reach of a ground plane."""
    level, objectives = frame.level, scene.objectives
    routes = [point.position for guard in islice(frame.guards, 200) for point in guard.route]
    marks = [*routes, *frame.targets.column("position"), *objectives.shards, objectives.goal]
    places = np.concatenate([frame.positions, np.reshape([at for at in marks if at is not None], (-1, 3))])
    points = level.vertices
    if not 0 < len(points) < MOST_FRAMED:
        points = np.array(list(product(*np.transpose(level.bounds))))
    if not len(places):
        return points
    low, high = places.min(axis=0) - SURROUNDINGS, places.max(axis=0) + SURROUNDINGS
    points = points[points[:, 1] > low[1]] if (points[:, 1] > low[1]).sum() > 4 else points
    return np.concatenate([points.clip(low, high), places + np.array([0, HEADROOM, 0])])
