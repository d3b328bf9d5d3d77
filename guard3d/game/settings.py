"""What a scene can tune about its player and its heist."""

from dataclasses import dataclass

from guard3d.settings import Settings, flag, number


@dataclass(frozen=True, kw_only=True)
class PlayerConfig(Settings):
    """The player's speeds, health and throw."""

    walk_speed: float = number(2.5, "m/s", 0, 100, "Speed when walking.")
    sprint_speed: float = number(5.5, "m/s", 0, 100, "Speed when sprinting.")
    crouch_speed: float = number(1.4, "m/s", 0, 100, "Speed when crouching.")
    health: float = number(100, "points", 1, 1e6, "Health at the start. At 0 the level restarts.")
    damage: float = number(20, "points", 0, 1e6, "What each blow from a guard takes away.")
    throw_range: float = number(12, "m", 0, 1000, "How far the player can throw a noise.")
    throw_loudness: float = number(1.5, "", 0, 100, "How loud it lands. A sprint is 1.")
    takedowns: bool = flag(False, "Whether the player can knock out a guard that has not noticed.")


@dataclass(frozen=True, kw_only=True)
class HeistRules(Settings):
    """How a heist's alert meter moves, and how shards are picked up."""

    alert_fill_time: float = number(
        0.8, "s", 0.001, 3600, "Time in sight that takes the meter from 0 to 100."
    )
    alert_drain_time: float = number(5, "s", 0.001, 3600, "Time unseen that takes it from 100 to 0.")
    pickup_radius: float = number(0.8, "m", 0.01, 1000, "How near the player must come to take a shard.")
