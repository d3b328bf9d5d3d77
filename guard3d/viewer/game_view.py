"""A game on screen: level, figures and camera. It reads frames, so it shows a live game or a recorded one."""

import math
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np
from panda3d.core import ColorWriteAttrib, LPlane, PlaneNode, StencilAttrib, TextFont

from guard3d import Frame, Scene
from guard3d.arrays import Floats, Points
from guard3d.draw.axes import URSINA
from guard3d.draw.debug_draw import line_width
from guard3d.draw.seen_floor import drawing_origin
from guard3d.draw.wall_tops import survey_floor
from guard3d.engine.frame_loop import FrameLoop
from guard3d.game.state import GameState
from guard3d.level.parts import AddedMesh, Door, Lamp
from guard3d.scene.geometry import DrawnPiece
from guard3d.viewer.attention import Attention
from guard3d.viewer.camera import OrbitCamera
from guard3d.viewer.characters import Characters
from guard3d.viewer.floor_marks import FloorMarks
from guard3d.viewer.level_mesh import LevelMesh
from guard3d.viewer.lightmap import is_night
from guard3d.viewer.props import Props
from guard3d.viewer.shaders import CONE_STENCIL, shader, show_through
from guard3d.viewer.storeys import Storeys

DAY_SKY, NIGHT_SKY = (0.115, 0.14, 0.19, 1), (0.035, 0.04, 0.07, 1)
MOST_FRAMED = 10_000  # vertices; a level with more is framed by its bounds
SURROUNDINGS = 15.0  # metres of level that are framed round the routes
HEADROOM, STOREY = 2.0, 3.1  # metres
CUT_RATE = 14.0  # per second, as it moves to another storey
FOCUS_DISTANCE = 28.0  # metres
SURVEY_GAP = 0.5  # seconds between surveys of the floor, while something is being dragged over it
THROUGH_WALLS = 0.75  # of a cone's opacity


