"""Renders stages offscreen and measures their pixels. `test_pictures` runs it once, in its own process."""

import json
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from panda3d.core import Filename, GraphicsOutput, PNMImage, Point2, Point3, Texture

from guard3d import Frame
from guard3d.draw.cone_shapes import HOVER
from guard3d.game.controls import Controls
from guard3d.scene.loading import load_scene
from guard3d.scene.scene import Scene
from guard3d.scene.starter import grid_starter
from guard3d.sense.exposure import LIGHT_HEIGHT
from guard3d.sense.sensor import VisionSensor
from guard3d.viewer.game_view import GameView
from guard3d.viewer.hud import Hud
from guard3d.viewer.shaders import WALLS
from guard3d.viewer.window import load_font, open_app

WIDTH, HEIGHT = 800, 600
GATES = "sight_range", "field_of_view", "vertical_field_of_view", "eye_height", "night_vision"
app = open_app("test", (WIDTH, HEIGHT), offscreen=True)
from guard3d.ursina import Guards  # noqa: E402 - after the app is open

root, font, depth = None, load_font(), Texture()
app.win.add_render_texture(depth, GraphicsOutput.RTM_copy_ram, GraphicsOutput.RTP_depth)
rng = np.random.default_rng(0)


def picture():
    """(rows from the bottom, columns, red green blue)"""
    app.graphicsEngine.render_frame()
    image = app.win.get_screenshot().get_ram_image_as("RGB")
    return np.frombuffer(image, np.uint8).reshape(HEIGHT, WIDTH, 3).astype(int)


def changed_by(node):
    """The pixels that a node makes a difference to."""
    node.hide()
    without = picture()
    node.show()
    return np.abs(picture() - without).max(axis=2) > 2


def points_of_pixels():
    """Where the surface drawn at each pixel of the last picture is, from its depth."""
    kind = {Texture.T_float: np.float32, Texture.T_unsigned_short: np.uint16}.get(
        depth.component_type, np.uint32
    )
    z = np.frombuffer(depth.get_ram_image(), kind).reshape(depth.get_y_size(), -1)[:HEIGHT, :WIDTH]
    z = z / (1 if kind is np.float32 else np.iinfo(kind).max)
    x, y = np.meshgrid((np.arange(WIDTH) + 0.5) / WIDTH, (np.arange(HEIGHT) + 0.5) / HEIGHT)
    film = np.stack([2 * x - 1, 2 * y - 1, 2.0 * z - 1, np.ones_like(x)], axis=2)
    lens = app.cam.node().get_lens()
    points = film @ np.linalg.inv(np.array(lens.get_projection_mat())) @ np.array(app.cam.get_mat(root))
    return points[..., :3] / points[..., 3:]


def pixel_of(point):
    film = Point2()
    app.cam.node().get_lens().project(app.cam.get_relative_point(root, Point3(*point)), film)
    return int((film.y + 1) / 2 * HEIGHT), int((film.x + 1) / 2 * WIDTH)


class Stage:
    """A game's view, cones and marks, with no HUD or inspector."""

    def __init__(self, scene):
        global root
        app.render.find_all_matches("**/guard3d").detach()
        self.game = scene.build_game()
        self._guards = guards = Guards(self.game.world, auto_update=False)
        self.root = root = guards.root
        view = GameView(app, guards, scene, Frame(self.game.world), font)
        self.cones, self.marks, self.camera = guards.cones, guards.marks, view.camera
        guards.on_frame(lambda frame, _: view.update(frame, self.game.state(), 1))
        self.update()

    def update(self):
        self._guards.jump()
        self._guards.update(0)


def watchers_of(world):
    return [*world.guards, *world.cameras]


