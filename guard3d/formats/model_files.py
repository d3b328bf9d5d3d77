"""Model files as triangles. Assimp reads a copy of the file, from which all but geometry has been cut."""

import marshal
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from guard3d.arrays import Floats
from guard3d.checks import as_choice, as_number
from guard3d.errors import Guard3DError
from guard3d.formats import assimp_worker
from guard3d.formats.fbx_collada import check_collada, check_fbx
from guard3d.formats.files import FilePath, as_path, check_file, mapped, reading
from guard3d.formats.gltf import copy_gltf_geometry
from guard3d.formats.obj import copy_obj_geometry
from guard3d.formats.stl_ply import check_ply, check_stl
from guard3d.geometry.mesh import TriangleMesh, as_mesh, check_triangle_count, join

MODEL_SUFFIXES = (".obj", ".glb", ".gltf", ".fbx", ".dae", ".stl", ".ply")
MAX_MODEL_BYTES = 500_000_000

_CHECKS = {".stl": check_stl, ".ply": check_ply, ".fbx": check_fbx, ".dae": check_collada}
_TO_Y_UP = {"y": np.eye(3), "z": np.array([(1.0, 0, 0), (0, 0, 1), (0, -1, 0)])}


def read_model(path: FilePath, scale: float = 1.0, up: str = "y") -> TriangleMesh:
    """Every triangle that a model shows, times `scale`, and turned so that its `up` axis becomes y."""
    path = as_path(path)
    with reading(path, "model file"), TemporaryDirectory(prefix="guard3d-") as folder:
        scale, turn = as_number(scale, "scale", 1e-6, 1e6), _TO_Y_UP[as_choice(up, "up", _TO_Y_UP)]
        check_file(path, MAX_MODEL_BYTES)
        vertices, triangles = _read(path, Path(folder))
        if not len(triangles):
            raise Guard3DError("the model has no triangles")
        if not np.isfinite(vertices).all():
            raise Guard3DError("the model has a vertex or transform that is not a finite number")
        return as_mesh(vertices @ (turn.T * scale), triangles)


def _read(path: Path, folder: Path) -> TriangleMesh:
    suffix = path.suffix.lower()
    if suffix not in MODEL_SUFFIXES:
        raise Guard3DError(f"cannot read {suffix or 'such'} files; export as {', '.join(MODEL_SUFFIXES)}")
    copy = folder / f"model{suffix.replace('glb', 'gltf')}"  # Assimp stumbles on accents in names on Windows
    if suffix == ".obj":
        origin = copy_obj_geometry(path, copy)
        vertices, triangles = _flatten(*_run_assimp(copy))
        return TriangleMesh(vertices + origin, triangles)
    if suffix in (".glb", ".gltf"):
        declared = copy_gltf_geometry(path, copy)
        mesh = _flatten(*_run_assimp(copy)) if declared else join([])
        if len(mesh.triangles) != declared:
            raise Guard3DError(
                f"the file is damaged: only {len(mesh.triangles):,} of {declared:,} triangles are whole"
            )
        return mesh
    with mapped(path) as data:
        _CHECKS[suffix](data)
    shutil.copyfile(path, copy)
    return _flatten(*_run_assimp(copy))


def _run_assimp(model: Path) -> Any:
    result = model.with_name("result")
    if getattr(sys, "frozen", False):  # a packaged game has no interpreter to start
        assimp_worker.convert(str(model), str(result))
    else:
        package: Any = find_spec("assimp_py")
        packages = str(Path(package.origin).parents[1])
        command = [sys.executable, "-I", "-S", assimp_worker.__file__, packages, model.name, result.name]
        seconds = 10 + sum(file.stat().st_size for file in model.parent.iterdir()) / 1e6
        try:
            subprocess.run(
                command, cwd=model.parent, input=b"", capture_output=True, timeout=seconds, check=True
            )
        except subprocess.SubprocessError:
            raise Guard3DError("the file is damaged, and its reader gave up; export it again") from None
    found = marshal.loads(result.read_bytes())
    if isinstance(found, str):
        if "triangulated" in found:
            raise Guard3DError(
                "the model has loose edges or points; delete them, or export it as .glb or .obj"
            )
        cause = found.split("': ", 1)[-1].replace(model.name, "it")
        if not cause.strip():
            return [], []
        raise Guard3DError(f"the file is damaged or of another format ({ascii(cause)[1:-1][:200]})")
    return found


def _flatten(meshes: list[tuple[bytes, bytes]], nodes: list[tuple[int, Any, list[int]]]) -> TriangleMesh:
    """One mesh, with each node's meshes where the node puts them."""
    shapes = [
        TriangleMesh(
            np.frombuffer(vertices, "f4").reshape(-1, 3), np.frombuffer(indices, "i4").reshape(-1, 3)
        )
        for vertices, indices in meshes
    ]
    check_triangle_count(sum(len(shapes[index].triangles) for *_, shown in nodes for index in shown))
    for vertices, triangles in shapes:
        if triangles.size and not 0 <= triangles.min() <= triangles.max() < len(vertices):
            raise Guard3DError("the file is damaged: a face uses a vertex that is not there")
    matrices: list[Floats] = []
    placed = []
    with np.errstate(all="ignore"):  # what is not finite is refused afterwards
        for parent, matrix, shown in nodes:
            matrices.append(matrices[parent] @ matrix if matrices else np.array(matrix))
            placed += [_placed(shapes[index], matrices[-1]) for index in shown]
    return join(placed)


def _placed(mesh: TriangleMesh, matrix: Floats) -> TriangleMesh:
    is_mirrored = np.linalg.det(matrix[:3, :3]) < 0  # which would turn its faces inside out
    triangles = mesh.triangles[:, ::-1] if is_mirrored else mesh.triangles
    return TriangleMesh(mesh.vertices @ matrix[:3, :3].T + matrix[:3, 3], triangles)
