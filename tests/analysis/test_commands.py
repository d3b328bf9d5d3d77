"""`guard3d check` and `guard3d analyze`, their sweeps and their files."""

import json

import pytest

from guard3d import Guard3DError, load_scene
from guard3d.analysis.report import analyze
from guard3d.analysis.sweeps import vary
from guard3d.cli import main
from tests.analysis.support import corridor, errand, guard, judge, scene_of, wall


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, scene=None):
        if scene is not None:
            (tmp_path / "level.toml").write_text(scene.text, encoding="utf-8")
        with pytest.raises(SystemExit) as exit:
            main(arguments)
        return (exit.value.code, *capsys.readouterr())

    return run


def test_check_exits_with_1_only_when_it_finds_a_problem(run):
    assert run("check", "sightline")[:2] == (0, "sightline: no problems found\n")
    status, out, _ = run("check", "level.toml", scene=scene_of(wall(10), errand()))
    assert status == 1 and "level.toml: the player cannot reach the goal (19, 0, 5)" in out
    status, out, _ = run("check", "level.toml", "--json")
    assert status == 1 and [(each["kind"], each["position"]) for each in json.loads(out)] == [
        ("goal", [19, 0, 5])
    ]


def test_analyze_prints_only_json_and_draws_each_floor(run, tmp_path):
    status, out, err = run("analyze", "keep", "--json", "--out", "plans")
    result = json.loads(out)
    assert status == 0 and "searching" in err
    judge(load_scene("keep"), result["ghost_route"])
    assert result["ghost_time"] == result["ghost_route"][-1]["time"]
    assert len(result["floor"]["points"]) == len(result["floor"]["watched_share"]) > 1000
    assert [(tmp_path / plot).read_bytes()[1:4] for plot in result["plots"]] == [b"PNG"] * 3


def test_with_no_route_the_summary_gives_what_was_searched_and_claims_no_more(run, tmp_path):
    options = "--seconds", "10", "--spacing", "0.5", "--no-plots"
    status, out, _ = run("analyze", "level.toml", *options, scene=corridor())
    assert status == 0 and "No ghost route found" in out and "may still exist" in out
    assert "span of 10 s, at a resolution of 0.5 m and 0.10 s" in out
    assert json.loads(run("analyze", "level.toml", "--json", *options)[1])["ghost_route"] is None
    assert not list(tmp_path.glob("*.png"))


def test_plans_replace_earlier_plans_and_nothing_else_and_take_names_as_text(tmp_path):
    name = r"$\frac{$ 守衛 \u001b"
    analysis = analyze(scene_of(guard([2, 0, 2], more=f"name = '{name}'"), name="../$a^$"), seconds=1)
    (tmp_path / "..__a__-floor1.png").write_text("mine")
    (plan,) = analysis.save_plans(tmp_path)
    assert analysis.save_plans(tmp_path) == [plan] == [tmp_path / "..__a__-floor1-2.png"]
    assert (tmp_path / "..__a__-floor1.png").read_text() == "mine" and len(list(tmp_path.iterdir())) == 2


def test_sightline_gets_harder_as_the_cones_widen():
    narrow, wide = vary("sightline", {"field_of_view": [110, 157]}, jobs=2)
    assert (narrow.settings, wide.settings) == ({"field_of_view": 110}, {"field_of_view": 157})
    assert wide.watched_share > 1.2 * narrow.watched_share
    assert wide.never_watched_share < narrow.never_watched_share
    assert wide.ghost_time > narrow.ghost_time + 3


def test_a_sweep_tries_every_combination_over_the_guards_own_settings(run, tmp_path):
    options = (
        "--vary",
        "turn_speed=0,3600",
        "--vary",
        "hearing=radius, path",
        "--jobs",
        "1",
        "--seconds",
        "15",
    )
    status, out, _ = run("analyze", "level.toml", *options, "--spacing", "0.5", scene=corridor(away=2))
    rows = [line.split() for line in out.splitlines()[1:5]]
    assert status == 0 and [row[:2] for row in rows] == [
        [a, b] for a in ("0", "3600") for b in ("radius", "path")
    ]
    assert [row[4] == "none" for row in rows] == [True, True, False, False]
    assert (tmp_path / "level-sweep.png").is_file()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--vary", "field_of_view"], "as in field_of_view=60,90"),
        (["--vary", "field_of_view=,"], "as in field_of_view=60,90"),
        (["--vary", "feild_of_view=1"], "did you mean 'field_of_view'"),
        (["--vary", "field_of_view=90,wide"], "must be a number"),
        (["--vary", "field_of_view=90,400"], "from 0 to 360"),
        (["--vary", "field_of_view=90", "--jobs", "0"], "jobs must be"),
        (["--seconds", "nan"], "finite"),
        (["--out", "level.toml"], "must be a folder"),
    ],
)
def test_a_bad_option_gets_one_line(run, options, message):
    status, out, err = run("analyze", "level.toml", *options, scene=corridor())
    assert (status, out) == (2, "") and message in err and err.count("\n") == 1


@pytest.mark.parametrize(
    "values",
    [{}, {"sight_range": 5}, {"sight_range": []}, {"sight_range": range(40), "eye_height": [1] * 40}],
)
def test_bad_values_for_a_sweep_are_refused(values):
    with pytest.raises(Guard3DError):
        vary("sightline", values)
