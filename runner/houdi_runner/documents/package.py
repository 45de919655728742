"""The zip of XML parts that Office and OpenDocument files are."""

import io
import posixpath
import zipfile
from collections.abc import Collection, Iterator
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser, fromstring

from defusedxml.ElementTree import iterparse

from houdi_common.limits import documents as limits
from houdi_runner.documents.parts import PROTECTED, TOO_BIG, Unreadable

_CHUNK_BYTES = 65_536


class Package:
    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        entries = self._zip.infolist()
        self.names = {entry.filename for entry in entries}
        # A zip bomb can lie about its sizes, but zipfile then stops at the size declared.
        if sum(entry.file_size for entry in entries) > limits.UNPACKED_BYTES:
            raise Unreadable(TOO_BIG)
        if any(entry.flag_bits & 1 for entry in entries):
            raise Unreadable(PROTECTED)

    def read(self, name: str, most: int = limits.UNPACKED_BYTES) -> bytes:
        if name not in self.names:
            return b""
        with self._zip.open(name) as part:
            return part.read(min(self._zip.getinfo(name).file_size, most))

    def xml(self, name: str) -> Element:
        if self._zip.getinfo(name).file_size > limits.XML_BYTES:
            raise Unreadable(TOO_BIG)
        return parsed(self.read(name))

    def chunks(self, name: str) -> Iterator[bytes]:
        with self._zip.open(name) as part:
            yield from iter(lambda: part.read(_CHUNK_BYTES), b"")

    def stream(self, name: str, *holders: str) -> Iterator[Element]:
        """For a part too large to hold whole: each of the `holders` as it starts, and their other children whole."""
        with self._zip.open(name) as part:
            _refuse_entities(part)
        builder, started = TreeBuilder(), set[Element]()
        top, parser = builder.start("top", {}), XMLParser(target=builder)
        for chunk in self.chunks(name):
            parser.feed(chunk)
            yield from _take(top, holders, started, ended=False)
        parser.close()
        yield from _take(top, holders, started, ended=True)

    def related(self, name: str) -> dict[str, tuple[str, str]]:
        """By id, the kind and the name of each part that this one refers to. With "", the package's own."""
        folder, found = posixpath.dirname(name), {}
        for relation in self._relations(name):
            target = posixpath.normpath(posixpath.join(folder, relation.get("Target", ""))).lstrip("/")
            if target in self.names:
                found[relation.get("Id", "")] = (relation.get("Type", "").rpartition("/")[2], target)
        return found

    def links(self, name: str) -> dict[str, str]:
        """By id, the addresses that a part links to."""
        relations = (each for each in self._relations(name) if each.get("Type", "").endswith("/hyperlink"))
        return {relation.get("Id", ""): relation.get("Target", "") for relation in relations}

    def parts(self, name: str, *kinds: str) -> list[str]:
        return [target for kind, target in self.related(name).values() if kind in kinds]

    def _relations(self, name: str) -> list[Element]:
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        return list(self.xml(listing)) if listing in self.names else []


def parsed(xml: bytes) -> Element:
    _refuse_entities(io.BytesIO(xml))
    return fromstring(xml)


def _refuse_entities(xml: IO[bytes]) -> None:
    """They are declared before the root, so the careful parser, which is several times slower, need go no further."""
    next(iterparse(xml, ("start",)))


def _take(parent: Element, holders: Collection[str], started: set[Element], *, ended: bool) -> Iterator[Element]:
    """Removes from a growing tree what is complete, which is whatever has a later sibling."""
    while len(parent):
        child, complete = parent[0], ended or len(parent) > 1
        if tag(child) in holders:
            if child not in started:
                started.add(child)
                yield child
            yield from _take(child, holders, started, ended=complete)
        elif complete:
            yield child
        if not complete:
            return
        del parent[0]


def tag(element: Element) -> str:
    """Without its namespace, which differs between versions of each format."""
    return element.tag.rpartition("}")[2]


def attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith("}" + name)), element.get(name, ""))


def descendants(element: Element, name: str) -> list[Element]:
    return element.findall(f".//{{*}}{name}")
