"""The Tune tab: a row of widgets for each key of the selected item, made from the key's declaration."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from imgui_bundle import imgui

from guard3d.config import GuardConfig
from guard3d.decide.brains import BRAINS
from guard3d.errors import Guard3DError
from guard3d.frame.rows import RecordedBrain
from guard3d.inspector import widgets
from guard3d.inspector.editor import Editor
from guard3d.inspector.handles import box_of, corners_for, foot_of
from guard3d.inspector.reachability import problem_with
from guard3d.inspector.widgets import BAD, DIM, WHITE, em, plain, with_unit
from guard3d.scene.building import scene_brains
from guard3d.scene.items import KINDS, SHARED_KEYS, usual_guard
from guard3d.settings import REQUIRED, Setting
from guard3d.world.changes import Item
from guard3d.world.items import WORLD_ITEMS, Values

TITLE_WIDTH, BOX_WIDTH, RESET_WIDTH = 9.2, 4.9, 1.6  # font heights
_SLIDER = imgui.SliderFlags_.no_input | imgui.SliderFlags_.no_round_to_format
_RESET = widgets.icon("ROTATE_LEFT")
_IN_OTHER_ROWS = {"high", "route", "route_mode"}
_GUARDS_DEFAULTS = usual_guard(None)


def shown_keys(editor: Editor, item: Item, values: Values) -> list[Setting]:
    """A guard's are those that its brain has a use for; with `tunes_all`, that any guard's has."""
    hidden = _IN_OTHER_ROWS
    if item.kind == "guard":
        setups = editor.frame.guards.table.setups if editor.tunes_all else ()
        brains = {id(each.brain): each.brain for each in setups}.values() or [values["brain"]]
        if not isinstance(values["brain"], RecordedBrain):
            hidden = hidden | set.intersection(*(brain.unused_settings() for brain in brains))
    keys = [key for name, key in KINDS[item.kind].keys.items() if name in values and name not in hidden]
    # Under Why there is room for only a few rows, and it is the sliders that go with it.
    return keys if editor.edits_scene else sorted(keys, key=lambda key: not key.usual_high)


def draw_properties(editor: Editor, item: Item) -> None:
    if (values := editor.values(item)) is None:
        return
    imgui.begin_disabled(editor.read_only)
    imgui.push_id(item.kind)
    size = (1, imgui.get_frame_height())
    for key in shown_keys(editor, item, values):
        if key.name == "low":
            _draw_box(editor, values)
        elif imgui.is_rect_visible(size):
            Row(editor, item, key, values[key.name]).draw()
        else:
            imgui.dummy(size)
    imgui.pop_id()
    if item.kind == "guard" and widgets.button(
        "Reset all to defaults", "Give every setting its built-in value."
    ):
        editor.tune(vars(GuardConfig()))
    imgui.end_disabled()
    if problem := problem_with(editor, item):
        widgets.text(problem, BAD, wrap=True)


def draw_point(
    editor: Editor, name: str, point: Any, take: Callable[[Any], object], is_size: bool = False
) -> None:
    """Three boxes, in the user's axes."""
    parts = [0.0] * 3 if point is None else editor.in_users_axes(point)
    parts = [abs(part) for part in parts] if is_size else parts
    width = (_room() - 2 * imgui.get_style().item_spacing.x) / 3
    for place, axis in enumerate("xyz"):
        if place:
            imgui.same_line()
        shown = "" if point is None else f"{round(parts[place], 3) + 0.0:.10g}"
        if (typed := widgets.typed_box(f"##{name} {axis}", shown, width, hint=axis)) is not None:
            with editor.telling_errors():
                parts[place] = widgets.read_number(typed, name, "m")
                if is_size and parts[place] < 0:
                    raise Guard3DError(f"a size cannot be less than 0, as {typed} is")
                vector = editor.from_users_axes(parts)
                take(np.abs(vector) if is_size else vector)


def _draw_box(editor: Editor, values: Values) -> None:
    """Not by its corners, since one could not be typed past the other."""
    box = box_of(values)
    widgets.label("Position", TITLE_WIDTH, help="The middle of its bottom.")
    draw_point(editor, "position", foot_of(box), lambda foot: editor.tune(corners_for(foot, box.size)))
    widgets.label("Size", TITLE_WIDTH, help="In metres, before it is turned.")
    draw_point(editor, "size", box.size, lambda size: editor.tune(corners_for(foot_of(box), size)), True)


