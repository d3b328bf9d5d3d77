"""Choosing and playing the clips of a guard's Actor."""

from collections.abc import Mapping
from reprlib import repr as brief
from typing import Any

from direct.actor.Actor import Actor
from panda3d.core import NodePath

from guard3d.checks import as_choice, as_number
from guard3d.decide.brain import Brain
from guard3d.errors import Guard3DError
from guard3d.world.guard import Guard

GAITS = ("idle", "walk", "run")
STANDING = 0.15  # m/s; anything slower is idle
_MARGIN = 0.1  # of the speed between two gaits, so that a guard at that speed does not flicker
_STAND_INS = {"idle": (), "walk": ("run",), "run": ("walk",)}


class _Clip:
    def __init__(self, actor: Actor, key: str, value: Any) -> None:
        name, speed = value if isinstance(value, tuple | list) and len(value) == 2 else (value, None)
        self.name = as_choice(name, "animation", actor.get_anim_names())
        self.speed = None if speed is None else as_number(speed, f"the speed of {key!r}", 0.01, 100)
        self.controls = actor.get_anim_controls(self.name)
        if not self.controls:
            raise Guard3DError(f"the Actor cannot load its animation {name!r}")
        self.frame_rate, self.frames = self.controls[0].get_frame_rate(), self.controls[0].get_num_frames()


class Animator:
    """Clips are posed by game time and not left to play, so they pause and slow down with the guards."""

    def __init__(self, node: NodePath, actor: Any, animations: Any, brain: Brain) -> None:
        if not isinstance(animations, Mapping):
            raise Guard3DError(
                f"animations must be a dict such as {{'walk': 'Walk'}}, not {brief(animations)}"
            )
        self._actor = _find_actor(node, actor)
        states = [state.name for state in brain.states]
        keys = [*GAITS, *states, *(f"{state} {gait}" for state in states for gait in GAITS)]
        self._clips = {
            as_choice(key, "gait or state", keys): _Clip(self._actor, key, value)
            for key, value in animations.items()
        }
        self.clip: _Clip | None = None
        self._gait, self._frame, self._was_winding_up = "idle", 0.0, False

    def update(self, guard: Guard, state: str, speed: float, dt: float) -> None:
        if self._actor.is_empty():
            return
        config = guard.config
        running = (config.walk_speed + config.run_speed) / 2 * (1 + _MARGIN * (-1) ** (self._gait == "run"))
        is_standing = speed < STANDING * (1 + _MARGIN * (-1) ** (self._gait != "idle"))
        self._gait = "idle" if is_standing else "run" if speed > running else "walk"
        key = self._choose(state)
        if key is None:
            return
        clip = self._clips[key]
        is_winding_up = is_standing and guard.attack_progress > 0
        if self.clip is None or clip.name != self.clip.name or is_winding_up > self._was_winding_up:
            self._frame = 0.0
        self.clip, self._was_winding_up = clip, is_winding_up

        usual = {"walk": config.walk_speed, "run": config.run_speed}.get(key.rpartition(" ")[2])
        stride = clip.speed or usual
        self._frame = (self._frame + dt * clip.frame_rate * (speed / stride if stride else 1)) % clip.frames
        for control in clip.controls:
            control.pose(self._frame)

    def _choose(self, state: str) -> str | None:
        for key in (f"{state} {self._gait}", state, self._gait, *_STAND_INS[self._gait], "idle"):
            if key in self._clips:
                return key
        return None


def _find_actor(node: NodePath, given: Any) -> Actor:
    candidates = [node, *getattr(node, "__dict__", {}).values()] if given is None else [given]
    for candidate in candidates:
        if isinstance(candidate, Actor):
            return candidate
    raise Guard3DError("animations need an Actor: add the Actor itself, or pass it as actor=")
