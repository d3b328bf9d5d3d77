"""What changes in a level: doors, boxes, lamps, cameras, things to use, clues, shots, shards and the goal."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from panda3d.core import NodePath

from guard3d import Box, Frame, Level, Scene
from guard3d.arrays import Floats
from guard3d.draw.geoms import Shape
from guard3d.draw.palette import state_colour
from guard3d.game.state import GameState
from guard3d.level.parts import Door
from guard3d.viewer import prop_shapes as shapes
from guard3d.viewer.characters import DETAILED_GUARDS, PLAYER_COLOUR, team_colour
from guard3d.viewer.level_mesh import FOLIAGE_COLOUR, GLASS_COLOUR, GLASS_OPACITY
from guard3d.viewer.lightmap import light_on
from guard3d.viewer.primitives import CUBE, gem, normals_of, ring
from guard3d.viewer.prop_shapes import GLOWS, Prop, halo
from guard3d.viewer.shaders import FIGURES, FLOORS, shader, show_through

SHARD_COLOUR, GOAL_COLOUR, CLUE_COLOUR = (0.35, 0.95, 1.0), (1.0, 0.85, 0.3), (1.0, 0.55, 0.15)
SHOT_TIME = 0.12  # seconds for which one shows
MOST_SHOWN = 200  # clues, cameras or shots
THROUGH_WALLS = 0.4  # the opacity of a shard or a ring that something hides

_VERTEX = np.dtype([("vertex", "f4", 3), ("color", "f4", 4), ("surface_normal", "f4", 3)])
_PROP = np.dtype(
    [("centre", "f4", 3), ("size", "f4", 3), ("paint", "f4", 4), ("turn", "f4", 2), ("light", "f4", 2)]
)
_MATERIALS = {
    "solid": (0.76, 0.56, 0.32, 1),
    "foliage": (*FOLIAGE_COLOUR, 1),
    "glass": (*GLASS_COLOUR, GLASS_OPACITY),
}


class Props:
    """`parent` has its zero at `origin`."""

    def __init__(self, scene: Scene, level: Level, parent: NodePath, origin: Floats) -> None:
        self._objectives, self._level, self._origin = scene.objectives, level, origin
        # Blocks and panes: those that change only with the level, and those that move.
        self._fixed, self._moving = (
            (_instanced(parent, "blocks", CUBE), _instanced(parent, "panes", CUBE, is_clear=True))
            for _ in "ab"
        )
        self._gems = _instanced(parent, "gems", gem())
        self._rings = _instanced(parent, "rings", ring(0.86), is_clear=True)
        for shape in self._gems, self._rings, self._moving[0]:
            show_through(shape.node, parent).set_shader_input("opacity", THROUGH_WALLS)
        self._swings: dict[Door, float] = {}  # 0 while closed
        self._windups: dict[str, float] = {}  # of those who shoot, by name
        self._shots: list[tuple[float, Floats, Floats]] = []  # when, from where and to where
        self._shown: object = None
        self._time = 0.0
        movable = [box for box in scene.spec.level.box if box.movable]
        self._colours = {part: box.colour for part, box in zip(level.obstacles, movable, strict=False)}

    def update(self, frame: Frame, game: GameState, dt: float, real_dt: float) -> None:
        self._time += dt
        hiders: list = [clue.position for clue in frame.clues if clue.hidden]
        hiders += [game.player.position] if game.player and game.player.hidden else []
        is_flashing = game.alarm and self._time % 0.6 < 0.3
        shown = self._level.version, len(hiders), is_flashing
        if self._swing_doors(frame, dt or real_dt, shown != self._shown) or shown != self._shown:
            self._shown = shown
            self._show_blocks(self._fixed, [*self._parts(), *self._furniture(hiders, is_flashing)])
        self._show_blocks(self._moving, [*self._cameras(frame), *self._gunfire(frame, dt), *_stains(frame)])
        self._show(self._gems, self._all_gems(frame, game, self._time))
        self._show(self._rings, self._all_rings(frame, game, self._time))

    def _show(self, shape: Shape, props: Iterable[Prop]) -> None:
        rows = [
            (*at, *size, *paint, yaw, pitch, light, over)
            for at, size, paint, light, yaw, pitch, over in props
        ]
        numbers = np.array(rows).reshape(-1, _PROP.itemsize // 4)
        numbers[:, :3] -= self._origin
        shape.set_instances(numbers.astype(np.float32))

    def _show_blocks(self, pair: tuple[Shape, Shape], props: list[Prop]) -> None:
        for shape, is_opaque in zip(pair, (True, False), strict=True):
            if props or not shape.node.is_hidden():
                self._show(shape, (prop for prop in props if (prop.paint[3] == 1) == is_opaque))

    def _swing_doors(self, frame: Frame, dt: float, has_level_changed: bool) -> bool:
        """Each opens away from whoever is nearest. Returns whether any has moved."""
        if not has_level_changed and all(abs(swing) == door.is_open for door, swing in self._swings.items()):
            return False
        before, self._swings = self._swings, {}
        for door in self._level.doors:
            swing = before.get(door, float(door.is_open))
            way, step = math.copysign(1, swing), dt / max(door.swing_time, 1e-6)
            if door.is_open and not swing:
                people = np.vstack(
                    [frame.positions, *(each.position for each in frame.targets), self._origin]
                )
                way = shapes.swing_away_from(
                    door, people[np.linalg.norm(people - door.box.centre, axis=1).argmin()]
                )
            self._swings[door] = way * min(max(abs(swing) + (step if door.is_open else -step), 0), 1)
        return True

    def _parts(self) -> Iterator[Prop]:
        level = self._level
        for obstacle in level.obstacles:
            box, (*usual, opacity) = obstacle.box, _MATERIALS[obstacle.material]
            paint = (*(self._colours.get(obstacle) or usual), opacity)
            yield Prop(box.centre, box.size, paint, self._light_round(box), math.radians(box.yaw))
        for door, swing in self._swings.items():
            yield from shapes.door(door, swing, self._light_round(door.box))
        for link in level.links:
            yield from shapes.link(link)
        for lamp in level.lamps:
            yield from shapes.lamp(lamp, shapes.height_of(level, lamp.position))

    def _furniture(self, hiders: list, is_flashing: bool) -> Iterator[Prop]:
        props, level = self._objectives.props, self._level
        for place in props.lockers:
            is_taken = any(math.dist(place, hider) < 1.5 for hider in hiders)
            yield from shapes.locker(*shapes.by_the_wall(level, place, 0.6), is_taken)
        for place, team in props.disguises:
            yield from shapes.coat_stand(np.array(place), team_colour(team))
        for place in props.alarm_panels:
            yield from shapes.alarm_panel(*shapes.by_the_wall(level, place, 0.2), is_flashing)

    def _cameras(self, frame: Frame) -> Iterator[Prop]:
        for camera, _ in zip(frame.cameras, range(MOST_SHOWN), strict=False):
            lens, gaze = camera.position, camera.gaze
            yield from shapes.camera(
                lens, gaze, state_colour(camera.state), shapes.height_of(self._level, lens)
            )

    def _gunfire(self, frame: Frame, dt: float) -> Iterator[Prop]:
        """A thin line while a rifleman takes aim, and a flash when the wind-up has had time to end."""
        guards, windups = frame.guards, {}
        self._shots = [shot for shot in self._shots if 0 <= frame.time - shot[0] < SHOT_TIME]
        rows = np.flatnonzero(guards.column("attack_progress"))[:MOST_SHOWN].tolist()
        aiming = [guard for guard in map(guards.__getitem__, rows) if guard.keep_distance > 0]
        for guard in {*aiming, *filter(None, map(guards.find, self._windups))}:
            if (aim := guard.last_known_position) is None:
                continue
            start = guard.position + np.array([0, 0.76 * guard.height, 0])
            end = aim + np.array([0, 0.7 * getattr(guard.target, "head_height", 1.6), 0])
            start += (end - start) * min(1.1 / (math.dist(start, end) + 1e-9), 1)
            before, step = (
                self._windups.get(guard.name, 0),
                (dt + 2 / frame.tick_rate) / (guard.attack_windup + 1e-9),
            )
            if guard.attack_progress < before and before + step >= 1:
                self._shots.append((frame.time, start, end))
            if guard.attack_progress:
                windups[guard.name] = guard.attack_progress
                yield shapes.beam(start, end, 0.04, (1, 0.15, 0.1, 0.25 + 0.6 * guard.attack_progress))
        self._windups = windups
        for _, start, end in self._shots:
            yield shapes.beam(start, end, 0.09, (1, 0.95, 0.6, 1))
            yield Prop(start, (0.35, 0.35, 0.35), (1, 0.85, 0.4, 1), GLOWS, 0.8, 0.6, 1e3)

    def _light_round(self, box: Box) -> float:
        points = box.centre + 1.1 * (box.corners() - box.centre) * (1, 0.3, 1)
        return float(light_on(self._level, points).mean())

    def _all_gems(self, frame: Frame, game: GameState, time: float) -> Iterator[Prop]:
        """They show over the cut too, so that the player knows what is upstairs."""
        aims = self._objectives
        for number, (x, y, z) in enumerate(aims.shards):
            if not game.held[number]:
                at = x, y + 0.9 + 0.12 * math.sin(2.5 * time + number), z
                yield Prop(at, (0.3, 0.5, 0.3), (*SHARD_COLOUR, 1), GLOWS, 1.5 * time + number, 0, 1e3)
        if game.player is not None and len(frame.guards) > DETAILED_GUARDS:  # easy to lose among them
            x, y, z = game.player.position
            yield Prop((x, y + 7.5, z), (0.6, 1.2, 0.6), (*PLAYER_COLOUR, 1), GLOWS, 2 * time, 0, 1e3)
        if aims.goal is not None and all(game.held):
            x, y, z = aims.goal
            at = x, y + 2.1 + 0.15 * math.sin(3 * time), z
            yield Prop(at, (0.3, 0.42, 0.3), (*GOAL_COLOUR, 1), GLOWS, time, 0, 1e3)

    def _all_rings(self, frame: Frame, game: GameState, time: float) -> Iterator[Prop]:
        aims = self._objectives
        for shard, is_held in zip(aims.shards, game.held, strict=True):
            if not is_held:
                yield halo(shard, 0.55, SHARD_COLOUR, 0.7)
        if aims.goal is not None:
            is_open = all(game.held)
            yield halo(aims.goal, aims.goal_radius, GOAL_COLOUR, 0.95 if is_open else 0.4)
            if is_open:
                share = game.goal_progress or (time % 1.5) / 1.5
                yield halo(aims.goal, aims.goal_radius * share, GOAL_COLOUR, 0.6)
        for clue, _ in zip(frame.clues, range(MOST_SHOWN), strict=False):
            if not (clue.hidden or clue.is_dealt_with):
                colour = state_colour("attack") if clue.found else CLUE_COLOUR
                yield halo(clue.position, 0.5 + 0.06 * math.sin(4 * time), colour, 0.8)
        for noise in frame.noises:
            if noise.loudness > 1:  # thrown, not a footstep
                age = min(frame.time - noise.time, 1)
                yield halo(noise.position, 0.2 + 2 * math.sqrt(age), (1, 1, 1), 1 - age)


def _stains(frame: Frame) -> Iterator[Prop]:
    """For the clues that are not a body, a door, a lamp or a shard, and so have no shape of their own."""
    for clue, _ in zip(frame.clues, range(MOST_SHOWN), strict=False):
        if clue.about is None and clue.name != "shard" and not clue.hidden:
            yield Prop(clue.position, (0.4, 0.06, 0.3), (0.5, 0.08, 0.08, 1), yaw=clue.id)


def _instanced(parent: NodePath, name: str, corners: Floats, is_clear: bool = False) -> Shape:
    vertices = np.ones((len(corners), 3), _VERTEX)
    vertices["vertex"], vertices["surface_normal"] = corners, normals_of(corners)[:, None]
    shape = Shape(parent, name, _VERTEX, instance=_PROP)
    shape.set_vertices(vertices.ravel())
    shape.set_instances(np.empty(0, _PROP))
    shape.node.set_shader(shader("prop"))
    if is_clear:
        shape.node.set_transparency(True)
        shape.node.set_depth_write(False)
    else:
        shape.node.set_bin("background", FLOORS if name == "blocks" else FIGURES)  # a crate's top is a floor
    return shape
