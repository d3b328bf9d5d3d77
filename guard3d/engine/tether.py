"""Bodies, cameras and clues, which the game may move by their nodes or by their handles."""

from collections.abc import Callable
from typing import Any

from panda3d.core import NodePath

from guard3d.engine.host import Host


class Tether:
    """Keeps a node and a `position` together, whichever is moved. If both are, the node counts."""

    def __init__(self, host: Host, node: NodePath, place_of_node: Callable[[], Any]) -> None:
        self._host, self._node, self._place_of_node = host, node, place_of_node
        self._seen_at: Any = None
        self._position: Any = None

    def tie(self, core: Any, place_of_node: Any = None) -> None:
        """Take both as they are now. If the node is at another place, it will be brought over."""
        self.take_node_as_it_is()
        self._position = (core.position if place_of_node is None else place_of_node).tolist()

    def take_node_as_it_is(self) -> None:
        self._seen_at = self._node.get_transform(self._host.root)

    def has_node_moved(self) -> bool:
        return self._seen_at is None or self._node.get_transform(self._host.root) != self._seen_at

    def pull(self, core: Any) -> None:
        node, root = self._node, self._host.root
        if self.has_node_moved():
            core.position = self._place_of_node()
        elif (position := core.position).tolist() != self._position:
            node.set_pos(
                root, node.get_pos(root) + tuple(self._host.axes.from_core(position - self._position))
            )
        else:
            return
        self.tie(core)
