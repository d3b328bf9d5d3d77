"""What the player asks for in one tick, whether a person or a script is asking."""

import math
from dataclasses import dataclass
from reprlib import repr as brief

from guard3d.arrays import Vector
from guard3d.checks import as_flag, as_number, as_point
from guard3d.errors import Guard3DError


@dataclass(frozen=True)
class Controls:
    move: tuple[float, float] = (0.0, 0.0)  # (x, z) in world axes; 1 or longer is full speed
    sprint: bool = False
    crouch: bool = False  # wins over sprint
    throw: Vector | None = None  # throw a noise toward this point
    use: bool = False  # the ladder, locker, disguise, door or lamp that is within reach
    grab: bool = False  # knock out a guard and drag it, or let go; in a scene that has takedowns

    def __post_init__(self) -> None:
        try:
            x, z = self.move
        except (TypeError, ValueError):
            raise Guard3DError(f"move must be two numbers (x, z), not {brief(self.move)}") from None
        object.__setattr__(self, "move", (as_number(x, "move"), as_number(z, "move")))
        for name in ("sprint", "crouch", "use", "grab"):
            object.__setattr__(self, name, as_flag(getattr(self, name), name))
        if self.throw is not None:
            object.__setattr__(self, "throw", as_point(self.throw, "throw"))

    @property
    def direction(self) -> tuple[float, float]:
        """`move`, no longer than 1: a diagonal is no faster than a straight."""
        x, z = self.move
        length = max(math.hypot(x, z), 1.0)
        return x / length, z / length


STAND = Controls()
