"""Seeing and steering a chat's interests and suggestions."""

from datetime import datetime
from typing import Any

from pydantic import Field

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.actions.forgetting import Forgetting
from houdi.actions.slash import unquote
from houdi.base.errors import Refusal
from houdi.base.markdown import plain
from houdi.chats.risk import Risk
from houdi.features.web import suggestions
from houdi.features.web.profile import ESTABLISHED, Topic, interests_key, interests_of
from houdi.features.web.settings import browsing_is_off
from houdi.features.web.suggestions import SuggestionSettings, changed_by, obstacle, sent_today
from houdi.spanish.hearing import matching
from houdi.spanish.words import WEEKDAYS
from houdi_common.limits import web as limits

_NONE_YET = "Todavía no hay intereses. Los aprendo de las noticias que pides, o agrega uno con `/interests add TEMA`."
_ADD = "(?:agrega|agregame|agregar|anade|suma|pon|pone|anota)"
_TOPIC = r"(?P<topic>(?!.* y )(?!es[oa]\b|esto\b|todo)[^\n]{2,80})"


class Named(Arguments):
    topic: str = Field(min_length=1, max_length=limits.TOPIC_CHARS)


def _outlook(ctx: Context) -> str:
    reason = obstacle(ctx.step, interests_of(ctx.step, ctx.chat.id))
    return f"Sugerencias: {reason or 'activas; se detienen con `/suggest off`'}."


def show(ctx: Context, args: Arguments) -> Done:
    def row(topic: Topic) -> str:
        origin = "agregado por ti" if topic.by_hand else "aprendido" if topic.score >= ESTABLISHED else "pedido una vez"
        return f"- {plain(topic.name)} ({origin}, peso {topic.score:.0f})"

    interests = interests_of(ctx.step, ctx.chat.id)
    topics = "Intereses de este chat:\n" + "\n".join(map(row, interests.topics)) if interests.topics else _NONE_YET
    return Done(
        f"{topics}\n\nObservaciones: {interests.observations}." + (f" {_outlook(ctx)}" if interests.topics else "")
    )


def add(ctx: Context, args: Named) -> Done:
    interests, name = interests_of(ctx.step, ctx.chat.id), unquote(args.topic.strip())
    if not any(character.isalnum() for character in name):
        raise Refusal("Dime el tema con palabras: `/interests add energía solar`.")
    if (known := interests.named(name)) and known.by_hand:
        return Done(f"«{plain(known.name)}» ya estaba entre tus intereses.")
    if not interests.note(name, ESTABLISHED, by_hand=True):
        raise Refusal(f"Ya hay {limits.INTERESTS} intereses, que es el máximo. Quita uno con `/interests del TEMA`.")
    interests.observations += 1
    changed_by(ctx, interests)
    return Done(f"Agregué «{plain(name)}» a tus intereses. {_outlook(ctx)}")


def remove(ctx: Context, args: Named) -> Done:
    interests = interests_of(ctx.step, ctx.chat.id)
    topics = interests.mentioning(unquote(args.topic.strip()))
    if not topics:
        raise Refusal(f"«{plain(args.topic)}» no está entre tus intereses. Los ves con /interests.")
    interests.topics = [topic for topic in interests.topics if topic not in topics]
    changed_by(ctx, interests)
    names = ", ".join(f"«{plain(topic.name)}»" for topic in topics)
    return Done(f"Quité {names} de tus intereses.")


def clear(ctx: Context, args: Arguments) -> Done:
    interests = interests_of(ctx.step, ctx.chat.id)
    interests.topics, interests.observations = [], 0
    changed_by(ctx, interests)
    return Done("Borré todos los intereses de este chat.")


