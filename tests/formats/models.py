"""Writes small model files."""

import json
import struct

import numpy as np


def obj_text(mesh):
    lines = [f"v {x!r} {y!r} {z!r}" for x, y, z in mesh.vertices.tolist()]
    return "\n".join(lines + [f"f {a} {b} {c}" for a, b, c in mesh.triangles + 1]) + "\n"


def gltf_parts(mesh, nodes=({"mesh": 0},)):
    """A document whose first node is the root, and its buffer."""
    points, indices = mesh.vertices.astype("<f4").tobytes(), mesh.triangles.astype("<u4").tobytes()
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": list(nodes),
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(mesh.vertices), "type": "VEC3"},
            {"bufferView": 1, "componentType": 5125, "count": mesh.triangles.size, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": len(points)},
            {"buffer": 0, "byteOffset": len(points), "byteLength": len(indices)},
        ],
        "buffers": [{"byteLength": len(points + indices)}],
    }
    return document, points + indices


def glb_bytes(document, buffer):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = (
        struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer), b"BIN") + buffer
    )
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def binary_stl(mesh):
    facets = np.zeros(
        len(mesh.triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")]
    )
    facets["corners"] = mesh.vertices[mesh.triangles]
    return bytes(80) + struct.pack("<I", len(facets)) + facets.tobytes()


def text_stl(mesh):
    loops = (
        "".join(f"vertex {x} {y} {z}\n" for x, y, z in corners) for corners in mesh.vertices[mesh.triangles]
    )
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    return f"solid level\n{facets}endsolid level\n".encode()


def ply(mesh, is_binary=False):
    header = (
        f"ply\nformat {'binary_little_endian' if is_binary else 'ascii'} 1.0\n"
        f"element vertex {len(mesh.vertices)}\nproperty float x\nproperty float y\nproperty float z\n"
        f"element face {len(mesh.triangles)}\nproperty list uchar int vertex_indices\nend_header\n"
    ).encode()
    if is_binary:
        faces = b"".join(struct.pack("<B3i", 3, *face) for face in mesh.triangles)
        return header + mesh.vertices.astype("<f4").tobytes() + faces
    rows = [f"{x} {y} {z}\n" for x, y, z in mesh.vertices] + [
        f"3 {a} {b} {c}\n" for a, b, c in mesh.triangles
    ]
    return header + "".join(rows).encode()


def z_up_centimetre_collada(mesh):
    points = " ".join(map(str, (mesh.vertices[:, [0, 2, 1]] * (100, -100, 100)).ravel()))
    axes = "".join(f'<param name="{axis}" type="float"/>' for axis in "XYZ")
    return f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit name="centimeter" meter="0.01"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="{mesh.vertices.size}">{points}</float_array><technique_common>
<accessor source="#a" count="{len(mesh.vertices)}" stride="3">{axes}</accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="{len(mesh.triangles)}"><input semantic="VERTEX" source="#v" offset="0"/>
<p>{" ".join(map(str, mesh.triangles.ravel()))}</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="n"><instance_geometry url="#g"/></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>""".encode()
