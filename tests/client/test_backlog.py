"""Work in worktrees, under the client's own permission checks."""

import json
import threading
from pathlib import Path

import pytest

from podium.demo import sample
from podium.demo.server import call
from podium.model.text import MARKER
from support.backlog import OBSERVED, log, module, ticket, worktrees
from support.stage import BUILD, TEAMS, once


def honest(brief):
    files = module(brief.field("Ticket"))
    return [*(brief.write(path, text) for path, text in files.items()), brief.check(), sample.DONE]


def backlog(stage, *tickets, implement=honest):
    stage.cast.parts |= {"implement": implement, "verify": lambda brief: [OBSERVED]}
    stage.project.commit({"tickets.json": json.dumps({"tickets": tickets})})
    return "/backlog tickets.json"


def test_a_slow_ticket_holds_up_no_other_and_nothing_is_refused(stage):
    last_has_begun = threading.Event()

    def implement(brief):
        first, *rest = honest(brief)
        if brief.field("Ticket") == "c":
            last_has_begun.set()
        return [once(last_has_begun, first) if brief.field("Ticket") == "slow" else first, *rest]

    seen = stage.headless(backlog(stage, ticket("slow"), ticket("b"), ticket("c", "b"), implement=implement))

    assert stage.status() == "verified"
    assert sorted(log(stage.project)) == ["Add b", "Add c", "Add slow"]
    assert stage.brief("c.implement.1").began < stage.brief("slow.implement.1").ended
    assert "git merge podium-r1" in seen
    assert all("<podium-next>" in request.last for request in stage.cast.lead.requests[:-1])
    assert [entry for entry in stage.stream if entry.get("permission_denials")] == []
    assert stage.project.git("status", "--porcelain") == ""
    assert worktrees(stage.project) == []


@pytest.mark.parametrize("flags", [("--teammate-mode", "tmux"), ("--permission-mode", "auto")])
def test_an_interactive_backlog_needs_no_answer_and_no_pane(stage, flags):
    prompt = backlog(stage, ticket("a"), ticket("b"))
    with stage.terminal(*flags, env=TEAMS) as terminal:
        terminal.type(prompt)
        terminal.wait_for("git merge podium-r1", timeout=150)

    assert stage.status() == "verified"
    assert not any(getattr(event, "teammate", None) for event in stage.run().events)


def test_a_backlog_lands_with_hooks_off(stage):
    *flags, settings = stage.flags
    stage.flags = (*flags, json.dumps(json.loads(settings) | {"disableAllHooks": True}))
    folder = stage.home / ".local/share/podium/worktrees"
    folder.mkdir(parents=True)

    stage.headless(backlog(stage, ticket("a"), ticket("b", "a")), "--add-dir", str(folder))

    assert log(stage.project) == ["Add a", "Add b"]
    assert stage.stream[-1]["permission_denials"] == []


def replies_to(stage, calls, *flags):
    """What the client answers when Loid makes these calls in his worktree. It takes a function of that folder."""
    made = []

    def implement(brief):
        made.extend(calls(Path(brief.field("Directory"))))
        return [*([one] for one in made), {"status": "blocked", "summary": "Only looking."}]

    stage.headless(backlog(stage, ticket("a"), implement=implement), *flags)
    return stage.brief("a.implement.1").replies[: len(made)]


def test_what_needs_no_approval_in_the_project_needs_none_in_a_worktree(stage):
    commands = {
        "echo made > new.txt && cat new.txt": "made",
        "git status --short | head -3": "?? new.txt",
        "git log -1 --stat && git diff": "tickets.json",
        "cd tests && ls": "test_slug.py",
        "mkdir -p docs && touch docs/page.md && ls docs": "page.md",
        "python - <<'EOF'\nimport os; print(os.path.basename(os.getcwd()) * 9)\nEOF": "a" * 9,
    }
    stage.flags = (*stage.flags, "--allowedTools", "Bash(python *)", "Read")

    replies = replies_to(stage, lambda _: [call("Bash", command=command) for command in commands])

    for reply, expected in zip(replies, commands.values(), strict=True):
        assert expected in reply
    assert stage.stream[-1]["permission_denials"] == []
    assert stage.project.git("status", "--porcelain") == ""


