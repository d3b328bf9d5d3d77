"""For a script under test: which kernels were compiled or loaded after the first tick had begun."""

from guard3d import World
from guard3d.kernels.kernel import Kernel


def watch_for_late_kernels():
    """Returns a list that their names are added to. A kernel can compile nowhere but in `Kernel.load`."""
    late, ticks, step, load = [], [], World.step, Kernel.load

    def noting_step(world):
        ticks[:] = [world.tick]
        return step(world)

    def noting_load(kernel, *arguments):
        if ticks and not kernel.is_loaded:
            late.append(kernel.function.__name__)
        load(kernel, *arguments)

    World.step, Kernel.load = noting_step, noting_load
    return late
