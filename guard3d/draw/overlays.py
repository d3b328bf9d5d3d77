"""What guards plan, hear and believe, drawn into the scene. It needs no inspector."""

import math
import time
from collections.abc import Iterable
from typing import Any

import numpy as np
from panda3d.core import NodePath

from guard3d.arrays import Bools, Floats, Vector
from guard3d.checks import as_choice, as_instance
from guard3d.draw.cones import nearest
from guard3d.draw.debug_draw import LIFT, Heat, Lines, coloured
from guard3d.draw.geoms import COLOURED, Shape, paint_plainly
from guard3d.draw.palette import ZONE_COLOUR, state_colour
from guard3d.frame.frame import Frame
from guard3d.frame.rows import GuardState
from guard3d.level.level import Level
from guard3d.navigation.navmesh import NavMesh
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.sampling import edges_in_use, settle
from guard3d.sense.sensor import VisionSensor
from guard3d.sense.sounds import Noise
from guard3d.sense.touch import USUAL_RADIUS
from guard3d.world.route import as_facing
from guard3d.world.world import World

OVERLAYS = {
    "navmesh": "The floor that guards can walk on, and the links between floors.",
    "routes": "The way from each waypoint to the next.",
    "paths": "The way that each guard is about to take.",
    "hearing": "How far off a sprint is heard. For a guard that hears round walls, the floor shows where.",
    "noises": "A ring for each noise, spreading as far as it can be heard.",
    "last_known": "Where each guard last sensed its target.",
    "belief": "Where searching guards think the target may be (STEALTH).",
    "leads": "A dashed line from each guard to the noise, shout, alert or clue that it is following.",
    "touch": "How near a guard feels a target.",
    "clues": "Each clue: amber until it is found, then red, and grey once dealt with or while hidden.",
    "zones": "The box of each restricted zone.",
    "cameras": "The way that each camera points, and the two ends of its pan.",
}
USUAL_OVERLAYS = ("routes", "paths", "noises", "last_known", "belief", "leads", "clues")
MOST_CLUES = 100
MOST_GUARDS = 24  # in a crowd, lines are drawn only for the guards nearest the one in focus

_HEARING = (0.45, 0.85, 1.0)
_HEARING_SPACING = 0.5
_RING_TIME = 0.8  # seconds that a noise's ring lasts
_RING_GAP = 0.3  # seconds between the rings of unbroken footsteps
_SLOW_REFRESH = 0.1  # seconds between updates of what is costly and changes slowly
_CROSS = np.array([(-0.3, 0, -0.3), (0.3, 0, 0.3), (-0.3, 0, 0.3), (0.3, 0, -0.3), (0, 0, 0), (0, 1.2, 0)])
_DIAMOND = np.array(
    [(0.35, 0, 0), (0, 0, 0.35), (-0.35, 0, 0), (0, 0, -0.35), (0.35, 0, 0), (0, 0.7, 0), (-0.35, 0, 0)]
)
_BOX_EDGES = [(a, b) for a in range(8) for b in range(a) if (a ^ b).bit_count() == 1]
_DASH = 0.3  # metres


