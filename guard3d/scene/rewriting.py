"""Changing a few tables of a scene file while every other byte stays as it is.

tomlkit keeps a table's comments and spacing. Given a whole file, though, it gathers scattered [[guard]]
tables together, and takes the comments above one table for the end of the table before. So the text is
cut at its headings, and tomlkit sees only the sections that change.
"""

import re
from collections import defaultdict
from functools import reduce
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from guard3d.scene.parsing import with_forward_slashes
from guard3d.scene.spec import SceneSpec

BYTE_ORDER_MARK = "\ufeff"

TablePath = tuple[str, ...]  # ("level", "door") for [[level.door]]

_TOP_KEYS = list(SceneSpec.model_fields)
_KEY = r"""[ \t]*["']?({})["']?[ \t]*"""
_HEADING = re.compile(  # a [[guard.route]] belongs to the section before it
    r"^[ \t]*\[\[?" + _KEY.format("|".join(_TOP_KEYS)) + r"(?:\." + _KEY.format(r"(?!route)\w+") + r")?\]",
    re.M,
)


class Section:
    """A heading with its keys, and then a tail of blank lines and comments that lead into the next."""

    def __init__(self, path: TablePath, text: str, newline: str) -> None:
        lines = re.findall(r".*\n|.+", text)
        end = len(lines)
        while end and lines[end - 1].strip()[:1] in ("", "#") and not _ends_a_grid(lines[end - 1], path):
            end -= 1
        self.path = path
        self.body, self.tail = "".join(lines[:end]), "".join(lines[end:])
        self._newline = newline
        self._document: Any = None

    def find(self, path: TablePath) -> Any:
        """What the section has there, to change in place, or None."""
        if self._document is None:
            body = with_forward_slashes(self.body).replace("\r\n", "\n")
            self._document = tomlkit.parse(body.removesuffix("\n") + "\n" if body else "")
            self._as_parsed = self._document.as_string()
        return reduce(lambda table, key: None if table is None else table.get(key), path, self._document)

    def __str__(self) -> str:
        if self._document is None or (body := self._document.as_string()) == self._as_parsed:
            return self.body + self.tail
        body = body.rstrip("\n") + "\n" * (self.body[-1:] in ("", "\n"))
        return body.replace("\n", self._newline) + self.tail


class SceneText:
    """A scene file's text, with tables to change, add and remove. `str` gives the result."""

    def __init__(self, text: str) -> None:
        self._mark = BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK)
        text = text.removeprefix(BYTE_ORDER_MARK)
        self._newline = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
        found = [(tuple(filter(None, each.groups())), each.start()) for each in _HEADING.finditer(text)]
        headings = [((), 0), *found]
        ends = [start for _, start in found] + [len(text)]
        self._sections = [
            Section(path, text[start:end], self._newline)
            for (path, start), end in zip(headings, ends, strict=True)
        ]
        self._headed: dict[TablePath, list[Section]] = defaultdict(list)
        for section in self._sections:
            self._headed[section.path].append(section)

    def __str__(self) -> str:
        return self._mark + "".join(map(str, self._sections))

    def table(self, path: TablePath, index: int = 0) -> Any:
        """The table [path], or one of the tables [[path]], to change in place. None if there is none."""
        headed = self._headed[path]
        found = headed[index].find(path) if headed else self._unheaded(path)
        return found[0 if headed else index] if isinstance(found, list) else found

    def add_table(self, path: TablePath, values: dict[str, Any], is_repeated: bool = False) -> None:
        """Add [path], or a [[path]] after the last one."""
        heading = ".".join(path)
        if not self._headed[path] and (listed := self._unheaded(path)) is not None:
            listed.append(inline_table(values))
        elif isinstance(parent := self._unheaded(path[:-1]), InlineTable):  # which no heading may add to
            parent[path[-1]] = [inline_table(values)] if is_repeated else inline_table(values)
        else:
            self._insert(path, f"[[{heading}]]" if is_repeated else f"[{heading}]", values)

    def remove_table(self, path: TablePath, index: int = 0) -> None:
        """The comments above and below it stay."""
        if headed := self._headed[path]:
            section = headed.pop(index)
            section.tail = section.tail.removeprefix(self._newline)
            self._sections[self._sections.index(section)] = Section(path, section.tail, self._newline)
        elif isinstance(listed := self._unheaded(path), list):
            del listed[index]
        else:
            del self.table(path[:-1])[path[-1]]

    def _unheaded(self, path: TablePath) -> Any:
        """A table or a list of them that is written inline or with dots, under an outer table's heading."""
        outer = (section for size in range(len(path)) for section in self._headed[path[:size]])
        return next((found for section in outer if (found := section.find(path)) is not None), None)

    def _insert(self, path: TablePath, heading: str, values: dict[str, Any]) -> None:
        """The new section goes between the keys before it and their tail, which belongs to what follows."""
        place = self._place_for(path)
        previous, newline = self._sections[place - 1], self._newline
        new = Section(path, f"{heading}\n{tomlkit.dumps(values)}".replace("\n", newline), newline)
        new.tail = previous.tail or newline * (place < len(self._sections))
        previous.tail = newline * (bool(previous.body) + (previous.body[-1:] not in ("", "\n")))
        self._sections.insert(place, new)
        self._headed[path].append(new)

    def _place_for(self, path: TablePath) -> int:
        """After the last of its kind; or else in the order of the manual, as far as the file keeps that."""
        if self._headed[path]:
            return self._sections.index(self._headed[path][-1]) + 1
        ranks = [_TOP_KEYS.index(section.path[0]) if section.path else -1 for section in self._sections]
        rank = _TOP_KEYS.index(path[0]) + len(path) - 1  # a [level] goes before the level's other tables
        return next((place for place, each in enumerate(ranks) if each >= rank), len(ranks))


def inline_table(values: dict[str, Any]) -> Any:
    """The values as `{ key = value }`, spaced as people write it."""
    pairs = ", ".join(f"{key} = {tomlkit.item(value).as_string()}" for key, value in values.items())
    return tomlkit.value(f"{{ {pairs} }}")


def _ends_a_grid(line: str, path: TablePath) -> bool:
    """A grid's last row of walls, with the closing quotes after it, looks like a comment."""
    return path in ((), ("level",)) and ('"""' in line or "'''" in line)
