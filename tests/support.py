"""What tests in several folders share."""

import pytest

from benchmarks.levels import SHARED
from benchmarks.peer import peer_missing
from guard3d.geometry.shapes import Box

needs_shared = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="needs the levels in ../shared/data")
needs_peer = pytest.mark.skipif(peer_missing() is not None, reason=str(peer_missing()))


def box(x, y, z):
    """A box from its (low, high) range on each axis."""
    return Box(*zip(x, y, z, strict=True))


FLOOR = box((-20, 20), (-0.2, 0), (-20, 20))
