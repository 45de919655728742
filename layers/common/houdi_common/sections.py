"""Looking at several sections of settings at once."""

from collections.abc import Collection

from pydantic.fields import FieldInfo

from houdi_common.near_misses import misspelt, one_word_off
from houdi_common.settings import BadSetting, Section, Settings

_PREFIXES = ("HOUDI_", "TELEGRAM_", "WHATSAPP_", "SLACK_", "GMAIL_", "OPENAI_", "WEB_", "PROXY_", "AUDIT_", "ENABLE_")
_INTERNAL = ("HOUDI_SSM_PATH", "HOUDI_SERVER_PID")
_OF_AWS = ("AWS_PROFILE", "AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")


def variables_of(sections: list[type[Section]]) -> dict[str, FieldInfo]:
    return {name.upper(): field for section in sections for name, field in section.model_fields.items()}


def complaints(settings: Settings, sections: list[type[Section]]) -> list[str]:
    """One line for each wrong value."""
    found = []
    for section in sections:
        try:
            settings(section)
        except BadSetting as error:
            found += str(error).splitlines()
    return list(dict.fromkeys(found))


def unknown(settings: Settings, sections: list[type[Section]], written: Collection[str]) -> dict[str, str | None]:
    """The variables that have no effect, each with the setting that was probably meant.

    All of those `written` in a file count. Of the environment, only those that look like Houdi's do.
    """
    known, found = [*variables_of(sections), *_OF_AWS], dict[str, str | None]()
    for name in sorted({*written, *settings.variables}.difference(known, _INTERNAL)):
        if meant := misspelt(name, known):
            found[name] = meant
        elif (name in written or name.startswith(_PREFIXES)) and not name.startswith("AWS_"):
            found[name] = one_word_off(name, known)
    return found
