import pytest

from support.driver import Driver
from support.squad import CHANGED, SHOP


@pytest.fixture
def shop(project):
    """On a branch that changes one file."""
    project.commit(SHOP)
    project.git("checkout", "-q", "-b", "search")
    project.commit({"shop.py": CHANGED})
    return project


@pytest.fixture
def driver(shop):
    return Driver(shop.root)
