"""What changes in a level: doors, boxes, ladders, lamps, shards, the goal and thrown noises."""

import math
from collections.abc import Iterator

import numpy as np
from panda3d.core import NodePath

from guard3d import Box, Frame, Level, Scene
from guard3d.arrays import Floats, Vector
from guard3d.draw.geoms import Shape
from guard3d.game.state import GameState
from guard3d.level.parts import Door, Lamp, OffMeshLink
from guard3d.viewer.characters import DETAILED_GUARDS, PLAYER_COLOUR
from guard3d.viewer.level_mesh import FOLIAGE_COLOUR, GLASS_COLOUR, GLASS_OPACITY
from guard3d.viewer.lightmap import light_on
from guard3d.viewer.primitives import CUBE, gem, normals_of, ring
from guard3d.viewer.shaders import shader

SHARD_COLOUR, GOAL_COLOUR = (0.35, 0.95, 1.0), (1.0, 0.85, 0.3)
DOOR_TIME = 0.15  # seconds to sink into the floor; a leaf swung open would look like cover, and is none
GLOWS = -1.0  # in place of a prop's light

_VERTEX = np.dtype([("vertex", "f4", 3), ("color", "f4", 4), ("surface_normal", "f4", 3)])
_PROP = np.dtype([("centre", "f4", 3), ("size", "f4", 3), ("yaw", "f4"), ("paint", "f4", 4), ("light", "f4")])
_WOOD, _IRON, _LOCKED = (0.6, 0.38, 0.2, 1), (0.22, 0.23, 0.27, 1), (0.72, 0.2, 0.18, 1)
_MATERIALS = {
    "solid": (0.76, 0.56, 0.32, 1),
    "foliage": (*FOLIAGE_COLOUR, 1),
    "glass": (*GLASS_COLOUR, GLASS_OPACITY),
}

Prop = tuple  # a row of _PROP, with its centre in the level's own coordinates


class Props:
    """`parent` has its zero at `origin`."""

    def __init__(self, scene: Scene, level: Level, parent: NodePath, origin: Floats) -> None:
        self._objectives, self._level, self._origin = scene.objectives, level, origin
        self._blocks = _instanced(parent, "blocks", CUBE)
        self._panes = _instanced(parent, "panes", CUBE, is_clear=True)
        self._gems = _instanced(parent, "gems", gem())
        self._rings = _instanced(parent, "rings", ring(0.86), is_clear=True)
        self._sunk: dict[Door, float] = {}  # from 0, closed, to 1
        self._version, self._time = -1, 0.0
        movable = [box for box in scene.spec.level.box if box.movable]
        self._colours = {part: box.colour for part, box in zip(level.obstacles, movable, strict=False)}

    def update(self, frame: Frame, game: GameState, dt: float, real_dt: float) -> None:
        self._time += dt
        level = self._level
        doors_move = any(sunk != door.is_open for door, sunk in self._sunk.items() if not door.removed)
        if doors_move or level.version != self._version:
            self._version, step = level.version, real_dt / DOOR_TIME
            self._sunk = {
                door: min(max(self._sunk.get(door, door.is_open) + (step if door.is_open else -step), 0), 1)
                for door in level.doors
            }
            blocks = list(self._all_blocks())
            self._show(self._blocks, [block for block in blocks if block[3][3] == 1])
            self._show(self._panes, [block for block in blocks if block[3][3] < 1])
        self._show(self._gems, list(self._all_gems(frame, game, self._time)))
        self._show(self._rings, list(self._all_rings(frame, game, self._time)))

    def _show(self, shape: Shape, props: list[Prop]) -> None:
        shape.set_instances(np.array([(centre - self._origin, *rest) for centre, *rest in props], _PROP))

    def _all_blocks(self) -> Iterator[Prop]:
        level = self._level
        for obstacle in level.obstacles:
            box, light = obstacle.box, self._light_round(obstacle.box)
            *usual, opacity = _MATERIALS[obstacle.material]
            paint = (*(self._colours.get(obstacle) or usual), opacity)
            yield box.centre, box.size, math.radians(box.yaw), paint, light
        for door, sunk in self._sunk.items():
            yield from _door(door, sunk, self._light_round(door.box))
        for link in level.links:
            yield from _link(link)
        for lamp in level.lamps:
            yield from _lamp(lamp)

    def _light_round(self, box: Box) -> float:
        points = box.centre + 1.1 * (box.corners() - box.centre) * (1, 0.3, 1)
        return float(light_on(self._level, points).mean())

    def _all_gems(self, frame: Frame, game: GameState, time: float) -> Iterator[Prop]:
        aims = self._objectives
        for number, (x, y, z) in enumerate(aims.shards):
            if not game.held[number]:
                hover = 0.9 + 0.12 * math.sin(2.5 * time + number)
                yield (x, y + hover, z), (0.3, 0.5, 0.3), 1.5 * time + number, (*SHARD_COLOUR, 1), GLOWS
        if game.player is not None and len(frame.guards) > DETAILED_GUARDS:  # easy to lose among them
            x, y, z = game.player.position
            yield (x, y + 7.5, z), (0.6, 1.2, 0.6), 2 * time, (*PLAYER_COLOUR, 1), GLOWS
        if aims.goal is not None and all(game.held):
            x, y, z = aims.goal
            yield (
                (x, y + 2.5 + 0.15 * math.sin(3 * time), z),
                (0.3, 0.42, 0.3),
                time,
                (*GOAL_COLOUR, 1),
                GLOWS,
            )

    def _all_rings(self, frame: Frame, game: GameState, time: float) -> Iterator[Prop]:
        aims = self._objectives
        for shard, is_held in zip(aims.shards, game.held, strict=True):
            if not is_held:
                yield _halo(shard, 0.55, SHARD_COLOUR, 0.7)
        if aims.goal is not None:
            is_open = all(game.held)
            yield _halo(aims.goal, aims.goal_radius, GOAL_COLOUR, 0.95 if is_open else 0.4)
            if is_open:
                yield _halo(aims.goal, aims.goal_radius * (time % 1.5) / 1.5, GOAL_COLOUR, 0.6)
        for noise in frame.noises:
            if noise.loudness > 1:  # thrown, not a footstep
                age = min(frame.time - noise.time, 1)
                yield _halo(noise.position, 0.2 + 2 * math.sqrt(age), (1, 1, 1), 1 - age)


