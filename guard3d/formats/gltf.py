"""Reads glTF 2, as .gltf or .glb, in its default scene and pose."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from reprlib import repr as brief
from typing import Any
from urllib.parse import unquote

import numpy as np

from guard3d.errors import Guard3DError
from guard3d.formats.files import DAMAGE, Indices, Reals
from guard3d.formats.gltf_buffers import Entry, GltfFile, data_uri
from guard3d.formats.model import NO_MATERIAL, Camera, Light, Material, Surface
from guard3d.formats.polygons import fans, restarted, strips, used_vertices
from guard3d.formats.references import TEXTURE, optional_file
from guard3d.formats.scene_graph import FileMesh, FileNode, FileScene, check_node_count
from guard3d.formats.transforms import IDENTITY, instanced, mirrored, skinned
from guard3d.geometry.mesh import TriangleMesh

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_AT_REST: dict[str, Any] = {
    "translation": (0, 0, 0),
    "rotation": (0, 0, 0, 1),
    "scale": (1, 1, 1),
    "matrix": IDENTITY.ravel(),
}

# A file may require any extension with one of these in its name. The first line is read, and the rest leave
# every triangle where it is.
_HARMLESS = (
    *(
        "mesh_quantization",
        "gpu_instancing",
        "node_visibility",
        "MSFT_lod",
        "accessor_float",
        "primitive_restart",
    ),
    *("material", "texture", "light", "technique", "animation", "audio", "xmp", "metadata", "_features"),
    *(
        "variants",
        "interactivity",
        "selectability",
        "hoverability",
        "single_root",
        "physics",
        "implicit_shapes",
    ),
)
_ADVICE = {
    "draco": "Draco compression ({}) is not supported; export without it (in Blender, untick Compression)",
    "meshopt": "meshopt compression ({}) is not supported; export without it (with gltfpack, leave out -c)",
    "": "the extension {!r} is not supported; export without it",
}


def read_gltf(path: Path, for_drawing: bool) -> FileScene:
    file = GltfFile(path)
    _check_features(file.document)
    return FileScene(_Reader(file, for_drawing).root())


def _check_features(document: Entry) -> None:
    version = str(document["asset"]["version"])
    if not version.startswith("2"):
        raise Guard3DError(f"it is glTF {version!r}; export as glTF 2.0")
    # CESIUM_RTC sets a model on the globe, where no axis is up, and is often not listed as required.
    for name in sorted(
        {*document.get("extensionsRequired", ()), *{"CESIUM_RTC"} & {*document.get("extensions", ())}}
    ):
        if not any(word in name for word in _HARMLESS):
            raise Guard3DError(next(text for word, text in _ADVICE.items() if word in name).format(name))


class _Reader:
    def __init__(self, file: GltfFile, for_drawing: bool) -> None:
        self._file, self._for_drawing = file, for_drawing
        self._entries = file.document.get("nodes", [])
        check_node_count(len(self._entries))
        self._nodes = [
            FileNode(str(entry.get("name", "")), matrix, properties=_extras(entry))
            for entry, matrix in zip(self._entries, _node_matrices(self._entries), strict=True)
        ]
        self._primitives, self._material = cache(self._find_primitives), cache(self._read_material)
        self._shared_surfaces, self._image = cache(self._surfaces), cache(self._read_image)

    def root(self) -> FileNode:
        for entry, node in zip(self._entries, self._nodes, strict=True):
            self._fill(node, entry)
        if self._file.document.get("scenes"):
            scene = self._file.entry("scenes", self._file.document.get("scene", 0))
            return FileNode(children=self._nodes_at(scene.get("nodes", ())), properties=_extras(scene))
        children = {child for node in self._nodes for child in node.children}
        return FileNode(children=[node for node in self._nodes if node not in children])

    def _nodes_at(self, indices: list[int]) -> list[FileNode]:
        return [self._nodes[self._file.index("nodes", index)] for index in indices]

    def _fill(self, node: FileNode, entry: Entry) -> None:
        node.children = self._nodes_at(entry.get("children", ()))
        if "externalAsset" in entry:
            raise Guard3DError(f"node {node.name!r} stands for another file; export all as one model")
        node.is_hidden |= not _extension(entry, "KHR_node_visibility").get(
            "visible", entry.get("visible", True)
        )
        for coarser in self._nodes_at(_extension(entry, "MSFT_lod").get("ids", ())):
            coarser.is_hidden = True
        if "mesh" in entry:
            node.meshes = [self._mesh(entry, node)]
        if "camera" in entry:
            with suppress(*DAMAGE):
                node.camera, node.facing = _camera(self._file.entry("cameras", entry["camera"])), (0, 0, -1)
        if lamp := _extension(entry, "KHR_lights_punctual"):
            node.light = Light((1, 1, 1), math.nan)  # if it is damaged, which matters only to a scene
            with suppress(*DAMAGE):
                lights = _extension(self._file.document, "KHR_lights_punctual")["lights"]
                node.light = _light(dict(enumerate(lights))[lamp["light"]])

    def _mesh(self, entry: Entry, node: FileNode) -> FileMesh:
        count = sum(count for _, count in self._primitives(entry["mesh"]))
        weights = tuple(
            entry.get("weights") or self._file.entry("meshes", entry["mesh"]).get("weights") or ()
        )
        if "skin" in entry:
            return FileMesh(count, partial(self._surfaces, entry["mesh"], weights, entry["skin"], node), None)
        read = partial(self._shared_surfaces, entry["mesh"], weights)
        attributes = _extension(entry, "EXT_mesh_gpu_instancing").get("attributes")
        if not attributes or not count:
            return FileMesh(count, read)
        copies = self._file.count(next(iter(attributes.values())))
        return FileMesh(count * copies, partial(self._instances, read, attributes, copies))

    def _instances(self, read: Callable[[], list[Surface]], attributes: Entry, copies: int) -> list[Surface]:
        translation, rotation, scale = (
            self._file.floats(attributes[key.upper()], slice(copies))
            if key.upper() in attributes
            else np.tile(_AT_REST[key], (copies, 1))
            for key in ("translation", "rotation", "scale")
        )
        matrices = _matrices(translation, rotation, scale)
        return [each for surface in read() for each in instanced(surface, matrices)]

    def _find_primitives(self, mesh: int) -> list[tuple[Entry, int]]:
        """A mesh's primitives and how many triangles each has, without lines and points."""
        found = []
        for primitive in self._file.entry("meshes", mesh)["primitives"]:
            mode, positions = primitive.get("mode", _TRIANGLES), primitive["attributes"].get("POSITION")
            if mode in (_TRIANGLES, _STRIP, _FAN) and positions is not None:
                if not {"bufferView", "sparse"} & self._file.entry("accessors", positions).keys():
                    raise Guard3DError(
                        "a mesh has no positions; if it is compressed, export without compression"
                    )
                corners = self._file.count(primitive.get("indices", positions))
                found.append((primitive, corners // 3 if mode == _TRIANGLES else corners - 2))
        return [(primitive, count) for primitive, count in found if count > 0]

    def _surfaces(
        self, mesh: int, weights: tuple[float, ...], skin: int | None = None, node: FileNode | None = None
    ) -> list[Surface]:
        surfaces = []
        for primitive, _ in self._primitives(mesh):
            attributes = primitive["attributes"]
            if not len(triangles := self._triangles(primitive)):
                continue
            used, triangles = used_vertices(triangles, self._file.count(attributes["POSITION"]))
            points = self._file.floats(attributes["POSITION"], used)
            if points.shape[1] != 3:
                raise Guard3DError("the file is damaged: its positions are not three numbers each")
            for target, weight in zip(primitive.get("targets", ()), weights, strict=False):
                if weight and "POSITION" in target:
                    points += weight * self._file.floats(target["POSITION"], used)
            flips = False
            if skin is not None and node:
                points, flips = self._skinned(points, attributes, used, self._file.entry("skins", skin), node)
            surface = self._with_looks(TriangleMesh(points, triangles), primitive, used)
            surfaces.append(mirrored(surface) if flips else surface)
        return surfaces

    def _triangles(self, primitive: Entry) -> Indices:
        if "indices" in primitive:
            indices = self._file.array(primitive["indices"])[:, 0]
        else:
            indices = np.arange(self._file.count(primitive["attributes"]["POSITION"]))
        if (mode := primitive.get("mode", _TRIANGLES)) == _TRIANGLES:
            return indices[: len(indices) // 3 * 3].reshape(-1, 3)
        corners, sizes = restarted(indices, np.iinfo(indices.dtype).max)
        return corners[strips(sizes) if mode == _STRIP else fans(sizes)]

    def _skinned(
        self, points: Reals, attributes: Entry, used: Indices | slice, skin: Entry, node: FileNode
    ) -> tuple[Reals, bool]:
        """Placed by its joints alone: the specification says to ignore the transform of the mesh's node."""
        matrices = np.array([joint.world for joint in self._nodes_at(skin["joints"])])
        if "inverseBindMatrices" in skin:
            matrices = (
                matrices
                @ self._file.floats(skin["inverseBindMatrices"]).reshape(-1, 4, 4).mT[: len(matrices)]
            )
        joints, weights = [np.zeros((len(points), 0), int)], [np.zeros((len(points), 0))]
        for name in attributes:
            if name.startswith("JOINTS_"):
                joints.append(self._file.array(attributes[name])[used])
                weights.append(self._file.floats(attributes[name.replace("JOINTS", "WEIGHTS")], used))
        pulls = np.nonzero(weight := np.hstack(weights))
        return skinned(
            points, pulls[0], np.hstack(joints)[pulls], weight[pulls], np.vstack([matrices, [node.world]])
        )

    def _with_looks(self, mesh: TriangleMesh, primitive: Entry, used: Indices | slice) -> Surface:
        """Whatever is damaged here is left plain."""
        material, entry, uvs, colours = NO_MATERIAL, dict[str, Any](), None, None
        attributes = primitive["attributes"]
        if "material" in primitive:
            with suppress(*DAMAGE):
                material, entry = self._material(primitive["material"])
        is_blended = entry.get("alphaMode") == "BLEND"
        if "COLOR_0" in attributes and (is_blended or self._for_drawing):
            with suppress(*DAMAGE):
                rgba = self._file.floats(attributes["COLOR_0"], used)
                colours = rgba.astype(np.float32)[:, [0, 1, 2]][mesh.triangles] if self._for_drawing else None
                if is_blended and rgba.shape[1] == 4 and rgba[:, 3].max() < 1:
                    material = replace(material, opacity=material.opacity * float(rgba[:, 3].max()))
        if self._for_drawing:
            with suppress(*DAMAGE):
                uvs = self._uvs(attributes, used, _base_colour(entry)[1])[mesh.triangles]
        return Surface(mesh, material, uvs, colours)

    def _uvs(self, attributes: Entry, used: Indices | slice, texture: Entry) -> Any:
        moved = _extension(texture, "KHR_texture_transform")
        uvs = self._file.floats(
            attributes[f"TEXCOORD_{moved.get('texCoord', texture.get('texCoord', 0))}"], used
        )
        cos, sin = math.cos(moved.get("rotation", 0)), math.sin(moved.get("rotation", 0))
        uvs = (uvs * moved.get("scale", 1)) @ [(cos, -sin), (sin, cos)] + moved.get("offset", 0)
        return (uvs * (1, -1) + (0, 1)).astype(np.float32)  # glTF counts from the image's top

    def _read_material(self, index: int) -> tuple[Material, Entry]:
        entry, image = self._file.entry("materials", index), None
        factors, texture = _base_colour(entry)
        red, green, blue, alpha = map(float, factors)
        cutoff = float(entry.get("alphaCutoff", 0.5)) if entry.get("alphaMode") == "MASK" else None
        opacity = alpha if entry.get("alphaMode") == "BLEND" else float(cutoff is None or alpha >= cutoff)
        for name in ("KHR_materials_transmission", "ADOBE_materials_thin_transparency"):
            # Under a texture, the clear part may be one window in the atlas of a whole house.
            if (clear := _extension(entry, name)) and "transmissionTexture" not in clear:
                opacity *= 1 - float(clear.get("transmissionFactor", 0))
        if self._for_drawing and texture:
            with suppress(*DAMAGE):
                sources = self._file.entry("textures", texture["index"])
                image = self._image((_extension(sources, "EXT_texture_webp") | sources)["source"])
        name, is_double_sided = str(entry.get("name", "")), bool(entry.get("doubleSided"))
        return Material(name, (red, green, blue), opacity, is_double_sided, image, cutoff), entry

    def _read_image(self, index: int) -> bytes | Path | None:
        image = self._file.entry("images", index)
        if "bufferView" in image:
            return bytes(self._file.view(image["bufferView"]))
        uri = image["uri"]
        return (
            data_uri(uri)
            if uri.startswith("data:")
            else optional_file(self._file.path, unquote(uri), TEXTURE)
        )


def _extension(entry: Entry, name: str) -> Entry:
    return (entry.get("extensions") or {}).get(name) or {}


def _extras(entry: Entry) -> Entry:
    return entry["extras"] if isinstance(entry.get("extras"), dict) else {}


def _base_colour(material: Entry) -> tuple[list[float], Entry]:
    """A material's red, green, blue and alpha, and its reference to a texture."""
    if older := _extension(material, "KHR_materials_pbrSpecularGlossiness"):
        return older.get("diffuseFactor", [1] * 4), older.get("diffuseTexture", {})
    surface = material.get("pbrMetallicRoughness", {})
    return surface.get("baseColorFactor", [1] * 4), surface.get("baseColorTexture", {})


def _light(light: Entry) -> Light | None:
    red, green, blue = map(float, light.get("color", (1, 1, 1)))
    found = Light((red, green, blue), float(light.get("intensity", 1)), float(light.get("range", 0)) or None)
    return {"point": found, "spot": None, "directional": None}[light["type"]]


def _camera(camera: Entry) -> Camera:
    if not (lens := camera.get("perspective")):
        return Camera()
    half_width = math.tan(lens["yfov"] / 2) * lens.get("aspectRatio", 0)
    return Camera(math.degrees(2 * math.atan(half_width)) or None, math.degrees(lens["yfov"]))


def _node_matrices(nodes: list[Entry]) -> Reals:
    columns = []
    for key, at_rest in _AT_REST.items():
        columns.append(column := np.tile(np.array(at_rest, float), (len(nodes), 1)))
        for row, node in enumerate(nodes):
            if key in node:
                if [type(part) in (int, float) and abs(part) < 1e30 for part in node[key]] != [True] * len(
                    at_rest
                ):
                    raise Guard3DError(
                        f"a node's {key} must be {len(at_rest)} numbers, not {brief(node[key])}"
                    )
                column[row] = node[key]
    translations, rotations, scales, whole = columns
    has_matrix = (whole != _AT_REST["matrix"]).any(axis=1)[:, None, None]
    return np.where(has_matrix, whole.reshape(-1, 4, 4).mT, _matrices(translations, rotations, scales))


def _matrices(translations: Reals, quaternions: Reals, scales: Reals) -> Reals:
    """(n, 4, 4), each of which scales, then turns, then moves."""
    x, y, z, w = (quaternions / np.maximum(np.linalg.norm(quaternions, axis=1, keepdims=True), 1e-30)).T
    turns = 2 * np.array(
        [
            (0.5 - y * y - z * z, x * y - z * w, x * z + y * w),
            (x * y + z * w, 0.5 - x * x - z * z, y * z - x * w),
            (x * z - y * w, y * z + x * w, 0.5 - x * x - y * y),
        ]
    )
    matrices = np.tile(IDENTITY, (len(translations), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = turns.transpose(2, 0, 1) * scales[:, None], translations
    return matrices
