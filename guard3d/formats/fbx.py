"""Reads FBX 7: a flat list of objects, and the connections that hang each on others."""

import base64
import math
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from guard3d.errors import Guard3DError
from guard3d.formats.fbx_records import Record, read_records
from guard3d.formats.files import DAMAGE, Indices, Reals, stated_opacity
from guard3d.formats.model import NO_MATERIAL, Camera, Light, Material, Surface
from guard3d.formats.polygons import Polygons, polygon_surfaces, triangle_count
from guard3d.formats.references import TEXTURE, optional_file
from guard3d.formats.scene_graph import FileMesh, FileNode, FileScene, check_node_count
from guard3d.formats.transforms import IDENTITY, affine, mirrored, rotation, skinned
from guard3d.geometry.mesh import check_triangle_count

_AXES, _UNSCALED = np.eye(3), np.ones(3)
_ZERO, _ONE = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
_ROTATION_ORDERS = ((0, 1, 2), (0, 2, 1), (1, 2, 0), (1, 0, 2), (2, 0, 1), (2, 1, 0), (0, 1, 2))
_PIVOTS = ("PreRotation", "PostRotation", "RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot")
_SCALAR_KINDS = ("Number", "double", "float", "Float", "Integer", "int", "Short", "Enum", "enum")
_TRANSMISSIONS = ("Maya|transmission", "3dsMax|Parameters|transparency")  # of their physical materials
_COLOUR_SLOTS = ("DiffuseColor", "Maya|baseColor", "Maya|TEX_color_map", "3dsMax|Parameters|base_color_map")
_SCALE_LAST, _SCALE_FIRST, _NO_PARENT_SCALE = range(3)  # InheritType; the middle one is the usual product


@dataclass(eq=False)
class _Object:
    record: Record
    name: str = ""
    kind: str = ""  # within its record's class: a "NodeAttribute" may be a "Light"
    own: dict[str, Any] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict)
    # What hangs on it, and on which of its properties.
    sources: "list[tuple[_Object, str]]" = field(default_factory=list)

    def get(self, name: str, default: Any = None) -> Any:
        return self.own.get(name, self.defaults.get(name, default))

    def connected(self, name: str, kind: str | None = None) -> "list[_Object]":
        return [each for each, _ in self.sources if each.record.name == name and kind in (None, each.kind)]


def read_fbx(path: Path, for_drawing: bool) -> FileScene:
    document = read_records(path.read_bytes())
    root = _Reader(path, for_drawing).root(_objects(document))
    settings = _properties(document.child("GlobalSettings"))
    axes = [
        _AXES[settings.get(name, axis)] * settings.get(f"{name}Sign", 1)
        for axis, name in enumerate(("CoordAxis", "UpAxis", "FrontAxis"))
    ]
    if abs(np.linalg.det(axes)) != 1:
        raise Guard3DError("the file is damaged: its up, front and right axes are not three different ones")
    root.matrix = affine(np.multiply(axes, settings.get("UnitScaleFactor", 1) / 100))  # it counts centimetres
    is_blenders = "Blender" in str(document.child("FBXHeaderExtension").value("Creator"))
    return FileScene(root, (0, -1, 0) if is_blenders else tuple(axes[2]))  # whose nodes stay z-up inside


def _properties(record: Record, only_custom: bool = False) -> dict[str, Any]:
    found = {}
    for row in record.child("Properties70").children:
        name, kind, _, flags, *values = row.values
        # A custom number is followed by its least and greatest values, and a choice by its labels.
        is_vector = len(values) > 2 and kind not in _SCALAR_KINDS
        if values and (not only_custom or ("U" in flags and "H" not in flags and name != "currentUVSet")):
            value = values if is_vector else values[0]
            found[name] = bool(value) if kind in ("bool", "Bool") else value
    return found


def _objects(document: Record) -> dict[int, _Object]:
    """By their ids. The scene itself is 0."""
    defaults = {
        kind.values[0]: _properties(kind.child("PropertyTemplate"))
        for kind in document.child("Definitions").all("ObjectType")
    }
    objects = defaultdict[int, _Object](lambda: _Object(Record("", [], [])))
    for record in document.child("Objects").children:
        if len(record.values) >= 3:
            number, name, kind = record.values[:3]
            # With its class, which comes after it in a binary file and before it in text.
            name = name.partition("\0")[0] if "\0" in name else name.partition("::")[2] or name
            objects[number] = _Object(record, name, kind, _properties(record), defaults.get(record.name, {}))
    for connection in document.child("Connections").children:
        _, source, owner, *slot = connection.values
        objects[owner].sources.append((objects[source], slot[0] if slot else ""))
    return objects


