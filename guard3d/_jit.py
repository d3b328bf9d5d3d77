"""The decorators for compiled code, and the cache of what they compile.

numba's own cache watches only the file that a kernel stands in, so it runs stale code after a helper
in another file changes. Ours is keyed on every source file that the kernel's module imports.
"""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

from guard3d._jit_helpers import register_helper

Function = TypeVar("Function", bound=Callable[..., Any])

# No exceptions and no reference counts: either makes a tick tens of times slower.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_IMPORT = re.compile(r"^from (guard3d[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_ROOT = Path(__file__).parent.parent


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It may not allocate or raise: hand it its scratch arrays."""
    return _compile_on_first_call(function, _OPTIONS)


def allocating_kernel(function: Function) -> Function:
    """Like `kernel`, but may make arrays. Slower to compile and to call, so never for a tick."""
    return _compile_on_first_call(function, _OPTIONS | {"_nrt": True})


def direct_kernel(function: Function) -> Function:
    """A `kernel` for small, frequent calls with many arrays, where numba's matching costs more than the work.

    The first call fixes the types. Later ones are trusted to pass the very same, array layouts included.
    """
    dispatcher: Any = kernel(function)
    if numba.config.DISABLE_JIT:
        return function
    compiled: Callable[..., Any] | None = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            compiled = dispatcher.compile(tuple(map(numba.typeof, arguments)))
        return compiled(*arguments)

    return cast(Function, call)


def helper(function: Function) -> Function:
    """Let kernels call a function. It may not allocate or return an array. Python can still call it."""
    register_helper(function, _OPTIONS | {"forceinline": False})
    return function


def inlined_helper(function: Function) -> Function:
    """A `helper` that is always inlined, for inner loops: a real call copies seven words per array."""
    register_helper(function, _OPTIONS | {"forceinline": True})
    return function


def cache_folder() -> Path:
    """Where compiled kernels are kept."""
    return Path(os.environ.get("GUARD3D_CACHE") or user_cache_path("guard3d", appauthor=False))


def module_cache(module: str) -> Path:
    """Where one module's kernels are kept, as its sources stand now."""
    return cache_folder() / f"{module}-{source_key(module)}"


def _compile_on_first_call(function: Function, options: dict[str, Any]) -> Function:
    dispatcher = numba.njit(nogil=True, **options)(function)
    if not numba.config.DISABLE_JIT:
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


@cache
def _source(module: str) -> str:
    path = _ROOT.joinpath(*module.split("."))
    file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    return file.read_text(encoding="utf-8") if file.is_file() else ""


@cache
def _imports(module: str) -> list[str]:
    found = []
    for parent, names in _IMPORT.findall(_source(module)):
        found += [parent, *(f"{parent}.{name}" for name in re.findall(r"\b[a-z_]\w*", names))]
    return [name for name in found if _source(name)]


@cache
def source_key(module: str) -> str:
    """A hash of a module's source and of all the guard3d modules that it imports, however indirectly."""
    modules, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in modules:
            modules.add(name)
            waiting += _imports(name)
    parts = [numba.__version__, str(numba.config.BOUNDSCHECK), *map(_source, sorted(modules))]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


class _Locator(caching._CacheLocator):
    def __init__(self, function: Any) -> None:
        self._function = function

    @classmethod
    def from_function(cls, function: Any, _file: str) -> "_Locator":
        return cls(function)

    def get_cache_path(self) -> str:
        return str(module_cache(self._function.__module__))

    def get_source_stamp(self) -> str:
        return source_key(self._function.__module__)

    def get_disambiguator(self) -> str:
        return "0"


class _Storage(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):
    """A cache folder that cannot be used costs a compile, never the run."""

    _impl_class = _Storage

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all of its compiler, and scipy: 0.3 s that a cache hit has no use for.
        rtsys.initialize(context)
        with suppress(OSError):
            return self._load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)
