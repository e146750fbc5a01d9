"""Finding a project's checks, running them, and judging a tree against its base."""
