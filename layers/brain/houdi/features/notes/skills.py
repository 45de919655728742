"""Teaching Houdi rules, and letting the model read an installed skill."""

import re
from typing import Any

from pydantic import Field

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import block, code, plain
from houdi.chats.risk import Risk
from houdi.features.notes import phrases
from houdi.memory import rules, skills
from houdi.memory.access import check_may_change, shelf_in, unless_no_remember
from houdi_common.limits import core as core_limits
from houdi_common.text import fold, shorten

_LAST = ("last", "ultima", "ultimo")
_MISTYPED_COMMAND = re.compile(
    r"(?:help|ayuda|\?|ls|listar?|ver|show|status|remove|borrar?|eliminar?|quitar?|sacar?|edit|editar|clear|reset"
    r"|start|apply|cancel)(?: (?:#?\d+|last|ultim[ao]|all|tod[oa]s?))?"
)
_PART_CHARS = core_limits.RESULT_CHARS - 2_000
_NO_DRAFT = "No hay un borrador de habilidad abierto. Empieza uno con `/selfskill draft start`."


class Rule(Arguments):
    text: str = Field(description="La regla, en una frase")


def prepare_rule(ctx: Context, args: Rule) -> Prepared[Rule]:
    check_may_change(ctx)
    if _MISTYPED_COMMAND.fullmatch(fold(args.text.strip())):
        raise Refusal(
            "Eso no parece una regla. Se enseña con `/selfskill REGLA`, se listan con `/selfskill list`, se quitan "
            "con `/selfskill del N`, y se dictan por partes con `/selfskill draft start`."
        )
    return Prepared(args, f"Agregar esta habilidad:\n\n{block(rules.checked(args.text))}", "Agregar una habilidad")


def add(ctx: Context, args: Rule) -> Done:
    number = rules.add(ctx.step, shelf_in(ctx).owner, ctx.settings.mask(args.text))
    return Done(f"Guardé la habilidad {number}: {plain(rules.checked(args.text))}")


def show(ctx: Context, args: Arguments) -> Done:
    taught, installed = _rules(ctx).texts, skills.catalog(ctx.step)
    listing.show(ctx, phrases.RULE_LIST, [str(number) for number in range(1, len(taught) + 1)])
    numbered = "\n".join(f"{number}. {plain(text)}" for number, text in enumerate(taught, 1))
    parts = [
        f"Habilidades:\n\n{numbered}\n\nPara quitar una: `/selfskill del N`."
        if taught
        else "Todavía no me enseñaste ninguna habilidad. Prueba con `/selfskill responde siempre con pasos numerados`."
    ]
    if installed:
        parts.append("Instaladas:\n" + "\n".join(f"- {code(name)}: {plain(text)}" for name, text in installed.items()))
    return Done("\n\n".join(parts))


class Which(Arguments):
    which: str = Field(description="Su número, `last`, o su texto exacto")


def prepare_removal(ctx: Context, args: Which) -> Prepared[Which]:
    check_may_change(ctx)
    taught, which = _rules(ctx).texts, fold(args.which.strip()).removeprefix("#")
    if not taught:
        raise Refusal("No hay habilidades que eliminar.")
    named = {fold(text): text for text in taught} | dict.fromkeys(_LAST, taught[-1])
    named |= {str(number): text for number, text in enumerate(taught, 1)}
    if which not in named:
        raise Refusal(f"No hay una habilidad {code(shorten(args.which, 40))}: van de la 1 a la {len(taught)}.")
    return Prepared(
        Which(which=named[which]), f"Eliminar esta habilidad:\n\n{block(named[which])}", "Eliminar una habilidad"
    )


def remove(ctx: Context, args: Which) -> Done:
    taught = _rules(ctx)
    if args.which not in taught.texts:
        raise Refusal("Esa habilidad ya no está.")
    taught.texts.remove(args.which)
    _save(ctx, taught)
    return Done(f"Eliminé la habilidad: {plain(args.which)}")


class Opening(Arguments):
    text: str = ""


def start_draft(ctx: Context, args: Opening) -> Done:
    taught = _rules(ctx)
    if taught.drafts.get(ctx.chat.id):
        raise Refusal("Ya hay un borrador con texto. Guárdalo con `/selfskill draft apply` o descártalo con `cancel`.")
    taught.drafts[ctx.chat.id] = [rules.checked(ctx.settings.mask(args.text))] if args.text.strip() else []
    _save(ctx, taught)
    listing.focus_on(ctx, phrases.DRAFT, ctx.chat.id)
    return Done("Abrí un borrador. Dicta cada parte con «agrega: …» y termina con «listo, crea la habilidad».")


