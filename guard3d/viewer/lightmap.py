"""A lightmap: direct light only, in a shelf-packed atlas, measured with the rays that guards use."""

import numpy as np
from panda3d.core import SamplerState, Texture

from guard3d import Level
from guard3d.arrays import Floats
from guard3d.sense.exposure import LIGHT_HEIGHT
from guard3d.viewer.shaders import SUN

FINEST_TEXEL = 0.125  # metres
MOST_TEXELS = 600_000  # beyond one for each triangle; halved where triangles pair up
LONGEST_SIDE = 448  # texels, so that one vast ground plane does not coarsen all the rest
SHADOW_LENGTH = 3.6  # metres toward the sun in which a thing casts one; a roof that is cut away must not
_OFF_SURFACE = 0.03


def is_night(level: Level) -> bool:
    """Whether guards use light here. If not, the view adds a sun, whose shadows hide nobody."""
    return level.ambient_light < 1


def light_on(level: Level, points: Floats) -> Floats:
    """From 0 to 1: by night the light that guards use, by day the sun's."""
    if is_night(level):
        return level.light_at(points)
    return level.clear_lines(points, points + np.multiply(SUN, SHADOW_LENGTH)).astype(float)


def surface_axes(normals: Floats) -> Floats:
    """(t, 2, 3): two directions in each plane. They run along and up a wall, and along x and z on a floor."""
    along = np.cross((0, 1, 0), normals)
    along[np.abs(normals[:, 1]) > 0.999] = np.cross(normals[np.abs(normals[:, 1]) > 0.999], (0, 0, 1))
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    return np.stack([along, np.cross(normals, along)], axis=1)


