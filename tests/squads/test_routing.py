"""`/route`: the model names signals, and code decides."""

import json

import pytest

from support.squad import ROSTERS, convene, lens_of

REQUEST = "Checkout fails about one time in ten, and only on staging"
SOMETIMES = ("debug-blitz", "intermittent", "one time in ten")


def route(driver, *signals):
    named = [dict(zip(("squad", "signal", "words"), signal, strict=True)) for signal in signals]
    triage = {"summary": "It is a bug", "specialist": "debug-detective", "signals": named}
    order = convene(driver, "route", REQUEST, route=triage)
    assert order["status"] == "done"
    return [lens_of(step) for step in driver.briefs if ".inspect." in step], order["say"]


def test_two_independent_signals_call_the_squad_and_the_user_is_told_why(driver):
    roster, said = route(driver, SOMETIMES, ("debug-blitz", "environment", "Only on staging."))
    assert roster == ROSTERS["debug-blitz"].split()
    assert 'intermittent ("one time in ten"), environment ("Only on staging.")' in said
    assert REQUEST in driver.briefs["r1.env-debugger.inspect.1"].text


@pytest.mark.parametrize(
    "second",
    [
        ("debug-blitz", "intermittent", "only on staging"),
        ("debug-blitz", "environment", "one time in ten"),
        ("debug-blitz", "environment", "in ten, and only on staging"),
        ("debug-blitz", "environment", "only in production"),
        ("debug-blitz", "environment", "stag"),
        ("debug-blitz", "environment", " "),
        ("debug-blitz", "invented", "only on staging"),
        ("pre-release", "shipping", "only on staging"),
        ("invented", "environment", "only on staging"),
    ],
)
def test_anything_less_goes_to_one_specialist(driver, second):
    roster, said = route(driver, SOMETIMES, second)
    assert roster == ["debug-detective"]
    assert "Routed to one specialist, debug-detective: It is a bug. A squad needs 2 independent signals" in said


def test_an_unknown_specialist_goes_back_to_the_router(driver):
    driver.start(command="route", task=REQUEST)
    result = driver.podium("report", "r1.route.1", stdin=json.dumps({"summary": "So.", "specialist": "wizard"}))
    assert result.exit_code == 2
    assert "no specialist 'wizard'" in result.output
