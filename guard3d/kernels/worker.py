"""One of the processes that fill the cache. It compiles the kernels of each module that stdin names."""

import gc
import os
import sys
import time
from importlib import import_module
from threading import Thread

from guard3d.kernels import cache
from guard3d.kernels.kernel import KERNELS
from guard3d.kernels.precompile import COMPILING, DONE
from guard3d.kernels.target import Target


def report_until_orphaned() -> None:
    """The pipe breaks however the parent ends, so no worker outlives it.

    No thread may wait on stdin for that: on Windows, loading a DLL then waits for the same pipe, for ever.
    """
    try:
        while os.write(1, COMPILING):
            time.sleep(0.1)
    finally:
        os._exit(0)


def main(target: Target) -> None:
    reporter = Thread(target=report_until_orphaned, daemon=True)
    for name in map(str.strip, sys.stdin):
        import_module(name)
        for kernel in KERNELS:
            if kernel.function.__module__ == name and cache.read(file := kernel.file(target)) is None:
                if not reporter.is_alive():
                    reporter.start()
                cache.write(file, kernel.compile(target))
        os.write(1, DONE)


if __name__ == "__main__":
    gc.disable()  # the process is short-lived, and collecting would take an eighth of its time
    main(Target(*sys.argv[1:]))
    os._exit(0)