def _halo(centre: Vector, radius: float, colour: Vector, opacity: float) -> Prop:
    return (centre[0], centre[1] + 0.04, centre[2]), (radius, 1, radius), 0, (*colour, opacity), GLOWS


def _door(door: Door, sunk: float, light: float) -> Iterator[Prop]:
    """A leaf with two iron bands. Open, it is a strip in the floor."""
    (x, _, z), (width, height, depth), yaw = door.box.centre, door.box.size, math.radians(door.box.yaw)
    floor, showing = door.box.low[1], max(height * (1 - sunk), 0.012)
    paint, light = _LOCKED if door.locked else _WOOD, max(light, 0.3)
    yield (x, floor + showing / 2, z), (width, showing, depth), yaw, paint, light
    for share in (0.25, 0.75):
        if share > sunk + 0.05:
            yield (
                (x, floor + height * (share - sunk), z),
                (width + 0.03, 0.12, depth + 0.03),
                yaw,
                _IRON,
                light,
            )


def _link(link: OffMeshLink) -> Iterator[Prop]:
    """A ladder where it is climbed, and a trail of marks over a drop or a jump."""
    low, high = sorted([np.array(link.start), np.array(link.end)], key=lambda point: point[1])
    across, rise = (high - low) * (1, 0, 1), high[1] - low[1]
    yaw = math.atan2(across[0], across[2])
    if link.kind == "ladder":
        foot = low + 0.35 * across
        side = np.array([math.cos(yaw), 0, -math.sin(yaw)])
        paint = (0.85, 0.62, 0.25, 1)
        for sign in (-1, 1):
            yield (
                foot + 0.28 * sign * side + (0, rise / 2 + 0.25, 0),
                (0.07, rise + 0.5, 0.07),
                yaw,
                paint,
                0.8,
            )
        for height in np.linspace(0.3, rise, min(int(rise / 0.3), 200)):
            yield foot + np.array([0, height, 0]), (0.56, 0.05, 0.05), yaw, paint, 0.8
    else:
        for share in np.linspace(0, 1, 8):
            height = rise * (1 - share**2) + 2.4 * share * (1 - share) + 0.06
            yield high - share * across + (0, height - rise, 0), (0.13,) * 3, yaw, (1, 1, 1, 0.6), GLOWS


def _lamp(lamp: Lamp) -> Iterator[Prop]:
    x, y, z = lamp.position
    bulb = ((1, 0.95, 0.7, 1), GLOWS) if lamp.on else ((0.5, 0.52, 0.58, 1), 0.4)
    yield (x, y, z), (0.3, 0.3, 0.3), 0, *bulb
    yield (x, y + 0.19, z), (0.22, 0.08, 0.22), 0, _IRON, 0.6


def _instanced(parent: NodePath, name: str, corners: Floats, is_clear: bool = False) -> Shape:
    vertices = np.ones((len(corners), 3), _VERTEX)
    vertices["vertex"], vertices["surface_normal"] = corners, normals_of(corners)[:, None]
    shape = Shape(parent, name, _VERTEX, instance=_PROP)
    shape.set_vertices(vertices.ravel())
    shape.node.set_shader(shader("prop"))
    if is_clear:
        shape.node.set_transparency(True)
        shape.node.set_depth_write(False)
    else:
        shape.node.set_bin("background", 1)
    return shape
