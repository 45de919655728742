"""What the model is told about where its commands run."""

from houdi.actions.context import Context
from houdi.roster.host import host_names
from houdi.roster.people import Role
from houdi_common.profiles import Profile
from houdi_common.text import shorten

_METHOD = (
    "Cada comando es un script de bash. Con writes=false solo mira, sin aprobación: lee todo salvo secretos y admite "
    "systemctl, journalctl, docker, ss, lsof, curl y nginx -t; escribe solo en $TMPDIR. Para hallar una causa: "
    "reproduce el síntoma; mira estado y logs desde que empezó; sigue la cadena (puerto, proceso, config, disco, "
    "memoria, permisos); cita la línea que la prueba; y solo entonces repara, con apply_change y un check."
)


def describe_host(ctx: Context) -> list[str]:
    if (profile := _profile(ctx)) is None:
        return []
    state = "" if ctx.host.is_online(ctx.settings, ctx.now) else " (desconectado)"
    lines = [f"Equipo: {ctx.host.name}{state}. Perfil: {profile.name}, {_reach(ctx, profile)}."]
    if len(known := host_names(ctx.settings, ctx.step)) > 1:
        lines.append(f"Equipos: {', '.join(known)}. Este pedido corre en: {', '.join(ctx.host_names)}.")
    if ctx.host.sight and not profile.workspace_only:
        lines.append(f"Sistema: {shorten(' '.join(ctx.host.sight.facts.split()), 400)}.")
    return lines


def describe_commands(ctx: Context) -> list[str]:
    if (profile := _profile(ctx)) is None:
        return []
    if profile.looks:
        return [_METHOD]
    programs = "cualquiera" if "*" in profile.programs else " ".join(profile.programs)
    return [
        f"Programas: {programs}. Sin shell: valen comillas, | && || ; < > >> 2>&1, cd y comodines; no $ ni bucles.",
    ]


def _profile(ctx: Context) -> Profile | None:
    runs_commands = ctx.person.role >= Role.MEMBER and (ctx.chat.shell_mode or ctx.turn.shell)
    return ctx.host.profiles(ctx.services).get(ctx.profile_name) if runs_commands else None


def _reach(ctx: Context, profile: Profile) -> str:
    if profile.workspace_only:
        return "confinado al workspace, que es la carpeta actual, y sin red"
    if not profile.looks:
        return "sin confinar"
    if ctx.host.observes:
        return "que aquí solo mira: no se puede cambiar nada"
    return "sin confinar aquí: todo pide aprobación" if ctx.host.blind else "todo el equipo"
