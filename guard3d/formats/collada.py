"""Reads Collada 1.4 and 1.5: the nodes, geometry and skins of its visual scene."""

import math
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from guard3d.errors import Guard3DError
from guard3d.formats.collada_document import (
    ColladaFile,
    floats,
    read_material,
    says_double_sided,
    whole_numbers,
)
from guard3d.formats.files import DAMAGE, Indices, Reals
from guard3d.formats.model import NO_MATERIAL, Camera, Light, Surface
from guard3d.formats.polygons import Polygons, ear_clip, fans, strips, surface_of, triangle_count, triangulate
from guard3d.formats.scene_graph import FileMesh, FileNode, FileScene, check_node_count
from guard3d.formats.transforms import IDENTITY, Y_UP, Z_UP, affine, mirrored, rotation, skinned

_TURNS = {"Y_UP": Y_UP, "Z_UP": Z_UP, "X_UP": affine([(0, -1, 0), (1, 0, 0), (0, 0, 1)])}
_FACES = ("triangles", "polylist", "polygons", "trifans", "tristrips")
_LOOKS = (("TEXCOORD", 2), ("COLOR", 3))  # and how many numbers of each are kept

Bindings = tuple[tuple[str, str], ...]  # the symbol by which faces name a material, and that material's URL


def read_collada(path: Path, for_drawing: bool) -> FileScene:
    file = ColladaFile(path)
    chosen = file.root.find("scene/instance_visual_scene")
    scene = file.root.find(".//visual_scene") if chosen is None else file.at(chosen.attrib["url"])
    root = FileNode() if scene is None else _Reader(file, for_drawing).root(scene)
    turn = _TURNS[file.root.findtext("asset/up_axis", "").strip().upper() or "Y_UP"]
    unit = next((floats(each.get("meter", "1"))[0] for each in file.root.iterfind("asset/unit")), 1.0)
    root.matrix = affine(turn[:3, :3] * unit)
    return FileScene(root, tuple(turn[2, :3]))


