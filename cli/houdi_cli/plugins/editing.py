"""Adding, listing and removing the servers in this host's `mcp.json`."""

import json
import shlex
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass

import click

from houdi_cli.errors import Problem
from houdi_cli.plugins import entries
from houdi_common.files import write_atomically
from houdi_common.limits import plugins as limits
from houdi_common.ports import Json
from houdi_common.settings import BadSetting, Settings, read_text
from houdi_common.text import shorten, visible
from houdi_runner.errors import Failed
from houdi_runner.plugins import config, known
from houdi_runner.plugins.config import SECTION, Server
from houdi_runner.plugins.known import Known
from houdi_runner.plugins.surroundings import Surroundings


@dataclass(frozen=True)
class Options:
    env: Sequence[str]
    headers: Sequence[str]
    read_only: Sequence[str]
    replace: bool
    check: bool


def add(settings: Settings, words: Sequence[str], options: Options) -> None:
    """One that does not work is not saved, and does not keep the others from being."""
    existing = config.read_document(config.config_file(settings))[SECTION]
    problems = []
    for name, entry in entries.given(words, existing).items():
        try:
            completed = _completed(entry, options) if isinstance(entry, dict) else entry
            server = config.server_of(name, completed)
            if name in existing and not options.replace and entry is not existing[name] and completed != existing[name]:
                raise Problem(f"Ya hay un servidor «{name}», con otra configuración. Para cambiarla, usa --replace.")
            _add(settings, server, completed, check=options.check)
        except (Problem, BadSetting) as problem:
            problems.append(str(problem))
    if problems:
        raise Problem("\n".join(problems))


def _completed(entry: Json, options: Options) -> Json:
    more: Json = {
        "env": entries.pairs(options.env, "=", "--env"),
        "headers": entries.pairs(options.headers, ":", "--header"),
        "readOnly": [name.strip() for names in options.read_only for name in names.split(",")],
    }
    for field, value in more.items():
        if value and isinstance(before := entry.get(field), type(value)):
            more[field] = before | value if isinstance(value, dict) else list(dict.fromkeys(before + value))
    return entries.for_the_runner(entry | {field: value for field, value in more.items() if value})


def _add(settings: Settings, server: Server, entry: Json, *, check: bool) -> None:
    state, name = config.state_folder(settings), server.name
    seen = _tried(settings, server) if check else None
    if seen:
        _show(server, seen)
        if missing := set(server.read_only) - {tool.name for tool in seen.tools}:
            click.echo(f"Ojo: readOnly nombra herramientas que no tiene: {', '.join(sorted(missing))}.", err=True)
        if accepted := _suggested(server, seen):
            entry = entry | {"readOnly": [*server.read_only, *accepted]}
    _save(settings, name, entry)
    if seen:
        known.forget(state, name)  # What the owner has just read is what `readOnly` now stands for.
        known.remember(state, config.server_of(name, entry), seen.tools)
    print(f"Guardé «{name}» en {config.config_file(settings)}. Ya se puede usar, sin reiniciar Houdi.")


def _tried(settings: Settings, server: Server) -> Known:
    from houdi_cli.plugins.signing_in import sign_in
    from houdi_runner.plugins.pool import Pool
    from houdi_runner.sandbox.client import Stop

    click.echo(f"Probando «{server.name}»… La primera vez puede tardar, si tiene que descargarse.", err=True)
    patient = {"HOUDI_MCP_START_SECONDS": str(limits.FIRST_START_SECONDS), **settings.variables}
    around = Surroundings(Settings(patient), sign_in)
    around.secrets |= server.secrets
    around.workspace.mkdir(parents=True, exist_ok=True)
    with closing(Pool(around)) as pool:
        try:
            return pool.look_at(server, Stop())
        except Failed as error:
            said = visible(str(error), keep="\n")
            raise Problem(f"{said}\nNo lo guardé. Para guardarlo sin probarlo, usa --no-check.") from None


def _show(server: Server, seen: Known) -> None:
    print(f"«{server.name}» tiene {len(seen.tools)} herramienta{'s' * (len(seen.tools) != 1)}:")
    for tool in seen.tools:
        listed, description = tool.name in server.read_only, " ".join(tool.description.split())
        changed = listed and not seen.is_free(server, tool)
        note = " (sin aprobación; cambió, y ahora dice esto)" if changed else " (sin aprobación)" * listed
        print(visible(f"  {tool.name}{note}: {description if changed else shorten(description, 90)}"))


def _suggested(server: Server, seen: Known) -> list[str]:
    """A server's word that a tool only reads counts for nothing until its owner agrees."""
    names = [tool.name for tool in seen.tools if tool.says_it_only_reads and tool.name not in server.read_only]
    if not names:
        return []
    print(visible(f"El servidor dice que estas solo leen: {', '.join(names)}."))
    if sys.stdin.isatty():
        return names if click.confirm("¿Las dejo usar sin pedirte aprobación?", err=True) else []
    command = shlex.join(["houdi", "mcp", "add", server.name, "--read-only", ",".join(names)])
    print(visible(f"Piden aprobación igual. Si le crees: {command}"))
    return []


def show_all(settings: Settings, *, as_json: bool) -> None:
    around = Surroundings(settings)
    rows: list[Json] = []
    for name, entry in config.read_document(config.config_file(settings))[SECTION].items():
        try:
            server = config.server_of(name, entry)
        except BadSetting as problem:
            rows.append({"name": name, "problem": str(problem)})
            continue
        around.secrets |= server.secrets
        target = around.mask_own(server.url or " ".join(server.command_line))
        rows.append({"name": name, "target": target, "readOnly": server.read_only, "disabled": server.disabled})
    if as_json:
        print(json.dumps({"servers": rows}))
        return
    for row in rows:
        print(
            visible(
                f"{row['name']}{' (desactivado)' * bool(row.get('disabled'))}: {row.get('problem') or row['target']}"
            )
        )
        if row.get("readOnly"):
            print(visible(f"  Sin aprobación: {', '.join(row['readOnly'])}"))
    if not rows:
        print("No hay servidores MCP. Agrega uno con «houdi mcp add».")


def remove(settings: Settings, name: str) -> None:
    servers = config.read_document(config.config_file(settings))[SECTION]
    if name not in servers:
        raise Problem(
            f"No hay un servidor «{name}». " + (f"Hay: {', '.join(servers)}." if servers else "No hay ninguno.")
        )
    _save(settings, name, None)
    known.forget(config.state_folder(settings), name)
    with suppress(BadSetting):
        if (server := config.server_of(name, servers[name])).url:
            import anyio

            from houdi_runner.plugins.remote import account

            anyio.run(account(server, config.state_folder(settings)).delete_tokens)
    print(f"Quité «{name}».")


def _save(settings: Settings, name: str, entry: Json | None) -> None:
    """The file is read again, since trying a server can take minutes. Its comments survive in a copy."""
    path = config.config_file(settings)
    document = config.read_document(path)
    servers = {key: value for key, value in (document[SECTION] | {name: entry}).items() if key != name or entry}
    if len(servers) > limits.SERVERS:
        raise Problem(f"Ya hay {limits.SERVERS} servidores, que es el límite.")
    if path.exists() and config.has_comments(read_text(path)):
        write_atomically(copy := path.with_suffix(".json.bak"), path.read_bytes())
        click.echo(f"Tus comentarios no pasan al archivo nuevo: quedan en {copy}.", err=True)
    write_atomically(path.resolve(), config.dump(document | {SECTION: servers}))
