"""Install guard3d outside the checkout, as a user would get it, and try it there.

    python .ci/check_wheel.py            from a wheel
    python .ci/check_wheel.py --git      from a git URL of this checkout's last commit
    python .ci/check_wheel.py --thief    and freeze the Ursina example too, which needs xvfb-run

It borrows the dependencies of the environment that runs it, and installs nothing into that.
"""

import argparse
import ast
import json
import os
import shutil
import site
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

GAME = """
from ursina import *

app = Ursina(window_type="offscreen", development_mode=False, fullscreen=False, size=(800, 600))
ground = Entity(model="plane", scale=40)
walls = [Entity(model="cube", position=(0, 1.5, 8), scale=(10, 3, 0.3))]
player = Entity(model="cube", position=(0, 0.5, 5))
hurt_so_far = []
hurt = hurt_so_far.append

from guard3d.ursina import Guards

guards = Guards(level=[ground, *walls], target=player)
sentry = guards.add(Entity(model="cube"), route=[(-6, 0, 4), (6, 0, 4)], field_of_view=90)
guards.on("attack", lambda event: hurt(player))
guards.show_inspector()

application.calculate_dt, time.dt = False, 0.2
for _ in range(15):
    app.step()
assert sentry.state == "attack" and hurt_so_far, sentry.state
"""

CORE_ONLY = """
import sys, time
from guard3d import STEALTH, Level, World

for file in sys.argv[1:]:
    world = World(Level.load(file))
    world.add_guard([(2, 0, 2), (10, 0, 2)], brain=STEALTH)
    world.add_target((14, 0, 2))
    assert "attack" in [event.kind for event in world.run(15)]
print(time.process_time())
"""

WRITE_MODELS = """
import pathlib, sys
from guard3d import Box
from tests.formats.models import glb_bytes, gltf_parts, obj_text

floor = Box((0, -1, 0), (20, 0, 20)).mesh()
pathlib.Path(sys.argv[1], "floor.obj").write_text(obj_text(floor))
pathlib.Path(sys.argv[1], "floor.glb").write_bytes(glb_bytes(*gltf_parts(floor)))
"""

NEVER_FROZEN = {"numba", "llvmlite", "matplotlib", "typer", "imgui_bundle", "joblib"}
MOST_MEGABYTES = 340


def run(*command: object, cwd: Path, **more: str) -> str:
    """Run a command that must succeed, where it cannot see the checkout or a display."""
    hidden = "PYTHONPATH", "DISPLAY", "WAYLAND_DISPLAY"
    variables = {name: value for name, value in os.environ.items() if name not in hidden} | more
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=variables, capture_output=True, text=True)
    require(done.returncode == 0, f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def require(condition: object, failure: str) -> None:
    if not condition:
        sys.exit(f"check_wheel: {failure}")


def build_wheel(folder: Path) -> Path:
    """From a copy, since setuptools leaves a build folder behind and packs whatever is still in it."""
    source = folder / "source"
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split(
        "\0"
    ):
        if (ROOT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, source, cwd=folder)
    return next(folder.glob("guard3d-*.whl"))


def install(requirement: object, folder: Path) -> tuple[Path, Path]:
    """Give the scripts folder and the packages folder of a new environment with guard3d alone in it."""
    venv.create(folder / "venv", symlinks=os.name != "nt")
    scripts = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    python = shutil.which("python", path=scripts)
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", requirement, cwd=folder)
    packages = Path(
        run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))", cwd=folder).strip()
    )
    check_files(packages)
    # The .pth files in a folder added this way are not read, so an editable guard3d stays out of sight.
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()), encoding="utf-8")
    return scripts, packages


def check_files(packages: Path) -> None:
    tops = {path.name for path in packages.iterdir() if path.suffix != ".dist-info"}
    require(tops == {"guard3d"}, f"only guard3d may be installed at the top level, not {sorted(tops)}")
    require((packages / "guard3d" / "py.typed").is_file(), "py.typed is missing")
    wanted = [path.relative_to(ROOT) for path in (ROOT / "guard3d").rglob("*.py")]
    missing = [str(path) for path in wanted if not (packages / path).is_file()]
    require(not missing, f"these are not installed: {', '.join(missing)}")


