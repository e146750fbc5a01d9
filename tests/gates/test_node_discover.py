import json

import pytest

from podium.gates.change import read_change
from podium.gates.discover import find_checks
from podium.gates.tools.node.runners import MOCHA
from podium.git.snapshot import take
from podium.model.checks import Check
from podium.model.settings import Settings

TSC = {"tsconfig.json": "{}", "node_modules/.bin/tsc": ""}
ESLINT = {"eslint.config.mjs": "", "node_modules/.bin/eslint": ""}
VITE = "export default {\n  base: '/a',\n  test: {\n    exclude: [],\n  },\n};\n"


def package(scripts, **fields):
    return {"package.json": json.dumps({"scripts": scripts, **fields})}


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        (package({"test": "jest"}) | {"pnpm-lock.yaml": ""}, ["pnpm test"]),
        (package({"test": "jest"}) | {"bun.lockb": ""}, ["bun run test"]),
        (package({"lint": "xo"}, packageManager="yarn@4.1.0") | {"pnpm-lock.yaml": ""}, ["yarn run lint"]),
        (package({"test:unit": "vitest"}, packageManager=["rm"]), ["npm run test:unit"]),
        (package({"test": "jest -u --watch", "lint": "eslint --fix ."}), ["npm test", "npm run lint"]),
        (package({"test": "node --test --watch", "lint": "eslint . && prettier -w ."}), []),
        (package({"lint": "npm install && xo", "postinstall": "husky"}), []),
        (package({"lint": "npm ci && xo", "ci": "xo"}), []),
        (package({"build": "tsc && npm publish", "prepublish": "tsc"}), []),
        (package({"test": "yarn ci", "ci": "jest"}), ["npm test"]),
        (package({}) | TSC | ESLINT, ["node_modules/.bin/tsc --noEmit", "node_modules/.bin/eslint ."]),
        (package({"build": "tsc -p .", "lint": "xo"}) | TSC | ESLINT, ["npm run build", "npm run lint"]),
        (package({}) | {"tsconfig.json": "{}", "node_modules/.bin/eslint": ""}, []),
        (package({}) | TSC | {"tsconfig.json": '{"files": [], "references": []}'}, []),
        (package({}) | TSC | {"node_modules/vue/package.json": "{}"}, []),
        ({"package.json": "[]"}, []),
    ],
)
def test_checks_come_from_scripts_and_installed_tools(project, files, commands):
    project.write(files)
    assert [check.run for check in find_checks(project.root, Settings()) if not check.withheld] == commands


@pytest.mark.parametrize(
    ("command", "runs"),
    [
        ("c8 -r html mocha test", True),
        ("cross-env A=1 B=2 nyc --reporter=text _mocha", True),
        ("node --expose-gc node_modules/mocha/bin/mocha.js", True),
        ("pnpm exec mocha", True),
        ("A=1 lerna exec mocha", False),
        ("rm -rf mocha", False),
        ("node tools/prepare.js mocha", False),
        ("mocha-headless", False),
    ],
)
def test_a_runner_is_seen_through_wrappers_that_run_it_once(command, runs):
    assert MOCHA.runner.runs(command.split()) == runs


@pytest.mark.parametrize(
    ("change", "weakens"),
    [
        ({"vite.config.ts": VITE.replace("[]", "['a']")}, True),
        ({"vite.config.ts": VITE.replace("/a", "/b")}, False),
        (package({"test": "npm run unit", "unit": "true"}), True),
        (package({"test": "npm run unit", "unit": "vitest"}, version="2.0.0"), False),
        *(({name: "{}"}, True) for name in ("jest.config.js", ".mocharc.yml", "tsconfig.json", ".eslintignore")),
    ],
)
def test_an_edit_to_what_decides_the_checks_is_a_weakening(project, change, weakens):
    project.commit(package({"test": "npm run unit", "unit": "vitest"}) | {"vite.config.ts": VITE})
    base = take(project.repo).tree
    project.commit(change)
    _, found = read_change(project.repo, base, take(project.repo).tree, [Check("test", "npm test")])
    assert [one.id for one in found] == [f"config:{path}" for path in change if weakens]
