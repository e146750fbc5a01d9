"""The progress lines of a build. Scripts match on some of them, so their wording is stable."""

from collections.abc import Sequence

from podium.model.checks import Assessment
from podium.model.events import Earlier
from podium.model.run import Run
from podium.model.settings import ROUNDS
from podium.model.text import count, line, some
from podium.workflows.actions import Survey
from podium.workflows.reports import Implementation, Plan
from podium.workflows.verdict import Feedback

TEAM_NAME = "review-verify-team"
CRITERIA_SHOWN = 15
# The client cuts a hook's context at 10,000 characters.
_ROOM_FOR_TICKETS, _TICKETS_SHOWN, _CRITERIA_TO_APPROVE = 2400, 20, 30


def banner(run: Run) -> list[str]:
    spec = run.spec
    limit = spec.settings.max_iterations
    available, forced = spec.team_available, "force-sequential" in spec.flags
    is_planned = "quick" in spec.flags or spec.tickets or not spec.task
    task = f"Task: {line(spec.task) or 'attack this branch'}"
    checks = f"Checks: {some([check.run for check in spec.checks if not check.withheld]) or 'none found'}"
    if run.is_leadless:
        return [task, checks, *spec.notices]
    if spec.workflow == "arena":
        layout = [f"Rounds: {spec.flags.get('rounds', ROUNDS)} at most"]
    elif run.mode == "team":
        layout = [
            "TEAM MODE ENABLED:",
            "  - Phases 1-3: Sequential (Exploration -> Planning -> Implementation)",
            "  - Phase 4+5: Parallel (Review + Verification using Agent Teams)",
            "  - Phase 6: Report & Completion",
        ]
    else:
        layout = [f"SEQUENTIAL MODE: {run.mode_reason}"]
    return [
        f"Podium {spec.options['title']} initialized.",
        task,
        f"Max Iterations: {limit}",
        f"Mode: {run.mode} (team_available={str(available).lower()}, force_sequential={str(forced).lower()})",
        *layout,
        checks,
        *spec.notices,
        f"Current Phase: {'implementation' if is_planned else 'planning' if spec.earlier else 'exploration'}",
        f"Iteration: 1/{limit}",
    ]


def start_point(survey: Survey, branch: str, earlier: Earlier | None = None) -> list[str]:
    if earlier and earlier.start:
        return [f"Branch {branch} starts at {earlier.start[:8]}, where run {earlier.run} ended."]
    head = survey.snapshot
    lines = [f"Branch {branch} starts at {(head.head or '')[:8]} ({line(head.branch or 'detached HEAD')})."]
    return lines + (["Your uncommitted changes are not part of it."] if survey.is_dirty else [])


def plan(plan: Plan) -> list[str]:
    criteria = plan.criteria
    lines = [f"Plan complete with {count(len(plan.tickets), 'step')}. Proceeding to implementation."]
    lines += [f"  {number}. {line(text)}" for number, text in enumerate(criteria[:CRITERIA_SHOWN], 1)]
    if len(criteria) > CRITERIA_SHOWN:
        lines.append(f"  and {len(criteria) - CRITERIA_SHOWN} more criteria")
    return lines + [f"  {note}" for note in assumptions(plan)[:5]]


def assumptions(plan: Plan) -> list[str]:
    return [f"Assumed: {line(text, 400)}" for text in plan.assumptions]


def plan_for_approval(plan: Plan) -> str:
    lines = [f"The plan: {line(plan.summary, 600)}"]
    room = max(_ROOM_FOR_TICKETS // len(plan.tickets), 80)
    each = max(_CRITERIA_TO_APPROVE // len(plan.tickets), 1)
    for ticket in plan.tickets[:_TICKETS_SHOWN]:
        lines.append(f"- {line(f'{ticket.title}. {ticket.description}', room)}")
        lines += [f"    - {line(text, 160)}" for text in ticket.acceptance[:each]]
        lines += [f"    - and {len(ticket.acceptance) - each} more criteria"] if ticket.acceptance[each:] else []
    lines += [f"and {len(plan.tickets) - _TICKETS_SHOWN} more tickets"] if plan.tickets[_TICKETS_SHOWN:] else []
    lines += [f"Assumed: {line(text)}" for text in plan.assumptions[:5]]
    lines += [f"Left out: {line(text)}" for text in plan.non_goals[:3]]
    return "\n".join([*lines, "Say yes to go ahead, or say what to change."])


def base_state(base: Assessment | None) -> list[str]:
    unwell = [check for check in base.checks if check.verdict != "passed"] if base else []
    lines = [f"Before any change, {line(check.name)}: {line(check.detail)}" for check in unwell]
    return lines if not base or base.checks else [f"The base was not checked: {line(base.doubts[0].detail, 400)}"]


def implementation(iteration: int, limit: int, feedback: Feedback) -> list[str]:
    lines = [f"Sent back: {some(feedback.headlines, 3)}"] if feedback else []
    lines += [f"Iteration: {iteration}/{limit}"] if iteration > 1 else []
    return [*lines, "Delegating to Loid for implementation..."]


def refusal(run: Run, key: str | None, denied: Sequence[str], work: Implementation) -> str:
    refused = f"{f'[{key}] ' if key else ''}Loid was refused permission to use {some(denied)}."
    if not run.is_leadless:
        return f"{refused} Allow it, or accept edits."
    advice = "To grant it, resume with a rule such as --allow 'Bash(npm *)'."
    return f"{refused} He says: {line(work.summary, 600)}\n{advice}"


def judging(run: Run) -> tuple[list[str], list[str]]:
    """What to say before the review, and before the verification."""
    if run.mode == "sequential":
        review = ["Implementation complete. Delegating to Lawliet for review..."]
        return review, ["Review complete. Delegating to Alphonse for verification..."]
    if run.is_leadless:
        return ["Implementation complete. Delegating to Lawliet for review, and to Alphonse for verification..."], []
    return [
        "Implementation complete. Now starting PARALLEL review and verification.",
        f"Creating team: {TEAM_NAME}",
        "Spawning teammates:",
        "  - Reviewer (Lawliet): Checking code quality",
        "  - Verifier (Alphonse): Running verification gates",
        "Waiting for parallel completion...",
    ], []