class Overlays:
    """Call `update` once a frame. `shown` is the set of those that are on. Give it a world, or frames."""

    def __init__(self, world: World | None, root: NodePath, shown: Iterable[str] = USUAL_OVERLAYS) -> None:
        self.show_only(shown)
        self.node = root.attach_new_node("overlays")
        self._world = world
        self._floor = Shape(self.node, "navmesh", COLOURED)
        paint_plainly(self._floor.node)
        self._edges = Lines(self.node, "navmesh edges", thickness=1, hidden_opacity=0)
        self._routes = Lines(self.node, "routes")
        self._moving = Lines(self.node, "paths and rings")
        self._belief, self._earshot = Heat(self.node, "belief"), Heat(self.node, "earshot")
        self._drawn_for: dict[str, Any] = {}
        self._rows: list[int] = []
        self._rings: list[Noise] = []

    def show_only(self, names: Iterable[str]) -> None:
        self.shown = {as_choice(name, "overlay", OVERLAYS) for name in names}

    def update(self, frame: Frame | None = None, focus: GuardState | None = None) -> None:
        """Draw a frame, or else the world as it is now. `focus` is a guard of that frame to pick out."""
        shown, row = self.shown, focus.index if focus else None
        if not self._is_new("switches", bool(shown or focus)) and not (shown or focus):
            return
        frame = frame or Frame(as_instance(self._world, "world", World))
        level, positions = frame.level, frame.guards.column("position")
        slow_tick = frame.time // _SLOW_REFRESH, time.monotonic() // _SLOW_REFRESH  # edits go on in a pause
        if self._is_new("level", level):
            self._rings = []
        if self._is_new("guards", level, row, len(positions), int(frame.time)):
            self._rows = nearest(positions, positions[row or 0], MOST_GUARDS) if len(positions) else []
        guards, floor = list(map(frame.guards.__getitem__, self._rows)), (level, level.navmesh.version)
        if self._is_new("navmesh", "navmesh" in shown, floor):
            self._draw_navmesh(level)
        routes = [(guard.route, guard.route_mode) for guard in guards if "routes" in shown]
        if self._is_new("routes", routes, row, floor):
            self._draw_routes(level.navmesh, guards if routes else [], row)
        if self._is_new("belief", "belief" in shown, slow_tick):
            self._draw_belief(frame)
        listener = focus if "hearing" in shown and focus is not None and _hears_by_path(focus) else None
        if self._is_new("earshot", listener and (row, listener.hearing_range, slow_tick)):
            self._draw_earshot(level, listener)
        for guard in guards:
            self._add_guard(guard, 1.0 if row in (None, guard.index) else 0.5)
        if focus is not None:
            self._moving.add_ring(focus.position, 0.55, (0.45, 0.7, 1, 1))
        if "noises" in shown:
            self._add_noises(frame, [focus] if focus else guards)
        if shown & {"clues", "zones", "cameras"}:
            self._add_surroundings(frame, positions[row or 0] if len(positions) else np.zeros(3))
        self._moving.show()

    def destroy(self) -> None:
        self.node.remove_node()

    def _is_new(self, part: str, *inputs: Any) -> bool:
        """Whether what a part is drawn from has changed since it was last asked."""
        is_new = self._drawn_for.get(part) != inputs
        self._drawn_for[part] = inputs
        return is_new

    def _draw_navmesh(self, level: Level) -> None:
        triangles = np.empty((0, 3, 3))
        if "navmesh" in self.shown:
            triangles = level.navmesh.triangles()
            ends, is_rim = _polygon_edges(level.navmesh)
            self._edges.add_segments(ends[~is_rim], (0.1, 0.35, 0.55, 0.45))
            self._edges.add_segments(ends[is_rim], (0.02, 0.16, 0.3, 1))
            for link in level.links:
                self._edges.add_segments((link.start, link.end), (1, 0.8, 0.2, 1))
                self._edges.add_ring(link.start, 0.3, (1, 0.8, 0.2, 1))
                self._edges.add_ring(link.end, 0.3, (1, 0.8, 0.2, 1))
        self._floor.set_vertices(coloured(triangles, (0.1, 0.65, 1, 0.3)))
        self._edges.show()

    def _draw_routes(self, navmesh: NavMesh, guards: list[GuardState], focus: int | None) -> None:
        for guard in guards:
            colour = (1, 1, 1, 0.9 if focus in (None, guard.index) else 0.35)
            points = navmesh.snap(np.array([waypoint.position for waypoint in guard.route]))
            for point, waypoint in zip(points, guard.route, strict=True):
                self._routes.add_ring(point, 0.2, colour)
                if waypoint.facing is not None:
                    self._routes.add_path(_arrow(as_facing(waypoint.facing)) + point, colour)
            legs = len(points) - (guard.route_mode != "loop" or len(points) < 3)
            for start, end in zip(points[:legs], np.roll(points, -1, axis=0), strict=False):
                path = navmesh.find_path(start, end)
                self._routes.add_path(path.points, colour)
                if path.status != "complete":
                    gap = (path.points[-1] if len(path.points) else start, end)
                    self._routes.add_segments(gap, (1, 0.2, 0.2, 1))
        self._routes.show()

    def _draw_belief(self, frame: Frame) -> None:
        self._belief.hide()
        if "belief" in self.shown:
            points, weights = frame.belief()
            if len(weights) and weights.max() > 0:
                # The root brings out the faint fringe, which is where the target is most often found.
                self._belief.show(points, np.sqrt(weights / weights.max()), World.belief_spacing)

    def _draw_earshot(self, level: Level, guard: GuardState | None) -> None:
        self._earshot.hide()
        if guard is not None:
            position = guard.position
            points = level.navmesh.floor_grid(_HEARING_SPACING).points
            points = points[np.linalg.norm(points - position, axis=1) <= guard.hearing_range]
            is_heard = VisionSensor(level, guard.config, hearing="path").can_hear(points, position)
            self._earshot.paint(points[is_heard], (*_HEARING, 0.35), _HEARING_SPACING)

    def _add_guard(self, guard: GuardState, opacity: float) -> None:
        colour = (*state_colour(guard.state), opacity)
        if "paths" in self.shown and len(path := guard.path) > 1:
            self._moving.add_path(path, colour)
        if "hearing" in self.shown:
            self._moving.add_ring(guard.position, guard.hearing_range, (*_HEARING, opacity))
        if (place := guard.last_known_position) is not None:
            if "last_known" in self.shown:
                self._moving.add_segments(_CROSS + place, colour)
                self._moving.add_ring(place, 0.45, colour)
            if "leads" in self.shown and guard.lead not in (None, "sight"):
                dashes = min(int(math.dist(guard.position, place) / _DASH / 2) + 1, 200)
                self._moving.add_segments(np.linspace(guard.position, place, 2 * dashes), colour)
        if "touch" in self.shown and guard.touch_range and not guard.is_down:
            self._moving.add_ring(
                guard.position, guard.touch_range + max(guard.radius - USUAL_RADIUS, 0), colour
            )

    def _add_surroundings(self, frame: Frame, near: Floats) -> None:
        clues, cameras = frame.clues, frame.cameras
        if "clues" in self.shown and len(clues):
            for clue in map(clues.__getitem__, nearest(clues.column("position"), near, MOST_CLUES)):
                colour = state_colour("attack" if clue.found else "investigate")
                is_over = clue.hidden or clue.is_dealt_with
                self._moving.add_path(
                    _DIAMOND + clue.position, (*(state_colour("down") if is_over else colour), 1)
                )
        for zone in frame.zones if "zones" in self.shown else ():
            self._moving.add_segments(zone.box.corners()[_BOX_EDGES, :], (*ZONE_COLOUR, 0.8))
        if "cameras" in self.shown and len(cameras):
            for camera in map(cameras.__getitem__, nearest(cameras.column("position"), near, MOST_GUARDS)):
                lens, colour = camera.position - LIFT, state_colour(camera.state)
                self._moving.add_segments((lens, lens + 2 * camera.gaze), (*colour, 1))
                x, y, z = np.divide(camera.facing, math.hypot(*camera.facing))
                turned = complex(x, z) * np.exp(1j * np.radians(camera.pan) * np.linspace(-0.5, 0.5, 17))
                arc = np.column_stack([turned.real, np.full(len(turned), y), turned.imag])
                self._moving.add_path(lens + np.vstack([(0, 0, 0), 1.5 * arc, (0, 0, 0)]), (*colour, 0.5))

    def _add_noises(self, frame: Frame, listeners: list[GuardState]) -> None:
        now = frame.time
        self._rings = [ring for ring in self._rings if 0 <= now - ring.time < _RING_TIME]
        for noise in frame.noises:
            if now - noise.time < _RING_GAP and not any(_is_same_sound(noise, ring) for ring in self._rings):
                self._rings.append(noise)
        if self._rings and listeners:
            hearing_range = max(guard.hearing_range for guard in listeners)
            for ring in self._rings:
                age = (now - ring.time) / _RING_TIME
                radius = hearing_range * ring.loudness * min(1.0, 0.1 + 2 * age)
                self._moving.add_ring(ring.position, radius, (1, 0.95, 0.7, 1 - age))


