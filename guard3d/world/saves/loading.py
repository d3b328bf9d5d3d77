"""From the data of a save to a running world, which may have been patched since."""

import math
from collections.abc import Iterable
from itertools import groupby
from typing import Any

import numpy as np

from guard3d.checks import as_instance, as_number, as_point, format_point
from guard3d.config import GuardConfig
from guard3d.decide.brain import Brain
from guard3d.decide.brains import BRAINS
from guard3d.decide.rows import Rule
from guard3d.mind import NOBODY
from guard3d.sense.hearing import Sound
from guard3d.sense.stimuli import Stimulus
from guard3d.settings import Settings
from guard3d.world.cameras import Camera, CameraConfig, CameraProfile
from guard3d.world.clues import ClueInfo
from guard3d.world.guard import Guard
from guard3d.world.handles import SavedHandles
from guard3d.world.roster import PLAYED_WITH, Profile
from guard3d.world.route import Route, Waypoint, as_route
from guard3d.world.saves import records, working
from guard3d.world.saves.cast import Role
from guard3d.world.saves.parts import restore_parts
from guard3d.world.simulation import Simulation
from guard3d.world.target import Target

_MOVED = 0.05  # metres; a guard that is put back less far than this is not worth a note
_HANDLES = {kind.__name__: kind for kind in (Guard, Target, Camera)}


