"""What an agent has cost, from the client's transcript of it."""

import time
from typing import Any

from podium.hosts.claude.payload import Payload, text_of
from podium.model.events import Tokens

_FIELDS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
_PATIENCE_SECONDS = 1


def of(payload: Payload) -> dict[str, Tokens]:
    """By model, for an agent that is stopping."""
    last = payload.get("last_assistant_message").strip() if payload.event != "StopFailure" else ""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    size, replies = _size(payload), _replies(payload)
    # Transcripts are written some 100 ms late, and the last request is the largest.
    while not _ends_with(replies, last) and time.monotonic() < deadline:
        time.sleep(0.02)
        if (now := _size(payload)) != size:
            size, replies = now, _replies(payload)
    by_model: dict[str, Tokens] = {}
    # A reply has one entry for each of its blocks, and the latest has its final count.
    for reply in {reply.get("id"): reply for reply in replies}.values():
        tokens = Tokens(*(reply.get("usage", {}).get(field) or 0 for field in _FIELDS))
        if tokens.total:
            by_model[reply["model"]] = by_model.get(reply["model"], Tokens()) + tokens
    return by_model


def _size(payload: Payload) -> int:
    return payload.transcript.stat().st_size if payload.transcript.is_file() else 0


def _replies(payload: Payload) -> list[dict[str, Any]]:
    return [entry["message"] for entry in payload.entries() if entry.get("type") == "assistant"]


def _ends_with(replies: list[dict[str, Any]], message: str) -> bool:
    blocks = replies[-1]["content"] if replies else []
    texts = [(text_of(block) or str(block.get("input", {}).get("message", ""))).strip() for block in blocks]
    return not message or any(text and message.endswith(text) for text in texts)
