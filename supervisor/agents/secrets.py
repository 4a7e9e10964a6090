"""Keys: where an agent's comes from, and how it is kept out of all that comes back."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from supervisor.agents.settings import PROGRAMS, Agent, Settings

MASK = "[key removed]"

_USUAL = {
    "codex": "OPENAI_API_KEY",
    "claude": "ANTHROPIC_API_KEY",
    "gemini": "GEMINI_API_KEY",
    "google": "GEMINI_API_KEY",
    "openai-chat": "OPENAI_API_KEY",
    "openai-responses": "OPENAI_API_KEY",
}
_TOKEN = re.compile(r"[\w./+=~-]{24,}")


def key_variable(agent: Agent) -> str:
    """The environment variable that holds the agent's key, or "" if it is given none.

    A provider's usual key is never sent to another server unless the settings name it.
    """
    if agent.key_env or agent.login or agent.base_url:
        return agent.key_env
    if agent.backend == "api":
        provider = agent.model.partition(":")[0]
        return _USUAL.get(provider) or f"{provider.upper().replace('-', '_')}_API_KEY"
    return _USUAL[agent.backend] if agent.backend in PROGRAMS else ""


def key_of(agent: Agent) -> str:
    name = key_variable(agent)
    return os.environ.get(name, "").strip() if name else ""


class Secrets:
    """It guards against a key that is repeated, and not against one that is disguised."""

    def __init__(self, keys: Iterable[str] = ()) -> None:
        self._keys: tuple[str, ...] = ()
        self.add(keys)

    @classmethod
    def of(cls, source: Settings | Agent) -> "Secrets":
        agents = source.agents.values() if isinstance(source, Settings) else [source]
        secrets = cls(map(key_of, agents))
        for agent in agents:
            if agent.login:
                with suppress(OSError):
                    secrets.add(tokens_in(Path(agent.login).read_bytes()).values())
        return secrets

    def __bool__(self) -> bool:
        return bool(self._keys)

    def add(self, keys: Iterable[str]) -> None:
        # A local server's key may be a plain word, such as "none", which a proof may hold too.
        real = {k for k in keys if len(k) >= 16 or (len(k) >= 6 and re.search(r"\d", k))}
        real |= {json.dumps(key)[1:-1] for key in real}
        self._keys = tuple(sorted({*self._keys, *real}, key=len, reverse=True))

    def redact(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, MASK)
        return text

    def redact_bytes(self, data: bytes) -> bytes:
        for key in self._keys:
            data = data.replace(os.fsencode(key), MASK.encode())
        return data

    def leak_in(self, files: Mapping[str, bytes] | Mapping[str, str]) -> str | None:
        """The name, itself redacted, of the first file with a key in its name or content."""
        for name, content in files.items():
            data = content if isinstance(content, bytes) else content.encode(errors="replace")
            if self.redact(name) != name or self.redact_bytes(data) != data:
                return self.redact(name)
        return None


def tokens_in(login: bytes) -> dict[str, str]:
    """The tokens of a login file, by their places in it."""
    try:
        return {
            place: text for place, text in _strings(json.loads(login)) if _TOKEN.fullmatch(text)
        }
    except (ValueError, RecursionError):
        return {}


def _strings(value: Any, place: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, dict):
        for key, part in value.items():
            yield from _strings(part, f"{place}/{key}")
