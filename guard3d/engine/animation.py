"""Choosing and playing the clips of a guard's Actor."""

from collections.abc import Mapping
from reprlib import repr as brief
from typing import Any

from panda3d.core import NodePath

from guard3d.checks import as_choice, as_instance, as_number
from guard3d.config import GuardConfig
from guard3d.decide.brain import Brain
from guard3d.errors import Guard3DError

GAITS = ("idle", "walk", "run")
STANDING = 0.15  # m/s; anything slower is idle
_MARGIN = 0.1  # of the speed between two gaits, so that a guard at that speed does not flicker
_STAND_INS = {"idle": ("walk", "run"), "walk": ("run", "idle"), "run": ("walk", "idle")}


class _Clip:
    def __init__(self, actor: Any, key: str, value: Any) -> None:
        name, speed = value if isinstance(value, tuple | list) and len(value) == 2 else (value, None)
        self.name = as_choice(name, "animation", actor.get_anim_names())
        self.speed = None if speed is None else as_number(speed, f"the speed of {key!r}", 0.01, 100)
        self.gait = key.rpartition(" ")[2]
        self.controls = actor.get_anim_controls(self.name)
        if not self.controls:
            raise Guard3DError(f"the Actor cannot load its animation {name!r}")


class Animator:
    """Loops the clip that fits a guard. A clip that the game plays itself is left to finish."""

    def __init__(self, node: NodePath, actor: Any, animations: Any, brain: Brain) -> None:
        if not isinstance(animations, Mapping):
            raise Guard3DError(
                f"animations must be a dict such as {{'walk': 'Walk'}}, not {brief(animations)}"
            )
        self._actor = _find_actor(node, actor)
        states = [state.name for state in as_instance(brain, "brain", Brain).states]
        keys = [*GAITS, *states, *(f"{state} {gait}" for state in states for gait in GAITS)]
        clips = {
            as_choice(key, "gait or state", keys): _Clip(self._actor, key, value)
            for key, value in animations.items()
        }
        self._clips = {(state, gait): _choose(clips, state, gait) for state in states for gait in GAITS}
        self.clip: _Clip | None = None
        self._gait, self._rate, self._was_winding_up = "idle", -1.0, False

    def update(
        self, state: str, speed: float, attack_progress: float, config: GuardConfig, pace: float
    ) -> None:
        """`pace` is how fast the guard's time passes, 1 being usual."""
        walk, run = config.walk_speed, config.run_speed
        if speed < STANDING * (1 + _MARGIN if self._gait == "idle" else 1):
            self._gait = "idle"
        else:
            is_running = speed > (walk + run) / 2 * (1 if self._gait == "run" else 1 + _MARGIN)
            self._gait = "run" if is_running else "walk"
        clip, last = self._clips[state, self._gait], self.clip
        if clip is None or self._actor.is_empty():
            return
        is_winding_up = self._gait == "idle" and attack_progress > 0
        starts_a_blow, self._was_winding_up = is_winding_up > self._was_winding_up, is_winding_up
        if last is not None and not last.controls[0].is_playing():
            if self._actor.get_current_anim() is not None:
                return
            last = None
        if last is None or clip.name != last.name or starts_a_blow:
            self._rate = -1.0
            for control in clip.controls:
                control.loop(True)
        self.clip = clip
        stride = clip.speed or (walk if clip.gait == "walk" else run if clip.gait == "run" else 0)
        self._set_rate(clip, pace * speed / stride if stride else pace)

    def release(self) -> None:
        """Stop, since a guard that is gone must not walk on the spot."""
        if self.clip is not None:
            self._set_rate(self.clip, 1.0)
            for control in self.clip.controls:
                control.stop()
            self.clip = None

    def _set_rate(self, clip: _Clip, rate: float) -> None:
        if abs(rate - self._rate) > 0.01 * rate:
            self._rate = rate
            for control in clip.controls:
                control.set_play_rate(rate)


def _choose(clips: dict[str, _Clip], state: str, gait: str) -> _Clip | None:
    keys = f"{state} {gait}", state, gait, *_STAND_INS[gait]
    return next((clips[key] for key in keys if key in clips), None)


def _find_actor(node: NodePath, given: Any) -> Any:
    from direct.actor.Actor import Actor  # it is slow to import

    candidates = [node, *getattr(node, "__dict__", {}).values()] if given is None else [given]
    for candidate in candidates:
        if isinstance(candidate, Actor):
            return candidate
    raise Guard3DError("animations need an Actor: add the Actor itself, or pass it as actor=")
