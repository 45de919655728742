"""`houdi doctor`: the brain's checks, and those that can be made only on this machine."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress

import httpx

from houdi.actions.finding import Finding, failure, fine, warning
from houdi.base.markdown import code, plain
from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.channels.bridge import Bridge
from houdi.channels.bridge_types import BridgeSettings
from houdi.features.doctor import configuration, machinery
from houdi.features.doctor.examination import examine
from houdi.features.doctor.probe import SECONDS
from houdi.roster.host import all_hosts
from houdi_cli import envfile
from houdi_cli.errors import Problem
from houdi_cli.home import ServerNote, catalog, home_of, load_settings, on_this_machine, open_services
from houdi_cli.hosting import service
from houdi_cli.hosting.credentials import runner_file, runner_settings
from houdi_cli.round_trip import through_the_brain
from houdi_cli.transport import HttpBridge, Transport, connect
from houdi_common.files import is_locked
from houdi_common.ports import Unavailable
from houdi_common.settings import BadSetting, Settings
from houdi_common.text import shorten
from houdi_runner.config import accepted_profiles, state_of, workspace_of
from houdi_runner.documents import tesseract
from houdi_runner.looks import sight
from houdi_runner.machine import check_layout
from houdi_runner.sandbox.client import Sandbox

_RESTORE = "Revisa el disco, o recupera un respaldo con `houdi restore ARCHIVO --replace`."


def diagnose(*, live: bool = False) -> list[Finding]:
    """With `live`, each configured part is also used for real. It reads the `.env` files anew."""
    try:
        settings = load_settings()
        if wrong := configuration.wrong(settings, catalog().settings):
            return [*wrong, *_permissions(settings)]
        return [*_brain(settings, live), *_this_host(settings), *_permissions(settings), *_units()]
    except BadSetting as error:
        return [failure("Ajustes", plain(str(error)), "Corrígelo y repite `houdi doctor`.")]
    except Unavailable as error:
        return [failure("Almacenamiento", plain(str(error)), _RESTORE)]


def _brain(settings: Settings, live: bool) -> list[Finding]:
    if "HOUDI_STACK" in settings.variables:
        return of_stack(settings, live=live)
    if runner_file(settings).exists():
        return _lone_runner(settings)
    note = ServerNote(home_of(settings)).read()
    # With no server, nothing reads the runner's heartbeats, and `_server` says all that there is to say.
    checks = [
        check
        for check in catalog().all(lambda feature: feature.doctor)
        if check is not machinery.runners or (note and note["backend"] == "local")
    ]
    brain = open_services(on_this_machine(settings))
    found = [_server(note), *examine(brain, checks, envfile.written_variables(settings), live=live)]
    return found + (_round_trip(settings, brain, found) if live else [])


def _round_trip(settings: Settings, brain: Services, found: list[Finding]) -> list[Finding]:
    """A runner that is already known to be failing is not waited for."""
    failing = {finding.topic for finding in found if finding.level == "failure"}
    hosts = all_hosts(brain.settings, Transaction(brain.store))
    runners = [host.name for host in hosts if f"Runner {host.name}" not in failing]
    on_aws = "HOUDI_STACK" in settings.variables
    with ExitStack() as stack:
        if on_aws and not brain.settings(BridgeSettings).houdi_local_api_enabled:
            transport: Transport = Bridge(brain, lambda file: brain.blobs.url(file.blob, seconds=60) or "")
        elif on_aws:
            reach = brain.settings(BridgeSettings)
            transport = HttpBridge(reach.houdi_bridge_url or "", reach.houdi_local_api_token or "missing")
        else:
            transport = stack.enter_context(connect(settings, "auto"))
        return list(through_the_brain(transport, runners, on_aws=on_aws))


def _server(note: dict[str, str] | None) -> Finding:
    if note:
        return _health("Servidor", note["url"], "Reinícialo, y mira su registro.")
    fix = "Inícialo con `houdi up`, o déjalo fijo con `houdi service install`."
    return warning("Servidor", "`houdi up` no está en marcha: no recibo mensajes ni envío recordatorios.", fix)


def _health(topic: str, url: str, fix: str) -> Finding:
    with suppress(httpx.HTTPError):
        if httpx.get(f"{url}/health", timeout=3 * SECONDS, trust_env=url.startswith("https:")).status_code == 200:
            return fine(topic, f"responde en {code(url)}.")
    return failure(topic, f"no responde en {code(url)}.", fix)


def of_stack(settings: Settings, *, live: bool) -> list[Finding]:
    """The settings that count are those in SSM."""
    from houdi_cli.deploy import parameters
    from houdi_cli.deploy.account import Account, explaining

    name, deploy = settings.variables["HOUDI_STACK"], "Ejecuta `houdi deploy`."
    try:
        with explaining():
            account = Account(settings)
            stack = account.stack(name)
            if stack is None or "Url" not in stack.outputs:
                return [failure("Stack", f"{code(name)} no existe en {account.region}.", deploy)]
            brain, planned = account.brain(stack), parameters.plan(settings, account.parameters(name))
    except Problem as problem:
        return [failure("AWS", plain(str(problem)), "Revisa tus credenciales y la región.")]
    found = [_health("Stack", stack.outputs["Url"], "Mira los registros de la función Webhook en CloudWatch.")]
    if differing := planned.changed + planned.stale:
        text = f"{', '.join(map(code, differing))}: aquí y en SSM no coinciden."
        found.append(warning("Ajustes sin desplegar", text, "Ejecuta `houdi deploy --settings-only --prune`."))
    if stack.parameters.get("AlarmEmail") == "none":
        found.append(warning("Alarmas", "nadie las recibe.", "Ejecuta `houdi deploy --alarm-email CORREO`."))
    brain.settings = brain.settings.replace(HOUDI_BRIDGE_URL=stack.outputs["Url"])
    found += examine(brain, written=envfile.written_variables(settings), live=live)
    return found + (_round_trip(settings, brain, found) if live else [])


def _lone_runner(settings: Settings) -> list[Finding]:
    """A host that has only a runner's credentials can try only those."""
    from houdi_common.jobs import epoch_blob

    own = runner_settings(settings)
    services = open_services(own)
    try:
        services.blobs.get(epoch_blob(state_of(own).name))
    except Unavailable as error:
        fix = "Renuévalas con `houdi deploy --rotate-runner` y copia aquí `runner.env`."
        return [failure("Credenciales del runner", code(shorten(own.mask(str(error)), 200)), fix)]
    if is_locked(state_of(own) / "lock"):
        return [fine("Runner", "está en marcha, y AWS acepta sus credenciales.")]
    return [failure("Runner", "no está en marcha.", "Instálalo con `houdi runner install` o `houdi service install`.")]


