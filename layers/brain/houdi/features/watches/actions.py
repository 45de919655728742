"""`/watch`: adding, listing, pausing and deleting watches, and each of their checks."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any, Self

from pydantic import Field, ValidationError, model_validator
from pydantic.json_schema import SkipJsonSchema

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Consult, Done, Prepared
from houdi.actions.catalog import explain
from houdi.actions.context import CONFINED_PROFILE, Context
from houdi.actions.forgetting import Forgetting, Mention
from houdi.base.errors import Refusal
from houdi.base.ids import short_id
from houdi.base.markdown import block, code, plain
from houdi.chats.events import Button, Notice, Reply
from houdi.chats.risk import Risk
from houdi.features.shell.plans import only_reads, whole_output
from houdi.features.watches import phrases
from houdi.features.watches.check import PERCENTAGES, Check, Condition, Reading, Subject, Unreadable
from houdi.features.watches.watch import CHECK_ACTION, Watch, remove, save, watch_key, watches_of
from houdi.features.workspace.paths import LAST_FILE, resolved
from houdi.roster.host import check_known, host_named
from houdi.spanish.hearing import Utterance, matching
from houdi_common.commandline import Unsupported, parse_plan
from houdi_common.jobs import Ended
from houdi_common.limits import host as limits
from houdi_common.ports import Json
from houdi_common.text import duration_in_words, shorten
from houdi_common.work.commands import PlanResult
from houdi_common.work.facts import Facts

KIND = "watch"
_HOW = (
    "Dime qué vigilar, por ejemplo: `/watch add el disco pasa del 90%`, `/watch add nginx se cae cada 30 s`, "
    '`/watch add cambia notas.txt` o `/watch add "grep -c ERROR app.log" pasa de 0`.'
)


class NewWatch(Arguments):
    subject: Subject = "command"
    target: str = Field("", max_length=1_000, description="Punto de montaje, proceso, ruta o comando de solo lectura.")
    condition: Condition = Field(
        "fails", description="disk, memory, cpu (en %) y load: above o below. process: fails. file: changes."
    )
    value: str = Field("", max_length=200)
    every_seconds: int | None = Field(None, ge=limits.WATCH_SECONDS, le=30 * 86_400)
    phrase: SkipJsonSchema[str] = Field("", max_length=2_000)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.phrase:
            return self
        only = {"process": "fails", "file": "changes", "command": self.condition}.get(self.subject)
        if self.condition not in ([only] if only else ["above", "below"]) or (only and not self.target):
            raise ValueError("esa condición no corresponde a lo que se vigila, o falta qué vigilar")
        if self.condition in ("above", "below"):
            self.value = self.value.replace(",", ".").strip(" %")
            if not self.value.replace(".", "", 1).isdecimal() or (
                self.subject in PERCENTAGES and float(self.value) > 100
            ):
                raise ValueError("el umbral debe ser un número, y un porcentaje no pasa de 100")
        return self

    @property
    def check(self) -> Check:
        return Check(subject=self.subject, target=self.target, condition=self.condition, value=self.value)


def _from_phrase(ctx: Context, phrase: str) -> NewWatch:
    focus = listing.focus(ctx)
    args = phrases.read(
        Utterance(phrase, datetime.fromtimestamp(ctx.now, ctx.zone), focus=focus.kind if focus else None)
    )
    if args is None:
        raise Refusal(f"No entendí esa condición. {_HOW}")
    try:
        return NewWatch.model_validate(args)
    except ValidationError as error:
        raise Refusal(explain(error, lambda _: "el intervalo en segundos")) from None


def _require_read_only(ctx: Context, host: str, check: Check) -> None:
    if not check.command:
        return
    try:
        reads = only_reads(ctx, host_named(ctx.step, host), parse_plan([check.command]), CONFINED_PROFILE)
    except Unsupported as error:
        raise Refusal(plain(str(error))) from None
    if not reads:
        raise Refusal("Una vigilancia solo ejecuta comandos de solo lectura, y en un equipo que pueda confinarlos.")


def _twin(ctx: Context, check: Check) -> Watch | None:
    """Asking again replaces a watch, which would otherwise alert twice."""
    return next((w for w in _own(ctx) if (w.check, w.host, w.chat) == (check, ctx.host.name, ctx.chat.id)), None)


def prepare_add(ctx: Context, args: NewWatch) -> Prepared[NewWatch]:
    args = _from_phrase(ctx, args.phrase) if args.phrase else args
    if args.target == LAST_FILE:
        args.target = resolved(ctx, LAST_FILE)
    program, *rest = args.target.split(" ")
    if args.subject == "file" and rest and ctx.host.profile(ctx.services, CONFINED_PROFILE).allows(program):
        args.subject = "command"  # «"cat x" cambia» reads just like a file whose name has a space.
    args.every_seconds = args.every_seconds or (60 if args.subject in ("process", "file") else 300)
    _require_read_only(ctx, ctx.host.name, args.check)
    if not _twin(ctx, args.check) and len(_own(ctx)) >= limits.WATCHES_PER_PERSON:
        raise Refusal(
            f"Ya tienes {limits.WATCHES_PER_PERSON} vigilancias, que es el máximo. Quita alguna con `/watch del`."
        )
    preview = f"Avisar si {args.check.in_words}, revisando cada {duration_in_words(args.every_seconds)}"
    how = f":\n\n{block(args.check.command)}" if args.check.command else "."
    return Prepared(args, preview + how, profile=CONFINED_PROFILE)


def _read(ctx: Context, check: Check, result: Facts | PlanResult, mark: str | None) -> Reading:
    if isinstance(result, Facts):
        return check.read_facts(result)
    (out,) = result.commands
    return check.read(out.model_copy(update={"output": whole_output(ctx, out)}), mark)


def add(ctx: Context, args: NewWatch) -> Done:
    assert args.every_seconds is not None
    try:
        reading = _read(ctx, args.check, ctx.on_host(args.check.work), None)
    except Unreadable as why:
        raise Refusal(f"No la guardé, porque la prueba falló: {why}.") from None
    twin = _twin(ctx, args.check)
    watch = Watch(
        id=twin.id if twin else short_id(6),
        next_check=twin.next_check if twin else None,
        person=ctx.person.id,
        sender=ctx.turn.message.sender,
        chat=ctx.chat.id,
        route=ctx.turn.message.route,
        host=ctx.host.name,
        check=args.check,
        every_seconds=args.every_seconds,
        created=twin.created if twin else ctx.now,
        firing=reading.holds,
        mark=reading.mark,
        shown=reading.shown,
    )
    save(ctx.step, watch)
    how = f" con {code(shorten(watch.check.command, 200))}" if watch.check.command else ""
    already = " **Ya se cumple**; te aviso cuando deje de cumplirse." if reading.holds else ""
    return Done(
        f"Listo, te aviso si {watch.check.in_words} en {code(watch.host)}. Reviso cada "
        f"{duration_in_words(watch.every_seconds)}{how}.\n\n"
        f"Lo probé ahora: {reading.shown}.{already} Vigilancia {code(watch.id)}.",
        content="output",
        audit=watch.id,
    )


class Which(Arguments):
    id: str = Field(description="Su código o su número en la lista.")


class Checking(Which):
    obstacle: str = ""
    """Why it can no longer run. Refusing would say so in the watch's own chat, which nobody reads."""


