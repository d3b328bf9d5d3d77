"""Guards for a Panda3D game: z is up, and +y is forward."""

from direct.showbase import ShowBaseGlobal
from panda3d.core import ClockObject, NodePath, Point3, Vec3

from guard3d.draw.axes import PANDA3D
from guard3d.engine.guards import EngineGuards
from guard3d.engine.host import Host
from guard3d.errors import Guard3DError

__all__ = ["Guards"]


class Guards(EngineGuards):
    """Bakes a level from NodePaths under `render`, and then updates itself by the global clock.

    guards = Guards(level=environment, target=player)
    sentry = guards.add(model, route=[(-6, 4, 0), (6, 4, 0)], field_of_view=90)
    guards.on("attack", lambda event: hurt(player))
    """

    def _find_host(self) -> Host:
        if (base := getattr(ShowBaseGlobal, "base", None)) is None:
            raise Guard3DError("there is no game yet; make a ShowBase before Guards(...)")
        if Vec3.up() != Vec3(0, 0, 1):
            raise Guard3DError("this game is not z-up; in Ursina, import Guards from guard3d.ursina")
        eyes = tuple(eye for eye in (base.camera, base.cam) if eye is not None)
        screen, seconds_passed = base.render2d, ClockObject.get_global_clock().get_dt
        return Host(
            base, base.render, PANDA3D, Point3, "a NodePath", eyes, screen, seconds_passed, _set_enabled
        )


def _set_enabled(node: NodePath, enabled: bool) -> None:
    (node.unstash if enabled else node.stash)()
