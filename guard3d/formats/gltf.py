"""Cuts a glTF or GLB file down to its triangles and nodes, and refuses what Assimp would misread."""

import base64
import json
import shutil
from mmap import mmap
from pathlib import Path
from reprlib import repr as brief
from typing import Any
from urllib.parse import unquote

from guard3d.errors import Guard3DError
from guard3d.formats.files import mapped
from guard3d.formats.references import BUFFER, referenced_file
from guard3d.geometry.mesh import MAX_TRIANGLES, check_triangle_count

Document = dict[str, Any]

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_FLOAT = 5126
_TRANSFORM_SIZES = {"matrix": 16, "translation": 3, "rotation": 4, "scale": 3}
_SURFACE_ONLY = ("material", "texture", "light", "technique", "animation", "audio", "xmp")
_ADVICE = {
    "KHR_draco_mesh_compression": "Draco compression (KHR_draco_mesh_compression) is not supported; "
    "export without it (in Blender, untick Data > Compression)",
    "EXT_meshopt_compression": "meshopt compression (EXT_meshopt_compression) is not supported; "
    "export without it (with gltfpack, pass -noq and not -c)",
    "EXT_mesh_gpu_instancing": "EXT_mesh_gpu_instancing is not supported; "
    "export without it (in Blender, untick Data > Scene Graph > GPU Instances)",
}


def copy_gltf_geometry(path: Path, copy: Path) -> int:
    """Write the copy as .gltf, with its buffers beside it, and return how many triangles it should give."""
    with mapped(path) as data:
        document, embedded_at = _unpack(data)
    _check_features(document)
    meshes = [_solid_primitives(mesh, document) for mesh in document.get("meshes", ())]
    counts = [sum(_triangle_count(primitive, document) for primitive in mesh) for mesh in meshes]
    nodes = [_plain_node(node) for node in document.get("nodes", ())]
    roots, total = _roots(document), 0
    for node in _descendants(nodes, roots):
        if "mesh" in node and counts[node["mesh"]]:
            total += counts[node["mesh"]]
        else:
            node.pop("mesh", None)
    check_triangle_count(total)
    buffers = [
        _copy_buffer(buffer, path, embedded_at, copy.with_name(f"{index}.bin"))
        for index, buffer in enumerate(document.get("buffers", ()))
    ]
    geometry = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": roots}],
        "nodes": nodes,
        "meshes": [{"primitives": primitives} for primitives in meshes],
        "accessors": document.get("accessors", []),
        "bufferViews": document.get("bufferViews", []),
        "buffers": buffers,
    }
    copy.write_text(json.dumps(geometry, allow_nan=False), encoding="ascii")
    return total


def _unpack(data: mmap) -> tuple[Document, int]:
    """The JSON, and where a GLB file's binary chunk starts."""
    if data[:4] != b"glTF":
        return _parse(data[:]), len(data)
    version, length, text_length = (int.from_bytes(data[at : at + 4], "little") for at in (4, 8, 12))
    if version == 1:
        raise Guard3DError("it is glTF 1; export as glTF 2.0")
    if len(data) < max(length, 20):
        raise Guard3DError(f"the file is cut short: it ends after {len(data):,} bytes")
    return _parse(data[20 : 20 + text_length].rstrip(b"\0")), 28 + text_length


def _parse(text: bytes) -> Document:
    """glTF lets an index be written as 1.0."""
    return json.loads(
        text, parse_float=lambda number: int(number[:-2]) if number.endswith(".0") else float(number)
    )


def _check_features(document: Document) -> None:
    version = str(document["asset"]["version"])
    if not version.startswith("2"):
        raise Guard3DError(f"it is glTF {version!r}; export as glTF 2.0")
    needed = set(document.get("extensionsRequired", ()))
    nodes = document.get("nodes", ())
    needed |= {"EXT_mesh_gpu_instancing"} & {name for node in nodes for name in node.get("extensions", ())}
    for name in sorted(needed):
        if not any(word in name for word in _SURFACE_ONLY):
            raise Guard3DError(
                _ADVICE.get(name, f"the extension {name!r} is not supported; export without it")
            )
    if any(any(each.get("weights", ())) for each in (*nodes, *document.get("meshes", ()))):
        raise Guard3DError("a mesh is bent by morph targets (shape keys); apply them before exporting")


def _solid_primitives(mesh: Document, document: Document) -> list[Document]:
    """A mesh's primitives, without lines and points, and with nothing but positions and indices."""
    kept = []
    for primitive in mesh["primitives"]:
        mode, positions = primitive.get("mode", _TRIANGLES), primitive["attributes"].get("POSITION")
        if mode not in (_TRIANGLES, _STRIP, _FAN) or positions is None:
            continue
        accessor = document["accessors"][positions]
        if (accessor["componentType"], accessor["type"]) != (_FLOAT, "VEC3"):
            raise Guard3DError("positions are not three floats each; export without KHR_mesh_quantization")
        if "bufferView" not in accessor and "sparse" not in accessor:
            raise Guard3DError("a mesh has no positions; if it is compressed, export without compression")
        if accessor["count"] > 3 * MAX_TRIANGLES:
            check_triangle_count(accessor["count"] // 3)
        indices = {"indices": primitive["indices"]} if "indices" in primitive else {}
        kept.append({"mode": mode, "attributes": {"POSITION": positions}, **indices})
    return [primitive for primitive in kept if _triangle_count(primitive, document)]


def _triangle_count(primitive: Document, document: Document) -> int:
    corners = document["accessors"][primitive.get("indices", primitive["attributes"]["POSITION"])]["count"]
    return max(corners // 3 if primitive["mode"] == _TRIANGLES else corners - 2, 0)


def _plain_node(node: Document) -> Document:
    """A node's place in the tree, and its transform, which Assimp would skip if it were malformed."""
    plain = {key: node[key] for key in ("mesh", "children", *_TRANSFORM_SIZES) if key in node}
    for key, size in _TRANSFORM_SIZES.items():
        if (
            key in node
            and [type(value) in (int, float) and abs(value) < 1e30 for value in node[key]] != [True] * size
        ):
            raise Guard3DError(f"a node's {key} must be {size} numbers, not {brief(node[key])}")
    return plain


def _roots(document: Document) -> list[int]:
    """The top nodes of the scene that the file opens with."""
    if document.get("scenes"):
        return document["scenes"][document.get("scene", 0)].get("nodes", [])
    nodes = document.get("nodes", ())
    return sorted(set(range(len(nodes))).difference(*(node.get("children", ()) for node in nodes)))


def _descendants(nodes: list[Document], roots: list[int]) -> list[Document]:
    found, seen = list(roots), set()
    for index in found:
        if index in seen:
            raise Guard3DError(f"the file is damaged: node {index} has two parents, or is its own")
        seen.add(index)
        found += nodes[index].get("children", ())
    return [nodes[index] for index in found]


def _copy_buffer(buffer: Document, model: Path, embedded_at: int, copy: Path) -> Document:
    uri, length = buffer.get("uri", ""), buffer["byteLength"]
    if uri.startswith("data:"):
        copy.write_bytes(base64.b64decode(uri.partition(",")[2]))
    elif uri:
        shutil.copyfile(referenced_file(model, unquote(uri), BUFFER), copy)
    else:
        with mapped(model) as data:
            copy.write_bytes(data[embedded_at:])
    if copy.stat().st_size < length:
        raise Guard3DError("a buffer is cut short")
    return {"uri": copy.name, "byteLength": length}
