"""The one best-first search behind paths, landmark tables and sound."""

from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Bools, Int32, Ints, Record
from guard3d.kernels import inlined_helper
from guard3d.navigation.corridor import Corner, Point, Step, link_of
from guard3d.navigation.estimates import Aim, estimate_rest
from guard3d.navigation.graph import Graph
from guard3d.navigation.heap import EMPTY, item_of, pack, push, swap_least
from guard3d.navigation.polygons import NONE
from guard3d.navigation.surface import LOCKED, OPEN, Zone
from guard3d.navigation.views import (
    Portal,
    View,
    cost_to,
    cross_zone,
    ends_of,
    length,
    look_through,
    middle_of,
)

# What a search is for.
ROUTE = 0  # toward a goal: not through locked doors, nor the wrong way along links
SURVEY = 1  # to wherever it betters one landmark's distances: through every door, both ways along links
SOUND = 2  # out to a limit: through every door, along no link, and with no costs

_SLACK = 0.5  # metres; a smaller gain is not worth a second label, nor carrying on across the whole level


class Label(Record):
    """One way of reaching a portal. A long portal may have several, each the best to some part of it."""

    spent: float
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
    next_way: Int32  # the ways on are `way_count` of the polygon's portals, going round from this one
    way_count: Int32
    is_done: bool


class Found(Record):
    labels: int
    corners: int
    length: float
    aim: Aim


class Scratch(NamedTuple):
    """Room for one search at a time. What an earlier search left in it never affects the next."""

    labels: Array[Label]
    label_of: Ints  # each node's latest; to be trusted only if that label names the node back
    heap: Array[int]
    reachable: Bools
    corridor: Array[Step]
    corners: Array[Corner]
    found: Array[Found]  # one row


class Quest(NamedTuple):
    purpose: int
    goal_polygon: int
    goal: Point
    landmark: int
    limit: float
    door_loss: float


def new_scratch(graph: Graph) -> Scratch:
    most = 3 * len(graph.portals) + len(graph.places) + 64
    return Scratch(
        np.empty(most, Label.dtype),
        np.zeros(len(graph.landmarks), np.int32),
        np.empty(most + 1, np.int64),
        np.empty(len(graph.places), bool),
        np.empty(most, Step.dtype),
        np.empty(2 * most, Corner.dtype),
        np.zeros(1, Found.dtype),
    )


@inlined_helper
def start_label(label: Label, graph: Graph, polygon: int, point: Point, cost: float) -> None:
    """Make a label that a search sets out from."""
    place = graph.places[polygon]
    _set_view(label, (cost, point, point, point))
    label.cost, label.polygon, label.is_done = cost, polygon, False
    label.next_way, label.way_count = place.first_portal, place.end_portal - place.first_portal
    label.node = label.portal = label.parent = NONE


@inlined_helper
def find_label(scratch: Scratch, count: int, node: int) -> int:
    """A node's latest label among the first `count`, or NONE."""
    index = scratch.label_of[node]
    return index if index < count and scratch.labels[index].node == node else NONE


@inlined_helper
def view_of(label: Label) -> View:
    apex = label.apex_x, label.apex_z
    return label.spent, apex, (label.left_x, label.left_z), (label.right_x, label.right_z)


@inlined_helper
def spread(zones: Array[Zone], graph: Graph, scratch: Scratch, starts: int, quest: Quest) -> int:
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
        if label.polygon == quest.goal_polygon:
            arrival = current
            break
        label.is_done, place = True, graph.places[label.polygon]
        for way in range(label.next_way, label.next_way + label.way_count):
            way -= (place.end_portal - place.first_portal) * (way >= place.end_portal)
            priority = _try_portal(zones, graph, scratch, count, current, way, quest)
            if priority >= 0:
                entry, count = pack(priority, count), count + 1
                if best != EMPTY:
                    size = push(heap, size, max(best, entry))
                best = min(best, entry)
    scratch.found[0].labels = count
    return arrival


