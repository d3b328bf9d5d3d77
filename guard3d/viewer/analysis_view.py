"""Analysis in the viewer: the heat of the watched floor, and the ghost walking its route."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TYPE_CHECKING, Any

from panda3d.core import NodePath

from guard3d import Event, Game, Guard3DError
from guard3d.draw.debug_draw import Heat, Lines
from guard3d.game.controls import STAND, Controls
from guard3d.viewer.shaders import FIGURES
from guard3d.world.edits import Edit

if TYPE_CHECKING:
    from guard3d.analysis.route import Follower

ANALYSIS_KEYS = [("H", "heat"), ("G", "ghost")]
ROUTE_COLOUR = (0.75, 1.0, 1.0, 1.0)


class _Task:
    """An analysis of the game as it has been edited, run beside the frames."""

    def __init__(self, analyse: Callable[..., Any], game: Game, edits: list[Edit]) -> None:
        from guard3d.analysis.scenes import EditedScene

        self.status, self.is_wanted = "Starting…", True
        self.future: Future[Any] = Future()
        Thread(target=self._run, args=(analyse, EditedScene(game.scene, edits)), daemon=True).start()

    def _run(self, analyse: Callable[..., Any], scene: Any) -> None:
        try:
            self.future.set_result(analyse(scene, progress=self._report))
        except Exception as error:
            self.future.set_exception(error)

    def _report(self, work: str, done: float) -> None:
        if not self.is_wanted:
            raise Guard3DError("the guards have been edited")
        self.status = f"{work.capitalize()}… {done:.0%}"


class AnalysisView:
    """The ghost is the game's own player, steered by the route, so it takes shards and opens doors."""

    def __init__(self, game: Game, root: NodePath) -> None:
        self._game, self._heat, self._line = game, Heat(root, "watched floor"), Lines(root, "ghost", 3, 0.35)
        self._heat.node.set_bin("background", FIGURES + 1)  # over the level, under the cones
        self._heat.node.set_alpha_scale(0.8)
        self._edits: list[Edit] = []
        self._tasks: dict[str, _Task] = {}  # by what they find; finished ones hold until the next edit
        self._awaited: set[str] = set()
        self.shows_heat, self._heat_hint = False, ""
        self.follower: Follower | None = None
        self._news = ""
        game.listeners.append(self)

    @property
    def hint(self) -> str:
        for name in self._awaited & self._tasks.keys():
            return self._tasks[name].status
        if self.follower is not None:
            times = f"{self.follower.time:.0f} of {self.follower.route.duration:.0f} s"
            return f"The ghost is walking: {times}. Move to take over."
        return self._news or (self._heat_hint if self.shows_heat else "")

    def toggle_heat(self) -> None:
        self.shows_heat, self._news = not self.shows_heat, ""
        self._awaited.add("heat") if self.shows_heat else self._awaited.discard("heat")
        self._heat.hide()

    def toggle_ghost(self) -> None:
        if self.follower is None:
            self._awaited ^= {"ghost"}
        self._stop_ghost()

    def update(self) -> None:
        """Call it once a frame."""
        if not self._awaited:
            return
        from guard3d import find_ghost, measure_coverage

        jobs: Any = {"heat": (measure_coverage, self._show_heat), "ghost": (find_ghost, self._start_ghost)}
        for name in list(self._awaited):
            (analyse, show), task = jobs[name], self._tasks.get(name)
            if task is None or (task.future.done() and not task.is_wanted):
                self._tasks[name] = _Task(analyse, self._game, self._edits)
            elif task.future.done():
                self._awaited.remove(name)
                try:
                    show(task.future.result())
                except Guard3DError as error:
                    self._news = str(error)

    def steer(self, controls: Controls | None) -> Controls | None:
        """The ghost's controls while it walks, and otherwise those given."""
        if controls not in (None, STAND):
            self.follower, self._news = None, ""  # the line stays, to be followed by hand
        if self._game.outcome is not None:
            self.follower = None
        return controls if self.follower is None else self.follower.next_controls()

    def destroy(self) -> None:
        self._cancel()
        self._heat.destroy()
        self._line.node.remove_node()

    def _show_heat(self, coverage: Any) -> None:
        is_watched, most = coverage.shares > 0, max(coverage.shares.max(), 0.01)
        points, spacing = coverage.points[is_watched], coverage.spacing
        points[:, ::2] = (
            points[:, ::2] // spacing + 0.5
        ) * spacing  # so that squares by a wall do not overlap
        self._heat.show(points, coverage.shares[is_watched] / most, spacing)
        self._heat_hint = f"Bare floor is never watched; the brightest is watched {most:.0%} of the time."

    def _start_ghost(self, ghost: Any) -> None:
        from guard3d.analysis.route import Follower

        if ghost.route is None:
            self._news = f"No ghost route found: {ghost.reason}."
            if ghost.spacing is not None:
                self._news = f"No ghost route found in {ghost.seconds:.0f} s, at {ghost.spacing:g} m spacing."
            return
        self._game.restart()
        self.follower = Follower(self._game, ghost.route)
        self._line.add_path(ghost.route.positions, ROUTE_COLOUR)
        self._line.show()

    def _stop_ghost(self) -> None:
        self.follower, self._news = None, ""
        self._line.show()

    def _cancel(self) -> None:
        for task in self._tasks.values():
            task.is_wanted = False

    # As the game's listener

    def edited(self, edit: Edit) -> None:
        self._edits.append(edit)
        self._cancel()
        self._stop_ghost()
        if self.shows_heat:
            self._awaited.add("heat")

    def restarted(self) -> None:
        self.follower = None

    def stepped(self, controls: Controls | None, events: list[Event]) -> None:
        """Ticks change no finding."""
