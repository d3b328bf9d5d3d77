"""A shipped game gets the modules that it uses, and no others."""

import pytest

from guard3d.shipping.imports import needed_by


@pytest.fixture
def needed(tmp_path):
    def of(source):
        (tmp_path / "game.py").write_text(source, encoding="utf-8")
        return needed_by([tmp_path / "game.py"])

    return of


def test_the_core_needs_the_readers_of_models_but_no_engine_tool_or_compiler(needed):
    modules = needed("from guard3d import Level, World")
    assert {"guard3d.world.world", "guard3d.formats.gltf", "guard3d.navigation.bake.tile"} <= modules
    assert not modules & {"numba", "llvmlite", "matplotlib", "typer", "imgui_bundle", "ursina", "direct"}


@pytest.mark.parametrize(
    "source",
    [
        "from guard3d import record as keep",
        "import guard3d as ai\nai.record(world, 'run')",
        "import guard3d\ngetattr(guard3d, 'record')",
        "def later():\n    from guard3d.recording import recorder",
        "from guard3d import *",
    ],
)
def test_a_name_is_found_however_it_is_imported(needed, source):
    assert "guard3d.recording.recorder" in needed(source)


def test_the_inspector_comes_only_with_a_game_that_shows_it(needed):
    game = "from guard3d.ursina import Guards\nguards = Guards(level)\n"
    assert "imgui_bundle" not in needed(game)
    assert "imgui_bundle" in needed(game + "guards.show_inspector()")
