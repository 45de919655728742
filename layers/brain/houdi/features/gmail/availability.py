"""Whether a chat can use Gmail. Every model round asks, so this imports none of the rest."""

from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi.features.gmail.settings import GmailSettings


def unavailable(ctx: Context) -> str | None:
    settings = ctx.settings(GmailSettings)
    if not settings.enable_gmail_account:
        how = "ejecuta `houdi gmail login`" if settings.missing else "pon `ENABLE_GMAIL_ACCOUNT=true`"
        return f"Gmail está desactivado. Para activarlo, {how} y reinicia Houdi."
    if settings.missing:
        return f"A Gmail le falta {', '.join(map(code, settings.missing))}. Ejecuta `houdi gmail login`."
    try:
        allowed = ctx.profile.allows_gmail
    except Refusal as refusal:
        return str(refusal)
    if not allowed:
        return f"El perfil {code(ctx.profile_name)} no permite usar Gmail: le falta `gmail-api` en `allowCommands`."
    return None
