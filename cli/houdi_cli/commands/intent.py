"""`houdi intent`."""

import json
import sys
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

import click

from houdi_cli import options
from houdi_cli.errors import Problem

if TYPE_CHECKING:
    from houdi.router.router import Router
    from houdi_common.settings import Settings

_REASONS = {
    "negated": "la frase está negada",
    "quoted": "es una cita",
    "hypothetical": "es una suposición o lleva una condición",
    "reported": "cuenta lo que dijo alguien",
    "past": "habla del pasado",
    "question": "pregunta por una acción, sin pedirla",
    "long": "el texto es demasiado largo",
    "unheard": "ninguna acción entiende el pedido completo",
    "unsure": "no hay suficiente confianza",
    "ambiguous": "más de una acción lo entiende",
    "chain": "son varios pedidos y no se entienden todos",
}


@click.command("intent")
@click.argument("text", nargs=-1, metavar="[TEXTO]")
@options.as_json
@click.option(
    "--chat-id", type=click.IntRange(1), metavar="N", help="Usa lo aprendido: la versión que atiende ese chat."
)
@click.option("--export", is_flag=True, help="Imprime en JSON Lines las decisiones registradas y sus resultados.")
def command(text: tuple[str, ...], as_json: bool, chat_id: int | None, export: bool) -> None:
    """Explica cómo se entiende un pedido, sin ejecutarlo. Con --json y sin TEXTO, lee JSON Lines."""
    from houdi.base.settings import TurnSettings
    from houdi.router.explanation import explain
    from houdi_cli.home import load_settings

    if export:
        _export()
        return
    if not (text or as_json):
        raise Problem('Falta el texto. Por ejemplo: houdi intent "recordame mañana a las 10 pagar expensas"')
    settings = load_settings()
    router, zone = _router(settings, chat_id), settings(TurnSettings).houdi_timezone
    if text:
        found = explain(router, " ".join(text), datetime.now(ZoneInfo(zone)))
        print(json.dumps(found, ensure_ascii=False) if as_json else _in_words(found))
        return
    for line in filter(bytes.strip, sys.stdin.buffer):
        print(json.dumps(_answer(router, line, zone), ensure_ascii=False), flush=True)


def _router(settings: "Settings", chat_id: int | None) -> "Router":
    from houdi import app
    from houdi.base.transaction import Transaction
    from houdi.chats.chat import Chat, chat_key
    from houdi.chats.feed import TERMINAL
    from houdi.router.learning import versions
    from houdi.router.router import Router
    from houdi.router.settings import RouterSettings
    from houdi_cli.home import services_in_use

    if chat_id is None:
        return Router(app.catalog(), settings(RouterSettings).tuning())
    services, name = services_in_use(settings), f"{TERMINAL}:{chat_id}"
    stored = Transaction(services.store)
    chat = stored.read(Chat, chat_key(name)) or Chat(id=name)
    arm = versions.arm_of(settings, versions.rollout_in(stored), name)
    return versions.router_for(services, arm, chat.slot(versions.Curated))


def _export() -> None:
    from houdi.router.learning import records
    from houdi_cli.home import services_in_use

    for routed in records.latest(services_in_use().store, None):
        when = datetime.fromtimestamp(routed.at, UTC).isoformat(timespec="milliseconds")
        print(json.dumps({**routed.pack(), "at": when, "domain": routed.label}, ensure_ascii=False))


def _answer(router: "Router", line: bytes, zone: str) -> dict[str, Any]:
    from houdi.router.explanation import NOTHING, explain
    from houdi_cli.questions import BadLine, read_question

    try:
        return explain(router, *read_question(line, zone))
    except BadLine as error:
        return {**NOTHING, "error": str(error)}


def _in_words(found: dict[str, Any]) -> str:
    lines = [f"Dominio: {found['domain']} (confianza {found['confidence']:.0%})"]
    for call in found.get("chain") or ([found] if found["action"] else []):
        lines.append(f"Acción: {call['action']}")
        lines += [f"  {name}: {value}" for name, value in call["args"].items()]
    if found["action"]:
        lines.append("Corre sin el modelo y " + ("hace cambios." if found["changes_state"] else "no cambia nada."))
    elif "question" in found:
        lines.append(f"Falta un dato, así que preguntaría: {found['question']}")
    elif "error" in found:
        lines.append(found["error"])
    else:
        lines.append(f"Lo atiende el modelo: {_REASONS[found['reason']]}.")
    return "\n".join(lines)
