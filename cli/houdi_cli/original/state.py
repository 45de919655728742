"""Tasks, recipients, chat settings and interests."""

import json
from collections import Counter
from datetime import UTC, datetime
from functools import partial

from houdi.base.errors import Refusal
from houdi.chats.chat import Chat, chat_key
from houdi.chats.panic import PANIC, panic_state
from houdi.chats.transaction import ChatTransaction
from houdi.features.doctor.models import is_retired
from houdi.features.gmail import recipients
from houdi.features.tasks import tasks
from houdi.features.web.profile import add_interest
from houdi.roster.people import Sender
from houdi.roster.preferences import zone_of
from houdi.spanish.rule import Repeat, Schedule
from houdi.turn.eco import Eco
from houdi_cli.original.addresses import Addresses
from houdi_cli.original.install import Install
from houdi_cli.original.ledger import Ledger
from houdi_common.ports import Json
from houdi_common.text import well_formed

_UNFINISHED = {
    "pending_approvals": "aprobaciones pendientes",
    "pending_planned_actions": "planes sin confirmar",
    "outbound_message_queue": "mensajes sin enviar",
}


def moment(text: str) -> float:
    parsed = datetime.fromisoformat(text)
    return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()


def bring_tasks(install: Install, where: Addresses, ledger: Ledger) -> None:
    rows = install.tables["scheduled_tasks"]
    for row in rows:
        if row.get("status") == "pending":
            ledger.once("tareas", f"tarea «{row.get('title')}»", _identity(row), partial(_task, row, where, ledger))
    for status, count in Counter(row.get("status") for row in rows if row.get("status") != "pending").items():
        ledger.skip(
            f"tareas {'canceladas' if status == 'canceled' else 'cumplidas'} ({count})", "ya no están pendientes."
        )
    for table, what in _UNFINISHED.items():
        if install.tables[table]:
            ledger.skip(f"{what} ({len(install.tables[table])})", "lo que quedó a medias no se retoma.")


def _is_daily(row: Json) -> bool:
    try:
        return bool(json.loads(row["delivery_payload"])["recurrence"]["frequency"] == "daily")
    except (LookupError, TypeError, ValueError):
        return False


def _identity(row: Json) -> list[object]:
    """A daily automation gets a new id at each run, and is still the same one."""
    if _is_daily(row):
        return ["task", row["chat_id"], row["delivery_payload"], str(row["due_at"])[11:16]]
    return ["task", row["id"]]


def _task(row: Json, where: Addresses, ledger: Ledger, changes: ChatTransaction) -> None:
    account, kind = where.account(row["chat_id"], row.get("user_id")), row.get("delivery_kind") or "reminder"
    person, due = where.person(account), moment(row["due_at"])
    payload = {} if kind == "reminder" else json.loads(row.get("delivery_payload") or "{}")
    title = row["title"].removeprefix("Automatización:").lstrip(" |") if kind == "natural-intent" else row["title"]
    instruction = well_formed(payload.get("instruction") or title).lstrip(" |")
    if kind == "gmail-send":
        instruction = f"Envía un correo a {payload.get('to') or 'mi propia dirección'}: {instruction}"
        ledger.notes.append("Los correos programados te pedirán aprobación cuando llegue su hora.")
    elif kind not in ("reminder", "natural-intent"):
        raise ValueError(kind)
    zone, repeat = zone_of(changes.services.settings, changes, person), None
    if _is_daily(row):
        wall = datetime.fromtimestamp(due, zone)
        repeat = Repeat(unit="day", times=[wall.hour * 3600 + wall.minute * 60 + wall.second])
    task = tasks.Task(
        person=person,
        sender=Sender(account=account),
        chat=where.chat(row["chat_id"]),
        group=where.is_group(row["chat_id"]),
        title=title,
        schedule=Schedule(first=due, zone=zone.key, repeat=repeat),
        due=due,
        created=moment(row["created_at"]),
        instruction="" if kind == "reminder" else instruction,
    )
    tasks.insert(changes, task)
    if due <= changes.services.clock():
        ledger.notes.append("Las tareas que ya vencieron te llegarán con un aviso de retraso.")


def bring_recipients(install: Install, where: Addresses, ledger: Ledger) -> None:
    def add(row: Json, changes: ChatTransaction) -> None:
        person = where.person_in(row["chat_id"])
        known = {recipients.name_key(entry.name): entry.email for entry in recipients.saved(changes, person)}
        here = known.get(recipients.name_key(row["name"]))
        if here and here.lower() != row["email"].lower():
            raise Refusal("ya tienes a alguien con ese nombre y otra dirección.")
        recipients.add(changes, person, row["name"], row["email"])

    for row in install.tables["email_recipients"]:
        identity = ["recipient", row["chat_id"], row["name"], row["email"]]
        ledger.once("destinatarios", f"destinatario «{row['name']}»", identity, partial(add, row))


def bring_settings(install: Install, where: Addresses, ledger: Ledger) -> None:
    for row in install.tables["chat_runtime_settings"]:
        chosen = {name: value for name, value in row.items() if name != "updated_at_ms"}
        label = f"ajustes del chat {row['chat_id']}"
        ledger.once("ajustes de chat", label, ["settings", chosen], partial(_chat_settings, row, where, ledger))

    def panic(changes: ChatTransaction) -> None:
        now, before = changes.services.clock(), panic_state(changes)
        changes.put(PANIC, before.model_copy(update={"on": True, "epoch": before.epoch + 1, "since": now}))
        ledger.notes.append("El original estaba en modo pánico, y sigue así hasta /panic off.")

    if any(row.get("panic_mode") for row in install.tables["global_runtime_settings"]):
        ledger.once("ajustes generales", "modo pánico", "panic", panic)


def _chat_settings(row: Json, where: Addresses, ledger: Ledger, changes: ChatTransaction) -> None:
    """NULL was the original's default, and becomes this one's."""
    id_, model = where.chat(row["chat_id"]), row.get("openai_model")
    chat = changes.read(Chat, chat_key(id_)) or Chat(id=id_)
    chat.agent = row.get("active_agent") or chat.agent
    if model and is_retired(model, changes.services.clock()):
        ledger.skip(f"modelo {model} del chat {id_}", "ya no existe.")
    else:
        chat.model = model or chat.model
    if row.get("ai_shell_mode") is not None:
        chat.shell_mode = bool(row["ai_shell_mode"])
        if not chat.shell_mode:
            ledger.notes.append(f"En {id_} el modelo no ejecuta comandos, como antes. Se activa con /shellmode on.")
    if row.get("safe_mode") is not None:
        chat.safe_mode = bool(row["safe_mode"])
    if row.get("eco_mode") is not None:
        chat.keep(Eco(on=bool(row["eco_mode"])))
    changes.put(chat_key(id_), chat)


def bring_interests(install: Install, where: Addresses, ledger: Ledger) -> None:
    def add(chat: Json, word: str, changes: ChatTransaction) -> None:
        score, seen = float(chat["keywords"][word]), int(chat.get("observations", 0))
        add_interest(changes, where.chat(chat["chatId"]), well_formed(word), score, seen)

    path = install.place("HOUDI_INTERESTS_FILE", "houdi-interests.json")
    try:
        found = [(chat, word) for chat in install.listed_in(path, "chats") for word in chat.get("keywords") or {}]
    except (TypeError, ValueError):
        ledger.skip(path.name, "está dañado.")
        return
    for chat, word in found:
        ledger.once("intereses", f"interés «{word}»", ["interest", chat.get("chatId"), word], partial(add, chat, word))
