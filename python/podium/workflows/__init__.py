"""Pure functions from a run to what is due next, with their briefs and report schemas."""
