"""Writes one tree of objects in each format that can hold a tree."""

import base64
import struct
import zlib
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from guard3d.geometry.mesh import TriangleMesh
from tests.formats.models import glb_bytes


@dataclass
class Part:
    name: str
    mesh: TriangleMesh | None = None
    at: tuple = (0, 0, 0)
    children: list = field(default_factory=list)
    is_hidden: bool = False
    opacity: float = 1
    is_double_sided: bool = False
    texture: str | None = None  # a file's name. A vertex's UV is its x and y.
    properties: dict = field(default_factory=dict)


COLOUR = (0.5, 0.25, 0.75)


def write_scene(folder, form, parts):
    """`form` is a key of FORMS."""
    path = folder / f"level {form}"
    path.write_bytes(FORMS[form](parts, path))
    return path


# glTF


class Gltf:
    def __init__(self):
        self.buffer = bytearray()
        self.document = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}

    def add(self, kind, **entry):
        self.document.setdefault(kind, []).append(entry)
        return len(self.document[kind]) - 1

    def view(self, data, **more):
        self.buffer += data + bytes(-len(data) % 8)
        start = len(self.buffer) - len(data) - -len(data) % 8
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **more)

    def accessor(self, rows, dtype="f4", **more):
        rows = np.asarray(rows).astype(dtype).reshape(len(rows), -1)
        code = {
            "i1": 5120,
            "u1": 5121,
            "i2": 5122,
            "u2": 5123,
            "u4": 5125,
            "f4": 5126,
            "f8": 5130,
            "f2": 5131,
        }
        shape = {1: "SCALAR", 16: "MAT4"}.get(rows.shape[1], f"VEC{rows.shape[1]}")
        padded = np.pad(rows.view("u1"), ((0, 0), (0, 0 if shape == "SCALAR" else -rows[0].nbytes % 4)))
        stride = {"byteStride": padded.shape[1]} if padded.shape[1] != rows[0].nbytes else {}
        view = self.view(padded.tobytes(), **stride)
        return self.add(
            "accessors", bufferView=view, componentType=code[dtype], count=len(rows), type=shape, **more
        )

    def mesh(self, mesh, attributes=(), **primitive):
        attributes = {"POSITION": self.accessor(mesh.vertices), **dict(attributes)}
        indices = self.accessor(mesh.triangles.ravel(), "u4")
        return self.add("meshes", primitives=[{"attributes": attributes, "indices": indices, **primitive}])

    def root(self, **node):
        self.document["scenes"][0]["nodes"].append(self.add("nodes", **node))

    def glb(self, **more):
        return glb_bytes(
            self.document | {"buffers": [{"byteLength": len(self.buffer)}]} | more, bytes(self.buffer)
        )


def _glb(parts, path):
    file = Gltf()

    def node(part):
        entry = {"name": part.name, "translation": list(part.at), "extras": part.properties}
        if part.is_hidden:
            entry["extensions"] = {"KHR_node_visibility": {"visible": False}}
        if part.mesh:
            look, uvs = {"baseColorFactor": [*COLOUR, part.opacity]}, {}
            if part.texture:
                image = file.add("images", uri=part.texture.replace(" ", "%20"))
                look["baseColorTexture"] = {"index": file.add("textures", source=image)}
                uvs["TEXCOORD_0"] = file.accessor(part.mesh.vertices[:, :2] * (1, -1) + (0, 1))
            mode = "BLEND" if part.opacity < 1 else "OPAQUE"
            material = file.add(
                "materials", pbrMetallicRoughness=look, alphaMode=mode, doubleSided=part.is_double_sided
            )
            entry["mesh"] = file.mesh(part.mesh, uvs, material=material)
        return file.add("nodes", **entry, children=[node(child) for child in part.children])

    return file.glb(scenes=[{"nodes": [node(part) for part in parts]}])


# FBX. A record is a tuple of its name, its values and, last, perhaps a list of records.


def fbx_properties(values=(), flags="A"):
    rows = []
    for name, value in dict(values).items():
        kind = {str: "KString", int: "int", float: "double", bool: "bool"}.get(type(value), "Vector")
        parts = map(float, value) if kind == "Vector" else [int(value) if kind == "bool" else value]
        rows.append(("P", name, kind, "", flags, *parts))
    return rows


