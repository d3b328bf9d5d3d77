"""`Guards` on a scene file or a tagged model, with the game's own entities."""

from pathlib import Path

import numpy as np
import pytest

from guard3d import Guard3DError, load_scene
from tests.engine.games import near
from tests.formats.scenes import Part, write_scene
from tests.support import FLOOR, box

GROUND = "[[level.box]]\nlow = [-20, -0.2, -20]\nhigh = [20, 0, 20]\n"
HALL = """
[defaults]
sight_range = 7

[[guard]]
name = "porter"   # by the gate
route = [[-6, 0, -3], [6, 0, -3]]

[[camera]]
name = "eye"
position = [0, 3, -9]
facing = [0, -1, -1]

[[level.door]]
name = "gate"
low = [9, 0, -5]
high = [9.2, 3, -3]

[[level.box]]
name = "case"
low = [2, 0, -12]
high = [3, 2, -11]
movable = true

[[clue]]
position = [-9, 0, -9]

[player]
position = [-15, 0, -15]

[goal]
position = [15, 0, -15]
"""


class Maker(dict):
    """Makes a box for each thing, and keeps it by the thing's name."""

    def __init__(self, game):
        self.game, self.things = game, []

    def __call__(self, thing):
        self.things.append(thing)
        if thing.kind != "scenery":
            assert thing.name not in self
            self[thing.name] = self.game.box((-0.3, 0.3), (0, 1.8), (-0.1, 0.1))
            return self[thing.name]


def open_hall(game, text=HALL, **options):
    Path("hall.toml").write_text(text)
    made = Maker(game)
    return game.guards(**{"level": game.floor()} | options, scene="hall.toml", make=made), made


def inspect(game, guards):
    game.need_window()
    editor = guards.show_inspector().editor
    editor.document.poll()
    return editor


def test_each_thing_gets_an_entity_in_its_place(game):
    guards, made = open_hall(game)
    porter, (door,) = guards.guard("porter"), guards.doors
    assert (porter.entity, porter.sight_range, guards.target.entity) == (made["porter"], 7, made["player"])
    assert near(game.place(made["porter"]), (-6, 0.9, 3)) and near(game.place(made["player"]), (-15, 0.9, 15))
    assert door.entity is made["gate"] and near(game.bounds(made["gate"]), [(9, 0, 3), (9.2, 3, 5)])
    assert near(game.bounds(made["case"]), [(2, 0, 11), (3, 2, 12)])
    assert guards.camera("eye").entity is made["eye"] and near(game.place(made["eye"]), (0, 3, 9))
    assert near(game.place(made["clue #1"]), (-9, 0.9, 9)) and near(game.place(made["goal #1"]), (15, 0, 15))
    door.open()
    game.move(made["case"], 4, 0, 0)
    game.run(0.5)
    assert guards.line_of_sight(game.at(8, 1, 4), game.at(10, 1, 4)) and near(
        game.place(made["gate"])[2] % 4, 2
    )
    for enabled in True, False, True:
        game.enable(made["case"], enabled)
        game.run(0.05)
        assert guards.line_of_sight(game.at(6.5, 1, 10), game.at(6.5, 1, 13)) != enabled


def test_with_no_level_the_scenes_own_is_handed_over_to_be_drawn(game):
    guards, made = open_hall(game, GROUND + HALL, level=None, target=(player := game.person(0, 0)))
    assert "player" not in made and near(game.place(player), (-15, 0.9, 15))
    (scenery,) = [thing for thing in made.things if thing.kind == "scenery"]
    assert near(np.ptp(game.plain(scenery.triangles), axis=0), (40, 0.2, 40))
    assert guards.find_path(game.at(-19, 0, 0), game.at(19, 0, 0)).status == "complete"


def test_a_door_of_a_model_that_the_game_draws_is_used_where_it_stands(game):
    door = Part("vault-door", box((5, 5.2), (0, 3), (-3, -1)).mesh())
    bob = Part("Bob-guard", at=(1, 0, -2), properties={"Loot": 3})
    path, things = write_scene(Path.cwd(), "binary.glb", [Part("floor", FLOOR.mesh()), door, bob]), {}
    model = game.load(path.rename("bank.glb"))

    def make(thing):
        things[thing.kind] = thing
        return model.find(f"**/{thing.node}") if thing.kind == "door" else None

    guards = game.guards(model, scene="bank.glb", make=make)
    assert things["guard"].properties == {"Loot": 3} and near(game.plain(things["door"].size), (0.2, 3, 2))
    assert near(game.bounds(guards.doors[0].entity), [(5, 0, 1), (5.2, 3, 3)])
    for guards.doors[0].is_open in False, True:
        game.run(0.5)
        assert guards.line_of_sight(game.at(4, 1, 2), game.at(6, 1, 2)) == guards.doors[0].is_open


