"""Putting guard3d into a game that players install, with its kernels compiled and without numba.

| File          | Job                                                         |
|---------------|-------------------------------------------------------------|
| imports.py    | Which modules a game needs                                  |
| bundle.py     | The kernels and data files, and a whole copy of the package |
| hooks/        | For PyInstaller                                             |
| build_apps.py | For Panda3D's `build_apps`                                  |
"""

from pathlib import Path


def hook_folders() -> list[str]:
    """PyInstaller finds this by an entry point."""
    return [str(Path(__file__).with_name("hooks"))]
