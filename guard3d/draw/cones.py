"""Vision cones, painted on the floor exactly where a standing player would be seen."""

import math
from functools import cache, partial
from typing import Any

import numpy as np
from panda3d.core import NodePath, SamplerState, Texture

from guard3d.arrays import Floats, Points
from guard3d.draw.cone_shapes import Vertex
from guard3d.draw.geoms import Shape, paint_plainly
from guard3d.draw.palette import state_colour
from guard3d.draw.seen_floor import Gates, SeenFloor
from guard3d.draw.wall_tops import are_wall_tops
from guard3d.frame.frame import Frame
from guard3d.frame.table import Rows

# Steps of about 0.1 µs, for all cones and for each. In a dense model, those past it try only the head.
EFFORT, LEAST_EFFORT = 60_000, 4_000


class Cones:
    """The guards' and cameras' cones, coloured by state, and striped where crouching hides a player.

    They are plain geometry under `root` (see `core_root`), so they need nothing of the level's shaders.
    """

    def __init__(self, root: NodePath) -> None:
        self.paints_wall_tops = True  # turn it off first, for a player who can only walk and is never there
        self._floor: SeenFloor | None = None
        self._painted: dict[tuple, bytes] = {}
        self._gates: dict[tuple[int, float], tuple[object, Gates]] = {}
        self._version = -1  # of the level, when those were painted
        self._shape = Shape(root, "cones", Vertex.dtype)
        self.node = self._shape.node
        self.node.set_depth_offset(1)
        self.node.set_bin("transparent", 0)
        paint_plainly(self.node)

    def update(self, frame: Frame, near: Floats, most: int) -> None:
        """Paint the cones of up to `most` guards, and as many cameras: those nearest a point."""
        if not (most or self._painted):
            return
        if self._floor is None or self._floor.level is not frame.level:
            self._floor = SeenFloor(frame.level, partial(are_wall_tops, frame), self.paints_wall_tops)
            self.node.set_pos(*self._floor.origin)
            self.node.set_texture(_texture(), 1)
            self._painted = {}
        self._floor.triangle_index.refresh()
        earlier = self._painted if self._version == frame.level.version else {}
        self._painted, self._version = {}, frame.level.version
        watchers = [
            each for rows in (frame.guards, frame.cameras) for each in _nearest_awake(rows, near, most)
        ]
        effort = max(EFFORT // max(len(watchers), 1), LEAST_EFFORT)
        for watcher, feet, gaze, state, eye_level, height in watchers:
            gates = self._gates_of(watcher, eye_level)
            if eye_level > height:  # a roof may hold its eye down
                gates = gates._replace(eye_height=float(watcher.look(feet).eye[1] - feet[1]))
            if (key := (feet, gaze, gates, state)) not in earlier:
                vertices = self._floor.triangles(feet, gaze, gates, effort)
                vertices["color"] = (*state_colour(state), 1)
                earlier[key] = vertices.tobytes()
            self._painted[key] = earlier[key]
        self._shape.set_vertices(np.frombuffer(b"".join(self._painted.values()), Vertex.dtype))

    def _gates_of(self, watcher: Any, eye_level: float) -> Gates:
        config = watcher.config
        if (key := (id(config), eye_level)) not in self._gates:
            self._gates = self._gates if len(self._gates) < 1000 else {}
            self._gates[key] = config, Gates.of(watcher.config_record)  # kept, so that no other takes its id
        return self._gates[key][1]


def _nearest_awake(watchers: Rows[Any], near: Floats, most: int) -> list[tuple[Any, ...]]:
    """Each with its position, gaze, state, eye level and height: a column at a time is quicker."""
    if not len(watchers):
        return []
    rows, column = np.flatnonzero(~watchers.column("is_down")), watchers.column
    rows = rows[nearest(column("position")[rows], near, most)]
    vectors = (map(tuple, column(name)[rows].tolist()) for name in ("position", "gaze"))
    states = map(watchers.labels("state").__getitem__, column("state")[rows].tolist())
    sizes = (
        column(name)[rows].tolist() if name in watchers.kind.readings else [0.0] * len(rows)
        for name in ("eye_level", "height")
    )
    return list(zip(map(watchers.__getitem__, rows.tolist()), *vectors, states, *sizes, strict=True))


def nearest(positions: Points, point: Floats, most: int) -> list[int]:
    """The rows of up to `most` positions, those nearest a point, in their own order."""
    if len(positions) <= most:
        return list(range(len(positions)))
    offsets = positions - point
    return sorted(np.einsum("ij,ij->i", offsets, offsets).argpartition(most)[:most].tolist())


@cache
def _texture() -> Texture:
    """Two discs of white that fade outward to a bright rim: one plain, one in fainter rings."""
    size = 256
    across = (np.arange(size) + 0.5 - size / 2) / (0.49 * size)
    radius = np.hypot(across, across[:, None])
    rim = 0.3 * np.clip((radius - 0.97) / 0.015, 0, 1)
    plain = 0.52 - 0.16 * np.minimum(radius, 1)
    rings = 0.24 + 0.12 * np.clip(2 * np.cos(radius * 20 * math.tau), -1, 1)
    pixels = np.full((size, 2 * size, 4), 255, np.uint8)
    pixels[..., 3] = 255 * np.hstack([plain + rim, rings + rim])
    texture = Texture("cones")
    texture.setup_2d_texture(2 * size, size, Texture.T_unsigned_byte, Texture.F_rgba8)
    texture.set_ram_image(pixels.tobytes())
    texture.minfilter = texture.magfilter = SamplerState.FT_linear
    return texture
