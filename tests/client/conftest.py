"""These tests run the real client, real git and real pytest. Only the model is scripted."""

import pytest

from support.stage import Stage


@pytest.fixture
def stage(slug, home):
    stage = Stage(slug, home)
    with stage.model:
        yield stage
