"""Opening Ursina quietly, in a window or with none."""

import inspect
import io
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from panda3d.core import (
    AntialiasAttrib,
    DynamicTextFont,
    Filename,
    PNMImage,
    SamplerState,
    StringStream,
    WindowProperties,
    load_prc_file_data,
)

from guard3d import Guard3DError
from guard3d.atomic_write import write_file

WINDOW_SIZE, PICTURE_SIZE = (1280, 720), (3200, 1800)
OVERSAMPLING = 2  # offscreen buffers ignore multisampling, so a picture is drawn larger and shrunk

_SETTINGS = """
audio-library-name null
depth-bits 24
framebuffer-stencil true
print-pipe-types false
notify-level fatal
# What the driver says of a shader that it refuses.
notify-level-glgsg error
default-directnotify-level error
# A software driver compiles a shader for this, which delays the first frame.
driver-generate-mipmaps false
model-cache-dir
textures-power-2 none
"""
_SMOOTH_EDGES = "framebuffer-multisample true\nmultisamples 4\n"


class NoDisplay(Guard3DError):
    """No window can be opened here."""


def open_app(title: str, size: tuple[int, int] | None, offscreen: bool) -> Any:
    """The Ursina app. There can be one in a process."""
    is_linux = sys.platform == "linux"
    has_graphics_card = not is_linux or any(
        Path("/dev", name).exists() for name in ("dri", "nvidiactl", "dxg")
    )
    multisamples = has_graphics_card and not offscreen  # too slow in software
    settings = _SETTINGS + _SMOOTH_EDGES * multisamples
    if offscreen and is_linux:
        settings += "load-display p3headlessgl\naux-display pandagl\n"
    load_prc_file_data("guard3d", settings)
    with (
        redirect_stdout(io.StringIO()),  # Ursina reports its folders, monitors and window
        # It searches all under the script's folder for each asset, and that may hold a virtual environment.
        _swapped(sys, "argv", [__file__]),
        # Each of its shaders inspects the stack, which searches every loaded module: half a second in all.
        _swapped(inspect, "getmodule", lambda *_: None),
    ):
        import ursina

        ursina.window.make_editor_gui = lambda: None  # menus and function keys of its own, and slow to build

        try:
            app = ursina.Ursina(
                title=title,
                icon="",
                size=size or (PICTURE_SIZE if offscreen else WINDOW_SIZE),
                window_type="offscreen" if offscreen else "onscreen",
                development_mode=False,
                editor_ui_enabled=False,
                fullscreen=False,
                borderless=False,
            )
        except Exception as error:  # Panda3D raises nothing more exact
            raise _no_opengl(offscreen, str(error).rstrip(".")) from error
    if not app.win.get_gsg().get_supports_glsl():
        raise _no_opengl(offscreen, "the driver has no shaders")
    ursina.application.print_info = False
    app.ignore("aspectRatioChanged")  # Ursina would lay out its own interface, which is not shown, and say so
    for region in app.win.get_active_display_regions():  # unused layers for interfaces: each clears the depth
        region.active = region.camera == app.cam
    app.win.set_clear_stencil_active(True)
    if size is None and not offscreen and (zoom := display_zoom(app)) > 1:
        room = (
            0.9 * app.pipe.get_display_width() or math.inf,
            0.9 * app.pipe.get_display_height() or math.inf,
        )
        zoom = max(min(zoom, *np.divide(room, WINDOW_SIZE)), 1)
        width, height = (round(zoom * side) for side in WINDOW_SIZE)
        app.win.request_properties(WindowProperties(size=(width, height), origin=(-2, -2)))  # -2 is centred
    if multisamples:
        app.render.set_antialias(AntialiasAttrib.M_multisample)
    return app


def display_zoom(app: Any) -> float:
    """2 where the system is set to 200%. The HUD and the inspector follow the window's size."""
    return float(app.pipe.get_display_zoom())


@contextmanager
def _swapped(module: ModuleType, name: str, value: object) -> Iterator[None]:
    original = getattr(module, name)
    setattr(module, name, value)
    try:
        yield
    finally:
        setattr(module, name, original)


def _no_opengl(offscreen: bool, cause: str) -> Guard3DError:
    if not offscreen:
        return NoDisplay(cause)
    packages = " (on Debian: libegl1 and libgl1-mesa-dri)" if sys.platform == "linux" else ""
    return Guard3DError(f"cannot take a screenshot: {cause}. It needs OpenGL 2.1{packages}")


def load_font() -> DynamicTextFont:
    """The typeface that comes with Ursina."""
    from ursina import application

    font = DynamicTextFont(
        Filename.from_os_specific(str(application.internal_fonts_folder / "OpenSans-Regular.ttf"))
    )
    font.pixels_per_unit, font.page_size, font.texture_margin = 48, (512, 512), 4
    font.minfilter = SamplerState.FT_linear_mipmap_linear
    return font


def check_picture_path(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise Guard3DError(f"{path}: a screenshot's name must end in .png or .jpg")
    if not path.absolute().parent.is_dir():
        raise Guard3DError(f"{path}: there is no folder {path.parent}")


def save_picture(app: Any, path: Path) -> None:
    """Save the last frame drawn."""
    drawn, encoded = PNMImage(), StringStream()
    app.win.get_screenshot(drawn)
    image = PNMImage(drawn.get_x_size() // OVERSAMPLING, drawn.get_y_size() // OVERSAMPLING)
    image.quick_filter_from(drawn)
    image.write(encoded, "picture" + path.suffix.lower())
    try:
        written = write_file(path, encoded.data)
    except OSError as error:
        raise Guard3DError(f"{path}: {error.strerror}") from error
    if written != path:
        print(f"Another program holds {path}: the picture is in {written}.", file=sys.stderr)
