"""Security cameras: a guard's eyes and awareness on a mount that pans, and a radio."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from guard3d.act.panning import Mount, aim
from guard3d.arrays import Floats, RecordList, Vector
from guard3d.body import Body
from guard3d.checks import as_flag, as_instance, as_point
from guard3d.config import Config, GuardConfig, config_row
from guard3d.decide.brain import Brain
from guard3d.decide.brains import CAMERA
from guard3d.decide.tables import Tables
from guard3d.level.level import Level
from guard3d.mind import Mind
from guard3d.sense.senses import Senses
from guard3d.sense.sensor import as_gazes
from guard3d.settings import Settings, number
from guard3d.world.watcher import Watcher, expose_settings

MAX_CAMERAS = 10_000
USUAL_FACING = (1.0, -0.5, 0.0)


@dataclass(frozen=True, kw_only=True)
class CameraConfig(Settings):
    """A camera's senses and timers. Each field is also a live attribute of the camera."""

    pan: float = number(0, "degrees", 0, 360, "The arc that it turns through, from one end to the other.")
    pan_time: float = number(8, "s", 0.1, 3600, "How long it takes to pan there and back.", 30)
    sight_range: float = GuardConfig.field_like("sight_range", help="How far it sees, to a target's feet.")
    field_of_view: float = GuardConfig.field_like("field_of_view")
    vertical_field_of_view: float = GuardConfig.field_like("vertical_field_of_view")
    night_vision: float = GuardConfig.field_like("night_vision")
    notice_time: float = GuardConfig.field_like("notice_time")
    wary_time: float = GuardConfig.field_like("wary_time")
    give_up_time: float = GuardConfig.field_like(
        "give_up_time", help="How long it watches where it last saw someone."
    )
    shout_range: float = GuardConfig.field_like(
        "shout_range", help="How far off guards get its call, walls or no."
    )
    turn_speed: float = GuardConfig.field_like("turn_speed", help="How fast it turns to follow a target.")

    def row(self) -> tuple[float, ...]:
        """The fields of its `Config` record."""
        shared = {name: value for name, value in vars(self).items() if not name.startswith("pan")}
        return config_row(
            GuardConfig(**shared, hearing_range=0, touch_range=0, attack_range=0), eye_height=0.0
        )


class CameraProfile(NamedTuple):
    """A camera as it was described."""

    name: str
    config: CameraConfig
    position: Vector
    facing: Vector
    team: str
    brain: Brain = CAMERA


class Cameras:
    """Every camera's data, as rows that line up."""

    def __init__(self, level: Level, tick_rate: float) -> None:
        self.tables, self.senses = Tables(tick_rate, down="off"), Senses(level, tick_rate)
        self.profiles: list[CameraProfile] = []
        self.minds, self.configs, self.mounts = RecordList(Mind), RecordList(Config), RecordList(Mount)
        self._bodies = RecordList(Body)

    @property
    def bodies(self) -> Any:
        return self._bodies.rows

    def add(self, profile: CameraProfile, new_id: int, team: int, is_on: bool) -> None:
        self.profiles.append(profile)
        for records in self._records():
            records.append(1)
        self.minds.rows["id"][-1], self.minds.rows["team"][-1] = new_id, team
        self.tables.start_afresh(self.minds.rows, len(self.profiles) - 1, CAMERA, not is_on)
        self.describe(len(self.profiles) - 1)

    def remove(self, index: int) -> None:
        del self.profiles[index]
        for records in self._records():
            records.remove(index)

    def describe(self, index: int, **changes: Any) -> None:
        """Change a camera's profile, and its rows to match."""
        self.profiles[index] = profile = self.profiles[index]._replace(**changes)
        mount, body = self.mounts.rows.view(np.recarray)[index], self.bodies.view(np.recarray)[index]
        self.configs.rows[index] = profile.config.row()
        mount.facing, body.position = as_gazes(np.array([profile.facing]))[0], profile.position
        mount.pan, mount.pan_time = profile.config.pan, profile.config.pan_time
        mount.angle = min(max(mount.angle, -mount.pan / 2), mount.pan / 2)
        aim(mount, body)

    def restart(self) -> None:
        self.mounts.rows[:] = np.zeros(1, Mount.dtype)
        for index in range(len(self.profiles)):
            self.tables.start_afresh(self.minds.rows, index, CAMERA, bool(self.minds.rows["is_down"][index]))
            self.describe(index)

    def _records(self) -> tuple[RecordList[Any], ...]:
        return self.minds, self.configs, self.mounts, self._bodies


def as_camera_facing(value: Any) -> Vector:
    facing = as_point(value, "facing")
    as_gazes(np.array([facing]))
    return facing


class Camera(Watcher):
    """Its states are "scan", "suspicious", "alarm" and "off". In an alarm it calls the guards near it."""

    __slots__ = ()

    @property
    def _rows(self) -> Cameras:
        return self._world._simulation.cameras

    @property
    def config(self) -> Any:
        return self._rows.profiles[self.index].config

    @config.setter
    def config(self, config: CameraConfig) -> None:
        self._rows.describe(self.index, config=as_instance(config, "config", CameraConfig))

    @property
    def position(self) -> Floats:
        """Its lens."""
        return self._body["position"].copy()

    @position.setter
    def position(self, point: Any) -> None:
        self._rows.describe(self.index, position=as_point(point, "position"))

    @property
    def facing(self) -> Floats:
        """The middle of its pan, as it was given. `gaze` is where it points now."""
        return np.array(self._rows.profiles[self.index].facing)

    @facing.setter
    def facing(self, direction: Any) -> None:
        self._rows.describe(self.index, facing=as_camera_facing(direction))

    @property
    def on(self) -> bool:
        """While off it senses nothing. Switched on again, it knows nothing."""
        return not self._mind["is_down"]

    @on.setter
    def on(self, on: bool) -> None:
        if as_flag(on, "on") != self.on:
            self._set_down(not on, "switched_on" if on else "switched_off")

    def remove(self) -> None:
        self._world.remove_camera(self)


expose_settings(Camera, CameraConfig)
