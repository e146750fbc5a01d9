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


def test_settings_replace_discovery(project):
    project.write({"test_a.py": ""})
    checks = (Check("test", "make test"),)
    assert find_checks(project.root, Settings(checks=checks)) == checks
