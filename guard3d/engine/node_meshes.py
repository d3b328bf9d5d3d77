"""The triangles of what a scene graph draws, and of the colliders in it that nothing drawn stands for."""

from collections.abc import Container, Iterator
from typing import NamedTuple

import numpy as np
from panda3d.core import (
    Character,
    CollisionNode,
    CullFaceAttrib,
    Geom,
    GeomNode,
    GeomPrimitive,
    GeomVertexFormat,
    LODNode,
    NodePath,
    PandaNode,
    PfmFile,
    ShaderTerrainMesh,
    SwitchNode,
    Texture,
    Thread,
)

from guard3d.arrays import Floats, Ints
from guard3d.engine.bullet_shapes import (
    bullet_meshes,
    is_bullet_body,
    is_bullet_scenery,
    is_character_controller,
)
from guard3d.engine.colliders import collider_meshes
from guard3d.engine.host import Host, placed
from guard3d.geometry.mesh import TriangleMesh, check_triangle_count, join

NOT_SCENERY = "guard3d-not-scenery"  # the tag of a node that is never read
_NOTHING = join([])


class NodeMesh(NamedTuple):
    top: NodePath  # the game's own object, which it was found under
    node: NodePath
    mesh: TriangleMesh  # in guard3d's axes, facing out


def read_meshes(host: Host, tops: list[NodePath], skipped: Container[PandaNode]) -> list[NodeMesh]:
    """Everything solid at or under these nodes, each piece once."""
    reader, pieces = _Reader(host), {}
    for top in tops:
        for node in _walk(top, skipped, with_characters=False):
            if node.get_key() not in pieces and len((mesh := reader.read(node)).triangles):
                pieces[node.get_key()] = NodeMesh(top, _entity_in(node) or node, mesh)
    return list(pieces.values())


def outline(host: Host, node: NodePath) -> Floats:
    """The vertices of a body, hidden or not, in its node's own space.

    A Bullet body is as large as its shapes, and any other that draws nothing as its colliders. What hangs
    from the camera is no part of it, and nor are the children of an Entity that has a model of its own.
    """
    if is_bullet_body(node.node()) and (shapes := bullet_meshes(node)):
        return join(shapes).vertices
    model = getattr(node, "model", None)
    top = model if isinstance(model, NodePath) and not model.is_empty() else node
    drawn, solid = [np.empty((0, 3))], [np.empty((0, 3))]
    for part in _walk(top, {eye.node() for eye in host.eyes}, with_characters=True):
        matrix = np.array(part.get_mat(node))[:, :3]
        if isinstance(part.node(), GeomNode):
            meshes = [_read_geom(geom) for geom in part.node().get_geoms()]
            drawn += [placed(vertices[triangles.ravel()], matrix) for vertices, triangles in meshes]
        elif isinstance(part.node(), CollisionNode):
            solid += [placed(mesh.vertices, matrix) for mesh in collider_meshes(part.node())]
        elif is_bullet_body(part.node()):
            solid += [placed(mesh.vertices, matrix) for mesh in bullet_meshes(part)]
    return points if len(points := np.concatenate(drawn)) else np.concatenate(solid)


def _walk(top: NodePath, skipped: Container[PandaNode], with_characters: bool) -> Iterator[NodePath]:
    waiting = [NodePath(top)]
    while waiting:
        path = waiting.pop()
        node = path.node()
        if node in skipped or node.has_tag(NOT_SCENERY) or path.has_billboard():
            continue
        if with_characters or not (isinstance(node, Character) or is_character_controller(node)):
            yield path
            waiting += reversed(_shown_children(path))


def _shown_children(path: NodePath) -> list[NodePath]:
    node, children = path.node(), list(path.get_children())
    if isinstance(node, LODNode) and node.get_num_switches():
        finest = int(np.argmin(node.get_outs()))
        return children[finest : finest + 1]
    if isinstance(node, SwitchNode):
        return children[node.get_visible_child() :][:1]
    return children


class _Reader:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._geoms: dict[int, tuple[Geom, TriangleMesh]] = {}  # a level is often one model many times

    def read(self, path: NodePath) -> TriangleMesh:
        node = path.node()
        if isinstance(node, GeomNode) and not path.is_hidden():
            return self._drawn(path)
        if isinstance(node, ShaderTerrainMesh) and not path.is_hidden():
            matrix = self._host.matrix(path)
            return _moved(_heightfield(node.get_heightfield()), matrix, _mirrors(matrix))
        if isinstance(node, CollisionNode) and not _is_fitted_to_a_model(path):
            matrix = self._host.matrix(path)
            return _moved(join(collider_meshes(node)), matrix, _mirrors(matrix))
        if is_bullet_scenery(node) and _is_bare(path):
            matrix = self._host.matrix(path)
            return _moved(join(bullet_meshes(path)), matrix, _mirrors(matrix))
        return _NOTHING

    def _drawn(self, path: NodePath) -> TriangleMesh:
        meshes = [self._geom(geom) for geom in path.node().get_geoms()]
        matrix = self._host.matrix(path)
        # A left-handed engine draws faces the other way round, and crossing to our axes mirrors them back.
        is_reversed = _mirrors(matrix) != self._host.axes.is_mirrored
        mesh = _moved(meshes[0] if len(meshes) == 1 else join(meshes), matrix, is_reversed)
        return _face_up_if_a_sheet(mesh) if meshes and _is_two_sided(path) else mesh

    def _geom(self, geom: Geom) -> TriangleMesh:
        if geom.this not in self._geoms:
            self._geoms[geom.this] = geom, _read_geom(geom)  # held, so that no other takes its address
        return self._geoms[geom.this][1]


