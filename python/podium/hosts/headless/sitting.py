"""One agent's sitting: a session of the Claude Agent SDK, from its brief to its last message."""

import asyncio
import json
import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import claude_agent_sdk as sdk

from podium.engine import front_matter
from podium.gates.process import watchdog
from podium.hosts.claude import arena_guard, guard
from podium.hosts.claude.confinement import Confinement
from podium.hosts.claude.payload import Agent, Answer, Payload
from podium.hosts.headless import permissions
from podium.hosts.headless.jobs import CHECK, POLL_SECONDS, AgentJob, Failure, Job, Outcome, Wire
from podium.hosts.headless.meter import Meter
from podium.model.events import Conversed
from podium.model.places import PLUGIN_ROOT

GRACE_SECONDS = 10
UNMETERED = "This version tells no spending while an agent works, so budgets are checked only between steps."
_GO_ON = "You were cut short. Carry on from where you were, and end with your report."
# These need a person, a team, or a session that goes on.
_FOR_A_LEAD = """AskUserQuestion CronCreate CronDelete CronList EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree
    Monitor ScheduleWakeup SendMessage TaskStop"""


def play(job: Job, agent: AgentJob, check: Sequence[str], wire: Wire) -> Outcome:
    if agent.session and sdk.get_session_info(agent.session, job.order.site.directory):
        resumed = _Sitting(job, agent, check, wire, agent.session)
        outcome = asyncio.run(resumed.run())
        # The API may refuse a conversation that was cut short, and would do so every time.
        if resumed.is_answered or not outcome.failure or outcome.failure.cause != "machine" or wire.is_stopped():
            return outcome
    return asyncio.run(_Sitting(job, agent, check, wire, None).run())


