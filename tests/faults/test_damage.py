"""A damaged file, or no Python, gives one message, leaves the session free, and passes no gate."""

import json
import os
import shutil
import subprocess

import pytest

from podium.demo import sample
from podium.model.places import PLUGIN_ROOT, data_home
from podium.model.text import MARKER
from support.backlog import OBSERVED, cheap
from support.driver import HONEST, edit
from support.faults import carry_out, chat, complaint, false_claim, finish, hook, journal, message_of, slash

STATE = ".claude/team-orchestration.local.md"
HARMS = {
    "truncated": lambda content: content[: len(content) // 2],
    "garbage": lambda content: b"\xff\x00garbage" * 600,
    "empty": lambda content: b"",
    "not UTF-8": lambda content: content.replace(b'":"', b'":"\xff').replace(b'["', b'["\xff'),
}
harms = pytest.mark.parametrize("harm", HARMS.values(), ids=list(HARMS))


def damage(harm, *paths):
    assert paths
    for path in paths:
        path.write_bytes(harm(path.read_bytes()))


@pytest.fixture
def started(slug, driver, session):
    cheap(slug)
    return driver.start("--quick")


def goes_on(project, driver):
    assert "<podium-next>" in slash(project, "podium", "resume").stdout
    return finish(driver)["status"] == "verified"


@harms
def test_a_damaged_journal(slug, driver, started, harm):
    path = slug.repo.home / "journal.db"
    whole = path.read_bytes()
    damage(harm, path)

    for command in (["next"], ["status"], ["report", "r1.implement.1"], ["check"], ["start", "orchestrate", "More"]):
        assert f"{path} is damaged" in complaint(driver, *command)
    [message] = chat(slug)
    assert f"{path} is damaged" in message
    assert "NOT verified" in false_claim(slug)

    path.write_bytes(whole)
    assert goes_on(slug, driver)


def test_a_new_journal_inherits_nothing_from_the_runs_of_the_old_one(slug, driver, started):
    assert finish(driver)["status"] == "verified"
    snapshots = slug.git("for-each-ref", "refs/podium/r1")
    (slug.repo.home / "journal.db").unlink()

    run = driver.start("--quick", task="Something else")["run"]
    driver.play(until="implement")

    assert "Something else" in driver.podium("brief", f"{run}.implement.1").stdout
    assert slug.git("for-each-ref", "refs/podium/r1") == snapshots


@pytest.mark.parametrize("harm", [*HARMS.values(), lambda content: b"[1, 2, 3]"], ids=[*HARMS, "numbers"])
def test_a_damaged_session_marker(slug, driver, started, harm):
    damage(harm, *data_home().glob("live/*"))
    [message] = chat(slug)
    assert "damaged" in message
    assert "NOT verified" in hook(slug, "Stop", last_assistant_message=MARKER).stdout

    assert "<podium-next>" in slash(slug, "podium", "resume").stdout
    damage(harm, *data_home().glob("live/*"))
    assert "damaged" in complaint(driver, "next")
    assert goes_on(slug, driver)


def test_a_damaged_confinement_stops_only_podiums_agents(slug, driver, started):
    (data_home() / "confined").mkdir()
    (data_home() / "confined" / str(os.getpid())).write_text("[")
    call = {"tool_name": "Write", "tool_input": {"file_path": str(slug.root / "a")}, "transcript_path": "t.jsonl"}

    done = hook(slug, "PreToolUse", agent_id="a1", agent_type="podium:loid", **call)

    assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert message_of(hook(slug, "PreToolUse", **call)) == ""


@pytest.mark.parametrize(
    "harm",
    [
        lambda content: content[:60],
        HARMS["garbage"],
        HARMS["empty"],
        lambda content: content.replace(b'"in_progress"', b'"\\UFFFFFFFF"'),
        lambda content: content.replace(b'"in_progress"', b"\n       " + b" -" * 2000),
    ],
    ids=["truncated", "garbage", "empty", "no character", "nested"],
)
def test_a_damaged_state_file_is_no_verdict_and_is_written_again(slug, driver, started, harm):
    while (step := driver.json("next")["dispatch"][0])["kind"] != "review":
        carry_out(step, driver.podium)
    damage(harm, slug.root / STATE)

    assert STATE in complaint(driver, "merge")
    assert driver.json("next")["dispatch"] == [step]
    assert "stopped" not in hook(slug, "UserPromptSubmit", prompt="Hello").stdout
    assert not journal(slug).overrides
    assert driver.json("merge")["missing"] == ["review", "verification"]


@harms
def test_damaged_receipts_let_no_failure_through(slug, driver, started, harm):
    def podium(*arguments, stdin=""):
        assert driver.podium(*arguments, stdin=stdin).exit_code == 0
        if arguments == ("brief", "r1.implement.1"):
            (slug.root / "work.txt").write_text("BROKEN\n")
            assert driver.podium("check").exit_code == 1
            damage(harm, *set(slug.repo.home.glob("checks/r1/*/*/receipt.json")) - base)

    carry_out(started["dispatch"][0], driver.podium)
    base = set(slug.repo.home.glob("checks/r1/*/*/receipt.json"))

    assert finish(driver, podium)["status"] == "verified"
    assert slug.read("work.txt") == "Right\n"


@pytest.mark.parametrize("is_gone", [False, True])
def test_a_lost_receipt_of_the_base_hides_no_skipped_test(slug, driver, is_gone):
    slow = {"run": "python -m pytest slow/check_slow.py", "when": "final"}
    settings = json.dumps({"checks": {"test": "python -m pytest", "slow": slow}, "max_iterations": 1})
    slug.commit({".claude/podium.yaml": settings, "slow/check_slow.py": "def test_old():\n    assert 0\n"})
    driver.start("--quick")
    driver.play(until="implement")
    damage(HARMS["truncated"], *slug.repo.home.glob("checks/r1/*/*/receipt.json"))
    if is_gone:
        shutil.rmtree(slug.repo.home / "checks/r1")
    skip = "def slugify(title):\n    if title == 'Top 10':\n        raise __import__('unittest').SkipTest\n"
    files = HONEST | {"slug.py": sample.WRONG.replace("def slugify(title):\n", skip)}

    order = driver.play(implement=edit(files), verify=OBSERVED)

    assert order["status"] == "failed"
    assert "skipped:tests/test_slug.py::test_keeps_digits" in order["say"]


def test_no_python(slug, driver, started, tmp_path):
    (environment,) = (data_home() / "envs").iterdir()
    environment.rename(tmp_path / "away")
    (tmp_path / "bin").mkdir()
    for name in ("cat", "git"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    bare = {"PATH": str(tmp_path / "bin")}

    done = subprocess.run([PLUGIN_ROOT / "scripts/podium", "check"], env=os.environ | bare, capture_output=True)
    [line] = done.stderr.decode().splitlines()
    assert (done.returncode, done.stdout) == (1, b"")
    assert "found no Python" in line
    [message] = chat(slug, bare)
    assert line in message
    assert slash(slug, "orchestrate", "More", bare).returncode == 2

    (tmp_path / "away").rename(environment)
    assert goes_on(slug, driver)
