"""The tree of nodes that each reader makes of its file, and the walk that places it in the world."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from guard3d.arrays import Vector
from guard3d.errors import Guard3DError
from guard3d.formats.files import Reals
from guard3d.formats.model import Camera, Light, Model, Node, Surface
from guard3d.formats.roles import inherited_role, split_role, surface_kind
from guard3d.formats.transforms import IDENTITY, Y_UP, moved
from guard3d.geometry.mesh import check_triangle_count

MAX_NODES = 500_000


class FileMesh(NamedTuple):
    """A node's geometry. It is read only if the node is shown, and the whole model is within the limit."""

    triangle_count: int
    read: Callable[[], list[Surface]]
    offset: Reals | None = IDENTITY  # (4, 4) within the node; None if a skin has placed it in the world


@dataclass(eq=False)
class FileNode:
    name: str = ""
    matrix: Reals = field(default_factory=lambda: IDENTITY)  # to its parent's space
    children: "list[FileNode]" = field(default_factory=list)
    meshes: list[FileMesh] = field(default_factory=list)
    properties: dict[str, Any] = field(default_factory=dict)
    is_hidden: bool = False  # with all that is below it
    light: Light | None = None
    camera: Camera | None = None
    facing: Vector | None = None  # in its own space, if not its front
    world: Reals = field(default_factory=lambda: IDENTITY)  # set before any mesh is read, for skins


class FileScene(NamedTuple):
    root: FileNode  # stands for the file: its matrix undoes the file's own unit and up axis
    front: Vector = (0, 0, 1)  # of a node, in its own space


def leaf(name: str, surfaces: list[Surface]) -> FileNode:
    """A node for geometry that has been read already."""
    return FileNode(
        name, meshes=[FileMesh(sum(len(each.mesh.triangles) for each in surfaces), lambda: surfaces)]
    )


def check_node_count(count: int) -> None:
    if count > MAX_NODES:
        raise Guard3DError(f"the model is over the limit of {MAX_NODES:,} nodes; join its objects")


def place(scene: FileScene, scale: float, turn: Reals) -> Model:
    """The model, turned and scaled about the origin."""
    scene.root.world = np.diag([scale, scale, scale, 1]) @ turn @ scene.root.matrix
    front = scene.front if turn is Y_UP else (0, -1, 0)
    unit = abs(float(np.linalg.det(scene.root.world))) ** (1 / 3)
    shown = _shown_nodes(scene.root)
    check_triangle_count(sum(mesh.triangle_count for each, *_ in shown for mesh in each.meshes))
    nodes: dict[FileNode, Node] = {}
    for source, above, own_role in shown:
        parent = nodes.get(above)
        role = own_role or inherited_role(source.name, parent.role if parent else None)
        surfaces = [
            Surface(*placed[:4], surface_kind(role, placed.material))
            for mesh in source.meshes
            for placed in _placed(mesh, source.world)
        ]
        x, y, z = source.world[:3, :3].dot(source.facing or front).tolist()
        length = math.hypot(x, y, z)
        facing = (x / length, y / length, z / length) if length else (0.0, 0.0, 1.0)
        light = source.light
        if light and light.range:
            light = light._replace(range=light.range * unit)
        nodes[source] = node = Node(
            source.name, role, bool(own_role), source.properties, source.world, facing, surfaces,
            light, source.camera, parent,
        )  # fmt: skip
        if parent:
            parent.children.append(node)
    return Model(list(nodes.values()), scene.root.properties)


def _shown_nodes(root: FileNode) -> list[tuple[FileNode, FileNode, str | None]]:
    """Each with its parent and own role. All nodes get a `world`, as a hidden joint still moves its skin."""
    shown, seen = [], set()
    stack = [(child, root, True) for child in reversed(root.children)]
    while stack:
        node, parent, is_shown = stack.pop()
        if node in seen:
            raise Guard3DError(f"the file is damaged: node {node.name!r} has two parents, or is its own")
        seen.add(node)
        node.world = parent.world.dot(node.matrix)
        role = split_role(node.name)[1]
        if is_shown := is_shown and not node.is_hidden and role != "ignore":
            shown.append((node, parent, role))
        stack += [(child, node, is_shown) for child in reversed(node.children)]
    return shown


def _placed(mesh: FileMesh, world: Reals) -> list[Surface]:
    if not mesh.triangle_count:
        return []
    if mesh.offset is None:
        return mesh.read()
    matrix = world if mesh.offset is IDENTITY else world @ mesh.offset
    return [moved(surface, matrix) for surface in mesh.read()]
