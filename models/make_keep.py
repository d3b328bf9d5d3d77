"""Writes keep.obj, the stonework of the `keep` scene: `python -m models.make_keep` from a checkout.

The keep has a hall and a store on the ground, a terrace and a tower room above, and the tower's roof.
Its doors, glass and ladder are in scenes/keep.toml.
"""

from collections.abc import Iterator
from pathlib import Path

from guard3d.geometry.mesh import join
from guard3d.geometry.shapes import Box

Span = tuple[float, float]
Opening = tuple[Span, Span]  # along the wall, and up it from its foot

WEST, MIDDLE, EAST, NORTH, SOUTH = -8.0, 2.0, 8.0, -11.0, -1.0
WALL, SLAB, STOREY, PARAPET, MERLON = 0.4, 0.2, 3.2, 0.7, 1.2
STEPS, TREAD, STAIR_WIDTH = 16, 0.3, 1.6
DOOR, WINDOW = (0.0, 2.3), (1.0, 2.3)


def block(x: Span, y: Span, z: Span) -> Box:
    return Box((x[0], y[0], z[0]), (x[1], y[1], z[1]))


def wall(axis: str, length: Span, at: float, foot: float, height: float, *openings: Opening) -> Iterator[Box]:
    """A wall along "x" or "z" whose other coordinate starts at `at`. Its openings come in order."""
    pieces, start = [], length[0]
    for along, (sill, lintel) in openings:
        pieces += [((start, along[0]), (0, height)), (along, (0, sill)), (along, (lintel, height))]
        start = along[1]
    for along, (bottom, top) in [*pieces, ((start, length[1]), (0, height))]:
        if top > bottom:
            up, across = (foot + bottom, foot + top), (at, at + WALL)
            yield block(along, up, across) if axis == "x" else block(across, up, along)


def battlement(axis: str, length: Span, at: float, foot: float) -> Iterator[Box]:
    """A parapet with merlons, which hide a crouching player."""
    yield from wall(axis, length, at, foot, PARAPET)
    count = round((length[1] - length[0]) / 1.6) * 2 + 1
    width = (length[1] - length[0]) / count
    for merlon in range(0, count, 2):
        along = length[0] + merlon * width, length[0] + (merlon + 1) * width
        yield from wall(axis, along, at, foot + PARAPET, MERLON - PARAPET)


def storey(x: Span, foot: float, stair_start: float, side: str) -> Iterator[Box]:
    """A stair up the north wall, or the east one, and the floor above it with its stairwell."""
    run, top = (stair_start, stair_start + STEPS * TREAD), (foot + STOREY - SLAB, foot + STOREY)
    across = (
        (NORTH + WALL, NORTH + WALL + STAIR_WIDTH)
        if side == "north"
        else (EAST - WALL - STAIR_WIDTH, EAST - WALL)
    )
    for step in range(STEPS):
        along, up = (
            (run[0] + step * TREAD, run[0] + (step + 1) * TREAD),
            (foot, foot + STOREY * (step + 1) / STEPS),
        )
        yield block(along, up, across) if side == "north" else block(across, up, along)
    well_x, well_z = (run, across) if side == "north" else (across, run)
    yield block((x[0], well_x[0]), top, (NORTH, SOUTH))
    yield block((well_x[1], x[1]), top, (NORTH, SOUTH))
    yield block(well_x, top, (NORTH, well_z[0]))
    yield block(well_x, top, (well_z[1], SOUTH))


def keep() -> Iterator[Box]:
    room, depth, front = STOREY - SLAB, (NORTH + WALL, SOUTH - WALL), SOUTH - WALL

    # The hall, and the store to the east of it.
    yield from wall("x", (WEST, EAST), NORTH, 0, room)
    yield from wall("x", (WEST, EAST), front, 0, room, ((-4, -2.4), DOOR), ((3.8, 6.2), WINDOW))
    yield from wall("z", depth, WEST, 0, room)
    yield from wall("z", depth, MIDDLE, 0, room, ((-6.8, -5.2), DOOR))
    yield from wall("z", depth, EAST - WALL, 0, room, ((-4.4, -2.8), DOOR))
    yield from storey((WEST, EAST), 0, -6, "north")

    # The terrace. Its battlement stops short at the ladder and at the drop.
    yield from battlement("x", (WEST, MIDDLE), NORTH, STOREY)
    yield from battlement("x", (WEST, 0.2), front, STOREY)
    yield from battlement("z", (depth[0], -4.6), WEST, STOREY)
    yield from battlement("z", (-3, depth[1]), WEST, STOREY)

    # The tower room, and its roof.
    tower = MIDDLE, EAST
    yield from wall("x", tower, NORTH, STOREY, room)
    yield from wall("x", tower, front, STOREY, room, ((3.8, 6.2), WINDOW))
    yield from wall("z", depth, MIDDLE, STOREY, room, ((-6.8, -5.2), DOOR))
    yield from wall("z", depth, EAST - WALL, STOREY, room)
    yield from storey(tower, STOREY, -9, "east")
    for at in NORTH, front:
        yield from battlement("x", tower, at, 2 * STOREY)
    for at in MIDDLE, EAST - WALL:
        yield from battlement("z", depth, at, 2 * STOREY)

    # The curtain wall round the bailey.
    for at in -13.4, 11:
        yield from wall("x", (-14.4, 14.4), at, 0, 2.2)
    for at in -14.4, 14:
        yield from wall("z", (-13, 11), at, 0, 2.2)


def obj_text() -> str:
    mesh = join(box.mesh() for box in keep())
    vertices = [f"v {x:.5g} {y:.5g} {z:.5g}" for x, y, z in mesh.vertices.round(3) + 0.0]
    faces = [f"f {a} {b} {c}" for a, b, c in mesh.triangles + 1]
    return "\n".join(["# Written by make_keep.py. Metres, y up.", "o keep", *vertices, *faces, ""])


if __name__ == "__main__":
    Path(__file__).with_name("keep.obj").write_text(obj_text(), encoding="utf-8", newline="\n")