def _read_geom(geom: Geom) -> TriangleMesh:
    data = geom.get_vertex_data()
    if geom.get_primitive_type() != Geom.PT_polygons or not data.get_num_rows():
        return _NOTHING
    data = data.animate_vertices(True, Thread.get_current_thread()).convert_to(GeomVertexFormat.get_v3())
    vertices = np.frombuffer(data.get_array(0).get_handle().get_data(), np.float32).reshape(-1, 3)
    indices = [_indices(primitive.decompose()) for primitive in geom.get_primitives()]
    corners = np.concatenate([np.empty(0, np.int32), *indices], dtype=np.int32, casting="unsafe")
    return TriangleMesh(vertices.astype(float), corners[: len(corners) // 3 * 3].reshape(-1, 3))


def _indices(triangles: GeomPrimitive) -> Ints:
    if not triangles.is_indexed():
        return np.arange(triangles.get_num_vertices(), dtype=np.int32) + triangles.get_first_vertex()
    return np.frombuffer(triangles.get_vertices().get_handle().get_data(), f"u{triangles.get_index_stride()}")


def _heightfield(texture: Texture) -> TriangleMesh:
    """What a terrain's shader makes of its texture: the unit square, with heights from 0 to 1."""
    rows, columns = texture.get_y_size(), texture.get_x_size()
    check_triangle_count(2 * (rows - 1) * (columns - 1))
    heights = PfmFile()
    texture.store(heights)
    z = np.array(memoryview(heights)).reshape(rows, columns, -1)[::-1, :, 0]
    x, y = np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows)
    corners = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)[:-1, :-1, None]
    triangles = corners + np.array((0, 1, columns + 1, 0, columns + 1, columns), np.int32)
    return TriangleMesh(np.stack([x, y, z], axis=2).reshape(-1, 3), triangles.reshape(-1, 3))


def _mirrors(matrix: Floats) -> bool:
    return bool(np.linalg.det(matrix[:3]) < 0)


def _moved(mesh: TriangleMesh, matrix: Floats, is_reversed: bool) -> TriangleMesh:
    triangles = mesh.triangles[:, ::-1] if is_reversed else mesh.triangles
    return TriangleMesh(placed(mesh.vertices, matrix), triangles)


def _is_two_sided(path: NodePath) -> bool:
    culling = path.get_net_state().compose(path.node().get_geom_state(0)).get_attrib(CullFaceAttrib)
    return culling is not None and culling.get_effective_mode() == CullFaceAttrib.M_cull_none


def _face_up_if_a_sheet(mesh: TriangleMesh) -> TriangleMesh:
    """A sheet that is drawn from both sides is a floor whichever way it was made."""
    a, b, c = mesh.vertices[mesh.triangles].transpose(1, 0, 2)
    if len(a) and np.cross(b - a, c - a)[:, 1].max() < 0:
        return TriangleMesh(mesh.vertices, mesh.triangles[:, ::-1])
    return mesh


def _is_fitted_to_a_model(collider: NodePath) -> bool:
    """Whether a collider is only a rough copy of what its parent draws. Guards go by what is drawn."""
    parent = collider.get_parent()
    if parent.has_python_tag("Entity"):
        model = parent.get_python_tag("Entity").model
        return bool(model) and not model.is_hidden()
    return _fits_its_parent(collider, collider_meshes(collider.node()))


def _is_bare(body: NodePath) -> bool:
    """Whether a Bullet body is there, with no model to stand for it."""
    if any(not model.is_hidden() for model in body.find_all_matches("**/+GeomNode")):
        return False
    if entity := _entity_in(body):
        return not entity.is_stashed()
    return not _fits_its_parent(body, bullet_meshes(body))


def _entity_in(path: NodePath) -> NodePath | None:
    """The Entity that a `PhysicsEntity` keeps under its rigid body, and disables in place of that."""
    return path.get_python_tag("Entity") if is_bullet_scenery(path.node()) else None


def _fits_its_parent(collider: NodePath, meshes: list[TriangleMesh]) -> bool:
    parent = collider.get_parent()
    if parent.is_hidden() or not parent.has_parent() or not (bounds := parent.get_tight_bounds(collider)):
        return False
    if len(meshes) != 1:  # several solids may be invisible walls all round the model
        return False
    (low, high), vertices = np.array(bounds), meshes[0].vertices
    overlap = np.minimum(high, vertices.max(axis=0)) - np.maximum(low, vertices.min(axis=0))
    return bool((overlap >= (high - low) / 2).all())
