"""A heist that needs no scene file: `blender --background --python blender_bank.py -- bank.glb`."""

import sys
from math import radians

import bpy


def named(name, parent=None, **properties):
    """Name the object that was just added, and give it custom properties."""
    made = bpy.context.object
    made.name = name
    for key, value in properties.items():
        made[key] = value
    if parent:
        made.parent, made.matrix_parent_inverse = parent, parent.matrix_world.inverted()
    return made


def block(name, x, y, size, base=0, **properties):
    bpy.ops.mesh.primitive_cube_add(size=1, location=(x, y, base + size[2] / 2))
    bpy.context.object.scale = size
    return named(name, **properties)


def empty(name, x, y, turn=0, **properties):
    bpy.ops.object.empty_add(location=(x, y, 0), rotation=(0, 0, radians(turn)))
    return named(name, **properties)


bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene["title"], scene["brain"], scene["door"], scene["ambient_light"] = "The bank", "stealth", "vault", 0.4

block("floor", 0, 0, (20, 14, 0.2), base=-0.2)
for x, y, size in (-10, 0, (0.3, 14, 3)), (10, 0, (0.3, 14, 3)), (0, -7, (20, 0.3, 3)), (0, 7, (20, 0.3, 3)):
    block("wall", x, y, size)
block("wall", -5, 2, (0.3, 10, 3))
block("wall", 6, 4, (0.3, 6, 3))
block("wall", 6, -4, (0.3, 6, 3))
block("vault-door", 6, 0, (0.2, 2, 3), locked=1)
block("counter", 0.5, 0, (5, 1, 2.2))
block("box-crate", -2, -5.5, (1.2, 1.2, 1.2)).rotation_euler.z = radians(30)

bob = empty("Bob-guard", -3, 2.5, sight_range=7, route_mode="back_and_forth")
empty("wp1", -3, 2.5, parent=bob, wait=[2, 3], action="smoke")
empty("wp2", 4.5, 2.5, parent=bob)
empty("wp10", 4.5, 6, turn=-90, parent=bob, wait=6)

bpy.ops.object.camera_add(location=(-4.6, 6.6, 2.8), rotation=(radians(60), 0, radians(-135)))
named("corner-camera", pan=30, sight_range=6)
bpy.ops.object.light_add(type="POINT", location=(0, 4, 2.8))
bpy.context.object.data.use_custom_distance, bpy.context.object.data.cutoff_distance = True, 9
named("hall light", brightness=0.8)

player = empty("start-player", -8, 4)
empty("1", -8, 4, parent=player, wait=4)
empty("2", 1, -4, parent=player)
empty("3", 8.5, 0, parent=player)
empty("key-shard", 1, -4)
empty("gold-goal", 8.5, 0)

path = sys.argv[sys.argv.index("--") + 1]
bpy.ops.export_scene.gltf(filepath=path, export_extras=True, export_cameras=True, export_lights=True)
