"""Levels and checks that the navmesh tests share."""

import numpy as np

from guard3d import Box, Level
from guard3d.geometry.mesh import join
from guard3d.geometry.shapes import RISES
from guard3d.navigation.layout import Door
from guard3d.navigation.navmesh import NavMesh
from tests.support import FLOOR, box

DECK, RAMP = box((0, 10), (2.8, 3), (-5, 5)), box((10, 19), (0, 3), (-1, 1)).ramp("-x")

# A wall across the floor at x = 0, with doorways at z = 0 and z = 15.
WALL = [box((0, 0.3), (0, 3), span) for span in ((-20, -0.8), (0.8, 14.2), (15.8, 20))]
NEAR_DOOR, FAR_DOOR = (box((0.1, 0.2), (0, 2.5), (z - 0.8, z + 0.8)) for z in (0, 15))
WEST, EAST = (-5, 0, 0), (5, 0, 0)


def solid(*parts):
    return join(part.mesh() if isinstance(part, Box) else part for part in parts)


def navmesh_of(*parts, **layout):
    return NavMesh(solid(*parts), parts=keyed(**layout))


def keyed(doors=(), obstacles=(), areas=(), links=()):
    """Parts by key. Each kind has keys of its own."""
    kinds = map(Door, doors), obstacles, areas, links
    return {1000 * kind + place: part for kind, parts in enumerate(kinds) for place, part in enumerate(parts)}


def lay_out(navmesh, **layout):
    """Make these the navmesh's only parts, besides its triangles."""
    wanted, held = keyed(**layout), navmesh.parts
    navmesh.update(
        {
            key: wanted.get(key)
            for key in sorted({*wanted, *held})
            if key >= 0 and wanted.get(key) != held.get(key)
        }
    )


def two_rooms(**layout):
    return navmesh_of(FLOOR, *WALL, doors=(NEAR_DOOR, FAR_DOOR), **layout)


def random_level(seed):
    """Boxes, thin walls, decks and ramps, thrown down at any angle."""
    rng = np.random.default_rng(seed)
    parts = [box((-12, 12), (-0.2, 0), (-12, 12))]
    for _ in range(rng.integers(5, 25)):
        low, size = rng.uniform((-12, 0, -12), (9, 0, 9)), rng.uniform(0.3, (6, 3, 6))
        kind, yaw = rng.choice(["box", "wall", "deck", "ramp"]), rng.choice([0, rng.uniform(0, 360)])
        if kind == "wall":
            size[:2] = 0.02, 3
        elif kind == "deck":
            low[1], size[1] = rng.uniform(1, 3), 0.2
        block = Box(low, low + size, yaw)
        parts.append(block.ramp(str(rng.choice(RISES))) if kind == "ramp" else block)
    return Level(solid(*parts))


def without_costs(navmesh):
    """So that paths are the shortest, whatever they climb."""
    navmesh.surface.areas["cost"] = 1
    navmesh._tables.place_landmarks()  # their distances held the old costs, and would mislead the search
    return navmesh


def is_clear(level, starts, ends, lift):
    """Whether each line, raised by `lift`, misses the level's own triangles."""
    return level.line_of_sight(np.add(starts, (0, lift, 0)), np.add(ends, (0, lift, 0)))


def segments(paths):
    points = [path.points for path in paths]
    return np.concatenate([p[:-1] for p in points]), np.concatenate([p[1:] for p in points])


def plan_length(points):
    return np.hypot(*np.diff(points[:, ::2], axis=0).T).sum()


def nodes_reached(navmesh, start, goal):
    """How many nodes one search gives a label to."""
    pathfinder = navmesh._take_pathfinder()
    navmesh._idle.append(pathfinder)
    navmesh.find_path(start, goal)
    return pathfinder.scratch.found["labels"][0]
