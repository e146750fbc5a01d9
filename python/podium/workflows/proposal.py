"""Where the base can run no tests, Riko proposes commands, the user confirms them once, and they are saved."""

from podium.model.checks import Assessment, Check
from podium.model.settings import SETTINGS_FILE
from podium.model.text import inert
from podium.workflows.actions import Ask, Hold, RunChecks, SaveChecks, Site, TakeStock
from podium.workflows.flow import Flow
from podium.workflows.reports import Exploration

_LONGEST_COMMAND = 300


def is_wanted(flow: Flow, base: Assessment | None) -> bool:
    """Checks that the user has set are theirs to mend."""
    if flow.spec.settings.checks is not None or flow.spec.isolated:
        return False
    return not base or (bool(base.checks) and all(check.missing for check in base.checks if check.kind == "tests"))


def objection(report: Exploration) -> str | None:
    """The user has to be able to read all that they agree to."""
    for text in (*report.checks, *report.checks.values(), report.setup or ""):
        if len(text) > _LONGEST_COMMAND or not text.isprintable():
            return f"A name or command in `checks` or `setup` must be one line of up to {_LONGEST_COMMAND} characters."
    return None


def settle(flow: Flow, site: Site, base: Assessment | None, found: Exploration) -> tuple[Site, Assessment | None]:
    """The site and its base, with the new checks if the user accepts them."""
    if site.checks and not found.checks:
        flow.say("The project's tests cannot run as they are. Delegating to Riko to find out how to run them...")
        found = flow.do(
            Ask[Exploration](
                id=flow.id("explore", 2),
                kind="explore",
                title="Riko looks for the checks",
                role="riko",
                model=flow.model("riko"),
                template="propose",
                context={"base": base},
                site=site,
                returns=Exploration,
                objection=objection,
            )
        )
    if not found.checks or not flow.do(Hold(id=flow.id("confirm", 1), reason=_question(found), wants="yes or no")):
        return site, base
    checks: tuple[Check, ...] = flow.do(SaveChecks(id=flow.id("save"), checks=found.checks, setup=found.setup))
    saved = flow.do(TakeStock(id=flow.id("base", 2))).snapshot
    site = Site(directory=site.directory, checks=checks, base=saved, last=saved)
    step = RunChecks(
        id=flow.id("setup", 0), title="Set up, and check the base", site=site, on_base=True, setup=found.setup
    )
    return site, flow.do(step)


def _question(found: Exploration) -> str:
    lines = ["Podium found no way to run this project's tests. Riko proposes:"]
    lines += [f"  set-up, run once in this folder: {found.setup}"] if found.setup else []
    lines += [f"  {name}: {command}" for name, command in found.checks.items()]
    lines.append(f"Answer yes to run these and save them in {SETTINGS_FILE}. Otherwise the run goes on without them.")
    return inert("\n".join(lines))
