"""Which modules a game needs, read from its source and ours.

A freezer follows every import that it can see, so by itself it would give each game the plots, the inspector
and the compiler.
"""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import guard3d

PACKAGE = Path(guard3d.__file__).parent

NEVER = ("numba", "llvmlite", "guard3d.kernels.compiler")
_ONLY_IF_NAMED = {"guard3d.inspector.inspector": "show_inspector"}  # imported by the method of that name


def modules_of(package: Path) -> dict[str, Path]:
    """The source file of each module."""
    return {
        ".".join(file.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__"): file
        for file in package.rglob("*.py")
    }


def needed_by(game: Iterable[Path], also: Iterable[str] = ()) -> set[str]:
    """guard3d's modules that these source files use, and the other packages' modules that those import."""
    wanted, unnamed = {"guard3d", *also}, dict(_ONLY_IF_NAMED)
    for file in game:
        with suppress(OSError, SyntaxError, ValueError):  # it is not source, so the freezer will not read it
            source = file.read_bytes()
            if any(word.encode() in source for word in ("guard3d", *unnamed.values())):
                tree = ast.parse(source)
                names = set(_names_in(tree))
                wanted |= _exports_used(tree, names)
                unnamed = {module: name for module, name in unnamed.items() if name not in names}
    return follow(wanted, modules_of(PACKAGE), [*NEVER, *unnamed])


def follow(wanted: Iterable[str], files: dict[str, Path], skipped: Iterable[str] = ()) -> set[str]:
    """The `wanted` among `files`, and all that they import. Some of the names are not modules but members."""
    needed: set[str] = set()
    waiting, prefixes = list(wanted), tuple(f"{name}." for name in skipped)
    while waiting:
        if (name := waiting.pop()) and name not in needed:
            needed.add(name)
            waiting.append(name.rpartition(".")[0])
            if file := files.get(name):
                package = name if file.stem == "__init__" else name.rpartition(".")[0]
                imports = _imports_in(ast.parse(file.read_bytes()), package)
                waiting += [each for each in imports if not f"{each}.".startswith(prefixes)]
    tops = {name.partition(".")[0] for name in files}
    return {name for name in needed if name in files or name.partition(".")[0] not in tops}


def _exports_used(tree: ast.AST, names: set[str]) -> set[str]:
    """Our modules that a game's file imports, or takes a name from."""
    imports = {name for name in _imports_in(tree, "") if name.partition(".")[0] == "guard3d"}
    exports = {name.removeprefix("guard3d.") for name in imports}
    if "*" in exports:
        exports |= set(guard3d.__all__)
    elif "guard3d" in names or "guard3d" in imports:  # it has the package itself
        exports |= names
    return imports | {f"guard3d.{module}" for name, module in guard3d._MODULE_OF.items() if name in exports}


def _imports_in(node: ast.AST, package: str) -> Iterator[str]:
    """At any depth, except those that only a type checker reads. `from a import b` gives a.b."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        start = [package.rsplit(".", node.level - 1)[0]] if node.level else []
        yield from (".".join(filter(None, [*start, node.module, alias.name])) for alias in node.names)
    elif isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING") and not node.orelse:
        return
    for child in ast.iter_child_nodes(node):
        yield from _imports_in(child, package)


def _names_in(tree: ast.AST) -> Iterator[str]:
    """Of variables and attributes, and strings, which `getattr` may be given."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
