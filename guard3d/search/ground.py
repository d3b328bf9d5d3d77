"""The floor that beliefs spread over, as the level stands now, and scratch space for the work."""

import numpy as np

from guard3d.level.level import Level
from guard3d.navigation.polygons import NONE
from guard3d.navigation.surface import LOCKED
from guard3d.search.belief import MOST_CELLS

SPACING = 1.0  # metres between samples
_LINKS_PER_SAMPLE = 2


class Ground:
    def __init__(self, level: Level) -> None:
        navmesh = level.navmesh
        grid, surface = navmesh.floor_grid(SPACING), navmesh.surface
        self.level, self.tables_id = level, navmesh.tables_id
        self.points, self.nearest = grid.points, grid.nearest
        self.shut = surface.areas["state"][surface.polygons["area"][grid.polygons]] == LOCKED

        # A target can take a ladder or a drop too.
        self.neighbours = np.pad(grid.neighbours, ((0, 0), (0, _LINKS_PER_SAMPLE)), constant_values=NONE)
        links = navmesh.graph.links
        for start, end in zip(grid.nearest(links["start"]), grid.nearest(links["end"]), strict=True):
            self.neighbours[start, self.neighbours[start].argmin()] = end

        self.queue = np.zeros(MOST_CELLS, np.int32)
        self.steps = np.zeros(len(self.points), np.int32)
