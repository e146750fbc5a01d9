"""Claude Code as the host. Only this package knows the fields of its hooks and tools."""
