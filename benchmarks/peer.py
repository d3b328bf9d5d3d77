"""Real Recast, Detour and DetourCrowd, to time against and to check against.

Needs g++ and the libraries' headers: on Debian, `apt-get install g++ librecast-dev`.
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import weakref
from dataclasses import astuple
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from guard3d.kernels.cache import cache_folder
from guard3d.navigation.settings import BakeSettings

SOURCE = Path(__file__).with_suffix(".cpp")


def peer_missing() -> str | None:
    """Why the peer cannot be built here, if it cannot."""
    if shutil.which("g++") and Path("/usr/include/recastnavigation/Recast.h").exists():
        return None
    return "needs g++ and Debian's librecast-dev"


@cache
def _library() -> ctypes.CDLL:
    built = cache_folder() / f"peer-{hashlib.sha256(SOURCE.read_bytes()).hexdigest()[:16]}.so"
    if not built.exists():
        built.parent.mkdir(parents=True, exist_ok=True)
        partial = built.with_suffix(f".{os.getpid()}")  # parallel tests may build it at once
        links = ["-lRecast", "-lDetour", "-lDetourCrowd"]
        subprocess.run(["g++", "-O2", "-shared", "-fPIC", SOURCE, "-o", partial, *links], check=True)
        partial.replace(built)
    library = ctypes.CDLL(str(built))
    library.bake.restype = ctypes.c_void_p
    return library


def _singles(values: Any) -> np.ndarray:
    return np.array(values, np.float32, order="C")


class Recast:
    """A level baked by Recast. Keywords are `BakeSettings` fields."""

    def __init__(self, vertices: Any, triangles: Any, **settings: float) -> None:
        vertices, triangles = _singles(vertices), np.ascontiguousarray(triangles, np.int32)
        numbers = _singles(astuple(BakeSettings(**settings)))
        baked = _library().bake(
            vertices.ctypes, len(vertices), triangles.ctypes, len(triangles), numbers.ctypes
        )
        if not baked:
            raise RuntimeError("the level is too large for one Recast tile, or has no floor")
        self._peer = ctypes.c_void_p(baked)
        weakref.finalize(self, _library().release, self._peer)

    def polygons(self) -> np.ndarray:
        """Corners, (n, 6, 3)."""
        corners = np.empty((_library().polygon_count(self._peer), 6, 3), np.float32)
        _library().polygons(self._peer, corners.ctypes)
        return corners

    def random_points(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Points spread evenly over the floor."""
        polygons = self.polygons()
        triangles = np.vstack([polygons[:, [0, corner, corner + 1]] for corner in (1, 2, 3, 4)])
        first, second, third = triangles.transpose(1, 0, 2)
        areas = np.abs(np.cross(second - first, third - first)[:, 1], dtype=float)
        picked = triangles[rng.choice(len(triangles), count, p=areas / areas.sum())]
        return self.snap(np.einsum("nc,ncd->nd", rng.dirichlet(np.ones(3), count), picked))

    def snap(self, points: Any) -> np.ndarray:
        snapped = _singles(points)
        _library().snap(self._peer, snapped.ctypes, len(snapped))
        return snapped

    def path_lengths(self, starts: Any, goals: Any) -> np.ndarray:
        """Ground-plan lengths; -1 where Detour finds no complete path."""
        starts, goals, lengths = _singles(starts), _singles(goals), np.empty(len(starts), np.float32)
        _library().path_lengths(self._peer, starts.ctypes, goals.ctypes, len(starts), lengths.ctypes)
        return lengths

    def start_crowd(self, routes: Any, speed: float = 2.0, avoid: bool = True) -> None:
        """One agent for each two-point route, (n, 2, 3)."""
        self._routes = _singles(routes)
        self._heading = np.ones(len(routes), np.int32)
        self.positions = self._routes[:, 0].copy()
        _library().start_crowd(self._peer, self._routes.ctypes, len(routes), ctypes.c_float(speed), avoid)

    def run_crowd(self, steps: int, dt: float = 1 / 60) -> int:
        """Returns the number of waypoints reached."""
        crowd = self._routes.ctypes, self._heading.ctypes, len(self._routes)
        return _library().run_crowd(self._peer, *crowd, steps, ctypes.c_float(dt), self.positions.ctypes)
