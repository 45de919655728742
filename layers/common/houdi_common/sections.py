"""Looking at several sections of settings at once."""

from pydantic.fields import FieldInfo

from houdi_common.settings import BadSetting, Section, Settings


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
