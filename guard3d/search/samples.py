"""Samples of the floor, about a metre apart, made only where a search has reached.

A sample is the connected floor in one square of a lattice: a few pieces, each the part of one polygon in
that square. So samples are joined exactly as the navmesh is, however narrow a doorway, and a search costs
the same in a level of any size.
"""

import math
from typing import Annotated, NamedTuple

from guard3d.arrays import Array, Float3, Int8, Int32, Ints, Record, Vector
from guard3d.geometry.raycast import HARD, Occluders, first_hit, seems_clear
from guard3d.geometry.vectors import flat_distance, store
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.polygons import NONE, Edge, side_of
from guard3d.navigation.query.links import LinkRecord
from guard3d.navigation.query.locate import Locator, locate, nearest_in
from guard3d.navigation.surface import LOCKED, Surface, area_of, height_at, is_unchanged

SPACING = 1.0  # metres
MOST_NEIGHBOURS = 14
MOST_PIECES = 24  # of one sample
BUCKETS = 1 << 14
_SHIFT = 0.0137  # metres; it keeps the lattice's lines off round numbers, where edges lie

# What a target is taken to be able to do, in metres.
VAULT, DROP, LEAP = 1.4, 6.0, 2.0

# Work is counted in units of about one ray.
WORK_PER_PIECE, WORK_PER_LOCATE = 12, 6


class Sample(Record):
    point: Float3
    polygon: Int32  # NONE once its floor has been rebaked
    first_piece: Int32
    end_piece: Int32
    cell: Int32  # scratch: its place in the belief that is being worked on, or NONE
    steps: Int32  # scratch: 0, except during a breadth-first search
    is_expanded: bool  # its neighbours have been found
    walk_count: Int8  # the neighbours that a guard could go on to; the rest take a jump
    neighbour_count: Int8
    neighbours: Annotated[Array[Int32], MOST_NEIGHBOURS]


class Piece(Record):
    polygon: Int32
    column: Int32
    row: Int32
    sample: Int32
    next: Int32  # in its bucket


class Tally(Record):
    samples: int
    pieces: int
    work: int  # left in this tick


class Floor(NamedTuple):
    """The samples so far, and all that is needed to make more."""

    samples: Array[Sample]
    pieces: Array[Piece]
    buckets: Ints  # of pieces, by a hash of their square
    tally: Array[Tally]  # one row
    surface: Surface
    links: Array[LinkRecord]


@inlined_helper
def is_shut(floor: Floor, sample: int) -> bool:
    polygon = floor.samples[sample].polygon
    return polygon == NONE or area_of(floor.surface, polygon).state == LOCKED


@helper
def has_room(floor: Floor) -> bool:
    """For whatever one more `expand` or `sample_near` may add."""
    tally = floor.tally[0]
    return tally.samples + MOST_NEIGHBOURS < len(
        floor.samples
    ) and tally.pieces + MOST_PIECES * MOST_NEIGHBOURS < len(floor.pieces)


@helper
def sample_near(floor: Floor, locator: Locator, point: Vector, within: float) -> int:
    """The sample nearest to a point, or NONE if the floor there is farther off than `within`."""
    floor.tally[0].work -= WORK_PER_LOCATE
    polygon, spot, _ = locate(floor.surface, locator, point, LOCKED)
    if polygon == NONE or flat_distance(spot, point) > within or abs(spot[1] - point[1]) > within:
        return NONE
    return sample_at(floor, polygon, _square(spot[0]), _square(spot[2]))


