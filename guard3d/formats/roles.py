"""What a node is for, which a designer says with a suffix of its name: "vault-door", "Hedge-Foliage.001"."""

import re

from guard3d.formats.model import Material

MARKERS = ("guard", "camera", "player", "goal", "shard", "zone")  # their triangles only show where they are
REGIONS = ("zone", "area")  # a room's walls may be grouped under one
_IN_SCENES = ("door", "crate", "area", "link", "lamp", "crowd", "clue", "locker", "disguise", "alarm")
ROLES = (*MARKERS, *_IN_SCENES, "glass", "foliage", "colonly", "ignore")

_GODOT_WORDS = {"noimp": "ignore"}
_SUFFIX = re.compile(rf"-({'|'.join([*ROLES, *_GODOT_WORDS])})(?:\.\d+)*\s*$", re.IGNORECASE | re.ASCII)


def split_role(name: str) -> tuple[str, str | None]:
    """The name without its suffix, and the suffix's role: ("Bob.001", "guard") for "Bob-Guard.001"."""
    if not (found := _SUFFIX.search(name)):
        return name, None
    word = found[1].lower()
    return name[: found.start()] + name[found.end(1) :].rstrip(), _GODOT_WORDS.get(word, word)


def inherited_role(name: str, parent_role: str | None) -> str | None:
    """The role of a node that has no suffix of its own."""
    # A nameless child is an exporter's, and holds its parent's mesh.
    return None if parent_role in REGIONS and name else parent_role


def surface_kind(role: str | None, material: Material) -> str:
    """What a surface is to guards. The designer's word outranks the material."""
    if role in MARKERS:
        return "marker"
    if role == "glass" or role == "foliage":
        return role
    return "glass" if material.is_glass and role != "colonly" else "solid"
