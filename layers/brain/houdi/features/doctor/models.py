"""The models' keys, and models that no longer exist."""

from collections.abc import Iterator
from datetime import UTC, datetime

from houdi.actions.catalog import catalog_of
from houdi.actions.finding import Finding, failure, fine, warning
from houdi.base.markdown import code
from houdi.base.services import Services
from houdi.features.doctor.probe import Probed, probe, unverified
from houdi.models.errors import WORKSPACE_ADVICE, WORKSPACE_HEADER
from houdi.models.providers import ANTHROPIC, OPENAI, PROVIDERS, Provider, default_model, provider_of
from houdi_common.sections import variables_of
from houdi_common.settings import Settings

_LONG_AGO = "2026-12-01"
_SHUT_DOWN = {
    "gpt-4o-mini": "2027-01-14",
    **dict.fromkeys(("whisper-1", "gpt-4o-transcribe", "gpt-4o-mini-transcribe"), "2027-02-26"),
    **dict.fromkeys(("gpt-5", "gpt-5-mini", "gpt-5-nano", "claude-3-5-sonnet-latest", "claude-sonnet-4-5"), _LONG_AGO),
    **dict.fromkeys(("gemini-2.0-flash", "gemini-2.5-flash", "gemini-2.5-pro"), _LONG_AGO),
}
"""As the providers had announced by December 2026. Later ones show up as missing from the provider's own list."""


def is_retired(model: str, now: float) -> bool:
    return _SHUT_DOWN.get(model, "9") <= f"{datetime.fromtimestamp(now, UTC):%Y-%m-%d}"


def check_key(settings: Settings, provider: Provider) -> Finding:
    """Listing models costs nothing."""
    answer, model = _list_models(settings, provider), provider.default_model(settings)
    if WORKSPACE_HEADER in str(answer.body):
        return failure(provider.title, "necesita saber en qué workspace usar la clave.", WORKSPACE_ADVICE)
    if answer.status in (401, 403) or (answer.status == 400 and "API key" in str(answer.body)):
        return failure(provider.title, "rechazó la clave.", f"Pon una vigente en `{provider.key_variable}`.")
    if answer.status != 200:
        return unverified(provider.title, answer.status)
    listed = answer.body.get("data") or answer.body.get("models")
    names = [str(entry.get("id") or entry.get("name")) for entry in listed or [] if isinstance(entry, dict)]
    if names and not any(model.removesuffix("-latest") in name for name in names):
        fix = f"Elige otro en `{provider.name.upper()}_MODEL`, como {code(names[0].removeprefix('models/'))}."
        return warning(provider.title, f"responde, pero no ofrece el modelo {code(model)}.", fix)
    return fine(provider.title, f"responde; uso {code(model)}.")


def _list_models(settings: Settings, provider: Provider) -> Probed:
    key = settings.variables.get(provider.key_variable, "none")
    base = settings.variables.get(provider.url_variable, "").rstrip("/")
    if provider is OPENAI:
        return probe("GET", f"{base or 'https://api.openai.com/v1'}/models", headers={"Authorization": f"Bearer {key}"})
    if provider is ANTHROPIC:
        headers = {"x-api-key": key, "anthropic-version": "2023-06-01"}
        if workspace := settings.variables.get("ANTHROPIC_WORKSPACE_ID"):
            headers[WORKSPACE_HEADER] = workspace
        return probe("GET", f"{base or 'https://api.anthropic.com'}/v1/models?limit=1000", headers=headers)
    url = f"{base or 'https://generativelanguage.googleapis.com'}/v1beta/models?pageSize=1000"
    return probe("GET", url, headers={"x-goog-api-key": key})


def keys(services: Services) -> Iterator[Finding]:
    settings = services.settings
    model = default_model(settings)
    provider = provider_of(settings, model) if model else None
    if provider is None:
        yield warning(
            "Modelo",
            "no hay ninguno; solo atiendo comandos y pedidos simples.",
            "Agrega una clave con `houdi onboard`.",
        )
    elif not provider.is_configured(settings):
        yield failure(provider.title, "es el elegido, y no tiene clave.", f"Pon `{provider.key_variable}` en `.env`.")
    yield from (check_key(settings, provider) for provider in PROVIDERS if provider.is_configured(settings))


def retired(services: Services) -> Iterator[Finding]:
    settings = services.settings
    for name, field in variables_of(catalog_of(services).settings).items():
        model = settings.variables.get(name, "")
        if not name.endswith("_MODEL") or model not in _SHUT_DOWN:
            continue
        fix = f"Quita esa línea de `.env`, y usaré {code(field.default)}." if field.default else "Elige otro."
        if not is_retired(model, services.clock()):
            day = "/".join(_SHUT_DOWN[model].split("-")[::-1])
            yield warning("Modelo por retirarse", f"{code(model)}, de {code(name)}, deja de existir el {day}.", fix)
        else:
            provider = provider_of(settings, model)
            level = failure if provider and provider.key_variable in settings.variables else warning
            yield level("Modelo retirado", f"{code(model)}, de {code(name)}, ya no existe.", fix)
