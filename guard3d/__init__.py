"""Guard AI for 3D stealth games: guards that sense, decide and act."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from guard3d.version import __version__ as __version__

# Each name is imported on first use, so that `guard3d --help` does not wait for numba.
_NAMES = {
    "analysis.coverage": ["measure_coverage"],
    "analysis.exploits": ["find_exploits"],
    "analysis.ghost": ["find_ghost"],
    "analysis.problems": ["check"],
    "analysis.report": ["analyze"],
    "analysis.sweeps": ["vary"],
    "config": ["GuardConfig"],
    "decide.brain": ["Brain"],
    "decide.brains": ["BRAINS", "CIVILIAN", "CLASSIC", "STEALTH"],
    "decide.rows": ["Rule", "State"],
    "errors": ["Guard3DError"],
    "frame.frame": ["Frame"],
    "geometry.mesh": ["TriangleMesh"],
    "geometry.shapes": ["Box"],
    "kernels.precompile": ["precompile"],
    "level.level": ["Level"],
    "mind": ["Go", "Pace"],
    "navigation.settings": ["BakeSettings"],
    "recording.recorder": ["record"],
    "recording.recording": ["Recording", "load_recording"],
    "game.controls": ["Controls"],
    "game.game": ["Game"],
    "scene.loading": ["load_scene"],
    "scene.scene": ["Scene"],
    "sense.sensor": ["VisionSensor"],
    "sense.sighting": ["Sighting"],
    "world.cameras": ["Camera", "CameraConfig"],
    "world.clues": ["Clue"],
    "world.events": ["Event"],
    "world.guard": ["Guard"],
    "world.route": ["Waypoint"],
    "world.target": ["Target"],
    "world.world": ["World"],
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_MODULE_OF)

if TYPE_CHECKING:
    from guard3d.analysis.coverage import measure_coverage as measure_coverage
    from guard3d.analysis.exploits import find_exploits as find_exploits
    from guard3d.analysis.ghost import find_ghost as find_ghost
    from guard3d.analysis.problems import check as check
    from guard3d.analysis.report import analyze as analyze
    from guard3d.analysis.sweeps import vary as vary
    from guard3d.config import GuardConfig as GuardConfig
    from guard3d.decide.brain import Brain as Brain
    from guard3d.decide.brains import BRAINS as BRAINS
    from guard3d.decide.brains import CIVILIAN as CIVILIAN
    from guard3d.decide.brains import CLASSIC as CLASSIC
    from guard3d.decide.brains import STEALTH as STEALTH
    from guard3d.decide.rows import Rule as Rule
    from guard3d.decide.rows import State as State
    from guard3d.errors import Guard3DError as Guard3DError
    from guard3d.frame.frame import Frame as Frame
    from guard3d.game.controls import Controls as Controls
    from guard3d.game.game import Game as Game
    from guard3d.geometry.mesh import TriangleMesh as TriangleMesh
    from guard3d.geometry.shapes import Box as Box
    from guard3d.kernels.precompile import precompile as precompile
    from guard3d.level.level import Level as Level
    from guard3d.mind import Go as Go
    from guard3d.mind import Pace as Pace
    from guard3d.navigation.settings import BakeSettings as BakeSettings
    from guard3d.recording.recorder import record as record
    from guard3d.recording.recording import Recording as Recording
    from guard3d.recording.recording import load_recording as load_recording
    from guard3d.scene.loading import load_scene as load_scene
    from guard3d.scene.scene import Scene as Scene
    from guard3d.sense.sensor import VisionSensor as VisionSensor
    from guard3d.sense.sighting import Sighting as Sighting
    from guard3d.world.cameras import Camera as Camera
    from guard3d.world.cameras import CameraConfig as CameraConfig
    from guard3d.world.clues import Clue as Clue
    from guard3d.world.events import Event as Event
    from guard3d.world.guard import Guard as Guard
    from guard3d.world.route import Waypoint as Waypoint
    from guard3d.world.target import Target as Target
    from guard3d.world.world import World as World


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'guard3d' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"guard3d.{_MODULE_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULE_OF})
