"""Steal the gold in an Ursina game: WASD and mouse, Shift sprints, C crouches, Tab opens the inspector."""

from ursina import Entity, Sky, Text, Ursina, color, distance, held_keys, mouse
from ursina.prefabs.first_person_controller import FirstPersonController

from guard3d import STEALTH
from guard3d.ursina import Guards

app = Ursina(title="Steal the gold")
Sky()


def block(x, z, size, tint=color.light_gray):
    look = {"model": "cube", "texture": "white_cube", "color": tint}
    return Entity(position=(x, 0, z), scale=size, origin_y=-0.5, collider="box", **look)


ground = Entity(model="plane", scale=30, color=color.gray, collider="box")
walls = [block(x, 0, (0.4, 3, 30)) for x in (-15, 15)] + [block(0, z, (30, 3, 0.4)) for z in (-15, 15)]
walls += [block(x, 8, (14, 3, 0.4)) for x in (-8, 8)]
crates = [block(x, z, (2, 1.2, 2), color.brown) for x, z in [(-3, -5), (4, -2), (-6, 0)]]
gold = block(0, 13, 0.5, color.gold)
player = FirstPersonController(position=(0, 0, -12), height=1.6)
message = Text("Steal the gold behind the red door", origin=(0, 0), y=0.45)

guards = Guards(level=[ground, *walls, *crates], target=player)
guards.add_door(block(0, 8, (2, 3, 0.2), color.red))
for route in [(-10, 0, 4), (10, 0, 4)], [(9, 0, -8), (0, 0, 2), (0, 0, 11)]:
    body = Entity(model="cube", scale=(0.6, 1.8, 0.4), color=color.azure)
    Entity(parent=body, model="cube", position=(0, 0.38, 0.5), scale=(0.8, 0.08, 0.4), color=color.black)
    guards.add(body, route=route, brain=STEALTH, route_mode="back_and_forth")
guards.show_cones()
guards.show_marks()
start = guards.snapshot()


def caught(event):
    message.text = f"Caught by {event.guard.name}. Try again"
    gold.enabled = True
    guards.restore(start)


guards.on("attack", caught)


def update():
    guards.target.crouching = crouching = bool(held_keys["c"])
    player.speed = 1.4 if crouching else 5.5 if held_keys["shift"] else 2.5
    player.camera_pivot.y = 0.9 if crouching else 1.6
    if gold.enabled and distance(player, gold) < 1.5:
        gold.enabled, message.text = False, "The gold is yours"


def input(key):
    if key == "tab":
        player.ignore, mouse.locked = mouse.locked, not mouse.locked
        guards.hide_inspector() if mouse.locked else guards.show_inspector()


app.run()
