"""Try one step of a real run on a model, and score it in code."""
