"""OpenAI's `codex exec`."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomli_w

from supervisor.agents._dialect import Dialect, Launch, count, described
from supervisor.agents._edits import read_plain
from supervisor.agents._failures import failure_of
from supervisor.agents._sandbox import HOME, WORK

_OPENAI = "https://api.openai.com/v1"
# A login would bring the account's apps and plugins, and a snapshot writes the key to a file.
_UNWANTED = ("apps", "plugins", "shell_snapshot", "unbounded_connection_retries")
_SESSION_BYTES = 200 << 20


class Codex(Dialect):
    LOGIN = ".codex/auth.json"

    def launch(self, key: str) -> Launch:
        agent = self.call.agent
        config: dict[str, Any] = {
            "approval_policy": "never",
            "check_for_update_on_startup": False,
            "analytics": {"enabled": False},
            "features": dict.fromkeys(_UNWANTED, False),
        }
        if agent.effort:
            config["model_reasoning_effort"] = agent.effort
        if agent.base_url or agent.retries is not None:
            # The built-in provider takes no retry settings.
            provider: dict[str, Any] = {"name": "Trellis", "wire_api": "responses"}
            provider |= {"env_key": "CODEX_API_KEY"} if key else {"requires_openai_auth": True}
            if agent.base_url or key:
                provider["base_url"] = agent.base_url or _OPENAI
            if agent.retries is not None:
                provider |= dict.fromkeys(
                    ("request_max_retries", "stream_max_retries"), agent.retries
                )
            config |= {"model_provider": "trellis", "model_providers": {"trellis": provider}}
        # Its own sandbox cannot start inside ours, which already sets what it may write.
        words = ["exec", "--json", "--cd", WORK, "--skip-git-repo-check"]
        words += ["--sandbox", "danger-full-access", "--output-schema", f"{HOME}/schema.json"]
        words += ["--model", agent.model] if agent.model else []
        files = {
            ".codex/config.toml": tomli_w.dumps(config),
            "schema.json": json.dumps(self.call.request.schema),
        }
        return Launch([*words, "-"], {"CODEX_API_KEY": key} if key else {}, files)

    def hear(self, event: Any) -> None:
        match event["type"]:
            case "item.started" if event["item"]["type"] == "command_execution":
                self.call.say("tool_call", event["item"]["command"])
            case "item.completed":
                self._item(event["item"])
            case "turn.completed":
                self.finished = True
                self._spent(event["usage"])
            case "turn.failed":
                self.failed = failure_of(event["error"]["message"])
            case "error":
                self.call.say("notice", event["message"])

    def _item(self, item: Any) -> None:
        match item["type"]:
            case "agent_message":
                self.last_message = str(item["text"])
                self.call.say("text", self.last_message)
            case "reasoning":
                self.call.say("text", item["text"])
            case "command_execution":
                status = f"\n(exit status {item['exit_code']})" if item.get("exit_code") else ""
                self.call.say("tool_output", item["aggregated_output"] + status)
            case "file_change":
                self.call.say(
                    "tool_call", "\n".join(f"{c['kind']} {c['path']}" for c in item["changes"])
                )
            case "error":
                self.call.say("notice", item["message"])
            case other:
                self.call.say(
                    "tool_call",
                    described(other, {k: item[k] for k in item if k not in ("id", "type")}),
                )

    def _spent(self, usage: Any) -> None:
        names = ("input_tokens", "output_tokens", "cached_input_tokens")
        self.call.spent(*(count(usage, name) for name in names))

    def close(self, own_home: Path) -> None:
        """A turn that does not end prints no usage, but its session file has kept count."""
        if self.finished:
            return
        for path in own_home.glob(".codex/sessions/*/*/*/rollout-*.jsonl"):
            for line in (read_plain(path, _SESSION_BYTES) or b"").splitlines():
                if b'"total_token_usage"' in line:
                    with suppress(ValueError, LookupError, TypeError, AttributeError):
                        self._spent(json.loads(line)["payload"]["info"]["total_token_usage"])
