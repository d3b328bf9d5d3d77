"""Cutting the floor along a square lattice into patches: connected pieces of floor within one cell."""

from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Floats, Ints, Points
from guard3d.errors import Guard3DError
from guard3d.navigation.polygons import NONE, Bounds, Edge
from guard3d.navigation.query.sampling import edges_in_use, settle
from guard3d.navigation.surface import Surface

MAX_FRAGMENTS = 8_000_000

# In cells. Levels are built on round numbers, and no edge should run exactly along a line of the lattice.
_SHIFT_X, _SHIFT_Z = 3.1416e-4, 2.7183e-4
_INSET = 0.005  # metres; keeps a sample off its polygon's rim


class Lattice:
    """Numbers the fragments: each polygon with each cell under its bounding rectangle."""

    def __init__(self, bounds: Array[Bounds], spacing: float) -> None:
        self.spacing = spacing
        self.sides = (
            *self.in_cells(bounds["low_x"], bounds["low_z"]),
            *self.in_cells(bounds["high_x"], bounds["high_z"]),
        )
        self.first_column, self.first_row, last_column, last_row = np.floor(self.sides).astype(np.int64)
        self.columns, self.rows = last_column - self.first_column + 1, last_row - self.first_row + 1
        counts = self.columns * self.rows
        if counts.sum() > MAX_FRAGMENTS:
            enough = spacing * np.sqrt(counts.sum() / MAX_FRAGMENTS) * 1.2
            raise Guard3DError(f"a spacing of {spacing:g} m is too fine for this level; try {enough:.2g}")
        self.first_fragment = np.cumsum(counts) - counts

    def in_cells(self, x: Floats, z: Floats) -> tuple[Floats, Floats]:
        return x / self.spacing + _SHIFT_X, z / self.spacing + _SHIFT_Z

    def fragment(self, polygon: Ints, column: np.ndarray, row: np.ndarray) -> np.ndarray:
        columns = self.columns[polygon]  # np.clip is slow to start, and searches ask about a few points
        column = np.minimum(np.maximum(column - self.first_column[polygon], 0), columns - 1)
        row = np.minimum(np.maximum(row - self.first_row[polygon], 0), self.rows[polygon] - 1)
        return self.first_fragment[polygon] + row * columns + column

    def fragment_at(self, polygon: Ints, x: Floats, z: Floats) -> np.ndarray:
        return self.fragment(polygon, *np.floor(self.in_cells(x, z)).astype(np.int64))


class Patches(NamedTuple):
    points: Points  # the spot in each that is nearest its cell's centre
    polygons: Ints  # of that spot
    of_fragment: Ints
    along_x: np.ndarray  # (k, 2): patches that touch, the second in the next cell along x
    along_z: np.ndarray
    at_doors: np.ndarray  # (k, 2): patches that touch in one cell, kept apart because one is a door's


def cut_into_patches(surface: Surface, lattice: Lattice) -> Patches:
    owner, column, row = _cover(*lattice.sides)
    polygons, edges = owner.astype(np.int32), edges_in_use(surface)
    centres = np.stack([column + 0.5, np.zeros(len(row)), row + 0.5], axis=1) * lattice.spacing
    points = centres.copy()
    settle(surface, polygons, points)
    has_centre = (points[:, 0] == centres[:, 0]) & (points[:, 2] == centres[:, 2])
    has_centre &= surface.polygons["edge_count"][polygons] > 0

    edge, edge_column, edge_row, middles = _clip_edges(edges, lattice)
    fragment = lattice.fragment(edges["polygon"][edge], edge_column, edge_row)
    crossings = np.bincount(fragment, minlength=len(points))
    exists = has_centre | (crossings > 0)
    nudged = np.flatnonzero(exists & ~has_centre)
    for axis, middle in zip((0, 2), middles, strict=True):
        points[nudged, axis] = np.bincount(fragment, middle, len(points))[nudged] / crossings[nudged]
    on_rim = np.flatnonzero(crossings)
    points[on_rim] = _inset(surface, edges, polygons[on_rim], points[on_rim], has_centre[on_rim])

    beyond = edges["neighbour"][edge]
    touching = np.stack([fragment, lattice.fragment(beyond, edge_column, edge_row)], axis=1)[beyond != NONE]
    touching = touching[exists[touching[:, 1]]]
    doors = surface.areas["door"][surface.polygons["area"]][polygons[touching]]
    at_door = doors[:, 0] != doors[:, 1]
    off_centre = np.hypot(points[:, 0] - centres[:, 0], points[:, 2] - centres[:, 2])
    representative = _representatives(touching[~at_door], off_centre)
    leads = exists & (representative == np.arange(len(representative)))
    patch = (np.cumsum(leads, dtype=np.int32) - 1)[representative]

    steps = []
    for has_next, stride in (
        (column + 1 < (lattice.first_column + lattice.columns)[owner], np.ones_like(owner)),
        (row + 1 < (lattice.first_row + lattice.rows)[owner], lattice.columns[owner]),
    ):
        here = np.flatnonzero(has_next & exists)
        pairs = np.stack([here, here + stride[here]], axis=1)
        steps.append(patch[pairs[exists[pairs[:, 1]]]])

    # Rounding can put a point of a polygon in a cell that it only brushes.
    any_patch = np.zeros(len(surface.polygons), np.int32)
    any_patch[owner[exists]] = patch[exists]
    of_fragment = np.where(exists, patch, any_patch[owner])
    return Patches(points[leads], polygons[leads], of_fragment, steps[0], steps[1], patch[touching[at_door]])


