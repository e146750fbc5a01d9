"""Turn several reviewers' lists into one. Pure."""
