"""Suggesting a recent story on one of a chat's interests. No model is involved."""

import re
from datetime import datetime, time, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field

from houdi.actions.context import Context
from houdi.base.ids import digest
from houdi.base.logs import log
from houdi.base.markdown import plain
from houdi.chats.events import Button, Event, Reply
from houdi.chats.panic import panic_state
from houdi.chats.step import Step
from houdi.features.web import links, news
from houdi.features.web.profile import Interests, Topic, interests_key, interests_of
from houdi.features.web.results import Result, line
from houdi.features.web.search import Query
from houdi.features.web.settings import WebSettings
from houdi.net.service import ServiceFailed
from houdi.roster import people
from houdi.roster.people import Role
from houdi.roster.preferences import zone_of
from houdi.spanish.countries import country_of
from houdi_common.ports import Key
from houdi_common.records import Record
from houdi_common.settings import Section

LANE = "interests"
"""A slow news service must hold up neither messages nor reminders."""
_TOPICS_TRIED = 3
_STORIES_TRIED = 20
_FRESH_DAYS = 3
_HOW_TO_STOP = "Para no recibir más: `/suggest off`"


def _quiet_hours(value: str) -> tuple[time, time]:
    match = re.fullmatch(r"([01]?\d|2[0-4])(?::([0-5]\d))? *[-–a] *([01]?\d|2[0-4])(?::([0-5]\d))?", value)
    if match is None:
        raise ValueError("debe tener la forma 22:00-08:00")
    return time(int(match[1]) % 24, int(match[2] or 0)), time(int(match[3]) % 24, int(match[4] or 0))


def _checked(value: str) -> str:
    return "{:%H:%M}-{:%H:%M}".format(*_quiet_hours(value))


class SuggestionSettings(Section):
    """Sugerencias"""

    houdi_suggestions_enabled: bool = Field(True, description="Sugiere noticias de tus intereses sin que las pidas.")
    houdi_suggestions_max_per_day: int = Field(15, ge=0, description="Tope de sugerencias por chat y por día.")
    houdi_suggestions_min_interval_minutes: float = Field(90, ge=0, description="Pausa mínima entre dos sugerencias.")
    houdi_suggestions_min_observations: int = Field(10, ge=0, description="Pedidos de noticias antes de la primera.")
    houdi_suggestions_poll_ms: float = Field(600_000, ge=1_000, description="Espera antes de buscar algo nuevo.")
    houdi_suggestions_quiet_hours: Annotated[str, AfterValidator(_checked)] = Field(
        "22:00-08:00", description="Horas sin sugerencias, en la zona de cada persona. Con `0-0`, ninguna."
    )


class SuggestionDue(Event):
    KIND = "interests.suggestion-due"

    due: float


class Suggested(Record):
    """The mark of a link, or of a headline, that a chat was already sent."""


def sent_today(interests: Interests, now: float, zone: ZoneInfo) -> int:
    return interests.sent_that_day if interests.day == datetime.fromtimestamp(now, zone).date().isoformat() else 0


def obstacle(step: Step, interests: Interests) -> str | None:
    """Why no suggestion will come by itself, however long one waits."""
    settings = step.settings(SuggestionSettings)
    missing = settings.houdi_suggestions_min_observations - interests.observations
    if not (settings.houdi_suggestions_enabled and settings.houdi_suggestions_max_per_day):
        return "están desactivadas en la configuración"
    if not step.settings(WebSettings).enable_web_browse:
        return "la navegación web está desactivada"
    if interests.stopped:
        return "las detuviste; vuelven con `/suggest on`"
    if not interests.established:
        return "todavía no hay intereses; agrega uno con `/interests add TEMA`"
    if missing > 0:
        return f"empiezan tras {missing} pedido{'s' * (missing > 1)} más de noticias"
    return None