def is_seen(world, points):
    seen = np.zeros(len(points), bool)
    for each in watchers_of(world):
        gates = {name: each.config_record[name] for name in GATES}
        sensor = VisionSensor(world.level, **gates | {"eye_height": max(gates["eye_height"], 0.01)})
        feet = each.position - (0, sensor.eye_height - gates["eye_height"], 0)  # a camera's eye is its place
        seen |= sensor.can_see(feet, each.gaze, points)
    return seen


def compare_cones(scene):
    """Pixels against `guard.look`, at several moments, from several sides, indoors and out."""
    stage = Stage(scene)
    world = stage.game.world
    stage.marks.node.hide()
    stage.root.find("**/figures").stash()
    counts = dict.fromkeys(["sampled", "seen", "disagreed", "painted", "spilt"], 0)
    heights = set()
    for moment, guard in enumerate((watchers_of(world) * 5)[:5]):
        world.run(2.3)
        guard.field_of_view = (90, 150, 250, 360, 45)[moment]
        stage.game.player.position = guard.position  # so that the roof over this guard is cut away
        stage.camera.orbit(75)
        stage.update()
        is_painted = changed_by(stage.cones.node).ravel()
        pixels = rng.choice(WIDTH * HEIGHT, 4000)
        points = points_of_pixels().reshape(-1, 3)[pixels]
        is_floor = np.linalg.norm(world.level.navmesh.snap(points) - points, axis=1) < 0.03
        for point, has_paint in zip(points[is_floor], is_painted[pixels[is_floor]], strict=True):
            seen = any(each.look(point).seen for each in watchers_of(world))
            counts["sampled"] += 1
            counts["seen"] += seen
            counts["disagreed"] += int(seen != has_paint)
            heights |= {round(point[1] / 2)} if seen else set()

        stage.cones.node.set_depth_write(True)
        stage.cones.node.clear_depth_offset()
        walls = [node for node in stage.root.find("**/level").children if node.get_bin_draw_order() == WALLS]
        for node in walls:  # paint shows through them, and is to be measured where it lies
            node.hide()
        picture()
        for node in walls:
            node.show()
        paint = points_of_pixels().reshape(-1, 3)[is_painted] - (0, HOVER, 0)
        stage.cones.node.set_depth_write(False)
        stage.cones.node.set_depth_offset(1)
        counts["painted"] += len(paint)
        around = [(0.1 * np.sin(angle), 0, 0.1 * np.cos(angle)) for angle in np.linspace(0, 2 * np.pi, 32)]
        for step in [(0, 0, 0), (0, 0.002, 0), *around]:  # the depth is good to a millimetre or two
            paint = paint[~is_seen(world, paint + step)]
        counts["spilt"] += len(paint)
    return counts | {"storeys": len(heights)}


YARD = """
[level]
box = [
    { low = [-12, -0.2, -9], high = [12, 0, 9] },
    { low = [-11, 0, -1], high = [-9, 6, 1] },      # a tower
    { low = [-4, 0, -6], high = [-3, 1.2, 1] },     # low cover
    { low = [0, 0, 2], high = [0.3, 3, 6] },        # a wall
    { low = [-2, 0, -2], high = [-1.95, 4, -1.95] },  # a pole
    { low = [2, 2.4, -7], high = [6, 2.6, -2] },    # a canopy
    { low = [4, 0, 2], high = [8, 2, 6] },          # a platform
]
ramp = [{ low = [4, 0, -2], high = [8, 2, 2], rises = "+z" }]
lamp = [{ position = [-3, 3, 3], radius = 7 }, { position = [5, 4, 2], radius = 6 }]
ambient_light = 0
[player]
position = [-5, 0, 8]
team = "guards"
"""
_VIEW = "facing = [1, -0.6, 0.1]\nsight_range = 19\nvertical_field_of_view = 40\n"
WATCHERS = {
    "pitched guard": f"[[guard]]\nroute = [[-9.4, 6, 0]]\n{_VIEW}",
    "camera": f"[[camera]]\nposition = [-8.8, 5, 0]\npan = 70\n{_VIEW}",
    "night-blind guard": "[[guard]]\nroute = [[-8, 0, 3]]\nsight_range = 19\nnight_vision = 0",
}

