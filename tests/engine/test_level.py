"""The level is what the engine draws."""

from pathlib import Path

import numpy as np
import pytest
from panda3d.core import (
    CollisionCapsule,
    CollisionNode,
    CollisionPolygon,
    CollisionSphere,
    GeoMipTerrain,
    LODNode,
    PNMImage,
    Point3,
    ShaderTerrainMesh,
    Texture,
)

from guard3d import Guard3DError
from guard3d.geometry.mesh import join
from tests.engine.games import EAST, WALL, near
from tests.formats.models import glb_bytes, gltf_parts, obj_text
from tests.support import FLOOR, box


def is_walled_off(game, guards):
    """Whether both sight and walking from x = 0 to x = 8 meet something."""
    sees = guards.line_of_sight(game.at(0, 1.6, 0), game.at(8, 1.6, 0))
    walks = guards.find_path(game.at(0, 0, 0), game.at(8, 0, 0)).length < 8.01
    assert sees == walks
    return not sees


@pytest.mark.parametrize("with_wall", [False, True])
def test_guards_blind_neither_themselves_nor_each_other(game, with_wall):
    """V10"""
    level = game.group()
    game.box((-20, 20), (-0.2, 0), (-20, 20), collider=True, parent=level)
    if with_wall:
        game.box(*WALL, collider=True, parent=level)
    first, second, player = (game.person(x, 0, collider=True, parent=level) for x in (0, 3, 8))
    guards = game.guards(level, player)
    posts = [guards.add(node, facing=EAST) for node in (first, second)]
    assert [guard.look(player).reason for guard in posts] == ["blocked" if with_wall else "seen"] * 2
    assert len(guards.triangles()) == 12 * (1 + with_wall)
    assert near([game.plain(guard.position) for guard in posts], [(0, 0, 0), (3, 0, 0)])
    game.run(0.1)
    assert [guard.state for guard in posts] == ["patrol" if with_wall else "chase"] * 2


@pytest.mark.parametrize("suffix", ["obj", "glb"])
@pytest.mark.parametrize("parent_scale", [None, (1.5, 1.2, 0.8), (-1.5, 1, 1)])
def test_a_loaded_level_lies_where_it_is_drawn(game, suffix, parent_scale):
    """V11"""
    boxes = [FLOOR, box((3, 4), (0, 3), (1, 2)), box((-6, -5), (0, 1), (4, 7))]
    parent, drawn = game.group(), []
    if parent_scale:
        parent.set_pos_hpr_scale(game.at(7, 2, -3), (30, 0, 0), game.at(*parent_scale))
    for name, mesh in enumerate([*(one.mesh() for one in boxes), join(one.mesh() for one in boxes)]):
        path = Path(f"{suffix}_{name}.{suffix}")
        path.write_bytes(obj_text(mesh).encode() if suffix == "obj" else glb_bytes(*gltf_parts(mesh)))
        drawn.append(game.load(path))
        drawn[-1].reparent_to(parent)
        if (game.name, suffix) == ("panda3d", "obj"):
            drawn[-1].set_p(90)  # Panda3D leaves an OBJ lying on its side
    guards = game.guards(drawn.pop())

    ours = game.plain(guards.triangles()).reshape(3, -1, 3)
    assert near([(part.min(axis=0), part.max(axis=0)) for part in ours], [game.bounds(one) for one in drawn])
    pillar, ground = game.bounds(drawn[1]).mean(axis=0), game.bounds(drawn[0])[1, 1]
    assert not guards.line_of_sight(*game.route(pillar - (2, 0, 0), pillar + (2, 0, 0)))  # noqa: RUF005
    start, goal = (pillar[0] - 2, ground, pillar[2]), (pillar[0] + 2, ground, pillar[2])
    path = guards.find_path(*game.route(start, goal))
    assert path.status == "complete" and 4.1 < path.length < 6
    assert near(game.plain(path.points)[:, 1], ground, 0.01)  # on top of the floor, so its faces point out


def test_a_box_that_is_turned_mirrored_and_nested_has_its_floor_on_top(game):
    outer = game.group()
    outer.set_pos_hpr_scale(game.at(0, 4, 0), (37, 0, 0), game.at(2, -1, 1))
    deck = game.box((-3, 3), (1, 2), (-3, 3), parent=outer)
    guards = game.guards(outer)
    assert near(game.plain(guards.snap(game.at(0, 3.2, 0))), (0, 3, 0))
    corners = game.plain(guards.triangles()).reshape(-1, 3)
    assert near([corners.min(axis=0), corners.max(axis=0)], game.bounds(deck))


def test_an_invisible_collider_counts_but_a_hidden_or_disabled_model_does_not(game):
    floor, disabled = game.floor(), game.box(*WALL, collider=True)
    game.enable(disabled, False)
    assert is_walled_off(game, game.guards([floor, game.box(*WALL, collider=True, visible=False)]))
    assert not is_walled_off(game, game.guards([floor, game.box(*WALL, visible=False), disabled]))


