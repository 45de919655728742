"""Telling what a confined plan was refused, and what would allow it."""

from collections.abc import Sequence

from houdi.actions.context import Context
from houdi.base.markdown import code
from houdi.chats.events import Button
from houdi.roster.people import Role
from houdi_common.profiles import SYSADMIN
from houdi_common.text import list_in_words, shorten, visible
from houdi_common.work.commands import Denial

_NAMED = 5
_WORDS = {
    "write": "escribir en {}",
    "signal": "enviar una señal al proceso {}",
    "system": "cambiar el sistema con {}",
    "probe": "ejecutar {}",
    "root": "obtener permisos con {}",
    "socket": "conectarse a {}",
    "network": "usar la red con {}",
    "address": "consultar {}, que no diste tú",
    "local": "consultar {} tras haber leído contenido externo",
    "read": "leer {} (oculto o sin permiso)",
}


def in_words(denials: Sequence[Denial]) -> str:
    parts = []
    for kind, words in _WORDS.items():
        names = [code(visible(shorten(denial.what, 100))) for denial in denials if denial.kind == kind]
        if names:
            parts.append(words.format(list_in_words(names[:_NAMED] + ["otros"] * (len(names) > _NAMED))))
    return f"No se le permitió {'; ni '.join(parts)}." if parts else ""


def approval_would_help(denials: Sequence[Denial]) -> bool:
    return any(denial.kind != "read" for denial in denials)


def offer_sysadmin(ctx: Context) -> tuple[str, list[Button]]:
    """For what a profile that is held to the workspace could not do."""
    if ctx.person.role < Role.ADMIN or not ctx.profile.workspace_only:
        return "", []
    text = f"El perfil {code(SYSADMIN)} sí puede mirar todo el equipo con bash, sin aprobación y sin cambiar nada"
    if SYSADMIN not in ctx.host.profiles(ctx.services):
        return f"{text}; este runner lo acepta con `HOUDI_SECURITY_PROFILE=observe`.", []
    command = f"/agent set {SYSADMIN}"
    return f"{text}: `{command}`.", [Button(label=f"Usar {SYSADMIN}", command=command)]
