"""The whole import, and its report."""

from houdi.base.services import Services
from houdi_cli.original import folders, memory, state
from houdi_cli.original.addresses import Addresses
from houdi_cli.original.install import Install
from houdi_cli.original.ledger import Ledger


def bring_over(services: Services, install: Install) -> Ledger:
    ledger, where = Ledger(services), Addresses(services, install)
    folders.bring_profiles(install, ledger)
    for bring in (
        state.bring_settings,
        state.bring_recipients,
        state.bring_interests,
        memory.bring_files,
        memory.bring_drafts,
        memory.bring_history,
    ):
        bring(install, where, ledger)
    folders.bring_workspace(install, ledger)
    state.bring_tasks(install, where, ledger)  # Last, since one may fall due at once.
    if where.without_access:
        ledger.notes.append(
            f"Agrega {','.join(where.without_access)} a TELEGRAM_ALLOWED_USER_IDS antes de iniciar Houdi: "
            "las tareas de quien no tiene acceso se pausan al vencer."
        )
    return ledger


def report(ledger: Ledger) -> str:
    parts = {
        "Importé:": [f"{kind}: {count}" for kind, count in ledger.brought.items()],
        "Omití:": ledger.skipped,
        "Ten en cuenta:": ledger.notes,
    }
    lists = ["\n- ".join([title, *dict.fromkeys(rows)]) for title, rows in parts.items() if rows]
    nothing = [] if ledger.brought else ["No había nada nuevo que importar."]
    before = [f"Ya estaban importados: {ledger.repeated}."] if ledger.repeated else []
    return "\n\n".join([*nothing, *lists, *before])
