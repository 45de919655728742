"""Queues, dead letters, timers and runners."""

from collections import Counter
from collections.abc import Iterator

from houdi.actions.finding import Finding, failure, fine, warning
from houdi.base.markdown import code, plain
from houdi.base.services import Services
from houdi.base.settings import PolicySettings
from houdi.base.transaction import Transaction
from houdi.chats.dead_letters import DEAD_EVENTS
from houdi.chats.outbox import TROUBLED_CHATS, Outgoing, dead_replies
from houdi.chats.panic import panic_state
from houdi.chats.transaction import TIMER_SHARDS, due_order, timer_partition
from houdi.roster.host import Host, all_hosts
from houdi_common import __version__
from houdi_common.jobs import Sight
from houdi_common.ports import INBOX, RESULTS, TIMERS, dead_letters, jobs_queue
from houdi_common.settings import InstallSettings
from houdi_common.text import duration_in_words

_BACKLOG = 100
_CHATS = 25
_LATE_SECONDS = 600
_FULL_DISK = 95
_CLOCK_SKEW_SECONDS = 120
_JUST_BOOTED_SECONDS = 3600


def queues(services: Services) -> Iterator[Finding]:
    records, on_aws = Transaction(services.store), services.settings(InstallSettings).houdi_stack
    names = [INBOX, RESULTS, TIMERS, *(jobs_queue(host.name) for host in all_hosts(services.settings, records))]
    logs = "Mira los registros " + ("de las funciones en CloudWatch." if on_aws else "de `houdi up`.")
    waiting = {name: services.queue(name).depth() for name in names if name != TIMERS}
    if long := [f"{code(name)}: {depth}" for name, depth in waiting.items() if depth >= _BACKLOG]:
        yield warning("Colas", f"se acumulan mensajes en {', '.join(long)}.", logs)
    else:
        yield fine("Colas", f"responden; mensajes en curso: {sum(waiting.values())}.")
    troubled = [item.key.sort for item in records.items(TROUBLED_CHATS, limit=_CHATS)]
    replies = [reply for chat in troubled for reply in records.query(Outgoing, dead_replies(chat))]
    causes = "".join(f"{plain(error)}. " for error, _ in Counter(reply.error for reply in replies).most_common(3))
    dead = [
        ("apartados por un error", len(records.items(DEAD_EVENTS)), "Míralos y reinténtalos con `/deadletters`."),
        ("respuestas sin entregar", len(replies), f"{causes}Se reenvían con `/outbox recover`."),
        *((f"en la cola {code(name)}", services.queue(name).depth(), logs) for name in map(dead_letters, names)),
    ]
    found = [warning("Mensajes fallidos", f"{what}: {count}.", fix) for what, count, fix in dead if count]
    yield from found or [fine("Mensajes fallidos", "ninguno.")]


def timers(services: Services) -> Iterator[Finding]:
    end = due_order(services.clock() - _LATE_SECONDS)
    if any(services.store.query(timer_partition(number), end=end, limit=1) for number in range(TIMER_SHARDS)):
        on_aws = services.settings(InstallSettings).houdi_stack
        fix = "Mira los registros de la función Clock." if on_aws else "Solo avanza con `houdi up` en marcha."
        yield (failure if on_aws else warning)("Reloj", "hay recordatorios o reintentos atrasados.", fix)
    if panic_state(Transaction(services.store)).on:
        yield warning("Modo pánico", "está activo: no ejecuto ni cambio nada.", "Se desactiva con `/panic off`.")


def runners(services: Services) -> Iterator[Finding]:
    records = Transaction(services.store)
    for host in all_hosts(services.settings, records):
        yield from _runner(services, host)


def confinement(topic: str, unconfined: str | None) -> Finding:
    if unconfined is None:
        return fine(topic, "el kernel confina los comandos al workspace.")
    fix = "Con el perfil `sysadmin` y `bubblewrap` se puede mirar sin aprobación también sin Landlock."
    return warning(topic, f"no hay, así que cada comando pide aprobación: {plain(unconfined)}", fix)


def sight(topic: str, seen: Sight) -> Iterator[Finding]:
    if seen.blind:
        yield warning(topic, f"cada script de `sysadmin` pide aprobación: {plain(seen.blind)}", "")
    for gap in seen.gaps:
        yield warning(topic, f"su usuario no ve {plain(gap.what)}.", f"{code(gap.cure)}, y reinicia el servicio.")
    if not (seen.blind or seen.gaps):
        yield fine(topic, "`sysadmin` puede mirar sin aprobación.")


def ocr(topic: str, installed: bool) -> Finding:
    if installed:
        return fine(topic, "tesseract lee escaneos y fotos en español.")
    fix = "En Debian o Ubuntu: `sudo apt install tesseract-ocr tesseract-ocr-spa`."
    return warning(topic, "falta tesseract con su español, así que no leo escaneos ni el texto de las fotos.", fix)


def _runner(services: Services, host: Host) -> Iterator[Finding]:
    topic, beat, now = f"Runner {host.name}", host.heartbeat, services.clock()
    if beat is None or not host.is_online(services.settings, now):
        text = f"desconectado desde hace {duration_in_words(now - host.seen_at)}." if beat else "nunca dio señales."
        yield failure(topic, text, "En su equipo, mira `houdi runner status`; se inicia con `houdi runner`.")
        return
    up = beat.at - beat.booted_at
    again = " Volvió tras el arranque." if up < _JUST_BOOTED_SECONDS else ""
    yield fine(topic, f"conectado; el equipo lleva {duration_in_words(up)} encendido.{again}")
    yield confinement(f"Confinamiento en {host.name}", beat.unconfined)
    if beat.sight and any(profile.looks for profile in beat.profiles):
        yield from sight(f"Vista de {host.name}", beat.sight)
    if beat.has_ocr is not None:
        yield ocr(f"OCR en {host.name}", beat.has_ocr)
    if beat.version != __version__:
        text = f"tiene la versión {code(beat.version)}, y el cerebro la {code(__version__)}."
        yield warning(topic, text, "Iguálalas con `/selfupdate`, `houdi runner upgrade` o `houdi deploy`.")
    if (default := services.settings(PolicySettings).default_agent) not in host.profiles(services):
        yield failure(
            topic, f"no acepta el perfil {code(default)}.", "Cambia `DEFAULT_AGENT` o `HOUDI_RUNNER_PROFILES`."
        )
    if beat.vitals and beat.vitals.disk >= _FULL_DISK:
        yield warning(topic, f"el disco del workspace está al {beat.vitals.disk:.0f} %.", "Libera espacio.")
    if abs(skew := beat.at - host.seen_at) > _CLOCK_SKEW_SECONDS:
        text = f"su reloj difiere del mío en {duration_in_words(abs(skew))}, y los trabajos pueden vencer."
        yield warning(topic, text, "Ponlo en hora: `timedatectl set-ntp true`.")
