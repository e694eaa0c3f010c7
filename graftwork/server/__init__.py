"""The doors for agents and browsers: MCP, the HTTP API and the review page. Every operation is a tool's."""