def _clip_edges(edges: Array[Edge], lattice: Lattice) -> tuple[np.ndarray, np.ndarray, np.ndarray, Floats]:
    """Each edge with each cell that it crosses, and the (x, z) middle of the part within."""
    starts = np.array(lattice.in_cells(edges["start_x"], edges["start_z"]))
    ends = np.array(lattice.in_cells(edges["end_x"], edges["end_z"]))
    edge, column, row = _cover(*np.minimum(starts, ends), *np.maximum(starts, ends))
    start, run = starts[:, edge], (ends - starts)[:, edge]
    with np.errstate(divide="ignore", invalid="ignore"):
        near, far = (np.array([column, row]) - start) / run, (np.array([column, row]) + 1 - start) / run
    enters = np.fmin(near, far).max(axis=0, initial=0)
    leaves = np.fmax(near, far).min(axis=0, initial=1)
    crosses = np.flatnonzero(enters <= leaves)
    middles = start[:, crosses] + run[:, crosses] * (enters[crosses] + leaves[crosses]) / 2
    return (
        edge[crosses],
        column[crosses],
        row[crosses],
        (middles - [[_SHIFT_X], [_SHIFT_Z]]) * lattice.spacing,
    )


def _inset(surface: Surface, edges: Array[Edge], polygons: Ints, points: Points, stays: np.ndarray) -> Points:
    """The points on the floor, each but those that stay a little nearer the middle of its polygon."""
    inward, owners = np.zeros_like(points), edges["polygon"]
    for column, axis in ((0, "x"), (2, "z")):
        middles = (
            np.bincount(owners, edges[f"start_{axis}"])[polygons] / surface.polygons["edge_count"][polygons]
        )
        inward[:, column] = np.where(stays, 0, middles - points[:, column])
    points = points + inward * _INSET / np.maximum(np.linalg.norm(inward, axis=1, keepdims=True), _INSET)
    settle(surface, polygons, points)
    return points


def _representatives(pairs: np.ndarray, penalty: Floats) -> np.ndarray:
    """For each item, the one of least penalty among those that pairs connect it to."""
    paired, ends = np.unique(pairs, return_inverse=True)
    by_penalty = np.argsort(penalty[paired], kind="stable")
    rank = np.argsort(by_penalty)
    first, second = ends.reshape(-1, 2).T
    while (rank[first] != rank[second]).any():
        np.minimum.at(rank, first, rank[second])
        np.minimum.at(rank, second, rank[first])
    leaders = np.arange(len(penalty))
    leaders[paired] = paired[by_penalty[rank]]
    return leaders


def _cover(low_x: Floats, low_z: Floats, high_x: Floats, high_z: Floats) -> tuple[np.ndarray, ...]:
    """The rectangle, column and row of each unit cell under some rectangles, row by row."""
    first_column, first_row, last_column, last_row = (
        np.floor(side).astype(np.int64) for side in (low_x, low_z, high_x, high_z)
    )
    columns = last_column - first_column + 1
    counts = columns * (last_row - first_row + 1)
    owner = np.repeat(np.arange(len(counts)), counts)
    row, column = np.divmod(np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner], columns[owner])
    return owner, first_column[owner] + column, first_row[owner] + row
