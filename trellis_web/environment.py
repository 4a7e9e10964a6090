"""The environment's variables, read so that a mistake gets a message that names the variable.

An empty variable counts as unset, since that is how Compose passes on one that has no value. No
message repeats a value that may hold a password.
"""

import json
import os
import warnings
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import urlsplit

import environ

from trellis_web.errors import Refusal

T = TypeVar("T")


def read(name: str, parse: Callable[[str], T], default: T, expected: str = "") -> T:
    if not (text := os.environ.get(name, "").strip()):
        return default
    try:
        return parse(text)
    except ValueError:
        raise Refusal(f"{name} must be {expected}.") from None


def flag(text: str) -> bool:
    return bool(environ.Env.parse_value(text, bool))


def words(text: str) -> list[str]:
    return text.lower().replace(",", " ").split()


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def mapping(text: str) -> dict[str, Any]:
    if not isinstance(found := json.loads(text), dict):
        raise ValueError
    return found


def database(text: str) -> dict[str, Any]:
    with warnings.catch_warnings(action="ignore"):
        found: dict[str, Any] = environ.Env.db_url_config(text)
    if found.get("ENGINE") != "django.db.backends.postgresql" or not found["NAME"]:
        raise ValueError
    # Without these, a query to a server that has vanished would wait for hours.
    options = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
    found["OPTIONS"] = options | found.get("OPTIONS", {})
    return {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True} | found


def redis(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("redis", "rediss") or not parts.hostname or parts.port == 0:
        raise ValueError
    return text


def origin(text: str) -> str:
    """As a browser would send it: in lower case, and without the scheme's usual port."""
    parts = urlsplit(text.lower())
    usual = {"http": 80, "https": 443}.get(parts.scheme)
    extras = parts.path.strip("/") or parts.query or parts.fragment or parts.username
    if not usual or not parts.hostname or extras:
        raise ValueError
    host = (
        f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname.encode("idna").decode()
    )
    return f"{parts.scheme}://{host}" + ("" if parts.port in (None, usual) else f":{parts.port}")
