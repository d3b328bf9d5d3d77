"""The graph that A* runs on, and its connected regions. Its nodes are portals: shared edges, and links."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from guard3d.arrays import Array, Bools, Float32, Int32, Ints, Record, copy_records
from guard3d.kernels import helper, kernel
from guard3d.navigation.polygons import NONE, Edge, Polygon, side_of
from guard3d.navigation.query.corridor import link_of
from guard3d.navigation.query.funnel_cost import Portal, length
from guard3d.navigation.query.links import LinkRecord
from guard3d.navigation.surface import LOCKED, AreaRecord, Surface

LANDMARK_COUNT = 16


class PolygonNode(Record):
    first_portal: Int32
    end_portal: Int32
    area: Int32
    region: Int32  # polygons with a way there and back between them share one


class Landmarks(Record):
    distance: Annotated[Array[Float32], LANDMARK_COUNT]


class Graph(NamedTuple):
    polygons: Array[PolygonNode]
    portals: Array[Portal]  # by polygon
    links: Array[LinkRecord]
    landmarks: Array[Landmarks]  # one for each node: its distance from each landmark
    least_cost: float  # of any metre, on the floor or along a link
    free_path: float  # the mean length of a straight walk from wall to wall


def build_graph(surface: Surface, links: Array[LinkRecord]) -> Graph:
    """The graph with no regions marked and no landmarks placed."""
    walks = np.count_nonzero(surface.edges["neighbour"] != NONE)
    nodes, portals = (
        np.empty(len(surface.polygons), PolygonNode.dtype),
        np.empty(walks + len(links), Portal.dtype),
    )
    least_cost = float(links["cost"].min(initial=surface.areas["cost"].min()))
    graph = Graph(nodes, portals, links, np.empty(walks // 2 + len(links), Landmarks.dtype), least_cost, 0.0)
    by_start = np.argsort(links["start_polygon"], kind="stable")
    _list_portals(
        surface.polygons, surface.edges, by_start, np.full(len(surface.edges) + len(links), NONE), graph
    )
    return graph._replace(free_path=_mean_free_path(surface.polygons, surface.edges))


@kernel
def _mean_free_path(polygons: Array[Polygon], edges: Array[Edge]) -> float:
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


@kernel
def _list_portals(
    polygons: Array[Polygon], edges: Array[Edge], links_by_start: Array[int], listed: Array[int], graph: Graph
) -> None:
    """Nodes are numbered links first. `listed` notes the portal of each edge, and then of each link."""
    links, portals = graph.links, graph.portals
    count, node_count, links_done = 0, len(links), 0
    for polygon in range(len(polygons)):
        shape, place = polygons[polygon], graph.polygons[polygon]
        place.first_portal, place.area = count, shape.area
        for index in range(shape.first_edge, shape.first_edge + shape.edge_count):
            edge = edges[index]
            if edge.neighbour != NONE:
                portal, back, listed[index] = portals[count], listed[edge.twin], count
                _set_ends(portal, edge.end_x, edge.end_z, edge.start_x, edge.start_z)
                portal.exit, portal.polygon, portal.beyond = index, polygon, edge.neighbour
                if back == NONE:
                    portal.node, node_count = node_count, node_count + 1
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
def _set_ends(portal: Portal, left_x: float, left_z: float, right_x: float, right_z: float) -> None:
    portal.left_x, portal.left_z, portal.right_x, portal.right_z = left_x, left_z, right_x, right_z
    portal.width = length((left_x, left_z), (right_x, right_z))


def with_regions(graph: Graph, areas: Array[AreaRecord], heed_barriers: bool = True) -> Graph:
    """The graph with its regions marked anew. Locked doors and one-way links are the barriers."""
    nodes = copy_records(graph.polygons)
    nodes["region"] = NONE
    graph = graph._replace(polygons=nodes)
    _flood_regions(graph, areas, heed_barriers, np.empty(len(nodes), np.int32))
    return graph


@kernel
def _flood_regions(graph: Graph, areas: Array[AreaRecord], heed_barriers: bool, waiting: Ints) -> None:
    """A region is named for its first polygon."""
    for seed in range(len(graph.polygons)):
        if graph.polygons[seed].region != NONE:
            continue
        graph.polygons[seed].region, waiting[0], count = seed, seed, 1
        while count:
            count -= 1
            place = graph.polygons[waiting[count]]
            for index in range(place.first_portal, place.end_portal):
                portal = graph.portals[index]
                is_barred = heed_barriers and (
                    max(areas[place.area].state, areas[graph.polygons[portal.beyond].area].state) == LOCKED
                    or (portal.exit < NONE and graph.links[link_of(portal.exit)].one_way)
                )
                if not is_barred and graph.polygons[portal.beyond].region == NONE:
                    graph.polygons[portal.beyond].region, waiting[count] = seed, portal.beyond
                    count += 1


@helper
def mark_reachable(graph: Graph, areas: Array[AreaRecord], start: int, reachable: Bools) -> None:
    """Flag each polygon that has a way to it from the polygon `start`, without a search."""
    nodes = graph.polygons
    for polygon in range(len(nodes)):
        reachable[polygon] = polygon == nodes[start].region
    has_grown = True
    while has_grown:
        has_grown = False
        for link in graph.links:
            region = nodes[link.end_polygon].region
            if reachable[nodes[link.start_polygon].region] and not (reachable[region] or link.is_wrong_way):
                reachable[region] = areas[nodes[link.end_polygon].area].state != LOCKED
                has_grown |= reachable[region]
    for polygon in range(len(nodes)):
        reachable[polygon] = reachable[nodes[polygon].region]
