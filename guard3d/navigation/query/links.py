"""Off-mesh links: fixing the ends of ladders, drops and jumps to the floor."""

import numpy as np

from guard3d.arrays import Array, Bools, Float3, Int32, Points, Record, UInt8
from guard3d.checks import format_point
from guard3d.errors import Guard3DError
from guard3d.geometry.vectors import lifted, load_row
from guard3d.kernels import kernel
from guard3d.navigation.layout import LINK_KINDS, Link
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.locate import Locator, locate_points
from guard3d.navigation.query.walls import BoxWall, meets_blocks
from guard3d.navigation.surface import LOCKED, AreaRecord, Surface


class LinkRecord(Record):
    """Each link that can be used stands in the table twice: as given, and then reversed."""

    start: Float3
    end: Float3
    length: float
    cost: float
    start_polygon: Int32
    end_polygon: Int32
    index: Int32  # in the layout's links
    kind: UInt8  # in LINK_KINDS
    one_way: bool
    is_wrong_way: bool


def place_links(
    surface: Surface, locator: Locator, links: tuple[Link, ...], old: tuple[Link, ...]
) -> Array[LinkRecord]:
    """The table of links, less those that an obstacle covers and old ones that have lost their floor."""
    if not links:
        return np.empty(0, LinkRecord.dtype)
    given = np.array([(link.start, link.end) for link in links]).reshape(-1, 3)
    ends, polygons = locate_points(surface, locator, given, LOCKED)
    across, up = np.hypot(*(ends - given)[:, ::2].T), np.abs(ends - given)[:, 1]
    is_adrift = (polygons == NONE) | (across > 2 * locator.reach) | (up > locator.agent_height)
    is_covered = np.empty(len(given), bool)
    _find_covered(locator.walls.blocks, surface.areas, given, ends, locator.knee, is_covered)
    for row in np.flatnonzero(is_adrift & ~is_covered):
        if (link := links[row // 2]) not in old:
            end = ("start", "end")[row % 2]
            raise Guard3DError(f"the {link.kind}'s {end} {format_point(given[row])} is not near any floor")

    table, ends, polygons = (
        np.zeros((len(links), 2), LinkRecord.dtype),
        ends.reshape(-1, 2, 3),
        polygons.reshape(-1, 2),
    )
    table["start"], table["end"] = ends, ends[:, ::-1]
    table["start_polygon"], table["end_polygon"] = polygons, polygons[:, ::-1]
    table["length"] = np.linalg.norm(table["end"] - table["start"], axis=2)
    table["index"].T[:] = np.arange(len(links))
    table["cost"].T[:] = [link.cost for link in links]
    table["kind"].T[:] = [LINK_KINDS.index(link.kind) for link in links]
    table["one_way"].T[:] = table["is_wrong_way"][:, 1] = [link.one_way for link in links]
    return table[~(is_adrift | is_covered).reshape(-1, 2).any(axis=1)].ravel()


@kernel
def _find_covered(
    blocks: Array[BoxWall],
    areas: Array[AreaRecord],
    given: Points,
    ends: Points,
    knee: float,
    is_covered: Bools,
) -> None:
    for row in range(len(given)):
        is_covered[row] = meets_blocks(
            blocks, areas, LOCKED, lifted(load_row(given, row), knee), ends[row, 0], ends[row, 2]
        )
