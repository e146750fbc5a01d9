"""Adapters between the engine and whatever runs its steps."""
