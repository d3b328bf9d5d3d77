"""Reads one model with Assimp. It runs as a process of its own, because a damaged file can crash Assimp.

It imports only what it must, so that it starts in a few milliseconds.
"""

import marshal
import os
import sys


def convert(model: str, result: str) -> None:
    """Write the model's (meshes, nodes) to `result`, or else the text of the error.

    A mesh is the bytes of its float32 vertices and uint32 indices. A node is (parent, matrix, meshes), and
    comes after its parent.
    """
    import assimp_py

    found: object
    try:
        scene = assimp_py.import_file(model, assimp_py.Process_Triangulate | assimp_py.Process_GlobalScale)
    except (RuntimeError, ValueError, MemoryError) as error:
        found = str(error)
    else:
        tree = [(-1, scene.root_node)]
        for index, (_, node) in enumerate(tree):
            tree += [(index, child) for child in node.children]
        meshes = [(bytes(mesh.vertices or b""), bytes(mesh.indices or b"")) for mesh in scene.meshes]
        found = meshes, [(parent, node.transformation, node.mesh_indices) for parent, node in tree]
    with open(result, "wb") as file:
        marshal.dump(found, file)


if __name__ == "__main__":
    packages, model, result = sys.argv[1:]
    sys.path.append(packages)
    if sys.platform == "linux":  # a damaged count in a small file must not fill the machine's memory
        import resource

        _, ceiling = resource.getrlimit(resource.RLIMIT_AS)
        room = (1 << 30) + 50 * sum(entry.stat().st_size for entry in os.scandir())
        resource.setrlimit(resource.RLIMIT_AS, (room if ceiling < 0 else min(room, ceiling), ceiling))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    convert(model, result)