class Fbx:
    def __init__(self, **settings):
        self.objects, self.connections = [], []
        self.settings = {
            "UpAxis": 1,
            "UpAxisSign": 1,
            "FrontAxis": 2,
            "CoordAxis": 0,
            "UnitScaleFactor": 100.0,
        } | settings

    def add(self, record, kind, owner, properties=(), *children, name="", slot=None, custom=()):
        number = 1000 + len(self.objects)
        rows = ("Properties70", fbx_properties(properties) + fbx_properties(custom, "A+U"))
        self.objects.append((record, number, f"{record}::{name}", kind, [("Version", 232), rows, *children]))
        if owner is not None:
            self.connect(number, owner, slot)
        return number

    def connect(self, source, owner, slot=None):
        self.connections.append(("C", "OP", source, owner, slot) if slot else ("C", "OO", source, owner))

    def geometry(self, model, mesh, *children):
        corners = np.array(mesh.triangles, np.int32)
        corners[:, -1] = ~corners[:, -1]
        arrays = ("Vertices", np.ravel(mesh.vertices).astype(float)), ("PolygonVertexIndex", corners.ravel())
        return self.add("Geometry", "Mesh", model, (), *arrays, *children)

    def records(self, version):
        return [
            (
                "FBXHeaderExtension",
                [("FBXHeaderVersion", 1003), ("FBXVersion", version), ("Creator", "a test")],
            ),
            ("GlobalSettings", [("Version", 1000), ("Properties70", fbx_properties(self.settings))]),
            ("Objects", self.objects),
            ("Connections", self.connections),
        ]

    def text(self):
        return ("; FBX 7.4.0 project file\n" + "".join(map(_fbx_text, self.records(7400)))).encode()

    def binary(self, version=7400):
        data = bytearray(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", version))
        _fbx_binary(data, self.records(version), struct.Struct("<QQQB" if version >= 7500 else "<IIIB"))
        return bytes(data)


def _fbx_parts(record):
    return (
        (record[0], record[1:-1], record[-1])
        if isinstance(record[-1], list)
        else (record[0], record[1:], None)
    )


def _fbx_text(record):
    def show(value):
        if isinstance(value, np.ndarray):
            return f"*{len(value)} {{\na: {','.join(map(str, value.tolist()))}\n}}"
        if isinstance(value, bytes):
            return f', "{base64.b64encode(value).decode()}"'
        return f'"{value}"' if isinstance(value, str) else str(value)

    name, values, children = _fbx_parts(record)
    block = "" if children is None else " {\n" + "".join(map(_fbx_text, children)) + "}"
    return f"{name}: {', '.join(map(show, values))}{block}\n"


def _fbx_binary(data, records, head):
    def pack(value):
        if isinstance(value, np.ndarray):
            zipped = zlib.compress(value.astype("<f8" if value.dtype.kind == "f" else "<i4").tobytes(), 1)
            return (
                struct.pack("<cIII", b"d" if value.dtype.kind == "f" else b"i", len(value), 1, len(zipped))
                + zipped
            )
        if isinstance(value, str | bytes):
            raw = "\0\1".join(value.split("::")[::-1]).encode() if isinstance(value, str) else value
            return struct.pack("<cI", b"S" if isinstance(value, str) else b"R", len(raw)) + raw
        if isinstance(value, float):
            return struct.pack("<cd", b"D", value)
        return struct.pack("<cq", b"L", value) if is_id else struct.pack("<ci", b"I", value)

    for name, values, children in map(_fbx_parts, records):
        is_id = name == "C" or len(values) == 3
        start, packed = len(data), b"".join(map(pack, values))
        data += bytes(head.size) + name.encode() + packed
        if children is not None:
            _fbx_binary(data, children, head)
        head.pack_into(data, start, len(data), len(values), len(packed), len(name))
    data += bytes(head.size)


def _fbx(parts):
    file = Fbx()

    def model(part, parent):
        values = {"Lcl Translation": part.at, "Visibility": float(not part.is_hidden)}
        culling = ("Culling", "CullingOff" if part.is_double_sided else "CullingOnCCW")
        kind = "Mesh" if part.mesh else "Null"
        number = file.add("Model", kind, parent, values, culling, name=part.name, custom=part.properties)
        if part.mesh:
            look = {
                "DiffuseColor": COLOUR,
                "TransparentColor": (1, 1, 1),
                "TransparencyFactor": 1.0 - part.opacity,
            }
            material, layers = file.add("Material", "", number, look, ("ShadingModel", "phong")), []
            if part.texture:
                file.add("Texture", "", material, (), ("RelativeFilename", part.texture), slot="DiffuseColor")
                mapping = (
                    ("MappingInformationType", "ByPolygonVertex"),
                    ("ReferenceInformationType", "IndexToDirect"),
                )
                arrays = ("UV", part.mesh.vertices[:, :2].ravel()), ("UVIndex", part.mesh.triangles.ravel())
                layers.append(("LayerElementUV", 0, [*mapping, *arrays]))
            file.geometry(number, part.mesh, *layers)
        for child in part.children:
            model(child, number)

    for part in parts:
        model(part, 0)
    return file


# Collada


def words(values):
    return " ".join(map(str, np.ravel(values).tolist()))


def collada_source(name, rows):
    rows = np.asarray(rows).reshape(len(rows), -1)
    params = "".join(f'<param name="{axis}" type="float"/>' for axis in "XYZ"[: rows.shape[1]])
    return (
        f'<source id="{name}"><float_array id="{name}-a" count="{rows.size}">{words(rows)}</float_array>'
        f'<technique_common><accessor source="#{name}-a" count="{len(rows)}" stride="{rows.shape[1]}">'
        f"{params}</accessor></technique_common></source>"
    )


def collada_faces(name, body, kind="triangles", count=1, more=""):
    vertex = f'<input semantic="VERTEX" source="#{name}-v" offset="0"/>'
    return f'<{kind} material="m" count="{count}">{vertex}{more}{body}</{kind}>'


def collada_geometry(name, points, faces):
    vertices = f'<vertices id="{name}-v"><input semantic="POSITION" source="#{name}-p"/></vertices>'
    source = collada_source(f"{name}-p", points)
    return f'<geometry id="{name}"><mesh>{source}{vertices}{faces}</mesh></geometry>'


def collada(nodes, asset="", /, **libraries):
    """Each library is given by its kind, as in `geometries="<geometry>..."`."""
    body = "".join(f"<library_{kind}>{entries}</library_{kind}>\n" for kind, entries in libraries.items())
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n'
        '<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">\n'
        f'<asset>{asset}</asset>\n{body}<library_visual_scenes><visual_scene id="s">{nodes}</visual_scene>'
        '</library_visual_scenes>\n<scene><instance_visual_scene url="#s"/></scene></COLLADA>\n'
    ).encode()


