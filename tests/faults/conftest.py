import os

import pytest


@pytest.fixture
def session(home, monkeypatch):
    """Commands and hooks belong to one client, which this process stands for."""
    monkeypatch.setenv("CLAUDE_PID", str(os.getpid()))
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "session")
