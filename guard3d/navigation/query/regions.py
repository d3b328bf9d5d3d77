"""Connected regions of the graph, which show without a search that a goal cannot be reached.

Locked doors and one-way links part regions. After a change, two floods race from each pair of polygons that
it may have joined or parted, as in Even and Shiloach's method, so the work follows the smaller side.
"""

from guard3d.arrays import Array, Int32, Ints, Record
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.corridor import link_of
from guard3d.navigation.query.funnel_cost import Portal
from guard3d.navigation.query.graph import Graph
from guard3d.navigation.query.locate import is_listed
from guard3d.navigation.surface import LOCKED, AreaRecord


class Visit(Record):
    """Working space for each polygon."""

    mark: int  # the flood that last reached it
    queued: Int32  # the polygon at this place in the floods' queue


class Counters(Record):
    mark: int
    region: int  # no name is used twice


@inlined_helper
def _is_open(graph: Graph, areas: Array[AreaRecord], portal: Portal) -> bool:
    states = areas[graph.polygons[portal.polygon].area].state, areas[graph.polygons[portal.beyond].area].state
    return max(states[0], states[1]) != LOCKED and not (
        portal.exit < NONE and graph.links[link_of(portal.exit)].one_way
    )


@kernel
def find_pieces(
    graph: Graph,
    areas: Array[AreaRecord],
    visits: Array[Visit],
    counters: Counters,
    polygons: Ints,
    heed_barriers: bool,
    pieces: Ints,
) -> None:
    """For each of some polygons, the place of the first one that it is joined to through them alone."""
    unvisited = counters.mark = counters.mark + 1
    for polygon in polygons:
        visits[polygon].mark = unvisited
    for place in range(len(polygons)):
        count = int(visits[polygons[place]].mark == unvisited)
        if count:
            visits[0].queued, visits[polygons[place]].mark = polygons[place], unvisited + 1 + place
        while count:
            count -= 1
            node = graph.polygons[visits[count].queued]
            for way in range(node.first_portal, node.end_portal):
                portal = graph.portals[way]
                if visits[portal.beyond].mark == unvisited and (
                    not heed_barriers or _is_open(graph, areas, portal)
                ):
                    visits[count].queued, visits[portal.beyond].mark = portal.beyond, unvisited + 1 + place
                    count += 1
        pieces[place] = visits[polygons[place]].mark - unvisited - 1
    counters.mark += len(polygons)


@kernel
def update_regions(
    graph: Graph,
    areas: Array[AreaRecord],
    visits: Array[Visit],
    counters: Counters,
    changed: Ints,
    suspects: Ints,
) -> None:
    """Merge the regions that meet at changed polygons, and split any where two suspects are now apart."""
    nodes = graph.polygons
    for polygon in changed:
        if nodes[polygon].region == NONE:
            nodes[polygon].region, counters.region = counters.region, counters.region + 1
    for polygon in changed:
        for way in range(nodes[polygon].first_portal, nodes[polygon].end_portal):
            portal = graph.portals[way]
            if nodes[polygon].region != nodes[portal.beyond].region and _is_open(graph, areas, portal):
                _race(graph, areas, visits, counters, polygon, portal.beyond)
    for place in range(len(suspects)):
        for earlier in range(place):  # those that share a region are already known to be joined
            if nodes[suspects[earlier]].region == nodes[suspects[place]].region:
                _race(graph, areas, visits, counters, suspects[earlier], suspects[place])
                break


@helper
def _race(
    graph: Graph, areas: Array[AreaRecord], visits: Array[Visit], counters: Counters, a: int, b: int
) -> None:
    """Flood by turns from two polygons, each within its region, until they meet or one has gone all through.

    That one joins the other's region or, if they were in the same, gets a new one.
    """
    nodes, counters.mark = graph.polygons, counters.mark + 2
    # Each is (mark, region, where its queue starts, head, tail, step). The queues grow from opposite ends.
    last = len(visits) - 1
    one, other = (
        (counters.mark - 1, nodes[a].region, 0, 0, 1, 1),
        (counters.mark, nodes[b].region, last, last, last - 1, -1),
    )
    visits[0].queued, visits[a].mark, visits[last].queued, visits[b].mark = a, one[0], b, other[0]
    while one[3] != one[4]:
        mark, region, start, head, tail, step = one
        node = nodes[visits[head].queued]
        for way in range(node.first_portal, node.end_portal):
            portal = graph.portals[way]
            if (
                nodes[portal.beyond].region == region
                and visits[portal.beyond].mark != mark
                and _is_open(graph, areas, portal)
            ):
                if visits[portal.beyond].mark == other[0]:
                    return
                visits[tail].queued, visits[portal.beyond].mark, tail = portal.beyond, mark, tail + step
        one, other = other, (mark, region, start, head + step, tail, step)
    name = counters.region if one[1] == other[1] else other[1]
    counters.region += 1
    for place in range(one[2], one[4], one[5]):
        nodes[visits[place].queued].region = name


@inlined_helper
def list_reachable(graph: Graph, areas: Array[AreaRecord], start: int, regions: Ints) -> int:
    """List the regions that have a way to them from the polygon `start`. Returns how many there are."""
    nodes, regions[0], count, known = graph.polygons, graph.polygons[start].region, 1, 0
    while known < count:
        for link in graph.links:
            if nodes[link.start_polygon].region == regions[known] and not link.is_wrong_way:
                end = nodes[link.end_polygon]
                if areas[end.area].state != LOCKED and not is_listed(end, regions, count):
                    regions[count], count = end.region, count + 1
        known += 1
    return count