ROOM = """
format = 1
[[level.box]]
low = [-10, -0.2, -8]
high = [10, 0, 8]
[[level.box]]  # a red pillar in the north-east, with no twin
low = [6, 0, -6]
high = [7, 3, -5]
colour = "#ff0000"
[[level.box]]  # a roof over the north-west
low = [-10, 3, -8]
high = [-2, 3.2, 1]
[[level.box]]  # a wall as high as a player's eyes and more
low = [3, 0, 6]
high = [9, 2.4, 6.3]
[[level.door]]
low = [2, 0, -1]
high = [2.2, 2.2, 1]
[[guard]]
route = [[0, 0, 0]]
facing = [1, 0, 0]
sight_range = 6
[player]
position = [-5, 0, 6]
"""

TEXTURED_FLOOR = """
mtllib floor.mtl
v -6 0 6\nv 6 0 6\nv 6 0 -6\nv -6 0 -6
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
usemtl quarters
f 1/1 2/2 3/3 4/4
"""


def look_at_room():
    stage = Stage(Scene(ROOM))
    game, found = stage.game, {}
    red, green, _ = np.moveaxis(picture(), 2, 0)
    rows, columns = np.nonzero((red > 90) & (green < 30))
    found["pillar"] = [columns.mean() / WIDTH, rows.mean() / HEIGHT]

    found["paint behind the door"] = []
    for change in (lambda: None, game.world.level.doors[0].open):
        change()
        stage.update()
        found["paint behind the door"].append(bool(changed_by(stage.cones.node)[pixel_of((5, 0, 0))]))

    guard = game.world.guards[0]
    found["guard's reach east and west"] = []
    for facing in ((1, 0, 0), (-1, 0, 0)):
        guard.facing = facing
        stage.update()
        is_drawn = changed_by(stage.root.find("**/guard"))
        reach = points_of_pixels()[is_drawn][:, 0]
        found["guard's reach east and west"].append([reach.max(), -reach.min()])

    found["player's pixels"] = {}
    for place, feet in {
        "open": (-5, 0, 6),
        "behind a wall": (6, 0, 5.6),
        "under a roof": (-6, 0, -4),
    }.items():
        game.player.position = feet
        stage.update()
        found["player's pixels"][place] = int(changed_by(stage.root.find("**/thief")).sum())
    beside = pixel_of((-4.5, 0, -4))
    found["height drawn beside the roofed player"] = points_of_pixels()[beside][1]
    return found


def colours_at(points):
    pixels = picture()
    return np.array([pixels[pixel_of(point)] for point in points])


def look_at_the_starter_s_south_lane():
    """The shares of its seen and unseen floor that show paint, and the share behind the near wall."""
    stage = Stage(Scene(grid_starter()))
    (guard,) = stage.game.world.guards
    guard.position, guard.facing = (13, 0, 7), (-1, 0, 0)
    stage.update()
    lane = [(x, 0, 7.5) for x in np.arange(2.25, 15, 0.5)]
    is_painted, seen = changed_by(stage.cones.node), np.array([guard.look(point).seen for point in lane])
    shows = np.array([is_painted[pixel_of(point)] for point in lane])
    heights = points_of_pixels()[..., 1]
    return [shows[seen].mean(), shows[~seen].mean(), np.mean([heights[pixel_of(at)] > 1 for at in lane])]


def look_at_an_island():
    """The mean colours of the player's floor and of a far one, without a link between them and with one."""
    stage = Stage(Scene(ROOM + "[[level.box]]\nlow = [-3, -0.2, 10]\nhigh = [3, 0, 14]\n"))
    spots, found = rng.uniform((-1.5, 0, -1), (1.5, 0, 1), (40, 3)), []
    for change in (lambda: None, lambda: stage.game.world.level.add_link((0, 0, 7), (0, 0, 11), "jump")):
        change()
        stage.update()
        found.append([colours_at(spots + at).mean(axis=0).tolist() for at in ((-1, 0, 5), (0, 0, 12.3))])
    return found


