"""Off-mesh links: fixing the ends of ladders, drops and jumps to the floor."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array2D, Bools, Float3, Int32, Record, UInt8, Vector
from guard3d.navigation.layout import LINK_KINDS, Link
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.locate import Locator, locate_points
from guard3d.navigation.surface import LOCKED, Surface


class LinkRecord(Record):
    """Each link that can be used stands in the table twice: as given, and then reversed."""

    start: Float3
    end: Float3
    length: float
    cost: float
    start_polygon: Int32
    end_polygon: Int32
    index: Int32  # of the pair, in the table
    portal: Int32
    kind: UInt8  # in LINK_KINDS
    one_way: bool
    is_wrong_way: bool


class Placed(NamedTuple):
    records: Array2D[LinkRecord]  # (links, 2)
    is_usable: Bools
    adrift: dict[
        int, int
    ]  # each link with an end (0 or 1) that is near no floor, unless an obstacle is on it


def place_links(
    surface: Surface,
    locator: Locator,
    links: Sequence[Link],
    reach: tuple[float, float],
    is_in_obstacle: Callable[[Vector], bool],
) -> Placed:
    """`reach` is how far to the side, and how far up or down, an end may be from its floor."""
    given = np.array([(link.start, link.end) for link in links]).reshape(-1, 3)
    tried = np.concatenate(
        [given, np.reshape([link.else_at or (link.start, link.end) for link in links], (-1, 3))]
    )
    ends, polygons = locate_points(surface, locator, tried, LOCKED)
    x, y, z = (ends - tried).T
    is_adrift = (polygons == NONE) | (x * x + z * z > reach[0] ** 2) | (np.abs(y) > reach[1])
    chosen = np.arange(len(given)) + len(given) * is_adrift[: len(given)]
    ends, polygons, is_adrift = ends[chosen], polygons[chosen], is_adrift[chosen]
    knees = np.add(given, (0, locator.max_climb + 0.15, 0))
    is_covered = np.array([is_in_obstacle(point) for point in knees.tolist()], bool)

    table, ends, polygons = (
        np.zeros((len(links), 2), LinkRecord.dtype),
        ends.reshape(-1, 2, 3),
        polygons.reshape(-1, 2),
    )
    table["start"], table["end"] = ends, ends[:, ::-1]
    table["start_polygon"], table["end_polygon"] = polygons, polygons[:, ::-1]
    table["length"] = np.linalg.norm(table["end"] - table["start"], axis=2)
    table["cost"].T[:] = [link.cost for link in links]
    table["kind"].T[:] = [LINK_KINDS.index(link.kind) for link in links]
    table["one_way"].T[:] = table["is_wrong_way"][:, 1] = [link.one_way for link in links]
    adrift = dict(divmod(row, 2) for row in np.flatnonzero(is_adrift & ~is_covered)[::-1].tolist())
    return Placed(table, ~(is_adrift | is_covered).reshape(-1, 2).any(axis=1), adrift)