def prepare_check(ctx: Context, args: Checking) -> Prepared[Checking]:
    watch = _find(ctx, args.id)
    try:
        _require_read_only(ctx, check_known(ctx.settings, ctx.step, watch.host), watch.check)
    except Refusal as refusal:
        return Prepared(Checking(id=args.id, obstacle=str(refusal)), "")
    return Prepared(args, f"Revisar si {watch.check.in_words}.", hosts=[watch.host], profile=CONFINED_PROFILE)


def check(ctx: Context, args: Checking) -> Done:
    watch = _find(ctx, args.id)
    before, news = watch.model_copy(), None
    try:
        if args.obstacle:
            raise Unreadable(args.obstacle)
        (result,) = ctx.on_hosts([watch.host], watch.check.work, quiet=True).values()
        if isinstance(result, Ended) and result.status in ("failed", "refused"):
            raise Unreadable(plain(result.reason))
        if not isinstance(result, Ended) and not watch.paused:  # An offline host is the watchdog's news.
            news = _news(watch, _read(ctx, watch.check, result, watch.mark))
    except Unreadable as why:
        watch.unreadable = True
        news = (
            None
            if before.unreadable
            else Reply(text=f"No puedo revisar {watch.check.name} en {code(watch.host)}: {why}")
        )
    if news:
        ctx.step.post(watch.chat, Notice(reply=news.model_copy(update={"route": watch.route})))
    if watch != before:
        ctx.step.put(watch.key, watch)
    return Done("", audit="se cumple" if watch.firing else "no se cumple")


