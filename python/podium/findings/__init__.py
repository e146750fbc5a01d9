"""Turn several agents' finding lists into one: confirm quotes, join duplicates, and order by what blocks what."""
