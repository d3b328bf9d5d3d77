"""From a world to the data of a save."""

import json
from typing import Any

from guard3d.settings import Settings
from guard3d.world.reporting import with_names
from guard3d.world.roster import PLAYED_WITH, Profile
from guard3d.world.route import Route
from guard3d.world.saves import working
from guard3d.world.saves.parts import describe_parts
from guard3d.world.saves.records import describe_minds


def describe(world: Any) -> dict[str, Any]:
    level, simulation = world.level, world._simulation
    level.catch_up()
    roster, cameras, clues, sounds = (
        simulation.roster,
        simulation.cameras,
        simulation.clues,
        simulation.sounds,
    )
    set_up = simulation.set_up_now(level)
    state = working.capture(simulation, level)  # first, since it has guards catch up with the navmesh
    return {
        "clock": {name: getattr(simulation, name) for name in ("tick", "tick_rate", "owed_ticks", "seed")},
        "ids": (simulation.last_id, simulation.last_clue_id),
        "rng": simulation.rng.bit_generator.state,
        "teams": simulation.teams.names,
        "hostilities": simulation.teams.changes_since(set_up.enemies),
        "parts": describe_parts(level, set_up.parts),
        "ambient_light": [level.given_ambient_light] * (level.given_ambient_light != set_up.ambient_light),
        "guards": _cast(
            world._guards, simulation.casts["guard"], lambda row: _guard_set_up(roster.profiles[row])
        )
        | describe_minds(roster.minds.rows, roster.tables, [profile.brain for profile in roster.profiles])
        | {
            "minds": roster.minds.rows,
            "actions": roster.actions.rows,
            "bodies": roster.bodies,
            "post_facings": roster.waypoints.rows["facing"][roster.actions.rows["first_waypoint"]],
            "orders": {row: orders for row, each in enumerate(roster.profiles) if (orders := _orders(each))},
            "set_by_hooks": {
                row: {name: getattr(each.config, name) for name, _ in each.before_hooks}
                for row, each in enumerate(roster.profiles)
                if each.before_hooks
            },
            "wake_ticks": simulation.wake_ticks,
            "down_for_good": simulation.down_for_good,
        },
        "cameras": _cast(
            world._cameras, simulation.casts["camera"], lambda row: _camera_set_up(cameras.profiles[row])
        )
        | describe_minds(cameras.minds.rows, cameras.tables, [profile.brain for profile in cameras.profiles])
        | {
            "minds": cameras.minds.rows,
            "mounts": cameras.mounts.rows,
            "teams": [each.team for each in cameras.profiles],
        },
        "targets": _cast(world._targets, simulation.casts["target"], lambda _: {})
        | {"rows": simulation.targets.rows},
        "clues": {"rows": clues.records.rows, "infos": [tuple(info) for info in clues.infos.values()]},
        "fixtures": simulation.fixtures.described(),
        "sounds": [
            [sound._asdict() | {"stimulus": sound.stimulus._asdict()} for sound in waiting]
            for waiting in (sounds.noises, sounds.shouts)
        ],
        "events": [_event(with_names(event)) for event in world._events],
        "working": state,
    }


def _cast(handles: Any, cast: Any, set_up_of: Any) -> dict[str, Any]:
    """No game sets up again one that play has added, so for those the set-up is state too."""
    names = [handle.name for handle in handles.in_order]
    return {
        "names": names,
        "named_so_far": handles.named_so_far,
        "set_ups": {name: set_up_of(row) for row, name in enumerate(names) if name in cast.spawned},
        "gone": list(cast.gone),
    }


def _guard_set_up(profile: Profile) -> dict[str, Any]:
    left_out = "name", "as_added", "before_hooks"
    fields = {name: value for name, value in profile._asdict().items() if name not in left_out}
    return fields | {
        "brain": profile.brain.name,
        "config": _given(profile.tuning()),
        "route": _route(profile.route),
    }


def _camera_set_up(profile: Any) -> dict[str, Any]:
    return {"config": _given(profile.config), "position": profile.position, "facing": profile.facing}


def _orders(profile: Profile) -> dict[str, Any]:
    """Its route, route mode and team, where those are no longer the ones that it was added with."""
    now = {name: getattr(profile, name) for name in PLAYED_WITH}
    changed = {
        name: value
        for (name, value), first in zip(now.items(), profile.as_added, strict=True)
        if value != first
    }
    return changed | ({"route": _route(profile.route)} if "route" in changed else {})


def _route(route: Route) -> list[dict[str, Any]]:
    return [vars(waypoint) for waypoint in route]


def _given(config: Settings) -> dict[str, Any]:
    return {
        each.name: value
        for each in config.settings()
        if (value := getattr(config, each.name)) != each.default
    }


def _event(values: dict[str, Any]) -> dict[str, Any]:
    """One that the next tick is to tell of. Of a game's own data, it keeps what JSON can hold."""
    handles = {
        name: values[name] and (values[name][0].__name__, values[name][1]) for name in ("guard", "target")
    }
    data = values["data"] and json.loads(json.dumps(values["data"], default=lambda _: None, skipkeys=True))
    return values | handles | {"rule": values["rule"] and vars(values["rule"]), "data": data, "clue": None}