class Loader:
    """Builds a new simulation beside the world's own. It changes the level, so call it inside `editing`."""

    def __init__(self, world: Any, saved: dict[str, Any]) -> None:
        self._saved, self._level, self._old, self.notes = saved, world.level, world._simulation, list[str]()
        clock = saved["clock"]
        self.simulation = new = Simulation(world.level, int(clock["seed"]), self._old.tick_rate)
        self._pace = new.tick_rate / as_number(clock["tick_rate"], "tick_rate", 0.1, 1000)
        new.tick, new.owed_ticks = (
            round(as_number(clock["tick"], "tick", 0) * self._pace),
            float(clock["owed_ticks"]),
        )
        new.last_id, new.last_clue_id = map(int, saved["ids"])
        new.rng.bit_generator.state = saved["rng"]
        set_up = self._old.set_up_now(world.level)
        enemies = new.teams.take_on(
            saved["teams"], self._old.teams.names, set_up.enemies, saved["hostilities"]
        )
        new.set_up = set_up._replace(enemies=enemies)

        self.part_keys = keys = restore_parts(world.level, set_up.parts, saved["parts"], self.notes)
        world.level.ambient_light = next(iter(saved["ambient_light"]), set_up.ambient_light)
        self.handles = self._add_guards(), self._add_targets(world.targets), self._add_cameras()
        self._add_clues(keys)
        self._forget_the_missing()
        for waiting, sounds in zip((new.sounds.noises, new.sounds.shouts), saved["sounds"], strict=True):
            waiting.extend(_sound(sound) for sound in sounds)
        new.sounds.keep_only_footsteps_of(set(new.targets.rows["id"].tolist()))
        self.events = [_event(values) for values in saved["events"]]
        is_exact = working.resume(new, world.level, saved["working"])
        self._note_moves(is_exact)

    def _roles(self, noun: str, now: dict[str, Any]) -> list[Role]:
        roles, cast = self._old.casts[noun].match(now, self._saved[f"{noun}s"], noun, self.notes)
        self.simulation.casts[noun] = cast
        return roles

    def _rows(self, roles: list[Role], saved: Any) -> tuple[slice, Any, list[int]]:
        """The rows that come from the save, what it has for them, and every row's id."""
        kept = saved[[role.row for role in roles if role.row is not None]]
        ids = kept["id"].tolist() + [self.simulation.new_id() for _ in roles[len(kept) :]]
        if (
            ids != sorted(set(ids))
            or not ((kept["team"] >= 0) & (kept["team"] < len(self._saved["teams"]))).all()
        ):
            raise ValueError("ids or teams")
        return slice(len(kept)), kept, ids

    def _handles(self, noun: str, roles: list[Role], ids: list[int]) -> SavedHandles:
        names = [as_instance(role.name, "name", str) for role in roles]
        return SavedHandles(list(zip(names, ids, strict=True)), int(self._saved[f"{noun}s"]["named_so_far"]))

    def _add_guards(self) -> SavedHandles:
        saved, new, roster = self._saved["guards"], self.simulation, self.simulation.roster
        roles = self._roles("guard", {profile.name: profile for profile in self._old.roster.profiles})
        brains = BRAINS | {role.profile.brain.name: role.profile.brain for role in roles if role.profile}
        roles = [role._replace(profile=profile) for role in roles if (profile := self._profile(role, brains))]
        old, minds, ids = self._rows(roles, saved["minds"])
        for _, alike in groupby((role.profile for role in roles), Profile.kind):
            new.add_profiles(list(alike))
        rows = [role.row for role in roles[old]]
        roster.minds.rows["id"] = ids
        records.copy_fields(roster.minds.rows, old, minds, records.NOT_OF_MINDS, self._pace)
        records.copy_fields(
            roster.actions.rows, old, saved["actions"][rows], records.NOT_OF_ACTIONS, self._pace
        )
        roster.take_up_posts(old, saved["post_facings"][rows], saved["bodies"]["position"][rows])
        self._placed = roster.bodies["position"][old].copy()
        records.copy_fields(roster.bodies, old, saved["bodies"][rows], records.NOT_OF_BODIES, self._pace)
        for index, (name, profile, row) in enumerate(roles[old]):
            if fault := records.restore_mind(
                roster.minds.rows, index, roster.tables, profile.brain, saved, row
            ):
                self.notes.append(f"guard {name!r}: {fault}")
        new.wake_ticks = {i: round(tick * self._pace) for i, tick in saved["wake_ticks"].items() if i in ids}
        new.down_for_good = set(saved["down_for_good"]).intersection(ids)
        return self._handles("guard", roles, ids)

    def _profile(self, role: Role, brains: dict[str, Brain]) -> Profile | None:
        """As the game has it now, under the orders that play had given it."""
        saved, profile = self._saved["guards"], role.profile
        if profile is None:
            values = saved["set_ups"][role.name]
            if values["brain"] not in brains:
                self.notes.append(
                    f"guard {role.name!r} is left out: no guard has its brain, {values['brain']!r}"
                )
                self.simulation.casts["guard"].spawned.discard(role.name)
                return None
            values = {name: value for name, value in values.items() if name in Profile._fields}
            values["brain"], values["config"] = (
                brains[values["brain"]],
                _config(GuardConfig, values["config"]),
            )
            values["route"] = _route(values["route"])
            return self._as_hooks_left_it(Profile(name=role.name, **values).checked({}), role)
        orders = dict(zip(PLAYED_WITH, profile.as_added, strict=True)) | saved["orders"].get(role.row, {})
        if not isinstance(orders["route"], tuple):
            orders["route"] = _route(orders["route"])
        tuned = profile._replace(config=profile.tuning(), before_hooks=(), **orders)
        return self._as_hooks_left_it(tuned.checked({}), role)

    def _as_hooks_left_it(self, profile: Profile, role: Role) -> Profile:
        changes = self._saved["guards"]["set_by_hooks"].get(role.row)
        return profile.with_config(profile.config.replace(**changes), True) if changes else profile

    def _add_targets(self, targets: Iterable[Target]) -> SavedHandles:
        now = {target.name: self._old.targets.rows[[target.index]] for target in targets}
        roles = self._roles("target", {name: [row] for name, row in now.items()})
        old, kept, ids = self._rows(roles, self._saved["targets"]["rows"])
        rows = self.simulation.targets.append(len(roles))
        records.copy_fields(rows, old, kept, (), self._pace)
        for index, role in enumerate(roles):
            if role.row is None:
                rows[index] = role.profile[0][0]
                rows["team"][index] = self.simulation.teams.number_of(
                    self._old.teams.names[rows["team"][index]]
                )
            for name in records.NOT_OF_TARGETS if role.profile else ():
                rows[name][index] = role.profile[0][name][0]
        rows["id"] = ids
        return self._handles("target", roles, ids)

    def _add_cameras(self) -> SavedHandles:
        saved, new, cameras = self._saved["cameras"], self.simulation, self.simulation.cameras
        roles = self._roles("camera", {profile.name: profile for profile in self._old.cameras.profiles})
        old, minds, ids = self._rows(roles, saved["minds"])
        for (name, profile, row), its_id in zip(roles, ids, strict=True):
            team = profile.team if row is None else saved["teams"][row]
            if profile is None:
                values = saved["set_ups"][name]
                place, facing = as_point(values["position"], "position"), as_point(values["facing"], "facing")
                profile = CameraProfile(name, _config(CameraConfig, values["config"]), place, facing, team)
            new.add_camera_as(profile._replace(team=team), its_id, True)
        records.copy_fields(cameras.minds.rows, old, minds, records.NOT_OF_MINDS, self._pace)
        mounts = saved["mounts"][[role.row for role in roles[old]]]
        records.copy_fields(cameras.mounts.rows, old, mounts, records.NOT_OF_MOUNTS, self._pace)
        for index, role in enumerate(roles[old]):
            records.restore_mind(
                cameras.minds.rows, index, cameras.tables, cameras.profiles[index].brain, saved, role.row
            )
            cameras.describe(index)
        return self._handles("camera", roles, ids)

    def _add_clues(self, keys: dict[int, int]) -> None:
        new, saved = self.simulation, self._saved["clues"]
        bodies = {guard_id: guard_id for guard_id in new.roster.minds.rows["id"].tolist()}
        for row, (name, subject, token) in enumerate(saved["infos"]):
            its_id = int(saved["rows"]["id"][row])
            if subject is not None and subject[1] not in (now := bodies if subject[0] == "body" else keys):
                continue
            same = self._old.clues.infos.get(its_id)  # so that a handle from the game's set-up stays good
            token = same.token if same and (same.name, same.subject) == (name, None) else int(token)
            new.clues.take_on(its_id, ClueInfo(str(name), subject and (subject[0], now[subject[1]]), token))
            records.copy_fields(new.clues.records.rows, slice(-1, None), saved["rows"][[row]], (), self._pace)
        finders = new.clues.records.rows["finder"]
        finders[~np.isin(finders, list(bodies)) & ~new.clues.records.rows["is_dealt_with"]] = NOBODY
        new.fixtures.take_on(self._saved["fixtures"], keys)

    def _forget_the_missing(self) -> None:
        new = self.simulation
        there = {NOBODY, *new.targets.rows["id"].tolist(), *new.roster.minds.rows["id"].tolist()}
        for rows in (new.roster, new.cameras):
            for target_id in set(rows.minds.rows["target"].tolist()) - there:
                list(new.forget(target_id))

    def _note_moves(self, is_exact: bool) -> None:
        """With no working state, each guard stands on the nearest floor and plans anew."""
        if is_exact:
            return
        roster = self.simulation.roster
        for profile, body, floor in zip(roster.profiles, roster.bodies, self._placed, strict=False):
            if math.dist(body["position"], floor) > _MOVED:
                was, now = format_point(body["position"].round(2)), format_point(floor.round(2))
                self.notes.append(f"guard {profile.name!r} is moved from {was} to the floor at {now}")
            body["position"], body["progress"], body["stuck"], body["on_link"] = floor, 0, False, False


def _config(kind: type[Settings], values: dict[str, Any]) -> Any:
    return kind(**{each.name: values[each.name] for each in kind.settings() if each.name in values})


def _route(waypoints: list[dict[str, Any]]) -> Route:
    return as_route([Waypoint(**values) for values in waypoints])


def _sound(values: dict[str, Any]) -> Sound:
    return Sound(**values)._replace(stimulus=Stimulus(**values["stimulus"]))


def _event(values: dict[str, Any]) -> dict[str, Any]:
    handles = {
        name: values[name] and (_HANDLES[values[name][0]], values[name][1]) for name in ("guard", "target")
    }
    return values | handles | {"rule": values["rule"] and Rule(**values["rule"])}
