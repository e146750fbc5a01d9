"""Podium: a team of agents, and a verdict that code computes."""
