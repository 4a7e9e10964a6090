"""Google's `gemini`, which cannot be held to a schema, and so is asked for one in the prompt."""

import json
from typing import Any

from supervisor.agents._answers import ANSWER_BYTES, asking_for
from supervisor.agents._call import Call
from supervisor.agents._dialect import COMMAND_SECONDS, Dialect, Launch, count, described
from supervisor.agents._failures import failure_of, plain
from supervisor.agents.messages import Failed, Failure

_NO_LOGIN, _BAD_INPUT, _BAD_SETTINGS, _TURN_LIMIT = 41, 42, 52, 53


class Gemini(Dialect):
    LOGIN = ".gemini/oauth_creds.json"
    DOMAINS = ("googleapis.com",)

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self._unsaid = ""

    def provider(self) -> str:
        service = "cloudcode-pa" if self.call.agent.login else "generativelanguage"
        return f"https://{service}.googleapis.com"

    def launch(self, url: str, key: str) -> Launch:
        agent = self.call.agent
        general: dict[str, Any] = {"enableAutoUpdate": False}
        if agent.retries is not None:
            general["maxAttempts"] = min(agent.retries + 1, 10)
        settings = {
            "general": general,
            # It would take Lean's `@name` for a file, and write the path of a like one there.
            "context": {"fileFiltering": {"enableRecursiveFileSearch": False}},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {
                "auth": {"selectedType": "gemini-api-key" if key else "oauth-personal"},
                # In a folder that it does not trust, it asks before each command.
                "folderTrust": {"enabled": False},
            },
            "tools": {"shell": {"inactivityTimeout": COMMAND_SECONDS}},
        }
        words = ["--output-format", "stream-json", "--approval-mode", "yolo"]
        words += ["--model", agent.model] if agent.model else []
        env = {
            "GEMINI_API_KEY": key,
            "GOOGLE_GEMINI_BASE_URL" if key else "CODE_ASSIST_ENDPOINT": url,
            "NO_BROWSER": "true",
            # It would else start twice, to raise Node's memory limit.
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        return Launch(
            words,
            {name: value for name, value in env.items() if value},
            {".gemini/settings.json": json.dumps(settings)},
            asking_for(self.call.request.schema),
        )

    def hear(self, event: Any) -> None:
        if event["type"] == "message":
            if event["role"] == "assistant":
                self._piece(str(event["content"]))
            return
        self._flush()
        match event["type"]:
            case "tool_use":
                self.last_message = ""
                self.call.say("tool_call", described(event["tool_name"], event["parameters"]))
            case "tool_result":
                self.call.say(
                    "tool_output", event.get("output") or event.get("error", {}).get("message", "")
                )
            case "error":
                self.call.say("notice", plain(event["message"]))
            case "result":
                names = ("input_tokens", "output_tokens", "total_tokens", "cached")
                inputs, outputs, total, cached = (count(event.get("stats", {}), n) for n in names)
                # Thinking is paid for as output, and only the total has it.
                self.tokens = inputs, max(outputs, total - inputs), cached
                self.finished = True
                if event["status"] != "success" and event.get("error"):
                    self.failed = failure_of(event["error"]["message"])

    def _piece(self, piece: str) -> None:
        """Text comes in pieces, which may divide a key. No key holds a blank line."""
        self.last_message = (self.last_message + piece)[-2 * ANSWER_BYTES :]
        whole, _, self._unsaid = (self._unsaid + piece).rpartition("\n\n")
        self.call.say("text", whole)
        self._unsaid = self.call.secrets.redact(self._unsaid)[-2 * ANSWER_BYTES :]

    def _flush(self) -> None:
        self.call.say("text", self._unsaid)
        self._unsaid = ""

    def close(self) -> None:
        self._flush()

    def answer(self, status: int, errors: str) -> Any:
        if status == _TURN_LIMIT:
            raise Failed(Failure.GARBAGE, "gemini reached its limit of turns without an answer.")
        if status in (_NO_LOGIN, _BAD_INPUT, _BAD_SETTINGS):
            said = self.failed or errors.strip()[-1200:]
            raise Failed(Failure.NOT_SET_UP, f"gemini refused its login or its input: {said}")
        return super().answer(status, errors)