class Lightmap:
    """Each triangle has a rectangle of texels, on a grid that all triangles in its plane share.

    `corners` are given from `origin`. A floor shows the light that would fall on a player standing on it.
    """

    def __init__(self, level: Level, corners: Floats, normals: Floats, origin: Floats) -> None:
        self._level = level
        axes = surface_axes(normals)
        self.flat = corners @ axes.transpose(0, 2, 1)  # (t, 3, 2) metres within each plane
        extent = np.ptp(self.flat, axis=1) * (normals[:, 1:2] > -0.5)  # undersides are never in view
        texel = _texel_sizes(extent)[:, None, None]
        is_dot = extent.max(axis=1) <= texel.ravel()  # one texel will do
        grid = self.flat / texel
        grid[is_dot] = grid[is_dot].mean(axis=1, keepdims=True)
        first = np.where(is_dot[:, None], grid[:, 0], np.floor(grid.min(axis=1) + 1e-6))
        sizes = (np.ceil(grid.max(axis=1) - first - 1e-6) + 1).astype(int)
        starts = (first[:, None] * texel @ axes)[:, 0]
        starts += normals * ((corners[:, 0] * normals).sum(axis=1, keepdims=True) + _OFF_SURFACE)

        # The two halves of a rectangular face share their texels.
        key = np.column_stack([starts, normals, sizes]).round(4)
        is_new = np.append(True, (key[1:] != key[:-1]).any(axis=1))[: len(key)]
        places, width, height = _pack(sizes[is_new])
        places_by_triangle = places[np.cumsum(is_new) - 1]
        self.texcoords = (grid - first[:, None] + places_by_triangle[:, None] + 0.5) / (width, height)
        self._lay_out(starts[is_new] + origin, (axes * texel)[is_new], sizes[is_new], places, width)

        self._pixels = np.zeros(width * height, np.uint8)
        self._light = np.zeros((2, len(self._points)), np.float32)
        self.texture = Texture("lightmap")
        self.texture.setup_2d_texture(width, height, Texture.T_unsigned_byte, Texture.F_luminance)
        self.texture.minfilter = self.texture.magfilter = SamplerState.FT_linear
        self._ambient = -1.0
        self._lamps: set[tuple] = set()
        self._boxes: set = set()

    def _lay_out(
        self, starts: Floats, steps: Floats, sizes: np.ndarray, places: np.ndarray, width: int
    ) -> None:
        """For each texel: its point in the level, its pixel, and its neighbours within its rectangle."""
        counts = sizes.prod(axis=1)

        def spread(values: np.ndarray) -> np.ndarray:
            return values.repeat(counts, axis=0)

        index, columns = np.arange(counts.sum()), spread(sizes[:, 0])
        row, column = np.divmod(index - spread(np.cumsum(counts) - counts), columns)
        self._points = (
            spread(starts) + column[:, None] * spread(steps[:, 0]) + row[:, None] * spread(steps[:, 1])
        )
        self._is_floor = spread(np.abs(steps[:, 1, 1]) < 0.75 * np.linalg.norm(steps[:, 1], axis=1))
        self._pixel = spread(places @ (1, width)) + row * width + column
        self._neighbours = [
            (index - (column > 0), index + (column < columns - 1)),
            (index - columns * (row > 0), index + columns * (row < spread(sizes[:, 1]) - 1)),
        ]

    def update(self) -> None:
        """Measure again wherever a lamp, a door or a box has changed the light."""
        level = self._level
        stale = self._stale_texels()
        points = self._points[stale]
        if not len(points):
            return
        if is_night(level):
            points = points + self._is_floor[stale, None] * np.array([0, LIGHT_HEIGHT - _OFF_SURFACE, 0])
        light = light_on(level, points)
        for unblurred, (before, after) in zip(self._light, self._neighbours, strict=True):
            unblurred[stale] = light  # a little blur, along and then across, hides the grid
            light = 0.5 * light + 0.25 * (unblurred[before[stale]] + unblurred[after[stale]])
        self._pixels[self._pixel[stale]] = light * 255 + 0.5
        self.texture.set_ram_image(self._pixels)

    def _stale_texels(self) -> slice | np.ndarray:
        level = self._level
        lamps = {(tuple(lamp.position), lamp.radius, lamp.brightness) for lamp in level.lamps if lamp.on}
        boxes = {part.box for part in level.obstacles if part.material != "glass"}
        boxes |= {door.box for door in level.doors if not door.is_open}
        moved = [(np.array(box.centre), np.linalg.norm(box.size) / 2) for box in boxes ^ self._boxes]
        spheres = [(np.array(position), radius) for position, radius, _ in lamps ^ self._lamps]
        is_all_stale = level.ambient_light != self._ambient or len(moved) + len(spheres) > 16
        self._ambient, self._lamps, self._boxes = level.ambient_light, lamps, boxes
        if is_all_stale:
            return slice(None)
        for centre, size in moved:
            if is_night(level):
                spheres += [
                    (np.array(at), far) for at, far, _ in lamps if np.linalg.norm(centre - at) < far + size
                ]
            else:
                spheres.append((centre - np.multiply(SUN, SHADOW_LENGTH / 2), size + SHADOW_LENGTH / 2))
        is_stale = np.zeros(len(self._points), bool)
        for centre, radius in spheres:
            offsets = self._points - centre
            is_stale |= np.einsum("ij,ij->i", offsets, offsets) < (radius + LIGHT_HEIGHT) ** 2
        return np.flatnonzero(is_stale)


def _texel_sizes(extents: Floats) -> Floats:
    """In metres, for triangles that take (t, 2) metres each way: as fine as MOST_TEXELS allows."""
    longest = extents.max(axis=1)
    sizes = np.maximum(longest / LONGEST_SIDE, FINEST_TEXEL)
    while ((extents / sizes[:, None] + 2).prod(axis=1) * (longest > sizes)).sum() > MOST_TEXELS:
        sizes = np.maximum(sizes, 1.25 * sizes.min())
    return sizes


def _pack(sizes: np.ndarray) -> tuple[np.ndarray, int, int]:
    """Put rectangles on shelves, tallest first. Returns their places, and the width and height of it all."""
    order = np.argsort(-sizes[:, 1], kind="stable")
    widths, heights = sizes[order].T
    shelf_length = int(np.sqrt(widths @ heights)) + 1
    shelves, x = np.divmod(np.cumsum(widths) - widths, shelf_length)
    is_first = np.diff(shelves, prepend=-1) > 0
    tops = np.cumsum(heights[is_first])
    places = np.empty_like(sizes)
    places[order] = np.column_stack([x, (tops - heights[is_first])[np.cumsum(is_first) - 1]])
    width, height = (x + widths).max(initial=1), tops.max(initial=1)
    return places, int(width + -width % 4), int(height)
