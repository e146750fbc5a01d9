"""The journal, and the loop that moves a run forward."""
