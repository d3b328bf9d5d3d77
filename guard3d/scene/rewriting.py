"""Changing a few tables of a scene file while every other byte stays as it is.

tomlkit keeps a table's comments and spacing. Given a whole file, though, it gathers scattered [[guard]]
tables together, and takes the comments above one table for the end of the table before. So the text is
cut at its headings, and tomlkit sees only the sections that change.
"""

import re
from typing import Any

import tomlkit

from guard3d.scene.parsing import with_forward_slashes
from guard3d.scene.spec import SceneSpec

BYTE_ORDER_MARK = "\ufeff"

_TOP_KEYS = "|".join(SceneSpec.model_fields)
_HEADING = re.compile(rf"""^[ \t]*\[\[?[ \t]*["']?({_TOP_KEYS})["']?[ \t]*(?:\]|\.(?![ \t]*route))""", re.M)


class Section:
    """A heading with its keys, and then a tail of blank lines and comments that lead into the next."""

    def __init__(self, key: str, text: str, newline: str) -> None:
        lines = re.findall(r".*\n|.+", text)
        end = len(lines)
        while end and lines[end - 1].strip()[:1] in ("", "#") and not _ends_a_grid(lines[end - 1], key):
            end -= 1
        self.key = key
        self.body, self.tail = "".join(lines[:end]), "".join(lines[end:])
        self._newline = newline
        self._document: Any = None

    @property
    def document(self) -> Any:
        if self._document is None:
            body = with_forward_slashes(self.body).replace("\r\n", "\n")
            self._document = tomlkit.parse(body.removesuffix("\n") + "\n" if body else "")
            self._as_parsed = self._document.as_string()
        return self._document

    def __str__(self) -> str:
        if self._document is None or (body := self._document.as_string()) == self._as_parsed:
            return self.body + self.tail
        body = body.rstrip("\n") + "\n" * self.body.endswith("\n")
        return body.replace("\n", self._newline) + self.tail


class SceneText:
    """A scene file's text, with tables to change, add and remove. `str` gives the result."""

    def __init__(self, text: str) -> None:
        self._mark = BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK)
        text = text.removeprefix(BYTE_ORDER_MARK)
        self._newline = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
        headings = [("", 0), *((found[1], found.start()) for found in _HEADING.finditer(text))]
        ends = [start for _, start in headings[1:]] + [len(text)]
        self._sections = [
            Section(key, text[start:end], self._newline)
            for (key, start), end in zip(headings, ends, strict=True)
        ]

    def __str__(self) -> str:
        return self._mark + "".join(map(str, self._sections))

    def table(self, key: str, index: int = 0) -> Any:
        """The table [key], or one of the tables [[key]], to change in place. None if there is none."""
        headed = self._headed(key)
        found = (headed[index] if headed else self._sections[0]).document.get(key)
        return found[0 if headed else index] if isinstance(found, list) else found

    def tables(self, key: str) -> list[Any]:
        """Each part of a table that is spread over several sections, as [level] and [[level.model]] are."""
        return [section.document[key] for section in self._headed(key)]

    def add_table(self, key: str, values: dict[str, Any], before: tuple[str, ...]) -> None:
        """Add [key] above the first of the named tables."""
        later = [place for place, section in enumerate(self._sections) if section.key in before]
        self._insert(later[0] if later else len(self._sections), key, f"[{key}]", values)

    def add_entry(self, key: str, values: dict[str, Any]) -> None:
        """Add a [[key]] after the last one."""
        headed = self._headed(key)
        if not headed and key in self._sections[0].document:
            self._sections[0].document[key].append(inline_table(values))
        else:
            place = self._sections.index(headed[-1]) + 1 if headed else len(self._sections)
            self._insert(place, key, f"[[{key}]]", values)

    def remove_entry(self, key: str, index: int) -> None:
        """Remove a [[key]]. The comments above and below it stay."""
        if headed := self._headed(key):
            rest = headed[index].tail.removeprefix(self._newline)
            self._sections[self._sections.index(headed[index])] = Section("", rest, self._newline)
        else:
            del self._sections[0].document[key][index]

    def _headed(self, key: str) -> list[Section]:
        return [section for section in self._sections if section.key == key]

    def _insert(self, place: int, key: str, heading: str, values: dict[str, Any]) -> None:
        """The new section goes between the keys before it and their tail, which belongs to what follows."""
        previous, newline = self._sections[place - 1], self._newline
        new = Section(key, f"{heading}\n{tomlkit.dumps(values)}".replace("\n", newline), newline)
        new.tail = previous.tail or newline * (place < len(self._sections))
        previous.tail = newline * (bool(previous.body) + (previous.body[-1:] not in ("", "\n")))
        self._sections.insert(place, new)


def inline_table(values: dict[str, Any]) -> Any:
    """The values as `{ key = value }`, spaced as people write it."""
    pairs = ", ".join(f"{key} = {tomlkit.item(value).as_string()}" for key, value in values.items())
    return tomlkit.value(f"{{ {pairs} }}")


def _ends_a_grid(line: str, key: str) -> bool:
    """A grid's last row of walls, with the closing quotes after it, looks like a comment."""
    return key in ("", "level") and ('"""' in line or "'''" in line)
