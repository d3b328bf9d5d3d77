"""A game on screen: level, figures, cones, marks and camera. It only reads the game; others drive it."""

from itertools import product
from typing import Any

import numpy as np
from panda3d.core import NodePath, TextFont

from guard3d.arrays import Floats
from guard3d.draw.axes import URSINA
from guard3d.draw.cones import Cones
from guard3d.draw.marks import Marks
from guard3d.draw.motion import Motion
from guard3d.draw.seen_floor import drawing_origin
from guard3d.game.game import Game
from guard3d.viewer.camera import OrbitCamera
from guard3d.viewer.cast import Cast
from guard3d.viewer.cutaway import HEADROOM, Cutaway
from guard3d.viewer.figures import Figures
from guard3d.viewer.lightmap import is_night
from guard3d.viewer.props import Props
from guard3d.viewer.scenery import Scenery
from guard3d.viewer.shaders import shader

DAY_SKY, NIGHT_SKY = (0.115, 0.14, 0.19, 1), (0.035, 0.04, 0.07, 1)
MOST_FRAMED = 10_000  # vertices; a level with more is framed by its bounds
SURROUNDINGS = 15.0  # metres of level that are framed round the routes


class Stage:
    """Call `before_tick` before the last tick of a frame, and `update` after it.

    `root` is from `core_root`. What is drawn under the stage's own `root` goes when the stage does.
    """

    def __init__(self, base: Any, root: NodePath, game: Game, font: TextFont | None = None) -> None:
        self.game, self._base = game, base
        world, level = game.world, game.world.level
        self._origin = origin = drawing_origin(level)
        root.set_pos(*URSINA.from_core(-origin))
        self.root = root.attach_new_node("stage")
        self._space = space = self.root.attach_new_node("near the origin")
        space.set_pos(*origin)

        self._scenery = Scenery(game.scene.pieces(), world, space, origin)
        self._props = Props(game, space, origin)
        self._cast = Cast(game, self.add_figures("guard"))
        self.cones = Cones(world, self.root, wall_tops=False)
        self.cones.node.set_shader(shader("cones"), 2)
        self.marks = Marks(world, self.root, base.cam, font)
        self.cutaway = Cutaway(level, self.root, origin)
        framed = _framed_points(game)
        self.camera = OrbitCamera(base.cam, space, origin, framed)
        self.subject = framed.mean(axis=0)  # what the camera keeps in view: the player, if there is one

        self._motion = Motion(world)
        self._level_version = -1
        self._time = 0.0

    def add_figures(self, kind: str = "thief", opacity: float = 1.0) -> Figures:
        """Extra figures, such as a ghost, for the caller to update."""
        return Figures(self._space, self._origin, kind, opacity)

    def before_tick(self) -> None:
        """Note where everyone is, so that the next `update` can draw them between ticks."""
        self._motion.remember()

    def update(self, dt: float, blend: float = 1.0, covered: int = 0, real_dt: float | None = None) -> None:
        """Draw the game `blend` of the way into its last tick, `dt` simulated seconds after the last update.

        `covered` is the width in pixels that a panel takes at the right. The camera runs on `real_dt`.
        """
        game, level = self.game, self.game.world.level
        real_dt = dt if real_dt is None else real_dt
        self._time += dt
        if level.version != self._level_version:
            self._level_version = level.version
            self._scenery.lightmap.update()
            self.root.set_shader_input("night", float(is_night(level)))
            self._base.set_background_color(NIGHT_SKY if is_night(level) else DAY_SKY)
        width, height = max(self._base.win.get_x_size(), 1), max(self._base.win.get_y_size(), 1)
        self.root.set_render_mode_thickness(max(height / 900, 1))
        positions, facings = self._motion.guards(blend)
        facing = np.zeros(3)
        if game.player is not None:
            self.subject, facing = self._motion.player(blend, game.player_facing, dt)
        self.camera.update(self.subject, width, height, covered)
        if game.player is not None:
            self.cutaway.update(self.subject, self.camera.position, real_dt)
        self._cast.update(dt, positions, facings, self.subject, facing)
        self._props.update(real_dt, self._time)
        self.cones.update(positions, facings, self.subject)
        self.marks.update(positions, self.subject)

    def destroy(self) -> None:
        self.root.remove_node()


def _framed_points(game: Game) -> Floats:
    """What the camera frames: the level, less any stray triangle or far reach of a ground plane."""
    world, level = game.world, game.world.level
    routes = [waypoint.position for guard in world.guards[:200] for waypoint in guard.route]
    marks = [*routes, *(target.position for target in world.targets), *game.shards, game.goal]
    places = np.concatenate([world.positions, np.reshape([at for at in marks if at is not None], (-1, 3))])
    points = level.vertices
    if not 0 < len(points) < MOST_FRAMED:
        points = np.array(list(product(*np.transpose(level.bounds))))
    if not len(places):
        return points
    low, high = places.min(axis=0) - SURROUNDINGS, places.max(axis=0) + SURROUNDINGS
    points = points[points[:, 1] > low[1]] if (points[:, 1] > low[1]).sum() > 4 else points
    return np.concatenate([points.clip(low, high), places + np.array([0, HEADROOM, 0])])