def extend_draft(ctx: Context, args: Rule) -> Done:
    taught, lines = _draft(ctx)
    lines.append(rules.checked(ctx.settings.mask(args.text)))
    rules.checked(_joined(lines))
    _save(ctx, taught)
    listing.focus_on(ctx, phrases.DRAFT, ctx.chat.id)
    return Done(f"Agregué la parte {len(lines)} al borrador.")


def show_draft(ctx: Context, args: Arguments) -> Done:
    _, lines = _draft(ctx)
    listed = "\n".join(f"{number}. {plain(line)}" for number, line in enumerate(lines, 1))
    return Done(f"Borrador:\n\n{listed}" if lines else "El borrador está vacío. Dicta una parte con «agrega: …».")


def apply_draft(ctx: Context, args: Arguments) -> Done:
    _, lines = _draft(ctx)
    if not lines:
        raise Refusal("El borrador está vacío. Dicta una parte con «agrega: …».")
    cancel_draft(ctx, args)
    return add(ctx, Rule(text=_joined(lines)))


def cancel_draft(ctx: Context, args: Arguments) -> Done:
    taught, _ = _draft(ctx)
    del taught.drafts[ctx.chat.id]
    _save(ctx, taught)
    return Done("Descarté el borrador.")


class Reading(Arguments):
    name: str
    file: str = Field(skills.MAIN_FILE, description="Otro archivo de la habilidad")
    part: int = Field(1, ge=1)


def load(ctx: Context, args: Reading) -> Done:
    known = skills.catalog(ctx.step)
    skill = ctx.step.read(skills.Skill, skills.skill_key(args.name)) if args.name in known else None
    if skill is None:
        raise Refusal(f"No existe esa habilidad. Hay: {', '.join(known)}.")
    text = skill.files.get(args.file.removeprefix("./"))
    if text is None:
        raise Refusal(f"La habilidad no tiene ese archivo. Tiene: {', '.join(skill.files)}.")
    end = args.part * _PART_CHARS
    more = f"\n\n[Sigue con part={args.part + 1}.]" if end < len(text) else ""
    others = ", ".join(path for path in skill.files if path != skills.MAIN_FILE)
    listed = f"\n\n[Otros archivos: {shorten(others, 1_500)}]" if others and args.file == skills.MAIN_FILE else ""
    return Done(text[end - _PART_CHARS : end] + more + listed or "No hay más.")


def _any_installed(ctx: Context) -> str | None:
    return None if skills.catalog(ctx.step) else "No hay habilidades instaladas."


def _rules(ctx: Context) -> rules.Rules:
    return rules.read(ctx.step, shelf_in(ctx).owner)


def _save(ctx: Context, taught: rules.Rules) -> None:
    check_may_change(ctx)
    ctx.step.put(rules.rules_key(shelf_in(ctx).owner), taught)


def _draft(ctx: Context) -> tuple[rules.Rules, list[str]]:
    taught = _rules(ctx)
    if ctx.chat.id not in taught.drafts:
        raise Refusal(_NO_DRAFT)
    return taught, taught.drafts[ctx.chat.id]


def _joined(lines: list[str]) -> str:
    return " ".join(line if line[-1] in ".;:,!?" else f"{line};" for line in lines).removesuffix(";")


