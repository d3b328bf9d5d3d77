"""Heads that turn, targets' sizes, physics bodies, and guards who are down."""

import numpy as np
import pytest
from panda3d import bullet
from panda3d.core import Vec3

from guard3d import STEALTH, Guard3DError, Waypoint
from tests.engine.games import EAST, near
from tests.engine.test_models import panda


def looks(game, node):
    return game.plain(game.root.get_relative_vector(node, game.at(0, 0, 1)).normalized())


def test_a_head_follows_the_gaze_and_keeps_its_shape_on_a_stretched_body(game):
    body = game.person(0, 0)
    head = game.box((-0.1, 0.1), (1.8, 2), (-0.1, 0.1))
    head.wrt_reparent_to(body)
    guard = game.guards(game.floor()).add(body, game.route((0, 0, 0), (15, 0, 0)), head=head)
    guard.look_at(game.at(6, 6, 5))
    game.run(1)
    assert near(looks(game, body), EAST, 0.05) and game.plain(guard.gaze)[1:].min() > 0.4
    assert near(looks(game, head), game.plain(guard.gaze), 0.03) and near(head.get_scale(game.root), 0.2)
    guard.remove()
    assert near(looks(game, head), looks(game, body))


def test_an_actors_joint_follows_the_gaze_while_its_clip_plays(game):
    actor, guards = panda(game), game.guards(game.floor())
    route = game.route((0, 0, 0), (15, 0, 0))
    guard = guards.add(actor, route, head="jnt3_4", animations={"walk": "Walk"})
    twin = panda(game)
    joints = [each.expose_joint(None, "modelRoot", "jnt3_4") for each in (actor, twin)]
    guard.look_at(game.at(6, 6, 5))
    game.run(1, each=lambda: actor.update(force=True))
    twin.set_transform(actor.get_transform())
    twin.control_joint(None, "modelRoot", "jnt3_4")
    twin.pose("Walk", actor.get_anim_control("Walk").get_frame())
    actor.update(force=True), twin.update(force=True)
    own_forward = joints[1].get_relative_vector(game.root, guard.facing)
    turned = game.root.get_relative_vector(joints[0], own_forward).normalized()
    assert near(turned, guard.gaze, 0.08) and game.plain(guard.gaze)[1:].min() > 0.4
    with pytest.raises(Guard3DError, match="did you mean 'jnt3_4'"):
        guards.add(panda(game), head="Jnt3_4")


def test_with_no_head_the_whole_body_turns_whatever_head_turn_says(game):
    guards = game.guards(game.floor())
    guard = guards.add(game.person(0, 0), facing=EAST, head_turn=80)
    guards.world.set_config_values("head_turn", 70)
    for enabled in False, True:
        game.enable(guard.node, enabled)
        game.run(0.05)
    guard.look_at(game.at(5, 1.6, 5))
    game.run(1)
    assert near(looks(game, guard.node), game.plain(guard.gaze)) and near(
        looks(game, guard.node), (0.707, 0, 0.707)
    )
    assert guard.head_turn == 70


def test_a_target_is_as_large_as_its_node_unless_the_game_says(game):
    node = game.box((4, 5), (0, 0.9), (0, 0.8))
    target = game.guards(game.floor(), node).target
    assert near((target.head_height, target.radius), (0.8, 0.4))
    node.set_scale(node, game.at(1, 3, 1))
    game.move(node, 0, 0.9, 0)
    assert near(target.head_height, 2.4)
    target.head_height, target.radius, target.lean = 0.35, 0, game.at(0, 0, 0.4)
    game.run(0.1, each=lambda: game.move(node, 0.01, 0, 0))
    assert (target.head_height, target.radius) == (0.35, 0) and near(game.plain(target.lean), (0, 0, 0.4))
    for target.crouching, head in (True, 0.9), (False, 2.4):
        assert near(target.head_height, head)


def test_a_size_that_is_given_outlasts_a_crouch_and_a_restore(game):
    guards = game.guards(game.floor())
    target = guards.add_target(game.person(3, 0), head_height=1.2, radius=0.1, team="staff")
    checkpoint = guards.snapshot()
    target.crouching, target.enabled, target.radius = True, False, None
    assert near((target.head_height, target.radius, target.enabled), (0.9, 0.3, False))
    guards.restore(checkpoint)
    assert (target.head_height, target.radius, target.enabled, target.team) == (1.2, 0.1, True, "staff")


