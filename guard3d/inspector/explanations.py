"""Why a guard or a camera does what it does, in words. It reads only a frame, so a replay has the same."""

import ast
import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from guard3d.decide.rows import ANY_STATE, Rule
from guard3d.frame.rows import GuardState
from guard3d.sense.sighting import Sighting

Place = Callable[[Any], str]  # words for a point

# What held when a rule fired, and the same when it must not hold.
FACT_WORDS = {
    "always": ("its time was up", "never"),
    "sees": ("it saw someone", "it saw nobody"),
    "hears": ("it heard a noise", "it heard nothing"),
    "told": ("it was told by a shout or an alarm", "it was told nothing"),
    "in_reach": ("its target was in reach", "its target was out of reach"),
    "gave_up": ("it had sensed nothing for its give-up time", "it had not given up"),
    "search_over": ("it had sensed nothing for its search time", "its search was not over"),
    "suspicious": ("it was suspicious", "it was not suspicious"),
    "curious": ("it was at least half aware", "it was less than half aware"),
    "alarmed": ("it was fully aware", "it was not fully aware"),
    "wary": ("it was wary", "it was not wary"),
    "arrived": ("it had arrived", "it had not arrived"),
    "no_path": ("it could get no nearer", "it had a way there"),
    "stuck": ("it was stuck", "it was not stuck"),
    "looked_round": ("it had looked round", "it had not looked round"),
    "feels": ("it felt someone", "it felt nobody"),
    "tipped_off": ("it was given a lead", "it was given no lead"),
    "found_clue": ("it found a clue", "it found no clue"),
    "fooled": ("too many noises had come to nothing", "it had patience for noises"),
}
_CAUSES = {  # of changes that no rule makes
    "knocked_out": "it was knocked out",
    "woken": "it was woken",
    "switched_on": "it was switched on",
    "switched_off": "it was switched off",
}
_LEADS = {
    "distraction": "a noise",
    "clue": "a clue",
    "footsteps": "footsteps",
    "grave_clue": "a grave clue",
    "shout": "a friend's shout",
    "sight": "what it saw or felt",
    "alert": "an alert: a radio call, a camera or an alarm",
}
_CLUE_TASKS = {"body": "wake them", "door": "put it right", "lamp": "light it"}


class Gate(NamedTuple):
    name: str
    reading: str
    verdict: str  # "pass", "fail", or "skipped" after an earlier one failed


class Subject(NamedTuple):
    """The selected guard or camera, its target or else the nearest one, and its sight checks on that."""

    guard: Any
    target: Any
    sighting: Sighting | None

    @classmethod
    def of(cls, guard: Any) -> "Subject":
        target = guard.target or _nearest_to(guard)
        return cls(guard, target, None if target is None else guard.look(target))

    @property
    def excuse(self) -> str | None:
        """Why no check matters, if none does."""
        if self.guard.is_down:
            return "it is knocked out" if isinstance(self.guard, GuardState) else "it is switched off"
        if self.target is not None and _is_out(self.target):
            return "that guard is down" if isinstance(self.target, GuardState) else "out of play"
        return "hidden, as in a locker" if self.target is not None and self.target.hidden else None

    @property
    def headline(self) -> tuple[object, ...]:
        """The things whose change the panel must show at once."""
        guard = self.guard
        return guard.name, guard.state, guard.config, None if self.sighting is None else self.sighting.reason


def gates(subject: Subject, place: Place) -> list[Gate]:
    sighting = subject.sighting
    assert sighting is not None
    is_aside = sighting.angle > sighting.half_angle
    failed = {"range": 0, "angle": 1 if is_aside else 2, "blocked": 3, "dark": 4, "seen": 5}[sighting.reason]
    ray = "not cast" if failed < 3 else f"clear to {sighting.exposure:.0%} of the body"
    if sighting.blocked_at is not None:
        ray = f"blocked at {place(sighting.blocked_at)}"
    height = round(sighting.vertical_angle)
    way = " up" if height > 0 else " down" if height < 0 else ""
    readings = {
        "Range": f"{sighting.distance:.1f} of {sighting.sight_range:g} m",
        "Angle": f"{sighting.angle:.0f} of {sighting.half_angle:g} degrees",
        "Up, down": f"{abs(height)} of {sighting.half_vertical_angle:g} degrees{way}",
        "Ray": ray,
        "Light": f"{sighting.light:.0%}, with night vision {subject.guard.night_vision:.0%}",
    }
    if subject.excuse is not None:
        return [
            Gate(name, "not cast" if name == "Ray" else words, "skipped") for name, words in readings.items()
        ]
    return [
        Gate(name, reading, "pass" if number < failed else "fail" if number == failed else "skipped")
        for number, (name, reading) in enumerate(readings.items())
    ]


def touch(subject: Subject) -> Gate:
    guard, target = subject.guard, subject.target
    gap = math.dist(guard.position[::2], target.position[::2])
    is_felt = guard.facts["feels"] and guard.target == target
    return Gate("Touch", f"{gap:.1f} of {guard.touch_range:g} m", "felt" if is_felt else "skipped")


@lru_cache(maxsize=64)
def rule_in_words(rule: Rule) -> str:
    source = "" if rule.source == ANY_STATE else f" from {rule.source}"
    after = f", after at least {rule.after:g} s," if rule.after else ""
    cause = _CAUSES.get(rule.when) or _condition(ast.parse(rule.when.strip(), mode="eval").body, False, 0)
    return f"Went{source} to {rule.to}{after} because {cause.rstrip(',').replace(',;', ';')}."


