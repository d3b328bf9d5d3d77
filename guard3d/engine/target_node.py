"""A node of the game that guards sense: where its feet are, how large it is, and the noise that they make."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from panda3d.core import NodePath

from guard3d.arrays import Floats, Vector
from guard3d.checks import as_flag, as_number
from guard3d.engine.host import Host, placed
from guard3d.engine.model_fit import extreme_points, find_feet
from guard3d.engine.node_meshes import outline
from guard3d.engine.physics_entity import entity_of
from guard3d.navigation.navmesh import NavMesh
from guard3d.sense.targets import CROUCHED_HEAD, STANDING_HEAD, TALLEST
from guard3d.sense.touch import USUAL_RADIUS
from guard3d.world.footsteps import GaitMeter, footstep_loudness
from guard3d.world.target import FASTEST, WIDEST, Target
from guard3d.world.world import World

HIGHEST_EYE = 2.5  # metres; a camera that is farther above the floor is in the air
_EYE_REACH = 0.5  # a node with the camera this near is a head, not a pair of feet
_SUNK = 0.05  # a floor this far above a body's origin is still under it
_FLOOR_REACH = 1.0  # sideways, since the navmesh stops short of walls
_HEAD_SHARE = STANDING_HEAD / 1.8  # of a body's height
_FLAT = 0.1  # metres; what is lower is a marker on the floor, and says nothing of a body
_WIDEST_MEASURED = 0.9  # metres; more is likely a cape or a weapon


@dataclass
class Wishes:
    """What the game has said of a target. Where it has said None, the node decides."""

    enabled: bool = True
    radius: float | None = None
    standing_head: float | None = None
    head_height: float | None = None  # for a posture, until `crouching` is next set


def as_size(value: Any, name: str) -> float | None:
    return (
        None
        if value is None
        else as_number(value, name, *((0, WIDEST) if name == "radius" else (0.01, TALLEST)))
    )


class TargetNode:
    def __init__(
        self,
        host: Host,
        node: NodePath,
        wishes: Wishes,
        feet: Any,
        footsteps: Any,
        walk_speed: Any,
        sprint_speed: Any,
    ) -> None:
        self.node, self._host, self.wishes = node, host, wishes
        walk_speed = as_number(walk_speed, "walk_speed", 0.01, FASTEST)
        self.steps = GaitMeter(walk_speed, as_number(sprint_speed, "sprint_speed", walk_speed, FASTEST))
        self.makes_footsteps = as_flag(footsteps, "footsteps")
        # A first-person controller stands on its origin, whatever model or gun it has been given.
        self._pivot = getattr(entity_of(node), "camera_pivot", None)
        is_bodiless = node in host.eyes or (self._pivot is not None and isinstance(entity_of(node), NodePath))
        points = np.empty((0, 3)) if is_bodiless else outline(host, node)
        self._feet = find_feet(host, node, feet, points)
        if self._feet is None and self._pivot is not None:
            self._feet = np.zeros(3)
        is_flat = not len(points) or np.ptp(placed(points, host.matrix(node))[:, 1]) < _FLAT
        self._outline = None if is_flat else extreme_points(points)
        self._measured: tuple[Any, float, float] = (
            None,
            0.0,
            USUAL_RADIUS,
        )  # for a pose: its top, and its radius
        self._is_exact = feet is not None
        # Feet that are right under the origin stay there when the body leans, or rolls like a ball.
        x, y, z = (0, 0, 0) if self._feet is None else self._feet @ host.matrix(node)[:3]
        self._hangs_straight = not self._is_exact and math.hypot(x, z) < -0.1 * y
        self._last: tuple[Any, int, Vector] | None = None

    def add_to(self, world: World, name: str | None, **options: Any) -> Target:
        target = world.add_target(self.feet(world.level.navmesh), name, self.steps.sprint_speed, **options)
        self.move(target)
        return target

    def move(self, target: Target) -> None:
        """Bring a target to where the node is at this moment, and to its size."""
        feet, wishes = self.feet(target.world.level.navmesh), self.wishes
        own_head, own_radius = self._size(feet)
        head = wishes.standing_head or own_head
        target.position, target.enabled = feet, wishes.enabled and self._host.holds(self.node)
        target.head_height = wishes.head_height or (min(head, CROUCHED_HEAD) if target.crouching else head)
        target.radius = own_radius if wishes.radius is None else wishes.radius

    def stand_at(self, point: Floats) -> None:
        """Move the node so that its feet are there. A camera's are taken to be 1.6 m under it."""
        host, matrix = self._host, self._host.matrix(self.node)
        feet = (
            matrix[3] - (0, STANDING_HEAD * self._is_a_head(), 0)
            if self._feet is None
            else placed(self._feet, matrix)
        )
        self.node.set_pos(host.root, self.node.get_pos(host.root) + tuple(host.axes.from_core(point - feet)))

    def _size(self, feet: Vector) -> tuple[float, float]:
        """Its head is at the camera that it carries, or else near the top of its model."""
        host, head = self._host, STANDING_HEAD
        if isinstance(self._pivot, NodePath) and not self._pivot.is_empty():
            head = host.matrix(self._pivot)[3, 1] - feet[1]
        elif self._outline is not None:
            transform = self.node.get_transform(host.root)
            if self._measured[0] != (pose := (*transform.get_scale(), *transform.get_hpr().yz)):
                self._measured = pose, *self._measure(self._outline, host.matrix(self.node)[:3])
            head = (self._origin_height + self._measured[1] - feet[1]) * _HEAD_SHARE
        else:
            for eye in (eye for eye in host.eyes[:1] if self.node.is_ancestor_of(eye)):
                x, y, z = (host.matrix(eye)[3] - feet).tolist()
                head = y if math.hypot(x, z) < _EYE_REACH and _FLAT < y <= HIGHEST_EYE else head
        return min(max(head, 0.01), TALLEST), self._measured[2]

    @staticmethod
    def _measure(points: Floats, axes: Floats) -> tuple[float, float]:
        """How far it reaches above its origin, and its radius. Arms that are held out count for little."""
        edges = np.ptp(points, axis=0)[:, None] * axes
        lengths = np.linalg.norm(edges, axis=1)
        narrow, wide = sorted(np.delete(lengths, np.abs(edges[:, 1]).argmax()).tolist())
        return float((points @ axes)[:, 1].max()), min(max(narrow, wide / 3) / 2, _WIDEST_MEASURED)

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
        origin, self._origin_height = matrix[3], float(matrix[3, 1])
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
