"""The fixed part of a game's level, kept the same as the nodes that it was read from."""

from zlib import crc32

import numpy as np
from panda3d.core import NodePath, PandaNode

from guard3d.engine.host import Host
from guard3d.engine.node_meshes import NodeMesh, read_meshes
from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import TriangleMesh, join, merged
from guard3d.level.level import Level
from guard3d.navigation.settings import BakeSettings

_WATCHED_A_FRAME = 32  # pieces, so that the size of a level does not slow its frames


class LevelNodes:
    """Nodes that are disabled or enabled again leave and rejoin the level. Only `read` finds new ones.

    Otherwise each rebake of a whole scene would take in its bullets, whose removal would cause another.
    """

    def __init__(
        self,
        host: Host,
        tops: dict[str, list[NodePath]],
        left_out: list[NodePath],
        settings: BakeSettings | None,
        level: Level | None = None,
    ) -> None:
        """`tops` holds the nodes of "solid", "glass" and "foliage". A `level` that is given has none."""
        self._host, self._tops = host, tops
        self._left_out: set[PandaNode] = {node.node() for node in (*left_out, *host.eyes)}
        self._next_watched = 0
        self.fixed = [join([])] * len(tops)  # a scene's own solid, glass and foliage, which have no nodes
        self.read()
        self.of_nodes = solid, glass, foliage = self._present()
        if level is None and not len(solid.triangles) + len(glass.triangles):
            raise Guard3DError(
                "level holds no triangles; give it visible models or colliders that are enabled"
            )
        self.stand_on(level or Level(solid, settings, glass, foliage), self.fixed)
        self.is_stale = False
        self.has_floor = True  # not while a menu has disabled the whole level

    def stand_on(self, level: Level, fixed: list[TriangleMesh]) -> None:
        """Take a level that has just been made of the nodes and of these meshes."""
        self.level, self.fixed = level, fixed
        self.meshes = self._with_fixed(self.of_nodes)
        self.identity = crc32(b"".join(mesh.vertices.tobytes() for mesh in self.meshes))  # of the first bake

    def set_fixed(self, fixed: list[TriangleMesh]) -> None:
        self.fixed = fixed
        self.rebake()

    @classmethod
    def without_nodes(cls, host: Host, level: Level) -> "LevelNodes":
        return cls(host, {"solid": [], "glass": [], "foliage": []}, [], None, level)

    @property
    def is_gone(self) -> bool:
        """Whether the game has destroyed the whole level."""
        root = self._host.root
        is_cleared = not any(not node.is_empty() and root.is_ancestor_of(node) for node, _ in self._watched)
        return is_cleared and all(top.is_empty() or top == root for top in self._tops["solid"])

    def read(self) -> None:
        self._pieces: dict[str, list[NodeMesh]] = {material: [] for material in self._tops}
        self._unread = [(material, top) for material, tops in self._tops.items() for top in tops]
        self.is_stale = bool(self._unread)

    def leave_out(self, node: NodePath) -> None:
        """This node moves, so it is no part of the level, even if it was when that was read."""
        if node.node() in self._holders:
            self.is_stale = True
        self._left_out.add(node.node())

    def watch(self) -> None:
        """Look at the next few pieces for one that has been destroyed, disabled or enabled again."""
        first = self._next_watched if self._next_watched < len(self._watched) else 0
        self._next_watched = first + _WATCHED_A_FRAME
        for node, was_held in self._watched[first : self._next_watched]:
            if self._host.holds(node) != was_held:
                self.is_stale = True

    def rebake(self) -> None:
        self.of_nodes = self._present()
        meshes = self._with_fixed(self.of_nodes)
        self.is_stale = self.has_floor = False
        if any(len(mesh.triangles) for mesh in meshes):
            self.bake(meshes)
            self.has_floor = len(self.level.navmesh.mesh.polygons) > 0

    def bake(self, meshes: list[TriangleMesh]) -> None:
        """Make these the level's triangles, unless they already are."""
        if not all(map(_are_the_same, meshes, self.meshes)):
            self.level.replace_triangles(*meshes)
            self.meshes = meshes

    def _with_fixed(self, meshes: list[TriangleMesh]) -> list[TriangleMesh]:
        return list(map(merged, zip(meshes, self.fixed, strict=True)))

    def _present(self) -> list[TriangleMesh]:
        """The solid, glass and foliage that are in the scene now."""
        self._read_new_tops()
        meshes = []
        self._holders: set[PandaNode] = set()  # the nodes at or above a piece
        self._watched = [(top, False) for _, top in self._unread]  # with whether each is in the scene
        special = {top.node() for top in self._tops["glass"] + self._tops["foliage"] if not top.is_empty()}
        for material, pieces in self._pieces.items():
            unwanted = self._left_out | special if material == "solid" else self._left_out
            kept, present = [], []
            for piece in pieces:
                holders = {holder.node() for holder in piece.node.get_ancestors()}
                if holders.isdisjoint(unwanted) and not piece.top.is_empty():
                    kept.append(piece)
                    self._holders |= holders
                    self._watched.append((piece.node, is_held := self._host.holds(piece.node)))
                    present += [piece.mesh] * is_held
            pieces[:] = kept
            meshes.append(join(present))
        return meshes

    def _read_new_tops(self) -> None:
        """A node that is disabled has nothing to read until it is enabled."""
        waiting = [(material, top) for material, top in self._unread if not top.is_empty()]
        for material, pieces in self._pieces.items():
            tops = [top for kind, top in waiting if kind == material and self._host.holds(top)]
            pieces += read_meshes(self._host, tops, self._left_out)
        self._unread = [(material, top) for material, top in waiting if not self._host.holds(top)]


def _are_the_same(a: TriangleMesh, b: TriangleMesh) -> bool:
    return np.array_equal(a.vertices, b.vertices) and np.array_equal(a.triangles, b.triangles)
