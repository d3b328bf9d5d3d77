"""A* over the portals between polygons. With no goal it is Dijkstra's flood, for landmarks and sound.

Detour's `findPath` puts a node at the middle of each edge. Here a node carries a funnel (`funnel_cost.py`),
so its cost is that of the real path, and a long portal may keep several labels, as in Polyanya.
"""

from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Float32, Int32, Ints, Record
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.polygons import NONE, PolygonNode
from guard3d.navigation.query.corridor import Corner, Step, link_of
from guard3d.navigation.query.funnel import Point
from guard3d.navigation.query.funnel_cost import (
    Funnel,
    Portal,
    advance_funnel,
    advance_funnel_over_area,
    cost_to,
    ends_of,
    length,
    middle_of,
)
from guard3d.navigation.query.graph import Graph
from guard3d.navigation.query.heap import EMPTY, item_of, pack, push, swap_least
from guard3d.navigation.query.heuristic import Heuristic, estimate_cost
from guard3d.navigation.query.links import LinkRecord
from guard3d.navigation.surface import LOCKED, OPEN, AreaRecord

# What a search is for.
TO_GOAL = 0  # toward a goal: not through locked doors, nor the wrong way along links
FROM_LANDMARK = 1  # everywhere: through every door, both ways along links
WITHIN_LIMIT = 2  # out to a limit: through every door, along no link, and with no costs

_SLACK = 0.5  # metres; a smaller gain is not worth a second label, nor carrying on across the whole level


class Label(Record):
    """One way of reaching a portal. A long portal may have several, each the best to some part of it."""

    apex_cost: float
    apex_x: float
    apex_z: float
    left_x: float
    left_z: float
    right_x: float
    right_z: float
    cost: float  # to the middle of the portal, or to the goal if that lies beyond it
    node: Int32
    portal: Int32  # NONE where the search starts
    polygon: Int32  # the one that it enters
    parent: Int32
    rival: Int32  # the node's previous label
    back: Int32  # the portal that leads back, or NONE
    is_done: bool
    estimate: Float32  # of the cost from there to the goal


class SearchResult(Record):
    labels: int
    corners: int
    length: float
    is_cut_short: bool  # by its budget
    heuristic: Heuristic


class Scratch(NamedTuple):
    """Room for one search at a time. What an earlier search left in it never affects the next."""

    labels: Array[Label]
    label_of: Ints  # each node's latest; to be trusted only if that label names the node back
    heap: Array[int]
    regions: Ints  # those that can be reached
    corridor: Array[Step]
    corners: Array[Corner]
    found: Array[SearchResult]  # one row


class SearchQuery(NamedTuple):
    purpose: int
    goal_polygon: int
    goal: Point
    limit: float
    door_loss: float
    most_labels: int


def new_scratch(graph: Graph) -> Scratch:
    """With room for the graph to grow by a quarter. Only what a search touches takes up memory."""
    portals = (len(graph.portals) + len(graph.polygons)) * 5 // 4 + 64
    most = 3 * portals
    return Scratch(
        np.empty(most, Label.dtype),
        np.zeros(portals, np.int32),
        np.empty(most + 1, np.int64),
        np.empty(portals, np.int32),
        np.empty(most, Step.dtype),
        np.empty(2 * most, Corner.dtype),
        np.zeros(1, SearchResult.dtype),
    )


def fits(scratch: Scratch, graph: Graph) -> bool:
    return len(graph.portals) + len(graph.polygons) + 32 <= len(scratch.label_of)


@inlined_helper
def start_label(label: Label, polygon: int, point: Point, cost: float) -> None:
    """Make a label that a search sets out from."""
    _set_funnel(label, (cost, point, point, point))
    label.cost, label.polygon, label.is_done, label.estimate = cost, polygon, False, np.inf
    label.node = label.portal = label.parent = label.back = NONE


