"""Read-only tools for AI agents, over the Model Context Protocol."""
