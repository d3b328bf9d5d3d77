"""Doorways that are too narrow for the agent.

The level is baked again for an agent of no width. Where one step on that floor is a long way round on the
real one, there is a gap. A gap counts as a doorway if walls stand on both sides, up to head height.
"""

import math

import numpy as np

from guard3d.analysis.errands import walks, with_open_doors
from guard3d.analysis.floor import areas_by_polygon, choose_spacing, used_floor
from guard3d.arrays import Floats, Vector
from guard3d.checks import as_point
from guard3d.geometry.mesh import join
from guard3d.level.level import Level
from guard3d.navigation.polygons import NONE
from guard3d.navigation.settings import BakeSettings
from guard3d.world.world import World

LONG_WAY_ROUND = 10.0  # metres; what can be walked round sooner is furniture
LEAST_ROOM = 1.0  # square metres of floor; less than this behind a gap is a nook
LONGEST_GAP = 3.0  # metres from the middle of a gap to real floor
MOST_CELLS = 2_000_000  # in the second bake, which is finer than the first where that allows
_SAME_GAP, _SAME_WIDTH = 1.0, 0.002  # metres
_ANGLES = np.linspace(0, np.pi, 36, endpoint=False)
_ACROSS = np.stack([np.sin(_ANGLES), np.zeros(len(_ANGLES)), np.cos(_ANGLES)], axis=1)


def narrow_doorways(world: World) -> list[tuple[Vector, float]]:
    """The middle and the width of each."""
    level, floor = world.level, used_floor(world)
    settings, navmesh = level.settings, with_open_doors(level.navmesh, range(len(level.doors)))
    if not floor.area or not settings.agent_radius:
        return []
    boxes = [each.box.mesh() for each in level.obstacles if each.material != "foliage"]
    solid = join([level.all_triangles("solid"), level.all_triangles("glass"), *boxes])
    areas = areas_by_polygon(navmesh)
    cell_size = min(settings.cell_size, max(settings.agent_radius / 6, math.sqrt(areas.sum() / MOST_CELLS)))
    walls = Level(solid, settings.replace(agent_radius=0, cell_size=max(cell_size, 0.01)))
    grid = walls.navmesh.floor_grid(choose_spacing(floor, None))

    # Each sample near a wall stands for the real floor that is nearest to it.
    homes, polygons = navmesh.locate(grid.points)
    offsets = homes - grid.points
    is_off = np.hypot(offsets[:, 0], offsets[:, 2]) > 1e-3
    knee = np.array((0, settings.max_climb + 0.1, 0))
    has_home = (np.abs(offsets[:, 1]) <= settings.max_climb) & (
        np.linalg.norm(offsets, axis=1) <= LONGEST_GAP
    )
    has_home &= walls.line_of_sight(grid.points + knee, homes + knee)
    regions = navmesh.graph.polygons["region"]
    has_home &= np.bincount(regions, areas)[regions[polygons]] >= LEAST_ROOM

    here, slot = np.nonzero(grid.neighbours != NONE)
    there = grid.neighbours[here, slot]
    is_tried = (
        has_home[here] & has_home[there] & floor.is_used[polygons[here]] & (is_off[here] | is_off[there])
    )
    here, there = here[is_tried], there[is_tried]
    detours = walks(navmesh, homes[here], homes[there]) - np.linalg.norm(homes[here] - homes[there], axis=1)

    doorways: list[tuple[Vector, float]] = []
    for row in np.flatnonzero(detours > LONG_WAY_ROUND):
        ends = homes[here[row]], homes[there[row]]
        if any(np.linalg.norm(place - (ends[0] + ends[1]) / 2) < _SAME_GAP for place, _ in doorways):
            continue
        gap = _narrowest(walls, *ends, settings)
        if gap is not None and (np.isinf(detours[row]) or _has_two_jambs(walls, *gap, ends, settings)):
            middle, across = gap
            if all(np.linalg.norm(middle - place) >= _SAME_GAP for place, _ in doorways):
                doorways.append((as_point(middle.round(3), "doorway"), float(np.linalg.norm(across))))
    return doorways


def _narrowest(
    walls: Level, start: Floats, end: Floats, settings: BakeSettings
) -> tuple[Floats, Floats] | None:
    """The middle of the tightest place on the way, and the vector across it. None if nothing is tight."""
    corners = walls.navmesh.find_path(start, end).points
    if len(corners) < 2:
        return None
    points = np.linspace(corners[:-1], corners[1:], 24, axis=1).reshape(-1, 1, 3)
    widest = 2 * (settings.agent_radius + 2 * settings.cell_size)
    sides = np.zeros((2, len(points), len(_ACROSS)))
    for height in (settings.max_climb + 0.1, 0.9 * settings.agent_height):
        starts = np.repeat(np.add(points, (0, height, 0)), len(_ACROSS), axis=1)
        for side, sign in zip(sides, (1, -1), strict=True):
            hits = walls.first_hit(starts.reshape(-1, 3), (starts + sign * widest * _ACROSS).reshape(-1, 3))
            np.maximum(side, hits.reshape(side.shape), out=side)
    widths = sides.sum(axis=0)
    if widths.min() >= widest:
        return None
    # All along a thick wall the width is the same but for rounding, so take the middle of that stretch.
    is_tight = np.append(widths.min(axis=1) < widths.min() + _SAME_WIDTH, False)
    stretch = is_tight.argmax() + np.arange(is_tight[is_tight.argmax() :].argmin())
    point = stretch[np.linalg.norm(points[stretch, 0] - points[stretch[[0, -1]], 0].mean(0), axis=1).argmin()]
    way = widths[point].argmin()
    middle = points[point, 0] + _ACROSS[way] * (sides[0, point, way] - sides[1, point, way]) / 2
    return middle, _ACROSS[way] * widths[point, way]


def _has_two_jambs(
    walls: Level, middle: Floats, across: Floats, ends: tuple[Floats, Floats], settings: BakeSettings
) -> bool:
    """Whether there is room to the left and right of the gap, as there is not where a rack ends at a wall."""
    width = np.linalg.norm(across)
    along, sideways = np.cross(across, (0, 1, 0)) / width, across * (0.5 + settings.agent_radius / width)
    fronts = [
        middle + along * np.dot(end - middle, along) + (0, settings.agent_height / 2, 0) for end in ends
    ]
    return any(walls.line_of_sight(front - sideways, front + sideways) for front in fronts)
