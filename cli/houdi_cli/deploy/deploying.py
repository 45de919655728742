"""`houdi deploy`. Each step looks at what is there before it acts, so running it again resumes it."""

import platform
import re
import shlex
from dataclasses import dataclass, replace

from houdi.actions.finding import report
from houdi.base.ids import digest
from houdi_cli import diagnosis, envfile
from houdi_cli.deploy import images, parameters, preflight, sam, webhook
from houdi_cli.deploy.account import Account, Stack, explaining, parameter_path, stack_name
from houdi_cli.errors import Problem
from houdi_cli.home import check_settings, home_of, warn_of_typos
from houdi_cli.hosting import engine, source
from houdi_cli.hosting.credentials import runner_file, write_runner_file
from houdi_cli.progress import counted, tell, unmarked
from houdi_common.files import try_lock, write_atomically
from houdi_common.settings import BadSetting, InstallSettings, Settings, read_env_file

_STEPS = 7
_IN_THE_BUILD = ("Architecture", "RunnerName", "SnapStart")
_NEVER_CREATED = ("ROLLBACK_COMPLETE", "ROLLBACK_FAILED", "DELETE_FAILED")


@dataclass(frozen=True)
class Options:
    stack: str | None = None
    region: str | None = None
    alarm_email: str | None = None
    snapstart: bool | None = None
    settings_only: bool = False
    prune: bool = False
    rotate_runner: bool = False
    dry_run: bool = False
    account_check: bool = True
    live: bool = True
    concurrency: str | None = None
    """Found by checking the account."""


def deploy(settings: Settings, options: Options) -> None:
    name = stack_name(settings, options.stack)
    if options.alarm_email and not re.fullmatch(r"none|[\w.+-]+@[\w.-]+", options.alarm_email, re.ASCII):
        raise Problem("--alarm-email lleva una dirección de correo, o none para no recibir alarmas.")
    warn_of_typos(settings)
    check_settings(settings)
    _step(1, "Comprobando los requisitos y la cuenta")
    missing, verdict = [] if options.settings_only else _missing_tools(), preflight.Verdict()
    try:
        with explaining():
            account = Account(settings, options.region)
            if options.account_check and not options.settings_only:
                stack = _usable_stack(account, name)
                verdict = preflight.examine(account, name, creating=not stack or stack.status == "ROLLBACK_COMPLETE")
    except (Problem, BadSetting) as problem:
        account, missing = None, [*missing, str(problem)]
    missing += verdict.obstacles
    for warning in verdict.warnings:
        tell(f"Atención: {warning}")
    options = replace(options, concurrency=verdict.concurrency)
    needed = "Antes de desplegar:\n" + "\n".join(f"- {line}" for line in missing)
    if options.dry_run:
        with explaining():
            _describe(settings, account, name, options)
        print(needed if missing else "No falta ningún requisito.")
        return
    if missing or account is None:
        raise Problem(needed)
    lock = try_lock(home_of(settings) / "deploy" / ".lock")
    if lock is None:
        raise Problem("Ya hay otro «houdi deploy» en marcha.")
    with lock, explaining():
        _deploy(account, name, options)


def _deploy(account: Account, name: str, options: Options) -> None:
    settings, stack = account.settings, _usable_stack(account, name)
    if options.settings_only and not (stack and stack.outputs):
        raise Problem(f"El stack {name} todavía no existe en {account.region}. Ejecuta «houdi deploy» completo.")
    chosen = _template_parameters(settings, account, name, stack, options)
    _step(2, f"Guardando los ajustes en SSM, bajo {parameter_path(name)}")
    values = _store_parameters(account, name, prune=options.prune)
    if not options.settings_only:
        _build_and_deploy(account, name, stack, chosen)
    stack = account.stack(name)
    if stack is None or "Url" not in stack.outputs:
        raise Problem(f"SAM terminó, pero el stack {name} no tiene sus salidas. Revísalo en CloudFormation.")
    url = stack.outputs["Url"]
    _step(5, "Escribiendo la configuración de la terminal y del runner")
    reach = {"HOUDI_BRIDGE_URL": url, "HOUDI_LOCAL_API_TOKEN": values["HOUDI_LOCAL_API_TOKEN"]}
    envfile.update(envfile.env_file(settings), {**account.stack_settings(stack), **reach})
    advice = _configure_runner(account, stack, values["HOUDI_RUNNER_KEY"], rotate=options.rotate_runner)
    _step(6, "Registrando el webhook de Telegram")
    registered = webhook.register(account.brain(stack), url)
    print(f"Houdi está desplegado en el stack {name} ({account.region}).")
    print(f"Telegram: {url}/webhook/telegram ({'registrado' if registered else 'falta TELEGRAM_BOT_TOKEN'})")
    print(f"WhatsApp: {url}/webhook/whatsapp\nSlack:    {url}/webhook/slack\n{advice}")
    if options.settings_only:
        print("El cerebro toma los ajustes nuevos en 5 minutos, como mucho.")
    elif (home_of(settings) / "houdi.sqlite").exists() and "HOUDI_STACK" not in settings.variables:
        print('Para llevar allá tus datos locales, detén «houdi up» y ejecuta: houdi restore "$(houdi backup --local)"')
    if options.live and not options.settings_only:
        _try_it(settings.replace(**account.stack_settings(stack), **reach))


