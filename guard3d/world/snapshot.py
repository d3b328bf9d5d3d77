"""A world's state, frozen so that it can be gone back to."""

import io
import pickle
from dataclasses import dataclass
from typing import Any

from guard3d.decide.brain import Brain
from guard3d.decide.rows import State
from guard3d.level.level import Level, LevelSnapshot
from guard3d.navigation.navmesh import NavMesh
from guard3d.world.handles import SavedHandles
from guard3d.world.simulation import Simulation

_UNCHANGING = frozenset((Brain, State))


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """From `World.snapshot`. It pickles, and restores into any world with the same fixed geometry."""

    level: LevelSnapshot
    frozen: bytes
    shared: list[Any]  # the profiles, then brains and states: none of them changes, and hooks need not pickle
    handles: tuple[SavedHandles, ...]  # of the guards, the targets and the cameras
    waiting: list[dict[str, Any]]  # the events that the next tick is to tell of, with names for handles


def freeze(simulation: Simulation, level: Level) -> tuple[bytes, list[Any]]:
    """The simulation as bytes, less the level and the other objects that need no copy."""
    profiles = simulation.roster.profiles
    shared: list[Any] = [profiles.copy()]
    places = {id(level): -1, id(profiles): 0}

    class Freezer(pickle.Pickler):
        def persistent_id(self, item: Any) -> Any:
            if type(item) is NavMesh:
                return item.settings.agent_radius, item.settings.agent_height
            if type(item) in _UNCHANGING and id(item) not in places:
                places[id(item)] = len(shared)
                shared.append(item)
            return places.get(id(item))

    frozen = io.BytesIO()
    Freezer(frozen).dump(simulation)
    return frozen.getvalue(), shared


def thaw(snapshot: Snapshot, level: Level) -> Simulation:
    """A fresh copy of the frozen simulation, in a level that has been restored."""
    outside = [snapshot.shared[0].copy(), *snapshot.shared[1:], level]

    class Thawer(pickle.Unpickler):
        def persistent_load(self, place: Any) -> Any:
            return level.navmesh_for(*place) if isinstance(place, tuple) else outside[place]

    simulation: Simulation = Thawer(io.BytesIO(snapshot.frozen)).load()
    return simulation
