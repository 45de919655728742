"""The formatting that changes what Office text means: struck, hidden, raised or lowered."""

from xml.etree.ElementTree import Element

from houdi_common.notation import Mark
from houdi_runner.documents.package import attribute, tag

_SWITCHES = {"strike": Mark.STRUCK, "dstrike": Mark.STRUCK, "vanish": Mark.HIDDEN}
_POSITIONS = {"superscript": Mark.RAISED, "subscript": Mark.LOWERED}
_RAISED_BY_HAND = 5
"""Half points. Less than this only adjusts a line."""
_Formatting = dict[str, Mark | None]
"""By property, its mark, or None where it is switched off."""


class Styles:
    def __init__(self, *parts: Element) -> None:
        self._styles = {attribute(each, "styleId"): each for part in parts for each in part.findall("{*}style")}
        self._known: dict[str, _Formatting] = {"": {}}

    def marks(self, properties: Element | None, paragraph_style: str = "") -> set[Mark]:
        """A run's own properties override its style, and that its paragraph's."""
        return set(filter(None, (self._named(paragraph_style) | self._given(properties)).values()))

    def _named(self, name: str) -> _Formatting:
        if name not in self._known:
            self._known[name] = {}  # Styles can be based on each other in a circle.
            if (style := self._styles.get(name)) is not None:
                base = "".join(attribute(each, "val") for each in style.findall("{*}basedOn"))
                self._known[name] = self._named(base) | self._given(style.find("{*}rPr"))
        return self._known[name]

    def _given(self, properties: Element | None) -> _Formatting:
        if properties is None:
            return {}
        found: _Formatting = {}
        for each in properties:
            if (name := tag(each)) == "rStyle":
                found = self._named(attribute(each, "val")) | found
            elif name in _SWITCHES:
                found[name] = _SWITCHES[name] if is_on(each) else None
            elif name == "vertAlign":
                found[name] = _POSITIONS.get(attribute(each, "val"))
            elif name == "position" and (height := attribute(each, "val")).isdecimal():
                found[name] = Mark.RAISED if int(height) >= _RAISED_BY_HAND else None
        # PowerPoint says the same with attributes.
        if properties.get("strike", "noStrike") != "noStrike":
            found["strike"] = Mark.STRUCK
        if offset := float(properties.get("baseline", "0").rstrip("%")):
            found["vertAlign"] = Mark.RAISED if offset > 0 else Mark.LOWERED
        return found


def is_on(switch: Element) -> bool:
    return attribute(switch, "val") not in ("0", "false", "off")
