"""What the model is told about where its commands run."""

from houdi.actions.context import Context
from houdi.roster.host import host_names
from houdi.roster.people import Role


def describe_host(ctx: Context) -> list[str]:
    lines = []
    profile = ctx.host.profiles(ctx.services).get(ctx.profile_name)
    if profile and ctx.person.role >= Role.MEMBER and (ctx.chat.shell_mode or ctx.turn.shell):
        state = "" if ctx.host.is_online(ctx.settings, ctx.now) else " (desconectado)"
        reach = (
            "confinado al workspace, que es la carpeta actual, y sin red" if profile.workspace_only else "sin confinar"
        )
        lines.append(f"Equipo: {ctx.host.name}{state}. Perfil: {profile.name}, {reach}.")
        if len(known := host_names(ctx.settings, ctx.step)) > 1:
            lines.append(f"Equipos: {', '.join(known)}. Este pedido corre en: {', '.join(ctx.host_names)}.")
        lines.append("Programas: " + ("cualquiera." if "*" in profile.programs else " ".join(profile.programs)))
    return lines
