"""The fixed part of a game's level, kept the same as the nodes that it was read from."""

from itertools import chain
from zlib import crc32

import numpy as np
from panda3d.core import NodePath, PandaNode

from guard3d.engine.host import Host
from guard3d.engine.shapes import Piece, read_scenery
from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import TriangleMesh, join
from guard3d.level.level import Level
from guard3d.navigation.settings import BakeSettings

_WATCHED_A_FRAME = 32  # pieces, so that the size of a level does not slow its frames


class Scenery:
    def __init__(
        self,
        host: Host,
        solid: list[NodePath],
        glass: list[NodePath],
        foliage: list[NodePath],
        left_out: list[NodePath],
        settings: BakeSettings | None,
    ) -> None:
        self._host = host
        self._solid, self._glass, self._foliage = solid, glass, foliage
        self._left_out: set[PandaNode] = {node.node() for node in (*left_out, *host.eyes)}
        self._holders: set[PandaNode] = set()  # the nodes at or above what was baked
        self._watched: list[tuple[NodePath, bool]] = []  # and whether each was in the scene
        self._next_watched = 0
        self.is_stale = False
        self.meshes = meshes = self._read()  # solid, glass and foliage
        self.identity = crc32(b"".join(mesh.vertices.tobytes() for mesh in meshes))  # whatever happens to it
        if not len(meshes[0].triangles) + len(meshes[1].triangles):
            raise Guard3DError("level holds no triangles; give it models or colliders that are in the scene")
        self.level = Level(meshes[0], settings, *meshes[1:])

    @property
    def is_gone(self) -> bool:
        """Whether the game has destroyed the whole level."""
        return all(node.is_empty() for node in (*self._solid, *self._glass))

    def leave_out(self, node: NodePath) -> None:
        """This node moves, so it is no part of the level, even if it was when that was read."""
        self._left_out.add(node.node())
        self.is_stale |= node.node() in self._holders

    def watch(self) -> None:
        """Look at the next few pieces for one that has been destroyed, disabled or enabled again."""
        first = self._next_watched if self._next_watched < len(self._watched) else 0
        self._next_watched = first + _WATCHED_A_FRAME
        for node, was_held in self._watched[first : self._next_watched]:
            if self._host.holds(node) != was_held:
                self.is_stale = True

    def rebake(self) -> None:
        self.is_stale = False
        self.bake(self._read())

    def bake(self, meshes: list[TriangleMesh]) -> None:
        """Make these the level's triangles, unless they already are."""
        arrays = zip(chain(*meshes), chain(*self.meshes), strict=True)
        if not all(np.array_equal(new, old) for new, old in arrays):
            self.level.replace_triangles(*meshes)
            self.meshes = meshes

    def _read(self) -> list[TriangleMesh]:
        special = {node.node() for node in (*self._glass, *self._foliage) if not node.is_empty()}
        groups = [
            read_scenery(self._host, self._solid, self._left_out | special),
            read_scenery(self._host, self._glass, self._left_out),
            read_scenery(self._host, self._foliage, self._left_out),
        ]
        self._remember([piece for pieces in groups for piece in pieces])
        return [join(piece.mesh for piece in pieces) for pieces in groups]

    def _remember(self, pieces: list[Piece]) -> None:
        known = (*self._solid, *self._glass, *self._foliage, *(node for node, _ in self._watched))
        absent = {n.get_key(): n for n in known if not n.is_empty() and n.is_stashed()}
        self._watched = [(piece.node, True) for piece in pieces] + [(n, False) for n in absent.values()]
        self._holders = {holder.node() for piece in pieces for holder in piece.node.get_ancestors()}
