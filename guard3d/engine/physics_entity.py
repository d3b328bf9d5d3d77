"""Ursina 8's `PhysicsEntity`, which is no node: it holds a rigid body, and that holds an Entity."""

from typing import Any

from panda3d.core import NodePath


class PhysicsNode(NodePath):
    """The rigid body, disabled and destroyed along with its `PhysicsEntity`."""

    def __init__(self, physics_entity: Any) -> None:
        super().__init__(physics_entity.rb)
        self.physics_entity = physics_entity

    @property
    def model(self) -> Any:
        return self.physics_entity.model

    def is_empty(self) -> bool:
        return self.physics_entity.rb.is_empty()

    def is_stashed(self) -> bool:
        return super().is_stashed() or self.physics_entity.entity.is_stashed()

    def is_hidden(self) -> bool:
        return self.physics_entity.entity.is_hidden()


def node_of(value: Any) -> Any:
    """A node for a `PhysicsEntity`, and anything else as it is. Importing its module would start physics."""
    is_one = not isinstance(value, NodePath) and isinstance(getattr(value, "rb", None), NodePath)
    return PhysicsNode(value) if is_one else value


def entity_of(node: NodePath | None) -> Any:
    """The game's own object."""
    return node.physics_entity if isinstance(node, PhysicsNode) else node
