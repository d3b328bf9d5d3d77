"""Scene format 1, table by table. Keys may be added, but none may ever be dropped or change its meaning."""

from functools import lru_cache
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, Field, WrapValidator, create_model, model_validator

from guard3d.config import GuardConfig
from guard3d.errors import Guard3DError
from guard3d.game.settings import HeistRules, PlayerConfig
from guard3d.geometry.shapes import RISES, Box
from guard3d.level.part import PARTS, Part
from guard3d.level.parts import MATERIALS
from guard3d.navigation.settings import BakeSettings
from guard3d.scene.values import (
    Colour,
    Direction,
    Facing,
    FileName,
    Flag,
    Metres,
    Name,
    Number,
    Point,
    Seconds,
    Table,
    Text,
    Wait,
    Yaw,
    between,
    explained,
    one_of,
    table_of,
    whole_between,
)
from guard3d.world.cameras import USUAL_FACING, CameraConfig
from guard3d.world.roster import MAX_GUARDS
from guard3d.world.route import ROUTE_MODES
from guard3d.world.teams import GUARDS, INTRUDERS

FORMAT = 1
MAX_CROWD_WAYPOINTS = 16

Material = Annotated[str, one_of(MATERIALS)]
GuardKeys: Any = table_of(GuardConfig)
CameraKeys: Any = table_of(CameraConfig)
BakeKeys: Any = table_of(BakeSettings)
PlayerKeys: Any = table_of(PlayerConfig)
HeistKeys: Any = table_of(HeistRules)


class PartTable(Table):
    """The table of a level part. `PART_TABLES` has one for each kind."""

    part: ClassVar[type[Part]]

    @property
    def spec(self) -> Any:
        names = {each.key: each.name for each in self.part.Spec.settings()}
        arguments = {names.get(key, key): value for key, value in vars(self).items()}
        return self.part.Spec.from_arguments(
            **{k: arguments[k] for k in self.part.Spec.signature().parameters}
        )

    @model_validator(mode="after")
    def _be_a_part(self) -> Self:
        self.spec  # noqa: B018 - it checks the keys against one another
        return self


def _part_table(part: type[Part]) -> Any:
    table = globals()[f"{part.__name__}Table"] = table_of(
        part.Spec, PartTable
    )  # named here so that it pickles
    table.part, table.__module__ = part, __name__
    return table


PART_TABLES = {part.table: _part_table(part) for part in PARTS.values()}
BoxKeys: Any = PART_TABLES["box"]


class BoxSpec(BoxKeys):
    """Unless it is `movable`, it is part of the fixed mesh."""

    colour: Colour | None = None
    movable: Flag = explained(False, "Whether code can move it. If not, it is part of the fixed mesh.")


class RampSpec(Table):
    low: Point
    high: Point
    yaw: Yaw = 0.0
    rises: Annotated[str, one_of(RISES)] = explained(..., "The way that it climbs, before it is turned.")
    colour: Colour | None = None

    @model_validator(mode="after")
    def _be_a_box(self) -> Self:
        Box(self.low, self.high)
        return self


_PART_LISTS: Any = {noun: (list[table], Field(default_factory=list)) for noun, table in PART_TABLES.items()}  # type: ignore[valid-type]
PartKeys: Any = create_model("PartKeys", __base__=Table, **_PART_LISTS)


class BakeSpec(BakeKeys):
    """Named here so that it pickles."""


class MeshKeys(Table):
    """How a model file is read and drawn."""

    scale: Number = 1.0
    up: Annotated[str, one_of(("y", "z"))] = "y"
    colour: Colour | None = None
    tags: Flag | None = None


class ModelSpec(MeshKeys):
    mesh: FileName
    material: Material = "solid"


class LevelSpec(MeshKeys, PartKeys):
    mesh: FileName | None = None
    check_floor: Flag = True
    leave_out: list[Text] = Field(default_factory=list)
    grid: Text | None = None
    wall_layers: list[Text] | None = None
    tile_size: Number = 1.0
    wall_height: Number = 3.0
    ambient_light: Annotated[float, between(0, 1)] | None = explained(None, "The light where no lamp shines.")
    bake: BakeSpec = Field(default_factory=BakeSpec)
    model: list[ModelSpec] = Field(default_factory=list)
    box: list[BoxSpec] = Field(default_factory=list)
    ramp: list[RampSpec] = Field(default_factory=list)

    @model_validator(mode="after")
    def _have_one_source(self) -> Self:
        if self.mesh is not None and self.grid is not None:
            raise Guard3DError("give a mesh or a grid, not both")
        return self

    @property
    def has_shapes(self) -> bool:
        return (
            self.mesh is not None
            or self.grid is not None
            or bool(self.model or self.box or self.ramp or self.triangles)
        )


class WaypointSpec(Table):
    position: Point
    wait: Wait = None
    facing: Facing | None = None
    action: Name | None = None


class StopSpec(Table):
    """A point on the player's scripted route: how to get there, and what to do on arrival."""

    position: Point
    pace: Annotated[str, one_of(("walk", "sprint", "crouch"))] = "walk"
    wait: Seconds = 0.0
    throw: Point | None = None
    use: Flag = False
    grab: Flag = False


def _points_as_tables(route: Any) -> Any:
    if not isinstance(route, list) or (route and isinstance(route[0], int | float)):
        raise Guard3DError("route must be a list of points, such as [[0, 0, 0], [10, 0, 0]]")
    return [point if isinstance(point, dict) else {"position": point} for point in route]


