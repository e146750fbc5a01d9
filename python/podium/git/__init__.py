"""Everything that Podium asks of git."""
