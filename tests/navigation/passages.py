"""Random passages of a chosen width and height, each the only way between two landings."""

from typing import NamedTuple

import numpy as np

from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.shapes import fence
from tests.navigation.bake.meshes import moved, placed, quad, source_of
from tests.support import box

TALL = 9


class Passage(NamedTuple):
    mesh: TriangleMesh
    middle: np.ndarray  # points on the floor along its middle, from one landing to the other
    boxes: tuple = ()  # sides of it that are not in the mesh

    def placed(self, yaw, shift):
        boxes = [each.moved_to(placed(each.centre, yaw, shift), yaw) for each in self.boxes]
        return Passage(moved(self.mesh, yaw, shift), placed(self.middle, yaw, shift), boxes)


def line(*corners):
    return np.linspace(corners[:-1], corners[1:], 150, axis=1).reshape(-1, 3)


def prism(plan, height):
    """The solid over an outline that is counter-clockwise from above, and all in view of its first corner."""
    vertices = np.vstack([np.insert(plan, 1, y, axis=1) for y in (0, height)])
    fan = np.array([(0, corner, corner + 1) for corner in range(1, len(plan) - 1)])
    caps = TriangleMesh(vertices, np.vstack([fan[:, ::-1], fan + len(plan)]))
    return source_of(caps, fence(np.vstack([plan, plan[:1]]), height))


def landing(x, y):
    return box(x, (y - 0.2, y), (-2, 2))


def doorway(rng, width, height, movable=False):
    thickness = rng.choice([0.02, 0.1, rng.uniform(0.02, 0.7)])
    sides = [box((0, thickness), (0, TALL), z) for z in ((-3, -width / 2), (width / 2, 3))]
    sides.append(box((0, thickness), (height, TALL), (-width / 2, width / 2)))
    floor, middle = landing((-3, 4), 0), line((-1.5, 0, 0), (2.3, 0, 0))
    return Passage(floor.mesh(), middle, sides) if movable else Passage(source_of(floor, *sides), middle)


def gap_between_boxes(rng, width, height):
    return doorway(rng, width, height, movable=True)


def gap_between_low_walls(rng, width, height):
    """Too high to step on, and no more."""
    top = rng.uniform(0.45, min(1.2, height))
    sides = [box((0, rng.uniform(0.05, 1)), (0, top), z) for z in ((-3, -width / 2), (width / 2, 3))]
    roof = box((0, 1), (height, TALL), (-3, 3))
    return Passage(source_of(landing((-3, 4), 0), roof, *sides), line((-1.5, 0, 0), (2.5, 0, 0)))


def doorway_of_single_faces(rng, width, height):
    sides = [fence(np.array([(0, z), (0, 3 * np.sign(z))]), TALL) for z in (-width / 2, width / 2)]
    lintel = quad((0, height, -3), (0, TALL, -3), (0, TALL, 3), (0, height, 3))
    return Passage(source_of(landing((-3, 3), 0), lintel, *sides), line((-1.5, 0, 0), (1.5, 0, 0)))


def bent_corridor(rng, width, height):
    half, jog = width / 2, rng.uniform(1.2, 2) + width
    blocks = [
        box((0, 3 + half), (0, TALL), (-9, -half)),
        box((0, 3 - half), (0, TALL), (half, 9)),
        box((3 + half, 6), (0, TALL), (-9, jog - half)),
        box((3 - half, 6), (0, TALL), (jog + half, 9)),
        box((0, 6), (height, TALL), (-9, 9)),
    ]
    middle = line((-1.5, 0, 0), (3, 0, 0), (3, 0, jog), (7.5, 0, jog))
    return Passage(source_of(box((-3, 9), (-0.2, 0), (-2, 7)), *blocks), middle)


def straight_stair(rng, width, height):
    """Solid or of planks, walled or open at the sides, under a ceiling that slopes with it."""
    rise, run, count = rng.uniform(0.12, 0.3), rng.uniform(0.22, 0.35), rng.integers(8, 14)
    is_solid, is_walled = rng.random(2) < 0.5
    top, end, sides = rise * count, run * count, (-width / 2, width / 2)
    parts = [landing((-3, 0), 0), landing((end, end + 3), top)]
    for step in range(count):
        y = rise * (step + 1)
        parts.append(box((run * step, run * (step + 1)), (-0.2 if is_solid else y - 0.04, y), sides))
    if is_walled:
        parts += [box((0, end), (-1, TALL), z) for z in ((-2, sides[0]), (sides[1], 2))]
    low, high = rise + height, top + rise + height
    parts.append(quad((0, low, -2), (end, high, -2), (end, high, 2), (0, low, 2)))
    return Passage(source_of(*parts), line((-1.5, 0, 0), (-0.01, 0, 0), (end, top, 0), (end + 1.5, top, 0)))


def ramp(rng, width, height):
    top, sides = 3 * np.tan(np.radians(rng.uniform(5, 45))), (-width / 2, width / 2)
    parts = [landing((-3, 0), 0), landing((3, 6), top), box((0, 3), (0, top), sides).ramp("+x")]
    parts.append(quad((0, height, -2), (3, top + height, -2), (3, top + height, 2), (0, height, 2)))
    if rng.random() < 0.5:
        parts += [box((0, 3), (-1, TALL), z) for z in ((-2, sides[0]), (sides[1], 2))]
    return Passage(source_of(*parts), line((-1.5, 0, 0), (0, 0, 0), (3, top, 0), (4.5, top, 0)))


def spiral_stair(rng, width, height):
    """A turn and a half of wedges round a post, each under one of the next turn. It fans out at its ends."""
    inner, thickness = rng.uniform(0.25, 0.8), 0.05
    steps = 4 * max(int(np.ceil((height + thickness) / rng.uniform(0.14, 0.2) / 4)), 3)
    # From the top of one step to the underside of the step before the one above it, which it just touches.
    rise, outer = (height + thickness) / (steps - 1), inner + width
    count = steps + steps // 2

    def at(step, radius):
        angle = 2 * np.pi * step / steps
        return np.column_stack([radius * np.cos(angle), -radius * np.sin(angle)])

    fine, quarter, is_walled = np.linspace(0, 1, 7), steps // 4, rng.random() < 0.5
    parts = [moved(prism(at(np.arange(0, steps, 0.25), inner), 2 * TALL), 0, (0, -1, 0))]
    for step in range(count):
        is_end = not quarter <= step < count - quarter
        wedge = np.vstack([(0, 0), at(step + fine, outer + 3 * is_end)])
        parts.append(moved(prism(wedge, thickness), 0, (0, rise * (step + 1) - thickness, 0)))
        if is_walled and not is_end:
            parts.append(moved(fence(at(step + fine, outer), height / 2 + 0.5), 0, (0, rise * (step + 1), 0)))
    along = np.linspace(quarter // 2 + 0.5, count - quarter // 2 - 0.5, 600)
    middle = np.insert(at(along, (inner + outer) / 2), 1, rise * np.ceil(along), axis=1)
    ends = np.insert(at(along[[0, -1]], outer + 1.7), 1, middle[[0, -1], 1], axis=1)
    return Passage(source_of(*parts), np.vstack([ends[0], middle, ends[1]]))


KINDS = [
    doorway,
    gap_between_boxes,
    gap_between_low_walls,
    doorway_of_single_faces,
    bent_corridor,
    straight_stair,
    ramp,
    spiral_stair,
]
