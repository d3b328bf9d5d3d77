"""What a scene puts in for its player to use, or to fear."""

from typing import NamedTuple

from guard3d.arrays import Vector


class Disguise(NamedTuple):
    position: Vector
    team: str


class Props(NamedTuple):
    """Each position is on the floor."""

    lockers: tuple[Vector, ...] = ()
    disguises: tuple[Disguise, ...] = ()
    alarm_panels: tuple[Vector, ...] = ()