def _news(watch: Watch, reading: Reading) -> Reply | None:
    """Updates the watch. There is news only when its state changes."""
    was_firing, repeats = watch.firing, watch.check.condition == "changes"
    watch.firing, watch.mark, watch.shown, watch.unreadable = (
        reading.holds and not repeats,
        reading.mark,
        reading.shown,
        False,
    )
    where = f"en {code(watch.host)}"
    if reading.holds and not was_firing:
        command = f"/watch investigate {watch.id}"
        event = f"{watch.check.name} cambió" if repeats else watch.check.in_words
        text = f"**Alerta** {where}: {event}. Ahora: {reading.shown}."
        text += f"\n\nPara que lo investigue: `{command}`"
        return Reply(text=text, buttons=[Button(label="Investigar", command=command)])
    if was_firing and not reading.holds:
        return Reply(text=f"**Volvió a la normalidad** {watch.check.name} {where}. Ahora: {reading.shown}.")
    return None


def _own(ctx: Context) -> list[Watch]:
    watches = ctx.step.query(Watch, watches_of(ctx.person.id))
    return sorted((w for w in watches if not ctx.turn.message.group or w.chat == ctx.chat.id), key=lambda w: w.created)


def _find(ctx: Context, reference: str) -> Watch:
    id_ = listing.pick(ctx, KIND, reference)
    if id_ is None and reference.isdecimal():
        id_ = {str(number): watch.id for number, watch in enumerate(_own(ctx), 1)}.get(reference)
    watch = ctx.step.read(Watch, watch_key(ctx.person.id, (id_ or reference or "-").upper()[:20]))
    if watch is None:
        raise Refusal(f"No tienes una vigilancia {code(shorten(reference, 20))}. Las ves con `/watch list`.")
    return watch


def _state(watch: Watch) -> str:
    if watch.paused or watch.unreadable:
        return "en pausa" if watch.paused else "no puedo revisarla"
    return "**en alerta**" if watch.firing else "normal"


def list_watches(ctx: Context, args: Arguments) -> Done:
    if not (watches := _own(ctx)):
        return Done(f"No tienes vigilancias. {_HOW}")
    listing.show(ctx, KIND, [watch.id for watch in watches])
    rows = (
        f"{number}. Si {w.check.in_words} en {code(w.host)}, cada {duration_in_words(w.every_seconds)}: "
        f"{_state(w)} ({code(w.id)})"
        for number, w in enumerate(watches, 1)
    )
    return Done("\n".join(["**Vigilancias**", *rows]))


def delete(ctx: Context, args: Which) -> Done:
    watch = _find(ctx, args.id)
    remove(ctx.step, watch)
    return Done(f"Ya no vigilo si {watch.check.in_words}.")


def mentions(ctx: Context, forgetting: Forgetting) -> Iterator[Mention]:
    for watch in _own(ctx):
        if watch.chat in forgetting.chats and forgetting.matches(f"{watch.check.target} {watch.check.value}"):
            shown = f"Vigilancia {code(watch.id)}: si {watch.check.in_words}"
            yield Mention(shown, f"watch:{watch.id}", partial(remove, ctx.step, watch))


class Pausing(Which):
    paused: bool


def pause(ctx: Context, args: Pausing) -> Done:
    watch = _find(ctx, args.id)
    watch.paused = args.paused
    save(ctx.step, watch)
    if args.paused:
        return Done(f"En pausa: si {watch.check.in_words}. Se retoma con `/watch resume {watch.id}`.")
    return Done(f"Vuelvo a vigilar si {watch.check.in_words}.")


