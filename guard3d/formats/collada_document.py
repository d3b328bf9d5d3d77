"""A Collada file's XML, with its tables of numbers and its materials."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring

import numpy as np

from guard3d.errors import Guard3DError
from guard3d.formats.files import DAMAGE, Indices, Reals, numbers, stated_opacity
from guard3d.formats.model import NO_MATERIAL, Material
from guard3d.formats.references import TEXTURE, optional_file

_NAMESPACE = re.compile(rb'xmlns="[^"]*"')  # which differs by version
_LUMINANCE = (0.212671, 0.715160, 0.072169)


class ColladaFile:
    def __init__(self, path: Path) -> None:
        self.path, self.root = path, fromstring(_NAMESPACE.sub(b"", path.read_bytes().lstrip(), 1))
        if "}" in self.root.tag:  # in UTF-16, or with a prefix
            for element in self.root.iter():
                element.tag = element.tag.rpartition("}")[2]
        # Some exporters give a node the id of its own geometry, and then it is the geometry that is sought.
        others = [each for each in self.root.iter() if each.get("id") and each.tag != "node"]
        self._by_id = {each.get("id"): each for each in (*self.root.iter("node"), *others)}
        if self.root.tag != "COLLADA":
            raise Guard3DError("the file is not Collada")

    def at(self, url: str) -> Element:
        """The element that a URL names. No other file is ever opened."""
        file, _, name = url.strip().partition("#") if "#" in url else ("", "", url.strip())
        if file:
            raise Guard3DError(f"a part of it is in another file, {file[:200]!r}; export all as one model")
        return self._by_id[name if name in self._by_id else unquote(name)]

    def table(self, url: str) -> Reals:
        """A <source> of numbers, as (rows, columns)."""
        accessor = next(self.at(url).iter("accessor"), Element("accessor"))
        count, start, stride = (
            int(accessor.get(key, usual)) for key, usual in (("count", 0), ("offset", 0), ("stride", 1))
        )
        own = self.at(url).find("float_array")
        values = floats((self.at(accessor.attrib["source"]) if own is None else own).text or "")[start:]
        return values[: min(count, len(values) // stride) * stride].reshape(-1, stride)

    def names(self, url: str) -> list[str]:
        return (self.at(url).findtext("Name_array") or self.at(url).findtext("IDREF_array", "")).split()


def floats(text: str) -> Reals:
    return numbers(text.replace(",", "."))  # some exporters write decimals as their locale does


def whole_numbers(text: str) -> Indices:
    return numbers(text, np.int64)


def says_double_sided(element: Element) -> bool:
    return any((flag.text or "").strip() in ("1", "true") for flag in element.iter("double_sided"))


def read_material(file: ColladaFile, for_drawing: bool, url: str, is_double_sided: bool) -> Material:
    """Whatever is missing or damaged is left plain."""
    name, colour, opacity, texture, effect = "", NO_MATERIAL.colour, 1.0, None, Element("effect")
    with suppress(*DAMAGE):
        material = file.at(url)
        name = material.get("name") or material.get("id", "")
        effect = file.at(material.findall("instance_effect")[0].attrib["url"])
    with suppress(*DAMAGE):
        opacity = stated_opacity(_opacity(effect))
    with suppress(*DAMAGE):
        red, green, blue = _value(effect, "diffuse", colour)[:3].tolist()
        colour = red, green, blue
    with suppress(*DAMAGE):
        texture = _texture(file, effect) if for_drawing else None
    is_double_sided |= says_double_sided(effect)
    return Material(name, colour, opacity, is_double_sided, texture)


def _value(effect: Element, name: str, default: Any) -> Reals:
    """A colour or number of an effect's shader, given in place or as a parameter."""
    found = next(iter(_setting(effect, name)), None)
    if found is not None and found.tag == "param":
        found = _parameter(effect, found.attrib["ref"])[-1]
    return np.array(default) if found is None or found.tag == "texture" else floats(found.text or "")


def _setting(effect: Element, name: str) -> Element:
    return next(
        (each for common in effect.iter("profile_COMMON") for each in common.iter(name)), Element(name)
    )


def _parameter(effect: Element, name: str) -> Element:
    return {each.get("sid"): each for each in effect.iter("newparam")}[name]


def _opacity(effect: Element) -> float:
    mode = _setting(effect, "transparent").get("opaque", "A_ONE")
    # A texture is taken to be opaque: at 1 in the modes that end in ONE, and at 0 in the others.
    rgba = _value(effect, "transparent", [float(mode.endswith("ONE"))] * 4)
    amount = (rgba[3] if mode.startswith("A") else rgba[:3] @ _LUMINANCE) * _value(
        effect, "transparency", [1]
    )[0]
    return round(float(amount if mode.endswith("ONE") else 1 - amount), 5)


def _texture(file: ColladaFile, effect: Element) -> bytes | Path | None:
    name = _setting(effect, "diffuse")[0].attrib["texture"]
    with suppress(KeyError):  # it should name a sampler, but may name the image itself
        sampler = _parameter(effect, name)
        if (image := sampler.find(".//instance_image")) is not None:
            name = image.attrib["url"]
        else:
            name = _parameter(effect, sampler.findtext(".//source", "").strip()).findtext(".//init_from", "")
    image = file.at(name)
    if embedded := image.findtext("data") or image.findtext(".//hex"):
        return bytes.fromhex(embedded)
    url = image.findtext(".//ref") or image.findtext("init_from", "")
    return optional_file(file.path, unquote(url.strip()).removeprefix("file://"), TEXTURE)
