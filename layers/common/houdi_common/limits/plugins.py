"""MCP servers."""

SERVERS = 50
"""Servers in one `mcp.json`."""
CONFIG_BYTES = 1_000_000
"""An `mcp.json`, or a configuration pasted into `houdi mcp add`."""
TOOLS = 2_000
"""Tools of one server; one that lists more is not used."""
LISTED_TOOLS = 150
"""Tools in one list; the rest are counted, and found by searching."""
DETAILED_TOOLS = 3
"""Matches of a search that come with their whole description and schema."""
SEARCH_SECONDS = 15
"""The wait for a slow server in a search of all of them, once another has answered."""
DETAIL_CHARS = 6_000
"""What is shown of one tool's description, and of its schema."""
ARGUMENT_CHARS = 15_000
"""The arguments of one call, as JSON. An approval shows them whole."""
MESSAGE_BYTES = 32_000_000
"""One message from a server on stdio; one that sends more is stopped."""
STRAY_LINES = 100_000
"""Lines in a row that a server may print instead of messages before it is stopped."""
PAGE_CHARS = 8_000
"""One page of a result."""
RESULT_CHARS = 2_000_000
"""All the pages of a result; its middle is dropped beyond that."""
FILES = 10
"""Images and files of one result that reach the chat."""
FILE_BYTES = 20_000_000
"""Each of them."""
FIRST_START_SECONDS = 300
"""The wait for a server in `houdi mcp add`, where it may be downloading itself, or waiting for a sign-in."""
NOTE_CHARS = 3_000
"""A message for the owner, from `/notify` or from another assistant."""
NOTES_PER_MINUTE = 10
"""Those of one chat; the rest are refused."""
