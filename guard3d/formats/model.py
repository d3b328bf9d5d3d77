"""What a model file holds, whatever its format. All of it is in metres and world space, with y up."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guard3d.arrays import Vector
from guard3d.formats.files import Reals
from guard3d.geometry.mesh import TriangleMesh

MAX_GLASS_OPACITY = 0.5


@dataclass(frozen=True, eq=False)
class Material:
    """How a surface looks. Its colour, its texture and the surface's vertex colours multiply."""

    name: str = ""
    colour: Vector = (1.0, 1.0, 1.0)  # red, green and blue from 0 to 1, as the file states them
    opacity: float = 1.0  # the share of light that it stops, through alpha and transmission together
    is_double_sided: bool = False
    texture: bytes | Path | None = field(default=None, repr=False)  # not decoded, so it may be damaged
    alpha_cutoff: float | None = None  # texels with less alpha are holes

    @property
    def is_glass(self) -> bool:
        return self.opacity <= MAX_GLASS_OPACITY


NO_MATERIAL = Material()


class Surface(NamedTuple):
    """The triangles of one node that share a material."""

    mesh: TriangleMesh
    material: Material = NO_MATERIAL
    uvs: NDArray[np.float32] | None = None  # (t, 3, 2) at each corner, from the image's bottom left
    colours: NDArray[np.float32] | None = None  # (t, 3, 3) at each corner
    kind: str = "solid"  # to guards: "solid", "glass", "foliage", or "marker", which blocks nothing


class Light(NamedTuple):
    """A point light, at its node's position."""

    colour: Vector
    intensity: float  # candela in glTF; in other formats, 1 is an ordinary light. NaN if it is damaged.
    range: float | None = None


class Camera(NamedTuple):
    """A camera, which looks along its node's `facing`. Angles are degrees, or None if the file is silent."""

    field_of_view: float | None = None
    vertical_field_of_view: float | None = None


@dataclass(eq=False)
class Node:
    """An object of the model, which may be empty."""

    name: str
    role: str | None  # one of `roles.ROLES`, from its own name or its parent
    is_tagged: bool  # whether its own name gave it the role
    properties: dict[str, Any]  # the designer's custom properties
    transform: Reals  # (4, 4), from the node's own space in the file to the world
    facing: Vector  # a unit vector out of its front, which is -y in Blender; or the way its camera looks
    surfaces: list[Surface]
    light: Light | None = None
    camera: Camera | None = None
    parent: "Node | None" = field(default=None, repr=False)
    children: "list[Node]" = field(default_factory=list, repr=False)

    @property
    def position(self) -> Vector:
        x, y, z = self.transform[:3, 3].tolist()
        return x, y, z

    def walk(self) -> Iterator["Node"]:
        """This node, and then all below it."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed(node.children)


@dataclass(frozen=True, eq=False)
class Model:
    """A model file's scene. Nodes that are hidden or have the role "ignore" are not in it."""

    nodes: list[Node]  # in the file's order, each after its parent
    properties: dict[str, Any]  # the custom properties of the scene itself

    @property
    def surfaces(self) -> list[Surface]:
        return [surface for node in self.nodes for surface in node.surfaces]
