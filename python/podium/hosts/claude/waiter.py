"""Hold the lead of a `claude -p` session until there is news, which spares the request in which it says that it waits.

Anywhere else this would hold up what the user types.
"""

import os
import time

from podium.engine.live import Live, opened
from podium.engine.ownership import is_attended
from podium.hosts.claude import orders
from podium.hosts.claude.lead_hooks import deliver
from podium.hosts.claude.payload import Answer, Payload
from podium.hosts.claude.session import Session

PATIENCE_SECONDS = 300
"""An agent can end without a hook, and then only its notice tells of that."""
POLL_SECONDS = 0.02
SWEEP_SECONDS = 5
NOTICE_SECONDS = 0.15
"""For the client to see the last step end. A notice that came after the summary would cost a request of its own."""


def wait(payload: Payload, live: Live, session: Session) -> Answer | None:
    """The caller has let go of the run's lock."""
    if os.environ.get("CLAUDE_CODE_ENTRYPOINT") != "sdk-cli":
        return None
    deadline, owner = time.monotonic() + PATIENCE_SECONDS, live.run.owner
    while _is_all_under_way(live) and time.monotonic() < deadline:
        sweep = time.monotonic() + SWEEP_SECONDS
        while live.journal.length(live.run.id) == len(live.run.events) and time.monotonic() < sweep:
            time.sleep(POLL_SECONDS)
        with opened(live.repo, live.run.id) as live:
            if live.run.owner != owner:
                return None
            order = orders.order(live)
            has_news = order["status"] != "running" or orders.news(order, live)
            answer = deliver(payload, live, session) if has_news else None
        if answer:
            time.sleep(NOTICE_SECONDS if live.run.ending else 0)
            return answer
    return None


def _is_all_under_way(live: Live) -> bool:
    is_leads_move = live.flow.advice or live.run.interjected or any(s.id not in live.run.attempts for s in live.steps())
    return live.status == "running" and is_attended(live.run) and not is_leads_move