def _not_empty(route: list[WaypointSpec]) -> list[WaypointSpec]:
    if not route:
        raise Guard3DError("route needs at least one point")
    return route


# Text is the name of a line in a Tiled map, and is looked up once the map is read.
_OR_NAME = WrapValidator(lambda route, validate: route if isinstance(route, str) else validate(route))
Route = Annotated[
    list[WaypointSpec], BeforeValidator(_points_as_tables), AfterValidator(_not_empty), _OR_NAME
]
Script = Annotated[list[StopSpec], BeforeValidator(_points_as_tables), _OR_NAME]


class KindKeys(GuardKeys):
    """What a guard and a crowd both take."""

    brain: Name | None = None
    team: Name | None = explained(None, "Teams that differ are hostile, unless they are friends.")
    radius: Metres | None = explained(None, "Its size. Unless given, the bake's agent_radius.")
    height: Metres | None = explained(None, "Its size. Unless given, the bake's agent_height.")


class DefaultsSpec(KindKeys):
    route_mode: Annotated[str, one_of(ROUTE_MODES)] | None = None


class GuardSpec(DefaultsSpec):
    route: Route
    name: Name | None = None
    facing: Facing | None = explained(None, "The way it faces at the start. Unless given, along its route.")


class CrowdSpec(KindKeys):
    count: Annotated[int, whole_between(0, MAX_GUARDS)]
    waypoints: Annotated[int, whole_between(1, MAX_CROWD_WAYPOINTS)] = 3
    roam: Annotated[float, between(0, 1e4)] = 15.0
    keep_clear: Annotated[float, between(0, 1e4)] = 0.0
    leave_out: list[Annotated[int, whole_between(1, MAX_GUARDS)]] = Field(default_factory=list)

    @property
    def members(self) -> list[int]:
        """The numbers, from 1, of the guards that it makes."""
        return sorted(set(range(1, self.count + 1)).difference(self.leave_out))


class CameraSpec(CameraKeys):
    position: Point
    facing: Direction = explained(USUAL_FACING, "The middle of its pan.")
    name: Name | None = None
    team: Name = GUARDS
    on: Flag = True


class ClueSpec(Table):
    position: Point
    name: Name = "clue"
    awareness: Annotated[float, between(0, 1)] = explained(0.5, "From 0.75, it brings a search and a shout.")


class PlaceSpec(Table):
    position: Point


class DisguiseSpec(PlaceSpec):
    team: Name = explained(..., "The team that the player is then taken for.")


class PlayerSpec(PlayerKeys):
    position: Point
    facing: Facing = (0.0, 0.0, -1.0)
    team: Name = INTRUDERS
    route: Script = Field(default_factory=list)
    route_mode: Annotated[str, one_of(("once", "loop"))] = "once"


class GoalSpec(Table):
    position: Point
    radius: Annotated[float, between(0.01, 1000, "m")] = explained(1.0, "How near the player must come.")
    hold: Annotated[float, between(0, 60, "s")] = explained(0.0, "How long the player must stay.")


class HeistSpec(HeistKeys):
    shards: list[Point] = Field(default_factory=list)
    door: Name | None = explained(None, "The door that unlocks and opens once every shard is held.")
    alert: Flag = explained(True, "Whether being seen fills a meter that restarts the level.")


def _as_groups(groups: Any) -> Any:
    return [groups] if isinstance(groups, list) and groups and isinstance(groups[0], str) else groups


class SceneSpec(Table):
    """A whole scene file."""

    format: Annotated[int, whole_between(1, FORMAT)] = FORMAT
    title: Name | None = None
    seed: Annotated[int, whole_between(0, 2**63 - 1)] = 0
    tick_rate: Annotated[float, between(1, 1000)] = 60.0
    friends: Annotated[list[list[Name]], BeforeValidator(_as_groups)] = Field(
        default_factory=list, description="Groups of teams that are not hostile: guards, staff; staff, guests"
    )
    level: LevelSpec
    defaults: DefaultsSpec = Field(default_factory=DefaultsSpec)
    guard: list[GuardSpec] = Field(default_factory=list)
    crowd: list[CrowdSpec] = Field(default_factory=list)
    camera: list[CameraSpec] = Field(default_factory=list)
    clue: list[ClueSpec] = Field(default_factory=list)
    locker: list[PlaceSpec] = Field(default_factory=list)
    disguise: list[DisguiseSpec] = Field(default_factory=list)
    alarm: list[PlaceSpec] = Field(default_factory=list)
    player: PlayerSpec | None = None
    goal: GoalSpec | None = None
    heist: HeistSpec | None = None

    def config_of(self, guards: DefaultsSpec | CrowdSpec) -> GuardConfig:
        """A guard's or crowd's own settings, over [defaults], over the built-in ones."""
        return _shared_config(**self.defaults.given(GuardConfig) | guards.given(GuardConfig))

    def kind_of(self, guards: GuardSpec | CrowdSpec) -> dict[str, Any]:
        """The team and the size that it, or else [defaults], gives, as `add_guard` takes them."""
        tables = self.defaults, guards
        return {key: getattr(each, key) for each in tables for key in each.model_fields_set & _KIND_KEYS}


_KIND_KEYS = {"team", "radius", "height"}
# Guards with equal settings share one object, which a world can change for all of them at once.
_shared_config = lru_cache(maxsize=256)(GuardConfig)
