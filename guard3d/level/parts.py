"""The parts of a level that can change, each declared once. contents.py says which block sight or walking."""

from guard3d.arrays import Vector
from guard3d.geometry.mesh import TriangleMesh
from guard3d.level.part import BoxPart, Part, mesh
from guard3d.navigation.layout import LINK_KINDS, MAX_COST, MIN_COST
from guard3d.settings import REQUIRED, choice, flag, number, point, text, words

MATERIALS = ("solid", "glass", "foliage")
_NAME = "What the inspector and the scene's other tables call it."


class Obstacle(BoxPart, noun="box", plural="obstacles"):
    """A box that can be moved and removed."""

    material: str = choice("solid", MATERIALS, "Glass blocks only walking, and foliage only sight.")
    name: str | None = text(_NAME)


class Door(BoxPart, noun="door"):
    """While closed it blocks sight and walking. Its box should fill the doorway."""

    is_open: bool = flag(False, "Whether it stands open.", key="open", is_switch=True)
    locked: bool = flag(False, "Guards and the player open it unless it is locked.", is_switch=True)
    name: str | None = text(_NAME)
    swing_time: float = number(0.6, "s", 0, 60, "How long a guard waits for it to open.", 3)
    normally_open: bool = flag(
        None, "How guards expect to find it: as it was added.", if_none=lambda door: door.is_open
    )

    def open(self) -> None:
        """Open it, locked or not: a lock stops guards and the player, not the game's own code."""
        self.is_open = True

    def close(self) -> None:
        self.is_open = False


class CostArea(BoxPart, noun="area"):
    """Floor that guards avoid or prefer."""

    cost: float = number(
        REQUIRED, "", MIN_COST, MAX_COST, "What a metre counts as when routes are compared.", 10
    )


class Lamp(Part, noun="lamp"):
    """A point of light that guards go by. It casts shadows where sight is blocked."""

    position: Vector = point("Where it hangs.")
    radius: float = number(8, "m", 0, 10_000, "Where its light has faded to nothing.", 30)
    brightness: float = number(1, "", 0, 100, "The light beside it. 1 is full light.", 3)
    on: bool = flag(True, "Whether it shines.", is_switch=True)
    name: str | None = text(_NAME)
    normally_on: bool = flag(
        None, "Whether guards notice when it is out: if it was added on.", if_none=lambda lamp: lamp.on
    )


class Zone(BoxPart, noun="zone"):
    """A restricted area. Whoever stands in it is hostile, unless their team is allowed there."""

    allowed: tuple[str, ...] = words(("guards",), "The teams that may be there.")
    name: str | None = text(_NAME)


class OffMeshLink(Part, noun="link"):
    """A ladder, drop or jump between two places on the floor."""

    start: Vector = point("One end: the top, for a drop.")
    end: Vector = point("The other end.")
    kind: str = choice("ladder", LINK_KINDS, "How it is crossed.")
    one_way: bool = flag(
        None,
        "Whether it leads only from start to end. A drop does.",
        if_none=lambda link: link.kind == "drop",
    )
    cost: float = number(1, "", MIN_COST, MAX_COST, "What a metre counts as when routes are compared.", 10)


class AddedMesh(Part, noun="mesh", plural="meshes", table="triangles"):
    """More of the level, such as a wing that is streamed in. Only the floor under it is rebaked."""

    mesh: TriangleMesh = mesh("Counter-clockwise seen from outside.")
    material: str = choice("solid", MATERIALS, "Glass blocks only walking, and foliage only sight.")
