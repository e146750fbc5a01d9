"""What one sitting has spent, by the client's own count."""

import asyncio
import math
import time
import uuid
from collections.abc import Callable, Mapping
from typing import Any

from claude_agent_sdk import ClaudeSDKClient

from podium.model.events import Spent, Tokens

INTERVAL_SECONDS = 5
"""For a subscriber, each reading also asks the API about their limits."""
_COUNTS = ("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens", "outputTokens")
Usage = Mapping[str, Mapping[str, Any]]


class Meter:
    def __init__(self, client: ClaudeSDKClient, step: str, send: Callable[[Spent], object]) -> None:
        self._client, self._step, self._send = client, step, send
        self._sitting = uuid.uuid4().hex[:12]
        self._earlier: Usage = {}
        self.is_broken = False
        self._reading: asyncio.Task[None] | None = None
        self._read_at = -math.inf

    async def zero(self) -> None:
        """A resumed session starts from its old totals, or from nothing if it was killed."""
        self._earlier = await self._usage()

    def read(self) -> None:
        """In the background, since a client that Ctrl-C has reached never answers."""
        if time.monotonic() - self._read_at >= INTERVAL_SECONDS:
            self._read_at, self._reading = time.monotonic(), asyncio.create_task(self._read())

    def close(self, usage: Usage) -> None:
        if self._reading:
            self._reading.cancel()
        self._count(usage)

    async def _read(self) -> None:
        self._count(await self._usage())

    def _count(self, usage: Usage) -> None:
        def gained(model: str, field: str) -> Any:
            return usage[model].get(field, 0) - self._earlier.get(model, {}).get(field, 0)

        tokens = {model: Tokens(*(gained(model, field) for field in _COUNTS)) for model in usage}
        if tokens := {model: counts for model, counts in tokens.items() if counts.total}:
            self._send(Spent(self._step, self._sitting, tokens, sum(gained(model, "costUSD") for model in usage)))

    async def _usage(self) -> Usage:
        # The SDK has no method for this request of the client's. Without it, a sitting is counted at its end.
        try:
            request = {"subtype": "get_usage", "skip_behaviors": True}
            answer = await self._client._query._send_control_request(request, 10)  # type: ignore[union-attr]
            return dict(answer["session"]["model_usage"])
        except Exception:
            self.is_broken = True
            return {}
