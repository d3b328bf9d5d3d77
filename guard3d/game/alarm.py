"""Alarm panels. A sentry that is alarmed runs to the nearest, and that sends every guard to the trouble."""

from collections.abc import Sequence

import numpy as np

from guard3d.arrays import Vector
from guard3d.decide.brains import STEALTH
from guard3d.decide.rows import Rule, State
from guard3d.mind import Go, Pace
from guard3d.world.events import Event
from guard3d.world.guard import Guard
from guard3d.world.world import World

SENTRY = STEALTH.extend(
    name="sentry",
    facts=["on_call"],
    states=[State("run_to_alarm", go=Go.DESTINATION, pace=Pace.RUN, alarmed=True, shouts=True)],
    rules=[Rule("chase", "on_call", "run_to_alarm"), Rule("run_to_alarm", "not on_call", "chase")],
)


class Alarm:
    def __init__(self, world: World, panels: Sequence[Vector]) -> None:
        self._world, self._panels = world, np.reshape(panels, (-1, 3))
        self.is_ringing = False
        self._runner: Guard | None = None

    def step(self, events: list[Event]) -> bool:
        """True in the tick that it goes off. It does that once."""
        runner = self._runner
        if runner is not None and (runner.removed or runner.is_down):
            runner = self._runner = None
        if runner is None:
            for event in events if len(self._panels) and not self.is_ringing else ():
                if event.to_state == "chase" and event.guard.brain is SENTRY and self._send(event.guard):
                    break
        elif runner.state == "run_to_alarm" and (runner.facts["arrived"] or runner.facts["no_path"]):
            runner.set_fact("on_call", False)
            self.is_ringing, self._runner = runner.facts["arrived"], None
            for guard in self._world.guards if self.is_ringing else ():
                if not self._world.is_hostile(guard.team, runner.team):
                    guard.alert(runner.last_known_position)
            return self.is_ringing
        return False

    def _send(self, guard: Guard) -> bool:
        starts = np.broadcast_to(guard.position, self._panels.shape)
        paths = self._world.level.navmesh.find_paths(starts, self._panels)
        if paths.complete.any() and guard.last_known_position is not None:
            guard.destination = self._panels[np.where(paths.complete, paths.lengths, np.inf).argmin()]
            guard.set_fact("on_call", True)
            self._runner = guard
        return self._runner is not None
