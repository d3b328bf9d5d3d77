"""Someone who works the inspector in a real window, with a real mouse and keyboard."""

from contextlib import contextmanager

from tests.windows import open_window


class User:
    def __init__(self, window):
        self.window, self.ask = window, window.ask
        window.wait_frames(3)

    def do(self, *arguments):
        self.window.xdotool(*arguments)
        self.window.wait_frames(2)
        self.window.wait_until("inspector._gui.is_settled and not inspector._router._waiting")

    def point_at(self, place):
        """A widget's label, a point in the scene, or a pixel."""
        if isinstance(place, str):
            place = self.ask(f"host.place({place!r})")
        elif len(place) == 3:
            place = self.ask(f"host.pixel({tuple(place)})")
        self.window.move_mouse(*place)
        self.window.wait_frames(2)

    def click(self, place, *then):
        self.point_at(place)
        self.do("click", 1, *then)

    def drag(self, *places):
        self.point_at(places[0])
        self.do("mousedown", 1)
        for place in places[1:]:
            self.point_at(place)
        self.do("mouseup", 1)

    def type_into(self, label, words):
        """With no pause after the click, as a quick typist on a slow machine does."""
        self.click(label, "key", *words, "Return")

    def reads(self, words):
        return self.window.wait_until(f"any({words!r} in text for text in host.texts)")


@contextmanager
def playing(*arguments, cwd=None):
    with open_window("-m", "tests.inspector.host", *arguments, cwd=cwd) as window:
        yield User(window)
