"""The strip along the bottom of a replay: buttons, a bar to scrub, and marks where things happened."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import NamedTuple

from imgui_bundle import imgui

from guard3d.inspector import widgets
from guard3d.inspector.event_log import MOST_LINES, Line, line_for
from guard3d.inspector.inspector import Inspector
from guard3d.inspector.widgets import ACCENT, BAD, DIM, GOOD, WARNING, WHITE, em, icon, packed, plain
from guard3d.recording.moment import Moment
from guard3d.recording.recording import Recording
from guard3d.world.events import Event

HEIGHT = 5.6  # font heights
_KEYS = "Space: play    Left, Right: one tick (Shift: a second)    Up, Down: marks    Right drag: orbit"
_SNAP = 0.3  # font heights from a mark within which a click goes to it
_COLOURS = {
    **dict.fromkeys(("attack", "caught", "dead"), BAD),
    **dict.fromkeys(("shard", "unlocked", "won"), GOOD),
    **dict.fromkeys(("edit", "restart", "scene"), ACCENT),
    "spotted": WARNING,
}


class Marker(NamedTuple):
    tick: int
    line: Line
    is_news: bool  # of the player or the scene, and so drawn above the guards' changes of state


class Timeline:
    """A recording's playhead. A `FrameLoop` runs on its `step` and `moment`."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self.tick = 0
        self.bar = (0.0, 0.0, 0.0)  # left, right and middle, in pixels
        self._ticks: list[int] = []  # with `_lines`, every event but the waypoints
        self._lines: list[Line] = []
        self._logged = 0  # how many of them have happened
        self._marks: list[Marker] = []
        for event in recording.events():
            if (kind := event["kind"]) != "waypoint":
                self._ticks.append(event["tick"])
                self._lines.append(line := line_for(event))
                if kind == "transition" or kind in _COLOURS:
                    line = line._replace(colour=_COLOURS.get(kind, line.colour))
                    self._marks.append(Marker(event["tick"], line, kind in _COLOURS))
        self._mark_ticks = [mark.tick for mark in self._marks]
        self._strokes: tuple[float, dict[tuple[int, bool], int]] = 0.0, {}

    def show_in(self, inspector: Inspector, on_seek: Callable[[], object]) -> None:
        self._inspector, self._clock, self._on_seek = inspector, inspector.clock, on_seek
        inspector.panel.strip = HEIGHT, self._draw

    def moment(self) -> Moment:
        return self._recording.moment(self.tick)

    def step(self) -> list[Event]:
        self.tick = min(self.tick + 1, self._recording.last_tick)
        self._clock.paused |= self.tick == self._recording.last_tick
        return []

    def play_or_pause(self) -> None:
        if self._clock.paused and self.tick == self._recording.last_tick:
            self.play_again()
        else:
            self._clock.paused = not self._clock.paused

    def play_again(self) -> None:
        self.go_to(0)
        self._clock.paused = False

    def go_to(self, tick: int, guard: str | None = None) -> None:
        self._clock.paused, self.tick = True, min(max(tick, 0), self._recording.last_tick)
        self._on_seek()
        editor, moment = self._inspector.editor, self.moment()
        for kind, rows in (("camera", moment.cameras), ("guard", moment.guards)):
            if guard is not None and rows.find(guard):
                editor.refresh(moment)
                editor.select_item(editor.changes.item(kind, guard))

    def skip(self, way: int) -> None:
        """Go to the next mark, or with -1 to the one before; past the last, to the end."""
        ticks = self._mark_ticks
        place = bisect_right(ticks, self.tick) if way > 0 else bisect_left(ticks, self.tick) - 1
        if 0 <= place < len(ticks):
            self.go_to(ticks[place], self._marks[place].line.guard)
        else:
            self.go_to(way * self._recording.last_tick)

    def _draw(self) -> None:
        if (count := bisect_right(self._ticks, self.tick)) != self._logged:
            self._logged = count
            self._inspector.panel.log.replace(self._lines[max(count - MOST_LINES, 0) : count])
        self._draw_bar()
        self._draw_buttons()

    def _draw_buttons(self) -> None:
        recording, paused = self._recording, self._clock.paused
        for title, help, action in (
            ("BACKWARD_FAST", "The mark before (Up).", lambda: self.skip(-1)),
            ("BACKWARD_STEP", "One tick back (Left).", lambda: self.go_to(self.tick - 1)),
            ("PLAY" if paused else "PAUSE", "Play or pause (Space).", self.play_or_pause),
            ("FORWARD_STEP", "One tick on (Right).", lambda: self.go_to(self.tick + 1)),
            ("FORWARD_FAST", "The next mark (Down).", lambda: self.skip(1)),
        ):
            if widgets.button(f"{icon(title)}###{help}", help, width=em(2.1)):
                action()
            imgui.same_line()
        now = recording.take_of(self.tick).time_of(self.tick)
        widgets.text(f"  {now:.2f} of {recording.seconds:.2f} s")
        imgui.same_line(em(22))
        widgets.text(widgets.shortened(_KEYS), DIM)

    def _draw_bar(self) -> None:
        (left, top), width = imgui.get_cursor_screen_pos(), max(imgui.get_content_region_avail().x, 1)
        middle, canvas = top + em(1.3), imgui.get_window_draw_list()
        self.bar = left, left + width, middle
        per_tick = width / max(self._recording.last_tick, 1)
        imgui.invisible_button("bar", (width, em(2.6)))
        if imgui.is_item_active() or imgui.is_item_hovered():
            self._follow_pointer((imgui.get_mouse_pos().x - left) / per_tick, em(_SNAP) / per_tick)
        x = left + self.tick * per_tick
        canvas.add_rect_filled(
            (left, middle - em(0.15)), (left + width, middle + em(0.15)), packed(WHITE, 0.2)
        )
        canvas.add_rect_filled((left, middle - em(0.15)), (x, middle + em(0.15)), packed(ACCENT))
        near, far, thickness = em(0.3), em(1.1), em(0.14)
        for (offset, is_news), colour in self._strokes_for(per_tick).items():
            low, high = (middle - far, middle - near) if is_news else (middle + near, middle + far)
            canvas.add_rect_filled((left + offset, low), (left + offset + thickness, high), colour)
        canvas.add_line((x, top), (x, top + em(2.6)), packed(WHITE), em(0.1))
        canvas.add_circle_filled((x, middle), em(0.4), packed(WHITE))

    def _follow_pointer(self, tick: float, reach: float) -> None:
        ticks = self._mark_ticks
        near = self._marks[bisect_left(ticks, tick - reach) : bisect_right(ticks, tick + reach)]
        if imgui.is_item_active():
            if near and not imgui.is_mouse_dragging(imgui.MouseButton_.left):
                mark = min(near, key=lambda mark: abs(mark.tick - tick))
                self.go_to(mark.tick, mark.line.guard)
            else:
                self.go_to(round(tick))
        elif near:
            lines = [
                plain(f"{mark.line.time:.2f}  {mark.line.guard}  {mark.line.words}") for mark in near[:8]
            ]
            widgets.show_tooltip("\n".join(lines + [f"and {len(near) - 8:,} more"] * (len(near) > 8)))

    def _strokes_for(self, per_tick: float) -> dict[tuple[int, bool], int]:
        """A crowd has more marks than the bar has pixels, and the last in each place stands for them."""
        if self._strokes[0] != per_tick:
            strokes = {
                (round(mark.tick * per_tick / 2) * 2, mark.is_news): packed(mark.line.colour or WHITE)
                for mark in self._marks
            }
            self._strokes = per_tick, strokes
        return self._strokes[1]
