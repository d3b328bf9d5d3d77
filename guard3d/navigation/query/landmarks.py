"""Landmark tables for the ALT heuristic (Goldberg and Harrelson): distances to every portal.

They are measured with every door open and every link two-way, so they hold whatever is locked. After a
change they are repaired round it, not rebuilt.
"""

import numpy as np

from guard3d.arrays import Array, Bools, Float32, Ints
from guard3d.kernels import kernel
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.astar import FROM_LANDMARK, Scratch, SearchQuery, search, start_label
from guard3d.navigation.query.funnel_cost import middle_of
from guard3d.navigation.query.graph import LANDMARK_COUNT, Graph, with_regions
from guard3d.navigation.surface import AreaRecord

_UNKNOWN = np.float32(1e30)  # stays on an island made by an update, until its turn comes
_UPDATES_PER_TURN = 4


def place_landmarks(graph: Graph, areas: Array[AreaRecord], scratch: Scratch) -> None:
    """Fill the graph's landmark table. Each separate piece of floor has landmarks of its own."""
    pieces, distances = _pieces(graph, areas), graph.landmarks["distance"]
    nearest, total = np.full(len(distances), _UNKNOWN), np.zeros(len(distances), np.float32)
    _place(graph, areas, scratch, 0, pieces, total)  # anywhere, only to find a far corner
    merit = distances[:, 0].copy()
    for landmark in range(LANDMARK_COUNT):
        _place(graph, areas, scratch, landmark, pieces, merit)
        nearest, total = np.minimum(nearest, distances[:, landmark]), total + distances[:, landmark]
        merit = nearest + total * (2 / (landmark + 1))  # far from the others, and out on the fringe


def carry_landmarks(
    old: Graph, remap: Ints, graph: Graph, areas: Array[AreaRecord], scratch: Scratch, updates: int
) -> None:
    """Fill the table from that of the graph before an update, measuring only round what changed.

    Distances that the change made longer stay too short, which slows searches but does not mislead them.
    So that this never adds up, every few updates one landmark is measured anew, each in its turn.
    """
    old_nodes, rim = np.full(len(graph.landmarks), NONE, np.int32), np.empty(len(graph.portals), np.int64)
    rim = rim[: _match_nodes(old, remap, graph, old_nodes, np.ones(len(graph.polygons), bool), rim)]
    new_nodes = np.flatnonzero(old_nodes == NONE)
    if 3 * len(new_nodes) >= len(old_nodes):
        place_landmarks(graph, areas, scratch)
        return
    distances = graph.landmarks["distance"]
    old.landmarks["distance"].take(old_nodes, axis=0, out=distances, mode="clip")
    distances[new_nodes] = _UNKNOWN
    for landmark in range(LANDMARK_COUNT):
        _measure_from(graph, areas, scratch, landmark, rim)

    turn, wait = divmod(updates + 1, _UPDATES_PER_TURN)
    if not wait:
        landmark = turn % LANDMARK_COUNT
        _place(graph, areas, scratch, landmark, _pieces(graph, areas), -distances[:, landmark])


@kernel
def _match_nodes(
    old: Graph, remap: Ints, graph: Graph, old_nodes: Ints, is_changed: Bools, rim: Array[int]
) -> int:
    """Find the old node for each that is still the same edge. List the portals from those into the change."""
    for before in range(len(remap)):
        if remap[before] == NONE:
            continue
        was, now = old.polygons[before], graph.polygons[remap[before]]
        matches = 0
        for offset in range(min(was.end_portal - was.first_portal, now.end_portal - now.first_portal)):
            a, b = old.portals[was.first_portal + offset], graph.portals[now.first_portal + offset]
            if a.exit >= 0 and b.exit >= 0 and middle_of(a) == middle_of(b):
                old_nodes[b.node] = a.node
                matches += 1
        is_changed[remap[before]] = matches < now.end_portal - now.first_portal
    count = 0
    for index in range(len(graph.portals)):
        rim[count] = index
        count += is_changed[graph.portals[index].polygon] and old_nodes[graph.portals[index].node] != NONE
    return count


def _pieces(graph: Graph, areas: Array[AreaRecord]) -> Ints:
    """For each polygon, the connected piece of floor that it is in."""
    return with_regions(graph, areas, heed_barriers=False).polygons["region"].copy()


def _place(
    graph: Graph, areas: Array[AreaRecord], scratch: Scratch, landmark: int, pieces: Ints, merit: np.ndarray
) -> None:
    """Put a landmark on the node of most merit in each piece of floor, and measure from it."""
    chosen, portals = np.full(len(pieces), NONE, np.int32), np.empty(len(graph.portals), np.int64)
    count = _choose(graph, pieces, merit, landmark, chosen, portals)
    _measure_from(graph, areas, scratch, landmark, portals[:count])


@kernel
def _choose(
    graph: Graph, pieces: Ints, merit: Array[Float32], landmark: int, chosen: Ints, portals: Array[int]
) -> int:
    """Wipe a landmark's distances, and list the portals of the nodes that are to have it."""
    for portal in graph.portals:
        piece = pieces[portal.polygon]
        if portal.exit >= 0 and (chosen[piece] == NONE or merit[portal.node] > merit[chosen[piece]]):
            chosen[piece] = portal.node
    count = 0
    for index in range(len(graph.portals)):
        portal = graph.portals[index]
        is_chosen = portal.node == chosen[pieces[portal.polygon]]
        graph.landmarks[portal.node].distance[landmark] = 0 if is_chosen else _UNKNOWN
        portals[count] = index
        count += is_chosen
    return count


@kernel
def _measure_from(
    graph: Graph, areas: Array[AreaRecord], scratch: Scratch, landmark: int, portals: Array[int]
) -> None:
    """Spread one landmark's distances inward from the given portals, as far as they are improvements."""
    for index in range(len(portals)):
        portal = graph.portals[portals[index]]
        known = np.float64(graph.landmarks[portal.node].distance[landmark])
        start_label(scratch.labels[index], graph, portal.polygon, middle_of(portal), known)
    search(
        areas, graph, scratch, len(portals), SearchQuery(FROM_LANDMARK, NONE, (0.0, 0.0), landmark, 0.0, 0.0)
    )
    for index in range(len(portals), scratch.found[0].labels):
        label = scratch.labels[index]
        distances = graph.landmarks[label.node].distance
        distances[landmark] = min(distances[landmark], label.cost)
