"""What the user is shown of a backlog that is under way."""

from support.backlog import cheap, start, ticket


def test_the_banner_and_the_status_say_what_a_ticket_waits_for(slug, driver):
    cheap(slug)

    assert "b: Add b (after a)" in start(driver, ticket("a"), ticket("b", "a"))["say"]
    assert {
        "Tickets: 1 under way, 1 waiting",
        "  b  waiting    Add b (waits for a)",
        "  a: Set up the worktree  not started",
    } <= set(driver.podium("status").stdout.splitlines())
