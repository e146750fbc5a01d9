import shutil
import subprocess
from pathlib import Path

import pytest

from support.native import cases, ids, native  # noqa: F401

pytestmark = pytest.mark.usefixtures("native")


def manifest(name, more=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{more}'


def case(name, body):
    return f"#[test]\nfn {name}() {{\n    {body}\n}}\n"


ADD = "pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n"
DOC = "/// ```\n/// assert_eq!(calc::math::add(1, 2), 3);\n/// ```\n"
UNIT = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(super::add(1, 2), 3);\n    }\n}\n"
SMALL = {"Cargo.toml": manifest("calc", "[lib]\ndoctest = false\n"), "src/lib.rs": ADD + UNIT}
WORKSPACE = {
    "Cargo.toml": manifest("calc", '[workspace]\nmembers = ["extra"]\n'),
    "src/lib.rs": "pub mod math;\n" + case("old", "assert_eq!(1, 2);"),
    "src/math.rs": DOC + ADD + UNIT,
    "tests/whole.rs": case("sums", "assert_eq!(calc::math::add(2, 2), 4);") + "#[ignore]\n" + case("slow", ""),
    "extra/Cargo.toml": manifest("extra", "[lib]\ndoctest = false\n"),
    "extra/src/lib.rs": '#[path = "other.rs"]\nmod inner;\n',
    "extra/src/other.rs": "#[should_panic]\n" + case("panics", "panic!();"),
}


def test_unit_integration_and_doc_tests_of_a_workspace_all_run_past_an_old_failure(start, project, monkeypatch):
    monkeypatch.setenv("RUST_BACKTRACE", "1")
    run = start(WORKSPACE)
    assert cases(run, run.base) == [
        ("extra/src/other.rs::panics", "passed"),
        ("src/lib.rs::old", "failed"),
        ("src/math.rs::doc::math::add", "passed"),
        ("src/math.rs::tests::adds", "passed"),
        ("tests/whole.rs::slow", "skipped"),
        ("tests/whole.rs::sums", "passed"),
    ]
    assert (run.base.verdict, project.git("status", "--porcelain")) == ("passed", "")
    found = run.check({"src/math.rs": "\n" + DOC + ADD.replace("+", "-") + UNIT})
    assert ids(found.problems) == ["src/math.rs::tests::adds", "tests/whole.rs::sums", "src/math.rs::doc::math::add"]
    assert (found.old_failures, found.weakenings) == (("src/lib.rs::old",), ())
    assert "left: -1" in found.problems[0].detail
    assert '"reason"' not in Path(found.checks[0].log).read_text()


def test_tests_are_found_by_the_names_that_cargo_prints(start):
    deep = {"src/lib.rs": "pub mod math;\nmod deep;\n", "src/deep/mod.rs": ADD + UNIT.replace("3)", "4)")}
    run = start(WORKSPACE | deep)
    expected = {
        "math::tests::adds": "passed",
        "crate::math::tests::adds": "passed",
        "src/math.rs::math::tests::adds": "passed",
        "src/math.rs - math::add (line 1)": "passed",
        "deep::tests::adds": "failed",
        "whole::sums": "passed",
        "slow": "skipped",
        "extra::other::panics": "passed",
        "tests::adds": None,
        "other::tests::adds": None,
    }
    assert run.gate.outcomes(run.base, expected) == expected


def test_a_compile_error_is_one_diagnostic_and_removes_no_test(start):
    found = start(SMALL).check({"src/lib.rs": ADD.replace("+ b", "+ c") + UNIT})
    assert (ids(found.problems), found.weakenings) == (["src/lib.rs: E0425", "check:cargo test"], ())
    assert found.problems[0].detail.endswith("(line 2)")


def test_a_stale_lock_file_fails_and_stays_as_it_is(start, project):
    lock = 'version = 3\n\n[[package]]\nname = "calc"\nversion = "0.1.0"\n'
    run = start(SMALL | {"Cargo.lock": lock})
    found = run.check({"Cargo.toml": SMALL["Cargo.toml"].replace("0.1.0", "0.2.0")})
    assert (run.base.verdict, found.verdict, project.read("Cargo.lock")) == ("passed", "failed", lock)
    assert "lock file" in found.problems[0].detail


def test_checkouts_that_share_a_target_folder_each_run_their_own_code(start, project, tmp_path, monkeypatch):
    monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path / "shared"))
    run = start(SMALL)
    other = shutil.copytree(project.root, tmp_path / "other")
    project.write({"src/lib.rs": ADD.replace("+", "-") + UNIT})
    subprocess.run(["cargo", "test"], cwd=other, check=True, capture_output=True)
    assert ids(run.check().problems) == ["src/lib.rs::tests::adds"]


def test_a_hang_leaves_the_tree_as_it_was(start, project):
    run = start(SMALL | {"build.rs": "fn main() { loop { std::thread::park(); } }"}, timeout=3)
    assert (run.base.verdict, project.git("status", "--porcelain")) == ("unverified", "")


def test_a_test_that_exits_with_0_fails_the_check(start):
    found = start(SMALL).check({"tests/exit.rs": case("a", "std::process::exit(0);") + case("b", "panic!();")})
    assert found.verdict == "failed"


def test_a_quiet_recipe_and_a_noisy_test_lose_no_result(start):
    noisy = case("noisy", 'std::process::Command::new("printf").arg("ok then").status().unwrap(); panic!();')
    recipe = "test:\n    cargo test -q -- --test-threads=1\n"
    run = start(SMALL | {"tests/a.rs": noisy, "tests/b.rs": case("fine", ""), "justfile": recipe})
    assert ([check.command for check in run.base.checks], run.base.verdict) == (["just test"], "passed")
    assert [outcome for _, outcome in cases(run, run.base)] == ["passed", "failed", "passed"]


def test_a_program_with_its_own_harness_is_one_test(start):
    own = {"Cargo.toml": SMALL["Cargo.toml"] + '[[test]]\nname = "own"\nharness = false\n'}
    run = start(SMALL | own | {"tests/own.rs": "fn main() {}\n"})
    assert ids(run.check({"tests/own.rs": "fn main() { panic!(); }\n"}).problems) == ["tests/own.rs"]


def test_an_old_clippy_error_neither_blocks_nor_hides_one_in_another_crate(start, project):
    lint = "pub fn {}() -> i32 {{\n    return 1;\n}}\n"
    pipeline = {".github/workflows/ci.yml": "- run: cargo clippy --all-targets -- -D warnings\n"}
    run = start(SMALL | pipeline | {"src/lib.rs": lint.format("old") + ADD + UNIT})
    assert (run.base.verdict, run.base.old_failures) == ("passed", ("1 error of clippy",))
    assert project.git("status", "--porcelain") == ""
    found = run.check({"tests/new.rs": lint.format("new") + case("uses", "new();")})
    assert ids(found.problems) == ["tests/new.rs: clippy::needless_return"]


def test_turning_tests_off_in_the_manifest_is_a_weakening_and_a_new_version_is_not(start):
    run = start(SMALL)
    assert run.check({"Cargo.toml": SMALL["Cargo.toml"].replace("0.1.0", "0.2.0")}).weakenings == ()
    assert "config:Cargo.toml" in ids(run.check({"Cargo.toml": SMALL["Cargo.toml"] + "test = false\n"}).weakenings)