def _try_it(settings: Settings) -> None:
    """What fails here leaves the stack deployed, so it is reported, and is no error."""
    _step(7, "Probando cada parte en vivo")
    # A runner is installed after its stack, so one that is missing is only the next step.
    found = [
        replace(one, level="warning") if one.level == "failure" and one.topic.startswith("Runner ") else one
        for one in diagnosis.of_stack(settings, live=True)
    ]
    print(unmarked(report(found)))
    if any(one.level == "failure" for one in found):
        print("El stack quedó desplegado, pero no todo funciona. Corrige lo marcado y ejecuta «houdi doctor --live».")


def _step(number: int, text: str) -> None:
    tell(f"[{number}/{_STEPS}] {text}…")


def _missing_tools() -> list[str]:
    missing = [] if sam.is_installed() else [sam.MISSING]
    try:
        with engine.connected() as client:
            client.ping()
    except Problem as problem:
        missing.append(str(problem))
    return missing


def _usable_stack(account: Account, name: str) -> Stack | None:
    stack = account.stack(name)
    if stack is None or stack.status == "REVIEW_IN_PROGRESS":
        return None
    if "RunnerName" not in stack.parameters:
        raise Problem(f"Ya existe un stack {name} que no es de Houdi. Elige otro nombre con --stack.")
    if stack.status.endswith("_IN_PROGRESS"):
        raise Problem(f"CloudFormation sigue trabajando en {name} ({stack.status}). Repite el comando cuando termine.")
    return stack


def _template_parameters(
    settings: Settings, account: Account | None, name: str, stack: Stack | None, options: Options
) -> dict[str, str]:
    """What is not asked for stays as the stack has it."""
    alive = stack is not None and stack.status not in _NEVER_CREATED
    chosen = {"SnapStart": "None", **(stack.parameters if stack else {})}
    chosen["Architecture"] = "arm64" if platform.machine().lower() in ("arm64", "aarch64") else "x86_64"
    if "HOUDI_RUNNER_NAME" in settings.variables or not stack:
        chosen["RunnerName"] = settings(InstallSettings).houdi_runner_name
    if account and not alive:
        table, bucket = account.has_table(name), account.has_bucket(name)
        if table != bucket:
            found = f"una tabla {name}" if table else f"un bucket {account.bucket_of(name)}"
            raise Problem(f"Ya existe {found}, sin el resto de los datos de Houdi. Elige otro nombre con --stack.")
        chosen["Data"] = "reuse" if table else "create"
    if options.concurrency:
        chosen["Concurrency"] = options.concurrency
    if options.alarm_email:
        chosen["AlarmEmail"] = options.alarm_email
    if options.snapstart is not None:
        chosen["SnapStart"] = "PublishedVersions" if options.snapstart else "None"
    return chosen


def _store_parameters(account: Account, name: str, *, prune: bool) -> dict[str, str]:
    planned = parameters.plan(account.settings, account.parameters(name))
    for warning in planned.warnings:
        tell(f"Atención: {warning}")
    for variable in planned.changed:
        account.put_parameter(name, variable, planned.wanted[variable])
    tell(f"Guardé {', '.join(planned.changed)}." if planned.changed else "Ya estaban al día.")
    if planned.stale and prune:
        for variable in planned.stale:
            account.delete_parameter(name, variable)
        tell(f"Borré {', '.join(planned.stale)}.")
    elif planned.stale:
        tell(f"Siguen vigentes en SSM, aunque ya no están aquí: {', '.join(planned.stale)}. Se borran con --prune.")
    return planned.wanted


