"""The real client against a scripted model, for `podium demo` and the tests."""
