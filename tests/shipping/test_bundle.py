"""`guard3d bundle` copies the package into a built game."""

import pytest

from guard3d import Guard3DError
from guard3d.kernels.target import native_target
from guard3d.shipping import bundle
from guard3d.shipping.imports import PACKAGE
from tests.windows import run_python

GAME = """
import sys
sys.path.insert(0, ".")
sys.modules["numba"] = None
import guard3d
guard3d.precompile()
try:
    guard3d.load_scene("keep").build_game().step()
except guard3d.Guard3DError as error:
    print(error)
else:
    print(guard3d.__file__)
"""


def test_a_copy_runs_with_no_numba_and_no_cache_and_names_a_damaged_kernel(tmp_path, monkeypatch):
    monkeypatch.setattr(bundle, "generic_target", lambda _: native_target())  # these are compiled already
    place = bundle.copy_package(tmp_path)
    monkeypatch.setenv("GUARD3D_CACHE", str(tmp_path / "cache"))
    assert run_python("-c", GAME, cwd=tmp_path).stdout.strip() == str(place / "__init__.py")
    assert not (tmp_path / "cache").exists()
    next(place.glob("kernels/compiled/guard3d.level.light.*")).write_bytes(b"cut short")
    assert "damaged: install the game again" in run_python("-c", GAME, cwd=tmp_path).stdout


def test_only_an_earlier_copy_is_ever_replaced(tmp_path):
    (tmp_path / "guard3d").mkdir()
    (tmp_path / "guard3d" / "notes.txt").touch()
    for folder, cause in (tmp_path, "in the way"), (PACKAGE.parent, "running"), (tmp_path / "a", "no folder"):
        with pytest.raises(Guard3DError, match=cause):
            bundle.copy_package(folder)
    assert (tmp_path / "guard3d" / "notes.txt").exists()
