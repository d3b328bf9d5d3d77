"""The size of the agents that a navmesh is baked for, and how finely."""

from dataclasses import dataclass

from guard3d.settings import Settings, number


@dataclass(frozen=True)
class BakeSettings(Settings):
    """Recast's settings under Recast's names, all in metres and degrees."""

    cell_size: float = number(0.15, "m", 0.01, 10, "Walls are found to a sixth of this, or better.")
    cell_height: float = number(0.1, "m", 0.01, 10, "Heights within 1% of this count as equal.")
    agent_radius: float = number(0.3, "m", 0, 10, "How far guards keep from walls, ledges and one another.")
    agent_height: float = number(1.8, "m", 0.1, 100, "The lowest ceiling that a guard walks under.")
    max_climb: float = number(0.4, "m", 0, 10, "The highest step that a guard walks up or down.")
    max_slope: float = number(45, "degrees", 0, 85, "The steepest floor that a guard walks on.")
