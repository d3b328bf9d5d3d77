"""An analysis as lines for people."""

from collections.abc import Iterator, Sequence

from guard3d.analysis.report import Analysis
from guard3d.analysis.sweeps import Variant, describe
from guard3d.checks import format_point

MOST_WINDOWS = 4
_NO_EXPLOITS = "none found by rushing, perching, luring or slamming doors."
_NOT_PROOF = "A route may still exist: try a longer --seconds or a finer --spacing."


def analysis_lines(analysis: Analysis) -> Iterator[str]:
    coverage, route = analysis.coverage, analysis.ghost_route
    yield (
        f"{analysis.scene.name}: {coverage.area:,.0f} square metres of floor, "
        f"sampled every {coverage.spacing:g} m for {coverage.seconds:.0f} s"
    )
    yield f"  in view at an average moment  {coverage.watched_share:6.1%}"
    yield f"  never watched                 {coverage.never_watched_share:6.1%}"
    yield f"  always watched                {coverage.always_watched_share:6.1%}"
    if coverage.area_left_out:
        yield f"  ({coverage.area_left_out:,.0f} more, far from every patrol and errand, are left out)"
    if analysis.places:
        yield ""
        rows = [("Place", "At", "Watched", "Safe windows (s)")]
        for name, position, share, windows in analysis.places:
            rows.append((name, format_point(position), f"{share:.0%}", _windows(windows, share)))
        yield from _table(rows)
    yield ""
    if route is not None:
        yield (
            f"Ghost route: {route.duration:.1f} s and {route.length:.1f} m, "
            f"with {route.time_waiting:.1f} s of waiting and {route.time_crouching:.1f} s of crouching."
        )
        yield "Replayed on the real guards, it was never seen or heard, and no clue of it was found."
    else:
        yield f"No ghost route found: {analysis.ghost.explanation}."
        if analysis.ghost.spacing is not None:
            yield _NOT_PROOF
    if analysis.places:
        yield ""
        yield f"Exploits: {len(analysis.exploits) or _NO_EXPLOITS}"

        yield from (f"  {exploit.kind:<5}  {exploit.message}" for exploit in analysis.exploits)


def sweep_lines(variants: Sequence[Variant]) -> Iterator[str]:
    rows = [(*variants[0].settings, "Watched", "Never watched", "Ghost time")]
    for each in variants:
        time = (
            f"none found: {each.ghost.explanation}" if each.ghost_time is None else f"{each.ghost_time:.1f} s"
        )
        shares = f"{each.watched_share:.1%}", f"{each.never_watched_share:.1%}"
        rows.append((*map(describe, each.settings.values()), *shares, time))
    yield from _table(rows)
    if any(not each.ghost and each.ghost.spacing is not None for each in variants):
        yield _NOT_PROOF


def _windows(windows: list[tuple[float, float]], share: float) -> str:
    if share in (0, 1):
        return "none" if share else "always"
    more = len(windows) - MOST_WINDOWS
    shown = ", ".join(f"{start:.1f}-{end:.1f}" for start, end in windows[:MOST_WINDOWS])
    return f"{shown} and {more} more" if more > 0 else shown


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
