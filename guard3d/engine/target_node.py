"""A node of the game that guards sense: where its feet are, and the noise that they make."""

import math
from typing import Any

import numpy as np
from panda3d.core import NodePath

from guard3d.arrays import Floats, Vector
from guard3d.checks import as_flag, as_number
from guard3d.engine.host import Host, placed
from guard3d.engine.model_fit import find_feet
from guard3d.navigation.navmesh import NavMesh
from guard3d.sense.targets import STANDING_HEAD
from guard3d.world.footsteps import GaitMeter, footstep_loudness
from guard3d.world.target import FASTEST, Target
from guard3d.world.world import World

HIGHEST_EYE = 2.5  # metres; a camera that is farther above the floor is in the air
_EYE_REACH = 0.5  # a node with the camera this near is a head, not a pair of feet
_SUNK = 0.05  # a floor this far above a body's origin is still under it
_FLOOR_REACH = 1.0  # sideways, since the navmesh stops short of walls


class TargetNode:
    def __init__(
        self, host: Host, node: NodePath, feet: Any, footsteps: Any, walk_speed: Any, sprint_speed: Any
    ) -> None:
        self.node, self._host = node, host
        walk_speed = as_number(walk_speed, "walk_speed", 0.01, FASTEST)
        self.steps = GaitMeter(walk_speed, as_number(sprint_speed, "sprint_speed", walk_speed, FASTEST))
        self.makes_footsteps = as_flag(footsteps, "footsteps")
        self.is_hidden = False  # by the game's wish; its target is also hidden while the node is disabled
        # A first-person controller stands on its origin, whatever model or gun it has been given.
        self._feet = np.zeros(3) if feet is None and hasattr(node, "camera_pivot") else None
        if self._feet is None and not (feet is None and node in host.eyes):
            self._feet = find_feet(host, node, feet)
        self._is_exact = feet is not None
        # Feet that are right under the origin stay there when the body leans, or rolls like a ball.
        x, y, z = (0, 0, 0) if self._feet is None else self._feet @ host.matrix(node)[:3]
        self._hangs_straight = not self._is_exact and math.hypot(x, z) < -0.1 * y
        self._last: tuple[Any, int, Vector] | None = None

    def add_to(self, world: World, name: str | None) -> Target:
        return world.add_target(self.feet(world.level.navmesh), name, self.steps.sprint_speed)

    def move(self, target: Target) -> None:
        """Bring a target to where the node is at this moment."""
        target.position = self.feet(target.world.level.navmesh)
        target.hidden = self.is_hidden or not self._host.holds(self.node)

    def follow(self, target: Target, dt: float) -> None:
        if self._host.holds(self.node):
            self.steps.follow(self.feet(target.world.level.navmesh), dt)
        else:
            self.steps.stop()

    def make_footstep(self, target: Target) -> None:
        """Before each tick, since guards take an unbroken run of noises for one."""
        if self.steps.gait and self.makes_footsteps and not target.removed:
            target.make_noise(footstep_loudness(self.steps.gait, target.crouching))

    def feet(self, navmesh: NavMesh) -> Vector:
        """In guard3d's axes."""
        transform = self.node.get_transform(self._host.root)
        if self._last is None or self._last[:2] != (transform, navmesh.version):
            x, y, z = self._find_feet(navmesh).tolist()
            self._last = transform, navmesh.version, (x, y, z)
        return self._last[2]

    def _find_feet(self, navmesh: NavMesh) -> Floats:
        matrix = self._host.matrix(self.node)
        origin = matrix[3]
        if self._feet is None and self._is_a_head():
            floor = _floor_height(navmesh, origin, origin[1] - HIGHEST_EYE, origin[1])
            return np.array((origin[0], origin[1] - STANDING_HEAD if floor is None else floor, origin[2]))
        feet = origin if self._feet is None else placed(self._feet, matrix)
        if self._hangs_straight:
            feet = origin - (0, np.linalg.norm(feet - origin), 0)
        if not self._is_exact and origin[1] > feet[1] + _SUNK:
            # A centred cube at y = 0 is half in the ground.
            floor = _floor_height(
                navmesh, np.array((feet[0], origin[1], feet[2])), feet[1], origin[1] + _SUNK
            )
            feet[1] = feet[1] if floor is None else floor
        return feet

    def _is_a_head(self) -> bool:
        node, root = self.node, self._host.root
        return any(
            node.is_ancestor_of(eye) and (eye.get_pos(root) - node.get_pos(root)).length() < _EYE_REACH
            for eye in self._host.eyes
        )


def _floor_height(navmesh: NavMesh, point: Floats, lowest: float, highest: float) -> float | None:
    x, y, z = navmesh.snap(point).tolist()
    return y if lowest <= y <= highest and math.hypot(x - point[0], z - point[2]) < _FLOOR_REACH else None
