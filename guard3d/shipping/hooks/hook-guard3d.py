"""PyInstaller runs this for any program that imports guard3d.

Panda3D, Ursina and ImGui have no hooks of their own, so their files are gathered here too.
"""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from PyInstaller.config import CONF
from PyInstaller.utils import hooks

from guard3d.kernels.target import generic_target
from guard3d.shipping.bundle import copy_files, data_files
from guard3d.shipping.imports import NEVER, PACKAGE, modules_of, needed_by

_OURS = modules_of(PACKAGE)

# Panda3D looks beside the first for its settings, and for the rest: windows, sound, and readers of files.
_PANDA3D_PLUGINS = "p3dtool pandagl p3headlessgl p3openal_audio p3ffmpeg pandaegg p3ptloader p3assimp"
_GLFW = ["libglfw*", "glfw*.dll"]  # ImGui warns at each launch without it

# No import of one of our modules by another is followed: `hook` adds those that the game needs.
excludedimports = [*_OURS, *NEVER]


def hook(api: Any) -> None:
    found = {node.identifier: node for node in api.module_graph.iter_graph()}
    game = [Path(node.filename) for name, node in found.items() if node.filename and name not in _OURS]
    game = [file for file in game if file.suffix in (".py", ".pyw")]
    needed = needed_by(game, also=found.keys() & _OURS.keys())
    api.add_imports(*sorted(needed & _OURS.keys()), *["llvmlite.binding"] * generic_target().needs_llvm)

    folder = Path(CONF["workpath"], "guard3d")  # since PyInstaller cannot give a file another name
    copy_files(files := data_files(needed), folder)
    api.add_datas([(str(folder / path), str(Path("guard3d", path).parent)) for path in files])

    packages = {name.partition(".")[0] for name in (*needed, *found)}
    if "direct" in packages or "ursina" in packages:
        plugins = [f"lib{name}.*" for name in _PANDA3D_PLUGINS.split()]
        api.add_binaries(hooks.collect_dynamic_libs("panda3d", search_patterns=plugins))
        api.add_datas(hooks.collect_data_files("panda3d", includes=["etc", "models"]))
        if find_spec("gltf"):  # which Panda3D finds by an entry point
            api.add_imports("gltf")
            api.add_datas(hooks.copy_metadata("panda3d-gltf"))
    if "ursina" in packages:
        api.add_datas(hooks.collect_data_files("ursina"))
    if "imgui_bundle" in packages:
        api.add_datas(hooks.collect_data_files("imgui_bundle", includes=["assets/fonts"]))
        api.add_binaries(hooks.collect_dynamic_libs("imgui_bundle", search_patterns=_GLFW))
