"""`podium install`, with the real client."""

import json
import re
import shutil

import pytest

from podium.demo import client, sample
from podium.demo.show import what_the_user_sees
from podium.model.text import MARKER
from support.package import offline, output

PLUGIN = "podium@podium"


@pytest.fixture
def other(installed, tmp_path):
    """A second copy of the plugin, which a test may change."""
    return shutil.copytree(installed.root, tmp_path.resolve() / "other copy")


def refusal(done):
    assert (done.returncode, done.stdout) == (2, "")
    [said] = done.stderr.splitlines()
    return said


def edit(path, change):
    path.write_text(change(path.read_text()))


def test_a_slash_command_works_after_the_install_with_the_rule_that_it_printed(either, user, slug):
    [rule] = re.findall(r"Bash\(.*\)", output(user.run(either.program, "install")))
    plugin = user.plugins()[PLUGIN]
    assert (plugin["enabled"], plugin.get("errors"), plugin["readFromFolder"]) == (True, None, str(either.root))

    flags = ("--permission-mode", "acceptEdits", "--settings", json.dumps({"permissions": {"allow": [rule]}}))
    done = client.run(user.model, f"/orchestrate {sample.TASK}", slug.root, *flags, home=user.home)
    assert MARKER in list(what_the_user_sees(output(done).splitlines()))[-1]
    assert str(either.root) in (user.home / ".local/share/podium/bin/podium").read_text()


def test_the_doctor_advises_it_until_it_has_run(installed, user, slug):
    def said():
        return " ".join(user.run(installed.program, "doctor", cwd=slug.root).stdout.split())

    assert "run `podium install`" in said()
    output(user.run(installed.program, "install", cwd=slug.root))
    assert "ok Plugin enabled" in said()
    assert not slug.git("status", "--porcelain")


def test_a_second_install_says_the_same_and_enables_a_disabled_plugin(installed, user):
    first = output(user.run(installed.program, "install"))
    assert output(user.run(installed.program, "install")) == first
    user.plugin_command("disable", PLUGIN)
    assert output(user.run(installed.program, "install")) == first
    assert user.plugins()[PLUGIN]["enabled"]


def test_after_an_upgrade_the_client_has_the_new_version(other, user):
    output(user.run(other / "scripts/podium", "install"))
    old = user.plugins()[PLUGIN]["version"]
    for manifest in (other / ".claude-plugin").iterdir():
        edit(manifest, lambda text: text.replace(old, "99.0.0"))
    assert output(user.run(other / "scripts/podium", "install")).startswith("Podium 99.0.0 is registered")
    assert user.plugins()[PLUGIN]["version"] == "99.0.0"


@pytest.mark.parametrize("is_gone", [False, True])
def test_another_copy_is_replaced_and_named(installed, other, user, is_gone):
    output(user.run(other / "scripts/podium", "install"))
    if is_gone:
        shutil.rmtree(other)
    assert f"claude plugin marketplace add '{other}'" in output(user.run(installed.program, "install"))
    assert user.plugins()[PLUGIN]["readFromFolder"] == str(installed.root)
    assert str(installed.root) in (user.home / ".local/share/podium/bin/podium").read_text()


def test_a_marketplace_of_the_same_name_that_provides_other_plugins_is_left_alone(installed, other, user):
    edit(other / ".claude-plugin/plugin.json", lambda text: text.replace('"name": "podium"', '"name": "lectern"'))
    listing = {"name": "podium", "owner": {"name": "Test"}, "plugins": [{"name": "lectern", "source": "./"}]}
    (other / ".claude-plugin/marketplace.json").write_text(json.dumps(listing))
    user.plugin_command("marketplace", "add", other)
    user.plugin_command("install", "lectern@podium")
    before = user.plugins()
    assert "provides lectern@podium, so nothing was changed" in refusal(user.run(installed.program, "install"))
    assert user.plugins() == before


def test_without_a_client_it_says_so(installed, user):
    (user.bin / "claude").unlink()
    assert "no `claude` on PATH" in refusal(user.run(installed.program, "install", PATH=str(user.bin)))


def test_the_clients_own_refusal_is_passed_on(other, user):
    (other / ".claude-plugin/marketplace.json").write_text("{")
    said = refusal(user.run(other / "scripts/podium", "install"))
    assert re.search(r"`claude plugin marketplace add .*` failed: .*JSON", said)


def test_a_plugin_that_cannot_start_is_not_registered(installed, user):
    shutil.rmtree(user.home / ".local/share/podium/envs")
    done = user.run(installed.program, "install", PIP_NO_INDEX="1", UV_OFFLINE="1")
    assert done.returncode == 2
    assert "could not install its dependencies" in done.stderr
    assert PLUGIN not in user.plugins()


def test_the_packages_own_python_serves_when_path_has_none(installed, user):
    shutil.rmtree(user.home / ".local/share/podium/envs")
    output(user.run(installed.program, "install", **offline(user.home) | {"PATH": str(user.bin)}))
    assert PLUGIN in user.plugins()


def test_removing_the_marketplace_leaves_nothing_of_podium_in_a_session(installed, user, slug):
    def is_mentioned():
        output(client.run(user.model, "Hello", slug.root, home=user.home))
        return "podium:" in json.dumps(user.model.requests[-1].body)

    output(user.run(installed.program, "install"))
    assert is_mentioned()
    output(user.run(client.binary(), "plugin", "marketplace", "remove", "podium"))
    assert PLUGIN not in user.plugins()
    assert not is_mentioned()
    assert "podium" not in (user.home / ".claude/settings.json").read_text()