def hear_pause(utterance: Utterance) -> Json | None:
    found = utterance.match(r"(?:(?P<pause>pausa)|reanuda|retoma|reactiva) la vigilancia (?P<id>\d\w*)")
    return None if found is None else {"id": found["id"], "paused": "pause" in found}


def investigate(ctx: Context, args: Which) -> Consult:
    watch = _find(ctx, args.id)
    ctx.turn.shell, ctx.turn.hosts = True, [watch.host]
    return Consult(
        material=f"Alerta en {watch.host}: {watch.check.in_words}.\n"
        + (f"Comando: {watch.check.command}\n" if watch.check.command else "")
        + f"Lectura: {watch.shown}",
        question="Investiga la causa de esa alerta, sin cambiar nada, y dime qué harías.",
        content="output",
    )


ACTIONS: list[Action[Any]] = [
    Action(
        name="watch.add",
        domain="schedule",
        summary="Vigila algo del equipo y te avisa cuando pasa",
        arguments=NewWatch,
        risk=Risk.CHANGE,
        run=add,
        prepare=prepare_add,
        slash=["/watch add <condición:phrase...>"],
        examples=[
            "avisame si el disco pasa del 90%",
            "si nginx se cae, avísame",
            "avísame si cambia el archivo config.yml",
            "avísame cuando la memoria supere el 80%",
            "alertame si se cae postgres",
            "si la carga pasa de 4 avisame",
            "notifícame si el servicio docker se detiene",
            "avísame si la ram sube del 95 por ciento",
            "mándame un mensaje si la cpu pasa del 90%",
            "vigila el archivo config.yml",
            "vigilá el proceso nginx",
        ],
        counterexamples=["avísame si llueve", "avisame a las 5", "avísame si el dólar pasa de 1500", "¿se cayó nginx?"],
        hear=phrases.hear,
        tool="add_watch",
        on_host=True,
        guarded=True,
        schedules=True,
        working="Probando la vigilancia",
    ),
    Action(
        name=CHECK_ACTION,
        domain="system",
        summary="Revisa una vigilancia",
        arguments=Checking,
        risk=Risk.INSPECT,
        run=check,
        prepare=prepare_check,
        on_host=True,
    ),
    Action(
        name="watch.list",
        domain="schedule",
        summary="Lista tus vigilancias",
        arguments=Arguments,
        risk=Risk.READ,
        run=list_watches,
        slash=["/watch list", "/watch"],
        examples=[
            "¿qué estás vigilando?",
            "lista mis vigilancias",
            "mostrame mis vigilancias",
            "¿qué vigilancias tengo?",
        ],
        hear=matching(
            r"que estas (?:vigilando|monitoreando)",
            r"(?:lista|mostrame|muestrame) (?:mis|las) vigilancias",
            r"(?:que|cuales) vigilancias (?:tengo|hay)(?: activas)?",
        ),
        tool="list_watches",
    ),
    Action(
        name="watch.delete",
        domain="schedule",
        summary="Quita una vigilancia",
        arguments=Which,
        risk=Risk.CHANGE,
        run=delete,
        slash=["/watch del <número|código:id>"],
        examples=["elimina la vigilancia 2", "borrá la vigilancia 1", "quita la vigilancia 3"],
        hear=matching(r"(?:elimina|borra|quita|saca) la vigilancia (?P<id>\d\w*)"),
        tool="delete_watch",
        guarded=True,
    ),
    Action(
        name="watch.pause",
        domain="schedule",
        summary="Pausa una vigilancia; resume la retoma",
        arguments=Pausing,
        risk=Risk.SETTING,
        run=pause,
        slash=["/watch pause <número|código:id> {paused=true}", "/watch resume <número|código:id> {paused=false}"],
        examples=["pausa la vigilancia 1", "reanudá la vigilancia 2"],
        hear=hear_pause,
    ),
    Action(
        name="watch.investigate",
        domain="schedule",
        summary="Investiga la causa de una alerta",
        arguments=Which,
        risk=Risk.READ,
        run=investigate,
        slash=["/watch investigate <número|código:id>"],
    ),
]
