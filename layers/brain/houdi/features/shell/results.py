"""What the person and the model are told of a plan that ran, and reading on in a long output."""

import re

from pydantic import Field

from houdi.actions.action import Arguments, Done
from houdi.actions.context import Context
from houdi.actions.output import whole_output
from houdi.base.errors import Refusal
from houdi.base.ids import digest
from houdi.base.markdown import block, code, command_lines, plain
from houdi.chats.events import File
from houdi.features.shell import denials
from houdi_common.limits import host as limits
from houdi_common.ports import TEMPORARY
from houdi_common.text import duration_in_words, fold, shorten, size_in_words
from houdi_common.work.commands import CommandOutput, Cutoff, PlanResult, asked_for

_CUTOFFS: dict[Cutoff, str] = {
    "time": "Lo detuve porque superó su límite de tiempo ({time}).",
    "output": f"Lo detuve porque su salida superó el límite de {size_in_words(limits.OUTPUT_BYTES)}.",
    "processes": f"Lo detuve porque superó el límite de {limits.CONFINED_PROCESSES} procesos.",
    "memory": f"Lo detuve porque superó el límite de memoria ({size_in_words(limits.CONFINED_MEMORY_BYTES)}).",
    "scratch": f"Lo detuve porque llenó su carpeta temporal ({size_in_words(limits.SCRATCH_BYTES)}).",
    "stopped": "Lo detuve a pedido.",
}
_LINE_CHARS = 1_000


def plan_done(ctx: Context, commands: list[str], result: PlanResult) -> Done:
    cutoff = _CUTOFFS[result.cutoff].format(time=duration_in_words(result.seconds)) if result.cutoff else ""
    skipped = [f"No se ejecutó {code(command)}." for command in commands[len(result.commands) :]]
    lost = f"No se podrá deshacer: {plain(result.not_copied)}." * bool(result.not_copied)
    ending = " ".join(filter(None, [cutoff, *skipped, lost, result.news and plain(result.news)]))
    codes = ", ".join("interrumpido" if out.exit_code is None else str(out.exit_code) for out in result.commands)
    receipt = f"Ejecutado. Código{'s' if len(result.commands) > 1 else ''} de salida: {codes}. {ending}".strip()
    denied = result.denials if ctx.profile.looks else asked_for(result.denials, commands)
    offer, buttons = denials.offer_sysadmin(ctx) if denied else ("", [])
    if ctx.profile.looks and ctx.host.observes and denials.approval_would_help(denied):
        offer = "Este equipo solo deja mirar: su runner tiene `HOUDI_SECURITY_PROFILE=observe`."
    refused = " ".join(filter(None, [denials.in_words(denied), offer]))
    return Done(
        "\n\n".join(filter(None, [*map(_for_person, result.commands), ending, refused])),
        for_model="\n\n".join(
            filter(None, [*(_for_model(ctx, out) for out in result.commands), ending, refused, _hint(ctx, result)])
        ),
        receipt="\n\n".join(filter(None, [receipt if ctx.call.approved or cutoff else "", refused])),
        files=[] if ctx.call.asked_by == "model" else [_as_file(ctx, out) for out in result.commands if out.blob],
        buttons=buttons,
        content="output",
        brief=("" if result.worked else f"código {codes}: ")
        + ("(se le negó algo) " if denied else "")
        + (" ".join(o.output for o in result.commands).strip() or "hecho, sin salida"),
        audit=f"código {codes}" + (f" ({result.cutoff})" if result.cutoff else ""),
    )


def _hint(ctx: Context, result: PlanResult) -> str:
    if ctx.profile.looks:
        helps = denials.approval_would_help(result.denials) and not ctx.host.observes
        return "Era solo mirar. Si hace falta, usa apply_change o writes=true, que piden aprobación." * helps
    complains = any(out.exit_code and "denied" in out.output.lower() for out in result.commands)
    if result.read_only and (complains or any(denial.kind == "write" for denial in result.denials)):
        return "Corrió con el workspace en solo lectura. Para escribir en él, usa writes=true; fuera no hay acceso."
    return ""


def _as_file(ctx: Context, out: CommandOutput) -> File:
    return File(name="salida.txt", blob=_kept_at(ctx, _keep(ctx, out)))


def _keep(ctx: Context, out: CommandOutput) -> str:
    id_ = digest(ctx.host.name, out.blob)[:8]
    ctx.services.blobs.put(_kept_at(ctx, id_), whole_output(ctx, ctx.host.name, out.blob, out.output).encode())
    return id_


def _kept_at(ctx: Context, id_: str) -> str:
    """An id means something only to whoever ran the plan."""
    return f"{TEMPORARY}output/{digest(ctx.person.id, id_)}"


def printed_by(result: PlanResult) -> str:
    return "\n\n".join(map(_for_person, result.commands))


def _for_person(out: CommandOutput) -> str:
    status = "" if out.exit_code is None else f"Código de salida: {out.exit_code}."
    shown = block(f"{command_lines([out.command])}\n{out.output}")
    return f"{shown}\n\n{'' if out.output.strip() else 'Sin salida. '}{status}".strip()


def _for_model(ctx: Context, out: CommandOutput) -> str:
    status = "interrumpido" if out.exit_code is None else f"código de salida {out.exit_code}"
    more = ""
    if out.blob and ctx.call.asked_by == "model":
        more = f'\n(Falta el medio de la salida. Usa read_output: id="{_keep(ctx, out)}", y search o from_line.)'
    return f"$ {out.command}\n{out.output.rstrip() or '(sin salida)'}\n[{status}]{more}"


class Reading(Arguments):
    id: str
    search: str = Field("", max_length=200, description="Solo las líneas con este texto; alternativas con |.")
    from_line: int = Field(1, ge=1)


def read_output(ctx: Context, args: Reading) -> Done:
    kept = ctx.services.blobs.get(_kept_at(ctx, args.id))
    if kept is None:
        raise Refusal("Esa salida ya no está guardada. Repite el comando, con un filtro.")
    lines = kept.decode(errors="replace").removesuffix("\n").split("\n")
    wanted = re.compile("|".join(re.escape(fold(part)) for part in args.search.split("|") if part))
    shown, room = [], limits.INLINE_OUTPUT_CHARS
    for number, line in enumerate(lines[args.from_line - 1 :], args.from_line):
        if args.search and not wanted.search(line.lower() if line.isascii() else fold(line)):
            continue
        if room <= 0:
            shown.append(f"(Hay más: sigue con from_line={number}.)")
            break
        shown.append(f"{number}: {shorten(line, _LINE_CHARS)}")
        room -= len(shown[-1])
    return Done(
        "\n".join([f"La salida tiene {len(lines)} líneas.", *(shown or ["Ninguna coincide."])]), content="output"
    )