class _Reader:
    def __init__(self, path: Path, for_drawing: bool) -> None:
        self._path, self._for_drawing = path, for_drawing
        self._nodes: dict[_Object, FileNode] = {}
        self._hidden: set[_Object] = set()
        self._triangles_read = 0
        self._faces, self._material = cache(self._read_faces), cache(self._read_material)
        self._shared_surfaces = cache(self._surfaces)

    def root(self, objects: dict[int, _Object]) -> FileNode:
        for each in objects.values():
            if each.kind == "DisplayLayer" and not each.get("Show", True):
                self._hidden.update(each.connected("Model"))
            if each.kind == "LodGroup":  # its first child is the finest
                self._hidden.update(each.connected("Model")[1:])
        root = FileNode()
        todo = [(objects[0], root, _UNSCALED, _UNSCALED, False)]
        for parent, above, inherited, scale, is_parent_hidden in todo:
            for model in parent.connected("Model"):
                if model in self._nodes:
                    raise Guard3DError(
                        f"the file is damaged: node {model.name!r} has two parents, or is its own"
                    )
                check_node_count(len(self._nodes) + 1)
                matrix, *scales = _local_matrix(model, inherited, scale)
                node = self._nodes[model] = FileNode(
                    model.name, matrix, properties=_properties(model.record, True)
                )
                is_hidden = (
                    model in self._hidden or not model.get("Visibility", 1) or not model.get("Show", 1)
                )
                is_hidden |= is_parent_hidden and bool(model.get("Visibility Inheritance", 1))
                # A child may opt out of its parent's hiding, so a hidden parent stays, as an empty node.
                node.is_hidden = is_hidden and not any(
                    not child.get("Visibility Inheritance", 1) for child in model.connected("Model")
                )
                if not is_hidden:
                    self._fill(node, model)
                above.children.append(node)
                todo.append((model, node, scales[0], scales[1], is_hidden))
        return root

    def _fill(self, node: FileNode, model: _Object) -> None:
        offset = IDENTITY  # moves the mesh, and not the children
        if any(name.startswith("Geometric") for name in model.own):
            turn = _euler(model.get("GeometricRotation", _ZERO)) * model.get("GeometricScaling", _ONE)
            offset = affine(turn, model.get("GeometricTranslation", _ZERO))
        looks = tuple(model.connected("Material")), model.record.value("Culling") == "CullingOff"
        for geometry in model.connected("Geometry"):
            if "Nurb" in geometry.kind and "Curve" not in geometry.kind:
                raise Guard3DError(f"{model.name!r} is a NURBS surface; convert it to a mesh")
            count = self._faces(geometry)[2] if geometry.kind == "Mesh" else 0
            if geometry.connected("Deformer", "Skin"):
                node.meshes.append(
                    FileMesh(count, partial(self._surfaces, geometry, *looks, node, offset), None)
                )
            else:
                node.meshes.append(FileMesh(count, partial(self._shared_surfaces, geometry, *looks), offset))
        for light in model.connected("NodeAttribute", "Light"):
            with suppress(*DAMAGE):
                red, green, blue = map(float, light.get("Color", _ONE))
                reach = float(light.get("FarAttenuationEnd")) if light.get("EnableFarAttenuation") else None
                if light.get("LightType", 0) == 0:
                    node.light = Light((red, green, blue), light.get("Intensity", 100) / 100, reach)
        for lens in model.connected("NodeAttribute", "Camera"):
            node.camera, node.facing = Camera(), (1, 0, 0)
            with suppress(*DAMAGE):  # the film is in inches, and the lens in millimetres
                halves = (
                    lens.get(side) * 12.7 / lens.get("FocalLength") for side in ("FilmWidth", "FilmHeight")
                )
                node.camera = Camera(*(math.degrees(2 * math.atan(half)) for half in halves))

    def _read_faces(self, geometry: _Object) -> tuple[Indices, Indices, int]:
        """Corners, sizes and triangles. The last corner of each face is stored as its complement."""
        corners = geometry.record.array("PolygonVertexIndex", np.int64)
        ends = (corners < 0).nonzero()[0] + 1
        corners, sizes = np.maximum(corners, ~corners), ends.copy()
        sizes[1:] -= ends[:-1]
        self._triangles_read += (count := triangle_count(sizes))
        check_triangle_count(self._triangles_read)
        return corners, sizes, count

    def _surfaces(
        self,
        geometry: _Object,
        materials: tuple[_Object, ...],
        is_double_sided: bool,
        node: FileNode | None = None,
        offset: Any = None,
    ) -> list[Surface]:
        points = geometry.record.array("Vertices").reshape(-1, 3)
        for shapes in geometry.connected("Deformer", "BlendShape"):
            for channel in shapes.connected("Deformer"):
                if percent := channel.get("DeformPercent") or channel.record.value("DeformPercent"):
                    shape = channel.connected("Geometry")[-1].record
                    points[shape.array("Indexes", np.int64)] += (
                        percent / 100 * shape.array("Vertices").reshape(-1, 3)
                    )
        points, flips = self._skinned(points, geometry, node, offset) if node else (points, False)
        polygons = Polygons(points, *self._faces(geometry)[:2])
        if self._for_drawing:
            uvs = _layer(geometry, "UV", "UV", 2, polygons)
            colours = _layer(geometry, "Color", "Colors", 4, polygons)
            polygons = polygons._replace(uvs=uvs, colours=None if colours is None else colours[:, :3])
        slots = geometry.record.child("LayerElementMaterial").array("Materials", np.int64)
        slots = slots if len(slots) == len(polygons.sizes) else slots[:1]
        by_slot = dict(enumerate(materials))
        surfaces = [
            surface._replace(material=self._material(by_slot.get(slot), is_double_sided))
            for slot, surface in polygon_surfaces(polygons, slots).items()
        ]
        return list(map(mirrored, surfaces)) if flips else surfaces

    def _skinned(self, points: Reals, geometry: _Object, node: FileNode, offset: Reals) -> tuple[Reals, bool]:
        rows, weights, matrices = [], [], []
        for cluster in geometry.connected("Deformer", "Skin")[0].connected("Deformer", "Cluster"):
            for bone in cluster.connected("Model"):
                rows.append(cluster.record.array("Indexes", np.int64))
                weights.append(cluster.record.array("Weights"))
                matrices.append(self._nodes[bone].world @ cluster.record.array("Transform").reshape(4, 4).T)
        joints = np.repeat(np.arange(len(rows)), np.array(list(map(len, rows)), int))
        pulled, pulls = np.concatenate([joints[:0], *rows]), np.concatenate([[], *weights])
        return skinned(points, pulled, joints, pulls, np.array([*matrices, node.world]) @ offset)

    def _read_material(self, source: _Object | None, is_double_sided: bool) -> Material:
        name, colour, opacity, texture = source.name if source else "", NO_MATERIAL.colour, 1.0, None
        if source:
            with suppress(*DAMAGE):
                clearness = (
                    source.get("TransparencyFactor", 0) * sum(source.get("TransparentColor", _ONE)) / 3
                )
                opacity = stated_opacity(float(source.own.get("Opacity", 1 - clearness)))
                opacity *= 1 - max(float(source.get(each, 0)) for each in _TRANSMISSIONS)
                red, green, blue = map(float, source.get("DiffuseColor", _ONE))
                colour = red, green, blue
            for image, slot in source.sources if self._for_drawing else ():
                if slot in _COLOUR_SLOTS:  # a texture takes the place of the colour
                    with suppress(*DAMAGE):
                        texture = self._texture(next(iter(image.connected("Texture")), image))
                        colour = _ONE if texture else colour
        return Material(name, colour, opacity, is_double_sided, texture)

    def _texture(self, texture: _Object) -> bytes | Path | None:
        for video in texture.connected("Video"):
            if content := [part for part in video.record.child("Content").values if len(part)]:
                return (
                    b"".join(map(base64.b64decode, content))
                    if isinstance(content[0], str)
                    else bytes(content[0])
                )
        name = texture.record.value("RelativeFilename") or texture.record.value("FileName")
        return optional_file(self._path, name, TEXTURE)


