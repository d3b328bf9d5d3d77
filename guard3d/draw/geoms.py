"""Panda3D geometry from numpy record arrays."""

from functools import cache

import numpy as np
from panda3d.core import (
    Geom,
    GeomNode,
    GeomTriangles,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
    InternalName,
    NodePath,
    OmniBoundingVolume,
)

COLOURED = np.dtype([("vertex", "f4", 3), ("color", "f4", 4)])

# Fields with these names mean something to Panda3D; a shader reads any other by its name.
_CONTENTS = {"vertex": Geom.C_point, "color": Geom.C_color, "texcoord": Geom.C_texcoord}


class Shape:
    """A node that draws float32 records, three to a triangle (or two to a line, for `GeomLines`).

    With `instance`, the vertices are drawn once for each record given to `set_instances`.
    """

    def __init__(
        self,
        parent: NodePath,
        name: str,
        vertex: np.dtype,
        primitive: type = GeomTriangles,
        instance: np.dtype | None = None,
    ) -> None:
        geom = Geom(GeomVertexData(name, _vertex_format(vertex, instance), Geom.UH_dynamic))
        geom.add_primitive(primitive(Geom.UH_dynamic))
        node = GeomNode(name)
        node.add_geom(geom)
        # Working out bounds after each change would cost more than culling saves.
        node.set_bounds(OmniBoundingVolume())
        node.set_final(True)
        geom.set_bounds(OmniBoundingVolume())
        self.node = parent.attach_new_node(node)

    def set_vertices(self, vertices: np.ndarray) -> None:
        geom = self._write(0, vertices)
        geom.modify_primitive(0).set_nonindexed_vertices(0, len(vertices))

    def set_instances(self, instances: np.ndarray) -> None:
        if len(instances):
            self._write(1, instances)
            self.node.set_instance_count(len(instances))
            self.node.show()
        else:
            self.node.hide()  # a count of 0 means "not instanced", and would draw one

    def _write(self, array: int, records: np.ndarray) -> Geom:
        geom = self.node.node().modify_geom(0)
        handle = geom.modify_vertex_data().modify_array_handle(array)
        handle.set_data(records.tobytes())
        return geom


def paint_plainly(node: NodePath) -> None:
    """Draw a node in its own translucent colours, whatever lights, fog and shaders the game has."""
    over_the_game = 1
    node.set_light_off(over_the_game)
    node.set_fog_off(over_the_game)
    node.set_shader_off(over_the_game)
    node.set_material_off(over_the_game)
    node.set_transparency(True)
    node.set_two_sided(True)
    node.set_depth_write(False)


@cache
def _vertex_format(vertex: np.dtype, instance: np.dtype | None) -> GeomVertexFormat:
    layout = GeomVertexFormat()
    for divisor, record in enumerate([vertex] if instance is None else [vertex, instance]):
        array = GeomVertexArrayFormat()
        for name in record.names or ():
            width = record[name].itemsize // 4
            contents = _CONTENTS.get(name, Geom.C_other)
            array.add_column(InternalName.make(name), width, Geom.NT_float32, contents)
        array.set_divisor(divisor)
        layout.add_array(array)
    return GeomVertexFormat.register_format(layout)
