"""How much sooner four independent tickets land side by side than one at a time."""

import json
import sys
import time

from podium.demo import sample
from podium.demo.cast import Brief, Move
from podium.demo.server import Block, Request, call
from rig import head, row, staged
from support.backlog import OBSERVED, module, ticket

AGENT_REQUEST_SECONDS = 4.0
LEAD_REQUEST_SECONDS = 1.5


def reads(brief: Brief, times: int) -> list[Move]:
    return [[call("Read", file_path=f"{brief.field('Directory')}/slug.py")] for _ in range(times)]


def implement(brief: Brief) -> list[Move]:
    writes = [brief.write(path, text) for path, text in module(brief.field("Ticket")).items()]
    return [*reads(brief, 6), *writes, brief.check(), sample.DONE]


def measure(max_parallel: int) -> tuple[float, int]:
    tickets = json.dumps({"tickets": [ticket(id) for id in "abcd"]})
    settings = {"tickets.json": tickets, ".claude/podium.yaml": f"max_parallel: {max_parallel}\n"}
    with staged({**sample.FILES, **settings}) as stage:
        stage.cast.parts |= {
            "implement": implement,
            "verify": lambda brief: [*reads(brief, 2), OBSERVED],
            "review": lambda brief: [*reads(brief, 4), sample.APPROVAL],
        }

        def slowly(request: Request) -> list[Block]:
            time.sleep(AGENT_REQUEST_SECONDS if request.agent else LEAD_REQUEST_SECONDS)
            return stage.cast(request)

        stage.model.policy, began = slowly, time.monotonic()
        stage.headless("/backlog tickets.json", timeout=900)
        if stage.status() != "verified":
            sys.exit(f"The backlog ended {stage.status()}.")
        return time.monotonic() - began, len(stage.cast.lead.requests)


if __name__ == "__main__":
    head("measure", "result", "target")
    results = {number: measure(number) for number in (1, 4)}
    for number, (seconds, requests) in results.items():
        row(f"`max_parallel: {number}`", f"{seconds:.0f} s, {requests} requests by the lead")
    row("Speed-up", f"{results[1][0] / results[4][0]:.1f} times", "2.5 times")
