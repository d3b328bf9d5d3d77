"""Steal the gold. WASD moves, Shift sprints, C crouches; hold E to open, knock out and drag."""

import argparse

import ursina
from panda3d.core import Filename
from ursina import Entity, Text, Vec3, camera, color, distance_xz, held_keys

from guard3d import STEALTH, Go, Pace, Rule, State, Waypoint
from guard3d.ursina import Guards

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seconds", type=float, help="quit after this long")
parser.add_argument("--screenshot", metavar="FILE", help="save a picture, and quit")
options = parser.parse_args()
app = ursina.Ursina(title="Thief", size=(1280, 720), fullscreen=False, development_mode=False)
camera.position, camera.rotation_x, camera.fov = (0, 36, -21), 60, 50


def block(x, z, size, tint=color.gray, **more):
    return Entity(model="cube", position=(x, size[1] / 2, z), scale=size, color=tint, **more)


def figure(tint, size=(0.6, 1.5, 0.4), **more):
    block(0, 0, size, tint, parent=(body := Entity(**more)))
    head = Entity(parent=body, name="head", model="cube", y=size[1] + 0.15, z=size[2] / 2 - 0.2, scale=0.35)
    Entity(parent=head, model="cube", z=0.6, scale=(0.9, 0.3, 0.5), color=color.black)
    body.bubble = Text(parent=body, y=3, scale=30, origin=(0, 0), billboard=True)
    return body


walls = [(-14, 0, 0.4, 20), (14, 0, 0.4, 20), (0, -10, 28, 0.4), (0, 10, 28, 0.4)]
walls += [(-8, -5, 0.4, 10), (6, 7, 0.4, 6), (11, 4, 6, 0.4)]
level = [block(x, z, (width, 2, depth), texture="white_cube") for x, z, width, depth in walls]
level += [block(x, z, (2, 1.2, 2), color.brown) for x, z in [(-4, 1), (1, -2), (7, -1), (-2, 6)]]
level += [Entity(model="plane", scale=(28, 1, 20), color=color.rgb(0.15, 0.16, 0.2))]
gold, panel = block(11, 7.5, (0.6, 0.6, 0.6), color.gold), block(-13.5, 7, (0.4, 1.6, 1), color.green)

guards = Guards(level, target=figure(color.violet, position=(-11, 0, -8)))
thief, door = guards.target, guards.add_door(block(7.1, 4, (1.8, 2, 0.2), color.orange), swing=90)
watchman = {"head": "head", "sight_range": 8, "shout_range": 0}  # he has a radio instead
porter = guards.add(figure(color.azure), [(11, 0, -7), (11, 0, 2), (4, 0, 1.5)], brain=STEALTH, **watchman)
hound = {"radius": 0.25, "height": 0.7, "sight_range": 3, "run_speed": 5, "shout_range": 0}
dog = guards.add(figure(color.orange, (0.35, 0.45, 0.9)), [(4, 0, -7), (-5, 0, -7)], brain=STEALTH, **hound)
beat = [Waypoint((-5, 0, 8), wait=(3, 5)), (3, 0, 8), (3, 0, 2), (-6, 0, 3)]


# The alarm panel: the captain runs to it before he gives chase.
def ring(runner):
    runner.set_fact("rung", True)
    panel.color = color.red
    for guard in guards.guards:
        guard.alert(runner.last_known_position)


states = [State("run", Go.DESTINATION, Pace.RUN, alarmed=True), State("ring", alarmed=True, on_enter=ring)]
rules = [Rule("chase", "not rung", "run"), Rule("run", "arrived", "ring"), Rule("ring", "rung", "chase")]
brain = STEALTH.extend(facts=["rung"], states=states, rules=rules)
captain = guards.add(figure(color.blue), beat, brain=brain, **watchman)
captain.destination = panel


# The radio: a watchman who finds a body, or an open door, calls the other.
def radio(event):
    if event.guard is not dog:
        guards.emit("bark", event.guard, line=f"Come and see this {event.clue.name}!")
        (porter if event.guard is captain else captain).alert(event.position, awareness=0.5)


guards.on("found", radio)


# The dog's nose: a sense of our own, which works all round and in any cover, but not through walls.
def sniff():
    trail = guards.find_path(dog.position, thief.position)
    if trail.status == "complete" and trail.length < 4:
        dog.alert(thief.position, awareness=1 if trail.length < 2 else 0.5)


# Barks, and the detection indicator.
LINES = {"suspicious": "Hm?", "investigate": "Who's there?", "run": "Alarm!", "chase": "Stop!", "down": "Zzz"}


def bark(event):
    line = LINES.get(event.to_state, "")
    guards.emit("bark", event.guard, line=line and "Woof!" if event.guard is dog else line)


guards.declare_event("bark")
guards.on("transition", lambda event: event.guard.lead in ("clue", "grave_clue") or bark(event))
guards.on("bark", lambda event: setattr(event.guard.entity.bubble, "text", event.data["line"]))
guards.on("attack", lambda event: start_again("Caught. Try again"))
guards.show_cones()
message, start = Text(__doc__, origin=(0, 0), y=0.47), guards.snapshot()
Entity(parent=camera.ui, model="quad", y=-0.46, scale=(0.51, 0.035), color=color.black)
indicator = Entity(parent=camera.ui, model="quad", position=(0, -0.46, -1), scale=(0.001, 0.025))


def start_again(words):
    message.text, panel.color = words, color.green
    guards.restore(start)
    for guard in guards.guards:
        guard.entity.bubble.text = ""


def update():
    thief.entity.scale_y = 0.55 if held_keys["c"] else 1
    speed = 1.4 if held_keys["c"] else 5.5 if held_keys["shift"] else 2.5
    way = Vec3(held_keys["d"] - held_keys["a"], 0, held_keys["w"] - held_keys["s"]).normalized()
    thief.crouching, before = bool(held_keys["c"]), thief.position
    step = thief.move(way * speed * min(ursina.time.dt, 0.1)) - before
    if way.length():
        thief.entity.look_at_2d(thief.entity.position + way, "y")
    at_hand = [each for each in (porter, captain, door) if distance_xz(each.entity, thief.entity) < 1.6]
    for each in at_hand if held_keys["e"] else ():
        if each is door:
            door.open()
        elif each.is_down:
            each.entity.position += step
        elif each.awareness < 1:
            each.knock_out()
    sniff()
    awareness = max(guard.awareness for guard in guards.guards)
    indicator.scale_x, indicator.color = awareness / 2 + 0.001, color.red if awareness == 1 else color.yellow
    if distance_xz(gold, thief.entity) < 1:
        start_again("The gold is yours. Again?")


def finish():
    app.graphicsEngine.render_frame()  # on a slow machine, none may have been drawn yet
    if options.screenshot and not app.win.save_screenshot(Filename.from_os_specific(options.screenshot)):
        raise SystemExit(f"{options.screenshot} cannot be written")
    ursina.application.quit()


if options.seconds is not None or options.screenshot:
    ursina.invoke(finish, delay=options.seconds or 0.5)
app.run()
