"""Jobs for the host's MCP servers."""

from houdi_common.work.plugins import CallTool, CheckCall, Checked, FindTools, ListServers, Servers, ToolOutput, Tools
from houdi_runner.performing import Task, performs


@performs(ListServers)
def list_servers(task: Task, work: ListServers) -> Servers:
    return Servers(servers=task.machine.servers.listed(), running=task.machine.servers.running)


@performs(FindTools)
def find_tools(task: Task, work: FindTools) -> Tools:
    from houdi_runner.plugins import tools

    return tools.find(task, work)


@performs(CheckCall)
def check_call(task: Task, work: CheckCall) -> Checked:
    from houdi_runner.plugins import tools

    return tools.check(task, work)


@performs(CallTool)
def call_tool(task: Task, work: CallTool) -> ToolOutput:
    from houdi_runner.plugins import tools

    return tools.call(task, work)
