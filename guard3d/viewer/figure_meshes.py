"""The figures' bodies: jointed boxes, 1.8 m tall, facing +z."""

from functools import cache
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Floats, Vector
from guard3d.viewer.primitives import CUBE, normals_of, ring

VERTEX = np.dtype(
    [
        ("vertex", "f4", 3),
        ("color", "f4", 4),
        ("surface_normal", "f4", 3),
        ("limb", "f4", 4),
        ("pivots", "f4", 3),
        ("part", "f4", 3),  # as the figures' shader describes it
    ]
)
LEFT_LEG, RIGHT_LEG, LEFT_ARM, RIGHT_ARM = range(4)
KNEE, HIP, ELBOW, SHOULDER, NECK = 0.46, 0.88, 1.12, 1.38, 1.52  # heights at rest

DYED = (1.0, 0.0, 1.0)  # the state's colour
_UNIFORM, _TROUSERS = (1.0, 1.0, 1.0), (0.72, 0.72, 0.72)  # shades of the team's
_SKIN, _BLACK, _STEEL = (0.93, 0.72, 0.56), (0.09, 0.09, 0.11), (0.8, 0.82, 0.86)
_HAIR, _STOCK = (0.3, 0.19, 0.12), (0.5, 0.3, 0.15)
_CLOAK, _SUIT = (0.9, 0.92, 0.96), (0.25, 0.27, 0.33)


class BodyBox(NamedTuple):
    centre: Vector
    size: Vector
    colour: Vector
    taper: float = 1.0  # its width at the bottom, as a share of that at the top
    limb: int | None = None


def _limbs(sleeve: Vector, hand: Vector, trousers: Vector) -> list[BodyBox]:
    boxes = []
    for side, leg, arm in ((1, LEFT_LEG, LEFT_ARM), (-1, RIGHT_LEG, RIGHT_ARM)):
        boxes += [
            BodyBox((0.12 * side, 0.67, 0), (0.2, 0.46, 0.22), trousers, 0.85, leg),
            BodyBox((0.12 * side, 0.28, 0), (0.17, 0.4, 0.19), trousers, 0.85, leg),
            BodyBox((0.12 * side, 0.06, 0.05), (0.17, 0.12, 0.3), _BLACK, 1.05, leg),
            BodyBox((0.34 * side, 1.28, 0), (0.17, 0.36, 0.19), sleeve, 0.8, arm),
            BodyBox((0.34 * side, 1.0, 0), (0.13, 0.26, 0.15), sleeve, 0.9, arm),
            BodyBox((0.34 * side, 0.82, 0), (0.12, 0.12, 0.13), hand, 1, arm),
        ]
    return boxes


_FACE = [
    BodyBox((0, 1.6, 0.01), (0.27, 0.28, 0.27), _SKIN, 0.88),
    BodyBox((0, 1.63, 0.14), (0.24, 0.06, 0.03), _BLACK),
]
_GUARD = [
    *_limbs(_UNIFORM, _SKIN, _TROUSERS),
    *_FACE,
    BodyBox((0, 0.93, 0), (0.45, 0.12, 0.29), _BLACK),  # belt
    BodyBox((0, 1.17, 0), (0.5, 0.38, 0.34), DYED, 0.85),  # vest
    BodyBox((0, 1.41, 0), (0.56, 0.11, 0.35), _UNIFORM),  # yoke
    BodyBox((0, 1.76, 0), (0.35, 0.12, 0.35), DYED, 0.85),  # cap
    BodyBox((0, 1.7, 0.24), (0.28, 0.03, 0.21), _BLACK),  # its peak
]
_CIVILIAN = [
    *_limbs(_UNIFORM, _SKIN, _SUIT),
    *_FACE,
    BodyBox((0, 1.1, 0), (0.5, 0.72, 0.31), _UNIFORM, 1.0),  # coat
    BodyBox((0, 1.3, 0.155), (0.13, 0.3, 0.02), _CLOAK),  # shirt
    BodyBox((0, 1.73, -0.03), (0.3, 0.13, 0.29), _HAIR),
]