def test_colliders_alone_make_a_level(game):
    corners = game.route((-9, 0, -9), (9, 0, -9), (9, 0, 9), (-9, 0, 9))
    floor = CollisionPolygon(*(Point3(*corner) for corner in corners[:: 1 if game.name == "panda3d" else -1]))
    trigger = CollisionSphere(*game.at(0, 1, -4), 1)
    trigger.tangible = False
    level = game.group()
    solids = level.attach_new_node(CollisionNode("solids")).node()
    solids.add_solid(floor)
    solids.add_solid(trigger)
    solids.add_solid(CollisionSphere(*game.at(0, 1, 0), 2))
    solids.add_solid(CollisionCapsule(*game.at(0, 0, 5), *game.at(0, 4, 5), 1))
    guards = game.guards(level)
    heights = [(1, -4), (2.9, 0), (3.1, 0), (4.9, 5), (5.1, 5)]
    clear = [guards.line_of_sight(game.at(-5, y, z), game.at(5, y, z)) for y, z in heights]
    assert clear == [True, False, True, False, True]
    assert guards.find_path(game.at(-5, 0, 0), game.at(5, 0, 0)).length > 10.5
    assert near(game.plain(guards.snap(game.at(0, 3.1, 0)))[1], 3, 0.1)  # the sphere's faces point out


def test_terrain_is_walked_on(game):
    if game.name == "ursina":
        slope = [[x * 4 for _ in range(17)] for x in range(17)]
        land = game.ursina.Entity(model=game.ursina.Terrain(height_values=slope), scale=(16, 16, 16))
    else:
        heights = PNMImage(17, 17, 1)
        for x, y in np.ndindex(17, 17):
            heights.set_gray(x, y, x / 16)
        terrain = GeoMipTerrain("land")
        terrain.set_heightfield(heights)
        terrain.generate()
        land = terrain.get_root()
        land.reparent_to(game.root)
        land.set_pos_hpr_scale((-8, -8, 0), 0, (1, 1, 4))
    path = game.guards(land).find_path(game.at(-6, 1, 0), game.at(6, 4, 0))
    assert path.status == "complete"
    assert near(game.plain(path.points)[[0, -1], 1], (0.5, 3.5), 0.1)


def test_terrain_that_a_shader_raises_is_walked_on(game):
    if game.name != "panda3d":
        pytest.skip("it is z-up")
    heights, texture = PNMImage(32, 32, 1, 65535), Texture()
    for column, row in np.ndindex(32, 32):
        heights.set_gray(column, row, 1 - (row + 0.5) / 32)  # the top of a picture is north
    texture.load(heights)
    land = game.root.attach_new_node(ShaderTerrainMesh())
    land.node().heightfield = texture
    land.set_scale(16, 16, 4)
    path = game.guards(land).find_path((8, 2, 1), (8, 14, 4))
    assert near([path.points[0], path.points[-1]], [(8, 2, 0.5), (8, 14, 3.5)], 0.01)


def test_ursinas_flat_models_are_floors(game):
    if game.name != "ursina":
        pytest.skip("Ursina's own models")
    flats = [
        {"model": "plane", "scale": 20},
        {"model": "plane", "scale": 20, "collider": "box"},
        {"model": game.ursina.Plane((2, 2)), "scale": 20, "collider": "mesh", "visible": False},
        {"model": game.ursina.Plane((3, 3)), "scale": 20},
        {"model": "quad", "scale": 20, "rotation_x": 90},
        {"model": "quad", "scale": 20, "rotation_x": -90, "double_sided": True},
        {"scale": (20, 1, 20), "y": -0.5, "collider": "box"},
    ]
    for flat in flats:
        path = game.guards(game.ursina.Entity(**flat)).find_path((-5, 0, 1), (5, 0, 1))
        assert near(path.points, [(-5, 0, 1), (5, 0, 1)]), flat


def test_only_the_finest_level_of_detail_is_read(game):
    switch = game.group().attach_new_node(LODNode("detail"))
    for far, close, height in (500, 50, 3), (50, 0, 2):
        switch.node().add_switch(far, close)
        game.box((5, 6), (0, height), (-5, 5), parent=switch)
    assert near(game.plain(game.guards([game.floor(), switch]).triangles())[..., 1].max(), 2)


def test_the_whole_scene_can_be_the_level(game):
    game.floor()
    coin, player, sentry = game.box(*WALL), game.person(8, 0), game.person(0, 0)
    if game.camera is not None:
        game.box((0, 1), (0, 1), (0, 1), parent=game.camera)
    guards = game.guards(game.root, player, ignore=coin)
    guards.add(sentry)
    guards.show_cones()
    game.run(0.05)
    guards.rebake()
    assert len(guards.triangles()) == 12


def test_the_list_of_all_entities_can_be_the_level(game):
    if game.name != "ursina":
        pytest.skip("Ursina's own list")
    game.floor(), game.ursina.Text("score")
    game.ursina.Sky(ignore=True)  # its update needs a window
    sentry = game.person(0, 0)
    game.box((0, 1), (0, 1), (0, 1), parent=sentry)
    game.run(1 / 60)  # destroyed entities stay in the list until the next frame
    guards = game.guards(game.root.entities, game.person(8, 0))
    guards.add(sentry)
    assert len(guards.triangles()) == 12