@inlined_helper
def _try_portal(
    zones: Array[Zone], graph: Graph, scratch: Scratch, count: int, parent: int, way: int, quest: Quest
) -> float:
    """Write label `count` for going on through a portal, and give its priority; NONE if it is no use."""
    label, portal = scratch.labels[parent], graph.portals[way]
    zone, beyond = graph.places[label.polygon].zone, graph.places[portal.beyond]
    ways_on, is_goal = beyond.end_portal - beyond.first_portal - 1, portal.beyond == quest.goal_polygon
    if quest.purpose == ROUTE and ways_on == 0 and not is_goal:
        return NONE

    # A first label has no entry, but it sees all round, so none is looked at.
    entry, middle, (left, right) = graph.portals[label.portal], middle_of(portal), ends_of(portal)
    if quest.purpose == SOUND or zones[zone].cost == 1:
        spent, apex, left, right = look_through(view_of(label), entry, left, right)
    else:
        is_walked_into = label.portal != NONE and entry.exit >= 0
        spent, apex, left, right = cross_zone(
            zones[zone].cost, view_of(label), entry, is_walked_into, left, right
        )
    if portal.exit < NONE:
        link = graph.links[link_of(portal.exit)]
        if quest.purpose == SOUND or (quest.purpose == ROUTE and link.is_wrong_way):
            return NONE
        spent += length(apex, middle) + link.length * link.cost
        apex = left = right = middle = link.end[0], link.end[2]
    if beyond.zone != zone and zones[beyond.zone].state != OPEN:
        if quest.purpose == ROUTE and zones[beyond.zone].state == LOCKED:
            return NONE
        spent += quest.door_loss
    view = spent, apex, left, right
    cost = cost_to(view, middle)
    if is_goal:
        last = cross_zone(zones[beyond.zone].cost, view, portal, portal.exit >= 0, quest.goal, quest.goal)
        cost = last[0] + length(last[1], quest.goal)
    if quest.purpose == SURVEY and cost + _SLACK >= graph.landmarks[portal.node].distance[quest.landmark]:
        return NONE
    if quest.purpose == SOUND and cost - portal.width / 2 > quest.limit:
        return NONE

    rival = find_label(scratch, count, portal.node)
    if rival != NONE and (
        count + len(graph.landmarks) >= len(scratch.labels)  # the rest is kept for nodes with none yet
        or _is_outdone(scratch.labels, rival, portal, view, cost, is_goal)
    ):
        return NONE
    new, scratch.label_of[portal.node] = scratch.labels[count], count
    _set_view(new, view)
    new.cost, new.node, new.portal, new.polygon = cost, portal.node, way, portal.beyond
    new.parent, new.rival, new.is_done = parent, rival, False
    new.next_way, new.way_count = portal.back + 1, ways_on
    if is_goal or quest.purpose != ROUTE:
        return cost
    return max(cost + estimate_rest(graph, scratch.found[0].aim, portal, middle, quest.goal), 0.0)


@inlined_helper
def _is_outdone(
    labels: Array[Label], rival: int, portal: Portal, view: View, cost: float, is_goal: bool
) -> bool:
    """Whether a label of the portal is as good all along it. If none is, one that is beaten retires."""
    (left, right), beaten = ends_of(portal), NONE
    while rival != NONE:
        other = labels[rival]
        gain = loss = 0.0
        if not is_goal and abs(cost - other.cost) < portal.width - _SLACK:
            at_left = cost_to(view_of(other), left) - cost_to(view, left)
            at_right = cost_to(view_of(other), right) - cost_to(view, right)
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
def _set_view(label: Label, view: View) -> None:
    label.spent = view[0]
    label.apex_x, label.apex_z = view[1]
    label.left_x, label.left_z = view[2]
    label.right_x, label.right_z = view[3]
