"""Something for guards to sense: the player, as a rule."""

from typing import Any

from guard3d.arrays import Array, Floats
from guard3d.checks import as_flag, as_number, as_point
from guard3d.sense.hearing import LOUDEST
from guard3d.sense.targets import TargetRecord
from guard3d.world.handles import Handle

FASTEST = 100.0  # metres a second


class Target(Handle):
    """You move it; guards know of it only what they see and hear."""

    __slots__ = ()

    @property
    def _rows(self) -> Array[TargetRecord]:
        return self._world._simulation.targets.rows

    @property
    def position(self) -> Floats:
        """Its feet. This is a copy: assign a whole point to move it."""
        return self._rows["position"][self.index].copy()

    @position.setter
    def position(self, point: Any) -> None:
        self._rows["position"][self.index] = as_point(point, "position")

    @property
    def crouching(self) -> bool:
        return bool(self._rows["crouching"][self.index])

    @crouching.setter
    def crouching(self, crouching: bool) -> None:
        self._rows["crouching"][self.index] = as_flag(crouching, "crouching")

    @property
    def hidden(self) -> bool:
        """While true, as in a locker or a cutscene, no guard sees it. Its noises are still heard."""
        return bool(self._rows["hidden"][self.index])

    @hidden.setter
    def hidden(self, hidden: bool) -> None:
        self._rows["hidden"][self.index] = as_flag(hidden, "hidden")

    @property
    def top_speed(self) -> float:
        """How fast searching guards take it to be, in m/s."""
        return float(self._rows["top_speed"][self.index])

    @top_speed.setter
    def top_speed(self, speed: float) -> None:
        self._rows["top_speed"][self.index] = as_number(speed, "top_speed", 0, FASTEST)

    def make_noise(self, loudness: float = 1.0) -> None:
        """Heard in the next tick. Sprinting is 1, walking 0.4 and crouching 0.1."""
        loudness = as_number(loudness, "loudness", 0, LOUDEST)
        x, y, z = self._rows["position"][self.index].tolist()
        self._world._simulation.sounds.add_noise((x, y, z), loudness, self.index, self._world.time)

    def remove(self) -> None:
        self._world.remove_target(self)
