"""What the command line grants a headless run."""

import time

from msgspec import Struct

from podium.model.events import Terms
from podium.model.run import Run

HERE = "local"


class Options(Struct, frozen=True):
    max_cost: float | None = None
    max_tokens: int | None = None
    max_minutes: float | None = None
    allow: tuple[str, ...] = ()
    permission_mode: str | None = None
    untrusted: bool = False
    unsandboxed_checks: bool = False
    scheduler: str | None = None

    def terms(self, run: Run | None) -> Terms:
        """Each allowance counts from now. What is not given stays as the run had it."""
        old, dollars, tokens = (run.terms, run.dollars or 0, run.tokens.total) if run else (Terms(), 0, 0)
        return Terms(
            max_cost=dollars + self.max_cost if self.max_cost else old.max_cost,
            max_tokens=tokens + self.max_tokens if self.max_tokens else old.max_tokens,
            deadline=time.time() + self.max_minutes * 60 if self.max_minutes else old.deadline,
            allow=tuple(dict.fromkeys((*old.allow, *self.allow))),
            permission_mode=self.permission_mode or old.permission_mode,
            untrusted=self.untrusted or old.untrusted,
            unsandboxed_checks=self.unsandboxed_checks or old.unsandboxed_checks,
            scheduler=None if self.scheduler == HERE else self.scheduler or old.scheduler,
        )
