"""Draws Dear ImGui's triangles in a Panda3D window or offscreen buffer.

A texture times a vertex colour is all that ImGui needs. Panda3D does that by itself under every OpenGL
profile, so there is no shader here for a driver to refuse.
"""

import ctypes
from functools import cache
from typing import Any, NamedTuple

from imgui_bundle import imgui
from panda3d.core import (
    Camera,
    CS_yup_right,
    Geom,
    GeomNode,
    GeomTriangles,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
    NodePath,
    OmniBoundingVolume,
    OrthographicLens,
    RenderState,
    SamplerState,
    ScissorAttrib,
    Texture,
    TextureAttrib,
    TransparencyAttrib,
)

REGION_SORT = 30  # above render2d (10) and Ursina's own interface (20)
_INDEX_TYPE = {2: Geom.NT_uint16, 4: Geom.NT_uint32}[imgui.INDEX_SIZE]


class Command(NamedTuple):
    """A run of indices, with the rectangle that it is cut to."""

    first: int
    length: int
    clip: tuple[float, float, float, float]
    texture: int

    @classmethod
    def of(cls, command: imgui.ImDrawCmd) -> "Command":
        clip = command.clip_rect
        return cls(
            command.idx_offset, command.elem_count, (clip.x, clip.y, clip.z, clip.w), command.get_tex_id()
        )


class Layer:
    """One of ImGui's draw lists. Most are the same from frame to frame, and then cost next to nothing."""

    def __init__(self, parent: NodePath, size: tuple[float, float], textures: dict[int, Texture]) -> None:
        self.node = parent.attach_new_node(GeomNode("draw list"))
        self._size = size
        self._textures = textures
        self._vertices = GeomVertexData("imgui", _vertex_format(), Geom.UH_dynamic)
        self._shown: tuple[bytes, bytes, list[Command]] = b"", b"", []

    def show(self, draw_list: imgui.ImDrawList) -> None:
        buffer = draw_list.cmd_buffer
        commands = [Command.of(buffer[place]) for place in range(len(buffer))]
        vertices = _bytes_of(draw_list.vtx_buffer, imgui.VERTEX_SIZE)
        indices = _bytes_of(draw_list.idx_buffer, imgui.INDEX_SIZE)
        if (vertices, indices, commands) == self._shown:
            return
        self._vertices.modify_array_handle(0).copy_data_from(vertices)
        if (indices, commands) != self._shown[1:]:
            self.node.node().remove_all_geoms()
            for command in commands:
                self._add(command, indices)
        self._shown = vertices, indices, commands

    def _add(self, command: Command, indices: bytes) -> None:
        (width, height), (left, top, right, bottom) = self._size, command.clip
        if not command.length or right <= left or bottom <= top:
            return
        triangles = GeomTriangles(Geom.UH_dynamic)
        triangles.set_index_type(_INDEX_TYPE)
        start, end = command.first * imgui.INDEX_SIZE, (command.first + command.length) * imgui.INDEX_SIZE
        triangles.modify_vertices().modify_handle().copy_data_from(indices[start:end])
        geom = Geom(self._vertices)
        geom.set_bounds(OmniBoundingVolume())
        geom.add_primitive(triangles)
        scissor = ScissorAttrib.make(left / width, right / width, 1 - bottom / height, 1 - top / height)
        texture = TextureAttrib.make(self._textures[command.texture])
        self.node.node().add_geom(geom, RenderState.make(scissor, texture))


class Renderer:
    """A display region of its own, which knows nothing of the game's axes, lights or shaders."""

    def __init__(self, window: Any) -> None:
        self._window = window
        self._lens = OrthographicLens()
        self._lens.set_coordinate_system(CS_yup_right)
        self._lens.set_near_far(-1, 1)
        self._root = NodePath("inspector")
        self._root.set_depth_test(False)
        self._root.set_depth_write(False)
        self._root.set_two_sided(True)
        self._root.set_transparency(TransparencyAttrib.M_alpha)
        self._root.set_bin("unsorted", 0)
        self._sheet = self._root.attach_new_node("sheet")
        self._sheet.set_sy(-1)  # ImGui's y runs down
        self._sheet.node().set_bounds(OmniBoundingVolume())
        self._sheet.node().set_final(True)
        self._layers: list[Layer] = []
        self._size = (0.0, 0.0)
        self._region = window.make_mono_display_region()
        self._region.set_sort(REGION_SORT)
        self._region.set_camera(self._root.attach_new_node(Camera("inspector camera", self._lens)))
        self._textures: dict[int, Texture] = {}
        imgui.get_io().backend_flags |= imgui.BackendFlags_.renderer_has_textures

    def draw(self, data: imgui.ImDrawData) -> None:
        """Show this frame's triangles until the next call."""
        width, height = size = data.display_size.x, data.display_size.y
        if size != self._size:
            self._size = size
            self._lens.set_film_size(width, height)
            self._lens.set_film_offset(width / 2, -height / 2)
            self.clear()
        for texture in imgui.get_platform_io().textures:
            self._update_texture(texture)
        draw_lists = data.cmd_lists
        self.clear(keep=len(draw_lists))
        while len(self._layers) < len(draw_lists):
            self._layers.append(Layer(self._sheet, size, self._textures))
        for place, layer in enumerate(self._layers):
            layer.show(draw_lists[place])

    def clear(self, keep: int = 0) -> None:
        while len(self._layers) > keep:
            self._layers.pop().node.remove_node()

    def destroy(self) -> None:
        self._window.remove_display_region(self._region)
        self._root.remove_node()

    def _update_texture(self, source: imgui.ImTextureData) -> None:
        """ImGui adds letters to its font texture as it first meets them."""
        status = source.status
        if status in (imgui.ImTextureStatus.want_create, imgui.ImTextureStatus.want_updates):
            key = source.unique_id + 1  # 0 means none
            texture = self._textures.setdefault(key, Texture("imgui font"))
            texture.setup_2d_texture(source.width, source.height, Texture.T_unsigned_byte, Texture.F_rgba8)
            texture.set_ram_image_as(source.get_pixels_array().tobytes(), "RGBA")
            texture.set_minfilter(SamplerState.FT_linear)
            texture.set_magfilter(SamplerState.FT_linear)
            texture.set_compression(Texture.CM_off)
            source.set_tex_id(key)
            source.status = imgui.ImTextureStatus.ok
        elif status == imgui.ImTextureStatus.want_destroy:
            self._textures.pop(source.unique_id + 1, None)
            source.set_tex_id(0)
            source.status = imgui.ImTextureStatus.destroyed


@cache
def _vertex_format() -> GeomVertexFormat:
    """ImDrawVert's own layout, so that its bytes are copied as they are."""
    columns = GeomVertexArrayFormat()
    columns.add_column("vertex", 2, Geom.NT_float32, Geom.C_point)
    columns.add_column("texcoord", 2, Geom.NT_float32, Geom.C_texcoord)
    columns.add_column("color", 4, Geom.NT_uint8, Geom.C_color)
    return GeomVertexFormat.register_format(columns)


def _bytes_of(vector: Any, item_size: int) -> bytes:
    return ctypes.string_at(vector.data_address(), len(vector) * item_size) if len(vector) else b""