class Row:
    def __init__(self, editor: Editor, item: Item, key: Setting, value: Any) -> None:
        self._editor, self._item, self._key, self._value = editor, item, key, value
        self._label = f"##{key.name}"
        self._default = _GUARDS_DEFAULTS.get(key.name) if item.kind == "guard" else key.default
        self._is_mixed = editor.tunes_all and item.kind == "guard" and _differs_among_guards(editor, key.name)

    def draw(self) -> None:
        key, is_default = self._key, self._value == self._default and not self._is_mixed
        widgets.label(widgets.title_of(key.key), TITLE_WIDTH, DIM if is_default else WHITE, _help(key))
        imgui.set_next_item_width(_room())
        with self._editor.telling_errors():
            self._draw_value()
        if not (is_default or self._default is REQUIRED or key.name in ("name", "brain")):
            imgui.same_line(imgui.get_cursor_pos_x() + imgui.get_content_region_avail().x - em(RESET_WIDTH))
            if widgets.button(f"{_RESET}{self._label} reset", "Reset to the default.", width=em(RESET_WIDTH)):
                self._set(self._default)

    def _draw_value(self) -> None:
        key, value = self._key, self._value
        if (choices := self._choices()) is not None:
            self._draw_choice(choices)
        elif key.kind == "flag":
            if imgui.checkbox(self._label, value)[0]:
                self._set(not value)
        elif key.kind in ("point", "direction"):
            draw_point(
                self._editor, key.name, value, lambda point: self._set(key.convert([*point], key.name))
            )
        elif key.kind == "number":
            self._draw_number()
        else:
            self._draw_text()

    def _choices(self) -> dict[str, Any] | None:
        editor, key = self._editor, self._key
        if key.name == "brain":
            in_use = {each.brain.name: each.brain for each in editor.frame.guards.table.setups}
            return scene_brains() if editor.document else BRAINS | in_use
        if (self._item.kind, key.name) == ("heist", "door"):
            names = [(editor.values(door) or {})["name"] for door in editor.items("door")]
            return {"(none)": None} | {name: name for name in names if name}
        if key.kind == "flag" and key.default is None:
            return {"auto": None, "yes": True, "no": False}
        return {choice: choice for choice in key.choices} or None

    def _draw_choice(self, choices: dict[str, Any]) -> None:
        found = (words for words, value in choices.items() if value == self._value)
        shown = next(found, getattr(self._value, "name", ""))
        if (chosen := widgets.choice(self._label, "mixed" if self._is_mixed else shown, choices)) is not None:
            self._set(choices[chosen])

    def _draw_number(self) -> None:
        key, value, width = self._key, self._value, _room()
        # A slider would build the scene again at each step, for what no world holds.
        if key.usual_high and self._item.kind in WORLD_ITEMS:
            self._draw_slider(width - em(BOX_WIDTH) - imgui.get_style().item_spacing.x)
            imgui.same_line()
            width = em(BOX_WIDTH)
        shown = "mixed" if self._is_mixed else "" if value is None else with_unit(value, key.unit)
        if (typed := widgets.typed_box(f"{self._label} value", shown, width, hint="auto")) is not None:
            is_cleared = not typed.strip() and key.default is None
            self._set(
                None if is_cleared else key.convert(widgets.read_number(typed, key.name, key.unit), key.name)
            )

    def _draw_slider(self, width: float) -> None:
        key = self._key
        imgui.set_next_item_width(width)
        is_moved, dragged = imgui.slider_float(self._label, self._value, key.low, key.usual_high, "", _SLIDER)
        if is_moved:
            decimals = max(0, math.ceil(math.log10(50 / (key.usual_high - key.low))))  # at least fifty stops
            dragged = min(max(round(dragged, decimals), key.low), key.high)
            if dragged != self._value or self._is_mixed:
                self._editor.tune({key.name: dragged}, gesture=key.name)
        elif not imgui.is_item_active():
            widgets.tooltip(_help(key))

    def _draw_text(self) -> None:
        key, value = self._key, self._value
        groups = {"words": [value], "friends": value}.get(key.kind, [[value or ""]])
        shown = "mixed" if self._is_mixed else plain("; ".join(map(", ".join, groups)))
        imgui.begin_disabled(key.name == "name" and not self._item.can_be_renamed)
        typed = widgets.typed_box(self._label, shown, _room(), hint="#rrggbb" * (key.kind == "colour"))
        imgui.end_disabled()
        if typed is None:
            return
        lists = [[word.strip() for word in group.split(",") if word.strip()] for group in typed.split(";")]
        if key.kind == "friends":
            self._set([group for group in lists if group])
        elif key.kind == "words":
            self._set(tuple(word for group in lists for word in group))
        elif typed.strip() or self._default is not None or self._item.kind in ("guard", "camera"):
            key.convert(typed.strip(), key.name)
            self._set(typed.strip())
        else:
            self._set(None)

    def _set(self, value: Any) -> None:
        self._editor.tune({self._key.name: value})


def _differs_among_guards(editor: Editor, name: str) -> bool:
    if name not in SHARED_KEYS:
        return False
    setups = editor.frame.guards.table.setups
    holders = (
        setups if hasattr(setups[0], name) else {id(each.config): each.config for each in setups}.values()
    )
    first = getattr(next(iter(holders)), name)
    return any((value := getattr(each, name)) is not first and value != first for each in holders)


def _room() -> float:
    return imgui.get_content_region_avail().x - em(RESET_WIDTH) - imgui.get_style().item_spacing.x


@cache
def _limits(low: float, high: float, unit: str) -> str:
    return f"; type from {low:g} to {high:g} {unit}".rstrip() if math.isfinite(low) else ""


def _help(key: Setting) -> str:
    if key.kind != "number" or key.default in (None, REQUIRED):
        return key.help
    facts = f"{key.key}: default {with_unit(key.default, key.unit)}{_limits(key.low, key.high, key.unit)}."
    return f"{key.help}\n\n{facts}".strip()
