"""Reads a model file of any format."""

import numpy as np

from guard3d.checks import MAX_COORDINATE, as_choice, as_flag, as_number
from guard3d.errors import Guard3DError
from guard3d.formats.collada import read_collada
from guard3d.formats.fbx import read_fbx
from guard3d.formats.files import MAX_MODEL_BYTES, FilePath, as_path, check_file, collector_paused, reading
from guard3d.formats.gltf import read_gltf
from guard3d.formats.model import Model
from guard3d.formats.obj import read_obj
from guard3d.formats.ply import read_ply
from guard3d.formats.scene_graph import place
from guard3d.formats.stl import read_stl
from guard3d.formats.transforms import Y_UP, Z_UP

_READERS = {
    ".obj": read_obj,
    ".glb": read_gltf,
    ".gltf": read_gltf,
    ".fbx": read_fbx,
    ".dae": read_collada,
    ".stl": read_stl,
    ".ply": read_ply,
}
_TURNS = {"y": Y_UP, "z": Z_UP}
MODEL_SUFFIXES = tuple(_READERS)


def read_model(path: FilePath, scale: float = 1.0, up: str = "y", *, for_drawing: bool = True) -> Model:
    """All that a model shows, times `scale`, and turned so that its `up` axis becomes y.

    With `for_drawing` false it is quicker, and has no UVs, vertex colours or textures.
    """
    path = as_path(path)
    # What is not finite is refused at the end.
    with reading(path, "model file"), np.errstate(all="ignore"), collector_paused():
        scale, turn = as_number(scale, "scale", 1e-6, 1e6), _TURNS[as_choice(up, "up", _TURNS)]
        check_file(path, MAX_MODEL_BYTES)
        if (suffix := path.suffix.lower()) not in _READERS:
            raise Guard3DError(f"cannot read {suffix or 'such'} files; export as {', '.join(MODEL_SUFFIXES)}")
        model = place(_READERS[suffix](path, as_flag(for_drawing, "for_drawing")), scale, turn)
        _check_numbers(model)
        return model


def _check_numbers(model: Model) -> None:
    if not (vertices := [surface.mesh.vertices for surface in model.surfaces]):
        raise Guard3DError("the model has no triangles, or they are all hidden")
    points = vertices[0] if len(vertices) == 1 else np.concatenate(vertices)
    reach = np.abs([points.min(), points.max()]).max()
    if not np.isfinite(reach) or not np.isfinite([node.transform for node in model.nodes]).all():
        raise Guard3DError("the model has a vertex or transform that is not a finite number")
    if reach > MAX_COORDINATE:
        raise Guard3DError(f"a vertex is over {MAX_COORDINATE:,.0f} m from the origin; move it, or set scale")
