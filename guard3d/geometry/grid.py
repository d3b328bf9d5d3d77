"""Levels drawn as a grid of cells: columns run along x, rows along z, and the first corner is at 0."""

from reprlib import repr as brief

import numpy as np

from guard3d.arrays import Bools, Floats, Ints
from guard3d.checks import as_number
from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import TriangleMesh, as_mesh, check_triangle_count, join
from guard3d.geometry.shapes import blocks

MAX_CELLS = 2048 * 2048
MAX_ROWS = 100_000
FLOOR_THICKNESS = 0.2
WALL, FLOOR = "#", ". "


def read_grid(text: str, tile_size: float = 1.0, wall_height: float = 3.0) -> TriangleMesh:
    """A floor with a wall on each "#". A "." or a space is open floor, and so is the rest of a short row."""
    tile_size, wall_height = as_cell_size(tile_size, wall_height)
    walls = _wall_cells(_rows(text))
    floor = floor_mesh(np.zeros(2), np.array(walls.shape[::-1]), tile_size)
    return as_mesh(*join([floor, wall_mesh(walls, np.zeros(2), tile_size, wall_height)]))


def as_cell_size(tile_size: float, wall_height: float) -> tuple[float, float]:
    return as_number(tile_size, "tile_size", 0.01, 1000), as_number(wall_height, "wall_height", 0.01, 1000)


def check_cell_count(columns: int, rows: int) -> None:
    if min(columns, rows) < 1:
        raise Guard3DError(f"a map needs at least one cell, not {columns} x {rows}")
    if columns * rows > MAX_CELLS:
        raise Guard3DError(
            f"{columns:,} x {rows:,} cells is over the limit of {MAX_CELLS:,}; use fewer, larger cells"
        )


def floor_mesh(low: Floats, high: Floats, tile_size: float) -> TriangleMesh:
    """A slab with its top at y = 0, between two (column, row) corners."""
    return _prisms(np.array([low]) * tile_size, np.array([high]) * tile_size, -FLOOR_THICKNESS, 0)


def wall_mesh(walls: Bools, corner: Floats, tile_size: float, wall_height: float) -> TriangleMesh:
    """Blocks over the True cells of `walls[row, column]`, which start at the (column, row) `corner`."""
    lows, highs = _rectangles(walls)
    return _prisms((lows + corner) * tile_size, (highs + corner) * tile_size, 0, wall_height)


def _prisms(lows: Floats, highs: Floats, bottom: float, top: float) -> TriangleMesh:
    return blocks(np.insert(lows, 1, bottom, axis=1), np.insert(highs, 1, top, axis=1))


def _rectangles(cells: Bools) -> tuple[Ints, Ints]:
    """Cover the cells with runs along each row, and stack the runs that match the one above."""
    padded = np.pad(cells, ((0, 0), (1, 1)))
    changes = np.flatnonzero(padded[:, 1:] != padded[:, :-1]).astype(np.int32)
    rows, firsts = np.divmod(changes[::2], cells.shape[1] + 1)
    stops = firsts + changes[1::2] - changes[::2]
    order = np.argsort(firsts, kind="stable")
    rows, firsts, stops = rows[order], firsts[order], stops[order]
    is_top = np.ones(len(rows), bool)
    is_top[1:] = (np.diff(rows) != 1) | (np.diff(firsts) != 0) | (np.diff(stops) != 0)
    check_triangle_count(12 * int(is_top.sum()))
    is_bottom = np.roll(is_top, -1)
    lows = np.column_stack([firsts[is_top], rows[is_top]])
    return lows, np.column_stack([stops[is_bottom], rows[is_bottom] + 1])


def _rows(text: str) -> list[str]:
    """The rows, without the blank lines around them or the indent that they share."""
    if not isinstance(text, str):
        raise Guard3DError(f"the grid must be text, not {brief(text)}")
    if len(text) > 4 * MAX_CELLS or max(text.count("\n"), text.count("\r")) > MAX_ROWS:
        raise Guard3DError(
            f"the grid is over the limit of {MAX_CELLS:,} cells or {MAX_ROWS:,} rows; use fewer, larger cells"
        )
    lines = text.removeprefix("\ufeff").replace("\xa0", " ").rstrip().splitlines()
    rows = [line.rstrip() for line in lines]
    drawn = [row for row in rows if row]
    if not drawn:
        raise Guard3DError("the grid is empty; draw it with '#' for walls and '.' for floor")
    rows = rows[rows.index(drawn[0]) :]
    indent = min(len(row) - len(row.lstrip()) for row in drawn)
    if len({row[:indent] for row in drawn}) > 1:
        raise Guard3DError("the grid's rows are indented with a mix of tabs and spaces; use one or the other")
    check_cell_count(max(map(len, drawn)) - indent, len(rows))
    return [row[indent:] for row in rows]


def _wall_cells(rows: list[str]) -> Bools:
    for number, row in enumerate(rows, start=1):
        if rest := row.lstrip(WALL + FLOOR):
            raise Guard3DError(
                f"grid row {number}, column {len(row) - len(rest) + 1} is {rest[0]!r}; "
                "use '#' for a wall and '.' or a space for floor"
            )
    width = max(map(len, rows))
    cells = "".join(row.ljust(width) for row in rows).encode("ascii")
    return np.frombuffer(cells, np.uint8).reshape(len(rows), width) == ord(WALL)