def test_a_camera_has_its_head_at_its_lens(game):
    game.need_window()
    target = game.guards(game.floor(), game.camera).target
    for height in 1.9, 0.5:
        game.camera.set_pos(game.at(3, height, 4))
        assert near(target.head_height, height)


def test_a_disabled_target_is_out_of_play_and_not_in_a_locker(game):
    guards = game.guards(game.floor(), player := game.person(3, 0))
    guard = guards.add(game.person(0, 0), facing=EAST, brain=STEALTH, notice_time=0)
    game.run(0.1)
    game.enable(player, False)
    guards.on("uncovered", pytest.fail), guards.on("attack", pytest.fail)
    game.run(3)
    assert not guards.target.enabled and not guards.target.hidden and guard.state != "attack"


def test_a_target_steps_with_its_node_and_stops_at_a_guard(game):
    guards = game.guards(game.floor(), player := game.person(0, 3))
    guards.add(game.person(0, 0), facing=EAST, run_speed=0)
    for _ in range(30):
        guards.target.move(game.at(0, 0, -0.1))
    assert near(game.place(player), (0, 0.9, 0.6), 0.02)


def capsule(game):
    return bullet.BulletCapsuleShape(0.4, 1, bullet.YUp if game.name == "ursina" else bullet.ZUp)


@pytest.mark.parametrize("kind", ["controller", "rigid body"])
def test_a_bullet_body_stands_on_the_foot_of_its_shape(game, kind):
    if kind == "controller":
        body = bullet.BulletCharacterControllerNode(capsule(game), 0.4)
    else:
        (body := bullet.BulletRigidBodyNode("player")).add_shape(capsule(game))
    node = game.root.attach_new_node(body)
    node.set_pos(game.at(6, 0.9, 0))
    game.box((0, 0.1), (0.2, 0.3), (0.3, 1), parent=node)  # a gun
    game.floor(), game.box((4, 5), (0, 1.2), (-2, 2))
    guards = game.guards(game.root, node)
    guard, target = guards.add(game.person(0, 0), facing=EAST), guards.target
    assert near(game.plain(target.position), (6, 0, 0)) and near(
        (target.head_height, target.radius), (1.6, 0.4), 0.01
    )
    assert guard.look(node).seen
    target.crouching = True
    assert not guard.look(node).seen


def test_only_bare_fixed_bullet_bodies_are_walls(game):
    def add(z, kind=bullet.BulletRigidBodyNode):
        node = game.root.attach_new_node(kind("body"))
        node.node().add_shape(bullet.BulletBoxShape(Vec3(0.5)))
        node.set_pos_hpr_scale(game.at(5, 1, z), (0, 0, 0), 2)
        return node

    game.floor(), add(0), add(3, bullet.BulletGhostNode), add(6).node().set_mass(1)
    game.box((-0.1, 0.1), (-0.5, -0.4), (-0.1, 0.1), parent=add(9))
    guards = game.guards(game.root)
    sees = [guards.line_of_sight(game.at(0, 1.9, z), game.at(9, 1.9, z)) for z in (0.9, 1.1, 3, 6, 9)]
    assert sees == [False, True, True, True, True]


@pytest.mark.parametrize("whole", ["scene", "scene.entities"])
def test_a_physics_entity_can_be_anything_that_an_entity_can(game, whole):
    if game.name != "ursina":
        pytest.skip("Ursina's own class")
    make = pytest.importorskip("ursina.physics").__dict__.get("PhysicsEntity") or pytest.skip(
        "needs Ursina 8"
    )
    make(model="cube", y=-0.5, scale=(40, 1, 40), collider="box")
    wall = make(position=(5, 1, 9), scale=(1, 2, 2), collider="box")
    player = make(position=(6, 0.9, 0), collider=capsule(game))
    gate, body = (make(model="cube", position=(-5, 1, z), scale=(0.5, 2, 1), collider="box") for z in (0, 5))
    guards = game.guards(game.root if whole == "scene" else game.root.entities, player)
    guard, door, seen = guards.add(body, [(0, 0, 0)], facing=EAST, run_speed=0), guards.add_door(gate), []
    guards.on("spotted", lambda event: seen.append((event.guard.entity, event.target.entity)))
    game.run(0.1)
    assert seen == [(body, player)] and guards.guard(body) is guard and door.entity is gate
    assert near(body.position, (0, 1, 0), 0.01) and near(guards.target.position, (6, 0, 0))
    assert guard.look(player).seen and not guards.line_of_sight((0, 1, 9), wall)
    for each in wall, player, gate, body:
        each.enabled = False
    game.run(0.1)
    assert guards.line_of_sight((0, 1, 9), wall) and door.is_open and not guards.target.enabled
    assert guards.guards == ()
    game.destroy(player), game.destroy(gate)
    game.run(0.1)
    assert guards.targets == () and door.removed


