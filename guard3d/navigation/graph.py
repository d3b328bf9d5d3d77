"""The graph that searches run on. Its nodes are portals: edges between polygons, and links."""

import math
from typing import NamedTuple

import numpy as np

from guard3d._jit import direct_kernel, helper
from guard3d.checks import Bools, Ints, Record, Records
from guard3d.navigation.corridor import link_of
from guard3d.navigation.polygons import NONE, side_of
from guard3d.navigation.surface import LOCKED, Surface, copy_records
from guard3d.navigation.views import length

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
        ("back", "i4"),  # the portal that leads back from there
        ("width", "f4"),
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
    least_cost: float  # of any metre, on the floor or along a link
    free_path: float  # the mean length of a straight walk from wall to wall


def build_graph(surface: Surface, links: Records) -> Graph:
    """The graph with no regions marked and no landmarks placed."""
    walks = np.count_nonzero(surface.edges["neighbour"] != NONE)
    places, portals = np.empty(len(surface.polygons), PLACE), np.empty(walks + len(links), PORTAL)
    least_cost = float(links["cost"].min(initial=surface.zones["cost"].min()))
    graph = Graph(places, portals, links, np.empty(walks // 2 + len(links), LANDMARKS), least_cost, 0.0)
    by_start = np.argsort(links["start_polygon"], kind="stable")
    _list_portals(
        surface.polygons, surface.edges, by_start, np.full(len(surface.edges) + len(links), NONE), graph
    )
    return graph._replace(free_path=_mean_free_path(surface.polygons, surface.edges))


@direct_kernel
def _mean_free_path(polygons: Records, edges: Records) -> float:
    """By Cauchy's formula: pi times the area, over the length of the outline."""
    area, outline = 0.0, 1e-9
    for polygon in polygons:
        hub = edges[polygon.first_edge]
        for index in range(polygon.first_edge, polygon.first_edge + polygon.edge_count):
            edge = edges[index]
            area += side_of(edge, hub.start_x, hub.start_z) / 2
            outline += (edge.neighbour == NONE) * length(
                (edge.start_x, edge.start_z), (edge.end_x, edge.end_z)
            )
    return math.pi * area / outline


@direct_kernel
def _list_portals(
    polygons: Records, edges: Records, links_by_start: np.ndarray, listed: np.ndarray, graph: Graph
) -> None:
    """Nodes are numbered links first. `listed` notes the portal of each edge, and then of each link."""
    links, portals = graph.links, graph.portals
    count, nodes, links_done = 0, len(links), 0
    for polygon in range(len(polygons)):
        shape, place = polygons[polygon], graph.places[polygon]
        place.first_portal, place.zone = count, shape.zone
        for index in range(shape.first_edge, shape.first_edge + shape.edge_count):
            edge = edges[index]
            if edge.neighbour != NONE:
                portal, back, listed[index] = portals[count], listed[edge.twin], count
                _set_ends(portal, edge.end_x, edge.end_z, edge.start_x, edge.start_z)
                portal.exit, portal.polygon, portal.beyond = index, polygon, edge.neighbour
                if back == NONE:
                    portal.node, nodes = nodes, nodes + 1
                else:
                    portal.node, portal.back, portals[back].back = portals[back].node, back, count
                count += 1
        while links_done < len(links) and links[links_by_start[links_done]].start_polygon == polygon:
            row = links_by_start[links_done]
            portal, link, listed[len(edges) + row] = portals[count], links[row], count
            _set_ends(portal, link.start[0], link.start[2], link.start[0], link.start[2])
            portal.node, portal.exit, portal.polygon, portal.beyond = (
                row,
                link_of(row),
                polygon,
                link.end_polygon,
            )
            count, links_done = count + 1, links_done + 1
        place.end_portal = count
    for row in range(len(links)):
        portals[listed[len(edges) + row]].back = listed[len(edges) + (row ^ 1)]


@helper
def _set_ends(portal: Record, left_x: float, left_z: float, right_x: float, right_z: float) -> None:
    portal.left_x, portal.left_z, portal.right_x, portal.right_z = left_x, left_z, right_x, right_z
    portal.width = length((left_x, left_z), (right_x, right_z))


def with_regions(graph: Graph, zones: Records, heed_barriers: bool = True) -> Graph:
    """The graph with its regions marked anew. Locked doors and one-way links are the barriers."""
    places = copy_records(graph.places)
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
