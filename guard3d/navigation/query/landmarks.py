"""Landmark tables for the ALT heuristic (Goldberg and Harrelson): distances to every portal.

They are measured with every door open and every link two-way, so they hold whatever is locked. After a change
they are repaired round it, all at once, by Bellman-Ford. Distances that the change made longer stay too
short, which slows searches but does not mislead them.
"""

from guard3d.arrays import Array, Ints
from guard3d.geometry.bits import int32
from guard3d.kernels import inlined_helper, kernel
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.astar import FROM_LANDMARK, Scratch, SearchQuery, search, start_label
from guard3d.navigation.query.corridor import link_of
from guard3d.navigation.query.funnel_cost import length, middle_of
from guard3d.navigation.query.graph import LANDMARK_COUNT, PER_METRE, UNKNOWN, Graph
from guard3d.navigation.query.locate import NO_BUDGET
from guard3d.navigation.surface import AreaRecord

_DIRECTNESS = 0.9  # a path is about this share of the way from the middle of one portal to the next
_SLACK = int(0.5 * PER_METRE)  # a smaller gain is not passed on


@kernel
def place_landmarks(
    graph: Graph, areas: Array[AreaRecord], scratch: Scratch, pieces: Ints, chosen: Ints, merits: Array[int]
) -> None:
    """Fill the table.

    `pieces` names each polygon's connected piece of floor, and each has landmarks of its own.
    """
    portals = graph.portals
    for turn in range(NONE, LANDMARK_COUNT):  # the first is anywhere, only to find a far corner
        landmark, starts = max(turn, 0), 0
        for piece in range(len(chosen)):
            chosen[piece] = NONE
        for way in range(len(portals)):
            row, nearest, total = graph.landmarks[way].distance, UNKNOWN, 0
            for earlier in range(landmark + (turn == 0)):
                nearest, total = min(nearest, row[earlier]), total + row[earlier]
            merits[way], row[landmark] = (
                nearest + 2 * total // max(turn, 1),
                UNKNOWN,
            )  # far from the others, and on the fringe
            piece = pieces[portals[way].polygon]
            if portals[way].polygon != NONE and (
                chosen[piece] == NONE or merits[way] > merits[chosen[piece]]
            ):
                chosen[piece] = way
        for way in chosen:
            if way != NONE:
                for end in range(1 + (portals[way].exit >= 0)):
                    side = portals[way].back if end else way
                    start_label(scratch.labels[starts], portals[side].polygon, middle_of(portals[side]), 0.0)
                    graph.landmarks[side].distance[landmark], starts = 0, starts + 1
        search(
            areas, graph, scratch, starts, SearchQuery(FROM_LANDMARK, NONE, (0.0, 0.0), 0.0, 0.0, NO_BUDGET)
        )
        for index in range(starts, scratch.found[0].labels):
            label = scratch.labels[index]
            portal, cost = portals[label.portal], int(min(label.cost * PER_METRE, UNKNOWN))
            far, near = graph.landmarks[portal.back].distance, graph.landmarks[label.portal].distance
            if portal.exit < NONE:
                link = graph.links[link_of(portal.exit)]
                near[landmark] = min(near[landmark], max(cost - int(link.length * link.cost * PER_METRE), 0))
            else:
                near[landmark] = min(near[landmark], cost)
            far[landmark] = min(far[landmark], cost)


@kernel
def repair_landmarks(
    graph: Graph, areas: Array[AreaRecord], queue: Ints, count: int, budget: int
) -> tuple[int, int]:
    """Pass distances on from the first `count` portals of a ring, for as long as they are improvements.

    Returns where in the ring those that the budget did not reach start, and how many they are.
    """
    portals, head = graph.portals, 0
    while count and budget:
        way, head, count, budget = queue[head], (head + 1) % len(queue), count - 1, budget - 1
        portal = portals[way]
        portal.is_queued = False
        if portal.polygon == NONE:
            continue
        node, middle = graph.polygons[portal.polygon], middle_of(portal)
        for onward in range(node.first_portal, node.end_portal):
            cost = length(middle, middle_of(portals[onward])) * _DIRECTNESS * areas[node.area].cost
            if onward == way:  # in its place, go through it
                onward = portal.back
                if portal.exit < NONE:
                    cost = graph.links[link_of(portal.exit)].length * graph.links[link_of(portal.exit)].cost
            if _pass_on(graph, way, onward, cost) > _SLACK and not portals[onward].is_queued:
                queue[(head + count) % len(queue)], portals[onward].is_queued, count = onward, True, count + 1
    return head, count


@inlined_helper
def _pass_on(graph: Graph, way: int, onward: int, cost: float) -> int:
    """Returns the greatest gain."""
    here, there, gain = graph.landmarks[way].distance, graph.landmarks[onward].distance, int32(0)
    step = int32(min(cost * PER_METRE, UNKNOWN))
    for landmark in range(graph.landmark_count):
        distance = min(there[landmark], int32(here[landmark] + step))
        there[landmark], gain = distance, max(gain, int32(there[landmark] - distance))
    return gain
