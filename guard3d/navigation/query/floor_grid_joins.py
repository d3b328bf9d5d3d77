"""Joining the samples of a floor grid by straight walks."""

from itertools import pairwise

import numpy as np

from guard3d.arrays import Array2D, Bools, IntRows, Ints, Points, copy_records
from guard3d.geometry.vectors import load_row
from guard3d.kernels import kernel
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.floor_grid_patches import Patches
from guard3d.navigation.query.graph import Graph
from guard3d.navigation.query.locate import Locator, locate_points
from guard3d.navigation.query.paths import Pathfinder
from guard3d.navigation.query.raycast import trace
from guard3d.navigation.surface import CLOSED, LOCKED, OPEN, Surface

SLOTS = 8


def join_samples(
    surface: Surface, locator: Locator, graph: Graph, patches: Patches
) -> tuple[Points, Ints, IntRows]:
    """The samples' points, polygons and neighbours. Samples are added where a way between two must bend."""
    points, polygons = patches.points, patches.polygons
    # With every door shut, a walk can leave one but not enter one, so no join skips a door's samples.
    areas = surface.areas.copy()
    areas["state"] = np.where(areas["door"] == NONE, OPEN, CLOSED)
    surface = surface._replace(areas=areas)

    touching = _distinct(np.concatenate([patches.along_x, patches.along_z, patches.at_doors]))
    is_straight = _are_straight(surface, points, polygons, touching)
    diagonals = _diagonals(patches)
    diagonals = diagonals[_are_straight(surface, points, polygons, diagonals)]
    joins, bent = touching[is_straight], touching[~is_straight]

    # A diagonal may yet be dropped for want of a slot, so only the other joins can excuse a bent one.
    near = _table(joins, len(points))
    near[areas["door"][surface.polygons["area"][polygons]][near] != NONE] = NONE
    first, second = near[bent[:, 0], :, None], near[bent[:, 1], None, :]
    bent = bent[~((first == second) & (first != NONE)).any(axis=(1, 2))]
    bends, bend_joins = _bends(surface, locator, graph, points, bent)
    bends, bend_polygons = locate_points(surface, locator, bends, LOCKED)
    points, polygons = np.concatenate([points, bends]), np.concatenate([polygons, bend_polygons])

    joins, originals = _split_crowded(_distinct(np.concatenate([joins, bend_joins])), len(points))
    joins = np.concatenate([joins, diagonals])
    return points[originals], polygons[originals], _table(joins, len(originals))


def _distinct(pairs: np.ndarray) -> np.ndarray:
    first, second = pairs.astype(np.int64).T
    keys = np.sort(np.minimum(first, second) << 32 | np.maximum(first, second))
    keys = keys[np.diff(keys, prepend=NONE) != 0]
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1)


def _diagonals(patches: Patches) -> np.ndarray:
    """Patches that are one step along x and one along z apart."""
    count = len(patches.points)
    east, north, south = np.full((3, count + 1), NONE)  # the last entry leads from NONE to NONE
    east[patches.along_x[:, 0]] = patches.along_x[:, 1]
    north[patches.along_z[:, 0]], south[patches.along_z[:, 1]] = patches.along_z[:, 1], patches.along_z[:, 0]
    ends = np.array([north[east], east[north], south[east], east[south]])
    return _distinct(np.stack([np.nonzero(ends != NONE)[1], ends[ends != NONE]], axis=1))


def _bends(
    surface: Surface, locator: Locator, graph: Graph, points: Points, pairs: np.ndarray
) -> tuple[Points, np.ndarray]:
    """The corners on the walk between each pair, as new samples, and the joins that lead along them."""
    links = graph.links.copy()
    links["is_wrong_way"] = links["one_way"] = True
    nodes = copy_records(graph.polygons)
    nodes["region"] = 0  # each pair is known to be joined
    graph = graph._replace(polygons=nodes, links=links)
    paths = Pathfinder(graph).find_many(surface, locator, graph, points[pairs[:, 0]], points[pairs[:, 1]])
    bends: dict[tuple[float, ...], int] = {}
    joins: list[tuple[int, int]] = []
    for (first, last), path in zip(pairs.tolist(), paths, strict=True):
        inner = [
            bends.setdefault(tuple(point), len(points) + len(bends)) for point in path.points[1:-1].tolist()
        ]
        joins += pairwise([first, *inner, last])
    return np.array(list(bends)).reshape(-1, 3), np.array(joins, np.int64).reshape(-1, 2)


def _split_crowded(joins: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Hand the joins that a sample has no slots for to a twin of it. Gives each sample's original too."""
    originals, ends = np.arange(count), joins.ravel()
    while len(crowded := np.flatnonzero(np.bincount(ends) > SLOTS)):
        twins = len(originals) + np.arange(len(crowded))
        for sample, twin in zip(crowded, twins, strict=True):
            ends[np.flatnonzero(ends == sample)[SLOTS - 1 :]] = twin
        originals = np.concatenate([originals, originals[crowded]])
        ends = np.concatenate([ends, np.stack([crowded, twins], axis=1).ravel()])
    return ends.reshape(-1, 2), originals


def _table(joins: np.ndarray, count: int) -> IntRows:
    neighbours = np.full((count, SLOTS), NONE, np.int32)
    _enter_joins(np.ascontiguousarray(joins), np.zeros(count, np.int32), neighbours)
    return neighbours


@kernel
def _enter_joins(joins: Array2D[int], used: Ints, neighbours: IntRows) -> None:
    """Enter each join at both its ends, if both have a slot left."""
    for row in range(len(joins)):
        first, second = joins[row, 0], joins[row, 1]
        has_room = used[first] < SLOTS and used[second] < SLOTS and first != second
        for slot in range(used[first]):
            has_room &= neighbours[first, slot] != second
        if has_room:
            neighbours[first, used[first]], neighbours[second, used[second]] = second, first
            used[first] += 1
            used[second] += 1


def _are_straight(surface: Surface, points: Points, polygons: Ints, pairs: np.ndarray) -> Bools:
    is_straight = np.zeros(len(pairs), bool)
    _trace_pairs(surface, points, polygons, pairs, is_straight)
    return is_straight


@kernel
def _trace_pairs(
    surface: Surface, points: Points, polygons: Ints, pairs: Array2D[int], is_straight: Bools
) -> None:
    for row in range(len(pairs)):
        for way in range(2):
            here, there = pairs[row, way], pairs[row, 1 - way]
            start, x, z = load_row(points, here), points[there, 0], points[there, 2]
            reached, _, blocker = trace(surface, polygons[here], start, x, z, OPEN)
            if blocker == NONE and reached == polygons[there]:
                is_straight[row] = True
                break