class _Reader:
    def __init__(self, file: ColladaFile, for_drawing: bool) -> None:
        self._file, self._for_drawing = file, for_drawing
        self._nodes: dict[Element, FileNode] = {}
        self._size, self._triangle_count = cache(self._count_nodes), cache(self._count_triangles)
        self._shared_surfaces, self._matrix = cache(self._surfaces), cache(_matrix)
        self._material = cache(partial(read_material, file, for_drawing))

    def root(self, scene: Element) -> FileNode:
        check_node_count(self._size(scene))  # nodes that instance one another multiply
        self._root = self._node(scene)
        return self._root

    def _children(self, element: Element) -> list[Element]:
        instanced = [self._file.at(each.attrib["url"]) for each in element.findall("instance_node")]
        return element.findall("node") + instanced

    def _count_nodes(self, element: Element) -> int:
        return sum(1 + self._size(child) for child in self._children(element))

    def _node(self, element: Element) -> FileNode:
        node = FileNode(element.get("name") or element.get("id", ""), self._matrix(element))
        node.children = [self._node(child) for child in self._children(element)]
        self._nodes[element] = node
        for part in element:
            if part.tag in ("instance_geometry", "instance_controller"):
                node.meshes.append(self._mesh(part, node))
            elif part.tag == "extra":
                flags = (part.findtext(f".//{name}", "") for name in ("visibility", "visible"))
                node.is_hidden |= any(flag.strip().lower() in ("0", "0.0", "false") for flag in flags)
            elif part.tag == "instance_light":
                with suppress(*DAMAGE):
                    node.light = _light(self._file.at(part.attrib["url"]))
            elif part.tag == "instance_camera":
                with suppress(*DAMAGE):
                    node.camera, node.facing = _camera(self._file.at(part.attrib["url"])), (0, 0, -1)
        return node

    def _mesh(self, instance: Element, node: FileNode) -> FileMesh:
        source = self._file.at(instance.attrib["url"])
        bindings = tuple(
            (each.get("symbol", ""), each.get("target", "")) for each in instance.iter("instance_material")
        )
        count = self._triangle_count(self._geometry(source))
        if source.find("skin") is None:
            return FileMesh(count, partial(self._shared_surfaces, source, bindings))
        return FileMesh(count, partial(self._surfaces, source, bindings, instance, node), None)

    def _geometry(self, source: Element) -> Element:
        """The geometry under any skin and morph."""
        controller = source.find("*[@source]") if source.tag == "controller" else None
        return source if controller is None else self._geometry(self._file.at(controller.attrib["source"]))

    def _count_triangles(self, geometry: Element) -> int:
        return sum(
            abs(int(each.attrib["count"])) if each.tag == "triangles" else triangle_count(_sizes(each))
            for each in _faces(geometry)
        )

    def _surfaces(
        self,
        source: Element,
        bindings: Bindings,
        instance: Element | None = None,
        node: FileNode | None = None,
    ) -> list[Surface]:
        geometry, surfaces = self._geometry(source), []
        points, flips = self._points(source), False
        if instance is not None and node:
            points, flips = self._skinned(points, source.findall("skin")[0], instance, node)
        is_double_sided = says_double_sided(geometry)
        for faces in _faces(geometry):
            inputs, width = _inputs(faces)
            rows = whole_numbers(" ".join(each.text or "" for each in faces.iter() if each.tag in ("p", "h")))
            rows, sizes = rows.reshape(-1, width), _sizes(faces)
            if len(rows) != sizes.sum():
                raise Guard3DError("the file is damaged: its faces do not have the corners that they declare")
            polygons = Polygons(points, rows[:, inputs["VERTEX"][1]], sizes)
            if self._for_drawing:
                for each in self._file.at(inputs["VERTEX"][0]).findall("input"):
                    inputs.setdefault(each.attrib["semantic"], (each.attrib["source"], inputs["VERTEX"][1]))
                uvs, colours = (self._corner_values(inputs.get(name), rows, size) for name, size in _LOOKS)
                polygons = polygons._replace(uvs=uvs, colours=colours)
            if len(triangles := _triangles(faces, polygons)):
                symbol = faces.get("material", "")
                url = dict(bindings).get(
                    symbol, bindings[0][1] if len(bindings) == 1 and not symbol else symbol
                )
                material = self._material(url, is_double_sided) if url or is_double_sided else NO_MATERIAL
                surfaces.append(surface_of(polygons, triangles)._replace(material=material))
        return list(map(mirrored, surfaces)) if flips else surfaces

    def _corner_values(self, source: tuple[str, int] | None, rows: Indices, width: int) -> Reals | None:
        with suppress(*DAMAGE):
            return self._file.table(source[0])[rows[:, source[1]]][:, range(width)] if source else None
        return None

    def _points(self, source: Element) -> Reals:
        """The vertices of a geometry or of a controller, with any morph applied but no skin."""
        if source.tag != "controller":
            return self._file.table(
                _inputs(source.findall("mesh")[0].findall("vertices")[0])[0]["POSITION"][0]
            )[:, :3]
        controller = source.findall("*[@source]")[0]
        points = self._points(self._file.at(controller.attrib["source"]))
        if controller.tag == "skin":
            return points
        inputs, _ = _inputs(controller.findall("targets")[0])
        base = 0 if controller.get("method") == "RELATIVE" else points
        targets = zip(
            self._file.names(inputs["MORPH_TARGET"][0]),
            self._file.table(inputs["MORPH_WEIGHT"][0]),
            strict=True,
        )
        return points + sum(
            weight * (self._points(self._file.at(url)) - base) for url, weight in targets if weight
        )

    def _skinned(self, points: Reals, skin: Element, instance: Element, node: FileNode) -> tuple[Reals, bool]:
        shape = floats(skin.findtext("bind_shape_matrix") or " ".join(map(str, IDENTITY.ravel()))).reshape(
            4, 4
        )
        if "Blender" in self._file.root.findtext("asset/contributor/authoring_tool", ""):
            shape = np.linalg.inv(self._root.world) @ node.world @ shape  # it writes this within the armature
        skeletons = [self._file.at(each.text or "") for each in instance.findall("skeleton")]
        joints = {
            element.get(key): self._nodes[element]
            for key in ("name", "id", "sid")  # the last to match wins
            for element in (*self._nodes, *(each for root in skeletons for each in root.iter("node")))
            if element in self._nodes
        }
        inputs, _ = _inputs(skin.findall("joints")[0])
        worlds = np.array([joints[name].world for name in self._file.names(inputs["JOINT"][0])]).reshape(
            -1, 4, 4
        )
        matrices = np.vstack(
            [worlds @ self._file.table(inputs["INV_BIND_MATRIX"][0]).reshape(-1, 4, 4), [node.world]]
        )
        inputs, width = _inputs(pulls := skin.findall("vertex_weights")[0])
        counts, pairs = (whole_numbers(pulls.findtext(name, "")) for name in ("vcount", "v"))
        pairs = pairs.reshape(int(counts.sum()), width)  # joint -1 is the shape itself, the last matrix
        weights = self._file.table(inputs["WEIGHT"][0])[pairs[:, inputs["WEIGHT"][1]], 0]
        rows = np.repeat(np.arange(len(counts)), counts)
        return skinned(points, rows, pairs[:, inputs["JOINT"][1]], weights, matrices @ shape)


