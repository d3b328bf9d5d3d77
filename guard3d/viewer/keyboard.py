"""Keys and the mouse, turned into the player's controls and the camera's moves."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from guard3d import Controls
from guard3d.arrays import Floats, Vector
from guard3d.viewer.camera import FOCAL_LENGTH
from guard3d.viewer.game_view import GameView

PLAYER_KEYS = [("WASD", "move"), ("Shift", "sprint"), ("C", "crouch"), ("Space", "throw"), ("E", "use")]
CAMERA_KEYS = [
    ("Right drag, Z X", "orbit"),
    ("Middle drag, I J K L", "pan"),
    ("Wheel, = -", "zoom"),
    ("PgUp PgDn, [ ]", "show the storey above or below"),
    ("V", "look at the selection, or the player again"),
]
_MOVES = ("d", "right arrow"), ("a", "left arrow"), ("w", "up arrow"), ("s", "down arrow")

ORBIT_SPEED = 100.0  # degrees a second, by key
DRAG_DEGREES = 0.3  # for each pixel
ZOOM_STEP = 0.85
# A trackpad sends a hundred steps for one flick, so they are spent at a rate, and few are kept waiting.
ZOOM_RATE, MOST_ZOOM_OWED = 6.0, 3.0  # steps a second, and steps
PAN_SPEED = 0.5  # of the camera's distance, a second
BLIND_THROW = 8.0  # metres ahead, with the pointer out of the window


class Keyboard:
    """Reads Ursina's input. `actions` maps the name of a key to what pressing it does."""

    def __init__(self, app: Any, view: GameView) -> None:
        from ursina import Entity, held_keys  # only once `open_app` has silenced the audio

        self.view = view
        self.actions: dict[str, Callable[[], object]] = {
            "scroll up": lambda: self._scroll(1),
            "scroll down": lambda: self._scroll(-1),
            **dict.fromkeys(("page up", "]"), lambda: self.view.step_storey(1)),
            **dict.fromkeys(("page down", "["), lambda: self.view.step_storey(-1)),
            "v": lambda: self.view.toggle_focus(),
        }
        self._zoom_owed = 0.0
        self._app, self._held_keys = app, held_keys
        self._down: set[str] = set()
        self._pressed: set[str] = set()  # since the last tick: a tap may begin and end within a frame
        self._dragged_from: Floats | None = None
        Entity(input=self._on_key)

    def move_camera(self, dt: float) -> None:
        """Call it once a frame."""
        view, camera = self.view, self.view.camera
        camera.orbit(ORBIT_SPEED * dt * (self.is_down("x") - self.is_down("z")))
        steps = min(max(self._zoom_owed, -ZOOM_RATE * dt), ZOOM_RATE * dt)
        self._zoom_owed -= steps
        camera.zoom_by(ZOOM_STEP ** (steps + 8 * dt * (self.is_down("=", "+") - self.is_down("-"))))
        right, forward = self.is_down("l") - self.is_down("j"), self.is_down("i") - self.is_down("k")
        push = np.array(camera.on_ground(right, forward))
        if view.player_facing is None:
            push += self._move()
            self._pressed.clear()
        push *= PAN_SPEED * dt
        pointer = self.pointer() if self.is_down("right mouse", "middle mouse") else None
        if pointer is not None and self._dragged_from is not None:
            right, up = (pointer - self._dragged_from) * tuple(self._app.win.size) / 2  # pixels
            if self.is_down("right mouse"):
                camera.orbit(-right * DRAG_DEGREES, -up * DRAG_DEGREES)
            else:  # the floor stays under the pointer
                drag = camera.on_ground(right, up / math.sin(math.radians(camera.pitch)))
                push -= np.divide(drag, self._app.win.get_y_size() * FOCAL_LENGTH)
        self._dragged_from = pointer
        if push.any():
            view.pan(push * np.linalg.norm(camera.position - camera.focus))

    def _scroll(self, steps: int) -> None:
        self._zoom_owed = min(max(self._zoom_owed + steps, -MOST_ZOOM_OWED), MOST_ZOOM_OWED)

    def controls(self) -> Controls:
        """What the player asks for in the next tick."""
        controls = Controls(
            move=self._move(),
            sprint=self.is_down("shift", "left shift", "right shift"),
            crouch=self.is_down("c"),
            throw=self._aim() if "space" in self._pressed else None,
            use="e" in self._pressed,
            grab="f" in self._pressed,
        )
        self._pressed.clear()
        return controls

    def _on_key(self, key: str) -> None:
        # Ctrl+S saves and Ctrl+Z undoes: neither may move the player or the camera.
        if any(self._held_keys[modifier] for modifier in ("control", "meta")):
            self._down = set()
            return
        self._down = {name for name, amount in self._held_keys.items() if amount}
        self._pressed.add(key)
        if key in self.actions:
            self.actions[key]()

    def is_down(self, *keys: str) -> bool:
        return not self._down.isdisjoint(keys)

    def _move(self) -> tuple[float, float]:
        pushed = self._down | self._pressed
        right, left, forward, back = (not pushed.isdisjoint(keys) for keys in _MOVES)
        return self.view.camera.on_ground(right - left, forward - back)

    def pointer(self) -> Floats | None:
        """From -1 to 1 each way across the window."""
        watcher = self._app.mouseWatcherNode
        return np.array(watcher.get_mouse()) if watcher is not None and watcher.has_mouse() else None

    def _aim(self) -> Vector:
        """The point under the pointer, at the height of the player's feet."""
        view, pointer = self.view, self.pointer()
        aim = view.subject + np.multiply(view.player_facing or 0, BLIND_THROW)
        if pointer is not None and (ray := view.camera.ray(*pointer))[1] < -0.01:
            aim = view.camera.position + ray * (view.subject[1] - view.camera.position[1]) / ray[1]
        x, y, z = aim.tolist()
        return x, y, z