def look_at_a_texture():
    """The colours at the middle of each quarter of a floor, whose picture has one colour in each."""
    image = PNMImage(64, 64)
    for x, y in product(range(64), repeat=2):
        image.set_xel(x, y, *[(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0)][x // 32 + y // 32 * 2])
    with TemporaryDirectory() as name:
        folder = Path(name)
        image.write(Filename.from_os_specific(str(folder / "quarters.png")))
        (folder / "floor.mtl").write_text("newmtl quarters\nKd 1 1 1\nmap_Kd quarters.png\n")
        (folder / "floor.obj").write_text(TEXTURED_FLOOR)
        Stage(Scene('[level]\nmesh = "floor.obj"\n[player]\nposition = [0, 0, 0]', folder / "a.toml"))
    return colours_at([(x, 0, z) for z in (-3, 3) for x in (-3, 3)]).tolist()


def look_at_lamps():
    stage = Stage(Scene(ROOM + "[[level.lamp]]\nposition = [5, 2, -3]\nradius = 7\n"))
    level = stage.game.world.level
    stage.cones.node.hide()
    pixels = rng.choice(WIDTH * HEIGHT, 3000)
    found = {}
    for name, is_on in (("on", True), ("off", False)):
        level.lamps[0].on = is_on
        stage.update()
        brightness, points = picture()[..., 0].ravel()[pixels], points_of_pixels().reshape(-1, 3)[pixels]
        is_floor = (
            np.linalg.norm(level.navmesh.snap(points) - points * (1, 0, 1), axis=1) + np.abs(points[:, 1])
            < 0.02
        )
        light = level.light_at(points[is_floor] + (0, LIGHT_HEIGHT, 0))
        found[name] = [light.tolist(), brightness[is_floor].tolist()]
    return found


def look_at_endings():
    """The share of the picture's middle that the HUD changes, as a heist is lost and begun again."""
    stage = Stage(load_scene("sightline"))
    game, shares = stage.game, {}
    bare = picture()
    hud = Hud(app.win, game.scene, font, [])
    while game.attempts == 1:
        if game.outcome is None and game.world.tick:
            guard = game.world.guards[0]
            game.player.position = guard.position + 0.5 * guard.facing
        game.step(Controls())
        hud.update(game.world.level, game.state(), game.world.dt)
        if (key := f"{game.outcome} {game.attempts}") not in shares:
            shares[key] = (picture() != bare).any(axis=2)[150:-100, 150:-150].mean()
    hud.destroy()
    return shares


def look_at_a_blow():
    """How much redder the picture's left edge is before a blow, just after it, and a second later."""
    game = Stage(Scene(ROOM)).game
    hud, redness = Hud(app.win, game.scene, font, []), []

    def look(dt):
        hud.update(game.world.level, game.state(), dt)
        red, green, _ = picture()[200:400, :20].mean(axis=(0, 1))
        redness.append(red - green)

    look(0)
    game.player.position = (1, 0, 0)
    while game.health == game.max_health:
        game.step(Controls())
    look(game.world.dt)
    look(1)
    hud.destroy()
    return redness


if __name__ == "__main__":
    findings = {name: compare_cones(load_scene(name)) for name in ("courtyard", "keep")}
    findings |= {name: compare_cones(Scene(YARD + text)) for name, text in WATCHERS.items()}
    findings |= {"room": look_at_room(), "lamps": look_at_lamps(), "endings": look_at_endings()}
    findings["blow"] = look_at_a_blow()
    findings["south lane"] = look_at_the_starter_s_south_lane()
    findings |= {"island": look_at_an_island(), "texture": look_at_a_texture()}
    print(json.dumps(findings))
