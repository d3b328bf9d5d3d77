"""Small pieces that every panel uses. Text from a scene only ever reaches ImGui as text, never as a label."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from imgui_bundle import imgui
from imgui_bundle.immapp import icons_fontawesome_6 as icons

from guard3d import event_text
from guard3d.errors import Guard3DError

Rgba = tuple[float, float, float, float]

ACCENT: Rgba = (0.36, 0.62, 1.0, 1.0)
DIM: Rgba = (0.58, 0.61, 0.68, 1.0)
GOOD: Rgba = (0.35, 0.87, 0.55, 1.0)
WARNING: Rgba = (1.0, 0.78, 0.3, 1.0)
BAD: Rgba = (1.0, 0.45, 0.42, 1.0)
WHITE: Rgba = (1.0, 1.0, 1.0, 1.0)

_TYPING = imgui.InputTextFlags_.auto_select_all.value
_HOVER = imgui.HoveredFlags_.for_tooltip | imgui.HoveredFlags_.allow_when_disabled
_TYPED_NUMBER = re.compile(r"\s*([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)\s*(.*?)\s*")
_KIND_ICONS = {
    "guard": "USER_SHIELD",
    "camera": "VIDEO",
    "player": "PERSON_RUNNING",
    "goal": "FLAG_CHECKERED",
    "shard": "GEM",
    "box": "CUBE",
    "ramp": "STAIRS",
    "door": "DOOR_CLOSED",
    "lamp": "LIGHTBULB",
    "zone": "BAN",
    "link": "WATER_LADDER",
    "area": "SHOE_PRINTS",
    "clue": "MAGNIFYING_GLASS",
    "locker": "BOX_ARCHIVE",
    "disguise": "SHIRT",
    "alarm": "BELL",
}
plain = lru_cache(maxsize=4096)(event_text.plain)
_tooltip: list[str] = []  # the words of the one that is showing, if any


def em(count: float) -> float:
    """A length in pixels, from one in font heights."""
    return count * imgui.get_font_size()


@lru_cache(maxsize=256)
def packed(colour: tuple[float, ...], opacity: float = 1.0) -> int:
    """A colour as draw lists take it."""
    return imgui.color_convert_float4_to_u32([*colour[:3], opacity])


def text(words: str, colour: Rgba | None = None, wrap: bool = False) -> None:
    if wrap:
        imgui.push_text_wrap_pos(0)
    if colour is None:
        imgui.text_unformatted(words)
    else:
        imgui.text_colored(colour, words)  # the binding passes it as an argument, not as a format
    if wrap:
        imgui.pop_text_wrap_pos()


def shortened(words: str) -> str:
    """As much of the words as fits on the rest of the line."""
    room, width = imgui.get_content_region_avail().x, imgui.calc_text_size(words).x
    return words if width <= room else words[: max(int(len(words) * room / width) - 3, 0)] + "…"


def label(words: str, width: float, colour: Rgba | None = None, help: str = "") -> None:
    """The first column of a row, `width` font heights wide."""
    imgui.align_text_to_frame_padding()
    text(words, colour)
    tooltip(help)
    imgui.same_line(em(width))


def tooltip(words: str) -> None:
    """Explain the last item, once the pointer rests on it."""
    if words and imgui.is_item_hovered(_HOVER):
        show_tooltip(words)


def show_tooltip(words: str) -> None:
    _tooltip[:] = [words]


def forget_tooltip() -> None:
    _tooltip.clear()


def draw_tooltip() -> None:
    """Drawn apart from its widget, so that it stays while the panel is reused."""
    if _tooltip and imgui.begin_tooltip():
        imgui.push_text_wrap_pos(em(22))
        imgui.text_unformatted(_tooltip[0])
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def icon(name: str) -> str:
    """A Font Awesome icon, as text."""
    return getattr(icons, f"ICON_FA_{name}")


def icon_of(kind: str) -> str:
    return icon(_KIND_ICONS.get(kind, "SHAPES"))


def begin_choice(key: str, shown: str) -> bool:
    """`imgui.begin_combo`, which would stop showing the words at a "##"."""
    (x, y), width, canvas = (
        imgui.get_cursor_screen_pos(),
        imgui.calc_item_width(),
        imgui.get_window_draw_list(),
    )
    is_open = imgui.begin_combo(key, "", imgui.ComboFlags_.height_largest)
    canvas.push_clip_rect((x, y), (x + width - em(1.6), y + em(2)), True)
    canvas.add_text((x + em(0.45), y + em(0.22)), imgui.get_color_u32(imgui.Col_.text), plain(shown))
    canvas.pop_clip_rect()
    return is_open


def option(key: str, words: str, is_chosen: bool) -> bool:
    """One line of an open list."""
    left, is_clicked = imgui.get_cursor_pos_x(), imgui.selectable(f"##{key}", is_chosen)[0]
    imgui.same_line(left + em(0.3))
    text(plain(words))
    return is_clicked


def choice(key: str, shown: str, options: Iterable[str]) -> str | None:
    """A drop-down list. Gives an option once, when it is chosen."""
    if not begin_choice(key, shown):
        return None
    chosen = [
        words for n, words in enumerate(options) if option(f"{n} {plain(words)}", words, words == shown)
    ]
    imgui.end_combo()
    return chosen[0] if chosen else None


def button(title: str, help: str, enabled: bool = True, lit: bool = False, width: float = 0) -> bool:
    if lit:
        imgui.push_style_color(imgui.Col_.button, (0.22, 0.43, 0.76, 1.0))
    imgui.begin_disabled(not enabled)
    is_clicked = imgui.button(title, (width, 0))
    imgui.end_disabled()
    if lit:
        imgui.pop_style_color()
    tooltip(help)
    return is_clicked


@cache
def title_of(name: str) -> str:
    return name.replace("_", " ").capitalize()


def with_unit(value: float, unit: str) -> str:
    gap = "" if unit.startswith("degrees") else " "
    return f"{value:g}{gap}{unit.replace('degrees', '°')}".strip()


def typed_box(key: str, shown: str, width: float, hint: str = "") -> str | None:
    """A box to type in. Gives what was typed once, when Enter is pressed or the box is left."""
    imgui.set_next_item_width(width)
    _, typed = imgui.input_text_with_hint(key, hint, shown, _TYPING)
    return typed if imgui.is_item_deactivated_after_edit() and typed != shown else None


def read_number(typed: str, name: str, unit: str) -> float:
    """A typed number, with a point or a comma, and with or without its unit."""
    found = _TYPED_NUMBER.fullmatch(typed)
    units = ("", unit, unit.replace("degrees", "°"), unit.replace("degrees", "deg"))
    if found is None or found[2] not in units:
        raise Guard3DError(f"{name} takes a number{f' of {unit}' if unit else ''}, not {typed!r}")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", found[1]):
        raise Guard3DError(
            f"{found[1]} could mean two things: type {found[1].replace(',', '')}, or use a point"
        )
    return float(found[1].replace(",", "."))


def read_wait(typed: str) -> float | tuple[float, ...] | None:
    """Seconds, or a range such as "2 to 5" or "2-5". Nothing typed is no wait of its own."""
    ends = tuple(
        read_number(end, "wait", "s")
        for end in re.split(r"to|\.\.+|(?<=[\ds ])[-\u2013]", typed)
        if typed.strip()
    )
    return ends[0] if len(ends) == 1 else ends or None


def meter(title: str, fraction: float, reading: str, colour: tuple[float, ...]) -> None:
    """A row with a thin bar and its reading."""
    text(title, DIM)
    imgui.same_line(em(6))
    (x, y), width, height = imgui.get_cursor_screen_pos(), em(11), em(1)
    canvas, top, bottom = imgui.get_window_draw_list(), y + height * 0.25, y + height * 0.8
    canvas.add_rect_filled((x, top), (x + width, bottom), packed(WHITE, 0.1), 2)
    if fraction > 0:
        canvas.add_rect_filled((x, top), (x + width * min(fraction, 1), bottom), packed(colour), 2)
    imgui.set_cursor_pos_x(em(17.6))
    text(reading)
