"""The player's body: walking, footsteps, throwing, and using what is within reach."""

import math
from collections.abc import Callable
from functools import partial

from guard3d.arrays import Vector
from guard3d.game.controls import Controls
from guard3d.game.props import Props
from guard3d.game.reach import (
    ARM,
    Crossing,
    crossings_from,
    distance_to_box,
    door_within,
    is_at_hand,
    lamp_within,
    link_corner,
)
from guard3d.game.settings import PlayerConfig
from guard3d.game.state import PlayerState
from guard3d.game.takedowns import Takedowns
from guard3d.geometry.vectors import add, flat_distance, lifted, scale, subtract
from guard3d.world.footsteps import SPRINT, WALK, footstep_loudness
from guard3d.world.world import World

STILL = (0.0, 0.0, 0.0)
LINK_SPEEDS = {"ladder": 2.0, "drop": 6.0, "jump": 4.0}  # m/s
THROW_COOLDOWN = 1.0  # seconds
_BLOCKED = 0.7  # the share of a step below which the player is pushing against something
_THROW_HEIGHT = 1.6  # metres
_BOUNCE = 0.4  # metres back from the wall that a throw hits


class Player:
    """Moves the world's first target as the controls ask. `facing` is a level unit vector."""

    def __init__(self, world: World, config: PlayerConfig, facing: Vector, props: Props) -> None:
        self.world, self.config, self.props = world, config, props
        self.target = world.targets[0]
        self._own_team = self.target.team
        self._start, self._start_facing = self.position, facing
        self.restart()

    def restart(self) -> None:
        self.target.position, self.target.crouching, self.target.hidden = self._start, False, False
        self.target.enabled, self.target.team, self._outfit = True, self._own_team, self._own_team
        self.facing, self.velocity, self.was_turned_aside = self._start_facing, STILL, False
        self.takedowns = Takedowns(self.world)
        self.health = self.config.health
        self.link_kind: str | None = None  # while on a ladder, drop or jump
        self._link_ahead: list[Vector] = []
        self._next_throw = 0

    @property
    def position(self) -> Vector:
        x, y, z = self.target.position.tolist()
        return x, y, z

    def state(self) -> PlayerState:
        return PlayerState(
            position=self.position,
            facing=self.facing,
            velocity=self.velocity,
            crouching=self.target.crouching,
            hidden=self.target.hidden,
            link=self.link_kind,
            health=self.health,
            team=self.target.team,
            dragging=self.takedowns.dragged.name if self.takedowns.dragged else None,
        )

    def speed(self, sprint: bool, crouch: bool) -> float:
        config, is_slow = self.config, crouch or self.takedowns.dragged is not None
        return config.crouch_speed if is_slow else config.sprint_speed if sprint else config.walk_speed

    def step(self, controls: Controls) -> None:
        before = self.position
        self.target.crouching = controls.crouch and self.link_kind is None
        if self.link_kind is not None:
            after = self._cross_link(before, LINK_SPEEDS[self.link_kind] * self.world.dt)
        else:
            after = self._walk(before, controls)
            if controls.throw is not None:
                self._throw(after, controls.throw)
            if controls.use and self.link_kind is None and (use := self.use_within_reach(after)):
                use[1]()
            if controls.grab and self.config.takedowns and not self.target.hidden:
                self.takedowns.grab(after)
        self.takedowns.drag(after, self.facing)
        team = self._outfit if self.takedowns.dragged is None else self._own_team  # no outfit excuses that
        if team != self.target.team:
            self.target.team = team
        self.velocity = scale(subtract(after, before), 1 / self.world.dt)
        if after != before:
            self.target.position, self.target.hidden = after, False
            self.target.make_noise(footstep_loudness(SPRINT if controls.sprint else WALK, controls.crouch))

    def _walk(self, position: Vector, controls: Controls) -> Vector:
        x, z = controls.direction
        stride = self.speed(controls.sprint, controls.crouch) * self.world.dt
        push = math.hypot(x, z)
        if push * stride < 1e-9:
            return position
        self.facing = x / push, 0.0, z / push
        x, y, z = self.target.move((x * stride, 0.0, z * stride)).tolist()
        reached = x, y, z
        self.was_turned_aside = self._ahead(position, reached) < 0.99 * push * stride
        if self._ahead(position, reached) < _BLOCKED * push * stride:
            self._push(reached)
        return reached if flat_distance(position, reached) > 1e-9 else position

    def _ahead(self, start: Vector, end: Vector) -> float:
        """How much of the way from `start` to `end` lies along the facing."""
        return (end[0] - start[0]) * self.facing[0] + (end[2] - start[2]) * self.facing[2]

    def _push(self, position: Vector) -> None:
        """Walking into a door opens it, and walking into a ladder or off a drop takes it."""
        level = self.world.level
        reach = level.settings.agent_radius + level.settings.cell_size
        door = door_within(level, add(position, scale(self.facing, reach)), reach)
        if door is not None and not door.is_open:
            door.open()
            return
        for crossing in crossings_from(level, position):
            if self._ahead(crossing.near, crossing.far) > 0.5 * flat_distance(crossing.near, crossing.far):
                self._start_link(position, crossing)
                return

    def use_within_reach(self, position: Vector) -> tuple[str, Callable[[], object]] | None:
        """What `Controls.use` would do there: in words, and as a function."""
        level, target = self.world.level, self.target
        lockers = [place for place in self.props.lockers if is_at_hand(level, position, place)]
        outfits = [team for place, team in self.props.disguises if is_at_hand(level, position, place)]
        if crossings := crossings_from(level, position):
            return f"take the {crossings[0].kind}", partial(self._start_link, position, crossings[0])
        if lockers and self.takedowns.dragged is not None:
            return "hide the body", partial(self.takedowns.stow, lockers[0])
        if lockers:
            words = "come out" if target.hidden else "hide in the locker"
            return words, partial(setattr, target, "hidden", not target.hidden)
        if outfits and outfits[0] != self._outfit:
            return f"dress as {outfits[0]}", partial(setattr, self, "_outfit", outfits[0])
        if (door := door_within(level, position, ARM)) is not None:
            if not door.is_open:
                return "open the door", door.open
            is_clear = distance_to_box(door.box, position) >= level.settings.agent_radius
            return ("close the door", door.close) if is_clear else None
        if (lamp := lamp_within(level, position)) is not None:
            return f"switch the lamp {'off' if lamp.on else 'on'}", partial(lamp.change, on=not lamp.on)
        return None

    def prompts(self) -> dict[str, str]:
        position, prompts = self.position, {}
        if self.link_kind is None and (use := self.use_within_reach(position)):
            prompts["use"] = use[0]
        if self.link_kind is None and self.config.takedowns and not self.target.hidden:
            if self.takedowns.dragged is not None:
                prompts["grab"] = "let go"
            elif (guard := self.takedowns.within_reach(position)) is not None:
                prompts["grab"] = "drag the body" if guard.is_down else f"knock out {guard.name}"
        return prompts

    def _start_link(self, position: Vector, crossing: Crossing) -> None:
        x, y, z = self.world.level.navmesh.snap(crossing.far).tolist()
        self.link_kind, self._link_ahead = crossing.kind, [link_corner(position, (x, y, z)), (x, y, z)]
        if (across := flat_distance(position, (x, y, z))) > 0.01:
            self.facing = (x - position[0]) / across, 0.0, (z - position[2]) / across

    def _cross_link(self, position: Vector, stride: float) -> Vector:
        while self._link_ahead:
            distance = math.dist(position, self._link_ahead[0])
            if distance > stride:
                return add(position, scale(subtract(self._link_ahead[0], position), stride / distance))
            position, stride = self._link_ahead.pop(0), stride - distance
        self.link_kind = None
        return position

    def _throw(self, position: Vector, aim: Vector) -> None:
        """The noise lands at the aim, or short of it: at the end of the range, or at the foot of a wall."""
        world, distance = self.world, math.dist(position, aim)
        if world.tick < self._next_throw or distance < 1e-6:
            return
        self._next_throw = world.tick + round(THROW_COOLDOWN / world.dt)
        clear = float(world.level.first_hit(lifted(position, _THROW_HEIGHT), lifted(aim, _THROW_HEIGHT)))
        flight = max(min(distance, self.config.throw_range, clear - _BOUNCE), 0.0)
        landing = add(position, scale(subtract(aim, position), flight / distance))
        world.make_noise(world.level.navmesh.snap(landing), self.config.throw_loudness)
