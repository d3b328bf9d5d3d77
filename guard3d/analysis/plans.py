"""A plan of each floor, with its heat, its patrols and the ghost's route."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.transforms import offset_copy

from guard3d.analysis.coverage import Coverage
from guard3d.analysis.errands import patrol_paths
from guard3d.analysis.pictures import add_text
from guard3d.analysis.route import GhostRoute
from guard3d.analysis.storeys import section, storey_heights, storey_of
from guard3d.arrays import Floats
from guard3d.game.game import Game
from guard3d.geometry.mesh import join
from guard3d.scene.scene import Scene
from guard3d.sense.targets import CROUCHED_HEAD, STANDING_HEAD

NEVER, PATROL, GHOST, INK = "#cfe6dc", "#5b2a86", "#0057d8", "#1d232b"
HEAT = ListedColormap(colormaps["YlOrRd"](np.linspace(0.05, 0.9, 64))).with_extremes(under=NEVER)
MOST_NAMES = 16  # guards or shards; more are drawn with no names
MOST_PIXELS = 2000  # of heat, along a side
SHORTEST_WAIT = 1.0  # seconds, to be marked
TIME_LABELS = 12


def floor_plans(scene: Scene, coverage: Coverage, route: GhostRoute | None) -> Iterator[Figure]:
    """A figure for each storey, from the lowest up."""
    game = scene.build_game()
    storeys = storey_heights(coverage.points, coverage.spacing, game.world.level.settings.agent_height)
    for storey in range(len(storeys)):
        yield _Plan(game, coverage, route, storeys, storey).figure


class _Plan:
    def __init__(
        self, game: Game, coverage: Coverage, route: GhostRoute | None, storeys: Floats, storey: int
    ) -> None:
        self._game, self._storeys, self._storey = game, storeys, storey
        floor = coverage.points[self._is_here(coverage.points)]
        low, high = floor.min(axis=0) - 2, floor.max(axis=0) + 2
        width, _, depth = high - low
        inches = 9 if max(width, depth) < 60 else 13
        size = np.maximum(np.array([width, depth]) * inches / max(width, depth), (6.5, 2.5))
        self.figure = figure = Figure(figsize=(size[0] + 2.0, size[1] + 2.1))
        # Placed by hand: a layout engine would draw everything twice.
        whole = np.tile(figure.get_size_inches(), 2)
        self._axes: Axes = figure.add_axes(tuple((0.75, 1.3, *size) / whole))
        self._axes.set(xlabel="x (m)", ylabel="z (m)", aspect="equal")

        bar = figure.add_axes(tuple((size[0] + 0.95, 1.3, 0.18, size[1]) / whole))
        figure.colorbar(self._draw_heat(coverage), bar, format="{x:.0%}", label="share of the time watched")
        self._draw_walls()
        self._draw_patrols()
        self._draw_errands()
        if route is not None:
            self._draw_ghost(route)
        self._axes.set(xlim=(low[0], high[0]), ylim=(high[2], low[2]))  # z runs down, as a grid's rows do
        self._draw_headings(coverage, route, whole)

    def _is_here(self, points: Any) -> np.ndarray:
        return storey_of(np.asarray(points), self._storeys) == self._storey

    def _draw_headings(self, coverage: Coverage, route: GhostRoute | None, whole: Floats) -> None:
        title = self._game.scene.title[:60]
        if len(self._storeys) > 1:
            title += f", floor {self._storey + 1} (y = {self._storeys[self._storey]:g} m)"
        ghost = "no ghost route found" if route is None else f"the ghost takes {route.duration:.1f} s"
        detail = f"{coverage.seconds:.0f} s of patrols, sampled every {coverage.spacing:g} m; {ghost}"
        add_text(self.figure, 0.75 / whole[0], 1 - 0.38 / whole[1], title, size=14, weight="bold")
        add_text(self.figure, 0.75 / whole[0], 1 - 0.64 / whole[1], detail, size=10)
        handles = [Patch(color=NEVER, label="never watched"), *self._axes.get_legend_handles_labels()[0]]
        self.figure.legend(handles=handles, loc="lower center", ncols=6, frameon=False, fontsize=9)

    def _draw_heat(self, coverage: Coverage) -> Any:
        cell = max(coverage.spacing, np.ptp(coverage.points, axis=0).max() / MOST_PIXELS)
        cells = np.floor(coverage.points[:, ::2] / cell).astype(int)
        first, end, here = cells.min(axis=0), cells.max(axis=0) + 1, self._is_here(coverage.points)
        image = np.full(end - first, np.nan)
        np.fmax.at(image, tuple((cells[here] - first).T), coverage.shares[here])
        extent = tuple(cell * np.array([first[0], end[0], end[1], first[1]]))
        return self._axes.imshow(image.T, HEAT, Normalize(1e-9, 1), extent=extent, interpolation="nearest")

    def _draw_walls(self) -> None:
        level, floor = self._game.world.level, self._storeys[self._storey]
        boxes = [each.box.mesh() for each in level.obstacles if each.material == "solid"]
        solid = join([level.all_triangles("solid"), *boxes])
        doors = join(door.box.mesh() for door in level.doors)
        for mesh, height, colour, width, label in (
            (solid, CROUCHED_HEAD, "#8d939c", 1.3, "low cover"),
            (level.all_triangles("foliage"), CROUCHED_HEAD, "#2e8b3d", 1.3, "foliage"),
            (level.all_triangles("glass"), STANDING_HEAD, "#27b3d6", 1.8, "glass"),
            (solid, STANDING_HEAD, INK, 1.8, "wall"),
            (join(zone.box.mesh() for zone in level.zones), STANDING_HEAD, "#e0218a", 0.8, "zone"),
            (doors, CROUCHED_HEAD, "#96591b", 1.8, "door"),
        ):
            self._add_lines(section(mesh, floor + height), label, color=colour, linewidth=width)

    def _draw_patrols(self) -> None:
        guards = self._game.world.guards
        is_crowd = len(guards) > MOST_NAMES
        style = {
            "color": PATROL,
            "linewidth": 0.5 if is_crowd else 1.1,
            "alpha": min(0.85, 100 / max(len(guards), 1)),
        }
        self._add_paths(patrol_paths(self._game), "patrol", **style)
        self._add_marks(self._game.world.positions, "guard's start", "^", PATROL, 4 if is_crowd else 8)
        cameras = self._game.world.cameras
        self._add_marks([camera.position for camera in cameras], "camera", "v", "#e0218a", 9)
        for guard in () if is_crowd else (*guards, *cameras):
            self._add_name(guard.position, guard.name[:24], PATROL)

    def _draw_errands(self) -> None:
        game = self._game
        links = [end for link in game.world.level.links for end in (link.start, link.end)]
        self._add_marks(links, "ladder, drop or jump", "H", "#96591b", 9)
        self._add_marks(game.shards, "shard", "D", "#19c3c9", 9)
        for number, shard in enumerate(game.shards if len(game.shards) <= MOST_NAMES else (), 1):
            self._add_name(shard, f"shard {number}", INK)
        self._add_marks([] if game.player is None else game.player.position, "start", "o", "white", 10)
        self._add_marks(game.goal or [], "goal", "*", "#ffd21f", 18)

    def _draw_ghost(self, route: GhostRoute) -> None:
        for crouching, label, colour in ((False, "ghost walks", GHOST), (True, "ghost crouches", "#00a86b")):
            legs = [[a.position, b.position] for a, b in route.legs() if a.crouching == crouching]
            self._add_paths(
                np.reshape(legs, (-1, 2, 3)), label, color=colour, linewidth=2.4, capstyle="round"
            )
        waits = [
            a.position
            for a, b in route.legs()
            if a.position == b.position and b.time - a.time >= SHORTEST_WAIT
        ]
        self._add_marks(waits, "ghost waits", "s", GHOST, 7)
        every = next((n for n in (1, 2, 5, 10, 20, 60) if route.duration / n <= TIME_LABELS), 300)
        last = route[0].position
        for time in range(every, int(route.duration), every):
            if np.linalg.norm(np.subtract(position := route.at(time).position, last)) > 1:
                self._add_name(position, f"{time} s", GHOST, rise=-12)
                last = position

    def _add_paths(self, paths: Any, label: str, **style: Any) -> None:
        """The legs of some paths that have an end on this storey."""
        legs = np.concatenate([np.empty((0, 2, 3)), *(np.stack([p[:-1], p[1:]], axis=1) for p in paths)])
        self._add_lines(legs[self._is_here(legs).any(axis=1)][..., ::2], label, **style)

    def _add_lines(self, segments: Any, label: str, **style: Any) -> None:
        if len(segments):
            self._axes.add_collection(LineCollection(segments, label=label, **style))

    def _add_marks(self, points: Any, label: str, marker: str, colour: str, size: float) -> None:
        points = np.reshape(points, (-1, 3))
        if len(points := points[self._is_here(points)]):
            self._axes.plot(
                *points[:, ::2].T, marker, color=colour, markersize=size, mec=INK, mew=0.8, label=label
            )

    def _add_name(self, point: Any, text: str, colour: str, rise: float = 7) -> None:
        if self._is_here(point):
            shifted = offset_copy(self._axes.transData, self.figure, 5, rise, "points")
            backing = {"boxstyle": "round,pad=0.12", "color": "white", "alpha": 0.75, "linewidth": 0}
            add_text(
                self._axes, point[0], point[2], text, transform=shifted, color=colour, size=8, bbox=backing
            )
