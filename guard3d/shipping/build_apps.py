"""Panda3D's `build_apps` command, for a game with guard3d in it.

Panda3D's freezer puts modules inside the executable, where they cannot find their own files. So the packages
that have such files are copied beside it instead, as bytecode.
"""

import compileall
import os
import shutil
import sys
import zipfile
from contextlib import suppress
from importlib import metadata
from importlib.util import find_spec
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

from direct.dist.commands import build_apps

from guard3d.errors import Guard3DError
from guard3d.kernels.target import generic_target
from guard3d.shipping.bundle import copy_package
from guard3d.shipping.imports import NEVER, follow, modules_of, needed_by

_BESIDE = ("embreex", "imgui_bundle")
_NOT_NEEDED = ("demos_assets", "demos_cpp", "demos_python")  # of ImGui's
_OLDER_LINUX = "manylinux_2_27_x86_64 manylinux_2_26_x86_64 manylinux_2_24_x86_64 manylinux2014_x86_64"

# What compiled modules import, which no freezer can see.
_HIDDEN = ("numpy._core._exceptions", "numpy._core._dtype_ctypes", "numpy._core.printoptions")
_LINUX_SETTINGS = "_sysconfigdata__linux_x86_64-linux-gnu"  # Panda3D misnames it for a tag with a version
_NEVER_RUN = ("numpy.f2py", "numpy.testing", "pytest", "zstandard.backend_cffi")
_CRASHES_WINE = "_wmi"  # and Python manages without it


class BuildApps(build_apps):
    """Give it to `setup` as `cmdclass={"build_apps": BuildApps}`."""

    command_name = "build_apps"

    def initialize_options(self) -> None:
        super().initialize_options()
        self.platforms = ["manylinux_2_28_x86_64", "win_amd64"]

    def finalize_options(self) -> None:
        users, self.requirements_path = Path(self.requirements_path), os.devnull  # type: ignore[has-type]
        super().finalize_options()
        for platform in self.platforms:
            if generic_target(platform).needs_llvm:
                raise Guard3DError(f"build_apps cannot take guard3d to {platform}: use PyInstaller there")
        self._needed = needed_by(self._game_files())
        self._beside = [name for name in _BESIDE if name in self._needed]
        outside = self._imports_outside()
        self.include_modules.setdefault("*", []).extend([*outside, *_HIDDEN, _LINUX_SETTINGS])
        left_out = ["guard3d", *self._beside, *NEVER, *_NEVER_RUN, _CRASHES_WINE]
        self.exclude_modules.setdefault("*", []).extend(left_out)
        self.requirements_path = self._write_requirements(users, [*outside, *self._beside, "panda3d"])

    def download_wheels(self, platform: str) -> list[str]:
        """pip takes a Linux tag to the letter, and each of our wheels has another."""
        before = os.environ.copy()
        if "linux" in platform:
            os.environ["PIP_PLATFORM"] = _OLDER_LINUX
        try:
            self._wheels: list[str] = super().download_wheels(platform)
        finally:
            os.environ.clear()
            os.environ.update(before)
        return self._wheels

    def build_runtimes(self, platform: str, use_wheels: bool) -> None:
        super().build_runtimes(platform, use_wheels)
        folder = Path(self.build_base, platform)
        copy_package(folder, platform, self._needed)
        for wheel in self._wheels:
            with zipfile.ZipFile(wheel) as files:
                names = [name for name in files.namelist() if name.startswith(tuple(self._beside))]
                files.extractall(folder, names)
        for name in "guard3d", *self._beside:
            for unwanted in _NOT_NEEDED:
                shutil.rmtree(folder / name / unwanted, ignore_errors=True)
            compileall.compile_dir(folder / name, legacy=True, quiet=2, stripdir=str(folder))
            for source in list((folder / name).rglob("*.py")):
                source.unlink()

    def _game_files(self) -> list[Path]:
        scripts = [Path(script).absolute() for script in (self.gui_apps | self.console_apps).values()]
        folders = [os.getcwd(), *(str(script.parent) for script in scripts)]
        finder: Any = ModuleFinder(folders, excludes=["guard3d"])
        for script in scripts:
            finder.run_script(str(script))
        return scripts + [Path(each.__file__) for each in finder.modules.values() if each.__file__]

    def _imports_outside(self) -> list[str]:
        """What the packages beside the executable need inside it."""
        files: dict[str, Path] = {}
        for name in self._beside:
            files |= modules_of(Path(find_spec(name).origin).parent)  # type: ignore[arg-type, union-attr]
        theirs = [name for name in follow(self._needed, files) if _top(name) in sys.stdlib_module_names]
        ours = [name for name in self._needed if _top(name) not in ("guard3d", *self._beside)]
        return sorted(filter(_is_module, {*ours, *theirs}))

    def _write_requirements(self, users: Path, modules: list[str]) -> str:
        """The game's own, and ours at the versions that are installed, which it was tried with."""
        owners = metadata.packages_distributions()
        tops = set(map(_top, modules)) - sys.stdlib_module_names
        names = {owner for top in tops for owner in owners.get(top, ())}
        lines = [f"{name}=={metadata.version(name)}" for name in sorted(names)]
        file = Path(self.build_base, "requirements.txt")
        file.parent.mkdir(parents=True, exist_ok=True)
        if users.exists():
            lines.append(f"-r {users.absolute().as_uri()}")
        file.write_text("\n".join(lines), encoding="utf-8")
        return str(file)


def _top(module: str) -> str:
    return module.partition(".")[0]


def _is_module(name: str) -> bool:
    with suppress(ImportError, ValueError):
        return find_spec(name) is not None
    return False
