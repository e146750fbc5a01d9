"""The frozen types that every layer shares."""