@helper
def sample_at(floor: Floor, polygon: int, column: int, row: int) -> int:
    """The sample that has a polygon's piece of a square. It is made if need be."""
    found = _find_piece(floor, polygon, column, row)
    if found != NONE:
        return floor.pieces[found].sample
    tally, surface = floor.tally[0], floor.surface
    index, piece, least = tally.samples, tally.pieces, math.inf
    sample, x, z = floor.samples[index], _line(column + 0.5), _line(row + 0.5)
    sample.first_piece, sample.cell, sample.steps, sample.is_expanded = piece, NONE, 0, False
    sample.walk_count = sample.neighbour_count = 0
    tally.samples += 1
    _add_piece(floor, polygon, column, row, index)
    while piece < tally.pieces:  # flood the square through the edges that cross it
        polygon = floor.pieces[piece].polygon
        point = nearest_in(surface, polygon, x, z)
        if flat_distance(point, (x, 0.0, z)) < least:
            least, sample.polygon = flat_distance(point, (x, 0.0, z)), polygon
            store(sample.point, point)
        first = surface.polygons[polygon].first_edge
        for number in range(first, first + surface.polygons[polygon].edge_count):
            beyond = surface.edges[number].neighbour
            if beyond == NONE or area_of(surface, beyond).door != area_of(surface, polygon).door:
                continue
            start, end = _part_in_square(surface.edges[number], column, row)
            has_room = tally.pieces - sample.first_piece < MOST_PIECES
            if start < end and has_room and _find_piece(floor, beyond, column, row) == NONE:
                _add_piece(floor, beyond, column, row, index)
        piece += 1
    sample.end_piece = piece
    return index


@helper
def expand(floor: Floor, locator: Locator, walls: Occluders, index: int) -> None:
    """Find a sample's neighbours: by walking, by links, and by vaulting or dropping off its edges."""
    sample, surface = floor.samples[index], floor.surface
    sample.is_expanded, sample.neighbour_count = True, 0
    column, row = floor.pieces[sample.first_piece].column, floor.pieces[sample.first_piece].row
    ledge, longest = NONE, 0.2
    for piece in range(sample.first_piece, sample.end_piece):
        polygon = floor.pieces[piece].polygon
        floor.tally[0].work -= WORK_PER_PIECE + len(floor.links) // 64
        for way in range(9):
            across, along = way % 3 - 1, way // 3 - 1
            if way != 4 and _reaches_rim(surface, polygon, column, row, across, along):
                _join(floor, index, polygon, column + across, row + along)
        first = surface.polygons[polygon].first_edge
        for number in range(first, first + surface.polygons[polygon].edge_count):
            edge = surface.edges[number]
            start, end = _part_in_square(edge, column, row)
            if start < end and edge.neighbour != NONE:
                _join(floor, index, edge.neighbour, column, row)
            elif (end - start) * _length(edge) > longest:
                ledge, longest = number, (end - start) * _length(edge)
                height = height_at(surface, polygon, *_along(edge, (start + end) / 2))
        for link in floor.links:
            is_here = _square(link.start[0]) == column and _square(link.start[2]) == row
            if link.start_polygon == polygon and is_here and not link.is_wrong_way:
                _join(floor, index, link.end_polygon, _square(link.end[0]), _square(link.end[2]))
    sample.walk_count = sample.neighbour_count
    if ledge != NONE and sample.neighbour_count < MOST_NEIGHBOURS:
        landing = _landing(floor, locator, walls, surface.edges[ledge], column, row, height)
        if landing != NONE and landing != index:
            sample.neighbours[sample.neighbour_count] = landing
            sample.neighbour_count += 1


@helper
def _landing(
    floor: Floor, locator: Locator, walls: Occluders, edge: Edge, column: int, row: int, height: float
) -> int:
    """The first floor straight out from an edge of the navmesh, if the air is open that far."""
    start, end = _part_in_square(edge, column, row)
    x, z = _along(edge, (start + end) / 2)
    out_x, out_z = (edge.end_z - edge.start_z) / _length(edge), (edge.start_x - edge.end_x) / _length(edge)
    for leap in range(3):
        metres = locator.reach + 0.2 + LEAP * leap / 2
        above = x + out_x * metres, height + VAULT, z + out_z * metres
        floor.tally[0].work -= 3
        if not seems_clear(walls, (x, height + VAULT, z), above, HARD):
            break
        fall, _ = first_hit(walls, above, (above[0], height - DROP, above[2]), HARD)
        if fall < math.inf:
            landing = sample_near(floor, locator, (above[0], above[1] - fall, above[2]), 0.2)
            if landing != NONE:
                return landing
    return NONE


@helper
def _join(floor: Floor, index: int, polygon: int, column: int, row: int) -> None:
    sample = floor.samples[index]
    if sample.neighbour_count == MOST_NEIGHBOURS - 1:  # the last place is for a jump
        return
    other = sample_at(floor, polygon, column, row)
    for way in range(sample.neighbour_count):
        if sample.neighbours[way] == other:
            return
    if other != index:
        sample.neighbours[sample.neighbour_count] = other
        sample.neighbour_count += 1


