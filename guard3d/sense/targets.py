"""Targets as the senses read them. No other phase of the tick is given these."""

from guard3d.arrays import Float3, Record


class TargetRecord(Record):
    position: Float3
    light: float
    top_speed: float
    crouching: bool
    hidden: bool
