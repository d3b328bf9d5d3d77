"""Guards for an Ursina game: y is up, and +z is forward."""

import time

from panda3d.core import NodePath
from ursina import Vec3, application, camera, scene

from guard3d.draw.axes import URSINA
from guard3d.engine.guards import EngineGuards
from guard3d.engine.host import Host
from guard3d.engine.physics_entity import PhysicsNode
from guard3d.errors import Guard3DError

__all__ = ["Guards"]


class Guards(EngineGuards):
    """Bakes a level from entities, and then updates itself by `time.dt`, unless the application is paused.

    guards = Guards(level=[ground, *walls], target=player)
    sentry = guards.add(Entity(model="cube"), route=[(-6, 0, 4), (6, 0, 4)], field_of_view=90)
    guards.on("attack", lambda event: hurt(player))
    """

    def _find_host(self) -> Host:
        if (base := application.base) is None:
            raise Guard3DError("there is no game yet; call Ursina() before Guards(...)")
        eyes = tuple(eye for eye in (camera, base.camera, base.cam) if eye is not None)
        return Host(base, scene, URSINA, Vec3, "an Entity", eyes, camera.ui, _seconds_passed, _set_enabled)


def _seconds_passed() -> float:
    return 0.0 if application.paused else max(time.dt, 0.0)  # type: ignore[attr-defined]


def _set_enabled(node: NodePath, enabled: bool) -> None:
    if isinstance(node, PhysicsNode):
        node.physics_entity.enabled = enabled
    elif node.has_python_tag("Entity"):
        node.get_python_tag("Entity").enabled = enabled
    else:
        (node.unstash if enabled else node.stash)()