def collada_look(name, shader, extra=""):
    """An effect, its material, and the binding of that to a geometry."""
    return (
        f'<effect id="{name}-e"><profile_COMMON><technique sid="t"><phong>{shader}</phong></technique>{extra}'
        "</profile_COMMON></effect>",
        f'<material id="{name}-m"><instance_effect url="#{name}-e"/></material>',
        f'<bind_material><technique_common><instance_material symbol="m" target="#{name}-m"/>'
        "</technique_common></bind_material>",
    )


def _dae(parts, path):
    libraries, numbers = {"images": [], "effects": [], "materials": [], "geometries": []}, count()

    def node(part):
        name, body = f"g{next(numbers)}", ""
        if part.mesh:
            diffuse, uvs = f"<color>{words(COLOUR)} 1</color>", ""
            if part.texture:
                url = part.texture.replace(" ", "%20")
                libraries["images"].append(f'<image id="{name}-i"><init_from>{url}</init_from></image>')
                diffuse = f'<texture texture="{name}-i" texcoord="uv"/>'
                uvs = f'<input semantic="TEXCOORD" source="#{name}-p" offset="0"/>'
            clear = f"<transparent><color>1 1 1 {part.opacity}</color></transparent>"
            sides = f"<double_sided>{part.is_double_sided:d}</double_sided>"
            sides = f'<extra><technique profile="GOOGLEEARTH">{sides}</technique></extra>'
            effect, material, binding = collada_look(name, f"<diffuse>{diffuse}</diffuse>{clear}", sides)
            faces = collada_faces(
                name, f"<p>{words(part.mesh.triangles)}</p>", count=len(part.mesh.triangles), more=uvs
            )
            libraries["effects"].append(effect)
            libraries["materials"].append(material)
            libraries["geometries"].append(collada_geometry(name, part.mesh.vertices, faces))
            body = f'<instance_geometry url="#{name}">{binding}</instance_geometry>'
        body += "".join(map(node, part.children))
        if part.is_hidden:
            body += '<extra><technique profile="FCOLLADA"><visibility>0</visibility></technique></extra>'
        return f'<node name="{part.name}"><translate>{words(part.at)}</translate>{body}</node>\n'

    nodes = "".join(map(node, parts))
    return collada(nodes, **{kind: "".join(entries) for kind, entries in libraries.items()})


# OBJ, in which the children of an object are its groups


def _obj(parts, path):
    lines, materials = ["mtllib level.mtl"], []
    for top in parts:
        for keyword, part in [("o", top), *(("g", child) for child in top.children)]:
            lines.append(f"{keyword} {part.name}")
            if part.mesh:
                vertices, triangles = part.mesh
                lines.append(f"usemtl Material #{len(materials)}")
                texture = f"map_Kd {part.texture}\n" if part.texture else ""
                materials.append(
                    f"newmtl Material #{len(materials)}\nKd {words(COLOUR)}\nd {part.opacity}\n{texture}"
                )
                placed = vertices + top.at + (part.at if keyword == "g" else 0)
                lines += [f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in placed.tolist()]
                lines += [f"vt {x} {y}" for x, y, _ in vertices.tolist()] if part.texture else []
                corner = "{0}/{0}" if part.texture else "{0}"
                lines += [
                    "f " + " ".join(map(corner.format, face)) for face in (triangles - len(vertices)).tolist()
                ]
    path.with_name("level.mtl").write_text("".join(materials), encoding="utf-8")
    return "\n".join([*lines, ""]).encode()


FORMS = {
    "binary.glb": _glb,
    "binary.fbx": lambda parts, _: _fbx(parts).binary(),
    "wide.fbx": lambda parts, _: _fbx(parts).binary(7500),
    "text.fbx": lambda parts, _: _fbx(parts).text(),
    "text.dae": _dae,
    "text.obj": _obj,
}
