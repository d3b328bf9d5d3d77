"""Vision cones, painted on the floor exactly where a standing player would be seen."""

import math
from functools import cache, partial

import numpy as np
from panda3d.core import NodePath, SamplerState, Texture

from guard3d.arrays import Floats, Points
from guard3d.checks import as_number
from guard3d.draw.cone_shapes import Vertex
from guard3d.draw.geoms import Shape, paint_plainly
from guard3d.draw.palette import state_colour
from guard3d.draw.seen_floor import SeenFloor
from guard3d.draw.wall_tops import are_wall_tops
from guard3d.world.world import World


class Cones:
    """The guards' cones, coloured by state, and striped where crouching hides a player.

    They are plain geometry under `root` (see `core_root`), so they need nothing of the level's shaders.
    With more than `most` guards, only that many have cones: those nearest a point of interest.
    Turn `wall_tops` off for a player who can only walk, and so never stands there.
    """

    def __init__(self, world: World, root: NodePath, most: int = 32, wall_tops: bool = True) -> None:
        self.world = world
        self.most = int(as_number(most, "most", 0))
        self._floor = SeenFloor(world.level, None if wall_tops else partial(are_wall_tops, world))
        self._painted: dict[tuple, bytes] = {}
        self._shape = Shape(root, "cones", Vertex.dtype)
        self.node = self._shape.node
        self.node.set_pos(*self._floor.origin)
        self.node.set_texture(_texture(), 1)
        self.node.set_depth_offset(1)
        self.node.set_bin("transparent", 0)
        paint_plainly(self.node)

    def update(
        self, positions: Floats | None = None, facings: Floats | None = None, near: Floats | None = None
    ) -> None:
        """Repaint. Pass the poses that guards are drawn in, if those are between ticks.

        `near` is the point of interest; by default, the first target.
        """
        world = self.world
        positions = world.positions if positions is None else positions
        facings = world.facings if facings is None else facings
        if near is None:
            near = world.targets[0].position if world.targets else self._floor.origin
        if self._floor.surroundings.refresh():
            self._painted = {}
        painted = {}
        guards, states = world.guards, world.states
        for index in nearest(positions, near, self.most):
            config = guards[index].config
            gates = config.sight_range, config.field_of_view, config.eye_height
            key = positions[index].tobytes(), facings[index].tobytes(), gates, states[index]
            if key in self._painted:
                painted[key] = self._painted[key]
            else:
                vertices = self._floor.triangles(positions[index], facings[index], *gates)
                vertices["color"] = (*state_colour(states[index]), 1)
                painted[key] = vertices.tobytes()
        self._painted = painted
        self._shape.set_vertices(np.frombuffer(b"".join(painted.values()), Vertex.dtype))

    def destroy(self) -> None:
        self.node.remove_node()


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
