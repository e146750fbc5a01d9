import os
import time

import pytest

from podium.model.checks import Check, Counts
from support.native import cases, ids

RUNNER = r"""
mkdir "out";
my $failed = 0;
for my $file (glob "t/*.t") {
    my %tests = do "./$file";
    (my $suite = $file) =~ s/\W/_/g;
    open my $xml, ">", "out/$suite.xml";
    print $xml qq(<testsuites><testsuite name="$suite">);
    for (sort keys %tests) {
        my $failure = $tests{$_} ? "" : '<failure message="not ok"/>';
        $failed = 1 if $failure;
        print $xml qq(<testcase name="$_">$failure</testcase>);
    }
    print $xml "</testsuite></testsuites>";
}
exit $failed;
"""
PERL = {"run.pl": RUNNER, "t/math.t": "(adds => 1 + 1 == 2, old => 0)", "t/text.t": "(joins => 1)"}
CHECKS = (Check("test", "perl run.pl", junit="out/**/*.xml"),)
PASSING = '<testsuite><testcase classname="a" name="b"/></testsuite>'


def copying(report, code=0):
    return {"given": report}, (Check("test", f"sh -c 'cp given report.xml && exit {code}'", junit="report.xml"),)


def test_an_unknown_runner_is_compared_test_by_test(start):
    run = start(PERL, CHECKS)
    assert (run.base.verdict, run.base.tests) == ("passed", Counts(passed=2, failed=1))
    found = run.check({"t/math.t": "(adds => 1 - 1 == 2, old => 0)"})
    assert (ids(found.problems), found.old_failures) == (["t/math.t::adds"], ("t/math.t::old",))


def test_a_report_from_an_earlier_launch_does_not_count(start, project):
    run = start(PERL, CHECKS)
    (project.root / "t/text.t").unlink()
    os.utime(project.root / "out/t_text_t.xml", (time.time() + 999,) * 2)
    assert "gone:t/text.t::joins" in ids(run.check().weakenings)
    found = run.check({"run.pl": "exit 0;"})
    assert (found.verdict, found.checks[0].detail) == ("failed", "exited with 0 but left no test report")


@pytest.mark.parametrize(
    ("report", "code"),
    [
        (PASSING[:-5], 0),
        ("", 0),
        ("<testsuites/>", 0),
        (PASSING, 1),
        (PASSING.replace("/>", "><error/></testcase>"), 0),
        (PASSING.replace("<testsuite>", '<testsuite errors="1">'), 0),
    ],
)
def test_a_broken_or_contradictory_report_is_no_pass(start, report, code):
    assert start(*copying(report, code)).base.verdict == "unverified"


@pytest.mark.parametrize("mark", ["flakyFailure", "flakyError"])
def test_a_pass_on_a_retry_is_a_weakening(start, mark):
    run = start(*copying(PASSING))
    found = run.check({"given": PASSING.replace("/>", f"><{mark}/></testcase>")})
    assert (found.verdict, ids(found.weakenings)) == ("passed", ["flaky:a::b"])


def test_tests_are_named_by_their_source_files(start):
    files, checks = copying(
        '<testsuites><testsuite name="all"><testsuite name="inner">'
        '<testcase classname="org.shop.CartTest$Empty" name="total()"/>'
        '<testcase file="./spec/cart_spec.rb" classname="spec.cart_spec" name="is empty"><skipped/></testcase>'
        '<testcase name="3 - unplaced"/></testsuite></testsuite></testsuites>'
    )
    run = start(files | {"src/test/java/org/shop/CartTest.java": "", "spec/cart_spec.rb": ""}, checks)
    assert cases(run, run.base) == [
        ("inner::unplaced", "passed"),
        ("spec/cart_spec.rb::is empty", "skipped"),
        ("src/test/java/org/shop/CartTest.java::Empty::total", "passed"),
    ]


def test_a_known_runner_with_a_junit_setting_is_counted_once(start):
    checks = (Check("test", "python -m pytest --junitxml=report.xml", junit="report.xml"),)
    run = start({"test_a.py": "def test_a():\n    assert 1\n"}, checks)
    assert cases(run, run.base) == [("test_a.py::test_a", "passed")]


def test_old_failures_are_not_excused_when_they_keep_a_later_step_from_running(start):
    assert start(PERL, (Check("test", "perl run.pl && perl more.pl", junit="out/*.xml"),)).base.verdict == "unverified"