def _faces(geometry: Element) -> list[Element]:
    """The lists of faces in a geometry, without lines."""
    return [
        each
        for mesh in geometry.findall("mesh")
        for each in mesh
        if each.tag in _FACES and each.get("count") != "0"
    ]


def _inputs(element: Element) -> tuple[dict[str, tuple[str, int]], int]:
    """The source and column of the first input of each meaning, and how many columns of indices there are."""
    inputs = [
        (each.attrib["semantic"], each.attrib["source"], int(each.get("offset", 0)))
        for each in element.findall("input")
    ]
    return {name: (url, column) for name, url, column in reversed(inputs)}, max(
        each[2] for each in inputs
    ) + 1


def _sizes(faces: Element) -> Any:
    """The corners in each face, strip, fan or hole."""
    if faces.tag == "triangles":
        return np.full(int(faces.attrib["count"]), 3)
    if faces.tag == "polylist":
        return whole_numbers(faces.findtext("vcount", ""))
    rings = [len((each.text or "").split()) for each in faces.iter() if each.tag in ("p", "h")]
    return np.array(rings, np.int64) // _inputs(faces)[1]


def _triangles(faces: Element, polygons: Polygons) -> Indices:
    if faces.tag in ("trifans", "tristrips"):
        return fans(polygons.sizes) if faces.tag == "trifans" else strips(polygons.sizes)
    if faces.find("ph") is None:
        return triangulate(polygons)
    is_outline = [each.tag == "p" for each in faces.iter() if each.tag in ("p", "h")]
    triangles, start = [], 0
    for sizes in np.split(polygons.sizes, np.flatnonzero(is_outline)[1:]):
        triangles.append(
            start + ear_clip(polygons.points[polygons.corners[start : start + sizes.sum()]], sizes)
        )
        start += int(sizes.sum())
    return np.concatenate(triangles)


def _matrix(node: Element) -> Reals:
    matrix = IDENTITY
    for step in node:
        if step.tag in ("matrix", "translate", "rotate", "scale", "lookat", "skew"):
            matrix = matrix @ _step(step.tag, floats(step.text or ""))
    return matrix


def _step(kind: str, values: Reals) -> Reals:
    match kind:
        case "matrix":
            return values.reshape(4, 4)
        case "translate":
            return affine(translation=values.reshape(3))
        case "rotate":
            return affine(rotation(values[:3].tolist(), values[3]))
        case "scale":
            return affine(np.diag(values.reshape(3)))
        case "lookat":
            eye, target, up = values.reshape(3, 3)
            right = np.cross(up, eye - target)
            axes = np.array([right, np.cross(eye - target, right), eye - target])
            return affine(axes.T / np.linalg.norm(axes, axis=1), eye)
    if values[0]:
        raise Guard3DError("a node has a <skew>; export with its transforms baked into matrices")
    return IDENTITY


def _light(light: Element) -> Light:
    colour = floats(light.findall("technique_common/point/color")[0].text or "")[:3]
    red, green, blue = (colour / max(colour.max(), 1)).tolist()  # its intensity is in its colour
    return Light((red, green, blue), max(float(colour.max()), 1.0))


def _camera(camera: Element) -> Camera:
    across, up, aspect = (
        float(camera.findtext(f".//perspective/{name}", "0")) for name in ("xfov", "yfov", "aspect_ratio")
    )
    if aspect:
        half_width = math.tan(math.radians(across / 2)) or math.tan(math.radians(up / 2)) * aspect
        across, up = (math.degrees(2 * math.atan(half)) for half in (half_width, half_width / aspect))
    return Camera(across or None, up or None)
