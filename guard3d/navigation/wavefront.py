"""The one best-first search behind paths, landmark tables and sound.

Adding up the distances between the middles of edges misjudges routes by a tenth or more. So each label
keeps the last corner that its route bent at (the apex) and the cone that is in straight view from there.
Distances are then those of the pulled string, near enough.
"""

import math
from typing import NamedTuple

import numpy as np

from guard3d._jit import helper, inlined_helper
from guard3d.checks import Bools, Ints, Record, Records
from guard3d.navigation.corridor import CORNER, STEP, Point, link_of, turn
from guard3d.navigation.graph import LANDMARK_COUNT, LANDMARKS, Graph
from guard3d.navigation.heap import EMPTY, Heap, item_of, pack, push, swap_least
from guard3d.navigation.polygons import NONE
from guard3d.navigation.surface import CLOSED, OPEN

# What a search is for.
ROUTE = 0  # toward a goal: not through locked doors, nor the wrong way along links
SURVEY = 1  # to wherever it betters one landmark's distances: through every door, both ways along links
SOUND = 2  # out to a limit: through every door, along no link, and with no costs

GREED = 1.04  # trusting the estimate this much more spares most of the search, for routes a hair longer
_SLACK = 0.3  # metres; a survey does not carry a smaller gain on across the whole level

View = tuple[float, Point, Point, Point]  # the cost of the way to the apex, the apex, and the cone's sides

LABEL = np.dtype(
    [(name, "f8") for name in ("apex_x", "apex_z", "left_x", "left_z", "right_x", "right_z")]
    + [
        ("spent", "f8"),  # on the way to the apex
        ("distance", "f8"),  # to the middle of the portal
        ("node", "i4"),
        ("portal", "i4"),  # NONE where the search starts
        ("polygon", "i4"),  # the one that it enters
        ("parent", "i4"),
        ("first_portal", "i4"),
        ("end_portal", "i4"),
        ("zone", "i4"),
        ("next_way", "i4"),
        ("ways_on", "i4"),
        ("is_done", "?"),
    ],
    align=True,
)

FOUND = np.dtype([("labels", "i8"), ("corners", "i8"), ("length", "f8"), ("goal", LANDMARKS)], align=True)


class Scratch(NamedTuple):
    """Room for one search at a time. What an earlier search left in it never affects the next."""

    labels: Records
    label_of: Ints  # by node; to be trusted only if that label names the node back
    heap: Heap
    reachable: Bools
    corridor: Records
    corners: Records
    found: Records  # one row


class Quest(NamedTuple):
    purpose: int
    goal_polygon: int
    goal: Point
    landmark: int
    limit: float
    door_loss: float


def new_scratch(graph: Graph) -> Scratch:
    nodes, starts = len(graph.landmarks), len(graph.portals) + len(graph.places)
    fan_out = (graph.places["end_portal"] - graph.places["first_portal"]).astype(np.int64)
    return Scratch(
        np.empty(nodes + starts, LABEL),
        np.zeros(nodes, np.int32),
        np.empty(2 * (fan_out @ fan_out + starts + 1), np.int64),
        np.empty(len(graph.places), bool),
        np.empty(starts + 1, STEP),
        np.empty(2 * starts + 2, CORNER),
        np.zeros(1, FOUND),
    )


@inlined_helper
def start_label(label: Record, graph: Graph, polygon: int, point: Point, distance: float) -> None:
    """Make a label that a search sets out from."""
    _set_view(label, point, point, point)
    _enter(label, graph.places, polygon)
    label.spent = label.distance = distance
    label.next_way, label.ways_on = label.first_portal, label.end_portal - label.first_portal
    label.node = label.portal = label.parent = NONE


@inlined_helper
def find_label(scratch: Scratch, count: int, node: int) -> int:
    """A node's label among the first `count`, or NONE."""
    index = scratch.label_of[node]
    return index if index < count and scratch.labels[index].node == node else NONE


