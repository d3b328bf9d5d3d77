"""The graph that A* runs on. Its nodes are portals: the edges that polygons share, and links."""

from typing import Annotated, NamedTuple

from guard3d.arrays import Array, Int32, Ints, Record
from guard3d.kernels import helper, kernel
from guard3d.navigation.polygons import NONE, Edge, Polygon, PolygonNode, Tile
from guard3d.navigation.query.corridor import link_of
from guard3d.navigation.query.funnel import Point
from guard3d.navigation.query.funnel_cost import Portal, length
from guard3d.navigation.query.links import LinkRecord

LANDMARK_COUNT = 16
PER_METRE = (
    64.0  # the unit of landmark distances. They are whole numbers, so that all 16 are compared at once
)
UNKNOWN = 1 << 29


class Landmarks(Record):
    distance: Annotated[Array[Int32], LANDMARK_COUNT]


class Graph(NamedTuple):
    polygons: Array[PolygonNode]
    portals: Array[Portal]  # each polygon's lie together
    links: Array[LinkRecord]
    landmarks: Array[Landmarks]  # for each portal, its distance from each landmark
    landmark_count: int  # 0 while the distances are being repaired
    least_cost: float  # of any metre, on the floor or along a link


@kernel
def list_portals(
    tiles: Array[Tile],
    chosen: Ints,
    polygons: Array[Polygon],
    edges: Array[Edge],
    links_by_start: Ints,
    graph: Graph,
) -> None:
    """Write the portals of some tiles, in order of first polygon, and join them to those that lead back."""
    links, portals, links_done = graph.links, graph.portals, 0
    for index in chosen:
        tile = tiles[index]
        count = tile.first_portal
        for polygon in range(tile.first_polygon, tile.first_polygon + tile.polygon_count):
            shape, node = polygons[polygon], graph.polygons[polygon]
            node.first_portal = count
            for exit in range(shape.first_edge, shape.first_edge + shape.edge_count):
                edge = edges[exit]
                if edge.neighbour != NONE:
                    _set_portal(
                        portals[count],
                        (edge.end_x, edge.end_z),
                        (edge.start_x, edge.start_z),
                        exit,
                        polygon,
                        edge.neighbour,
                    )
                    edge.portal, count = count, count + 1
            while (
                links_done < len(links_by_start)
                and links[links_by_start[links_done]].start_polygon == polygon
            ):
                row, links_done = links_by_start[links_done], links_done + 1
                link = links[row]
                start = link.start[0], link.start[2]
                _set_portal(portals[count], start, start, link_of(row), polygon, link.end_polygon)
                link.portal, count = count, count + 1
            node.end_portal = count
        for spare in range(count, tile.first_portal + tile.portal_count):
            portals[spare].polygon, portals[spare].is_queued = NONE, False
    for index in chosen:
        for way in range(tiles[index].first_portal, tiles[index].first_portal + tiles[index].portal_count):
            portal = portals[way]
            for landmark in range(LANDMARK_COUNT):
                graph.landmarks[way].distance[landmark] = UNKNOWN
            if portal.polygon == NONE:
                continue
            back = (
                edges[edges[portal.exit].twin].portal
                if portal.exit >= 0
                else links[link_of(portal.exit) ^ 1].portal
            )
            portal.back, portal.node, portals[back].back = back, way, way
            if portal.exit >= 0:
                portals[back].node = way
            here, there = graph.polygons[portal.polygon], graph.polygons[portal.beyond]
            portal.is_plain = (portal.exit >= 0) & (here.area == 0) & (there.area == 0)
            portal.is_dead_end = there.end_portal - there.first_portal == 1
            portals[back].is_plain, portals[back].is_dead_end = (
                portal.is_plain,
                here.end_portal - here.first_portal == 1,
            )


@helper
def _set_portal(portal: Portal, left: Point, right: Point, exit: int, polygon: int, beyond: int) -> None:
    (portal.left_x, portal.left_z), (portal.right_x, portal.right_z) = left, right
    portal.width, portal.exit, portal.polygon, portal.beyond = length(left, right), exit, polygon, beyond
    portal.is_queued = False