ACTIONS: list[Action[Any]] = [
    Action(
        name="skill.add",
        domain="skills",
        summary="Aprende una regla que seguirá siempre",
        arguments=Rule,
        risk=Risk.SETTING,
        run=add,
        prepare=prepare_rule,
        slash=["/selfskill <instrucción:text...>", "/selfskill add <instrucción:text...>"],
        examples=[
            "agrega la habilidad de contestar con viñetas",
            "sumá la habilidad de avisar antes de borrar archivos",
            "crea la habilidad de citar la fuente de cada dato",
            "crear skill para dar los montos en pesos chilenos",
            "nueva habilidad: cuando diga «parte», dame el estado del disco",
            "añade una habilidad para tratarme de usted",
            "aprende esta regla: nada de emojis",
            "agregá una skill que resuma en tres líneas",
            "de ahora en adelante responde siempre en voseo",
            "siempre que te pida un informe hazlo en una tabla",
        ],
        counterexamples=["¿cómo mejoro mi habilidad de negociar?", "quiero crear una skill en varios mensajes"],
        hear=phrases.rule,
        tool="add_rule",
        needs=unless_no_remember,
        guarded=True,
        private=True,
        in_view=True,
    ),
    Action(
        name="skill.list",
        domain="skills",
        summary="Lista las habilidades",
        arguments=Arguments,
        risk=Risk.READ,
        run=show,
        slash=["/selfskill list", "/selfskill"],
        examples=[
            "lista tus habilidades",
            "mostrame las habilidades",
            "muéstrame tus skills",
            "¿qué habilidades tenés?",
            "¿qué reglas te enseñé?",
            "¿cuáles son tus habilidades?",
            "ver habilidades guardadas",
            "¿qué habilidades aprendiste?",
        ],
        counterexamples=["¿qué habilidades necesita un programador?", "lista las habilidades blandas más pedidas"],
        hear=phrases.rule_list,
        tool="list_rules",
        private=True,
        in_view=True,
    ),
    Action(
        name="skill.delete",
        domain="skills",
        summary="Elimina una habilidad",
        arguments=Which,
        risk=Risk.SETTING,
        run=remove,
        prepare=prepare_removal,
        slash=[f"/selfskill {verb} <número o last:which>" for verb in ("del", "delete", "rm")],
        examples=[
            "elimina la habilidad 3",
            "borrá la habilidad 1",
            "quita la última habilidad",
            "sacá la skill 4",
            "borra la habilidad número 2",
            "olvida la habilidad 5",
            "olvidate de la regla 3",
            "eliminar la última skill",
            "elimina la habilidad de los emojis",
        ],
        counterexamples=["elimina la tarea 2", "borra el archivo habilidades.txt"],
        hear=phrases.rule_removal,
        tool="delete_rule",
        guarded=True,
        private=True,
    ),
    Action(
        name="skill.draft.start",
        domain="skills",
        summary="Empieza una habilidad para dictarla en varios mensajes",
        arguments=Opening,
        risk=Risk.SETTING,
        run=start_draft,
        slash=["/selfskill draft start [texto:text...]"],
        examples=[
            "quiero crear una skill en varios mensajes",
            "vamos a crear una habilidad por partes",
            "crea una habilidad paso a paso",
            "empezá un borrador de habilidad",
        ],
        hear=phrases.draft_start,
        private=True,
    ),
    Action(
        name="skill.draft.add",
        domain="skills",
        summary="Agrega una parte al borrador",
        arguments=Rule,
        risk=Risk.SETTING,
        run=extend_draft,
        slash=["/selfskill draft add <texto:text...>"],
        examples=[
            "agrega: usa listas cortas",
            "agregá: primero lo urgente",
            "añade al borrador de la skill: sin jerga",
        ],
        hear=phrases.draft_line,
        private=True,
    ),
    Action(
        name="skill.draft.show",
        domain="skills",
        summary="Muestra el borrador",
        arguments=Arguments,
        risk=Risk.READ,
        run=show_draft,
        slash=["/selfskill draft show", "/selfskill draft"],
        examples=["mostrame el borrador de la habilidad", "¿cómo va el borrador de la skill?"],
        hear=phrases.draft_show,
        private=True,
    ),
    Action(
        name="skill.draft.apply",
        domain="skills",
        summary="Convierte el borrador en una habilidad",
        arguments=Arguments,
        risk=Risk.SETTING,
        run=apply_draft,
        slash=["/selfskill draft apply"],
        examples=["listo, crea la habilidad", "guardá la habilidad", "aplica el borrador de la habilidad"],
        hear=phrases.draft_apply,
        private=True,
    ),
    Action(
        name="skill.draft.cancel",
        domain="skills",
        summary="Descarta el borrador",
        arguments=Arguments,
        risk=Risk.SETTING,
        run=cancel_draft,
        slash=["/selfskill draft cancel"],
        examples=["cancela la habilidad", "descartá el borrador de la habilidad"],
        hear=phrases.draft_cancel,
        private=True,
    ),
    Action(
        name="skill.load",
        domain="skills",
        summary="Lee las instrucciones de una habilidad instalada",
        arguments=Reading,
        risk=Risk.READ,
        run=load,
        tool="load_skill",
        needs=_any_installed,
        working="Leyendo una habilidad",
    ),
]
