"""Orders of events that the real client produces only now and then."""

from podium.engine.live import opened
from podium.hosts.claude import lead_hooks
from podium.hosts.claude.payload import Payload

LIMIT = (
    "Agent terminated early due to an API error: API Error: Request rejected (429) · You have hit your limit "
    "(error type rate_limit, HTTP 429, model sent to the API: claude-opus-5-6)"
)


def test_usage_limit_that_the_lead_hears_of_first_uses_up_no_retry(slug, driver):
    step = next(step for step in driver.start()["dispatch"] if step["tool"] == "Agent")
    driver.podium("brief", step["step"])

    with opened(slug.repo) as live:
        lead_hooks.after_failed_agent(
            Payload({"tool_name": "Agent", "tool_input": step["input"], "error": LIMIT}), live, None
        )

    assert live.pause_reason == "The model is out of reach: API Error: Request rejected (429) · You have hit your limit"
    assert not any(live.run.losses.values())
