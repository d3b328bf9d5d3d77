"""The files that guard3d needs in a shipped game."""

import shutil
from collections.abc import Collection
from importlib import import_module
from pathlib import Path

from guard3d.errors import Guard3DError
from guard3d.kernels import cache
from guard3d.kernels.kernel import KERNELS
from guard3d.kernels.precompile import MODULES, fill_cache
from guard3d.kernels.target import generic_target
from guard3d.shipping.imports import PACKAGE, modules_of

_KERNELS = cache.SHIPPED.relative_to(PACKAGE).as_posix()


def data_files(modules: Collection[str], platform: str | None = None) -> dict[str, Path]:
    """For each path in the package, the file to put there. Kernels that the cache lacks are compiled."""
    target = generic_target(platform)
    fill_cache(cache.cache_folder(), target)
    for name in MODULES:
        if name in modules:
            import_module(name)
    kernels = [kernel for kernel in KERNELS if kernel.function.__module__ in modules]
    files = {f"{_KERNELS}/{each.name}": each.file(target) for each in kernels}
    for folder in {file.parent for name, file in modules_of(PACKAGE).items() if name in modules}:
        files |= _files_in(folder, PACKAGE, "*.glsl")
    if "guard3d.scene.scene" in modules:
        for name in "scenes", "models":  # in a checkout, these are beside the package
            root = PACKAGE if (PACKAGE / name).is_dir() else PACKAGE.parent
            files |= _files_in(root / name, root, "*.*")
    return files


def copy_package(folder: Path, platform: str | None = None, modules: Collection[str] | None = None) -> Path:
    """Make `folder/guard3d`, in place of any that is there, with those modules or else all. Returns that."""
    place, sources = folder.absolute() / "guard3d", modules_of(PACKAGE)
    if place.resolve() == PACKAGE.resolve():
        raise Guard3DError(f"{place} is the guard3d that is running: give the folder of a built game")
    if not folder.is_dir():
        raise Guard3DError(f"there is no folder {folder}: build the game first")
    if place.exists() and not (place / "kernels").is_dir():
        raise Guard3DError(f"{place} is in the way, and is not a copy of guard3d")
    sources = {name: file for name, file in sources.items() if modules is None or name in modules}
    files = {file.relative_to(PACKAGE).as_posix(): file for file in sources.values()}
    files |= data_files(sources, platform)
    try:
        shutil.rmtree(place, ignore_errors=True)
        copy_files(files, place)
    except OSError as error:
        raise Guard3DError(f"cannot write {place}: {error.strerror}") from None
    return place


def copy_files(files: dict[str, Path], folder: Path) -> None:
    for path, file in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / path)


def _files_in(folder: Path, root: Path, pattern: str) -> dict[str, Path]:
    return {file.relative_to(root).as_posix(): file for file in folder.glob(pattern) if file.is_file()}