@helper
def _reaches_rim(surface: Surface, polygon: int, column: int, row: int, across: int, along: int) -> bool:
    """Whether a polygon covers any of the side or corner that a square shares with the one so far off."""
    x0, x1 = _line(column + (across > 0)), _line(column + (across >= 0))
    z0, z1 = _line(row + (along > 0)), _line(row + (along >= 0))
    start, end, first = 0.0, 1.0, surface.polygons[polygon].first_edge
    for number in range(first, first + surface.polygons[polygon].edge_count):
        edge = surface.edges[number]
        start, end = _clipped(start, end, side_of(edge, x0, z0), side_of(edge, x1, z1))
    return start < end


@helper
def _part_in_square(edge: Edge, column: int, row: int) -> tuple[float, float]:
    """From where to where along it, as shares. The first is not less than the second if it misses."""
    start, end = _clipped(0.0, 1.0, edge.start_x - _line(column), edge.end_x - _line(column))
    start, end = _clipped(start, end, _line(column + 1) - edge.start_x, _line(column + 1) - edge.end_x)
    start, end = _clipped(start, end, edge.start_z - _line(row), edge.end_z - _line(row))
    return _clipped(start, end, _line(row + 1) - edge.start_z, _line(row + 1) - edge.end_z)


@helper
def _clipped(start: float, end: float, at_0: float, at_1: float) -> tuple[float, float]:
    """A stretch of a segment, less where a linear value is negative (Liang and Barsky's clipping)."""
    if at_0 < 0:
        return max(start, at_0 / (at_0 - at_1)) if at_1 >= 0 else 1.0, end
    return start, min(end, at_0 / (at_0 - at_1)) if at_1 < 0 else end


@helper
def _along(edge: Edge, share: float) -> tuple[float, float]:
    return edge.start_x + share * (edge.end_x - edge.start_x), edge.start_z + share * (
        edge.end_z - edge.start_z
    )


@helper
def _length(edge: Edge) -> float:
    return flat_distance((edge.start_x, 0.0, edge.start_z), (edge.end_x, 0.0, edge.end_z))


@helper
def _square(coordinate: float) -> int:
    return math.floor((coordinate - _SHIFT) / SPACING)


@helper
def _line(number: float) -> float:
    return number * SPACING + _SHIFT


@inlined_helper
def _bucket(column: int, row: int) -> int:
    return (int(column) + 131 * int(row)) & (BUCKETS - 1)


@inlined_helper
def _find_piece(floor: Floor, polygon: int, column: int, row: int) -> int:
    index = floor.buckets[_bucket(column, row)]
    while index != NONE:
        piece = floor.pieces[index]
        if piece.polygon == polygon and piece.column == column and piece.row == row:
            break
        index = piece.next
    return index


@inlined_helper
def _add_piece(floor: Floor, polygon: int, column: int, row: int, sample: int) -> None:
    index, bucket = floor.tally[0].pieces, _bucket(column, row)
    piece = floor.pieces[index]
    piece.polygon, piece.column, piece.row, piece.sample = polygon, column, row, sample
    piece.next, floor.buckets[bucket] = floor.buckets[bucket], index
    floor.tally[0].pieces += 1


@kernel
def drop_rebaked_samples(
    samples: Array[Sample], pieces: Array[Piece], surface: Surface, stamp: int, links_changed: bool
) -> None:
    """After a rebake: drop the samples whose floor was rebaked, and have those beside them look again."""
    for index in range(len(samples)):
        sample = samples[index]
        if not is_unchanged(surface, sample.polygon, stamp):
            sample.polygon = NONE
        for piece in range(sample.first_piece, sample.end_piece):
            if not is_unchanged(surface, pieces[piece].polygon, stamp):
                sample.polygon = NONE
        for piece in range(sample.first_piece, sample.end_piece if sample.polygon == NONE else 0):
            pieces[piece].polygon = NONE
    for index in range(len(samples)):
        sample = samples[index]
        sample.is_expanded &= not links_changed
        for way in range(sample.neighbour_count):
            sample.is_expanded &= samples[sample.neighbours[way]].polygon != NONE
