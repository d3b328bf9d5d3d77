"""Procedural animation of a figure's joints: idle, walking, running, crouching, fighting and routines.

A pose is nine angles in radians: the swing of the left and right leg and arm, the bend of their knees
and elbows, and the lean of the trunk. A positive angle takes a limb back and the trunk forward.
"""

import numpy as np

from guard3d.arrays import Floats
from guard3d.viewer.figure_meshes import HIP, KNEE

SWING, BEND, LEAN = slice(0, 4), slice(4, 8), 8
RUNNING_SPEED = 4.0  # m/s at which a walk has become a run

# fmt: off
STANCES = {
    #                 legs          arms          knees       elbows        lean
    "at ease":       (0.0, 0.0,     0.05, 0.05,   0.0, 0.0,   -0.2, -0.2,   0.0),
    "peering":       (-0.25, 0.1,   -1.7, 0.1,    0.3, 0.15,  -1.7, -0.6,   0.2),  # a hand shades the eyes
    "hunting":       (-0.35, -0.1,  -0.3, -0.8,   0.5, 0.4,   -0.9, -0.5,   0.3),  # stooped, baton out
    "armed":         (-0.3, 0.15,   -0.3, -1.2,   0.35, 0.2,  -1.2, -0.9,   0.12),
    "wound up":      (-0.45, 0.3,   -0.9, -2.9,   0.4, 0.2,   -0.8, -0.7,   -0.2),
    "striking":      (-0.7, 0.45,   0.6, -1.2,    0.7, 0.2,   -0.6, 0.2,    0.5),
    "crouching":     (-1.45, -1.2,  -0.9, -0.9,   2.2, 2.2,   -1.1, -1.1,   1.0),
    "climbing":      (-0.8, -0.8,   -2.4, -2.4,   1.1, 1.1,   -0.5, -0.5,   0.05),
    "hands up":      (0.0, 0.0,     -2.9, -2.9,   0.0, 0.0,   -0.2, -0.2,   -0.12),
    "fallen":        (-0.2, -0.2,   -1.3, -1.3,   1.9, 1.9,   -0.3, -0.3,   1.35),
    "lying":         (-0.1, -0.35,  -2.7, -0.3,   0.1, 0.6,   -0.3, -0.5,   0.0),
    "dragging":      (-0.5, -0.2,   0.9, 0.9,     0.7, 0.5,   0.0, 0.0,     0.55),
    "rifle ready":   (-0.1, 0.1,    -0.5, -0.1,   0.1, 0.1,   -1.2, -1.0,   0.03),
    "aiming":        (-0.35, 0.25,  -1.5, -1.3,   0.3, 0.15,  -0.2, -0.35,  0.08),
    "hand to mouth": (-0.1, 0.1,    -1.1, 0.05,   0.15, 0.0,  -2.0, -0.2,   -0.05),
    "hand lowered":  (-0.1, 0.1,    -0.1, 0.05,   0.15, 0.0,  -1.2, -0.2,   -0.05),
    "reading":       (0.0, 0.0,     -0.5, -0.5,   0.0, 0.0,   -1.3, -1.3,   0.1),
    "sitting":       (-1.5, -1.5,   -0.3, -0.3,   1.5, 1.5,   -0.9, -0.9,   0.05),
    "busy":          (0.0, 0.0,     -0.9, -0.4,   0.0, 0.0,   -0.6, -1.2,   0.15),
}
# fmt: on
_STATE_STANCES = {
    "suspicious": "peering",
    "investigate": "hunting",
    "search": "hunting",
    "chase": "armed",
    "attack": "armed",
    "down": "lying",
}
# A waypoint's action is acted out as two stances in turn.
_ACTIONS = {
    **dict.fromkeys(("smoke", "drink", "eat", "radio", "phone"), ("hand to mouth", "hand lowered")),
    **dict.fromkeys(("stretch", "yawn"), ("hands up", "at ease")),
    **dict.fromkeys(("sit", "rest", "sleep"), ("sitting", "sitting")),
    **dict.fromkeys(("look", "watch"), ("peering", "peering")),
    "read": ("reading", "reading"),
}
ACTION_BEAT = 1.4  # seconds
_OPPOSED = np.array([1.0, -1.0, -0.8, 0.8])  # each arm swings with the other side's leg


def guard_stance(state: str, attack_progress: float = 0.0, has_rifle: bool = False) -> tuple[float, ...]:
    stance = _STATE_STANCES.get(state, "at ease")
    if has_rifle and stance != "lying":
        return STANCES["aiming" if attack_progress or state == "attack" else "rifle ready"]
    if attack_progress:
        return STANCES["wound up" if attack_progress < 0.7 else "striking"]
    return STANCES[stance]


def action_stance(action: str, time: float) -> tuple[float, ...]:
    """Any action that has no stances of its own keeps the hands busy."""
    return STANCES[_ACTIONS.get(action.lower(), ("busy", "reading"))[int(time / ACTION_BEAT) % 2]]


def stride_rate(speeds: Floats) -> Floats:
    """Radians of the walk cycle a second. Strides lengthen with speed."""
    return 2 * np.pi * speeds / (0.9 + 0.3 * speeds)


def moving(stances: Floats, speeds: Floats, phases: Floats, time: float) -> Floats:
    """(n, 9) poses: the stances, with a gait that grows with speed, or breathing at rest."""
    effort = np.minimum(speeds / RUNNING_SPEED, 1.2)[:, None]
    reach = np.sqrt(effort)
    poses = stances.copy()
    poses[:, SWING] += 0.8 * reach * np.sin(phases)[:, None] * _OPPOSED
    lifted = np.maximum(-np.cos(phases)[:, None] * _OPPOSED[:2], 0)  # a knee bends as its leg comes forward
    poses[:, 4:6] += 1.3 * effort * lifted
    poses[:, 6:8] -= 0.9 * effort**2
    poses[:, LEAN] += 0.22 * effort[:, 0] ** 2 + 0.025 * np.sin(2 * time + phases)
    return poses


def hip_drop(poses: Floats) -> Floats:
    """How far the hips must sink for the lower foot to stay on the floor."""
    thighs, shins = poses[:, 0:2], poses[:, 0:2] + poses[:, 4:6]
    return HIP - ((HIP - KNEE) * np.cos(thighs) + KNEE * np.cos(shins)).max(axis=1)
