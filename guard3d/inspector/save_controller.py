"""Save, reloads and their conflicts, Copy as Python, and the question before quitting."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

from imgui_bundle import imgui

from guard3d.atomic_write import write_file
from guard3d.errors import Guard3DError
from guard3d.inspector import widgets
from guard3d.inspector.editor import Editor
from guard3d.inspector.python_text import as_python
from guard3d.inspector.widgets import BAD, DIM, GOOD, WARNING, em, icon, plain
from guard3d.scene.document import SceneDocument

POLL_INTERVAL = 0.4  # seconds between looks at the scene file
MESSAGE_TIME = 8.0  # seconds that a message stays
_QUESTION = "Unsaved edits"
_MOST_CONFLICTS = 5


class SaveController:
    """Edits go to the scene file or, with none, become Python."""

    def __init__(self, editor: Editor, document: SceneDocument | None) -> None:
        self._editor = editor
        self._document = document
        self._next_poll = 0.0
        self._copied = ""
        self._quit: Callable[[], object] | None = None  # while the question stands
        self._is_discarding = False

    @property
    def needs_an_answer(self) -> bool:
        return self._quit is not None

    def poll(self) -> bool:
        """Look at the file now and then. True if it has a new problem that the user must see."""
        document, now = self._document, time.monotonic()
        if document is None or now < self._next_poll or self._editor.is_mid_gesture:
            return False
        self._next_poll = now + POLL_INTERVAL
        problems = document.error, document.conflicts
        if document.poll():
            self._editor.tell(f"Reloaded {document.name}" + ", with your edits" * bool(self._editor.changes))
        return any((document.error, document.conflicts)) and problems != (document.error, document.conflicts)

    def keep(self) -> None:
        """Save or, with no scene file, copy."""
        if self._document is not None:
            self._editor.tell(self._document.save())
            return
        import pyperclip  # type: ignore[import-untyped]

        self._copied = as_python(self._editor)
        _print(self._copied)
        try:
            pyperclip.copy(self._copied)
            self._editor.tell("Copied, and printed in the terminal")
        except pyperclip.PyperclipException:
            self._editor.tell("Printed in the terminal. To copy it as well, install xclip or wl-clipboard")

    def ask_to_quit(self, quit: Callable[[], object]) -> None:
        if self._document is not None and self._editor.changes:
            self._quit = quit
        else:
            quit()

    def rescue(self) -> None:
        """The program is ending with no chance to ask, so put unsaved edits where they can be found."""
        if self._is_discarding or not self._editor.changes:
            return
        self._is_discarding = True
        if self._document is not None:
            try:
                _print(f"guard3d: there were unsaved edits. {self._document.save_copy('-unsaved')}")
            except Guard3DError as error:
                _print(f"guard3d: there were unsaved edits. {error}")
        self.print_what_is_left()

    def print_what_is_left(self) -> None:
        if self._editor.changes and (source := as_python(self._editor)) not in ("", self._copied):
            source = f"# guard3d: what was changed in the inspector\n{source}"
            if not _print(source):
                write_file(Path("guards-unsaved.py"), source.encode(errors="backslashreplace"), replace=False)

    def draw_button(self) -> None:
        editor, document = self._editor, self._document
        if document is None:
            title, help = (
                f"{icon('COPY')}  Copy as Python",
                "Copy what you have changed, to paste into your game.",
            )
        elif document.own_path is None:
            title = f"{icon('FLOPPY_DISK')}  Save a copy"
            help = "Save this scene as a new file of yours, in the current folder (Ctrl+S)."
            if document.scene.is_model:
                help = "A model is never written to. Save a scene file beside it (Ctrl+S)."
        else:
            title, help = (
                f"{icon('FLOPPY_DISK')}  Save",
                plain(f"Write the changes to {document.own_path} (Ctrl+S)."),
            )
        is_unsaved = document is not None and bool(editor.changes)
        if widgets.button(f"{title}###keep", help, lit=is_unsaved):
            editor.postpone(self.keep)
        if document is not None:
            imgui.same_line()
            widgets.text(
                widgets.shortened("* " * is_unsaved + plain(document.name)), WARNING if is_unsaved else DIM
            )

    def draw_problems(self) -> None:
        document, postpone = self._document, self._editor.postpone
        if document is None or not (document.error or document.conflicts):
            return
        imgui.separator()
        if document.error:
            widgets.text(plain(document.error), BAD, wrap=True)
            widgets.text("The scene runs on as it was, until the file is mended.", DIM, wrap=True)
        else:
            widgets.text(
                plain(f"{document.name} has changed, and clashes with your edits:"), WARNING, wrap=True
            )
            for conflict in document.conflicts[:_MOST_CONFLICTS]:
                widgets.text(plain(conflict), wrap=True)
            if (more := len(document.conflicts) - _MOST_CONFLICTS) > 0:
                widgets.text(f"and {more:,} more", DIM)
            for title, keep_mine in (("Keep mine", True), ("Take the file's", False)):
                if widgets.button(title, "Reload. Everything that does not clash is kept, from both sides."):
                    postpone(lambda keep_mine=keep_mine: document.resolve(keep_mine))  # type: ignore[misc]
                imgui.same_line()
        if widgets.button("Save mine as a copy", "Leave the file alone, and go on in a new one beside it."):
            postpone(lambda: self._editor.tell(document.save_copy()))

    def draw_message(self, right: float, bottom: float) -> None:
        """Over the view and not in the panel, so that nothing under the pointer shifts."""
        message = self._editor.message
        if message is None or time.monotonic() - message.time > MESSAGE_TIME:
            return
        imgui.set_next_window_pos((right - em(0.8), bottom - em(3.5)), imgui.Cond_.always, (1, 1))
        flags = imgui.WindowFlags_
        imgui.begin(
            "message",
            None,
            flags.no_decoration | flags.no_inputs | flags.always_auto_resize | flags.no_focus_on_appearing,
        )
        imgui.push_text_wrap_pos(min(em(34), right - em(2)))
        widgets.text(plain(message.words), BAD if message.is_error else GOOD)
        imgui.pop_text_wrap_pos()
        imgui.end()

    def draw_question(self) -> None:
        quit, document = self._quit, self._document
        if quit is None or document is None:
            return
        if not imgui.is_popup_open(_QUESTION):
            imgui.open_popup(_QUESTION)
        imgui.set_next_window_pos(imgui.get_main_viewport().get_center(), imgui.Cond_.always, (0.5, 0.5))
        if not imgui.begin_popup_modal(_QUESTION, None, imgui.WindowFlags_.always_auto_resize)[0]:
            return
        widgets.text(plain(f"Save your edits to {document.name} before quitting?"))
        imgui.spacing()
        answers = {"Save and quit": self._save_and_quit, "Quit without saving": self._discard_and_quit}
        for title, answer in answers.items():
            if imgui.button(title):
                self._editor.postpone(lambda answer=answer: answer(quit))  # type: ignore[misc]
                self._quit = None
            imgui.same_line()
        if (
            imgui.button("Cancel")
            or imgui.is_key_pressed(imgui.Key.escape, repeat=False)
            or self._quit is None
        ):
            self._quit = None
            imgui.close_current_popup()
        imgui.end_popup()

    def _save_and_quit(self, quit: Callable[[], object]) -> None:
        self.keep()
        if self._editor.message is not None:
            _print(self._editor.message.words)  # the window is about to go
        self.print_what_is_left()
        self._discard_and_quit(quit)

    def _discard_and_quit(self, quit: Callable[[], object]) -> None:
        self._is_discarding = True
        quit()


def _print(words: str) -> bool:
    """Whether it was printed. A console that lacks a character must not cost the user their edits."""
    if sys.stdout is None:
        return False
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(words.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except OSError:  # the terminal has been closed
        return False
    return True