def test_glass_stops_only_feet_and_foliage_only_eyes(game):
    level = game.group()
    game.box((-20, 20), (-0.2, 0), (-20, 20), parent=level)
    pane = game.box(*WALL, parent=level)
    for material, sees, walks in ("glass", True, False), ("foliage", False, True):
        guards = game.guards(level, **{material: pane})
        assert guards.line_of_sight(game.at(0, 1, 0), game.at(8, 1, 0)) == sees
        assert (guards.find_path(game.at(0, 0, 0), game.at(8, 0, 0)).length < 8.01) == walks


def test_a_wall_that_is_disabled_or_destroyed_leaves_the_level_and_guards_carry_on(game):
    wall, player = game.box(*WALL), game.person(-8, 0)
    guards = game.guards([game.floor(), wall], player)
    guard = guards.add(game.person(0, 0), facing=game.at(-1, 0, 0))
    for enabled in False, True:
        game.enable(wall, enabled)
        game.run(0.1)
        assert is_walled_off(game, guards) == enabled
    game.destroy(wall)
    game.run(3)
    assert not is_walled_off(game, guards)
    assert guard.state == "attack"


def test_things_that_appear_later_join_the_level_only_when_asked(game):
    game.floor()
    coin = game.box((9, 10), (0, 1), (9, 10))
    guards = game.guards(game.root)
    game.box(*WALL)
    game.destroy(coin)
    game.run(0.05)
    assert len(guards.triangles()) == 12
    guards.rebake()
    assert is_walled_off(game, guards)


def test_a_wall_that_starts_disabled_joins_the_level_when_it_is_enabled(game):
    wall = game.box(*WALL)
    game.enable(wall, False)
    guards = game.guards([game.floor(), wall])
    game.enable(wall, True)
    game.run(0.05)
    assert is_walled_off(game, guards)


def test_guards_wait_while_a_menu_has_disabled_the_whole_level(game):
    floor = game.floor()
    guards = game.guards(floor, game.person(5, 0))
    guards.add(game.person(0, 0), facing=EAST)
    baked = guards.world.level.navmesh.mesh_version
    for enabled, ticks in (False, 0), (True, 6):
        game.enable(floor, enabled)
        game.run(0.1)
        assert guards.world.tick == ticks
    assert guards.world.level.navmesh.mesh_version == baked


def test_rebake_reads_a_wall_that_has_been_moved(game):
    wall = game.box(*WALL)
    guards = game.guards([game.floor(), wall])
    game.move(wall, 0, 0, 12)
    guards.rebake()
    assert not is_walled_off(game, guards)


def test_a_change_to_the_level_rebakes_only_the_floor_under_it(game):
    wall = game.box((12, 12.3), (0, 3), (12, 16))
    guards = game.guards([game.floor(), wall])
    navmesh = guards.world.level.navmesh
    for change in (lambda: (game.move(wall, 1, 0, 0), guards.rebake()), lambda: game.enable(wall, False)):
        before = navmesh.tables_id
        change()
        game.run(0.1)
        assert len(navmesh.changes_since(before).bounds) == 1  # tile, of 36


def test_an_added_mesh_is_floor_in_the_engines_own_axes(game):
    guards = game.guards(game.floor())
    corners = [game.at(x, 0, z) for x, z in ((20, -5), (40, -5), (40, 5), (20, 5))]
    wing = guards.add_mesh(corners, [(0, 1, 2), (0, 2, 3)])  # counter-clockwise from above
    assert guards.find_path(game.at(0, 0, 0), game.at(35, 0, 0)).status == "complete"
    wing.remove()
    assert guards.find_path(game.at(0, 0, 0), game.at(35, 0, 0)).status != "complete"


@pytest.mark.parametrize("is_the_scene", [False, True])
def test_destroying_the_whole_level_ends_the_guards(game, is_the_scene):
    floor = game.floor()
    guards = game.guards(game.root if is_the_scene else floor)
    game.destroy(floor)
    game.run(0.05)
    assert not game.base.task_mgr.hasTaskNamed("guard3d")
    with pytest.raises(Guard3DError, match="destroyed"):
        guards.update()


def test_a_level_that_cannot_be_used_is_refused(game):
    gone = game.floor()
    game.destroy(gone)
    for level, words in [
        ("floor.obj", "level must be an? (Entity|NodePath)"),
        ([game.floor(), [None]], r"level\[1\]\[0\] must be"),
        (gone, "destroyed"),
        ([], "no triangles"),
        (game.group(), "no triangles"),
        (game.box((0, 0.2), (0, 3), (0, 0.2)), "no floor"),
    ]:
        with pytest.raises(Guard3DError, match=words):
            game.guards(level)
    assert not game.base.task_mgr.hasTaskNamed("guard3d")
