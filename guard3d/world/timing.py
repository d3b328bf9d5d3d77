"""How long each phase of the last tick took, for the inspector."""

from collections.abc import Callable
from functools import wraps
from time import perf_counter
from typing import Any, TypeVar

State = TypeVar("State")


def timed(phase: Callable[[Any, State], None]) -> Callable[[Any, State], None]:
    """Have one of a world's phases leave its seconds in `world.phase_times`."""
    name = phase.__name__.strip("_")

    @wraps(phase)
    def run(world: Any, simulation: State) -> None:
        started = perf_counter()
        phase(world, simulation)
        world._phase_times[name] = perf_counter() - started

    return run