def earliest(settings: SuggestionSettings, interests: Interests, moment: float, zone: ZoneInfo) -> float:
    """The first instant from `moment` that the interval, the daily cap and the quiet hours all allow."""
    moment = max(moment, interests.last_sent_at + settings.houdi_suggestions_min_interval_minutes * 60)
    local = datetime.fromtimestamp(moment, zone)
    if sent_today(interests, moment, zone) >= settings.houdi_suggestions_max_per_day:
        local = datetime.combine(local.date() + timedelta(1), time(), zone)
    start, end = _quiet_hours(settings.houdi_suggestions_quiet_hours)
    clock = local.time()
    if start <= clock < end if start <= end else not end <= clock < start:
        local = datetime.combine(local.date() + timedelta(clock >= end), end, zone)
    return max(local.timestamp(), moment) if abs(local.timestamp() - moment) > 0.001 else moment


def save(step: Step, interests: Interests, zone: ZoneInfo) -> None:
    """Store them, with a timer if, and only if, a suggestion can come."""
    settings = step.settings(SuggestionSettings)
    if obstacle(step, interests):
        if interests.timer:
            step.delete(interests.timer)
        interests.timer, interests.due = None, 0
    elif interests.timer is None:
        interests.due = earliest(settings, interests, step.now + settings.houdi_suggestions_poll_ms / 1000, zone)
        interests.timer = step.arm(step.chat.id, SuggestionDue(due=interests.due), interests.due, lane=LANE)
    step.put(interests_key(step.chat.id), interests)


def changed_by(ctx: Context, interests: Interests) -> None:
    interests.sender, interests.route = ctx.turn.message.sender, ctx.turn.message.route
    save(ctx.step, interests, ctx.zone)


def learn(ctx: Context, topic: str) -> None:
    """From a request for news that the person made themselves."""
    interests = interests_of(ctx.step, ctx.chat.id)
    interests.observations += 1
    if topic:
        interests.note(topic, 1)
    changed_by(ctx, interests)


def suggest(step: Step, interests: Interests, topics: list[Topic], zone: ZoneInfo) -> Reply | None:
    """A story never sent before, on the topic that has waited longest. It is counted as sent."""
    for topic in sorted(topics, key=lambda topic: topic.tried_at)[:_TOPICS_TRIED]:
        topic.tried_at = step.now
        if story := _new_story(step, topic.name, zone):
            for key in _marks(step, story):
                step.put(key, Suggested())
            links.admit(step.chat, [story.url])
            interests.sent_that_day = sent_today(interests, step.now, zone) + 1
            interests.day, interests.last_sent_at = datetime.fromtimestamp(step.now, zone).date().isoformat(), step.now
            text = f"Por tu interés en «{plain(topic.name)}»:\n\n{line(story, step.now)}\n\n{_HOW_TO_STOP}"
            return Reply(text=text, buttons=[Button(label="No más sugerencias", command="/suggest off")])
    return None


def fall_due(step: Step, event: SuggestionDue) -> None:
    interests = interests_of(step, step.chat.id)
    if interests.due != event.due:
        return
    interests.timer, interests.due = None, 0
    person = people.identify(step.settings, step, interests.sender) if interests.sender else None
    if person is None or person.role < Role.MEMBER:
        step.put(interests_key(step.chat.id), interests)
        return
    zone, now = zone_of(step.settings, step, person.id), step.now
    allowed = earliest(step.settings(SuggestionSettings), interests, now, zone) <= now
    if allowed and not obstacle(step, interests) and not panic_state(step).on:
        try:
            if reply := suggest(step, interests, interests.established, zone):
                step.say(reply.model_copy(update={"route": interests.route}))
        except ServiceFailed:
            log.warning("no suggestion: the news service failed")
    save(step, interests, zone)


def _new_story(step: Step, topic: str, zone: ZoneInfo) -> Result | None:
    query = Query(topic, _STORIES_TRIED, country_of(step.settings, zone), days=_FRESH_DAYS)
    stories = step.remembering(f"stories#{topic}", lambda: news.latest(step.services, query, complete=False))
    step.fetch({key for story in stories for key in _marks(step, story)})
    return next((s for s in stories if not any(step.read(Suggested, key) for key in _marks(step, s))), None)


def _marks(step: Step, story: Result) -> list[Key]:
    return [Key(f"suggested#{step.chat.id}", digest(name)) for name in (story.url, story.headline)]
