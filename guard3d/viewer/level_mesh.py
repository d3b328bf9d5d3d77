"""The level's fixed triangles on screen: the very ones that guards see and walk by."""

import numpy as np
from panda3d.core import GeomLines, GeomTriangles, NodePath

from guard3d import Frame
from guard3d.arrays import Floats
from guard3d.draw.geoms import COLOURED, Shape
from guard3d.draw.wall_tops import are_wall_tops
from guard3d.scene.geometry import Piece
from guard3d.viewer.lightmap import Lightmap
from guard3d.viewer.primitives import corners_of, normals_of
from guard3d.viewer.shaders import shader

FLOOR_COLOUR, WALL_COLOUR = (0.56, 0.58, 0.55), (0.72, 0.68, 0.6)
FOLIAGE_COLOUR, GLASS_COLOUR = (0.24, 0.48, 0.22), (0.6, 0.85, 1.0)
GLASS_OPACITY = 0.3
WALL_TOP_SHADE = 0.66  # so that what cannot be walked on reads as a plan of the level
MOST_OUTLINED = 50_000  # triangles; outlines on finer models are only noise

_SURFACE = np.dtype(
    [
        ("vertex", "f4", 3),
        ("color", "f4", 4),
        ("surface_normal", "f4", 3),
        ("light_texel", "f4", 2),
        ("masonry", "f4", 4),
    ]
)
# The width and height of a stone, how far each course is set over, and how much stones differ.
_PAVING, _BRICKS, _LEAVES = (1, 1, 0, 0.075), (0.8, 0.4, 0.5, 0.09), (0.22, 0.18, 0.37, 0.55)


class LevelMesh:
    """`parent` has its zero at `origin`."""

    def __init__(self, pieces: list[Piece], frame: Frame, parent: NodePath, origin: Floats) -> None:
        opaque = [piece for piece in pieces if piece.material != "glass"]
        corners, colours = _coloured_corners(opaque, origin)
        normals = normals_of(corners)
        self.lightmap = Lightmap(frame.level, corners, normals, origin)
        is_leafy = np.repeat(
            [piece.material == "foliage" for piece in opaque], [len(piece.mesh.triangles) for piece in opaque]
        ).astype(bool)
        is_floor = normals[:, 1:2] > 0.7
        stones = np.where(is_leafy[:, None], _LEAVES, np.where(is_floor, _PAVING, _BRICKS))
        usual = np.where(is_leafy[:, None], FOLIAGE_COLOUR, np.where(is_floor, FLOOR_COLOUR, WALL_COLOUR))

        colours = np.where(np.isnan(colours), usual, colours)
        tops = np.flatnonzero(is_floor[:, 0] & ~is_leafy)
        tops = tops[are_wall_tops(frame, corners[tops] + origin)]
        colours[tops] *= WALL_TOP_SHADE

        vertices = np.ones((len(corners), 3), _SURFACE)
        vertices["vertex"] = corners
        vertices["color"][..., :3] = colours[:, None]
        vertices["surface_normal"] = normals[:, None]
        vertices["light_texel"] = self.lightmap.texcoords
        vertices["masonry"][..., :2] = self.lightmap.flat / stones[:, None, :2] + 0.01
        vertices["masonry"][..., 2:] = stones[:, None, 2:]
        surfaces = Shape(parent, "level", _SURFACE)
        surfaces.set_vertices(vertices.ravel())
        surfaces.node.set_shader(shader("level"))
        surfaces.node.set_shader_input("lightmap", self.lightmap.texture)
        surfaces.node.set_two_sided(True)  # both sides block sight, so both must show
        surfaces.node.set_bin("background", 0)

        if len(corners) <= MOST_OUTLINED:
            solid = ~is_leafy
            _draw_plain(parent, _creases(corners[solid], normals[solid]), (0.05, 0.05, 0.1, 0.3), GeomLines)
        panes, tints = _coloured_corners([piece for piece in pieces if piece.material == "glass"], origin)
        if len(panes):
            tints = np.where(np.isnan(tints), GLASS_COLOUR, tints)
            _draw_plain(parent, panes, np.insert(tints, 3, GLASS_OPACITY / 2, axis=1)[:, None]).set_two_sided(
                True
            )
            _draw_plain(parent, _creases(panes, normals_of(panes)), (*GLASS_COLOUR, 0.7), GeomLines)


def _coloured_corners(pieces: list[Piece], origin: Floats) -> tuple[Floats, Floats]:
    """The corners of each triangle, and its colour: NaN where the scene names none."""
    corners = np.concatenate([np.empty((0, 3, 3)), *(corners_of(piece.mesh) for piece in pieces)]) - origin
    colours = np.reshape([piece.colour or (np.nan,) * 3 for piece in pieces], (-1, 3))
    return corners, colours.repeat([len(piece.mesh.triangles) for piece in pieces], axis=0)


def _creases(corners: Floats, normals: Floats) -> Floats:
    """(e, 2, 3): the edges at which a surface bends sharply or ends, lifted just off it."""
    edges = np.stack([corners, np.roll(corners, -1, axis=1)], axis=2).reshape(-1, 2, 3)
    key = np.hstack([edges.sum(axis=1), np.abs(edges[:, 0] - edges[:, 1])]).round(4) + 0.0
    _, first, group, counts = np.unique(key.view("V48").ravel(), True, True, True)
    mean = np.column_stack([np.bincount(group, part.repeat(3)) for part in normals.T]) / counts[:, None]
    is_crease = (np.linalg.norm(mean, axis=1) < 0.95) | (counts == 1)
    return edges[first[is_crease]] + 0.012 * mean[is_crease, None]


def _draw_plain(
    parent: NodePath, points: Floats, colour: object, primitive: type = GeomTriangles
) -> NodePath:
    vertices = np.empty(points.shape[:2], COLOURED)
    vertices["vertex"], vertices["color"] = points, colour
    shape = Shape(parent, "plain", COLOURED, primitive)
    shape.set_vertices(vertices.ravel())
    shape.node.set_shader(shader("plain"))
    shape.node.set_transparency(True)
    shape.node.set_depth_write(False)
    return shape.node
