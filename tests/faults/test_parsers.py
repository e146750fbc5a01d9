"""What fuzzing found: input that raised something other than a UserError, or took time out of all proportion."""

import json
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from podium.engine import intake
from podium.engine.backlog_file import tickets_of
from podium.gates import makefiles, settings_file, shell
from podium.gates.tools import RUNNERS, libtest
from podium.gates.tools.tool import Launch
from podium.model.checks import Check
from podium.model.errors import UserError
from podium.workflows.reports import Review
from support.backlog import cheap

LONG = 100_000
DEEP = "[" * 5000
BEYOND_THE_STACK = "[" * 1_000_000
HUGE = "1" * 5000
GO_EVENTS = "relay/go-test.1.ended"


@pytest.fixture
def quick():
    began = time.process_time()
    yield
    assert time.process_time() - began < 3


def cases(**named):
    return [pytest.param(*case if isinstance(case, tuple) else [case], id=name) for name, case in named.items()]


def reports(folder, name, text):
    (folder / "relay").mkdir()
    (folder / "output").touch()
    (folder / name).write_text(f"{json.dumps({'folder': str(folder)})}\n{text}" if name == GO_EVENTS else text)
    launch = Launch(Check("test", "./test", junit="report.xml"), folder, folder, [["./test"]], 0)
    return [report for runner in RUNNERS if (report := runner.report(launch))]


@pytest.mark.parametrize(
    "value",
    cases(beyond_unicode=r'"\U01e99900"', overflow=r'"\UFFFFFFFF"', nul=r'"a\0"', half=r'"\ud800"', deep=DEEP),
)
def test_settings_that_no_command_can_hold_are_refused_by_line(quick, value):
    with pytest.raises(UserError, match="line 2"):
        settings_file.parse(f"timeout: 5\nsetup: {value}\n".encode())


def test_a_huge_number_in_the_settings_is_refused():
    with pytest.raises(UserError, match="whole number"):
        settings_file.parse(f"timeout: {HUGE}".encode())


@pytest.mark.parametrize(
    ("name", "text"),
    cases(
        commas=("t.json", json.dumps([{"title": "a", "files": "," * LONG}])),
        open_box=("t.md", f"- [{' ' * LONG}a"),
        open_comments=("t.md", f"- [ ] a {'<!--' * LONG}"),
        merges=(
            "t.yaml",
            "a0: &a0 {title: a}\n"
            + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(24))
            + "tickets: [*a24]\n",
        ),
    ),
)
def test_a_repetitive_backlog_is_read_quickly(quick, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert len(tickets_of(name, tmp_path)) == 1


@pytest.mark.parametrize(
    ("name", "text"),
    cases(
        no_action=(GO_EVENTS, '{"Package": "p"}'),
        no_output=(GO_EVENTS, '{"Package": "p", "Action": "output"}'),
        huge_line=(GO_EVENTS, f"a.go:{HUGE}: bad"),
        wrong_type=("output", '{"file": "a", "code": "", "message": "", "line": {}, "hint": 0}'),
        deep=("output", f'{{"noqa_row": {BEYOND_THE_STACK}'),
    ),
)
def test_output_that_only_resembles_a_report_is_incomplete(tmp_path, name, text):
    assert {report.complete for report in reports(tmp_path, name, text)} == {False}


@pytest.mark.parametrize("depth", [5000, 30_000, 45_000, 100_000])
def test_a_deeply_nested_report_is_refused(depth):
    ask = SimpleNamespace(returns=Review)
    with pytest.raises(intake.InvalidReport):
        intake.parse('{"a":' * depth + "1" + "}" * depth, ask)


def test_an_unreadable_report_is_no_pass(slug, driver):
    slug.write({"odd": f'{{"noqa_row": {BEYOND_THE_STACK}\n'})
    cheap(slug, checks={"test": "true", "lint": "cat odd"})
    result = driver.podium("check")
    assert result.exit_code != 0
    assert "stopped before the end" in result.output


@pytest.mark.parametrize(
    ("name", "text", "found"),
    cases(
        spaces=("output", " " * LONG, 0),
        open_objects=("output", '{\n"version":\n' * 20_000, 0),
        long_class=("report.xml", f'<testcase classname="{"$" * LONG}" name="a"/>', 1),
        blank_lines=(
            GO_EVENTS,
            json.dumps({"Package": "p", "Action": "output", "Output": "\n" * LONG})
            + '\n{"Package": "p", "Action": "fail"}',
            1,
        ),
    ),
)
def test_repetitive_output_is_read_quickly(quick, tmp_path, name, text, found):
    assert sum(len(report.cases) for report in reports(tmp_path, name, text)) == found


def test_repetitive_rust_output_is_read_quickly(quick):
    assert not libtest.read(f"running 1 test\ntest {'a - ' * LONG}", "program", str).complete
    assert libtest.test_id("a::" * 20_000 + "b", Path("/lib.rs"), Path("/"), lambda path: "").endswith("a::b")


@pytest.mark.parametrize("text", cases(blank="\n" * LONG, word="s" * LONG, open_defines="define a\n" * 20_000))
def test_a_repetitive_makefile_is_read_quickly(quick, text):
    for read in (makefiles.of_make, makefiles.of_just):
        assert list(read(f"test:\n\ttrue\n{text}", ()).targets) == ["test"]


def test_unused_rules_are_dropped_quickly(quick):
    assert makefiles.in_use({"test"}, "test:\n" + "other:\n" * 30_000) == ["test:"]


@pytest.mark.parametrize("command", cases(nul="make -f a\0 test", long=f"make -C {'a' * 5000} test"))
def test_a_command_with_an_impossible_path_stays_as_it_is(tmp_path, command):
    assert shell.steps(command, tmp_path) == [command.split()]
