"""guard3d replay"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from guard3d.cli.options import ScreenshotFile, check_seconds
from guard3d.cli.running import may_have_display
from guard3d.cli.terminal import note, say
from guard3d.errors import Guard3DError
from guard3d.event_text import describe

if TYPE_CHECKING:
    from guard3d.recording.recording import Recording

DIFFERS = 1


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A recording, as --record writes.")],
    verify: Annotated[
        bool, typer.Option("--verify", help="Simulate it again, and name the first tick that differs.")
    ] = False,
    screenshot: ScreenshotFile = None,
    seconds: Annotated[
        float | None,
        typer.Option(metavar="N", help="Open, or take the picture, at this time.", callback=check_seconds),
    ] = None,
) -> None:
    """Scrub through a recording, with the inspector's reasons at each moment."""
    from guard3d.recording.recording import load_recording

    if verify and (screenshot is not None or seconds is not None):
        raise Guard3DError("--verify checks the whole recording and draws nothing: give it alone")
    with load_recording(file) as recording:
        if verify:
            _verify(recording)
        else:
            _show(recording, screenshot, seconds)


def _verify(recording: "Recording") -> None:
    if difference := recording.first_difference():
        say(f"{recording.path}: {difference} (recorded by {recording.written_by})")
        if not recording.is_from_this_release:
            say(
                "Guards have changed since that release, so this run cannot be expected to repeat. "
                "The file is sound: without --verify it plays as it was recorded."
            )
        raise typer.Exit(DIFFERS)
    say(f"{recording.path}: verified: {recording.last_tick:,} ticks ({recording.seconds:g} s), all the same")


def _show(recording: "Recording", screenshot: Path | None, seconds: float | None) -> None:
    if seconds is not None and seconds > recording.seconds + 0.005:
        raise Guard3DError(
            f"--seconds is {seconds:g}, but {recording.path} ends at {recording.seconds:.2f} s"
        )
    cause = "No display found"
    if screenshot is not None or may_have_display():
        from guard3d.viewer.replay import replay
        from guard3d.viewer.window import NoDisplay

        try:
            return replay(recording, screenshot, seconds)
        except NoDisplay as error:
            cause = f"No display to use ({error})"
    note(f"{cause}: printing the events of {recording.path}.")
    for event in recording.events():
        say(describe(event))
