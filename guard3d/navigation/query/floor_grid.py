"""Evenly spaced samples of the floor, joined as the floor is: the graph for belief and for analysis.

A square lattice cuts the polygons into fragments. The fragments that touch within one cell make a patch,
and each patch has a sample. So no doorway is too narrow to have one, and no wall too thin to part two.
"""

from dataclasses import dataclass, field
from typing import Any

from guard3d.arrays import IntRows, Ints, Points
from guard3d.checks import as_points
from guard3d.errors import Guard3DError
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.floor_grid_joins import join_samples
from guard3d.navigation.query.floor_grid_patches import Lattice, cut_into_patches
from guard3d.navigation.query.graph import Graph
from guard3d.navigation.query.locate import Locator, locate_points
from guard3d.navigation.surface import LOCKED, Surface


@dataclass(frozen=True, eq=False)
class FloorGrid:
    points: Points  # (n, 3), on the floor: at the centres of cells where those are
    polygons: Ints  # (n,)
    neighbours: IntRows  # (n, 8): samples that are a straight walk away, both ways, and then NONE
    doors: Ints  # (n,): the door that a sample lies in, or NONE; every way through a door has one
    spacing: float
    _surface: Surface = field(repr=False)
    _locator: Locator = field(repr=False)
    _lattice: Lattice = field(repr=False)
    _sample_of_fragment: Ints = field(repr=False)

    def nearest(self, points: Any) -> Ints:
        """For each of (n, 3) points, the sample of the floor that it snaps to: never one behind a wall."""
        snapped, polygons = locate_points(self._surface, self._locator, as_points(points, "points"), LOCKED)
        if len(polygons) and polygons[0] == NONE:
            raise Guard3DError("this level has no floor")
        return self._sample_of_fragment[self._lattice.fragment_at(polygons, snapped[:, 0], snapped[:, 2])]


def sample_floor(surface: Surface, locator: Locator, graph: Graph, spacing: float) -> FloorGrid:
    lattice = Lattice(locator.bounds, spacing)
    patches = cut_into_patches(surface, lattice)
    points, polygons, neighbours = join_samples(surface, locator, graph, patches)
    doors = surface.areas["door"][surface.polygons["area"][polygons]]
    return FloorGrid(
        points, polygons, neighbours, doors, spacing, surface, locator, lattice, patches.of_fragment
    )
