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
from podium.hosts.headless.jobs import CHECK, CUT_SHORT, POLL_SECONDS, Failure, Job, Outcome, Part, Wire
from podium.hosts.headless.meter import Meter
from podium.model.events import Conversed
from podium.model.places import PLUGIN_ROOT

GRACE_SECONDS = 10
_GO_ON = "You were cut short. Carry on from where you were, and end with your report."
# A subagent is not given these either. They need a person, a team, or a session that goes on.
_FOR_A_LEAD = """AskUserQuestion CronCreate CronDelete CronList EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree
    Monitor ScheduleWakeup SendMessage TaskStop"""


def play(job: Job, part: Part, check: Sequence[str], wire: Wire) -> Outcome:
    return asyncio.run(_Sitting(job, part, check, wire).run())


class _Sitting:
    def __init__(self, job: Job, part: Part, check: Sequence[str], wire: Wire) -> None:
        self.job, self.part, self.check, self.wire = job, part, check, wire
        self.directory = job.order.site.directory
        self.session = part.session if part.session and sdk.get_session_info(part.session, self.directory) else None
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
            return Outcome(failure=Failure(f"Claude Code failed: {self.stderr[-1] if self.stderr else error}"))
        refused = [
            call for call in (result and result.permission_denials) or () if call["tool_use_id"] not in self.guarded
        ]
        ending = self._ending(result)
        return Outcome(
            message=ending if isinstance(ending, str) else "",
            failure=None if isinstance(ending, str) else ending,
            denied=tuple(dict.fromkeys(permissions.described(c["tool_name"], c["tool_input"]) for c in refused)),
            warnings=tuple(text for text in self.stderr if text.startswith("Ignoring ")),
        )

    def _options(self) -> sdk.ClaudeAgentOptions:
        part, order = self.part, self.job.order
        fields, prompt = front_matter.read(PLUGIN_ROOT / "agents" / f"{part.definition}.md")
        own = [f"Read(/{order.project.home}/**)"]
        own += [f"Bash({shlex.join(self.check[:-2])} *)"] if part.may_check else []
        return sdk.ClaudeAgentOptions(
            cwd=self.directory,
            system_prompt=prompt,
            model=part.model,
            resume=self.session,
            disallowed_tools=[*fields["disallowedTools"].split(", "), *_FOR_A_LEAD.split()],
            permission_mode=cast(sdk.PermissionMode, part.permission_mode),
            settings=json.dumps({"permissions": part.rules | {"allow": [*part.rules["allow"], *own]}}),
            setting_sources=["user"] if part.untrusted else None,
            strict_mcp_config=part.untrusted,
            can_use_tool=None if part.permission_mode == "bypassPermissions" else _refuse,
            hooks={"PreToolUse": [sdk.HookMatcher(guard.TOOLS, [self._before_tool])]},
            max_budget_usd=part.max_cost,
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
            await client.query(self.part.sequel or _GO_ON)
        else:
            await client.query(f"{self.part.brief.replace(CHECK, shlex.join(self.check))}\n{self.part.sequel}")
        listening = asyncio.create_task(self._listen(client, meter))
        while not (listening.done() or self.wire.is_cut()):
            await asyncio.wait([listening], timeout=POLL_SECONDS)
        with suppress(TimeoutError):
            async with asyncio.timeout(GRACE_SECONDS):
                if not listening.done():
                    with suppress(Exception):  # Ctrl-C has reached the client too, and it may be gone
                        await client.interrupt()
                return await listening
        return None

    async def _listen(self, client: sdk.ClaudeSDKClient, meter: Meter) -> sdk.ResultMessage | None:
        async for message in client.receive_response():
            match message:
                case sdk.AssistantMessage(parent_tool_use_id=None):
                    if not (self.last or message.error) and message.session_id:
                        self.wire.send(Conversed(self.job.step, message.session_id))
                    self.last = message
                case sdk.UserMessage() if self.part.is_metered:
                    await meter.read()
                case sdk.RateLimitEvent(rate_limit_info=limit):
                    self.resets_at = limit.resets_at if limit.status == "rejected" else None
                case sdk.ResultMessage():
                    meter.send(message.model_usage or {})
                    return message
        return None

    def _ending(self, result: sdk.ResultMessage | None) -> str | Failure | None:
        if result and not result.is_error:
            return result.result or ""
        if result and result.subtype == "error_max_budget_usd":
            blocks = self.last.content if self.last and result.stop_reason == "end_turn" else ()
            return "".join(block.text for block in blocks if isinstance(block, sdk.TextBlock)) or CUT_SHORT.failure
        if result and self.last and self.last.error:
            return Failure(result.result or self.last.error, self.last.error, self.resets_at)
        return Failure("; ".join((result and result.errors) or ["it ended without a message"]))

    async def _before_tool(self, fields: Any, call: str | None, _: sdk.HookContext) -> Any:
        if refusal := self._guard(Payload(fields)):
            self.guarded.add(call)
        return refusal or {}

    def _guard(self, payload: Payload) -> Answer | None:
        agent, project = Agent(self.part.role, self.job.step), self.job.order.project
        if refusal := guard.inspect(payload, agent) or arena_guard.inspect(
            payload, agent, project.run_folder(self.job.order.run)
        ):
            return refusal
        if not self.job.order.site.isolated:
            return None
        if payload.tool == "Bash":  # Podium itself may be installed in the project
            payload.input["command"] = payload.input.get("command", "").replace(shlex.join(self.check), "check")
        return Confinement(Path(self.directory), project.root, project.home).trespass(payload)


async def _refuse(*_: object) -> sdk.PermissionResultDeny:
    return sdk.PermissionResultDeny(message=permissions.REFUSAL)