@inlined_helper
def find_label(scratch: Scratch, count: int, node: int) -> int:
    """A node's latest label among the first `count`, or NONE."""
    index = scratch.label_of[node]
    return index if index < count and scratch.labels[index].node == node else NONE


@inlined_helper
def funnel_of(label: Label) -> Funnel:
    apex = label.apex_x, label.apex_z
    return label.apex_cost, apex, (label.left_x, label.left_z), (label.right_x, label.right_z)


@inlined_helper
def search(areas: Array[AreaRecord], graph: Graph, scratch: Scratch, starts: int, query: SearchQuery) -> int:
    """Search from the first `starts` labels. Gives the label that reached the goal, or NONE."""
    labels, heap = scratch.labels, scratch.heap
    count, size, arrival = starts, 0, NONE
    for index in range(starts):
        size = push(heap, size, pack(labels[index].cost, index))
    best = EMPTY  # the best new entry stays out of the heap, since it is so often the next one wanted
    while size or best != EMPTY:
        if best == EMPTY:
            size -= 1
            best = heap[size]
        if size and heap[0] < best:
            best = swap_least(heap, size, best)
        current, best = item_of(best), EMPTY
        label = labels[current]
        if label.is_done:
            continue
        if label.polygon == query.goal_polygon:
            arrival = current
            break
        if count > query.most_labels:
            scratch.found[0].is_cut_short = True
            break
        label.is_done, place = True, graph.polygons[label.polygon]
        back = label.back if label.back != NONE else place.end_portal
        for way in range(place.first_portal, place.end_portal - (label.back != NONE)):
            way += way >= back
            priority = _relax(areas, graph, scratch, count, current, way, query)
            if priority >= 0:
                entry, count = pack(priority, count), count + 1
                if best != EMPTY:
                    size = push(heap, size, max(best, entry))
                best = min(best, entry)
    scratch.found[0].labels = count
    return arrival


@inlined_helper
def build_corridor(graph: Graph, scratch: Scratch, arrival: int) -> int:
    """Write the corridor that leads to a label, and give its length."""
    count, index = 0, arrival
    while index != NONE:
        count, index = count + 1, scratch.labels[index].parent
    exit = NONE
    for row in range(count - 1, -1, -1):
        label = scratch.labels[arrival]
        scratch.corridor[row].polygon, scratch.corridor[row].exit = label.polygon, exit
        if row:
            exit, arrival = graph.portals[label.portal].exit, label.parent
    return count


@inlined_helper
def enters_closed_door(here: AreaRecord, there: AreaRecord) -> bool:
    return there.state != OPEN and there.door != here.door


@inlined_helper
def _relax(
    areas: Array[AreaRecord],
    graph: Graph,
    scratch: Scratch,
    count: int,
    parent: int,
    way: int,
    query: SearchQuery,
) -> float:
    """Write label `count` for going on through a portal, and give its priority; NONE if it is no use."""
    label, portal = scratch.labels[parent], graph.portals[way]
    is_goal = portal.beyond == query.goal_polygon
    if portal.is_dead_end & (query.goal_polygon != NONE) & (not is_goal):
        return NONE

    # A first label has no entry, but it sees all round, so none is looked at.
    entry, middle, (left, right) = graph.portals[label.portal], middle_of(portal), ends_of(portal)
    if portal.is_plain & (not is_goal):
        funnel = advance_funnel(funnel_of(label), entry, left, right)
        cost = cost_to(funnel, middle)
    else:
        funnel, middle, cost = _cross_any(areas, graph.polygons, graph.links, label, entry, portal, query)
        if cost < 0:
            return NONE
    if query.purpose == WITHIN_LIMIT and cost - portal.width / 2 > query.limit:
        return NONE

    rival = find_label(scratch, count, portal.node)
    if rival != NONE and (
        count >= 2 * len(graph.portals)  # the rest is kept for nodes with none yet
        or _is_dominated(scratch.labels, rival, portal, funnel, cost, is_goal)
    ):
        return NONE
    estimate = 0.0
    if query.purpose == TO_GOAL and not is_goal:
        estimate = estimate_cost(graph, scratch.found[0].heuristic, way, portal, middle, query.goal)
    _set_label(scratch.labels[count], funnel, cost, portal, way, parent, estimate)
    scratch.labels[count].rival, scratch.label_of[portal.node] = rival, count
    return max(cost + estimate, 0.0)


