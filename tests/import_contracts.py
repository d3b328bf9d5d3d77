"""Two kinds of contract for `lint-imports`. pyproject.toml applies them."""

import ast
import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from importlinter import Contract, ContractCheck, fields, output

import guard3d

ROOT = Path(__file__).parents[1]


class _Faults(Contract):
    def check(self, graph, verbose):
        faults = list(self.faults(graph))
        return ContractCheck(kept=not faults, metadata={"faults": faults})

    def render_broken_contract(self, check):
        for fault in check.metadata["faults"]:
            output.print_error(fault)


class NoCircles(_Faults):
    """The graph has every import, those in functions and under TYPE_CHECKING too."""

    def faults(self, graph):
        try:
            TopologicalSorter(
                {each: graph.find_modules_directly_imported_by(each) for each in graph.modules}
            ).prepare()
        except CycleError as error:
            yield " -> ".join(reversed(error.args[1]))


class PublicNamesOnly(_Faults):
    """`packages` import from guard3d only its top-level names, those on `page`, and one another's."""

    packages = fields.ListField(subfield=fields.StringField())
    page = fields.StringField()

    def faults(self, graph):
        public = public_names((ROOT / self.page).read_text(encoding="utf-8"))
        for package in self.packages:
            for path in sorted(ROOT.joinpath(*package.split(".")).rglob("*.py")):
                for module, name in private_imports(path.read_text(encoding="utf-8"), public, self.packages):
                    yield f"{path.relative_to(ROOT)} imports {name} from {module}; see {self.page}"


def public_names(page):
    """(module, name) pairs. A top-level name may also be taken from the module that defines it."""
    rows = re.findall(r"^\| `(guard3d\.[\w.]+)` \|([^|]*)\|", page, re.MULTILINE)
    listed = {(module, name) for module, names in rows for name in re.findall(r"`(\w+)`", names)}
    exports = guard3d._MODULE_OF.items()
    return listed | {(module, name) for name, home in exports for module in ("guard3d", f"guard3d.{home}")}


def private_imports(source, public, own_packages):
    for node in ast.walk(ast.parse(source)):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            module, name = (
                (node.module, alias.name) if isinstance(node, ast.ImportFrom) else (alias.name, "*")
            )
            is_own = any(f"{module}.".startswith(f"{package}.") for package in own_packages)
            if module.partition(".")[0] == "guard3d" and not is_own and (module, name) not in public:
                yield module, name
