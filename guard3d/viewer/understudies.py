"""A recorded moment, dressed as the game, world and guards that the stage and the inspector read."""

from typing import Any

import numpy as np

from guard3d.arrays import Floats
from guard3d.errors import Guard3DError
from guard3d.game.game import Game
from guard3d.level.level import Level
from guard3d.recording.moment import Moment
from guard3d.recording.recording import Recording, Take
from guard3d.sense.sensor import Sighting, VisionSensor
from guard3d.sense.sounds import Noise
from guard3d.world.world import World

_NOISE_TIME = 1.0  # seconds for which `World.noises` holds one


class ShownGame:
    """One scene of a recording. `show` puts it in any of its ticks. Its level is the only live part."""

    def __init__(self, recording: Recording, take: Take) -> None:
        self.take, self.scene = take, recording.scene(take.number)
        self._recording = recording
        spec = self.scene.spec
        heist, player = spec.heist, spec.player
        self.has_alert = heist is not None and heist.alert
        self.shards = np.array(heist.shards if heist else []).reshape(-1, 3)
        self.goal = spec.goal.position if spec.goal else None
        self.goal_radius = spec.goal.radius if spec.goal else 0.0
        self.max_health = player.health if player else 0.0
        self.world = ShownWorld(self.scene.build_level(), 1 / take.entry.tick_rate)
        self.player = ShownPlayer(self.world) if player else None
        self.world.targets = (self.player,) if self.player else ()
        self.show(take.first_tick)

    def show(self, tick: int) -> None:
        moment = self._recording.moment(tick)
        game, player = moment.game, moment.player
        if len(game.held) != len(self.shards) or (player is None) != (self.player is None):
            raise Guard3DError(
                f"{self._recording.path}: the recording is damaged: tick {tick} is not its scene's"
            )
        self.alert, self.held, self.outcome = game.alert, np.array(game.held, bool), game.outcome
        self.health, self.player_link = (player.health, player.link) if player else (0.0, None)
        self.player_facing = player.facing if player else (0.0, 0.0, 1.0)
        self.player_velocity = player.velocity if player else (0.0, 0.0, 0.0)
        self.world.show(moment, self._noises(tick))

    def _noises(self, now: int) -> list[Noise]:
        take = self.take
        ticks = range(max(now - int(_NOISE_TIME * take.entry.tick_rate), take.first_tick) + 1, now + 1)
        return [
            Noise(noise.position, noise.loudness, take.time_of(tick - 1), 0)
            for tick in ticks
            for noise in self._recording.game_at(tick).noises
        ]

    def as_game(self) -> Game:
        return self  # type: ignore[return-value]


class ShownWorld:
    belief_spacing = World.belief_spacing

    def __init__(self, level: Level, dt: float) -> None:
        self.level, self.dt = level, dt
        self.guards: tuple[ShownGuard, ...] = ()
        self.targets: tuple[ShownPlayer, ...] = ()
        self.phase_times: dict[str, float] = {}
        self._names: list[str] = []
        self._switches: object = None
        self._known: dict[str, ShownGuard] = {}  # so that a guard stays selected across its absence

    def show(self, moment: Moment, noises: list[Noise]) -> None:
        self.moment, self.noises, self.tick, self.time = moment, noises, moment.tick, moment.time
        self.positions, self.facings, self.states = moment.positions, moment.read("facing"), moment.states
        self.awareness, self.attack_progress = moment.read("awareness"), moment.read("attack_progress")
        self.velocities = self.facings * moment.read("speed")[:, None]  # figures need only the speed
        if moment.cast.names is not self._names:
            self._names = moment.cast.names
            self.guards = tuple(self._known.setdefault(name, ShownGuard(self, name)) for name in self._names)
        if moment.switches != self._switches:
            self._switches = switches = moment.switches
            states = zip(self.level.doors, switches.doors_open, switches.doors_locked, strict=False)
            for door, is_open, locked in states:
                if (door.is_open, door.locked) != (is_open, locked):
                    door.change(is_open=is_open, locked=locked)
            for lamp, on in zip(self.level.lamps, switches.lamps_on, strict=False):
                if lamp.on != on:
                    lamp.on = on

    def belief(self) -> tuple[Floats, Floats]:
        return np.zeros((0, 3)), np.zeros(0)


class ShownGuard:
    """Follows one name through the moments."""

    def __init__(self, world: ShownWorld, name: str) -> None:
        self._world, self.name = world, name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._world.moment.guard(self.name), attribute)

    @property
    def removed(self) -> bool:
        return self.name not in self._world.moment.cast.rows

    @property
    def target(self) -> "ShownPlayer | None":
        return next(iter(self._world.targets), None)

    @property
    def give_up_progress(self) -> float:
        return min(self.time_unsensed / max(self.give_up_time, self._world.dt), 1.0)

    @property
    def path(self) -> Floats:
        goal = self.goal
        return (
            np.empty((0, 3))
            if goal is None
            else self._world.level.navmesh.find_path(self.position, goal).points
        )

    def look(self, player: "ShownPlayer") -> Sighting:
        sensor = VisionSensor(self._world.level, self.config)
        sighting = sensor.look(self.position, self.facing, player.position, player.crouching)
        return sighting.if_hidden() if player.hidden else sighting


class ShownPlayer:
    name = "player"

    def __init__(self, world: ShownWorld) -> None:
        self._world = world

    def __getattr__(self, attribute: str) -> Any:
        value = getattr(self._world.moment.player, attribute)
        return np.array(value) if attribute == "position" else value
