"""Choosing and playing the clips of a guard's Actor."""

from collections.abc import Iterable, Mapping
from reprlib import repr as brief
from typing import Any

from panda3d.core import NodePath

from guard3d.checks import as_choice, as_instance, as_number
from guard3d.config import GuardConfig
from guard3d.decide.brain import Brain
from guard3d.engine.physics_entity import entity_of
from guard3d.errors import Guard3DError

GAITS = ("idle", "walk", "run")
DOWN, _ACTION = "down", "action "
STANDING = 0.15  # m/s; anything slower is idle
_MARGIN = 0.1  # of the speed between two gaits, so that a guard at that speed does not flicker
_STAND_INS = {"idle": ("walk", "run"), "walk": ("run", "idle"), "run": ("walk", "idle")}


class _Clip:
    def __init__(self, actor: Any, key: str, value: Any) -> None:
        name, speed = value if isinstance(value, tuple | list) and len(value) == 2 else (value, None)
        self.name = as_choice(name, "animation", actor.get_anim_names())
        self.speed = None if speed is None else as_number(speed, f"the speed of {key!r}", 0.01, 100)
        self.is_for_one_case = key == DOWN or key.startswith(_ACTION)
        self.gait = "" if self.is_for_one_case else key.rpartition(" ")[2]
        self.controls = actor.get_anim_controls(self.name)
        if not self.controls:
            raise Guard3DError(f"the Actor cannot load its animation {name!r}")


class Animator:
    """Loops the clip that fits a guard. A clip that the game plays itself is left to finish."""

    def __init__(
        self, node: NodePath, actor: Any, animations: Any, brain: Brain, actions: Iterable[str]
    ) -> None:
        """`actions` are the waypoints' that a key may name with no "action " before it."""
        if not isinstance(animations, Mapping):
            raise Guard3DError(
                f"animations must be a dict such as {{'walk': 'Walk'}}, not {brief(animations)}"
            )
        if (found := actor_of(node, actor)) is None:
            raise Guard3DError("animations need an Actor: add the Actor itself, or pass it as actor=")
        self._actor = found
        states = [*(state.name for state in as_instance(brain, "brain", Brain).states), DOWN]
        keys = [*GAITS, *states, *(f"{state} {gait}" for state in states for gait in GAITS)]
        self._clips: dict[str, _Clip] = {}
        for key, value in animations.items():
            if key not in keys and not (isinstance(key, str) and key.startswith(_ACTION)):
                key = _ACTION + as_choice(key, "gait, state or action", [*keys, *actions])
            self._clips[key] = _Clip(self._actor, key, value)
        self._chosen: dict[tuple[str, str, str | None], _Clip | None] = {}
        self.can_fall = DOWN in self._clips
        self.clip: _Clip | None = None
        self._gait, self._rate, self._was_winding_up = "idle", -1.0, False

    def update(
        self,
        state: str,
        speed: float,
        attack_progress: float,
        action: str | None,
        config: GuardConfig,
        pace: float,
    ) -> None:
        """`pace` is how fast the guard's time passes, 1 being usual."""
        walk, run = config.walk_speed, config.run_speed
        if speed < STANDING * (1 + _MARGIN if self._gait == "idle" else 1):
            self._gait = "idle"
        else:
            is_running = speed > (walk + run) / 2 * (1 if self._gait == "run" else 1 + _MARGIN)
            self._gait = "run" if is_running else "walk"
        if (key := (state, self._gait, action)) not in self._chosen:
            self._chosen[key] = _choose(self._clips, *key)
        clip, last = self._chosen[key], self.clip
        if self._actor.is_empty():
            return
        if clip is None:
            return self.release() if state == DOWN or (last and last.is_for_one_case) else None
        if state == DOWN:
            if clip is not last:
                self.clip, self._rate = clip, -1.0
                for control in clip.controls:
                    control.play()  # once, and it stays as the last frame leaves it
            return self._set_rate(clip, pace)
        is_winding_up = self._gait == "idle" and attack_progress > 0
        starts_a_blow, self._was_winding_up = is_winding_up > self._was_winding_up, is_winding_up
        if last is not None and not last.controls[0].is_playing():
            if self._actor.get_current_anim() is not None:
                return
            last = None
        if (
            last is None
            or clip.name != last.name
            or starts_a_blow
            or (clip is not last and last.is_for_one_case)
        ):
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


def _choose(clips: dict[str, _Clip], state: str, gait: str, action: str | None) -> _Clip | None:
    if state == DOWN:
        return clips.get(DOWN)
    keys = f"{_ACTION}{action}", f"{state} {gait}", state, gait, *_STAND_INS[gait]
    return next((clips[key] for key in keys[action is None :] if key in clips), None)


def actor_of(node: NodePath, given: Any = None) -> Any:
    """The Actor that is given, or that the node is or has as an attribute. None if there is none."""
    from direct.actor.Actor import Actor  # it is slow to import

    entity = entity_of(node)
    candidates = [entity, *getattr(entity, "__dict__", {}).values()] if given is None else [given]
    return next((candidate for candidate in candidates if isinstance(candidate, Actor)), None)