def suggest_now(ctx: Context, args: Arguments) -> Done:
    interests, cap = interests_of(ctx.step, ctx.chat.id), ctx.settings(SuggestionSettings).houdi_suggestions_max_per_day
    if not interests.topics:
        raise Refusal(_NONE_YET)
    if sent_today(interests, ctx.now, ctx.zone) >= cap:
        raise Refusal(
            f"Hoy ya se alcanzó el tope diario de sugerencias ({cap}). Puedes pedir noticias con `/news TEMA`."
        )
    reply = suggestions.suggest(ctx.step, interests, interests.established or interests.topics, ctx.zone)
    changed_by(ctx, interests)
    if reply is None:
        return Done("No encontré noticias recientes de tus intereses que no te haya sugerido ya.")
    return Done(reply.text, buttons=reply.buttons, content="outside")


def status(ctx: Context, args: Arguments) -> Done:
    interests, settings = interests_of(ctx.step, ctx.chat.id), ctx.settings(SuggestionSettings)
    start, end = settings.houdi_suggestions_quiet_hours.split("-")
    rows = [
        f"Hoy: {sent_today(interests, ctx.now, ctx.zone)} de {settings.houdi_suggestions_max_per_day}",
        f"Intervalo mínimo: {settings.houdi_suggestions_min_interval_minutes:g} min",
        f"Observaciones: {interests.observations} (mínimo: {settings.houdi_suggestions_min_observations})",
        "Horas de silencio: " + ("ninguna" if start == end else f"de {start} a {end} ({plain(ctx.zone.key)})"),
    ]
    if interests.timer:
        due = datetime.fromtimestamp(suggestions.earliest(settings, interests, interests.due, ctx.zone), ctx.zone)
        rows.append(f"Próxima búsqueda: {WEEKDAYS[due.weekday()]} a las {due:%H:%M}")
    return Done("\n".join([_outlook(ctx), *(f"- {row}" for row in rows)]))


def stop(ctx: Context, args: Arguments) -> Done:
    interests = interests_of(ctx.step, ctx.chat.id)
    interests.stopped = True
    changed_by(ctx, interests)
    return Done("No enviaré más sugerencias a este chat. Vuelven con `/suggest on`.")


def resume(ctx: Context, args: Arguments) -> Done:
    interests = interests_of(ctx.step, ctx.chat.id)
    interests.stopped = False
    changed_by(ctx, interests)
    return Done(_outlook(ctx))


def forget(ctx: Context, forgetting: Forgetting) -> int:
    forgotten = 0
    for chat in forgetting.chats:
        interests = interests_of(ctx.step, chat)
        if matching := [topic for topic in interests.topics if forgetting.matches(topic.name)]:
            interests.topics = [topic for topic in interests.topics if topic not in matching]
            ctx.step.put(interests_key(chat), interests)
            forgotten += len(matching)
    return forgotten