def _build_and_deploy(account: Account, name: str, stack: Stack | None, chosen: dict[str, str]) -> None:
    folder = home_of(account.settings) / "deploy" / name
    mark, built = folder / "built", folder / "build" / "template.yaml"
    wanted = digest(source.assemble(folder / "source"), [chosen.get(key) for key in _IN_THE_BUILD])
    if built.exists() and mark.exists() and mark.read_text() == wanted:
        _step(3, "Uso la imagen del intento anterior")
    else:
        _step(3, "Construyendo la imagen; tarda unos minutos")
        mark.unlink(missing_ok=True)
        sam.run(account, ["build", "--build-dir", str(built.parent), *sam.overrides(chosen)], folder / "source")
        write_atomically(mark, wanted.encode())
    _step(4, f"Desplegando el stack {name} en {account.region}")
    if stack and stack.status in _NEVER_CREATED:
        tell("Quito primero lo que dejó el intento anterior.")
        account.delete_stack(name)
    if chosen.get("Data") == "reuse":
        tell("Uso la tabla y el bucket que ya existen.")
    sam.deploy(account, name, built, chosen)
    mark.unlink()  # The image may be pruned from Docker long before the next deploy.
    try:
        with explaining():
            if pruned := images.prune(account, name):
                tell(f"Borré de ECR {counted(pruned, 'imagen', 'imágenes')} sin uso.")
    except Problem as problem:
        tell(f"Atención: no pude borrar de ECR las imágenes sin uso, que se cobran. {problem}")


def _configure_runner(account: Account, stack: Stack, signing_key: str, *, rotate: bool) -> str:
    path, user = runner_file(account.settings), stack.outputs["RunnerUser"]
    before, keys = read_env_file(path), account.access_keys(user)
    held = before.get("AWS_ACCESS_KEY_ID", "")
    if keys and held not in keys and not rotate:
        return "El runner ya tiene credenciales en otro equipo. Para reemplazarlas: houdi deploy --rotate-runner"
    access = {}
    if rotate or not keys:
        account.delete_access_keys(user, keep=held)  # IAM allows two, and the one in use lasts until the new is saved.
        access = account.new_access_key(user)
    write_runner_file(path, account.stack_settings(stack), stack.parameters["RunnerName"], signing_key, access)
    account.delete_access_keys(user, keep=access.get("AWS_ACCESS_KEY_ID", held))
    if not before:
        return (
            f"Las credenciales del runner están en {path}. Sigue con «houdi runner install» o «houdi service install»."
        )
    if read_env_file(path) != before:
        return f"Cambió {path}. Aplícalo con «houdi runner upgrade» o «houdi service install»."
    return "El runner sigue con las mismas credenciales."


def _describe(settings: Settings, account: Account | None, name: str, options: Options) -> None:
    stack = _usable_stack(account, name) if account else None
    planned = parameters.plan(settings, account.parameters(name) if account else {})
    chosen = _template_parameters(settings, account, name, stack, options)
    where = f" en la cuenta {account.id}, región {account.region}" if account else ""
    print(f"Simulación: no cambio nada. Esto haría{where}:")
    print(f"- Guardar en SSM, como SecureString bajo {parameter_path(name)}: {', '.join(planned.changed) or 'nada'}")
    if planned.stale and options.prune:
        print(f"- Borrar de SSM: {', '.join(planned.stale)}")
    if not options.settings_only:
        print("- Construir la imagen: sam build")
        verb = "Actualizar" if stack else "Crear"
        print(f"- {verb} el stack: sam deploy --stack-name {name} {shlex.join(sam.overrides(chosen))}")
    print(
        f"- Anotar el stack en {envfile.env_file(settings)}, y las credenciales del runner en {runner_file(settings)}"
    )
    if "TELEGRAM_BOT_TOKEN" in planned.wanted:
        print("- Registrar el webhook de Telegram")
    if options.live and not options.settings_only:
        print("- Probar cada parte en vivo")
    for warning in planned.warnings:
        print(f"Atención: {warning}")
