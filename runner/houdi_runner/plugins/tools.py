"""Finding, checking and calling tools, under the rules of the host's own `mcp.json`."""

import difflib
import json
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from dataclasses import dataclass

from houdi_common.jobs import files_prefix
from houdi_common.limits import plugins as limits
from houdi_common.text import fold, shorten
from houdi_common.work.plugins import CallTool, CheckCall, Checked, FindTools, ListedTool, ToolOutput, Tools
from houdi_runner.errors import Failed, Refused
from houdi_runner.performing import Task
from houdi_runner.plugins import config, known
from houdi_runner.plugins.config import Server
from houdi_runner.plugins.known import Known, Tool

_STEM = 5


@dataclass(frozen=True)
class _Found:
    server: Server
    tool: Tool
    is_free: bool


def find(task: Task, work: FindTools) -> Tools:
    """A server that is named is asked. For the rest, what they last listed will do, and starts nothing."""
    servers = task.machine.servers
    found, problems = (_tools_of(task, work.server, afresh=True), []) if work.server else _tools_of_all(task)
    scored = sorted(((_score(each, work.query), each) for each in found), key=lambda pair: -pair[0])
    tools = [
        _listed(each, servers.surroundings.mask_own, in_detail=score > 0 and place < limits.DETAILED_TOOLS)
        for place, (score, each) in enumerate(scored[: limits.LISTED_TOOLS])
    ]
    return Tools(tools=tools, left_out=len(found) - len(tools), problems=problems)


def check(task: Task, work: CheckCall | CallTool) -> Checked:
    from houdi_runner.plugins.arguments import problems

    server = task.machine.servers.named(work.server)
    pool = task.machine.servers.pool(task.job.epoch)
    seen = pool.look_at(server, task.stop)
    tools = {tool.name: tool for tool in seen.tools if tool.name not in server.disabled_tools}
    if (tool := tools.get(work.tool)) is None:
        nearest = difflib.get_close_matches(work.tool[:128], tools, n=1)
        hint = f"¿Quisiste decir «{nearest[0]}»?" if nearest else f"Las ves con /mcp tools {server.name}."
        raise Failed(f"El servidor «{server.name}» no tiene la herramienta «{shorten(work.tool, 128)}». {hint}")
    if wrong := problems(tool.parameters, work.arguments):
        raise Failed(f"Los argumentos no sirven para «{tool.name}»: {'; '.join(wrong)}. No la llamé.")
    target = task.machine.servers.surroundings.mask_own(
        json.dumps([server.command, server.args, server.cwd, server.url])
    )
    return Checked(
        server=server.name,
        read_only=seen.is_free(server, tool),
        changed=tool.name in server.read_only and not seen.is_free(server, tool),
        remote=server.is_remote,
        version=known.digest(tool.version, target),
        description=_first_line(tool.description),
    )


def call(task: Task, work: CallTool) -> ToolOutput:
    """The tool is always looked at again: its approval may be minutes old."""
    from houdi_runner.plugins.results import output_of

    machine, checked = task.machine, check(task, work)
    if not work.version and not checked.read_only:
        return ToolOutput(text="", needs_approval=True)
    if work.version and work.version != checked.version:
        raise Refused(f"La herramienta «{work.tool}» cambió desde que la revisé, así que no la llamé. Pídelo de nuevo.")
    if not (checked.read_only or task.job.approved):
        raise Refused(f"La herramienta «{work.tool}» no está en «readOnly», así que necesita aprobación.")

    def keep(label: str, data: bytes) -> str:
        blob = f"{files_prefix(machine.name)}{task.job.id}-{label}"
        machine.blobs.put(blob, data)
        return blob

    pool = machine.servers.pool(task.job.epoch)
    result = pool.call(checked.server, work.tool, work.arguments, task.stop)
    return output_of(result, work.tool, machine.servers.surroundings.mask_own, keep)


def _tools_of_all(task: Task) -> tuple[list[_Found], list[str]]:
    """And what went wrong with each server that gave none. One that hangs does not hold up the others' tools."""
    names = [each.name for each in task.machine.servers.listed()]
    threads = ThreadPoolExecutor(len(names) or 1)
    asked = {threads.submit(_tools_of, task, name, afresh=False): name for name in names}
    threads.shutdown(wait=False)
    for each in as_completed(asked):
        if each.exception() is None:
            wait(asked, limits.SEARCH_SECONDS)
            break
    if task.stop.reason:
        raise Failed(task.stop.reason)
    found, problems = [], []
    for each, name in asked.items():
        try:
            found += each.result(timeout=0)
        except TimeoutError:
            problems.append(f"El servidor «{name}» todavía no responde. Si lo necesitas, pide solo sus herramientas.")
        except Failed as error:
            problems.append(shorten(str(error), 300))
    return found, problems


def _tools_of(task: Task, name: str, *, afresh: bool) -> list[_Found]:
    server = task.machine.servers.named(name)
    seen: Known = known.recall(config.state_folder(task.machine.settings), server.name)
    if afresh or not seen.is_of(server):
        seen = task.machine.servers.pool(task.job.epoch).look_at(server, task.stop)
    offered = (tool for tool in seen.tools if tool.name not in server.disabled_tools)
    return [_Found(server, tool, seen.is_free(server, tool)) for tool in offered]


def _score(found: _Found, query: str) -> int:
    """A tool's exact name wins; then words of its name, then of its description."""
    if not query:
        return 0
    wanted, name = _stems(query), _stems(f"{found.server.name} {found.tool.name}")
    exact = found.tool.name in query.split()
    return 100 * exact + 3 * len(wanted & name) + len(wanted & _stems(found.tool.description))


def _stems(text: str) -> set[str]:
    words = re.findall(r"[a-z0-9]{3,}", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)))
    return {word.removesuffix("s")[:_STEM] for word in words}


def _listed(found: _Found, mask: Callable[[str], str], *, in_detail: bool) -> ListedTool:
    tool = found.tool
    schema = {name: value for name, value in tool.parameters.items() if name not in ("$schema", "title")}
    parameters = json.dumps(schema, ensure_ascii=False, separators=(",", ":")) if in_detail else ""
    return ListedTool(
        server=found.server.name,
        name=tool.name,
        read_only=found.is_free,
        description=shorten(tool.description, limits.DETAIL_CHARS) if in_detail else _first_line(tool.description),
        parameters=shorten(mask(parameters), limits.DETAIL_CHARS),
    )


def _first_line(description: str) -> str:
    return shorten(re.split(r"\n|(?<=\.) ", description.strip(), maxsplit=1)[0], 120)
