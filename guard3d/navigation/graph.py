"""The graph that searches run on. Its nodes are portals: edges between polygons, and links."""

from typing import NamedTuple

import numpy as np

from guard3d._jit import helper
from guard3d.checks import Bools, Floats, Ints, Records
from guard3d.navigation.corridor import link_of
from guard3d.navigation.direct_calls import direct_kernel
from guard3d.navigation.layout import LINK_KINDS, Link
from guard3d.navigation.polygons import NONE, PolygonMesh
from guard3d.navigation.surface import LOCKED

LANDMARK_COUNT = 16

# A way out of a polygon, with its ends as they lie for someone leaving. A link's are both at its start.
PORTAL = np.dtype(
    [
        ("left_x", "f8"),
        ("left_z", "f8"),
        ("right_x", "f8"),
        ("right_z", "f8"),
        ("node", "i4"),  # the two sides of an edge share one
        ("exit", "i4"),  # as in a corridor
        ("polygon", "i4"),
        ("beyond", "i4"),  # the polygon that it leads to
    ],
    align=True,
)

# Each link of the layout that has floor at both ends stands here twice: as given, and reversed.
LINK = np.dtype(
    [
        ("start", "f8", 3),
        ("end", "f8", 3),
        ("length", "f8"),
        ("cost", "f8"),
        ("start_polygon", "i4"),
        ("end_polygon", "i4"),
        ("index", "i4"),  # in the layout's links
        ("kind", "u1"),  # in LINK_KINDS
        ("one_way", "?"),
        ("is_wrong_way", "?"),
    ],
    align=True,
)

PLACE = np.dtype(
    [
        ("first_portal", "i4"),
        ("end_portal", "i4"),
        ("zone", "i4"),
        ("region", "i4"),  # polygons with a way there and back between them share one
    ]
)

LANDMARKS = np.dtype([("distance", "f4", LANDMARK_COUNT)])


class Graph(NamedTuple):
    places: Records  # one for each polygon
    portals: Records  # by polygon
    links: Records
    landmarks: Records  # one for each node: its distance from each landmark
    least_cost: float  # of any metre


def link_table(links: tuple[Link, ...], ends: Floats, polygons: Ints) -> Records:
    """The rows for links whose ends snap to `ends` (n, 2, 3) in `polygons` (n, 2), NONE where floorless."""
    table = np.zeros((len(links), 2), LINK)
    table["start"], table["end"] = ends, ends[:, ::-1]
    table["start_polygon"], table["end_polygon"] = polygons, polygons[:, ::-1]
    table["length"] = np.linalg.norm(table["end"] - table["start"], axis=2)
    table["index"].T[:] = np.arange(len(links))
    table["cost"].T[:] = [link.cost for link in links]
    table["kind"].T[:] = [LINK_KINDS.index(link.kind) for link in links]
    table["one_way"].T[:] = table["is_wrong_way"][:, 1] = [link.one_way for link in links]
    return table[(polygons != NONE).all(axis=1)].ravel()


def build_graph(mesh: PolygonMesh, zones: Records, links: Records) -> Graph:
    """The graph with no regions marked and no landmarks placed."""
    polygons, edges = mesh.polygons, mesh.edges
    shared = np.flatnonzero(edges["neighbour"] != NONE)
    twins = edges["twin"][shared]
    node_count = len(shared) // 2
    node_of_edge = np.empty(len(edges), np.int32)
    node_of_edge[shared[shared < twins]] = node_of_edge[twins[shared < twins]] = np.arange(node_count)

    portals = np.zeros(len(shared) + len(links), PORTAL)
    walks, climbs, crossed = portals[: len(shared)], portals[len(shared) :], edges.take(shared)
    for axis, column in (("x", 0), ("z", 2)):
        walks[f"left_{axis}"], walks[f"right_{axis}"] = crossed[f"end_{axis}"], crossed[f"start_{axis}"]
        climbs[f"left_{axis}"] = climbs[f"right_{axis}"] = links["start"][:, column]
    walks["node"], climbs["node"] = node_of_edge[shared], node_count + np.arange(len(links))
    walks["exit"], climbs["exit"] = shared, link_of(np.arange(len(links)))
    walks["polygon"], climbs["polygon"] = edges["neighbour"][twins], links["start_polygon"]
    walks["beyond"], climbs["beyond"] = crossed["neighbour"], links["end_polygon"]
    if len(links):
        portals = portals.take(np.argsort(portals["polygon"], kind="stable"))

    places = np.zeros(len(polygons), PLACE)
    counts = np.bincount(portals["polygon"], minlength=len(polygons))
    places["end_portal"] = np.cumsum(counts)
    places["first_portal"] = places["end_portal"] - counts
    places["zone"] = polygons["zone"]
    least_cost = min(zones["cost"].min(), links["cost"].min(initial=1.0))
    return Graph(places, portals, links, np.empty(node_count + len(links), LANDMARKS), float(least_cost))


def with_regions(graph: Graph, zones: Records, heed_barriers: bool = True) -> Graph:
    """The graph with its regions marked anew. Locked doors and one-way links are the barriers."""
    places = graph.places.view(np.int32).copy().view(PLACE)  # records copy field by field, far slower
    places["region"] = NONE
    graph = graph._replace(places=places)
    _flood_regions(graph, zones, heed_barriers, np.empty(len(places), np.int32))
    return graph


@direct_kernel
def _flood_regions(graph: Graph, zones: Records, heed_barriers: bool, waiting: Ints) -> None:
    """A region is named for its first polygon."""
    for seed in range(len(graph.places)):
        if graph.places[seed].region != NONE:
            continue
        graph.places[seed].region, waiting[0], count = seed, seed, 1
        while count:
            count -= 1
            place = graph.places[waiting[count]]
            for index in range(place.first_portal, place.end_portal):
                portal = graph.portals[index]
                is_barred = heed_barriers and (
                    max(zones[place.zone].state, zones[graph.places[portal.beyond].zone].state) == LOCKED
                    or (portal.exit < NONE and graph.links[link_of(portal.exit)].one_way)
                )
                if not is_barred and graph.places[portal.beyond].region == NONE:
                    graph.places[portal.beyond].region, waiting[count] = seed, portal.beyond
                    count += 1


@helper
def mark_reachable(graph: Graph, zones: Records, start: int, reachable: Bools) -> None:
    """Flag each polygon that has a way to it from the polygon `start`, without a search."""
    places = graph.places
    for polygon in range(len(places)):
        reachable[polygon] = polygon == places[start].region
    has_grown = True
    while has_grown:
        has_grown = False
        for link in graph.links:
            region = places[link.end_polygon].region
            if reachable[places[link.start_polygon].region] and not (reachable[region] or link.is_wrong_way):
                reachable[region] = zones[places[link.end_polygon].zone].state != LOCKED
                has_grown |= reachable[region]
    for polygon in range(len(places)):
        reachable[polygon] = reachable[places[polygon].region]
