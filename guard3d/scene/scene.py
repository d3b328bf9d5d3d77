"""A scene: the checked description from which levels, worlds and games are built."""

from collections.abc import Callable, Sequence
from pathlib import Path

from guard3d.checks import as_instance
from guard3d.errors import Guard3DError
from guard3d.formats.files import collector_paused
from guard3d.formats.model_files import MODEL_SUFFIXES
from guard3d.game.game import Game
from guard3d.geometry.mesh import TriangleMesh
from guard3d.level.level import Level
from guard3d.level.parts import MATERIALS
from guard3d.scene.building import build_game, build_level, build_world, objectives_of
from guard3d.scene.geometry import (
    DrawnPiece,
    Geometry,
    Piece,
    drawn_pieces,
    model_tables,
    read_geometry,
    refuse_unused_keys,
    static_pieces,
)
from guard3d.scene.overlay import blaming_nodes, overlay
from guard3d.scene.parsing import as_spec, blaming, level_files, parse_tables
from guard3d.scene.routes import with_named_routes
from guard3d.scene.spec import LevelSpec
from guard3d.world.world import World

# A wheel holds scenes/ inside the package; a checkout holds it beside the package.
_PACKAGE = Path(__file__).resolve().parent.parent
BUNDLED = _PACKAGE / "scenes" if (_PACKAGE / "scenes").is_dir() else _PACKAGE.parent / "scenes"

Ground = Callable[[], Sequence[TriangleMesh]]


class Scene:
    """A scene's text, checked, with the geometry that it names.

    Files are looked for beside `path`, or in the current folder. Given `geometry`, none is read.
    `ground` is for a game with a level of its own. It gives the solid, glass and foliage of that, which
    take the place of the files' triangles.
    """

    def __init__(
        self,
        text: str,
        path: Path | None = None,
        geometry: Geometry | None = None,
        name: str | None = None,
        *,
        ground: Ground | None = None,
    ) -> None:
        self.text = as_instance(text, "text", str)
        self._ground = ground
        self.name = name or (Path(path).stem if path else "scene")
        self.path = Path(path).absolute() if path else None
        self.is_bundled = self.path is not None and self.path.parent == BUNDLED
        # A model opened with no scene file. `text` only names it, and must never be written to `path`.
        self.is_model = self.path is not None and self.path.suffix.lower() in MODEL_SUFFIXES
        self._source = self.name if self.is_bundled or path is None else str(path)
        with blaming(self._source), collector_paused():
            tables = parse_tables(text)
            files = level_files(tables)
            self.geometry = geometry or self._read_geometry(files)
            things, left_out = self.geometry.things, files.leave_out if files else ()
            tables, self.origins = overlay(tables, things, left_out)
            with blaming_nodes(things, left_out):
                spec = as_spec(tables if ground is None else {"level": {}} | tables)
            if ground is None and not spec.level.has_shapes:
                raise Guard3DError(
                    "level: there is nothing to stand on: give a mesh, a grid or a [[level.box]]"
                )
            with blaming("level"):
                refuse_unused_keys(spec.level)
            if len(self.geometry.meshes) not in (len(model_tables(spec.level)) * kinds for kinds in (1, 3)):
                raise Guard3DError("the geometry is not this scene's: it has another number of meshes")
            self.spec = with_named_routes(spec, self.geometry.routes)
            self.objectives = objectives_of(self.spec)
            self._pieces = static_pieces(spec.level, self.geometry if ground is None else Geometry((), {}))

    def __repr__(self) -> str:
        return f"Scene({self.name!r})"

    def with_text(
        self, text: str, path: Path | None, geometry: Geometry | None = None, name: str | None = None
    ) -> "Scene":
        """Another version of it, on the same ground."""
        return Scene(text, path, geometry, name, ground=self._ground)

    @property
    def title(self) -> str:
        return self.spec.title or self.name

    @property
    def files(self) -> list[Path]:
        """The model files and maps that the scene names."""
        return [self._folder / str(table.mesh) for table in model_tables(self.spec.level)]

    @property
    def watched_files(self) -> list[Path]:
        """Those, and the files that they name in turn."""
        return [*self.files, *self.geometry.named_files]

    def pieces(self) -> list[Piece]:
        """The static level as (mesh, colour or None, material), for drawing."""
        return list(self._pieces)

    def drawn_pieces(self, folder: Path | None = None) -> list[DrawnPiece]:
        """The same with each model's own `surface`s, less its `-colonly` ones. It reads the files again.

        They are looked for in `folder`, if given. One that is missing or changed stays as in `pieces`.
        """
        return drawn_pieces(self.spec.level, self.geometry, folder or self._folder)

    def build_level(self) -> Level:
        """A fresh level, with its doors, links, areas and lamps."""
        spec, pieces = self.spec.level, self._pieces
        if self._ground is not None:
            spec = spec.model_copy(update={"check_floor": False})
            pieces = [*map(Piece, self._ground(), [None] * len(MATERIALS), MATERIALS), *pieces]
        with blaming(self._source):
            return build_level(spec, pieces)

    def build_world(self) -> World:
        """A fresh level with the guards in it. The player, if any, is `targets[0]`, and stands still."""
        level = self.build_level()
        with blaming(self._source):
            return build_world(self.spec, level)

    def build_game(self) -> Game:
        """A fresh world, with a player who moves and takes damage, and the rules for winning."""
        game = build_game(self.spec, self.build_world())
        game.scene = self
        return game

    def _read_geometry(self, files: LevelSpec | None) -> Geometry:
        try:
            return Geometry((), {}) if files is None else read_geometry(files, self._folder)
        except Guard3DError as error:  # a level that was opened by itself need not be named twice
            raise Guard3DError(str(error).removeprefix(f"level.mesh: {self.path}: ")) from None

    @property
    def _folder(self) -> Path:
        return self.path.parent if self.path else Path()
