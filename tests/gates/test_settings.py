import subprocess
import sys
from pathlib import Path

import pytest

import podium
from podium.gates.settings import load_settings
from podium.model.checks import Check
from podium.model.errors import UserError
from podium.model.settings import SETTINGS_FILE, Settings

FULL = """\
# Réglages
checks:
  unit: pytest -q
  e2e:
    run: |
      make e2e
  style: {run: ./check, kind: types}
timeout: 600
setup: uv sync
copy: [.env, config/local.yaml]
models:
  riko: haiku
  loid: [sonnet, opus]
max_iterations: 3
max_parallel: 2
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / ".claude").mkdir(exist_ok=True)
        (tmp_path / SETTINGS_FILE).write_bytes(text.encode(encoding))
        return load_settings(tmp_path)

    return load


def test_without_a_file_there_are_defaults_and_yaml_is_not_imported(tmp_path):
    assert load_settings(tmp_path) == Settings()
    code = (
        "import pathlib, sys; from podium.gates.settings import load_settings;"
        "load_settings(pathlib.Path(sys.argv[1])); sys.exit('yaml' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path], cwd=Path(podium.__file__).parents[1], check=True)


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "---\n", "checks:\n#  tests: pytest\n"])
def test_an_empty_file_or_section_keeps_the_defaults(load, text):
    assert load(text) == Settings()


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8", "\r\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_every_setting_is_read_however_the_file_was_saved(load, encoding, newline):
    assert load(FULL.replace("\n", newline), encoding) == Settings(
        checks=(Check("unit", "pytest -q"), Check("e2e", "make e2e"), Check("style", "./check", "types")),
        timeout=600,
        setup="uv sync",
        copy=(".env", "config/local.yaml"),
        models={"riko": ("haiku",), "loid": ("sonnet", "opus")},
        max_iterations=3,
        max_parallel=2,
    )


def test_a_checks_kind_follows_from_its_name(load):
    kinds = {
        "build": "build",
        "typecheck": "types",
        "type-check": "types",
        "mypy": "types",
        "Lint_js": "lint",
        "build-tests": "tests",
        "prototype": "tests",
    }
    checks = load("checks:\n" + "".join(f"  {name}: x\n" for name in kinds)).checks
    assert {check.name: check.kind for check in checks} == kinds


def test_a_command_that_yaml_would_convert_is_kept_as_typed(load):
    assert load("checks: {on: true}").checks == (Check("on", "true"),)


@pytest.mark.parametrize(
    ("text", "line", "fix"),
    [
        ("timeout: 5\nmax_iteration: 3", 2, "Did you mean `max_iterations`?"),
        ("colour: red", 1, "Use one of checks, timeout"),
        ("checks:\n\ttests: pytest", 2, "Use spaces"),
        ("timeout: 5\n\ntimeout: 6", 3, "`timeout` twice"),
        ("checks:\n  a: x\n  a: y", 3, "`a` twice"),
        ('max_iterations: "3"', 1, "without quotes"),
        *[(f"max_iterations: {value}", 1, "from 1 to 10") for value in ("0", "-1", "true", "11", "2.5", "010", "[3]")],
        ("timeout: 10m", 1, "whole number"),
        ("timeout: 1:30", 1, "whole number"),
        ("timeout:600", 1, "a space after the colon"),
        ("checks:\n  - pytest", 2, "`tests: pytest`"),
        ("checks:\n  tests:", 2, "`checks.tests` is empty"),
        ("checks:\n  tests: [pytest, -q]", 2, "must be text"),
        ("checks:\n  tests:\n    kind: lint", 3, "Add `run: COMMAND`"),
        ("checks:\n  tests:\n    run: x\n    kind: test", 4, "Did you mean `tests`?"),
        ("checks:\n  tests:\n    rnu: x", 3, "Did you mean `run`?"),
        ("checks:\n  lint: ! grep -r TODO src", 2, "in quotes"),
        ("checks:\n  lint: !grep -r TODO src", 2, "in quotes"),
        ("checks:\n  tests: echo a: b", 2, "single quotes"),
        ("setup: 'make\ntimeout: 5\n", 1, "close any quote"),
        ("setup: “make all”", 1, "straight quotes"),
        ("checks:\n\u00a0\u00a0tests: pytest", 2, "ordinary spaces"),
        ("copy:\n  - ../.env", 2, "inside the project"),
        ("setup: uv\u00a0sync", 1, "no-break space"),
        ("checks:\n  lint:\u00a0\n    run: x", 2, "no-break space"),
        ("```yaml\ntimeout: 5\n```", 1, "Markdown"),
        ("copy: /etc/hosts", 1, "inside the project"),
        ("models:\n  lloyd: opus", 2, "Did you mean `loid`?"),
        ("models:\n  loid:\n    - sonnet\n    - Opus", 4, "Did you mean `opus`?"),
        ("models: {loid: []}", 1, "names no model"),
    ],
)
def test_a_mistake_is_one_message_with_the_file_the_line_and_the_fix(load, text, line, fix):
    with pytest.raises(UserError) as raised:
        load(text)
    message = str(raised.value)
    assert message.startswith(f"{SETTINGS_FILE}, line {line}: ")
    assert fix in message
    assert "\n" not in message


def test_another_encoding_is_named_as_the_cause(load):
    with pytest.raises(UserError, match=r"line 2: .*Save the file as UTF-8"):
        load("timeout: 5\nsetup: echo café au lait\n", "cp1252")


def test_a_file_that_cannot_be_read_is_not_taken_for_absent(tmp_path):
    (tmp_path / SETTINGS_FILE).mkdir(parents=True)
    with pytest.raises(UserError, match="cannot be read"):
        load_settings(tmp_path)