def test_the_inspector_moves_makes_and_disables_entities_and_saves_the_scene(game):
    guards, made = open_hall(game)
    guards.add(game.person(0, 0), name="the game's own"), guards.add_lamp(game.at(0, 3, 0))
    editor = inspect(game, guards)
    editor.select("porter"), editor.tune({"sight_range": 9.0})
    editor.add_guard((4, 0, -8))
    editor.change(editor.items("door")[0], {"low": (9, 0, -7), "high": (9.2, 3, -5)})
    editor.change(editor.items("goal")[0], {"position": (15, 0, -10)})  # which builds the scene again
    editor.change(editor.items("camera")[0], None)
    game.run(0.05)
    added = guards.guards[-1]
    assert near(game.place(added.entity), (4, 0.9, 8)) and made["eye"].is_stashed()
    assert near(game.bounds(made["gate"]), [(9, 0, 5), (9.2, 3, 7)]) and near(
        game.place(made["goal #1"]), (15, 0, 10)
    )
    editor.undo()
    assert guards.camera("eye").entity is made["eye"] and not made["eye"].is_stashed()
    editor.document.save()
    saved = load_scene("hall.toml", ground=list).spec
    assert [(guard.name, guard.sight_range) for guard in saved.guard] == [("porter", 9), (added.name, 9)]
    assert (saved.level.door[0].low, saved.level.lamp) == ((9, 0, -7), []) and len(guards.lamps) == 1
    assert "# by the gate" in Path("hall.toml").read_text()


def test_a_reload_keeps_the_games_handles_listeners_and_checkpoints(game):
    guards, made = open_hall(game)
    own, porter, (door,), target = (
        guards.add(game.person(0, 0)),
        guards.guard("porter"),
        guards.doors,
        guards.target,
    )
    editor, checkpoint, waypoints = inspect(game, guards), guards.snapshot(), []
    guards.on("waypoint", lambda event: waypoints.append(event.guard))
    text = HALL.replace("[[-6, 0, -3], [6, 0, -3]]", "[[0, 0, -6], [1, 0, -6]]").replace(
        "[[camera]]", "[[guard]]"
    )
    Path("hall.toml").write_text(
        text.replace("position = [0, 3, -9]", "route = [[0, 0, -9]]").replace("eye", "Ann")
    )
    assert editor.document.poll(), editor.document.error
    game.run(1.5)
    assert guards.guards == (own, porter, guards.guard(made["Ann"])) and porter in waypoints
    assert guards.doors[0] is door and guards.target is target and made["eye"].is_stashed()
    assert near(game.place(made["porter"])[2], 6)
    guards.restore(checkpoint)
    game.run(0.05)
    assert (
        made["Ann"].is_stashed() and not made["eye"].is_stashed() and near(game.place(made["porter"])[2], 3)
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[6, 0, -3]", "[60, 0, -3]", "nearest floor"),
        ("\n[defaults]", "seed = 2\n[defaults]", "only as it starts"),
        ('"porter"', '"mine"', "already a guard"),
    ],
)
def test_a_file_that_cannot_be_loaded_leaves_the_game_as_it_was(game, old, new, words):
    guards, made = open_hall(game)
    own, editor = guards.add(game.person(0, 0), name="mine"), inspect(game, guards)
    Path("hall.toml").write_text(HALL.replace(old, new))
    assert not editor.document.poll() and words in editor.document.error
    game.run(0.05)
    assert guards.guards == (guards.guard(made["porter"]), own) and guards.doors[0].entity is made["gate"]


def test_a_scene_that_cannot_be_used_is_refused(game):
    Path("hall.toml").write_text(HALL)
    for options, words in [
        ({"scene": "hall.toml"}, "from the nearest floor"),
        ({"level": game.floor(), "make": print}, "give a scene too"),
        ({"level": game.floor(), "scene": "hall.toml", "seed": 3}, "its own world"),
        (
            {"level": game.floor(), "scene": "hall.toml", "make": lambda thing: 3},
            "what make gives for the player",
        ),
    ]:
        with pytest.raises(Guard3DError, match=words):
            game.guards(**options)
