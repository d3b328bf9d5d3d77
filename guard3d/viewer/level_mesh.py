"""The level's fixed triangles on screen: those that guards see and walk by, in their own colours."""

from pathlib import Path

import numpy as np
from panda3d.core import GeomLines, GeomTriangles, NodePath, PNMImage, SamplerState, StringStream, Texture

from guard3d import Frame, Level
from guard3d.arrays import Floats, Vector
from guard3d.draw.geoms import COLOURED, Shape
from guard3d.draw.wall_tops import are_wall_tops
from guard3d.scene.geometry import DrawnPiece
from guard3d.viewer.lightmap import Lightmap
from guard3d.viewer.primitives import corners_of, normals_of
from guard3d.viewer.shaders import FLOORS, WALLS, shader

FLOOR_COLOUR, WALL_COLOUR = (0.56, 0.58, 0.55), (0.72, 0.68, 0.6)
FOLIAGE_COLOUR, GLASS_COLOUR = (0.24, 0.48, 0.22), (0.6, 0.85, 1.0)
GLASS_OPACITY = 0.3
WALL_TOP_SHADE = 0.66  # so that what cannot be walked on reads as a plan of the level
CAP_SHADE, BACK_SHADE = 0.62, 0.6
OWN_SHADE = 0.8  # of a model's colours, so that white does not glare in the sun, and cones show on it
MOST_LAYERS = 6  # surfaces, such as those of floors, that a wall is followed down through
LARGEST_PICTURE = 8192  # pixels each way
MOST_OUTLINED = 50_000  # triangles; outlines on finer models are only noise

_SURFACE = np.dtype(
    [
        ("vertex", "f4", 3),
        ("color", "f4", 4),
        ("surface_normal", "f4", 3),
        ("light_texel", "f4", 2),
        ("pattern", "f4", 4),
    ]
)
_CAP = np.dtype([("vertex", "f4", 3), ("color", "f4", 4), ("solid_from", "f4")])
_PROBES = np.vstack([np.full(3, 1 / 3), 0.08 + 0.76 * np.identity(3), 0.46 - 0.38 * np.identity(3)])
# The width and height of a stone, how far each course is set over, and how much stones differ.
_PAVING, _BRICKS, _LEAVES = (1, 1, 0, 0.075), (0.8, 0.4, 0.5, 0.09), (0.22, 0.18, 0.37, 0.55)