def _layer(geometry: _Object, kind: str, name: str, width: int, polygons: Polygons) -> Reals | None:
    """A mesh's first UVs or colours at each corner, if it has any that are whole."""
    with suppress(*DAMAGE):
        layer = geometry.record.child(f"LayerElement{kind}")
        values = layer.array(name).reshape(-1, width)
        if layer.value("ReferenceInformationType") != "Direct":
            values = values[layer.array(f"{kind}Index", np.int64)]
        match layer.value("MappingInformationType"):
            case "ByPolygonVertex":
                return values.reshape(len(polygons.corners), width)
            case "ByVertice" | "ByVertex":
                return values[polygons.corners]
            case "ByPolygon":
                return np.repeat(values, polygons.sizes, axis=0)
    return None


def _local_matrix(model: _Object, inherited: Reals, parent_scale: Reals) -> tuple[Reals, Reals, Reals]:
    """A node's matrix; and for its children, the scale that it took over and its whole scale."""
    turn = _euler(model.get("Lcl Rotation", _ZERO), model.get("RotationOrder", 0))
    translation, scale = np.array(
        [model.get("Lcl Translation", _ZERO), model.get("Lcl Scaling", _ONE)], float
    )
    if any(map(any, pivots := [model.get(name, _ZERO) for name in _PIVOTS])):
        turn = _euler(pivots[0]) @ turn @ _euler(pivots[1]).T
        turn_offset, turn_pivot, scale_offset, scale_pivot = np.array(pivots[2:], float)
        translation += (
            turn_offset + turn_pivot + turn @ (scale_offset + scale_pivot * (1 - scale) - turn_pivot)
        )
    inherits = model.get("InheritType", _SCALE_FIRST)
    if inherits == _SCALE_FIRST or not parent_scale.all():
        return affine(turn * scale, translation), _UNSCALED, scale
    # The parent's scale is undone before the node turns. Unless it is ignored, it is applied again after.
    taken = parent_scale if inherits == _SCALE_LAST else inherited
    return affine(turn * scale * taken / parent_scale[:, None], translation), taken, scale * taken


def _euler(degrees: Any, order: int = 0) -> Reals:
    matrix = _AXES
    for axis in _ROTATION_ORDERS[order]:
        if degrees[axis]:
            matrix = rotation(_AXES[axis].tolist(), degrees[axis]) @ matrix
    return matrix
