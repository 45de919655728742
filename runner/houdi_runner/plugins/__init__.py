"""The client of MCP servers. The SDK is loaded with `pool`, when one is first used."""
