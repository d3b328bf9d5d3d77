"""The exports, and the import contracts' own workings."""

import ast
from importlib import import_module
from pathlib import Path

import pytest

import guard3d

PAGE = (Path(__file__).parents[1] / "docs/your-game.md").read_text(encoding="utf-8")


@pytest.fixture
def contracts():
    pytest.importorskip("importlinter", reason="needs import-linter, from the dev extra")
    return import_module("tests.import_contracts")


def test_type_checkers_and_freezers_see_the_same_exports_as_python():
    tree = ast.parse(Path(guard3d.__file__).read_text(encoding="utf-8"))
    [block] = [node for node in tree.body if isinstance(node, ast.If)]
    seen = {alias.name: node.module for node in block.body for alias in node.names}
    assert seen == {name: f"guard3d.{module}" for name, module in guard3d._MODULE_OF.items()}


def test_every_public_name_is_there(contracts):
    public = contracts.public_names(PAGE)
    assert len(public) > 100
    for module, name in public:
        if module != "guard3d.ursina":  # importing Ursina would change this process's settings
            assert hasattr(import_module(module), name), (module, name)


def test_a_private_import_is_found_wherever_it_stands(contracts):
    source = """
from guard3d import World
from guard3d.world.world import World, MAX_TARGETS
from guard3d.game.reach import ARM
def later():
    import guard3d.mind
    from guard3d import kernels
"""
    found = contracts.private_imports(source, contracts.public_names(PAGE), ["guard3d.game"])
    assert set(found) == {
        ("guard3d.world.world", "MAX_TARGETS"),
        ("guard3d.mind", "*"),
        ("guard3d", "kernels"),
    }


def test_a_circle_is_found_through_a_function_and_type_checking(contracts, tmp_path, monkeypatch):
    (package := tmp_path / "ring").mkdir()
    (package / "__init__.py").touch()
    (package / "a.py").write_text("def later():\n    import ring.b\n")
    (package / "b.py").write_text("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import ring.a\n")
    monkeypatch.syspath_prepend(tmp_path)
    graph = import_module("grimp").build_graph("ring", cache_dir=None)
    assert not contracts.NoCircles("circles", {}, {}).check(graph, False).kept
