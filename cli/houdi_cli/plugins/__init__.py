"""`houdi mcp`: the servers of this host, and Houdi as a server."""
