"""The Why section: the sight checks, what the guard is about, its last rule, its states and its timers."""

from functools import lru_cache
from typing import Any

from imgui_bundle import imgui

from guard3d.checks import format_point
from guard3d.decide.brain import Brain
from guard3d.draw.palette import state_colour
from guard3d.frame.rows import GuardState
from guard3d.inspector import widgets
from guard3d.inspector.diagram import draw_diagram
from guard3d.inspector.editor import Editor
from guard3d.inspector.explanations import Gate, Place, Subject, gates, notes, rule_in_words, touch
from guard3d.inspector.widgets import BAD, DIM, GOOD, WARNING, em, plain
from guard3d.mind import ALARMED, CURIOUS, SUSPICIOUS
from guard3d.sense.sighting import Sighting

_COLOURS = {"pass": GOOD, "felt": WARNING, "fail": BAD, "skipped": DIM}
_HELP = {
    "Range": "First check: the distance from feet to feet, against sight_range.",
    "Angle": "Second check: how far the head is to the side of the gaze, against half of field_of_view.",
    "Up, down": "And how far it is above or below, against half of vertical_field_of_view.",
    "Ray": "Third check: exact rays from the eye. The head must be in view, or half of the other points.",
    "Light": "The light on the target. Less fills awareness more slowly; with no night vision, dark hides.",
    "Touch": "Within touch_range a target is felt, in any direction and any light, but not through a wall.",
}
_SHORT_NAMES = {"left shoulder": "left", "right shoulder": "right"}


def draw_why(editor: Editor, subject: Subject) -> None:
    def place(point: Any) -> str:
        return format_point(round(part, 1) for part in editor.in_users_axes(point))

    guard, state, rule = subject.guard, subject.guard.state, subject.guard.last_rule
    if subject.sighting is None:
        widgets.text("There is no target to see.", DIM)
    else:
        _draw_senses(subject, subject.sighting, place)
    asked = _facts_asked(guard.brain, state)
    _draw_meters(guard, asked, state_colour(state))
    imgui.separator()
    if rule is not None:
        widgets.text(plain(rule_in_words(rule)), WARNING, wrap=True)
        widgets.tooltip(plain(f"The last rule: in {rule.source}, when {rule}, go to {rule.to}."))
    for note in notes(subject, place):
        widgets.text(plain(note), wrap=True)
    imgui.separator()
    draw_diagram(guard.brain, state, rule)
    widgets.text("Facts", DIM)
    imgui.same_line(em(6))
    facts = guard.facts
    true = ", ".join(fact for fact in asked if facts[fact])
    widgets.text(true or "none that matter here", None if true else DIM, wrap=True)
    widgets.tooltip(f"What is true now, of all that this state's rules ask about: {', '.join(asked)}.")


@lru_cache(maxsize=64)
def _facts_asked(brain: Brain, state: str) -> list[str]:
    terms = [term for rule in brain.rules if rule.applies_in(state) for term in brain.terms[rule]]
    bits = brain.fact_bits.items()
    return [fact for fact, bit in bits if any((term.required | term.forbidden) & bit for term in terms)]


def _draw_senses(subject: Subject, sighting: Sighting, place: Place) -> None:
    guard, target, excuse = subject.guard, subject.target, subject.excuse
    name = plain(target.name) + " (crouching)" * getattr(target, "crouching", False)
    if excuse is not None or not sighting.seen:
        words = f"{widgets.icon('EYE_SLASH')}  Does not see {name}" + f": {excuse}" * bool(excuse)
        widgets.text(widgets.shortened(words))
    elif guard.is_enemy(target):
        widgets.text(widgets.shortened(f"{widgets.icon('EYE')}  Sees {name}"), WARNING)
    else:
        widgets.text(widgets.shortened(f"{widgets.icon('EYE')}  Ignores {name}, who is in view"))
    for gate in gates(subject, place):
        _draw_gate(gate, gate.verdict)
        if gate.name == "Ray":
            _draw_body_points(sighting, is_skipped=gate.verdict == "skipped")
    if isinstance(guard, GuardState):
        _draw_gate(gate := touch(subject), "felt" * (gate.verdict == "felt"))


def _draw_gate(gate: Gate, verdict: str) -> None:
    widgets.text(gate.name, DIM)
    widgets.tooltip(_HELP[gate.name])
    imgui.same_line(em(6))
    widgets.text(gate.reading, DIM if gate.verdict == "skipped" else None)
    imgui.same_line(em(19.8))
    widgets.text(verdict, _COLOURS[gate.verdict])


def _draw_body_points(sighting: Sighting, is_skipped: bool) -> None:
    widgets.text("Exposure", DIM)
    widgets.tooltip("The body points: yellow is in view, red is blocked. Fewer fill awareness more slowly.")
    for number, point in enumerate(sighting.body_points):
        imgui.same_line(0 if number else em(6))
        colour = WARNING if point.in_view else DIM if point.blocked_at is None else BAD
        widgets.text(_SHORT_NAMES.get(point.name, point.name), DIM if is_skipped else colour)
    imgui.same_line(em(19.8))
    widgets.text("" if is_skipped else f"{sighting.exposure:.0%}")


def _draw_meters(guard: Any, asked: list[str], colour: tuple[float, float, float]) -> None:
    if "gave_up" in asked:
        progress, limit = guard.give_up_progress, guard.give_up_time
        widgets.meter("Give up", progress, f"{progress * limit:.1f} of {limit:g} s", colour)
    else:
        widgets.meter("Give up", 0, "not running", colour)
    if guard.brain.uses(SUSPICIOUS | CURIOUS | ALARMED):
        widgets.meter("Awareness", guard.awareness, f"{guard.awareness:.0%}", colour)
