"""Working state: paths, search beliefs, budgets, and the tables of a navmesh that play has changed.

It lets a run go on bit for bit, and is used only by the release and the game that saved it. Any other
works it out again. No object is ever made from it: its values are put into objects that are there.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable
from copy import copy
from typing import Any

import numpy as np

from guard3d.arrays import RecordList
from guard3d.budget import Budget
from guard3d.level.level import Level
from guard3d.navigation.area_table import AreaTable
from guard3d.navigation.link_table import LinkTable
from guard3d.navigation.navmesh import NavMesh
from guard3d.navigation.pool import Pool
from guard3d.navigation.tables import Tables
from guard3d.search.searches import Searches
from guard3d.version import __version__
from guard3d.world.simulation import Simulation

MOST_EDGES = 200_000  # a larger navmesh is not saved, and counts as the same only if play changed it alike

# The classes whose attributes are saved, each with those that follow from the level.
_OPENED: dict[type, tuple[str, ...]] = {
    Tables: ("baker", "parts"),
    LinkTable: ("links",),
    AreaTable: (),
    Pool: (),
    Budget: (),
    Searches: ("_level", "tables_id"),
}


def capture(simulation: Simulation, level: Level) -> dict[str, Any]:
    crowd, actions = simulation.roster.crowd, simulation.roster.actions.rows
    crowd.follow_navmeshes()
    simulation.searches.follow_navmesh()
    return {
        "conditions": _conditions(simulation, level),
        "navmeshes": {
            size: _capture_navmesh(navmesh) for size, navmesh in _navmeshes(simulation, level).items()
        },
        "crowd": crowd.working_state(),
        "searches": _values_of(simulation.searches),
        "parties": (actions["party"].copy(), actions["search_cell"].copy()),
        "sounds": (_values_of(simulation.sounds.budget), simulation.sounds.turn),
        "doors": simulation.fixtures.uses_by_key(),
        "shouts": simulation.shouts,
        "percepts": [
            senses.percepts[: senses.count] for senses in (simulation.senses, simulation.cameras.senses)
        ],
    }


def resume(simulation: Simulation, level: Level, saved: dict[str, Any]) -> bool:
    """Whether the game is as it was, so that the working state could be used."""
    navmeshes = _navmeshes(simulation, level)
    if saved["conditions"] != _conditions(simulation, level):
        return False
    if not all(_resume_navmesh(navmeshes[size], each) for size, each in saved["navmeshes"].items()):
        return False
    simulation.roster.crowd.resume(saved["crowd"])
    _fill(simulation.searches, saved["searches"])
    simulation.searches.tables_id = level.navmesh.tables_id
    actions, sounds = simulation.roster.actions.rows, simulation.sounds
    actions["party"], actions["search_cell"] = saved["parties"]
    _fill(sounds.budget, saved["sounds"][0])
    sounds.turn, simulation.shouts[:] = saved["sounds"][1], saved["shouts"]
    simulation.fixtures.list_doors(list(simulation.fixtures.doors), saved["doors"])
    for senses, percepts in zip(
        (simulation.senses, simulation.cameras.senses), saved["percepts"], strict=True
    ):
        senses.percepts, senses.count = (
            np.resize(percepts.astype(senses.percepts.dtype), len(percepts) + 16),
            len(percepts),
        )
    return True


def _conditions(simulation: Simulation, level: Level) -> str:
    """A hash of all that working state depends on."""
    roster, parts = simulation.roster, level.navmesh.parts
    layouts = _layouts_in([roster.bodies, roster.crowd.agents, simulation.searches, level.navmesh.tables])
    cast = roster.minds.rows["id"].tolist(), roster.bodies[["radius", "height"]].tolist()
    conditions = hashlib.sha256(
        repr((__version__, layouts, cast, simulation.tick_rate, level.settings)).encode()
    )
    for key, part in sorted(parts.items()):
        conditions.update(str(key).encode())
        for piece in (
            part if isinstance(part, tuple) and isinstance(part[0], np.ndarray) else [repr(part).encode()]
        ):
            conditions.update(np.ascontiguousarray(piece).data)
    return conditions.hexdigest()


def _layouts_in(things: Iterable[Any]) -> list[Any]:
    """Of the records in some arrays, or in objects whose attributes are saved."""
    layouts = []
    for thing in things:
        rows = thing.rows if isinstance(thing, RecordList) else thing
        if isinstance(rows, np.ndarray) and rows.dtype.names:
            layouts.append(rows.dtype.descr)
        elif type(thing) in _OPENED:
            layouts += _layouts_in(thing.tables if type(thing) is Pool else vars(thing).values())
    return sorted(layouts, key=repr)


def _navmeshes(simulation: Simulation, level: Level) -> dict[tuple[float, float], NavMesh]:
    in_use = level.navmesh, *(group.navmesh for group in simulation.roster.crowd.groups)
    return {(each.settings.agent_radius, each.settings.agent_height): each for each in in_use}


def _capture_navmesh(navmesh: NavMesh) -> dict[str, Any]:
    is_saved = navmesh.has_history and len(navmesh.surface.edges) <= MOST_EDGES
    return {
        "hash": _hash_of(navmesh),
        "mesh_version": navmesh.mesh_version,
        "has_history": navmesh.has_history,
        "tables": _values_of(navmesh.tables) if is_saved else None,
    }


def _resume_navmesh(navmesh: NavMesh, saved: dict[str, Any]) -> bool:
    if saved["tables"] is not None:
        _fill(tables := copy(navmesh.tables), saved["tables"])
        navmesh.take_tables(tables, saved["mesh_version"])
    elif navmesh.has_history and not saved["has_history"]:
        navmesh.bake_afresh()
    return _hash_of(navmesh) == saved["hash"]


def _hash_of(navmesh: NavMesh) -> str:
    polygons, edges, graph = navmesh.surface.polygons, navmesh.surface.edges, navmesh.graph
    columns = (
        polygons["first_edge"],
        polygons["edge_count"],
        edges["start_x"],
        edges["neighbour"],
        edges["portal"],
    )
    return hashlib.sha256(
        b"".join(each.tobytes() for each in (*columns, graph.polygons["region"]))
    ).hexdigest()


def _values_of(thing: Any) -> Any:
    if isinstance(thing, RecordList):
        return thing.rows
    if type(thing) not in _OPENED:
        return thing
    state = thing.__getstate__()
    return {name: _values_of(value) for name, value in state.items() if name not in _OPENED[type(thing)]}


def _fill(thing: Any, values: dict[str, Any]) -> None:
    state = dict(thing.__getstate__())
    for name in state.keys() - _OPENED[type(thing)]:
        if type(old := state[name]) in _OPENED:
            _fill(old, values[name])
        elif isinstance(old, RecordList):
            old.keep(np.zeros(len(old.rows), bool))
            old.append(len(values[name]))[:] = values[name]
        else:
            state[name] = Counter(values[name]) if isinstance(old, Counter) else values[name]
    thing.__setstate__(state) if hasattr(thing, "__setstate__") else vars(thing).update(state)
