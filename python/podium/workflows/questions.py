"""How an agent's questions are worded for the user."""

from collections.abc import Sequence
from typing import Any

from podium.model.roles import NAMED
from podium.model.text import line
from podium.model.work import Question
from podium.workflows.actions import Ask, Hold


def put_to_user(ask: Ask[Any], questions: Sequence[Question], strand: str | None) -> Hold:
    asked = [f"{line(one.question, 500)} (default: {line(one.default, 300)})" for one in questions]
    name = ask.role.capitalize() if ask.role in NAMED.values() else ask.title
    who = f"[{strand}] {name}" if strand else name
    listed = "".join(f"\n  {number}. {text}" for number, text in enumerate(asked, 1))
    return Hold(
        id=f"{ask.id}-questions",
        reason=f"{who} asks:{listed}\nAnswer in your own words, or say `defaults`.",
        wants="an answer",
        subject=f" {who}{listed}\n",
        defaults=tuple(f"{who}: {text}" for text in asked),
    )
