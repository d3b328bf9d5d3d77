"""Finding a ghost route: search a forecast of the patrols, try the result on the real guards, and mend it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from guard3d.analysis.blame import stopping_place
from guard3d.analysis.danger import EVERY_DANGER, SEEN_CROUCHED, SEEN_STANDING, Forecast
from guard3d.analysis.errands import after_the_heist, errands_of, longest_lap, shortest_tour
from guard3d.analysis.floor import (
    Progress,
    choose_spacing,
    count_steps,
    floor_in_play,
    least_spacing,
    quietly,
)
from guard3d.analysis.patrols import STRETCH
from guard3d.analysis.replay import Failure, replay_in_game, replay_in_world
from guard3d.analysis.route import GhostRoute, route_along
from guard3d.analysis.scenes import as_scene
from guard3d.analysis.search import Move, spread, trace_back
from guard3d.analysis.ways import MAX_SHARDS, SLOWEST, Ways
from guard3d.arrays import Vector
from guard3d.checks import as_point, format_point
from guard3d.formats.files import FilePath
from guard3d.game.settings import PlayerConfig
from guard3d.level.parts import Door
from guard3d.navigation.navmesh import NavMesh
from guard3d.navigation.polygons import NONE
from guard3d.scene.scene import Scene

SHORTEST_SEARCH, LONGEST_SEARCH = 120.0, 600.0  # seconds, unless the walk alone needs more
PATIENCE = 4  # times the unguarded walk plus the longest patrol are searched, within those bounds
MOST_TRIALS = 30
CHEAP = 2_500_000  # places times steps: a search this small is repeated twice as finely before it gives up


@dataclass(frozen=True)
class Ghost:
    """What came of looking for a ghost route. It is true if one was found."""

    route: GhostRoute | None
    reason: str = ""  # why there is no route to show
    spacing: float | None = None  # metres between the places searched, if there was anything to search
    step: float | None = None  # seconds between the moments
    seconds: float | None = None  # the span that the search was allowed
    stopped_at: Vector | None = None  # where the best try ends
    stopped_by: str | None = None  # the name of a guard or a camera

    def __bool__(self) -> bool:
        return self.route is not None

    @property
    def explanation(self) -> str:
        """The reason, and what was searched."""
        if self.spacing is None:
            return self.reason
        resolution = f"{self.spacing:g} m and {self.step:.2f} s"
        where = f"; it is stopped at {format_point(self.stopped_at)}" if self.stopped_at else ""
        where += f" by {self.stopped_by!r}" if self.stopped_by else ""
        return (
            f"{self.reason}{where} (searched a span of {self.seconds:.0f} s, at a resolution of {resolution})"
        )

    def as_dict(self) -> dict[str, Any]:
        search: dict[str, Any] = {"spacing": self.spacing, "step": self.step, "seconds": self.seconds}
        search |= {"stopped_at": self.stopped_at and list(self.stopped_at), "stopped_by": self.stopped_by}
        return {
            "ghost_time": None if self.route is None else self.route.duration,
            "ghost_route": None if self.route is None else self.route.as_list(),
            "ghost_shuts_doors": self.route is not None and self.route.shuts_doors,
            "ghost_search": search | {"reason": self.reason or None},
        }


def find_ghost(
    scene: Scene | FilePath,
    seconds: float | None = None,
    spacing: float | None = None,
    progress: Progress = quietly,
) -> Ghost:
    """Look for a way through every shard to the goal, unnoticed and leaving no clue."""
    scene = as_scene(scene)
    game = scene.build_game()
    if scene.spec.player is None or game.player is None:
        return Ghost(None, "the scene has no player")
    if len(game.shards) > MAX_SHARDS:
        return Ghost(None, f"a ghost can be sought for at most {MAX_SHARDS} shards")
    if not (errands := errands_of(game, game.player.position)):
        return Ghost(None, "the scene has no goal and no shards")
    for errand in errands:
        if errand.spot is None:
            return Ghost(None, f"the player cannot get to {errand.name} at {format_point(errand.position)}")
    order, length = shortest_tour(game, game.player.position, errands)
    if length == np.inf:
        return Ghost(None, "one-way links allow no order in which to take the shards and finish")

    player, floor = PlayerConfig(**scene.spec.player.given(PlayerConfig)), floor_in_play(game)
    walk = length / max(player.walk_speed, player.crouch_speed, SLOWEST)
    usual = PATIENCE * (walk + longest_lap(game.world))
    usual = round(min(max(usual, SHORTEST_SEARCH), max(LONGEST_SEARCH, 2 * walk)), -1)
    first_spacing = choose_spacing(floor, spacing)
    for each in (first_spacing, first_spacing / 2):
        ways = Ways(game, player, floor, each, errands, order)
        steps = count_steps(seconds, usual, ways.step, len(ways.points))
        hunt = _Hunt(scene, ways, steps, progress)
        route, reason = hunt.run(shuts_doors=False)
        if route is None and Door.noun in hunt.clues_found:
            hunt = _Hunt(scene, ways, steps, progress)
            route, reason = hunt.run(shuts_doors=True)
        is_cheap = steps * len(ways.points) <= CHEAP and each / 2 >= least_spacing(floor)
        if route is not None or spacing is not None or not is_cheap:
            break
    stopped = hunt.stopped(after_the_heist(game)) if route is None else (None, None)
    return Ghost(route, reason, each, round(ways.step, 4), round(steps * ways.step, 1), *stopped)


class _Hunt:
    """One search at one resolution."""

    def __init__(self, scene: Scene, ways: Ways, steps: int, progress: Progress) -> None:
        self._scene, self._ways, self._progress = scene, ways, progress
        self._danger = np.zeros((steps + 1, len(ways.points)), np.uint8)
        self._reached = np.zeros(self._danger.shape, np.uint64)
        self._filled = 0  # the steps of `_reached` that hold
        self._forecasts = [Forecast(scene, ways.points, ways.step)]
        self._foreseen: list[set[int]] = [set()]  # the sets of opened doors that have had a forecast
        self._failures: Counter[int] = Counter()  # by place
        self._narrow_win: GhostRoute | None = None
        self.clues_found: set[str] = set()
        self._last_failure: Failure | None = None  # of a replay, unless the search has since run out

    def run(self, shuts_doors: bool) -> tuple[GhostRoute | None, str]:
        """A route, or None and the reason."""
        route, reason = self._try_routes(shuts_doors)
        return (self._narrow_win, "") if route is None and self._narrow_win is not None else (route, reason)

    def _try_routes(self, shuts_doors: bool) -> tuple[GhostRoute | None, str]:
        ways = self._ways
        for _ in range(MOST_TRIALS):
            step, place = self._search()
            if place == NONE:
                is_cornered = step < len(self._danger)
                cornered = f"every way tried is noticed within {step * ways.step:.1f} s"
                if self._last_failure is not None and self._last_failure.clue:
                    return (
                        None,
                        f"every way tried leaves a clue, the {self._last_failure.clue}, that is found",
                    )
                self._last_failure = None
                return None, cornered if is_cornered else "no way tried gets to the end unnoticed"
            way = trace_back(ways.moves, self._danger, self._reached, step, place, ways.last_stage)
            route = route_along(ways.start, way, ways.points, ways.step)
            route.shuts_doors = shuts_doors
            self._progress("trying the route on the guards", step / len(self._danger))
            openings: dict[int, int] = {}
            if (failure := replay_in_world(self._scene, route)) is None:
                failure, openings = replay_in_game(self._scene, route)
            if failure is None and (not openings or self._narrow_win is not None):
                return route, ""
            if failure is None:  # look for one with a margin from what its open doors show
                self._narrow_win = route
                self._foresee(openings)
                continue
            self._last_failure = failure
            if failure.clue is not None:
                self.clues_found.add(failure.clue)
                self._keep_away(failure, route)
            elif set(openings) in self._foreseen:
                self._avoid(way, round(failure.time / ways.step))
            else:
                self._foresee(openings)
        return None, f"each of the {MOST_TRIALS} routes that looked safe failed in a replay"

    def stopped(self, navmesh: NavMesh) -> tuple[Vector, str | None]:
        """Where the best try ends, and by whom."""
        if self._last_failure is not None:
            return as_point(np.round(self._last_failure.place, 2), "place"), self._last_failure.by
        stages = np.bitwise_or.reduce(self._reached[: self._filled], axis=0)
        every = int(np.bitwise_or.reduce(stages))
        stage = min((each for each in range(64) if every >> each & 1), key=self._ways.errands_left)
        reached = self._ways.points[stages >> np.uint64(stage) & np.uint64(1) == 1]
        return stopping_place(self._scene, navmesh, reached, self._ways.left_at(stage))

    def _search(self) -> tuple[int, int]:
        """The first step and place that win. With none, the step at which the search ran out, and NONE."""
        ways, danger, reached = self._ways, self._danger, self._reached
        longest_move = int(ways.moves.table["steps"].max())
        reached[0, ways.start] = 1
        while (first := self._filled) < len(danger):
            self._progress("searching for a ghost route", first / len(danger))
            lately = ways.points[reached[max(first - longest_move, 0) : max(first, 1)].any(axis=0)]
            if not len(lately):
                return 1 + int(np.flatnonzero(reached[:first].any(axis=1))[-1]), NONE
            end, spare = min(first + STRETCH, len(danger)), (STRETCH + longest_move) * ways.stride
            for forecast in self._forecasts:
                forecast.mark(danger, end, lately.min(axis=0) - spare, lately.max(axis=0) + spare)
            reached[max(first, 1) : end] = 0
            step, place = spread(ways.moves, danger, reached, first, end, ways.is_goal, ways.last_stage)
            if place != NONE:
                self._filled = step
                return step, place
            self._filled = end
        return len(danger), NONE

    def _foresee(self, openings: dict[int, int]) -> None:
        """An open door shows more, and no longer holds a guard up. Be safe with it, as without it."""
        self._foreseen.append(set(openings))
        self._forecasts[1:] = [Forecast(self._scene, self._ways.points, self._ways.step, openings)]
        self._filled = 0

    def _keep_away(self, found: Failure, route: GhostRoute) -> None:
        """No route ends before this one, so whichever leaves that clue before it was found fails likewise."""
        ways = self._ways
        is_near = np.linalg.norm(ways.points - found.place, axis=1) <= ways.clue_range
        self._danger[: round(min(found.time, route.duration) / ways.step) + 1, is_near] = EVERY_DANGER
        self._filled = 0

    def _avoid(self, way: list[tuple[int, int, Move]], step: int) -> None:
        """Rule out the move that failed round that step, for longer each time that its place fails."""
        timed = [each for each in way if each[2].steps] or [(0, self._ways.start, self._ways.moves.table[0])]
        _, place, move = next((each for each in timed if each[0] >= step), timed[-1])
        self._failures[place] += 1
        spare = 4 ** (self._failures[place] - 1)
        first = max(step - spare, 0)
        self._danger[first : step + spare + 1, place] |= SEEN_CROUCHED if move["crouching"] else SEEN_STANDING
        self._filled = min(self._filled, first)
