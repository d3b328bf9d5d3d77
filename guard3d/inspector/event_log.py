"""The Log tab: what has happened lately, newest first."""

from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

from imgui_bundle import imgui

from guard3d.draw.palette import state_colour
from guard3d.event_text import who_and_what
from guard3d.inspector import widgets
from guard3d.inspector.widgets import DIM, Rgba, em, plain
from guard3d.world.events import Event

MOST_LINES = 1000


class Line(NamedTuple):
    time: float
    guard: str
    words: str
    colour: Rgba | None


class EventLog:
    def __init__(self) -> None:
        self.lines: deque[Line] = deque(maxlen=MOST_LINES)
        self._of_all_guards = True

    def add(self, events: Iterable[Event], selected: str | None) -> None:
        """Only the selected guard's waypoints are noted: a crowd's would drown all else."""
        for event in events:
            if event.kind != "waypoint" or event.guard.name == selected:
                self.forget_after(event.time)
                self.lines.appendleft(line_for(event.as_dict()))

    def replace(self, lines: list[Line]) -> None:
        """Given oldest first."""
        self.lines = deque(reversed(lines), MOST_LINES)

    def forget_after(self, time: float) -> None:
        """When a restored game goes back, what came later has not happened yet."""
        while self.lines and self.lines[0].time > time + 1e-6:  # a line's time is rounded
            self.lines.popleft()

    def draw(self, name: str) -> None:
        _, self._of_all_guards = imgui.checkbox("All guards", self._of_all_guards)
        imgui.same_line()
        if widgets.button("Clear", "Empty the log."):
            self.lines.clear()
        lines = self.lines if self._of_all_guards else [line for line in self.lines if line.guard == name]
        if not lines:
            widgets.text("Nothing has happened yet.", DIM)
        rows = imgui.ListClipper()
        rows.begin(len(lines))
        while rows.step():
            for index in range(rows.display_start, rows.display_end):
                line = lines[index]
                widgets.text(f"{line.time:.2f}", DIM)
                imgui.same_line(em(3.8))
                words = plain(f"{line.guard}  {line.words}")
                widgets.text(widgets.shortened(words), line.colour)
                widgets.tooltip(words)


def line_for(event: dict[str, Any]) -> Line:
    """The line for an event's JSON object, live or recorded."""
    line = Line(event["time"], *who_and_what(event, arrow="»"), None)
    if event["kind"] == "transition":
        return line._replace(colour=(*state_colour(event.get("to", "")), 1.0))
    if event["kind"] == "waypoint":
        return line._replace(words=f"reached waypoint {event.get('waypoint', 0) + 1}", colour=DIM)
    return line
