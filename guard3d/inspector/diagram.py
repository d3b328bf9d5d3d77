"""The state diagram of any brain, with the current state lit and the last rule's arrow picked out."""

import math
from functools import lru_cache
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui

from guard3d.decide.brain import Brain
from guard3d.decide.rows import ANY_STATE, Rule
from guard3d.draw.palette import state_colour
from guard3d.inspector import widgets
from guard3d.inspector.widgets import WARNING, WHITE, em, packed, plain

_LONGEST_NAME = 14  # characters; the tooltip has the whole name


class Pill(NamedTuple):
    """A state's box. Points on the screen are complex numbers here, which makes the geometry short."""

    words: str
    centre: complex
    half: complex


class Arrow(NamedTuple):
    start: ImVec2
    end: ImVec2
    head: tuple[ImVec2, ImVec2, ImVec2]


class Diagram(NamedTuple):
    boxes: dict[str, tuple[str, ImVec2, ImVec2, ImVec2]]  # words, two corners, and where the words go
    arrows: dict[tuple[str, str], Arrow]


def draw_diagram(brain: Brain, state: str, last_rule: Rule | None) -> None:
    names = tuple(each.name for each in brain.states)
    (x, y), width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    height = em(max(6.5, 1.9 + 1.0 * len(names)))
    imgui.dummy((width, height))
    is_hovered = imgui.is_item_hovered()
    steps = tuple((rule.source, rule.to) for rule in brain.rules)
    layout = _lay_out(names, steps, complex(x, y), complex(width, height), em(1))
    canvas = imgui.get_window_draw_list()
    last_step = last_rule and (last_rule.source, last_rule.to)
    for step, arrow in layout.arrows.items():
        is_open = step[0] in (state, ANY_STATE)
        colour = packed(WARNING) if step == last_step else packed(WHITE, 0.7 if is_open else 0.17)
        canvas.add_line(arrow.start, arrow.end, colour, em(0.16 if step == last_step else 0.08))
        canvas.add_triangle_filled(*arrow.head, colour)
    for name, (words, low, high, at) in layout.boxes.items():
        colour, is_lit = packed(state_colour(name)), name == state
        canvas.add_rect_filled(low, high, colour if is_lit else packed((0.175, 0.19, 0.235)), em(0.4))
        canvas.add_text(at, packed((0.05, 0.05, 0.08)) if is_lit else colour, words)
        if is_hovered and imgui.is_mouse_hovering_rect(low, high):
            rules = [f"to {rule.to}, when {rule}" for rule in brain.rules if rule.applies_in(name)]
            widgets.show_tooltip("\n".join(map(plain, [f"From {name}, the first that holds:", *rules])))


@lru_cache(maxsize=4)
def _lay_out(
    names: tuple[str, ...], steps: tuple[tuple[str, str], ...], corner: complex, size: complex, font: float
) -> Diagram:
    """States go clockwise round an oval, from the left, in the brain's own order."""
    pills = {}
    for place, name in enumerate(names):
        words = plain(name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…")
        half = complex(imgui.calc_text_size(words).x / 2 + 0.45 * font, 0.68 * font)
        angle = math.pi + 2 * math.pi * place / len(names)
        reach = size / 2 - complex(max(half.real, 2.8 * font), half.imag + 0.25 * font)
        offset = complex(reach.real * math.cos(angle), reach.imag * math.sin(angle))
        pills[name] = Pill(words, corner + size / 2 + offset, half)
    # A rule for every state comes from the middle, and not from each of them.
    anywhere = Pill("", corner + size / 2, 0.2 * font * (1 + 1j))
    arrows = {
        (source, to): _arrow(pills.get(source, anywhere), pills[to], (to, source) in steps, font)
        for source, to in steps
        if source != to
    }
    boxes = {
        name: (words, _at(centre - half), _at(centre + half), _at(centre - half + font * (0.45 + 0.16j)))
        for name, (words, centre, half) in pills.items()
    }
    return Diagram(boxes, arrows)


def _arrow(source: Pill, to: Pill, is_two_way: bool, font: float) -> Arrow:
    along = (to.centre - source.centre) / (abs(to.centre - source.centre) or 1)
    aside = along * -0.22j * font * is_two_way
    start, tip = _rim(source, aside, along), _rim(to, aside, -along)
    neck, wing = tip - along * 0.5 * font, along * 0.22j * font
    return Arrow(_at(start), _at(neck), (_at(tip), _at(neck + wing), _at(neck - wing)))


def _rim(pill: Pill, offset: complex, way: complex) -> complex:
    """Where a line from beside the pill's centre leaves it."""
    axes = (pill.half.real, offset.real, way.real), (pill.half.imag, offset.imag, way.imag)
    exits = [(math.copysign(half + 1, step) - start) / step for half, start, step in axes if step]
    return pill.centre + offset + way * min(exits, default=0)


def _at(point: complex) -> ImVec2:
    return ImVec2(point.real, point.imag)
