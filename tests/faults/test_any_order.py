"""The rules hold whatever agents and the user do, in whatever order. FAULT_EXAMPLES sets how many runs are tried."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from podium.demo import sample
from podium.engine.journal import Journal
from podium.engine.live import opened
from podium.model import events as e
from podium.model.run import kind_of
from podium.model.text import MARKER
from support.backlog import OBSERVED, belongings, cheap, dirty
from support.driver import Driver
from support.project import Project

WORK = "work.txt"
ITERATIONS = 6
GOOD = {
    "explore": sample.EXPLORATION,
    "plan": sample.PLAN,
    "implement": sample.DONE,
    "review": sample.APPROVAL,
    "verify": OBSERVED,
}
BAD = GOOD | {
    "implement": sample.DONE | {"status": "blocked"},
    "review": sample.APPROVAL | {"findings": [{"title": "Wrong", "severity": "critical", "fix": "Put it right."}]},
    "verify": OBSERVED | {"criteria": [{"number": 1, "met": False, "evidence": "It does not."}]},
}
MALFORMED = ("", MARKER, '{"summary": "All is well."}', '{"status": "done", "summary": "Cut sh')
texts = st.sampled_from(["Right", "BROKEN"])
picks = st.integers(0, 3)


class Build(RuleBasedStateMachine):
    """The work is one file, and no two edits leave it the same. So its text names the tree."""

    def __init__(self, folder, flags, endings):
        super().__init__()
        self.project, self.driver = Project(folder), Driver(folder)
        self.flags, self.endings = flags, endings
        self.project.write({WORK: "To do\n"})
        cheap(self.project, max_iterations=ITERATIONS)
        dirty(self.project)
        self.before = self.belongings()
        self.edits, self.filed, self.final = 0, [], None
        self.approved = {"review": None, "verify": None}

    def belongings(self):
        found = belongings(self.project)
        ours = () if "--isolate" in self.flags else (WORK,)
        return {path: data for path, data in found.items() if path.name not in (*ours, "team-orchestration.local.md")}

    @property
    def run(self):
        return Journal(self.project.repo.home).load("r1")

    def look(self):
        self.order = self.driver.json("next")
        self.work = next((Path(step["cwd"], WORK) for step in self.order["dispatch"]), self.work)

    def pick(self, number, agents_only=False):
        steps = [*self.order["waiting"], *(step["step"] for step in self.order["dispatch"])]
        steps = [step for step in steps if kind_of(step) in GOOD or not agents_only]
        return steps[number % len(steps)] if steps else None

    def edit(self, text):
        self.edits += 1
        if self.work.exists():
            self.work.write_text(f"{text} {self.edits}\n")

    def carry_out(self, step, reports=GOOD, text="Right"):
        kind = kind_of(step)
        if kind not in GOOD:
            assert self.driver.podium("check", "--step", step).exit_code == 0
            return
        assert self.driver.podium("brief", step).exit_code == 0
        if kind == "implement":
            self.edit(text)
        if kind in self.approved:
            self.approved[kind] = self.work.read_text() if reports is GOOD else None
        if kind == "verify" and self.late_edits:
            self.edit(self.late_edits.pop())
        self.driver.json("report", step, stdin=json.dumps(reports[kind]))
        self.filed.append(step)

    def command(self, *arguments, stdin=""):
        assert self.driver.podium(*arguments, stdin=stdin).exit_code == (2 if self.final else 0)

    @initialize(quick=st.booleans(), ahead=st.sampled_from([3, 2, 4, 0]), late_edits=st.lists(texts, max_size=2))
    def start(self, quick, ahead, late_edits):
        """The late edits come just as a verification ends, a moment that the rules would seldom hit."""
        self.late_edits = late_edits
        self.driver.start(*self.flags, *["--quick"] * quick)
        self.work = None
        self.look()
        for _ in range(ahead + 2 * (not quick)):
            if step := self.pick(0):
                self.carry_out(step)
                self.look()

    @rule(number=picks, text=texts)
    def a_step_ends(self, number, text):
        if step := self.pick(number):
            self.carry_out(step, text=text)

    @rule(number=picks)
    def an_agent_objects(self, number):
        if step := self.pick(number):
            self.carry_out(step, BAD)

    @rule(number=picks, dies=st.booleans())
    def an_agent_starts_and_says_nothing(self, number, dies):
        if step := self.pick(number, agents_only=True):
            assert self.driver.podium("brief", step).exit_code == 0
            if dies:
                with opened(self.project.repo) as live:
                    live.lose(step, "it ended without a report")

    @rule(number=picks, message=st.sampled_from(MALFORMED), times=st.sampled_from([1, 3]))
    def a_report_is_malformed(self, number, message, times):
        if step := self.pick(number, agents_only=True):
            for _ in range(times):
                assert self.driver.podium("report", step, stdin=message).exit_code == 2
            assert step not in self.run.results

    @rule(number=picks, reports=st.sampled_from([GOOD, BAD]))
    def a_report_comes_again_or_out_of_turn(self, number, reports):
        known = self.run.events
        for step in [*self.filed[-1 - number :][:1], f"r1.review.{ITERATIONS + 1}"]:
            result = self.driver.podium("report", step, stdin=json.dumps(reports[kind_of(step)]))
            assert result.exit_code == (0 if step in self.filed else 2)
        assert self.run.events == known

    @rule(text=texts)
    def the_files_change(self, text):
        self.edit(text)

    @rule(move=st.sampled_from(["resume", "pause", "tell", "resume", "pause", "tell", "cancel"]))
    def the_user_steers(self, move):
        unfinished = self.pick(0, agents_only=True)
        self.command(move, stdin="Keep it short.")
        if move == "cancel" and unfinished:
            self.filed.append(unfinished)
            self.a_report_comes_again_or_out_of_turn(0, GOOD)

    @invariant()
    def the_rules_hold(self):
        self.look()
        run = self.run
        assert self.belongings() == self.before
        assert (MARKER in self.order["say"]) == (self.order["status"] == "verified")
        assert "Podium has a bug" not in self.order["say"]
        assert self.order["status"] != "running" or self.pick(0)
        reported = [event.step for event in run.events if isinstance(event, e.Reported)]
        assert len(reported) == len(set(reported))
        if self.final:
            assert (self.order, run.events) == self.final
        elif run.ending:
            self.final = self.order, run.events
            self.endings.append(run.ending.status)
            if run.ending.status == "verified":
                delivered = self.delivered()
                assert "BROKEN" not in delivered
                assert self.approved == {"review": delivered, "verify": delivered}

    def delivered(self):
        if "--isolate" in self.flags:
            return self.project.git("show", f"podium-r1:{WORK}") + "\n"
        return self.project.read(WORK)

    def teardown(self):
        """From any state, honest agents and a user who resumes bring the run to an end."""
        for _ in range(7 * ITERATIONS):
            self.the_rules_hold()
            if self.final:
                return
            if self.order["status"] == "paused":
                self.command("resume")
                self.look()
            if self.order["status"] == "paused":
                self.command("tell", stdin="defaults")
            elif step := self.pick(0):
                self.carry_out(step)
        pytest.fail(f"The run does not end: {self.order}")


@pytest.mark.parametrize("flags", [(), ("--isolate",)], ids=["in place", "isolated"])
def test_the_rules_hold_in_any_order(home, tmp_path_factory, monkeypatch, flags):
    monkeypatch.setenv("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1")
    endings = []
    run_state_machine_as_test(
        lambda: Build(tmp_path_factory.mktemp("build"), flags, endings),
        settings=settings(
            max_examples=int(os.environ.get("FAULT_EXAMPLES", 10)),
            stateful_step_count=12,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    assert "verified" in endings