@inlined_helper
def _set_label(
    label: Label, funnel: Funnel, cost: float, portal: Portal, way: int, parent: int, estimate: float
) -> None:
    _set_funnel(label, funnel)
    label.cost, label.node, label.portal, label.polygon = cost, portal.node, way, portal.beyond
    label.parent, label.back, label.is_done, label.estimate = parent, portal.back, False, estimate


@helper
def _cross_any(
    areas: Array[AreaRecord],
    nodes: Array[PolygonNode],
    links: Array[LinkRecord],
    label: Label,
    entry: Portal,
    portal: Portal,
    query: SearchQuery,
) -> tuple[Funnel, Point, float]:
    """Go through a portal that has an area, a link or the goal to allow for.

    Gives the funnel, where it leads, and the cost to there or to the goal, which is NONE if there is no way.
    """
    here, there = areas[nodes[portal.polygon].area], areas[nodes[portal.beyond].area]
    middle, (left, right) = middle_of(portal), ends_of(portal)
    rate, is_walked_into = (
        1.0 if query.purpose == WITHIN_LIMIT else here.cost,
        label.portal != NONE and entry.exit >= 0,
    )
    funnel = apex_cost, apex, left, right = advance_funnel_over_area(
        rate, funnel_of(label), entry, is_walked_into, left, right
    )
    if portal.exit < NONE:
        link = links[link_of(portal.exit)]
        if query.purpose == WITHIN_LIMIT or (query.purpose == TO_GOAL and link.is_wrong_way):
            return funnel, middle, NONE
        apex_cost += length(apex, middle) + link.length * link.cost
        apex = left = right = middle = link.end[0], link.end[2]
    if enters_closed_door(here, there):
        if query.purpose == TO_GOAL and there.state == LOCKED:
            return funnel, middle, NONE
        apex_cost += query.door_loss
    funnel = apex_cost, apex, left, right
    if portal.beyond != query.goal_polygon:
        return funnel, middle, cost_to(funnel, middle)
    last = advance_funnel_over_area(there.cost, funnel, portal, portal.exit >= 0, query.goal, query.goal)
    return funnel, middle, last[0] + length(last[1], query.goal)


@inlined_helper
def _is_dominated(
    labels: Array[Label], rival: int, portal: Portal, funnel: Funnel, cost: float, is_goal: bool
) -> bool:
    """Whether an older label is as cheap all along the portal. If not, one that is dearer is closed."""
    (left, right), beaten = ends_of(portal), NONE
    while rival != NONE:
        other = labels[rival]
        gain = loss = 0.0
        if not is_goal and abs(cost - other.cost) < portal.width - _SLACK:
            at_left = cost_to(funnel_of(other), left) - cost_to(funnel, left)
            at_right = cost_to(funnel_of(other), right) - cost_to(funnel, right)
            gain, loss = max(at_left, at_right), -min(at_left, at_right)
        if cost < other.cost and not other.is_done:
            beaten = rival if loss <= _SLACK else beaten
        elif max(gain, other.cost - cost) <= _SLACK:
            return True
        rival = other.rival
    if beaten != NONE:  # only now, or the portal could be left with no label to go on from
        labels[beaten].is_done = True
    return False


@inlined_helper
def _set_funnel(label: Label, funnel: Funnel) -> None:
    label.apex_cost = funnel[0]
    label.apex_x, label.apex_z = funnel[1]
    label.left_x, label.left_z = funnel[2]
    label.right_x, label.right_z = funnel[3]
