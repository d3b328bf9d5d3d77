"""One of the processes that compile the kernels on a first run.

A kernel is compiled for the types that it is called with, and most are called with what an earlier one
returned. So a worker first plays a tiny scene with the kernels left as plain Python, noting those types.
"""

import gc
import os
import sys
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from numba.core.dispatcher import Dispatcher

from guard3d.scene.scene import Scene

TINY_SCENE = """
level.bake.cell_size = 0.3
level.box = [{ low = [0, -0.2, 0], high = [3, 0, 3] }, { low = [0, 0, 0], high = [1, 1, 1] }]
guard = [{ route = [[2.5, 0, 0.5], [2.5, 0, 2.5]] }]
player = { position = [1, 0, 2], route = [[2, 0, 2]] }
"""


def needed_kernels(draws: bool) -> list[tuple[Any, Any]]:
    """Each (kernel, signature) that a game calls, in order. It spoils this process for running games."""
    calls: dict[tuple[Any, Any], None] = {}

    def note_and_interpret(kernel: Any, signature: Any) -> Any:
        calls[kernel, signature] = None
        return lambda *arguments: kernel.py_func(*map(_with_named_fields, arguments))

    with patch.object(Dispatcher, "compile", note_and_interpret):
        _play(draws)
    return list(calls)


def _play(draws: bool) -> None:
    game = Scene(TINY_SCENE).build_game()
    if draws:
        from panda3d.core import NodePath

        from guard3d.draw.cones import Cones

        Cones(game.world, NodePath("root"), wall_tops=False).update()
    for _ in range(5):
        game.step()


def _with_named_fields(value: Any) -> Any:
    """Kernels write `record.field`, which Python allows only on a recarray."""
    if isinstance(value, np.ndarray) and value.dtype.names:
        return value.view(np.recarray)
    if isinstance(value, np.void):
        return value.view((np.record, value.dtype))
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_with_named_fields, value))
    return value


def compile_share(folder: Path, backward: bool, draws: bool) -> None:
    """Compile the kernels that no other worker has claimed, by making a file for each in `folder`.

    Neighbours in the list share helpers, so workers come from opposite ends and seldom repeat one.
    """
    kernels = list(enumerate(needed_kernels(draws)))
    for number, _ in kernels:
        (folder / f"{number}.known").touch()
    for number, (kernel, signature) in reversed(kernels) if backward else kernels:
        try:
            (folder / f"{number}.claimed").touch(exist_ok=False)
        except FileExistsError:
            continue
        kernel.compile(signature)
        (folder / f"{number}.done").touch()


if __name__ == "__main__":
    gc.disable()  # the process is short-lived, and collecting would take an eighth of its time
    compile_share(Path(sys.argv[1]), "--backward" in sys.argv, "--draws" in sys.argv)
    os._exit(0)  # the cache is written, and tearing down the compiler would take seconds
