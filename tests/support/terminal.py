"""Drive the interactive Claude Code client in a private tmux server.

with Terminal(model, project, "--plugin-dir", str(plugin)) as terminal:
    terminal.type("/orchestrate some task")
    terminal.wait_for("finished")
"""

import json
import re
import shutil
import subprocess
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Self

from podium.demo.client import HOST_VERSION, binary, environment, temporary_home
from podium.demo.server import Model

READY = r"for shortcuts|shift\+tab to cycle"


def seed(home: Path, project: Path, version: str = HOST_VERSION) -> None:
    """Answer the onboarding, API-key, billing and folder-trust dialogs in advance."""
    home.mkdir(parents=True, exist_ok=True)
    path = home / ".claude.json"
    state = json.loads(path.read_text()) if path.exists() else {}
    state |= {
        "hasCompletedOnboarding": True,
        "lastOnboardingVersion": version,
        "lastReleaseNotesSeen": version,
        "autoModeClassifierBillingNoticeAcknowledgedAt": int(time.time() * 1000),
        "theme": "dark",
        "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
    }
    state.setdefault("projects", {})[str(project.resolve())] = {"hasTrustDialogAccepted": True}
    path.write_text(json.dumps(state))


class Terminal:
    """One interactive client, ready for input once constructed."""

    def __init__(
        self,
        model: Model,
        cwd: Path,
        *flags: str,
        home: Path | None = None,
        env: dict[str, str] | None = None,
        size: tuple[int, int] = (200, 60),
        version: str = HOST_VERSION,
        path: Path | None = None,
    ) -> None:
        """`path` is a folder that comes first on the client's PATH, and not on that of the terminal around it."""
        if not shutil.which("tmux"):
            raise RuntimeError("The interactive tests need tmux. Install it, then retry.")
        self.home = home or temporary_home()
        seed(self.home, cwd, version)
        # The tmux server gets this environment too, so teammate panes inherit it.
        self._env = environment(model, self.home, **{"TERM": "xterm-256color", **(env or {})})
        self._socket = f"podium-{uuid.uuid4().hex[:12]}"
        window = ("-x", str(size[0]), "-y", str(size[1]), "-c", str(cwd))
        first = (f"PATH={path}:{self._env['PATH']}",) if path else ()
        client = (*first, str(binary(version)), *flags)
        self.lead = self.tmux("new-session", "-dP", "-F", "#{pane_id}", *window, "env", *client).strip()
        try:
            self.wait_for(READY)
        except BaseException:
            self.close()
            raise

    def tmux(self, *arguments: str, check: bool = True) -> str:
        command = ["tmux", "-u", "-f", "/dev/null", "-L", self._socket, *arguments]
        return subprocess.run(command, env=self._env, capture_output=True, text=True, check=check).stdout

    def press(self, *keys: str, pane: str | None = None) -> None:
        """Send keys by their tmux names: Enter, Escape, C-c."""
        self.tmux("send-keys", "-t", pane or self.lead, *keys)

    def type(self, line: str, pane: str | None = None) -> None:
        """Type one line and submit it."""
        self.tmux("set-buffer", "--", line + " " * line.endswith(";"))  # tmux eats a final semicolon
        self.tmux("paste-buffer", "-d", "-t", pane or self.lead)
        time.sleep(0.5)  # an Enter that arrives with the text counts as part of a paste
        self.press("Enter", pane=pane)

    def screen(self, pane: str | None = None, history: int = 0) -> str:
        """The visible text, preceded by up to `history` lines of scrollback."""
        return self.tmux("capture-pane", "-pJ", "-S", str(-history), "-t", pane or self.lead).rstrip()

    def panes(self) -> list[str]:
        """Pane ids: the lead's, and one for each pane teammate."""
        return self.tmux("list-panes", "-a", "-F", "#{pane_id}").split()

    def wait_until(self, condition: Callable[[], object], timeout: float = 60) -> None:
        deadline = time.monotonic() + timeout
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"still waiting after {timeout:g} s:\n{self.screen()}")
            time.sleep(0.2)

    def wait_for(self, pattern: str, timeout: float = 60, pane: str | None = None) -> None:
        """Wait until a regular expression matches the screen."""
        self.wait_until(lambda: re.search(pattern, self.screen(pane)), timeout)

    def close(self) -> None:
        """End this terminal's own tmux server and everything in it."""
        self.tmux("kill-server", check=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
