"""Windows will not replace a file that any program has open. What we were writing is kept beside it."""

import os
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from guard3d import Scene, load_recording, load_scene, record
from guard3d.analysis.pictures import save_plot
from guard3d.scene.document import SceneDocument
from guard3d.world.changes import Changes
from guard3d.world.edits import SetConfig
from tests.recording.support import YARD


def refuse(*_):
    raise PermissionError(13, "Access is denied")


@pytest.fixture
def hold(monkeypatch):
    """Open a file until the test ends. Other systems are made to refuse as Windows then does."""
    files, replace = [], Path.replace

    def replace_unless_held(draft, path):
        return refuse() if str(path) in [file.name for file in files] else replace(draft, path)

    if os.name != "nt":
        monkeypatch.setattr(Path, "replace", replace_unless_held)
    yield lambda path: files.append(path.open("rb"))
    for file in files:
        file.close()


def play(path, ticks):
    game = Scene(YARD).build_game()
    with record(game, path) as recorder:
        for _ in range(ticks):
            game.step()
    return recorder.path


def ticks_by_name(folder):
    ticks = {}
    for path in folder.iterdir():
        with load_recording(path) as recording:
            ticks[path.name] = recording.last_tick
    return ticks


def test_a_recording_takes_another_name(tmp_path, hold):
    hold(play(tmp_path / "a.g3d", 3))
    assert play(tmp_path / "a.g3d", 5) == tmp_path / "a-2.g3d"
    assert ticks_by_name(tmp_path) == {"a.g3d": 3, "a-2.g3d": 5}


def test_a_recording_that_cannot_be_renamed_at_all_is_still_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "replace", refuse)
    kept = play(tmp_path / "a.g3d", 5)
    assert ticks_by_name(tmp_path) == {kept.name: 5}


def test_a_scene_is_saved_as_a_copy(tmp_path, hold):
    (path := tmp_path / "yard.toml").write_text(YARD)
    document = SceneDocument(load_scene(path))
    document.attach(changes := Changes(document.scene.build_world()))
    changes.apply(SetConfig("run_speed", 7))
    hold(path)
    assert "yard-2.toml" in document.save() and not changes and path.read_text() == YARD
    assert load_scene(tmp_path / "yard-2.toml").build_world().guards[0].run_speed == 7
    assert sorted(os.listdir(tmp_path)) == ["yard-2.toml", "yard.toml"]


def test_a_plot_takes_another_name(tmp_path, hold):
    hold(save_plot(Figure((1, 1)), tmp_path, "plan"))
    assert save_plot(Figure((2, 1)), tmp_path, "plan") == tmp_path / "plan-2.png"
    assert sorted(os.listdir(tmp_path)) == ["plan-2.png", "plan.png"]
