"""guard3d analyze"""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

from guard3d.cli.options import SceneName
from guard3d.cli.terminal import note, say
from guard3d.errors import Guard3DError

_BAR = 20


def analyze(
    scene: SceneName,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=A,B,C", help="Compare values of a guard setting. Repeat it for more."),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write the plots.")] = Path(),
    no_plots: Annotated[bool, typer.Option("--no-plots", help="Write no plots.")] = False,
    record: Annotated[bool, typer.Option("--record", help="Write a recording of each exploit too.")] = False,
    seconds: Annotated[
        float | None, typer.Option(metavar="N", help="The span of time to watch and search.")
    ] = None,
    spacing: Annotated[float | None, typer.Option(metavar="N", help="Metres between floor samples.")] = None,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Processes for --vary.")] = None,
) -> None:
    """Measure the watched floor, and look for a route that no guard notices and for exploits."""
    values = _read_values(vary or [])
    if (record or not no_plots) and out.exists() and not out.is_dir():
        raise Guard3DError(f"--out must be a folder, and {out} is a file")

    from guard3d.analysis import report, sweeps
    from guard3d.cli.analysis_text import analysis_lines, sweep_lines
    from guard3d.scene.loading import load_scene

    loaded, plots = load_scene(scene), []
    with _progress() as progress:
        if values:
            variants = sweeps.vary(loaded, values, seconds, spacing, jobs, progress)
            lines, result = (
                sweep_lines(variants),
                {"scene": loaded.name, "variants": [each.as_dict() for each in variants]},
            )
        else:
            analysis = report.analyze(loaded, seconds, spacing, progress)
            lines, result = analysis_lines(analysis), analysis.as_dict() if as_json else {}
        if not no_plots:
            progress("drawing", 0.0)
            from guard3d.analysis.chart import save_chart

            plots = [save_chart(loaded, variants, out)] if values else analysis.save_plans(out)
        if record and not values:
            out.mkdir(parents=True, exist_ok=True)
            plots += analysis.save_exploits(out)
    if as_json:
        print(json.dumps(result | {"plots": list(map(str, plots))}))
    else:
        for line in (*lines, *([""] if plots else []), *(f"Wrote {plot}" for plot in plots)):
            say(line)


def _read_values(options: list[str]) -> dict[str, list[float | str]]:
    values: dict[str, list[float | str]] = {}
    for option in options:
        name, _, listed = (part.strip() for part in option.partition("="))
        if not listed.strip(", "):
            raise Guard3DError(
                f"--vary takes a field and its values, as in field_of_view=60,90, not {option!r}"
            )
        for word in filter(None, map(str.strip, listed.split(","))):
            value: float | str = word
            with suppress(ValueError):
                value = float(word)
            values.setdefault(name, []).append(value)
    return values


@contextmanager
def _progress() -> Iterator[Callable[[str, float], None]]:
    """On stderr: a terminal gets one line that fills, and a log a line for each quarter of each task."""
    logged = set()

    def show(work: str, done: float) -> None:
        if sys.stderr.isatty():
            print(f"[{'#' * int(_BAR * done):.<{_BAR}}] {work:<40}", end="\r", file=sys.stderr, flush=True)
        elif (mark := (work, int(4 * done))) not in logged:
            logged.add(mark)
            note(f"{work}: {done:.0%}" if done else work)

    try:
        yield show
    finally:
        if sys.stderr.isatty():
            print(" " * (_BAR + 43), end="\r", file=sys.stderr, flush=True)