_BOXES = {
    "guard": [*_GUARD, BodyBox((-0.34, 0.82, 0.24), (0.06, 0.06, 0.62), _STEEL, 1, RIGHT_ARM)],  # baton
    "rifleman": [
        *_GUARD,
        BodyBox((-0.26, 0.8, 0.08), (0.09, 0.55, 0.15), _STOCK, 0.8, RIGHT_ARM),
        BodyBox((-0.26, 0.25, 0.11), (0.06, 0.6, 0.06), _STEEL, 1, RIGHT_ARM),  # barrel
    ],
    "civilian": _CIVILIAN,
    "disguised thief": [
        *_CIVILIAN,
        BodyBox((0, 1.45, 0.01), (0.38, 0.1, 0.37), DYED, 1.1),  # scarf
        BodyBox((0, 1.8, -0.01), (0.34, 0.08, 0.34), DYED),  # hat
    ],
    "thief": [
        *_limbs(_CLOAK, _BLACK, _SUIT),
        BodyBox((0, 0.93, 0), (0.42, 0.12, 0.27), _BLACK),
        BodyBox((0, 1.21, 0), (0.5, 0.48, 0.29), _CLOAK, 0.8),
        BodyBox((0, 1.45, 0.01), (0.36, 0.1, 0.35), DYED, 1.1),  # scarf
        BodyBox((0, 1.64, -0.01), (0.27, 0.32, 0.28), _CLOAK, 1.2),  # hood
        BodyBox((0, 1.62, 0.13), (0.21, 0.17, 0.06), _BLACK),  # mask
        BodyBox((0, 1.64, 0.16), (0.17, 0.04, 0.02), DYED),  # eyes
        BodyBox((0, 1.17, -0.22), (0.3, 0.32, 0.17), DYED, 1.15),  # swag bag
    ],
    "distant guard": [
        BodyBox((0.12, 0.47, 0), (0.22, 0.9, 0.24), _TROUSERS, 1, LEFT_LEG),
        BodyBox((-0.12, 0.47, 0), (0.22, 0.9, 0.24), _TROUSERS, 1, RIGHT_LEG),
        BodyBox((0, 1.19, 0), (0.72, 0.56, 0.36), DYED, 0.7),
        BodyBox((0, 1.63, 0.03), (0.3, 0.32, 0.32), _SKIN),
    ],
}


@cache
def body(kind: str) -> np.ndarray:
    """The vertices of one of `_BOXES`, after those of its shadow."""
    shadow = _vertices(ring(0, 5 if kind == "distant guard" else 12) * 0.42 + (0, 0.008, 0), (0, 0, 0, 0.3))
    return np.concatenate([shadow, *map(_box_vertices, _BOXES[kind])])


def _box_vertices(box: BodyBox) -> np.ndarray:
    corners = CUBE * box.size
    corners[..., ::2] *= np.where(corners[..., 1:2] < 0, box.taper, 1)
    vertices = _vertices(corners + box.centre, (*box.colour, 1))
    height = box.centre[1]
    vertices["part"] = box.colour == DYED, box.colour in (_UNIFORM, _TROUSERS), NECK * (height > NECK)
    if box.limb is None:
        vertices["pivots"] = 0, 0, HIP
    elif box.limb in (LEFT_LEG, RIGHT_LEG):
        vertices["limb"][:, box.limb], vertices["pivots"] = 1, (KNEE * (height < KNEE), HIP, 0)
    else:
        vertices["limb"][:, box.limb], vertices["pivots"] = 1, (ELBOW * (height < ELBOW), SHOULDER, HIP)
    return vertices


def _vertices(corners: Floats, colour: tuple[float, ...]) -> np.ndarray:
    vertices = np.zeros((len(corners), 3), VERTEX)
    vertices["vertex"], vertices["color"] = corners, colour
    vertices["surface_normal"] = normals_of(corners)[:, None]
    return vertices.ravel()
