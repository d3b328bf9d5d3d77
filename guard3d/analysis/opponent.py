"""A scripted opponent: it plays the real game, with the controls that a person has."""

import math
from collections.abc import Callable, Iterator

from guard3d.arrays import Vector
from guard3d.decide.rows import State
from guard3d.game.controls import Controls
from guard3d.game.game import Game
from guard3d.game.script import Stop
from guard3d.mind import Go
from guard3d.scene.building import build_game
from guard3d.scene.scene import Scene
from guard3d.world.events import Event
from guard3d.world.guard import Guard
from guard3d.world.watcher import Watcher

STILL, LOW = Controls(), Controls(crouch=True)
_LONGEST_HOLD_UP = 10.0  # seconds beyond what a walk should take


def opponents(scene: Scene) -> Iterator["Opponent"]:
    """Each begins the scene afresh, and ends the one before. The level is baked only once."""
    world = scene.build_world()
    start = world.snapshot()
    while True:
        yield Opponent(scene, build_game(scene.spec, world))
        world.restore(start)


def _state_entered(event: Event) -> State | None:
    return next((state for state in event.guard.brain.states if state.name == event.to_state), None)


class Opponent:
    def __init__(self, scene: Scene, game: Game) -> None:
        game.scene, self.game, self.world = scene, game, game.world
        self.player = game.world.targets[0]
        self.controls: list[Controls] = []  # of each tick so far
        self.blows = 0
        self.alarmed_at = math.inf  # when a guard or a camera first was
        self.off_duty_since: dict[Guard, float] = {}

    @property
    def is_playing(self) -> bool:
        return self.game.outcome is None

    def step(self, controls: Controls) -> None:
        self.controls.append(controls)
        for event in self.game.step(controls):
            self.blows += event.kind == "attack" and event.target is self.player
            if event.kind == "transition" and (state := _state_entered(event)):
                self.alarmed_at = min(self.alarmed_at, event.time if state.alarmed else math.inf)
                if state.go == Go.ROUTE:
                    self.off_duty_since.pop(event.guard, None)
                elif isinstance(event.guard, Guard):
                    self.off_duty_since.setdefault(event.guard, event.time)

    def wait(self, seconds: float, controls: Controls = STILL, until: Callable[[], object] = bool) -> bool:
        """Whether `until` came true in that time, with the game still on."""
        deadline = self.world.time + seconds
        while self.is_playing and self.world.time < deadline:
            if until():
                return True
            self.step(controls)
        return False

    def go(self, place: Vector, pace: str, unless: Callable[[], object] = bool) -> bool:
        """Whether it got there by the shortest path, before the game ended or `unless` came true."""
        script = self.game.script([Stop(place, pace)])
        path = self.world.level.navmesh.find_path(self.player.position, place)
        deadline = self.world.time + 2 * script.seconds_for(path.length, pace) + _LONGEST_HOLD_UP
        while self.is_playing and self.world.time < deadline and not unless():
            if script.finished:
                return True
            self.step(script.next_controls())
        return False

    def watchers(self) -> list[Watcher]:
        """The guards and cameras that saw it in the last tick."""
        guards = [self.world.guards[row] for row in self.world.seen_by(self.player)]
        return [*guards, *(each for each in self.world.cameras if each.target and each.facts["sees"])]
