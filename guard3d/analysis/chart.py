"""The plot of a sweep: watched floor and ghost time against the first field varied."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from guard3d.analysis.pictures import add_text, save_plot
from guard3d.analysis.sweeps import Variant, describe
from guard3d.config import GuardConfig
from guard3d.scene.scene import Scene

MOST_LABELS = 12


def save_chart(scene: Scene, variants: Sequence[Variant], folder: Path) -> Path:
    """Write the plot as a PNG. The other fields' values each get a line."""
    field = next(iter(variants[0].settings))
    lines: dict[str, list[Variant]] = {}
    for variant in sorted(variants, key=lambda variant: variant.settings[field]):
        others = (f"{name} {describe(value)}" for name, value in variant.settings.items() if name != field)
        lines.setdefault(", ".join(others), []).append(variant)

    figure = Figure(figsize=(10, 4.6))
    figure.subplots_adjust(left=0.08, right=0.98, top=0.83, bottom=0.13)
    floor, ghost = figure.subplots(1, 2, sharex=True)
    for label, line in lines.items():
        values = [variant.settings[field] for variant in line]
        (drawn,) = floor.plot(values, [variant.watched_share for variant in line], "o-", label=label)
        times = [float("nan") if each.ghost_time is None else each.ghost_time for each in line]
        ghost.plot(values, times, "o-", color=drawn.get_color())
        missed = [variant.settings[field] for variant in line if variant.ghost_time is None]
        top = ghost.get_xaxis_transform()
        ghost.plot(missed, [0.96] * len(missed), "x", color=drawn.get_color(), ms=9, mew=2, transform=top)

    unit = GuardConfig.setting(field).unit
    times = [variant.ghost_time for variant in variants if variant.ghost_time is not None]
    most_watched = max(0.01, *(variant.watched_share for variant in variants))
    floor.set(title="Floor in view at an average moment", ylim=(0, 1.15 * most_watched))
    floor.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    note = "" if len(times) == len(variants) else "; a cross where no route was found"
    ghost.set(title=f"Ghost time (s){note}", ylim=(0, 1.15 * max([1.0, *times])))
    for axes in floor, ghost:
        axes.set_xlabel(f"{field} ({unit})" if unit else field)
        axes.grid(alpha=0.3)
    if 1 < len(lines) <= MOST_LABELS:
        floor.legend(fontsize=8)
    add_text(figure, 0.08, 0.93, scene.title[:60], size=14, weight="bold")
    return save_plot(figure, folder, f"{scene.name}-sweep")
