"""Wait out rate limits and an API that is down: all agents together, and then one first."""

from collections import Counter

DELAYS = (5, 10, 20, 40, 80, 160, 320, 640, 900, 900)
"""Seconds, where nothing says when the limit resets."""
MOST_FOR_A_STEP = 30


class Outage:
    def __init__(self) -> None:
        self.until = 0.0
        self.strikes = 0
        """Tries that have failed since the model last answered."""
        self.failures: Counter[str] = Counter()

    def strike(self, step: str, began: float, now: float, resets_at: float | None) -> bool:
        """Note a failure. False once waiting looks hopeless."""
        self.failures[step] += 1
        # Those that were at work when another failed have met the same outage.
        if began >= self.until or not self.strikes:
            self.strikes += 1
            self.until = max(self.until, now + DELAYS[min(self.strikes, len(DELAYS)) - 1])
        self.until = max(self.until, resets_at or 0)
        return self.strikes <= len(DELAYS) and self.failures[step] <= MOST_FOR_A_STEP

    def answered(self, began: float) -> None:
        if began >= self.until:
            self.strikes = 0

    def admits(self, now: float, began: list[float]) -> bool:
        """Whether another agent may start, given when those at work began."""
        return now >= self.until and not (self.strikes and any(moment >= self.until for moment in began))
