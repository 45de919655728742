"""Editing a text file so that it stays what it was: the same encoding, mark and line ends."""

import codecs
import unicodedata
from dataclasses import dataclass

from houdi_common.decoding import decode
from houdi_runner.errors import Failed


@dataclass(frozen=True)
class TextFile:
    name: str
    text: str = ""
    """With its own line ends."""
    encoding: str = "utf-8"

    @classmethod
    def of(cls, name: str, data: bytes) -> "TextFile":
        is_plain = data.isascii() and b"\0" not in data  # It fits many encodings, and what is added must be UTF-8.
        text, encoding = (data.decode(), "utf-8") if is_plain else decode(data)
        if data.startswith(codecs.BOM_UTF16_BE):  # Python's "utf-16" writes only the other order.
            text, encoding = "\ufeff" + text, "utf-16-be"
        if "\0" in text or text.encode(encoding, "replace") != data:
            raise Failed(f"«{name}» no es un archivo de texto.")
        return cls(name, text, encoding)

    def in_its_style(self, text: str) -> str:
        ending = "\r\n" if "\r\n" in self.text else "\r" if "\r" in self.text and "\n" not in self.text else "\n"
        return text.replace("\r\n", "\n").replace("\n", ending)

    def holding(self, text: str) -> "TextFile":
        return TextFile(self.name, text, self.encoding)

    def replacing(self, old: str, new: str) -> "TextFile":
        spellings = [unicodedata.normalize(form, self.in_its_style(old)) for form in ("NFC", "NFD")]
        found = next((spelling for spelling in (*spellings, old) if spelling in self.text), None)
        if not found:
            raise Failed(f"Ese texto no está en «{self.name}». Léelo y copia el fragmento exacto.")
        if (times := self.text.count(found)) > 1:
            raise Failed(f"Ese texto aparece {times} veces en «{self.name}». Usa un fragmento más largo.")
        return self.holding(self.text.replace(found, self.in_its_style(new)))

    @property
    def data(self) -> bytes:
        try:
            return self.text.encode(self.encoding)
        except UnicodeEncodeError as error:
            raise Failed(
                f"«{self.name}» está en {self.encoding}, que no admite «{error.object[error.start]}»."
            ) from None