class _Sitting:
    def __init__(self, job: Job, agent: AgentJob, check: Sequence[str], wire: Wire, session: str | None) -> None:
        self.job, self.agent, self.check, self.wire, self.session = job, agent, check, wire, session
        self.directory = job.order.site.directory
        self.is_answered = False
        self.stderr: list[str] = []
        self.guarded: set[str | None] = set()
        """The calls that the guard refused, which no permission would allow."""
        self.last: sdk.AssistantMessage | None = None
        self.resets_at: float | None = None

    async def run(self) -> Outcome:
        try:
            async with sdk.ClaudeSDKClient(self._options()) as client:
                # A client whose input has closed goes on calling the model.
                with watchdog(f"kill {int((await client.get_server_info() or {})['pid'])}"):
                    result = await self._converse(client)
        except sdk.ClaudeSDKError as error:
            return Outcome(failure=self._failure(f"Claude Code failed: {self.stderr[-1] if self.stderr else error}"))
        refused = [
            call for call in (result and result.permission_denials) or () if call["tool_use_id"] not in self.guarded
        ]
        ending = self._ending(result)
        return Outcome(
            message=ending if isinstance(ending, str) else "",
            failure=None if isinstance(ending, str) else ending,
            denied=tuple(dict.fromkeys(permissions.described(c["tool_name"], c["tool_input"]) for c in refused)),
            warnings=tuple(text for text in self.stderr if text.startswith(("Ignoring ", UNMETERED))),
        )

    def _options(self) -> sdk.ClaudeAgentOptions:
        agent, order = self.agent, self.job.order
        fields, prompt = front_matter.read(PLUGIN_ROOT / "agents" / f"{agent.definition}.md")
        own = [f"Read(/{order.project.home}/**)"]
        own += [f"Bash({shlex.join(self.check[:-2])} *)"] if agent.may_check else []
        return sdk.ClaudeAgentOptions(
            cwd=self.directory,
            system_prompt=prompt,
            model=agent.model,
            resume=self.session,
            disallowed_tools=[*fields["disallowedTools"].split(", "), *_FOR_A_LEAD.split()],
            permission_mode=cast(sdk.PermissionMode, agent.permission_mode),
            settings=json.dumps({"permissions": agent.rules | {"allow": [*agent.rules["allow"], *own]}}),
            setting_sources=["user"] if agent.untrusted else None,
            strict_mcp_config=agent.untrusted,
            can_use_tool=None if agent.permission_mode == "bypassPermissions" else _refuse,
            hooks={"PreToolUse": [sdk.HookMatcher(guard.TOOLS, [self._before_tool])]},
            # Otherwise `@path` in a diff would attach that file.
            verbatim_prompts=True,
            max_buffer_size=1 << 28,
            stderr=self.stderr.append,
            env={
                "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR": "1",
                "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
                "BASH_MAX_TIMEOUT_MS": str(max(order.settings.timeout * 2000, 600_000)),
                # The driver does the long waits, for all agents at once.
                "CLAUDE_CODE_MAX_RETRIES": os.environ.get("CLAUDE_CODE_MAX_RETRIES", "2"),
            },
        )

    async def _converse(self, client: sdk.ClaudeSDKClient) -> sdk.ResultMessage | None:
        meter = Meter(client, self.job.step, self.wire.send)
        if self.session:
            await meter.zero()
            await client.query(self.agent.sequel or _GO_ON)
        else:
            await client.query(f"{self.agent.brief.replace(CHECK, shlex.join(self.check))}\n{self.agent.sequel}")
        listening = asyncio.create_task(self._listen(client, meter))
        while not (listening.done() or self.wire.is_stopped()):
            await asyncio.wait([listening], timeout=POLL_SECONDS)
        # Ctrl-C reaches the client too, which then ends without answering this.
        stopping = None if listening.done() else asyncio.create_task(_interrupt(client))
        await asyncio.wait([listening], timeout=GRACE_SECONDS)
        if stopping:
            stopping.cancel()
        self.stderr += [UNMETERED] if meter.is_broken and self.agent.is_metered and not stopping else []
        return None if listening.cancel() else listening.result()

    async def _listen(self, client: sdk.ClaudeSDKClient, meter: Meter) -> sdk.ResultMessage | None:
        async for message in client.receive_response():
            match message:
                case sdk.AssistantMessage(parent_tool_use_id=None):
                    if not (self.is_answered or message.error) and message.session_id:
                        self.is_answered = True
                        self.wire.send(Conversed(self.job.step, message.session_id))
                    self.last = message
                case sdk.UserMessage() if self.agent.is_metered:
                    meter.read()
                case sdk.RateLimitEvent(rate_limit_info=limit):
                    self.resets_at = limit.resets_at if limit.status == "rejected" else None
                case sdk.ResultMessage():
                    meter.close(message.model_usage or {})
                    return message
        return None

    def _ending(self, result: sdk.ResultMessage | None) -> str | Failure:
        if result and not result.is_error:
            return result.result or ""
        if result and self.last and self.last.error:
            return self._failure(result.result or self.last.error, self.last.error)
        return self._failure("; ".join((result and result.errors) or ["it ended without a message"]))

    def _failure(self, reason: str, code: str = "") -> Failure:
        if code in ("rate_limit", "server_error"):
            return Failure(reason, "outage", self.resets_at)
        if code == "authentication_failed":
            reason = f"Log in with `claude`, or set ANTHROPIC_API_KEY. The client says: {reason}"
        is_general = code in ("authentication_failed", "billing_error") or not self.is_answered
        return Failure(reason, "machine" if is_general or "[auto_mode_unchecked]" in reason else "step")

    async def _before_tool(self, fields: Any, call: str | None, _: sdk.HookContext) -> Any:
        if refusal := self._guard(Payload(fields)):
            self.guarded.add(call)
        return refusal or {}

    def _guard(self, payload: Payload) -> Answer | None:
        agent, project = Agent(self.agent.role, self.job.step), self.job.order.project
        if refusal := guard.inspect(payload, agent) or arena_guard.inspect(
            payload, agent, project.run_folder(self.job.order.run)
        ):
            return refusal
        if not self.job.order.site.isolated:
            return None
        if payload.tool == "Bash":  # Podium itself may be installed in the project
            payload.input["command"] = payload.input.get("command", "").replace(shlex.join(self.check), "check")
        return Confinement(Path(self.directory), project.root, project.home).trespass(payload)


async def _interrupt(client: sdk.ClaudeSDKClient) -> None:
    with suppress(Exception):
        await client.interrupt()


async def _refuse(*_: object) -> sdk.PermissionResultDeny:
    return sdk.PermissionResultDeny(message=permissions.REFUSAL)