def test_a_worktree_allows_no_more_than_the_project(stage):
    def calls(worktree):
        return [
            call("Write", file_path=str(worktree / "new.py"), content=""),
            call("Bash", command="perl -e 'open F, q(>new.py)'"),
            call("Bash", command="git diff --output=new.py"),
            call("Bash", command="git blame slug.py"),
        ]

    replies_to(stage, calls, "--permission-mode", "manual", "--disallowedTools", "Bash(git blame *)")

    assert len(stage.stream[-1]["permission_denials"]) == 4
    assert not (worktrees(stage.project)[0] / "new.py").exists()


@pytest.mark.parametrize("mode", ["acceptEdits", "auto"])
def test_what_the_project_denies_is_denied_in_a_worktree(stage, mode):
    rules = [
        "Read(a.txt)",
        "Read(./conf/b.txt)",
        "Read(/private/**)",
        f"Read(/{stage.project.root}/d.*)",
        "Edit(gen/e/**)",
    ]
    files = dict.fromkeys(["conf/a.txt", "conf/b.txt", "private/c.txt", "d.txt"], "SECRET")
    stage.project.commit(files | {".claude/settings.json": json.dumps({"permissions": {"deny": rules}})})

    def calls(worktree):
        reads = [call("Read", file_path=str(worktree / name)) for name in files]
        commands = [*(f"cat {name}" for name in files), "mkdir -p gen/e && echo x > gen/e/x"] if mode != "auto" else []
        write = call("Write", file_path=str(worktree / "gen/e/x"), content="x")
        return [*reads, write, *(call("Bash", command=command) for command in commands)]

    replies = replies_to(stage, calls, "--permission-mode", mode)

    assert len(replies) >= 5
    assert "SECRET" not in "".join(replies)
    assert not (worktrees(stage.project)[0] / "gen/e/x").exists()


def test_an_agent_that_outlasts_its_run_stays_in_its_worktree(stage):
    def implement(brief):
        def after_the_session_has_let_go():
            for marker in (stage.home / ".local/share/podium/live").iterdir():
                marker.unlink()
            return [call("Bash", command="touch late.txt")]

        return [after_the_session_has_let_go, sample.DONE]

    stage.headless(backlog(stage, ticket("a"), implement=implement))

    assert (worktrees(stage.project)[0] / "late.txt").exists()


def test_an_agent_cannot_write_to_the_project_or_to_another_tickets_tree(stage):
    root = stage.project.root

    def calls(worktree):
        return [
            call("Write", file_path=str(root / "new.py"), content=""),
            call("Write", file_path="new.py", content=""),
            call("Write", file_path=str(worktree.with_name("b") / "new.py"), content=""),
            call("Read", file_path=str(root / "slug.py")),
            call("Bash", command=f"touch '{root}/new.py'"),
            call("Bash", command="cd .. && touch b/new.py"),
        ]

    replies = replies_to(stage, calls, "--allowedTools", "Bash", "Edit")

    assert ["outside your worktree" in reply for reply in replies] == [True] * 6
    assert stage.project.git("status", "--porcelain") == ""


def test_a_second_session_is_isolated_and_both_builds_finish(stage):
    first_is_at_work, second_is_over = threading.Event(), threading.Event()

    def implement(brief):
        first, *rest = sample.PARTS["implement"](brief)
        if brief.step.startswith("r1."):
            first_is_at_work.set()
            first = once(second_is_over, first)
        return [first, *rest]

    stage.cast.parts["implement"] = implement
    other = threading.Thread(target=stage.headless)
    other.start()
    assert first_is_at_work.wait(60)
    seen = stage.headless(BUILD)
    untouched = stage.project.git("status", "--porcelain") == ""
    second_is_over.set()
    other.join()

    assert "so this run gets a worktree" in seen
    assert MARKER in seen
    assert untouched
    assert (stage.status("r1"), stage.status("r2")) == ("verified", "verified")
    assert stage.project.git("show", "podium-r2:slug.py") == sample.RIGHT.strip()