class GameView:
    """`frame` is the scene as it was built. The loop draws the cones and marks, in this view's style.

    `folder` is where the scene's models may be, if it has no file of its own.
    """

    def __init__(
        self,
        base: Any,
        loop: FrameLoop,
        scene: Scene,
        frame: Frame,
        font: TextFont,
        folder: Path | None = None,
    ) -> None:
        self._base, self._loop, self.level = base, loop, frame.level
        self._origin = origin = drawing_origin(self.level)
        loop.root.set_pos(*URSINA.from_core(-origin))
        loop.root.set_shader_inputs(opacity=1.0, lowest=-1e9)
        self.node = loop.root.attach_new_node("game")
        self.node.set_pos(*origin)
        self._pieces, self._level_node = scene.drawn_pieces(folder), self.node.attach_new_node("level")
        self._draw_level(frame)
        self._floor_marks = FloorMarks(self.node, origin)
        self._starts = np.reshape([target.position for target in islice(frame.targets, 1)], (-1, 3))
        self._needs_survey, self._survey_age = False, 0.0
        self._survey(frame)
        self._props = Props(scene, self.level, self.node, origin)
        self._characters = Characters(scene, self.node, origin)
        framed = _framed_points(scene, frame)
        self.camera = OrbitCamera(base.cam, self.node, origin, framed)
        places = self._starts if len(self._starts) else frame.positions if len(frame.guards) else framed
        self.attention = Attention(np.median(places, axis=0))
        self.player_facing = None if scene.spec.player is None else scene.spec.player.facing
        self.cut_height: float | None = self.storeys.cut_over(self.attention.height)  # nothing over it shows
        self._level_version = -1
        self._cut_plane = self.node.attach_new_node(PlaneNode("cut", LPlane(0, -1, 0, 0)))
        self._style_cones(loop)
        loop.marks.font = font
        for node in self.node, loop.marks.node:
            node.set_clip_plane_off(1)
        loop.show_cones()
        loop.show_marks()

    @property
    def subject(self) -> Floats:
        """What the camera keeps in view, unless it is told otherwise: the player, if there is one."""
        return self.attention.player

    def update(
        self, frame: Frame, game: GameState, dt: float, covered: int = 0, real_dt: float = 1.0
    ) -> None:
        """Draw `dt` simulated seconds after the last update. The camera and the cut run on `real_dt`.

        `covered` is the width in pixels that a panel takes at the right.
        """
        self._follow_level(frame, real_dt)
        width, height = max(self._base.win.get_x_size(), 1), max(self._base.win.get_y_size(), 1)
        self.node.set_render_mode_thickness(line_width(max(height / 900, 1)))
        if game.player is not None:
            self.attention.follow_player(frame.targets[0].position, any(game.player.velocity) and dt > 0)
            self.player_facing = game.player.facing
        anchor = self.attention.anchor
        self._loop.point_of_interest = near = self.subject if anchor is None else anchor
        self.camera.update(self.subject, width, height, covered, anchor, real_dt)
        self._move_cut(real_dt)
        band = self.attention.height - HEADROOM, math.inf if self.cut_height is None else self.cut_height
        self._cone_passes.set_shader_input("lowest", band[0] - self._origin[1])
        self._characters.update(frame, game, near, band, dt)
        self._props.update(frame, game, dt, real_dt)

    def take_over_from(self, other: "GameView", keeps_framing: bool) -> None:
        """After a reload, look at the same place from the same side."""
        self.camera.turn_like(other.camera)
        if keeps_framing:
            self.camera.frame_like(other.camera)
        self.attention, self.cut_height = other.attention, other.cut_height
        if (anchor := self.attention.anchor) is not None:
            self.camera.jump_to(anchor)

    def pan(self, way: Floats) -> None:
        """By (x, z), within the level."""
        low, high = self.level.bounds
        point = self.camera.focus.copy()
        point[::2] = np.clip(point[::2] + way, low[::2], high[::2])
        self.attention.pan_to(point)
        self.camera.jump_to(point)

    def toggle_focus(self) -> None:
        self.attention.toggle_focus()
        if self.attention.anchor is not None:
            self.camera.close_in(FOCUS_DISTANCE)

    def step_storey(self, way: int) -> None:
        heights, number = self.storeys.heights, self.storeys.number_of(self.attention.height) + way
        self.attention.step_to(heights[min(max(number, 0), len(heights) - 1)])

    def point_under(self, pointer: Floats) -> Floats | None:
        """What is drawn at a point of the window, which runs from -1 to 1 each way."""
        start, way = self.camera.position, self.camera.ray(*pointer)
        if self.cut_height is not None and start[1] > self.cut_height and way[1] < 0:
            start = start + way * (self.cut_height - start[1]) / way[1]
        distance = self.level.first_hit(start, start + way * self._base.cam.node().get_lens().get_far())
        return start + way * distance if distance < math.inf else None

    def destroy(self) -> None:
        self._loop.root.clear_clip_plane()
        self._cone_passes.remove_node()
        self.node.remove_node()

    def _style_cones(self, loop: FrameLoop) -> None:
        """On the storey in hand a cone shows through walls. Never through floors, where it would mislead."""
        cones, self._cone_passes = loop.cones.node, loop.root.attach_new_node("cones through walls")
        loop.cones.paints_wall_tops = False
        cones.set_shader(shader("cones"), 2)
        cones.set_clip_plane_off(1)
        cones.reparent_to(loop.root)  # last, so that it is drawn over glass and rings
        keep, always, equal = StencilAttrib.SO_keep, StencilAttrib.SCF_always, StencilAttrib.SCF_equal
        on_floors = cones.instance_under_node(self._cone_passes, "stencil")
        on_floors.set_bin("background", CONE_STENCIL, 3)
        on_floors.set_attrib(ColorWriteAttrib.make(ColorWriteAttrib.C_off))
        on_floors.set_attrib(StencilAttrib.make(True, always, keep, keep, StencilAttrib.SO_replace, 1, 1, 1))
        behind = show_through(cones, self._cone_passes)
        behind.set_attrib(StencilAttrib.make(True, equal, keep, keep, keep, 1, 1, 0))
        behind.set_shader_input("opacity", THROUGH_WALLS)

    def _follow_level(self, frame: Frame, real_dt: float) -> None:
        level, self._survey_age = frame.level, self._survey_age + real_dt
        if level.version != self._level_version:
            self._level_version = level.version
            if self._added != list(level.specs_of(AddedMesh).values()):
                self._draw_level(frame)
            self._level_mesh.lightmap.update()
            self._loop.root.set_shader_input("night", float(is_night(level)))
            self._base.win.set_clear_color(NIGHT_SKY if is_night(level) else DAY_SKY)
            self._needs_survey = _layout_of(frame) != self._surveyed
        if self._needs_survey and self._survey_age > SURVEY_GAP:
            self._survey(frame)

    def _survey(self, frame: Frame) -> None:
        floor = survey_floor(frame.level, self._starts, frame.positions)
        self.storeys, self._surveyed = Storeys(frame.level, floor), _layout_of(frame)
        self._floor_marks.show(floor, self._level_mesh.floors, [zone.box for zone in frame.zones])
        self._needs_survey, self._survey_age = False, 0.0

    def _move_cut(self, real_dt: float) -> None:
        wanted, sky = self.storeys.cut_over(self.attention.height), self.storeys.top + 0.1
        now, goal = (sky if each is None else each for each in (self.cut_height, wanted))
        now += (goal - now) * -math.expm1(-CUT_RATE * real_dt)
        self.cut_height = wanted if abs(goal - now) < 0.02 else now
        over_origin = 1e9 if self.cut_height is None else self.cut_height - self._origin[1]
        root = self._loop.root
        root.set_shader_input("cut_height", over_origin)
        self._cut_plane.set_y(min(over_origin, 1e4))  # for the overlays, which have no shaders
        root.clear_clip_plane() if self.cut_height is None else root.set_clip_plane(self._cut_plane)

    def _draw_level(self, frame: Frame) -> None:
        self._added = list(frame.level.specs_of(AddedMesh).values())
        pieces = self._pieces + [DrawnPiece(each.mesh, None, each.material) for each in self._added]
        self._level_node.get_children().detach()
        self._level_mesh = LevelMesh(pieces, frame, self._level_node, self._origin)


def _layout_of(frame: Frame) -> list[Any]:
    """The parts that shape the floor or mark it. Doors and lamps, which change in play, do neither."""
    return [entry for entry in frame.level.part_entries if entry.spec.part not in (Door, Lamp)]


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
    low[1], high[1] = places[:, 1].min() - STOREY, places[:, 1].max() + STOREY  # what is higher is cut away
    is_near = points[:, 1] > low[1] - SURROUNDINGS
    points = points[is_near] if is_near.sum() > 4 else points
    return np.concatenate([points.clip(low, high), places + np.array([0, HEADROOM, 0])])