def _this_host(settings: Settings) -> Iterator[Finding]:
    own = runner_settings(settings)
    try:
        check_layout(own)
        profiles = accepted_profiles(own)
    except BadSetting as error:
        yield failure("Este equipo", plain(str(error)), "El runner no arranca hasta que lo corrijas.")
        return
    if not os.access(workspace := workspace_of(own), os.W_OK | os.X_OK):
        yield failure("Workspace", f"no puedo escribir en {code(str(workspace))}.", "Corrige su dueño o sus permisos.")
    else:
        yield fine("Workspace", f"{code(str(workspace))}; perfiles: {', '.join(map(code, profiles))}.")
    if not is_locked(state_of(own) / "lock"):  # A running runner has said so in its heartbeat.
        with closing(Sandbox()) as sandbox:
            unconfined = sandbox.why_unconfined()
            yield machinery.confinement("Confinamiento", unconfined)
            if any(profile.looks for profile in profiles.values()):
                yield from machinery.sight("Vista", sight.describe(own, sight.choose_view(own, sandbox, unconfined)[1]))
        yield machinery.ocr("OCR", tesseract.installed() is not None)
    if os.geteuid() == 0:
        yield warning("Usuario", "como root, un plan aprobado de `admin` puede todo.", "Usa un usuario propio.")


def _permissions(settings: Settings) -> Iterator[Finding]:
    for path in (*envfile.env_files(settings), runner_file(settings)):
        if path.is_file() and path.stat().st_mode & 0o077:
            text = f"otros usuarios pueden leer las claves de {code(str(path))}."
            yield warning("Permisos", text, "Ciérralo con `chmod 600`.")


def _units() -> Iterator[Finding]:
    """What must hold for Houdi to come back after a reboot."""
    for unit in service.installed():
        topic = f"Servicio {unit.name}"
        if not unit.answers_yes("is-active"):
            yield failure(topic, "no está en marcha.", f"Mira `{unit.logs_command}` y repite `houdi service install`.")
        elif not unit.answers_yes("is-enabled"):
            yield failure(topic, "no volverá tras un reinicio.", "Repite `houdi service install`.")
        elif unit.scope == "user" and not service.lingers():
            yield warning(
                topic, "tras un reinicio, espera a que inicies sesión.", "`sudo loginctl enable-linger $USER`"
            )
        else:
            yield fine(topic, "está en marcha, y volverá tras un reinicio.")
