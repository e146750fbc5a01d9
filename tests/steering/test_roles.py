"""A project's models and instructions, by role."""

import pytest

from podium.engine.roles import OWN_ROLES


@pytest.mark.parametrize(
    ("models", "wanted"),
    [("budget", "haiku"), ("quality", "opus"), ("{preset: budget, riko: inherit}", None), ("{loid: opus}", None)],
)
def test_a_preset_names_a_model_for_each_role_and_one_can_be_set_apart(slug, driver, models, wanted):
    slug.write({".claude/podium.yaml": f"models: {models}\n"})
    [riko] = [step for step in driver.start()["dispatch"] if step["kind"] == "explore"]
    assert riko["input"].get("model") == wanted


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("lloyd.md", "Be brief.", "is for no role"),
        ("loid.md", "---\nreplace: maybe\n---\nBe brief.", "only `replace: true`"),
        ("loid.md", "---\nreplace: true\n---\n", "must hold the instructions"),
    ],
)
def test_a_mistake_in_a_roles_file_is_named(slug, driver, name, text, cause):
    slug.write({f"{OWN_ROLES}/{name}": text})
    result = driver.podium("start", "orchestrate", "Do it")
    assert (result.exit_code, cause in result.output, name in result.output) == (2, True, True)
