"""Why a guard does what it does: the three gates of sight, its state and rule, and its timers."""

import math
from functools import lru_cache
from typing import NamedTuple

from imgui_bundle import imgui

from guard3d.checks import format_point
from guard3d.decide.brain import Brain
from guard3d.draw.palette import state_colour
from guard3d.frame.rows import GuardState, TargetState
from guard3d.inspector import widgets
from guard3d.inspector.diagram import draw_diagram
from guard3d.inspector.editor import Editor
from guard3d.inspector.widgets import BAD, DIM, GOOD, WARNING, em, plain
from guard3d.mind import ALARMED, CURIOUS, SUSPICIOUS
from guard3d.sense.sighting import Sighting

_VERDICT_COLOURS = {"pass": GOOD, "fail": BAD, "skipped": DIM}
_GATE_HELP = {
    "Range": "First check: the distance from feet to feet, against sight_range.",
    "Angle": "Second check: the angle off the guard's facing, against half of field_of_view.",
    "Ray": "Third check: one exact ray from the guard's eye to the target's head.",
}


class Gate(NamedTuple):
    name: str
    reading: str
    verdict: str  # "pass", "fail", or "skipped" after an earlier one failed


class Subject(NamedTuple):
    """The selected guard, its target or else the nearest one, and its sight checks on that target."""

    guard: GuardState
    target: TargetState | None
    sighting: Sighting | None

    @classmethod
    def of(cls, guard: GuardState) -> "Subject":
        target, position = guard.target, guard.position
        if target is None:
            target = min(
                guard.rows.frame.targets, key=lambda each: math.dist(each.position, position), default=None
            )
        return cls(guard, target, None if target is None else guard.look(target))

    @property
    def headline(self) -> tuple[object, ...]:
        """The things whose change the panel must show at once."""
        guard = self.guard
        return guard.name, guard.state, guard.config, None if self.sighting is None else self.sighting.reason


def gates(editor: Editor, sighting: Sighting) -> list[Gate]:
    failed = {"range": 0, "angle": 1, "blocked": 2, "seen": 3}[sighting.reason]
    ray = "clear" if sighting.seen else "not cast"
    if sighting.blocked_at is not None:
        ray = (
            f"blocked at {format_point(round(part, 1) for part in editor.in_users_axes(sighting.blocked_at))}"
        )
    readings = (
        f"{sighting.distance:.1f} of {sighting.sight_range:g} m",
        f"{sighting.angle:.0f} of {sighting.half_angle:g} degrees",
        ray,
    )
    return [
        Gate(name, reading, "pass" if place < failed else "fail" if place == failed else "skipped")
        for place, (name, reading) in enumerate(zip(_GATE_HELP, readings, strict=True))
    ]


def draw_why(editor: Editor, subject: Subject) -> None:
    guard, target, sighting = subject
    if target is None or sighting is None:
        widgets.text("There is no target to see.", DIM)
    else:
        _draw_gates(editor, target, sighting)
    state, rule = guard.state, guard.last_rule
    draw_diagram(guard.brain, state, rule)
    widgets.text("Last rule", DIM)
    imgui.same_line(em(6))
    if rule is None:
        widgets.text("none yet", DIM)
    else:
        widgets.text(widgets.shortened(plain(str(rule))), WARNING)
        widgets.tooltip(plain(f"In {rule.source}, when {rule}, go to {rule.to}."))
    widgets.text("Facts", DIM)
    imgui.same_line(em(6))
    asked, facts = _facts_asked(guard.brain, state), guard.facts
    true = ", ".join(fact for fact in asked if facts[fact])
    widgets.text(widgets.shortened(true) or "none that matter here", None if true else DIM)
    widgets.tooltip(f"What is true now, of all that this state's rules ask about: {', '.join(asked)}.")
    _draw_meters(guard, asked, state_colour(state))


@lru_cache(maxsize=64)
def _facts_asked(brain: Brain, state: str) -> list[str]:
    terms = [term for rule in brain.rules if rule.applies_in(state) for term in brain.terms[rule]]
    bits = brain.fact_bits.items()
    return [fact for fact, bit in bits if any((term.required | term.forbidden) & bit for term in terms)]


def _draw_gates(editor: Editor, target: TargetState, sighting: Sighting) -> None:
    name = plain(target.name) + " (crouching)" * target.crouching
    if sighting.seen:
        widgets.text(f"{widgets.icon('EYE')}  Sees {name}", WARNING)
    else:
        widgets.text(f"{widgets.icon('EYE_SLASH')}  Does not see {name}")
    for gate in gates(editor, sighting):
        widgets.text(gate.name, DIM)
        widgets.tooltip(_GATE_HELP[gate.name])
        imgui.same_line(em(6))
        widgets.text(gate.reading, DIM if gate.verdict == "skipped" else None)
        imgui.same_line(em(21))
        widgets.text(gate.verdict, _VERDICT_COLOURS[gate.verdict])


def _draw_meters(guard: GuardState, asked: list[str], colour: tuple[float, float, float]) -> None:
    limit = guard.give_up_time
    if "gave_up" in asked:
        progress = min(guard.time_unsensed / max(limit, 1e-9), 1.0)
        widgets.meter("Give up", progress, f"{progress * limit:.1f} of {limit:g} s", colour)
    else:
        widgets.meter("Give up", 0, "not running", colour)
    if guard.brain.uses(SUSPICIOUS | CURIOUS | ALARMED):
        widgets.meter("Awareness", guard.awareness, f"{guard.awareness:.0%}", colour)
