"""The compiled templates on disk. Each brief is rendered by a new process, as in a hook."""

import subprocess

import pytest

from podium.model.places import SCRIPT, data_home


@pytest.fixture
def render(slug, driver):
    driver.start()

    def render():
        (slug.repo.run_folder("r1") / "r1.explore.1.edition").unlink(missing_ok=True)
        return subprocess.check_output(["sh", SCRIPT, "brief", "r1.explore.1"], cwd=slug.root)

    return render


def kept():
    return {path: path.stat().st_ino for path in (data_home() / "templates").iterdir()}


def test_templates_are_compiled_once(render):
    brief = render()
    first = kept()

    assert len(first) == 3
    assert (render(), kept()) == (brief, first)


@pytest.mark.parametrize("length", [0, 20, 500])
def test_a_file_that_was_cut_short_is_replaced(render, length):
    brief = render()
    for path in kept():
        path.write_bytes(path.read_bytes()[:length])

    assert render() == brief
    assert all(path.stat().st_size > length for path in kept())


def test_a_brief_is_rendered_where_nothing_can_be_kept(render):
    brief, folder = render(), data_home() / "templates"
    folder.rename(folder.with_name("elsewhere"))
    folder.touch()

    assert render() == brief