def check_commands(scripts: Path, packages: Path, folder: Path, frozen: list[Callable]) -> None:
    python, guard3d = (shutil.which(name, path=scripts) for name in ("python", "guard3d"))
    require(guard3d, "the guard3d command is missing")
    found = Path(run(python, "-c", "import guard3d; print(guard3d.__file__)", cwd=folder).strip())
    require(found.is_relative_to(packages), f"the guard3d under test is not the installed one, but {found}")

    def simulate(scene: str) -> None:
        lines = run(guard3d, "simulate", scene, "--seconds", 10, "--json", cwd=folder).splitlines()
        require(lines and all("kind" in json.loads(line) for line in lines), f"{scene} gave no events")

    def play() -> None:
        run(guard3d, "play", "--screenshot", "play.png", "--seconds", 1, cwd=folder)
        require((folder / "play.png").stat().st_size > 20_000, "the screenshot is blank")

    def five_lines() -> None:
        (folder / "game.py").write_text(GAME, encoding="utf-8")
        run(python, "game.py", cwd=folder)

    scenes = sorted(path.stem for path in (ROOT / "scenes").glob("*.toml"))
    require(scenes, "the checkout has no scenes")
    simulate(scenes.pop(0))  # alone, so that kernels which are not cached compile once
    with ThreadPoolExecutor(2) as pool:
        for check in [
            *(pool.submit(check, python, folder) for check in frozen),
            pool.submit(play),
            pool.submit(five_lines),
            *(pool.submit(simulate, s) for s in scenes),
        ]:
            check.result()


def freeze(python: object, script: Path, *options: str) -> tuple[Path, float]:
    """Give the program, and the megabytes in its folder."""
    run(python, "-m", "PyInstaller", *options, script.name, cwd=script.parent)
    folder = script.parent / "dist" / script.stem
    size = sum(file.lstat().st_size for file in folder.rglob("*")) / 1e6
    contents = (script.parent / "build" / script.stem / "PYZ-00.toc").read_text(encoding="utf-8")
    strays = NEVER_FROZEN & {name for name, *_ in ast.literal_eval(contents)[1]}
    require(not strays, f"frozen, {script.name} has {', '.join(strays)}")
    require(size < MOST_MEGABYTES, f"frozen, {script.name} is {size:.0f} MB")
    return folder / script.stem, size


def check_frozen_core(python: object, folder: Path) -> None:
    (script := folder / "core.py").write_text(CORE_ONLY, encoding="utf-8")
    run(sys.executable, "-c", WRITE_MODELS, folder, cwd=ROOT)
    program, size = freeze(python, script)
    (home := folder / "home").mkdir()
    seconds = run(program, "floor.obj", "floor.glb", cwd=folder, HOME=str(home), GUARD3D_CACHE=str(home))
    require(not any(home.iterdir()), "the frozen program wrote in the player's home")
    print(
        f"Frozen, a program with no engine is {size:.0f} MB, and first runs in {float(seconds):.2f} s of CPU"
    )


def check_frozen_thief(python: object, folder: Path) -> None:
    program, size = freeze(python, Path(shutil.copy(ROOT / "examples/ursina_thief.py", folder)), "--windowed")
    run("xvfb-run", "-a", program, "--screenshot", "thief.png", "--seconds", 5, cwd=folder)
    require((folder / "thief.png").stat().st_size > 20_000, "the frozen thief's screenshot is blank")
    print(f"Frozen, the Ursina example is {size:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--git", action="store_true", help="install from a git URL and not from a wheel")
    parser.add_argument("--thief", action="store_true", help="freeze the Ursina example too")
    options, started = parser.parse_args(), time.monotonic()
    from_git, frozen = options.git, [check_frozen_core, *[check_frozen_thief] * options.thief]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        requirement = f"git+{ROOT.as_uri()}" if from_git else build_wheel(folder)
        (folder / "work").mkdir()
        check_commands(*install(requirement, folder), folder / "work", frozen)
    print(f"guard3d works from {'a git URL' if from_git else 'a wheel'} ({time.monotonic() - started:.0f} s)")


if __name__ == "__main__":
    main()
