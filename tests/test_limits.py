import re
from pathlib import Path

from guard3d import checks
from guard3d.analysis import floor, sweeps, ways
from guard3d.cli import options
from guard3d.decide import brain
from guard3d.formats import files, polygons, scene_graph, tiled, tiled_documents
from guard3d.geometry import grid, mesh
from guard3d.level import contents
from guard3d.navigation import navmesh
from guard3d.navigation.bake import binning
from guard3d.navigation.bake.grid import MAX_RADIUS
from guard3d.navigation.query import floor_grid_patches
from guard3d.recording import archive, schema
from guard3d.scene import loading, values
from guard3d.world import cameras, clues, roster, teams, world

PAGE = (Path(__file__).parents[1] / "docs/limits.md").read_text(encoding="utf-8")
LIMITS = {
    "Triangles in a mesh": mesh.MAX_TRIANGLES,
    "Model file": files.MAX_MODEL_BYTES / 1e6,
    "Nodes in a model": scene_graph.MAX_NODES,
    "Corners of one concave face": polygons.MAX_CONCAVE_CORNERS,
    "Coordinates": checks.MAX_COORDINATE,
    "Cells in a grid or Tiled map": grid.MAX_CELLS,
    "Rows in a grid": grid.MAX_ROWS,
    "Cells in all of a map's wall layers": tiled.MAX_CELLS_IN_ALL_LAYERS,
    "Tiled file": tiled_documents.MAX_MAP_BYTES / 1e6,
    "XML tags in a Tiled file": tiled_documents.MAX_XML_TAGS,
    "Voxels in a bake": binning.MAX_VOXELS,
    "Tiles in a bake": binning.MAX_TILES,
    "Voxels in one tile": binning.MAX_TILE_VOXELS,
    "`agent_radius`": MAX_RADIUS,
    "Boxes": contents.MAX_PARTS,
    "Points from one `random_points` call": navmesh.MAX_RANDOM_POINTS,
    "Pieces of floor in a `floor_grid`": floor_grid_patches.MAX_FRAGMENTS,
    "Guards in a world": roster.MAX_GUARDS,
    "Targets in a world": world.MAX_TARGETS,
    "Cameras in a world": cameras.MAX_CAMERAS,
    "Clues in a world": clues.MAX_CLUES,
    "Teams in a world": teams.MAX_TEAMS,
    "A brain's own facts": brain.MOST_OWN_FACTS,
    "Seconds in one `world.run`": world.LONGEST_RUN,
    "`--seconds`": options.MAX_SECONDS,
    "Scene file": loading.MAX_SCENE_BYTES / 1e6,
    "Characters in a name in a scene": values.MAX_NAME_LENGTH,
    "Ticks in a recording": schema.MAX_TICKS,
    "Guards \N{MULTIPLICATION SIGN} ticks in a recording": schema.MAX_GUARD_TICKS,
    "Recording": archive.MAX_BYTES / 2**30,
    "Floor samples in an analysis": floor.MAX_SAMPLES,
    "Floor samples \N{MULTIPLICATION SIGN} moments in an analysis": floor.MAX_CELLS,
    "Seconds in an analysis": floor.MAX_SECONDS,
    "Shards on a ghost route": ways.MAX_SHARDS,
    "Combinations in a sweep": sweeps.MAX_VARIANTS,
}


def test_the_page_states_the_limits_that_the_code_enforces():
    rows = re.findall(r"^\| ([^,(|]+)[^|]*\| ([\d,]+) \|", PAGE, re.MULTILINE)
    assert {what.strip(): int(limit.replace(",", "")) for what, limit in rows} == LIMITS
