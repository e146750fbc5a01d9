import json

import pytest

from podium.gates.discover import find_checks
from podium.model.checks import Check
from podium.model.settings import Settings


def scripts(**scripts):
    return {"package.json": json.dumps({"scripts": scripts})}


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({"README.md": ""}, []),
        ({"pkg/tests/test_a.py": ""}, ["python -m pytest"]),
        ({"requirements-dev.txt": "pytest>=8\n"}, ["python -m pytest"]),
        ({"test_a.py": "", "uv.lock": "", ".venv/bin/python": ""}, [".venv/bin/python -m pytest"]),
        ({"test_a.py": "", "uv.lock": ""}, ["python -m pytest"]),
        ({"node_modules/x/test_a.py": "", "env/pyvenv.cfg": "", "env/lib/test_a.py": ""}, []),
        (
            scripts(test="jest", lint="eslint .", typecheck="tsc", build="vite build", start="vite"),
            ["npm run build", "npm test", "npm run typecheck", "npm run lint"],
        ),
        (scripts(test='echo "Error: no test specified" && exit 1'), []),
        (scripts(lint="npm run tidy", tidy="prettier --write ."), []),
        ({"package.json": "{"}, []),
    ],
)
def test_checks_come_from_what_the_project_declares(project, files, commands):
    project.write(files)
    assert [check.run for check in find_checks(project.root, Settings())] == commands


def test_poetry_is_asked_for_its_interpreter_and_not_to_make_one(project, tmp_path, monkeypatch):
    project.write({"test_a.py": "", "poetry.lock": ""})
    (tmp_path / "poetry").touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_checks(project.root, Settings())[0].run == '"$(poetry env info --executable)" -m pytest'


def test_settings_replace_discovery(project):
    project.write({"test_a.py": ""})
    checks = (Check("test", "make test"),)
    assert find_checks(project.root, Settings(checks=checks)) == checks