ACTIONS: list[Action[Any]] = [
    Action(
        name="interests.show",
        domain="web",
        summary="Muestra los temas de noticias que te interesan",
        arguments=Arguments,
        risk=Risk.READ,
        run=show,
        slash=["/interests", "/interests status", "/interests list"],
        examples=[
            "¿cuáles son mis intereses?",
            "mis intereses",
            "mostrame mis intereses",
            "muéstrame mis intereses",
            "lista mis intereses",
            "ver mis intereses",
            "¿qué intereses tengo?",
            "¿qué intereses aprendiste?",
        ],
        counterexamples=["calcula mis intereses del plazo fijo"],
        hear=matching(
            r"(?:(?:cuales son|mostrame|muestrame|lista|ver|dime|decime) )?mis intereses",
            r"que intereses (?:tengo|aprendiste)",
        ),
        tool="list_interests",
    ),
    Action(
        name="interests.add",
        domain="web",
        summary="Agrega un tema para recibir sugerencias de noticias",
        arguments=Named,
        risk=Risk.SETTING,
        run=add,
        slash=["/interests add <tema:topic...>"],
        examples=[
            "agrega litio a mis intereses",
            "agregá energía solar a mis intereses",
            "añade astronomía a mis intereses",
            "sumá Boca a mis intereses",
            "suma Colo-Colo a mis intereses",
            "pon fórmula 1 en mis intereses",
            "anota cine mexicano en mis intereses",
            "agrégame ajedrez a mis intereses",
        ],
        counterexamples=["agrega eso a mis intereses"],
        hear=matching(rf"{_ADD} {_TOPIC} (?:a|en) mis intereses", rf"{_ADD} (?:a|en) mis intereses:? {_TOPIC}"),
        tool="add_interest",
        guarded=True,
    ),
    Action(
        name="interests.remove",
        domain="web",
        summary="Quita un tema de tus intereses",
        arguments=Named,
        risk=Risk.SETTING,
        run=remove,
        slash=["/interests del <tema:topic...>"],
        examples=[
            "quita litio de mis intereses",
            "sacá Boca de mis intereses",
            "saca el fútbol de mis intereses",
            "borra cripto de mis intereses",
            "borrá política de mis intereses",
            "elimina ajedrez de mis intereses",
            "quitá fórmula 1 de mis intereses",
            "sácame farándula de mis intereses",
        ],
        counterexamples=["saca eso de mis intereses"],
        hear=matching(rf"(?:quita|quitar|saca|sacame|sacar|borra|elimina) {_TOPIC} de mis intereses"),
        tool="remove_interest",
        guarded=True,
    ),
    Action(
        name="interests.clear",
        domain="web",
        summary="Borra todos los intereses de este chat",
        arguments=Arguments,
        risk=Risk.SETTING,
        run=clear,
        slash=["/interests clear"],
    ),
    Action(
        name="suggestions.status",
        domain="web",
        summary="Muestra el cupo y la configuración de las sugerencias",
        arguments=Arguments,
        risk=Risk.READ,
        run=status,
        slash=["/suggest status", "/suggest"],
    ),
    Action(
        name="suggestions.now",
        domain="web",
        summary="Sugiere ahora una noticia de tus intereses",
        arguments=Arguments,
        risk=Risk.READ,
        run=suggest_now,
        slash=["/suggest now", "/interests suggest"],
        examples=["sugerime una noticia", "sugiéreme alguna noticia", "recomiéndame una noticia de mis intereses"],
        hear=matching(r"(?:sugerime|sugiereme|recomendame|recomiendame) (?:una|alguna) noticia(?: de mis intereses)?"),
        needs=browsing_is_off,
        working="Buscando noticias",
    ),
    Action(
        name="suggestions.stop",
        domain="web",
        summary="Deja de sugerir noticias en este chat",
        arguments=Arguments,
        risk=Risk.CONTROL,
        run=stop,
        slash=["/suggest off"],
        examples=[
            "detén las sugerencias",
            "basta de sugerencias",
            "no me mandes más sugerencias",
            "basta de sugerencias de noticias",
            "desactiva las sugerencias",
            "apagá las sugerencias de noticias",
            "deja de mandarme sugerencias",
            "dejá de sugerirme noticias",
            "deja de enviarme sugerencias",
        ],
        counterexamples=["dame más sugerencias", "no más sugerencias de nombres"],
        hear=matching(
            r"(?:no mas|basta de|no quiero mas|(?:desactiva|apaga|deten) las|deja de (?:mandarme|enviarme)"
            r"|no me (?:mandes|envies) mas) sugerencias(?: de noticias)?",
            r"deja de sugerirme noticias",
        ),
        tool="stop_suggestions",
        guarded=True,
    ),
    Action(
        name="suggestions.resume",
        domain="web",
        summary="Vuelve a sugerir noticias en este chat",
        arguments=Arguments,
        risk=Risk.SETTING,
        run=resume,
        slash=["/suggest on"],
        examples=["activá las sugerencias", "reactiva las sugerencias de noticias", "vuelve a mandarme sugerencias"],
        hear=matching(
            r"(?:(?:activa|reactiva|prende) las|(?:vuelve|volve) a (?:mandarme|enviarme)) sugerencias(?: de noticias)?"
        ),
    ),
]
