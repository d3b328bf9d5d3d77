"""The floor on which a guard would see a player, as triangles.

This is a visibility polygon in 3D, found by subtracting shadow volumes. Each floor triangle is cut into
pieces, on each of which sense/vision.py would give one answer: by the sphere of the range, by any low roof,
and then, for one body point after another, by the edges of the view and the shadow of every blocker.
Nothing is sampled, so no wall is too thin and no gap too narrow. Points are given from the guard's eye.
"""

import math
from typing import Annotated

from guard3d.arrays import Array, Array2D, Float32, Record, Vector
from guard3d.draw.blockers import (
    BINS,
    WORD,
    Blocker,
    Tables,
    extent_of,
    index_blockers,
    lowest_bit,
    overlapping,
)
from guard3d.draw.clipping import (
    BODY_POINTS,
    ON_PLANE,
    SPARE,
    STACK,
    ConvexPiece,
    Progress,
    centre_of,
    cut,
    flipped,
    side_of,
    split,
    split_by_region,
)
from guard3d.draw.sight_planes import (
    blind_cone_normal,
    floor_under,
    for_feet,
    hides_body,
    is_shoulder,
    level_direction,
    on_spine,
    shadow_of,
    shift_of,
    side_of_view,
    stature_under,
    wall_through_shoulder,
)
from guard3d.draw.triangle_index import HARD, OPAQUE, ROOF, Patch, Triangle, View, load_corners
from guard3d.geometry.vectors import (
    ZERO,
    add,
    distance_squared,
    dot,
    lifted,
    load,
    load_row,
    store,
    store_row,
    subtract,
    unit,
)
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.sense.targets import CHEST, HEAD, LEFT_SHOULDER, LEGS, MARGIN, RIGHT_SHOULDER, SHOULDER_WIDTH
from guard3d.sense.vision import POINTS, is_enough

TOLERANCE = 0.0015  # of the range: how far inside the true arc its straight cuts may run
WEDGE = math.cos(math.radians(7))  # of the most that a piece spreads to each side, where shoulders count
UNDERFOOT = 0.6  # metres; so near, crouching below the view is not shown as safe, since the guard feels it
HOVER = 0.015  # metres of air under the paint, so that it does not fight the floor for depth
PLAIN, STRIPED = 0.25, 0.75  # the centres of the texture's two discs

# A piece goes through CULL, and then from SIDES on for each body point, to a verdict. If any point was in
# view it goes through ROOFS, and what is roofed goes round again. What is seen goes round again, crouched.
CULL, SIDES, ABOVE, BELOW, WEDGES, LAST_BLOCKER, SHADOWS, WALLS_BESIDE, ROOFS, SEEN, HIDDEN = range(11)


class Vertex(Record):
    vertex: Annotated[Array[Float32], 3]
    color: Annotated[Array[Float32], 4]
    texcoord: Annotated[Array[Float32], 2]


@kernel
def split_floor(
    view: View,
    floors: Array[Patch],
    triangles: Array[Triangle],
    rows: Array[int],
    blockers: Array[Blocker],
    tables: Array[Tables],
    pieces: Array[ConvexPiece],
    patches: Array[Patch],
) -> int:
    """Write the seen parts of `floors`, and a lamp's unlit ones. Returns how many, fit or no."""
    index_blockers(view, triangles, rows, blockers, tables)
    blockers, written, steps = blockers[: len(rows)], 0, 0
    for row in range(len(floors) - 1, -1, -1):  # the largest first
        top = _begin(view, floors[row], pieces)
        while top >= STACK:
            piece, at = pieces[top], pieces[top].progress
            steps += 1
            if steps > view.effort and at.point == HEAD:
                at.is_head_only, at.possible = True, 1 << HEAD
            if piece.count == 0 or top + 8 >= len(pieces):
                top -= 1
            elif at.stage < SEEN:
                top = _advance(view, blockers, tables, pieces, top)
            elif at.in_view and not (at.has_tried_roofs or view.is_lamp or floors[row].is_ledge):
                at.stage, at.step, at.point, at.has_tried_roofs = ROOFS, 0, HEAD, True
            elif at.stage == SEEN and not (at.is_crouched or view.is_lamp):
                top = _crouch(view, pieces, top)
            else:
                is_seen = at.stage == SEEN or at.is_crouched
                is_striped = floors[row].is_striped or (at.is_crouched and at.stage == HIDDEN)
                if is_seen or view.is_lamp:
                    written = _write(view, piece, is_seen, is_striped, patches, written)
                top -= 1
    return written