def _arrow(facing: Vector) -> Floats:
    """A stroke from the origin along a level direction, with a head."""
    x, _, z = facing
    ahead_and_aside = np.array([(0.2, 0), (1, 0), (0.75, 0.18), (0.75, -0.18), (1, 0)])
    return ahead_and_aside @ np.array([(x, 0, z), (z, 0, -x)])


def _hears_by_path(guard: GuardState) -> bool:
    return (guard.brain.hearing if guard.hearing == "auto" else guard.hearing) == "path"


def _is_same_sound(noise: Noise, ring: Noise) -> bool:
    is_alike = noise.time - ring.time < _RING_GAP and noise.loudness <= ring.loudness
    return is_alike and math.dist(noise.position, ring.position) < 3


def _polygon_edges(navmesh: NavMesh) -> tuple[Floats, Bools]:
    """The ends of each polygon's edges, (n, 2, 3), and whether each is on the rim of the floor."""
    edges = edges_in_use(navmesh.surface)
    ends = np.zeros((len(edges), 2, 3))
    for place, end in enumerate(("start", "end")):
        ends[:, place, 0], ends[:, place, 2] = edges[f"{end}_x"], edges[f"{end}_z"]
    settle(navmesh.surface, edges["polygon"].repeat(2), ends.reshape(-1, 3))
    return ends, edges["neighbour"] == NONE
