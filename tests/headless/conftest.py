"""These tests run the real client under the Agent SDK, and real git. Only the model is scripted."""

from contextlib import closing

import pytest

from support.night import Night


@pytest.fixture
def night(slug, home):
    night = Night(slug, home)
    with night.model, closing(night):
        yield night
