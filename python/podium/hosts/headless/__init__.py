"""A host with no lead model: Python hands out the steps, and each agent is a session of the Claude Agent SDK."""
