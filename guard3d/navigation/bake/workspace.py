"""Working arrays, kept from tile to tile: touching fresh memory would take as long as the baking."""

from typing import Any

import numpy as np

from guard3d.arrays import Int32, UInt32, dtype_of
from guard3d.navigation.bake.areas import Label
from guard3d.navigation.bake.contours import Segment
from guard3d.navigation.bake.convex_partition import Side
from guard3d.navigation.bake.cuts import LANES, Corners
from guard3d.navigation.bake.detail_mesh import Tally
from guard3d.navigation.bake.faces import Face
from guard3d.navigation.bake.grid import SAMPLES
from guard3d.navigation.bake.heightfield import Span
from guard3d.navigation.bake.limits import Limits
from guard3d.navigation.bake.open_spans import OpenSpan
from guard3d.navigation.bake.regions import Region
from guard3d.navigation.bake.subsampling import FIRST_ROW, KEPT_LIMITS, Extremes, Samples
from guard3d.navigation.bake.vertex_index import RUN, VertexIndex
from guard3d.navigation.bake.voxels import FaceScratch, Voxel
from guard3d.navigation.polygons import Facet, Polygon, Wall

_CACHE_LINE = 64  # bytes
_MOST_KEPT = 16  # the largest `room` of a workspace that is kept for the next bake


class Workspace:
    def __init__(self, width: int, faces: int, room: int) -> None:
        """`room` is about how many floors and ceilings it has room for in each column."""
        self.width, self.room, cells = width, room, width * width
        rows = room * cells
        self.order, self.faces = _rows(UInt32, faces), _rows(Face, faces)
        self.scratch, self.voxels = _rows(FaceScratch, 1)[0], _rows(Voxel, 8 * rows + 4 * faces)
        self.spans, self.open_spans = _rows(Span, 2 * rows).reshape(-1, cells), _rows(OpenSpan, rows)
        heights, extremes = _rows(Int32, rows * SAMPLES // 2), np.zeros(rows // 2, Extremes.dtype)
        heights[: FIRST_ROW * SAMPLES] = 0
        self.samples = Samples(heights, extremes, _rows(Limits, KEPT_LIMITS))
        self.regions, self.labels = _rows(Region, rows), _rows(Label, 64 * room)
        self.segments, self.sides = _rows(Segment, rows), _rows(Side, rows)
        self.vertices = VertexIndex(*np.zeros((len(VertexIndex._fields), rows + RUN), np.int32))
        self.corners = Corners(*np.zeros((len(Corners._fields), rows + LANES), np.int32))
        self.polygons, self.walls = np.zeros(rows // 3, Polygon.dtype), np.zeros(2 * faces, Wall.dtype)
        self.facets, self.tally = _rows(Facet, rows + 4 * faces), _rows(Tally, 1)[0]
        self.span_counts, self.firsts, self.claims = np.empty((3, cells + 1), np.int32)
        self.queue, self.members = np.empty((2, rows), np.int32)
        self.covered, self.first_border = np.empty(cells, np.int64), np.empty(4, np.int32)


_idle: list[Workspace] = []


def take_workspace(width: int, faces: int) -> Workspace:
    """No other thread has it until it is handed to `keep_workspace`."""
    try:
        work = _idle.pop()
    except IndexError:
        return Workspace(width, max(2 * faces, 1024), 4)
    if work.width == width and len(work.faces) >= faces:
        return work
    return Workspace(width, max(2 * faces, 1024), work.room if work.width == width else 4)


def keep_workspace(work: Workspace) -> None:
    _idle.append(work)


def release_workspaces() -> None:
    """Let go of the large arrays that a bake needed."""
    _idle[:] = [work for work in _idle if work.room <= _MOST_KEPT and len(work.faces) < 50_000]


def _rows(kind: Any, count: int) -> Any:
    """They start on a cache line, so that no row that would fit in one lies in two."""
    size = count * dtype_of(kind).itemsize
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:size].view(dtype_of(kind))
