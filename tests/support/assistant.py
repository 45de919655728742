"""Another assistant: the SDK's own client, talking to Houdi's MCP server."""

from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client


@contextmanager
def connected(target, **options):
    """A function that calls a tool, and gives its text, marked if it is an error."""
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(target, **options)) as client:

        def call(tool, **arguments):
            result = portal.call(client.call_tool, tool, arguments)
            return "ERROR " * result.is_error + result.content[0].text

        call.tools = {tool.name for tool in portal.call(client.list_tools).tools}
        yield call


class Settling:
    """The world's bridge, with everything having happened by the time it answers."""

    def __init__(self, world):
        self.world, self.events = world, world.bridge.events

    def post(self, post):
        first = self.world.bridge.post(post.model_copy(update={"wait": 0}))
        self.world.settle()
        return self.events(first.chat_id, first.cursor, wait=0)