def test_a_guard_who_is_down_lies_where_its_node_is_dragged_and_is_found_there(game):
    guards, found = game.guards([game.floor(), game.box((5, 5.2), (0, 3), (-3, 3))]), []
    victim = guards.add(game.person(7, 0), facing=EAST)
    guards.add(game.person(0, 0), facing=EAST, brain=STEALTH, notice_time=0.1)
    guards.on("found", found.append)
    victim.knock_out()
    game.run(1)
    assert near(game.bounds(victim.node)[:, 1], (0, 0.6)) and not found
    victim.position = game.at(9, 0, 1)
    game.run(0.05)
    assert near(game.place(victim.node), (9, 0.3, 1))
    game.run(1, each=lambda: game.move(victim.node, 0, 0, 0.1))
    assert near(game.plain(victim.position), (9, 0, 7))
    game.run(0.5)
    assert found[0].clue.subject is victim and near(game.plain(found[0].position), (9, 0, 7), 1.8)
    game.run(5)
    assert not victim.is_down and near(game.bounds(victim.node)[:, 1], (0, 1.8))


def test_a_body_is_hidden_while_its_node_is_disabled_and_a_restore_lays_it_back(game):
    guards = game.guards(game.floor())
    victim = guards.add(game.person(3, 0), facing=EAST)
    standing = guards.snapshot()
    victim.knock_out()
    game.run(0.05)
    game.enable(victim.node, False)
    game.run(0.05)
    assert victim.hidden
    hidden = guards.snapshot()
    guards.restore(standing)
    assert (
        not victim.is_down and not victim.node.is_stashed() and near(game.bounds(victim.node)[:, 1], (0, 1.8))
    )
    guards.restore(hidden)
    game.run(0.05)
    assert victim.hidden and victim.node.is_stashed()
    game.enable(victim.node, True)
    game.run(0.05)
    assert victim.is_down and not victim.hidden and near(game.place(victim.node), (3, 0.3, 0))


def test_actions_and_being_down_are_animation_keys(game):
    actor, guards, clips = panda(game), game.guards(game.floor()), []
    route = [Waypoint(game.at(0, 0, 0), wait=(0.4, 0.6), action="smoke"), game.at(9, 0, 0)]
    guard = guards.add(actor, route, animations={"walk": "Walk", "smoke": "Stand", "down": "Punch"})
    game.run(1, each=lambda: clips.append(guard.clip))
    assert guard.route[0].action == "smoke" and clips[10] == "Stand" and clips[-1] == "Walk"
    guard.knock_out(seconds=4)
    game.run(3.5)
    control = actor.get_anim_control("Punch")
    assert (
        guard.clip == "Punch" and control.get_frame() == control.get_num_frames() - 1 and actor.get_r() == 0
    )
    game.run(1.5)
    assert actor.get_current_anim() == "Walk"
    with pytest.raises(Guard3DError, match="did you mean 'smoke'"):
        guards.add(panda(game), animations={"smoek": "Stand"})


def test_a_guard_keeps_its_team_and_size_while_it_is_disabled(game):
    guard = game.guards(game.floor()).add(game.person(0, 0), team="dogs", radius=0.2, height=0.7)
    for enabled in False, True:
        game.enable(guard.node, enabled)
        game.run(0.05)
    assert (guard.team, guard.size) == ("dogs", {"radius": 0.2, "height": 0.7})
    assert np.isclose(game.plain(guard.look(game.at(3, 0, 0)).eye)[1], 0.63)
