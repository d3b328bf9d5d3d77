"""Model files as triangles."""

from os import PathLike

import numpy as np

from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import TriangleMesh, as_mesh, join


def read_model(path: str | PathLike[str], scale: float = 1.0, up: str = "y") -> TriangleMesh:
    import assimp_py

    try:
        scene = assimp_py.import_file(str(path), assimp_py.Process_Triangulate)
    except (RuntimeError, ValueError, OSError) as error:
        raise Guard3DError(f"{path}: {error}") from None
    turn = np.eye(4) if up == "y" else np.array([(1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)])
    meshes, waiting = [], [(scene.root_node, turn * scale)]
    while waiting:
        node, above = waiting.pop()
        matrix = above @ node.transformation
        waiting += [(child, matrix) for child in node.children]
        for index in node.mesh_indices:
            vertices = np.array(scene.meshes[index].vertices).reshape(-1, 3)
            triangles = np.array(scene.meshes[index].indices, np.int32).reshape(-1, 3)
            winding = 1 if np.linalg.det(matrix[:3, :3]) >= 0 else -1
            meshes.append(TriangleMesh(vertices @ matrix[:3, :3].T + matrix[:3, 3], triangles[:, ::winding]))
    return as_mesh(*join(meshes))
