"""Draws Dear ImGui's triangles in a Panda3D window or offscreen buffer.

A texture times a vertex colour is all that ImGui needs. Panda3D does that by itself under every OpenGL
profile, so there is no shader here for a driver to refuse.
"""

import ctypes
from typing import Any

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
        self._node = GeomNode("triangles")
        self._node.set_bounds(OmniBoundingVolume())
        self._node.set_final(True)
        self._root.attach_new_node(self._node).set_sy(-1)  # ImGui's y runs down
        self._region = window.make_mono_display_region()
        self._region.set_sort(REGION_SORT)
        self._region.set_camera(self._root.attach_new_node(Camera("inspector camera", self._lens)))
        self._format = _vertex_format()
        self._textures: dict[int, Texture] = {}
        imgui.get_io().backend_flags |= imgui.BackendFlags_.renderer_has_textures

    def draw(self, data: imgui.ImDrawData) -> None:
        """Show this frame's triangles until the next call."""
        width, height = data.display_size
        self._lens.set_film_size(width, height)
        self._lens.set_film_offset(width / 2, -height / 2)
        for texture in imgui.get_platform_io().textures:
            self._update_texture(texture)
        self._node.remove_all_geoms()
        for draw_list in data.cmd_lists:
            self._add(draw_list, width, height)

    def clear(self) -> None:
        self._node.remove_all_geoms()

    def destroy(self) -> None:
        self._window.remove_display_region(self._region)
        self._root.remove_node()

    def _add(self, draw_list: imgui.ImDrawList, width: float, height: float) -> None:
        corners, indices = draw_list.vtx_buffer, draw_list.idx_buffer.data_address()
        if not corners.size():
            return
        vertices = GeomVertexData("imgui", self._format, Geom.UH_stream)
        _fill(vertices.modify_array(0), corners.data_address(), corners.size() * imgui.VERTEX_SIZE)
        for command in draw_list.cmd_buffer:
            left, top, right, bottom = command.clip_rect
            if not command.elem_count or right <= left or bottom <= top:
                continue
            triangles = GeomTriangles(Geom.UH_stream)
            triangles.set_index_type(_INDEX_TYPE)
            first = indices + command.idx_offset * imgui.INDEX_SIZE
            _fill(triangles.modify_vertices(), first, command.elem_count * imgui.INDEX_SIZE)
            geom = Geom(vertices)
            geom.set_bounds(OmniBoundingVolume())
            geom.add_primitive(triangles)
            scissor = ScissorAttrib.make(left / width, right / width, 1 - bottom / height, 1 - top / height)
            texture = TextureAttrib.make(self._textures[command.get_tex_id()])
            self._node.add_geom(geom, RenderState.make(scissor, texture))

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


def _vertex_format() -> GeomVertexFormat:
    """ImDrawVert's own layout, so that its bytes are copied as they are."""
    columns = GeomVertexArrayFormat()
    columns.add_column("vertex", 2, Geom.NT_float32, Geom.C_point)
    columns.add_column("texcoord", 2, Geom.NT_float32, Geom.C_texcoord)
    columns.add_column("color", 4, Geom.NT_uint8, Geom.C_color)
    return GeomVertexFormat.register_format(columns)


def _fill(array: Any, address: int, size: int) -> None:
    array.modify_handle().copy_data_from(ctypes.string_at(address, size))
