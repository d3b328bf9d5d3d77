"""The Tune tab: a slider and a typed value for each GuardConfig field, made from its declaration."""

import math
from functools import cache
from typing import Any

from imgui_bundle import imgui

from guard3d.config import GuardConfig
from guard3d.frame.rows import GuardState
from guard3d.inspector import widgets
from guard3d.inspector.editor import Editor
from guard3d.inspector.widgets import DIM, WHITE, em, with_unit
from guard3d.settings import Setting

_SLIDER = imgui.SliderFlags_.no_input | imgui.SliderFlags_.no_round_to_format
_RESET = widgets.icon("ROTATE_LEFT")


def draw_tuning(editor: Editor, guard: GuardState) -> None:
    imgui.begin_disabled(editor.read_only)
    columns = em(8), em(4.9), em(1.6)
    slider_width = imgui.get_content_region_avail().x - sum(columns) - em(0.75)
    configs = {id(each.config): each.config for each in guard.rows.table.setups} if editor.tunes_all else {}
    row = (1, imgui.get_frame_height())
    for setting in GuardConfig.settings():
        if imgui.is_rect_visible(row):
            is_mixed = len({getattr(config, setting.name) for config in configs.values()}) > 1
            _draw_row(editor, setting, getattr(guard, setting.name), is_mixed, slider_width, columns)
        else:
            imgui.dummy(row)
    if widgets.button("Reset all to defaults", "Give every setting its built-in value."):
        editor.tune({setting.name: setting.default for setting in GuardConfig.settings()})
    imgui.end_disabled()


def _draw_row(
    editor: Editor,
    setting: Setting,
    value: Any,
    is_mixed: bool,
    slider_width: float,
    columns: tuple[float, float, float],
) -> None:
    title_width, box_width, reset_width = columns
    name, is_default = setting.name, value == setting.default and not is_mixed
    imgui.align_text_to_frame_padding()
    widgets.text(widgets.title_of(name), DIM if is_default else WHITE)
    widgets.tooltip(_help(setting))
    imgui.same_line(title_width)
    if setting.choices:
        imgui.set_next_item_width(slider_width + box_width + imgui.get_style().item_spacing.x)
        is_chosen, place = imgui.combo(
            f"##{name}", -1 if is_mixed else setting.choices.index(value), list(setting.choices)
        )
        widgets.tooltip(_help(setting))
        if is_chosen:
            editor.tune({name: setting.choices[place]})
    else:
        _draw_slider(editor, setting, value, is_mixed, slider_width)
        imgui.same_line()
        shown = "mixed" if is_mixed else with_unit(value, setting.unit)
        if (typed := widgets.typed_box(f"##{name} value", shown, box_width)) is not None:
            with editor.telling_errors():
                editor.tune({name: widgets.read_number(typed, name, setting.unit)})
    if not is_default:
        imgui.same_line()
        if widgets.button(f"{_RESET}##{name}", f"Reset to {_default(setting)}.", width=reset_width):
            editor.tune({name: setting.default})


def _draw_slider(editor: Editor, setting: Setting, value: float, is_mixed: bool, width: float) -> None:
    imgui.set_next_item_width(width)
    is_moved, dragged = imgui.slider_float(
        f"##{setting.name}", value, setting.low, setting.usual_high, "", _SLIDER
    )
    if is_moved:
        dragged = min(max(round(dragged, _decimals(setting)), setting.low), setting.high)
        if dragged != value or is_mixed:
            editor.tune({setting.name: dragged}, gesture=setting.name)
    elif not imgui.is_item_active():
        widgets.tooltip(_help(setting))


def _decimals(setting: Setting) -> int:
    """Round numbers, but at least fifty of them along the slider."""
    return max(0, math.ceil(math.log10(50 / (setting.usual_high - setting.low))))


@cache
def _default(setting: Setting) -> str:
    return setting.default if isinstance(setting.default, str) else with_unit(setting.default, setting.unit)


@cache
def _help(setting: Setting) -> str:
    limits = "" if setting.choices else f"; type from {setting.low:g} to {setting.high:g} {setting.unit}"
    return f"{setting.help}\n\n{setting.name}: default {_default(setting)}{limits}."