def _condition(node: Any, is_negated: bool, depth: int) -> str:
    if isinstance(node, ast.UnaryOp):
        return _condition(node.operand, not is_negated, depth)
    if isinstance(node, ast.Name):
        return FACT_WORDS.get(node.id, (f"“{node.id}” was true", f"“{node.id}” was false"))[is_negated]
    parts = [_condition(value, is_negated, depth + 1) for value in node.values]
    if isinstance(node.op, ast.Or) == is_negated:
        return " and ".join(parts)
    return "either " + " or ".join(parts) + "," if depth else "; or ".join(parts)


def notes(subject: Subject, place: Place) -> Iterator[str]:
    """Whole sentences, the most telling first."""
    guard, target = subject.guard, subject.target
    if isinstance(guard, GuardState):
        yield from _knocked_out(guard) if guard.is_down else _doings(guard, place)
    elif guard.on:
        yield _camera(guard)
    if target is not None and not guard.is_down and not _is_out(target):
        yield _standing(guard, target)


def _camera(camera: Any) -> str:
    if camera.state == "alarm":
        return f"Calling every friendly guard within {camera.shout_range:g} m, through walls."
    if camera.state == "suspicious":
        return "Following what it has seen. It calls the guards once it is fully aware."
    panning = f"Panning through {camera.pan:g} degrees" if camera.pan else "Fixed"
    return f"{panning}. It has no ears and no touch."


def _knocked_out(guard: GuardState) -> Iterator[str]:
    body = next((clue for clue in guard.rows.frame.clues if clue.subject == guard), None)
    if guard.hidden:
        yield "Knocked out and hidden: it senses nothing, and nobody will find it."
    elif body is not None and body.finder is not None:
        yield f"Knocked out: it senses nothing. {body.finder.name} has found it."
    else:
        yield "Knocked out: it senses nothing. Its body is a clue, which nobody has found."


def _doings(guard: GuardState, place: Place) -> Iterator[str]:
    facts, clue = guard.facts, guard.clue
    if clue is not None and guard.lead in ("clue", "grave_clue"):
        grave = " A grave clue brings a shout and a search." * (guard.lead == "grave_clue")
        task = "has seen to that" if clue.is_dealt_with else f"means to {_CLUE_TASKS.get(clue.name, 'look')}"
        yield f"Found a clue: {clue.name} at {place(clue.position)}. It {task}.{grave}"
    elif guard.lead is not None and guard.last_known_position is not None:
        yield f"Its lead is {_LEADS[guard.lead]}, at {place(guard.last_known_position)}."
    if guard.has_stance and facts["in_reach"]:
        yield f"Keeping {guard.keep_distance:g} m away, to attack from there."
    elif guard.has_stance:
        yield "It cannot get at its target, so it holds a place from which it can see."
    elif facts["no_path"]:
        yield "There is no way to where it wants to go. It is as near as it can get."
    elif facts["stuck"]:
        yield "It has a path, but is making no progress."
    if facts["fooled"]:
        yield f"Tired of noises: about {guard.fatigue:.0f} have come to nothing, so it ignores more for now."
    elif guard.fatigue >= 0.5:
        yield f"Empty noises: {guard.fatigue:.0f}, of the {guard.noise_patience:g} that it will follow."
    if guard.lead is None and guard.state == guard.brain.states[0].name:
        yield _routine(guard)
    if facts["wary"]:
        yield "Wary after an alarm or a grave clue, so quicker to notice."


def _routine(guard: GuardState) -> str:
    number = guard.waypoint % len(guard.route)
    wait, action = guard.route[number].wait, f", to {guard.action}" * (guard.action is not None)
    if len(guard.route) == 1:
        return f"At its post{action}." if guard.is_waiting else "Making for its post."
    if not guard.is_waiting:
        return f"Making for waypoint {number + 1} of {len(guard.route)}."
    wait = guard.waypoint_wait if wait is None else wait
    seconds = f"{wait[0]:g} to {wait[1]:g}" if isinstance(wait, tuple) else f"{wait:g}"
    return f"Waiting {seconds} s at waypoint {number + 1}{action}."


def _standing(guard: Any, target: Any) -> str:
    """Why the target is an enemy, or is not."""
    frame, name, teams = guard.rows.frame, target.name, f"{guard.team} and {target.team}"
    if frame.is_hostile(guard.team, target.team):
        return f"{name} is an enemy: {teams} are hostile."
    if not guard.is_enemy(target):
        reason = f"both are {guard.team}" if guard.team == target.team else f"{teams} are friends"
        return f"{name} is no enemy, and is ignored: {reason}."
    for zone in frame.zones:
        if target.team not in zone.allowed and zone.box.distance_to(target.position) < 0.1:
            return f"{name} is an enemy: {target.team} may not be in {zone.name or 'this zone'}."
    if guard.suspects(target):
        return f"{name} is an enemy until it gives up: they were seen where {target.team} may not be."
    return f"{name} is an enemy: it watched them change into the disguise of {target.team}."


def _nearest_to(guard: Any) -> Any:
    """Of the targets or, with none, of the guards of other teams. One who is out of play comes last."""
    frame = guard.rows.frame
    if rows := frame.targets:
        places, is_out = np.arange(len(rows)), ~rows.column("enabled")
    else:
        teams = np.array((rows := frame.guards).labels("team"))[rows.column("team")]
        places, is_out = np.flatnonzero(teams != guard.team), rows.column("is_down")
    distances = np.linalg.norm(rows.column("position")[places] - guard.position, axis=1)
    return rows[places[np.lexsort((distances, is_out[places]))[0]]] if len(places) else None


def _is_out(target: Any) -> bool:
    return target.is_down if isinstance(target, GuardState) else not target.enabled