@inlined_helper
def spread(zones: Records, graph: Graph, scratch: Scratch, starts: int, quest: Quest) -> tuple[int, int]:
    """Search from the first `starts` labels. Gives the label that reached the goal or NONE, and the work."""
    labels, heap = scratch.labels, scratch.heap
    count, size, work = starts, 0, 0
    for index in range(starts):
        size = push(heap, size, pack(labels[index].distance, index))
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
            scratch.found[0].labels = count
            return current, work
        label.is_done = True
        work += 1
        surcharge = 0.0 if quest.purpose == SOUND else zones[label.zone].cost / graph.least_cost - 1
        for turn_taken in range(label.ways_on):
            way = label.next_way + turn_taken
            way -= (label.end_portal - label.first_portal) * (way >= label.end_portal)
            portal = graph.portals[way]
            place, is_goal = graph.places[portal.beyond], portal.beyond == quest.goal_polygon
            if quest.purpose == ROUTE and place.end_portal - place.first_portal == 1 and not is_goal:
                continue  # a dead end
            index = find_label(scratch, count, portal.node)
            if index != NONE and labels[index].is_done:
                continue

            spent, apex, left, right = look_through(view_of(label), portal)
            middle = middle_of(portal)
            if surcharge:
                spent += surcharge * _length_inside(label, graph.portals, middle)
            if portal.exit < NONE:
                link = graph.links[link_of(portal.exit)]
                if quest.purpose == SOUND or (quest.purpose == ROUTE and link.is_wrong_way):
                    continue
                spent += length(apex, middle) + link.length * link.cost / graph.least_cost
                apex = left = right = middle = link.end[0], link.end[2]
            if place.zone != label.zone:
                state = zones[place.zone].state
                if quest.purpose == ROUTE and state > CLOSED:
                    continue
                spent += quest.door_loss if state != OPEN else 0.0
            distance = spent + round_corner(apex, left, right, quest.goal if is_goal else middle)
            if is_goal:
                distance += (zones[place.zone].cost / graph.least_cost - 1) * length(middle, quest.goal)
            if index != NONE and distance >= labels[index].distance:
                continue

            priority = distance
            if quest.purpose == SURVEY:
                if distance + _SLACK >= graph.landmarks[portal.node].distance[quest.landmark]:
                    continue
            elif quest.purpose == SOUND:
                if spent + _least_distance(apex, portal) > quest.limit:
                    continue
            elif not is_goal:
                estimate = length(middle, quest.goal)
                if portal.exit >= 0:
                    estimate = max(estimate, _bound(graph.landmarks[portal.node], scratch.found[0].goal))
                priority += max(GREED * estimate - portal.leeway, 0.0)

            if index == NONE:
                index = scratch.label_of[portal.node] = count
                count += 1
            new = labels[index]
            _set_view(new, apex, left, right)
            _enter(new, graph.places, portal.beyond)
            new.spent, new.distance = spent, distance
            new.node, new.portal, new.parent = portal.node, way, current
            new.next_way, new.ways_on = portal.back + 1, place.end_portal - place.first_portal - 1
            entry = pack(priority, index)
            if best != EMPTY:
                size = push(heap, size, max(best, entry))
            best = min(best, entry)
    scratch.found[0].labels = count
    return NONE, work


@inlined_helper
def length(a: Point, b: Point) -> float:
    x, z = b[0] - a[0], b[1] - a[1]
    return math.sqrt(x * x + z * z)


@inlined_helper
def middle_of(portal: Record) -> Point:
    return (portal.left_x + portal.right_x) / 2, (portal.left_z + portal.right_z) / 2


@inlined_helper
def view_of(label: Record) -> View:
    return (
        label.spent,
        (label.apex_x, label.apex_z),
        (label.left_x, label.left_z),
        (label.right_x, label.right_z),
    )


@inlined_helper
def look_through(view: View, portal: Record) -> View:
    """What becomes of a view once it has passed through a portal."""
    spent, apex, old_left, old_right = view
    left, right = (portal.left_x, portal.left_z), (portal.right_x, portal.right_z)
    # Written as choices between values, since a processor cannot foresee which way these go.
    is_past_left, is_past_right = turn(apex, old_left, right) > 0, turn(apex, old_right, left) < 0
    is_in_view = not (is_past_left | is_past_right)
    corner = _either(is_past_left, old_left, _either(is_past_right, old_right, apex))
    left = _either(is_in_view & (turn(apex, old_left, left) > 0), old_left, left)
    right = _either(is_in_view & (turn(apex, old_right, right) < 0), old_right, right)
    return spent + length(apex, corner), corner, left, right


@inlined_helper
def _either(condition: bool, a: Point, b: Point) -> Point:
    return a if condition else b


@inlined_helper
def round_corner(apex: Point, left: Point, right: Point, point: Point) -> float:
    """The distance from the apex to a point, round the side of the cone if it is out of view."""
    corner = left if turn(apex, left, point) > 0 else apex
    corner = right if turn(apex, right, point) < 0 else corner
    return length(apex, corner) + length(corner, point)


@inlined_helper
def _set_view(label: Record, apex: Point, left: Point, right: Point) -> None:
    label.apex_x, label.apex_z = apex
    label.left_x, label.left_z = left
    label.right_x, label.right_z = right


@inlined_helper
def _enter(label: Record, places: Records, polygon: int) -> None:
    place = places[polygon]
    label.polygon, label.zone, label.is_done = polygon, place.zone, False
    label.first_portal, label.end_portal = place.first_portal, place.end_portal


@inlined_helper
def _bound(here: Record, goal: Record) -> float:
    """No way between two places is shorter than the difference in their distances from a landmark."""
    a = b = c = d = np.float32(0)  # four running maxima, so that none waits for another
    for landmark in range(LANDMARK_COUNT):
        a, b, c, d = b, c, d, max(a, abs(here.distance[landmark] - goal.distance[landmark]))
    return max(max(a, b), max(c, d))


@helper
def _length_inside(label: Record, portals: Records, point: Point) -> float:
    """How much of the line from a label's apex to a point lies in the label's polygon."""
    apex = label.apex_x, label.apex_z
    if label.portal == NONE or portals[label.portal].exit < NONE:
        return length(apex, point)
    portal = portals[label.portal]
    left, right = (portal.left_x, portal.left_z), (portal.right_x, portal.right_z)
    before, after = abs(turn(left, right, apex)), abs(turn(left, right, point))
    return length(apex, point) * (after + 1e-12) / (before + after + 1e-12)


@helper
def _least_distance(apex: Point, portal: Record) -> float:
    left, right = (portal.left_x, portal.left_z), (portal.right_x, portal.right_z)
    return (length(apex, left) + length(apex, right) - length(left, right)) / 2