@helper
def _begin(view: View, floor: Patch, pieces: Array[ConvexPiece]) -> int:
    """Stack a floor triangle, cut by the range. Returns the top row."""
    piece, at, top = pieces[STACK], pieces[STACK].progress, STACK
    piece.count, at.stage, at.in_view, at.is_crouched, at.has_tried_roofs = 3, HIDDEN, 0, False, False
    for corner in range(3):
        store_row(piece.corners, corner, subtract(load_row(floor.corners, corner), _eye(view)))
    corner = 0
    while corner < piece.count:
        point = lifted(load_row(piece.corners, corner), view.eye_height)
        corner += 1
        if dot(point, point) > (view.range + 2 * ON_PLANE) ** 2:
            outward = unit(point)
            cut(
                piece,
                (outward, view.range * (1 - TOLERANCE) - outward[1] * view.eye_height),
                pieces[top + 1],
                pieces[SPARE],
            )
            pieces[top + 1].progress = at
            top, corner = top + (view.is_lamp and top < len(pieces) // 2), 0
    at.is_head_only = view.is_lamp or floor.is_ledge
    _stand(at, view.standing_head)
    at.stage, at.blocker = SIDES if at.is_head_only else CULL, -1
    store(at.aside, ZERO)
    return top


@inlined_helper
def _eye(view: View) -> Vector:
    return lifted(load(view.feet), view.eye_height)


@helper
def _start_at_head(at: Progress) -> None:
    at.stage, at.step, at.point, at.in_view = SIDES, 0, HEAD, 0
    at.possible = 1 << HEAD if at.is_head_only else (1 << POINTS) - 1


@helper
def _stand(at: Progress, head_height: float) -> None:
    _start_at_head(at)
    at.is_roofed, at.stature = False, head_height
    store(at.slope, ZERO)


@helper
def _crouch(view: View, pieces: Array[ConvexPiece], top: int) -> int:
    """Try a piece again for a crouching player. Under a low enough roof, the answer stands."""
    at = pieces[top].progress
    at.is_crouched = True
    if at.is_roofed:
        split(pieces, top, (load(at.slope), view.crouched_head - at.stature))
        top += 1
    _stand(pieces[top].progress, view.crouched_head)
    return top


@helper
def _settle_point(at: Progress, is_in_view: bool) -> None:
    """Go on to the next body point, if it can change the answer. Shoulders cost the most, so come last."""
    at.in_view |= is_in_view << at.point
    at.possible &= ~((not is_in_view) << at.point)
    at.stage, at.step = SEEN if is_enough(at.in_view) else SIDES if is_enough(at.possible) else HIDDEN, 0
    point = at.point
    at.point = (
        CHEST
        if point == HEAD
        else LEGS
        if point == CHEST
        else LEFT_SHOULDER
        if point == LEGS
        else RIGHT_SHOULDER
    )


@inlined_helper
def _next_stage(at: Progress) -> None:
    at.stage, at.step = at.stage + 1, 0


@inlined_helper
def _advance(
    view: View, blockers: Array[Blocker], tables: Array[Tables], pieces: Array[ConvexPiece], top: int
) -> int:
    """One step for the top piece. Returns the new top row."""
    at = pieces[top].progress
    if at.stage == SIDES:
        return _split_by_sides(view, pieces, top)
    if at.stage == ABOVE or at.stage == BELOW:
        return _split_by_blind_cone(view, pieces, top)
    if at.stage == WEDGES:
        return _split_into_wedges(pieces, top)
    if at.stage == LAST_BLOCKER:
        _next_stage(at)
        return top if at.blocker < 0 else max(_split_by_shadow(blockers[at.blocker], pieces, top), top)
    if at.stage != WALLS_BESIDE or is_shoulder(at.point):
        new_top = _split_by_next_triangle(view, blockers, tables, pieces, top)
        if new_top >= 0:
            return new_top
    if at.stage == WALLS_BESIDE:
        _settle_point(at, True)
    elif at.stage == ROOFS and at.is_roofed:
        _start_at_head(at)
    elif at.stage == ROOFS:
        at.stage = SEEN if is_enough(at.in_view) else HIDDEN
    else:
        _next_stage(at)
    return top


@helper
def _split_by_sides(view: View, pieces: Array[ConvexPiece], top: int) -> int:
    """Up to 180 degrees, beyond either edge is out of view. Past that, only beyond both is."""
    at = pieces[top].progress
    if view.side_cosine == -1:
        _next_stage(at)
        return top
    is_narrow, side = view.side_cosine >= 0, 1.0 - 2 * at.step
    beyond = (
        flipped(side_of_view(view, at, side)),
        flipped(side_of_view(view, at, side if is_narrow else -side)),
    )
    if is_narrow and at.step == 0:
        at.step = 1
    else:
        _next_stage(at)
    new_top = split_by_region(pieces, top, beyond)
    if new_top >= 0:
        at.possible *= view.gaze[1] != 0  # a level view has upright edges, which no body point gets past
        _settle_point(at, False)
    return max(new_top, top)


@helper
def _split_by_blind_cone(view: View, pieces: Array[ConvexPiece], top: int) -> int:
    """Trim what is in view off the piece by the cone's tangent planes: at its middle, and then at corners."""
    piece, at = pieces[top], pieces[top].progress
    if view.vertical_cosine == 0 or (at.is_crouched and _is_underfoot(view, piece)):
        _next_stage(at)
        return top
    way = 1.0 if at.stage == ABOVE else -1.0
    for corner in range(-1 if at.step == 0 else 0, piece.count):
        feet = centre_of(piece) if corner < 0 else load_row(piece.corners, corner)
        offset = on_spine(at, feet)
        normal = blind_cone_normal(view, offset, way)
        if corner < 0 or dot(normal, offset) > TOLERANCE / 3 * math.sqrt(dot(offset, offset)) + 1e-4:
            tangent = for_feet(at, normal, ZERO)
            if side_of(piece, (tangent[0], tangent[1] - 1e-4)) > 0:
                _next_stage(at)
                return top
            at.step = 1
            split(pieces, top, tangent)
            _next_stage(pieces[top + 1].progress)
            return top + 1
    _settle_point(at, False)
    return top


@inlined_helper
def _is_underfoot(view: View, piece: ConvexPiece) -> bool:
    for corner in range(piece.count):
        if distance_squared(load_row(piece.corners, corner), (0.0, -view.eye_height, 0.0)) > UNDERFOOT**2:
            return False
    return True


@helper
def _split_into_wedges(pieces: Array[ConvexPiece], top: int) -> int:
    """Shoulders are square on to the eye, so halve a piece until they lie one way all over it."""
    piece, at, middle = pieces[top], pieces[top].progress, (1e-9, 0.0, 0.0)
    if is_shoulder(at.point) and load(at.aside) == ZERO:
        for corner in range(piece.count):
            middle = add(middle, level_direction(load_row(piece.corners, corner)))
        middle = unit(middle)
        aside = middle[2], 0.0, -middle[0]
        for corner in range(piece.count):
            direction = level_direction(load_row(piece.corners, corner))
            if direction != ZERO and dot(direction, middle) < WEDGE and side_of(piece, (aside, 0.0)) == 0:
                split(pieces, top, (aside, 0.0))
                return top + 1
        store(at.aside, aside)
    _next_stage(at)
    return top


@inlined_helper
def _split_by_next_triangle(
    view: View, blockers: Array[Blocker], tables: Array[Tables], pieces: Array[ConvexPiece], top: int
) -> int:
    """Go through those that are near enough to matter in its stage. Returns -1 if none of them does."""
    piece, at, points = pieces[top], pieces[top].progress, pieces[BODY_POINTS].corners
    low, high = (math.inf, math.inf, math.inf), (-math.inf, -math.inf, -math.inf)
    stage, shift, reach_squared = at.stage, shift_of(at), 0.0
    for corner in range(piece.count):
        feet = load_row(piece.corners, corner)
        x, y, z = add(on_spine(at, feet), shift)
        store_row(points, corner, (x, y, z))
        reach_squared = max(reach_squared, x * x + z * z)
        low = min(low[0], x), min(low[1], feet[1] + MARGIN / 20 if stage == ROOFS else y), min(low[2], z)
        high = max(high[0], x), max(high[1], y + MARGIN), max(high[2], z)
    reach, extent = math.sqrt(reach_squared) + 2 * MARGIN, extent_of(view, points, piece.count)
    if stage == ROOFS:
        extent = extent[0], extent[1], 0, BINS - 1
    elif stage == WALLS_BESIDE:
        width = SHOULDER_WIDTH + MARGIN, 0.0, SHOULDER_WIDTH + MARGIN
        for corner in range(piece.count):
            store_row(points, corner, subtract(load_row(points, corner), shift))
        necks = extent_of(view, points, piece.count)
        low, high = subtract(low, width), add(high, width)
        extent = (
            min(extent[0], necks[0]),
            max(extent[1], necks[1]),
            min(extent[2], necks[2]),
            max(extent[3], necks[3]),
        )
    for word in range(at.step // WORD, (len(blockers) + WORD - 1) // WORD):
        bits = overlapping(tables[word], extent) & -1 << max(at.step - word * WORD, 0)
        while bits:
            row, bits = word * WORD + lowest_bit(bits), bits & bits - 1
            blocker, new_top = blockers[row], -1
            if blocker.distance > reach:
                return -1
            at.step = row + 1
            if stage == CULL and blocker.kinds & OPAQUE and hides_body(blocker, piece):
                at.stage, new_top = HIDDEN, top
            elif stage == SHADOWS and blocker.kinds & OPAQUE and _may_hide(blocker, points, piece.count):
                new_top = _split_by_shadow(blocker, pieces, top)
                at.blocker = row if new_top >= 0 else at.blocker
            elif stage in (ROOFS, WALLS_BESIDE) and _is_in_box(blocker, low, high):
                new_top = _split_by_hard_face(blocker, pieces, top)
            if new_top >= 0:
                return new_top
    return -1


@inlined_helper
def _may_hide(blocker: Blocker, points: Array2D[float], count: int) -> bool:
    for side in range(4):
        normal, lowest = load_row(blocker.normals, side), math.inf
        for corner in range(count):
            lowest = min(lowest, dot(normal, load_row(points, corner)))
        if lowest > (0.0 if side else blocker.offset) + ON_PLANE:
            return False
    return True


@inlined_helper
def _is_in_box(blocker: Blocker, low: Vector, high: Vector) -> bool:
    for axis in range(3):
        if blocker.low[axis] > high[axis] or blocker.high[axis] < low[axis]:
            return False
    return True


@helper
def _split_by_shadow(blocker: Blocker, pieces: Array[ConvexPiece], top: int) -> int:
    """Returns -1 if it hides none of the top piece."""
    at = pieces[top].progress
    new_top = split_by_region(pieces, top, shadow_of(blocker, at))
    if new_top >= 0:
        _settle_point(at, False)
        if at.point == CHEST and at.stage != HIDDEN and hides_body(blocker, pieces[top]):
            at.stage = HIDDEN
    return new_top


@helper
def _split_by_hard_face(blocker: Blocker, pieces: Array[ConvexPiece], top: int) -> int:
    """Split off the part that it roofs, or parts from a shoulder. Returns -1 if there is none."""
    at, corners = pieces[top].progress, load_corners(blocker)
    if at.stage == ROOFS:
        new_top = split_by_region(pieces, top, floor_under(corners, at)) if blocker.kinds & ROOF else -1
        if new_top >= 0:
            slope, at.stature = stature_under(corners)
            store(at.slope, slope)
            at.is_roofed = True
        return new_top
    if not blocker.kinds & HARD or abs(dot(load_row(blocker.normals, 0), shift_of(at))) < 1e-9:
        return -1
    new_top = split_by_region(pieces, top, wall_through_shoulder(corners, at))
    if new_top >= 0:
        _settle_point(at, False)
    return new_top


@helper
def _write(
    view: View, piece: ConvexPiece, is_seen: bool, is_striped: bool, patches: Array[Patch], written: int
) -> int:
    """Add a piece as a fan."""
    for last in range(2, piece.count):
        if written < len(patches):
            patch = patches[written]
            patch.is_seen, patch.is_striped = is_seen, is_striped
            for corner in range(3):
                point = load_row(piece.corners, last + corner - 2 if corner else 0)
                store_row(patch.corners, corner, add(point, _eye(view)))
        written += 1
    return written


@kernel
def paint_patches(view: View, patches: Array[Patch], vertices: Array[Vertex]) -> None:
    """Three vertices for each. Their texture is a disc, which is the whole range seen from above."""
    for index in range(len(vertices)):
        patch, vertex = patches[index // 3], vertices[index]
        x, y, z = subtract(load_row(patch.corners, index % 3), load(view.feet))
        position, texcoord = vertex.vertex, vertex.texcoord
        position[0], position[1], position[2] = add((x, y + HOVER, z), load(view.drawn_feet))
        centre = STRIPED if patch.is_striped else PLAIN
        texcoord[0], texcoord[1] = centre + 0.245 * x / view.range, 0.5 + 0.49 * z / view.range