class LevelMesh:
    """`parent` has its zero at `origin`. `floors` is the corners of the triangles that can be stood on."""

    def __init__(self, pieces: list[DrawnPiece], frame: Frame, parent: NodePath, origin: Floats) -> None:
        opaque = [piece for piece in pieces if piece.material != "glass"]
        corners, counts = _corners(opaque) - origin, [len(piece.mesh.triangles) for piece in opaque]
        normals = normals_of(corners)
        self.lightmap = Lightmap(frame.level, corners, normals, origin)
        is_leafy = np.repeat([piece.material == "foliage" for piece in opaque], counts).astype(bool)
        is_flat = (normals[:, 1] > 0.7) & ~is_leafy
        is_floor = is_flat.copy()
        is_floor[is_flat] = ~are_wall_tops(frame, corners[is_flat] + origin)
        self.floors = corners[is_floor]

        vertices = np.ones((len(corners), 3), _SURFACE)
        vertices["vertex"], vertices["surface_normal"] = corners, normals[:, None]
        vertices["light_texel"] = self.lightmap.texcoords
        kinds = np.where(is_leafy, 2, is_flat)
        stones = np.array([_BRICKS, _PAVING, _LEAVES])[kinds, None]
        vertices["pattern"][..., :2] = self.lightmap.flat / stones[..., :2] + 0.01
        vertices["pattern"][..., 2:] = stones[..., 2:]
        usual = np.array([WALL_COLOUR, FLOOR_COLOUR, FOLIAGE_COLOUR])
        vertices["color"] = np.insert(usual, 3, BACK_SHADE, axis=1)[kinds, None]
        pictures, picture_of = _paint(opaque, vertices)
        tints = np.array([(1, 1, 1), *map(_mean_colour, pictures)])[picture_of] * vertices["color"][:, 0, :3]
        _draw_caps(parent, frame.level, corners, tints, (normals[:, 1] > 0.1) & ~is_leafy, origin)
        vertices["color"][is_flat & ~is_floor, :, :3] *= WALL_TOP_SHADE

        groups = 2 * picture_of + is_floor  # floors come first, for the cones that show through walls
        for group in np.unique(groups).tolist():
            shape = Shape(parent, "level", _SURFACE)
            shape.set_vertices(vertices.take(np.flatnonzero(groups == group), axis=0).ravel())
            shape.node.set_shader(shader("textured" if group > 1 else "level"))
            shape.node.set_shader_input("lightmap", self.lightmap.texture)
            if group > 1:
                shape.node.set_shader_input("picture", pictures[group // 2 - 1])
            shape.node.set_two_sided(True)  # both sides block sight, so both must show
            shape.node.set_bin("background", FLOORS if group % 2 else WALLS)

        if len(corners) <= MOST_OUTLINED:
            bare = ~is_leafy & (picture_of == 0)
            _draw_plain(parent, _creases(corners[bare], normals[bare]), (0.05, 0.05, 0.1, 0.3), GeomLines)
        _draw_glass(parent, [piece for piece in pieces if piece.material == "glass"], origin)


def _corners(pieces: list[DrawnPiece]) -> Floats:
    return np.concatenate([np.empty((0, 3, 3)), *(corners_of(piece.mesh) for piece in pieces)])


def _paint(pieces: list[DrawnPiece], vertices: np.ndarray) -> tuple[list[Texture], np.ndarray]:
    """Give vertices the scene's colours or their model's. Returns textures, and each triangle's, from 1."""
    numbers: dict[bytes | Path | None, int] = {None: 0}
    pictures: list[Texture] = []
    picture_of, start = np.zeros(len(vertices), int), 0
    has_colours = _are_coloured(pieces)
    for piece in pieces:
        rows, surface = slice(start, start := start + len(piece.mesh.triangles)), piece.surface
        colour, pattern = vertices["color"][rows], vertices["pattern"][rows]
        if piece.colour:
            colour[..., :3] = piece.colour
        if surface is None:
            continue
        material = surface.material
        if material.is_double_sided:
            colour[..., 3] = 1
        if surface.uvs is not None and material.texture not in numbers:
            pictures += filter(None, [picture := _read_picture(material.texture)])
            numbers[material.texture] = len(pictures) if picture else 0
        picture_of[rows] = number = 0 if surface.uvs is None else numbers[material.texture]
        if number or has_colours:
            colour[..., :3] = np.multiply(material.colour, 1 if surface.colours is None else surface.colours)
            colour[..., :3] *= OWN_SHADE
            pattern[..., 3] /= 2
        if number:
            pattern[..., :2], pattern[..., 2] = surface.uvs, material.alpha_cutoff or 0
    return pictures, picture_of


def _are_coloured(pieces: list[DrawnPiece]) -> bool:
    """A model all of one grey was never coloured, and reads better with floors and walls apart."""
    surfaces = [piece.surface for piece in pieces if piece.surface is not None]
    colours = np.reshape([each.material.colour for each in surfaces], (-1, 3))
    is_painted = any(each.colours is not None and np.ptp(each.colours) > 0.02 for each in surfaces)
    return is_painted or bool(len(colours) and np.ptp(colours) > 0.02)


def _read_picture(source: bytes | Path | None) -> Texture | None:
    """None for one that is missing, damaged or vast: its surface then has only its colour."""
    try:
        data = source.read_bytes() if isinstance(source, Path) else source or b""
    except OSError:
        return None
    image, name = PNMImage(), source.name if isinstance(source, Path) else ""
    if not image.read_header(StringStream(data), name) or max(image.size) > LARGEST_PICTURE:
        return None
    texture = Texture("picture")
    if not (image.read(StringStream(data), name) and texture.load(image)):
        return None
    texture.minfilter = SamplerState.FT_linear_mipmap_linear
    return texture


def _mean_colour(picture: Texture) -> Floats:
    pixels = np.frombuffer(picture.get_ram_image_as("RGB"), f"u{picture.component_width}").reshape(-1, 3)
    return pixels[:: len(pixels) // 997 + 1].mean(axis=0) / np.iinfo(pixels.dtype).max


def _draw_caps(
    parent: NodePath, level: Level, corners: Floats, colours: Floats, is_top: np.ndarray, origin: Floats
) -> None:
    """Close the walls that a cut opens. A top is that of a solid as far down as all its probes say."""
    is_top = is_top & (
        corners[..., 1].max(axis=1) + origin[1] > level.bounds[0][1] + level.settings.agent_height
    )
    if not is_top.any() or not len(level.navmesh.mesh.polygons):
        return
    probes = (_PROBES @ corners[is_top]).reshape(-1, 3) + origin
    solid_from = _solid_down_to(level, probes).reshape(-1, len(_PROBES)).max(axis=1) - origin[1]
    is_deep = solid_from < corners[is_top][..., 1].min(axis=1) - 0.1
    vertices = np.ones((is_deep.sum(), 3), _CAP)
    vertices["vertex"], vertices["solid_from"] = corners[is_top][is_deep], solid_from[is_deep, None]
    vertices["color"][..., :3] = CAP_SHADE * colours[is_top][is_deep, None]
    shape = Shape(parent, "caps", _CAP)
    shape.set_vertices(vertices.ravel())
    shape.node.set_shader(shader("cap"))
    shape.node.set_bin("background", WALLS)


def _solid_down_to(level: Level, points: Floats) -> Floats:
    """For each point, the last surface straight below it before there is floor to walk on."""
    points, rows, bottom = points.copy(), np.arange(len(points)), level.bounds[0][1]
    for crossed in range(MOST_LAYERS):
        starts = points[rows] - (0, 0.005, 0)
        drops = level.first_hit(starts, starts * (1, 0, 1) + (0, bottom - 1, 0))
        if not crossed:
            points[rows[drops == np.inf], 1] = bottom  # a wall with no floor under it
        rows, hits = rows[drops < np.inf], starts[drops < np.inf]
        hits[:, 1] -= drops[drops < np.inf]
        is_inside = np.linalg.norm(level.navmesh.snap(hits) - hits, axis=1) > 0.15
        points[rows := rows[is_inside]] = hits[is_inside]
    return points[:, 1]


def _draw_glass(parent: NodePath, pieces: list[DrawnPiece], origin: Floats) -> None:
    if len(panes := _corners(pieces) - origin):
        tints = [(*_glass_colour(piece), GLASS_OPACITY / 2) for piece in pieces]
        by_triangle = np.repeat(tints, [len(piece.mesh.triangles) for piece in pieces], axis=0)
        _draw_plain(parent, panes, by_triangle[:, None]).set_two_sided(True)
        _draw_plain(parent, _creases(panes, normals_of(panes)), (*GLASS_COLOUR, 0.7), GeomLines)


def _glass_colour(piece: DrawnPiece) -> Vector:
    own = piece.surface.material.colour if piece.surface else GLASS_COLOUR
    return piece.colour or (own if np.ptp(own) > 0.02 else GLASS_COLOUR)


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
