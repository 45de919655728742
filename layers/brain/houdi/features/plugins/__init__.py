"""Other people's tools: the MCP servers of a host."""
