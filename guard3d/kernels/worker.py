"""One of the processes that fill the cache. It compiles the kernels of each module that stdin names."""

import gc
import os
import sys
from importlib import import_module
from queue import SimpleQueue
from threading import Thread

from guard3d.kernels import cache
from guard3d.kernels.kernel import KERNELS
from guard3d.kernels.precompile import COMPILING, DONE


def read_orders(orders: SimpleQueue[str]) -> None:
    for line in sys.stdin:
        orders.put(line.strip())
    os._exit(0)  # the pipe closes however the parent ends, so no worker outlives it


def compile_module(name: str) -> None:
    import_module(name)
    for kernel in KERNELS:
        if kernel.function.__module__ == name and not cache.is_whole(kernel.entry):
            os.write(1, COMPILING)
            cache.load(kernel.function, kernel.signature, kernel.entry)
    os.write(1, DONE)


if __name__ == "__main__":
    gc.disable()  # the process is short-lived, and collecting would take an eighth of its time
    modules: SimpleQueue[str] = SimpleQueue()
    Thread(target=read_orders, args=[modules], daemon=True).start()
    try:
        while True:
            compile_module(modules.get())
    finally:
        os._exit(1)
