"""What a sandbox reaches. Every server here is the test's own, on loopback."""

import json
import shutil
import threading
from dataclasses import replace

import pytest

from supervisor.agents import _network
from supervisor.agents.calls import call
from tests.checker.fixtures import missing
from tests.supervisor.agents.asking import ANSWER, ask, request_in
from tests.supervisor.agents.island import KEY
from tests.supervisor.agents.model_server import ModelServer, Refuse, Say
from tests.supervisor.agents.stand_in import ANSWERING

pytestmark = pytest.mark.slow

POST = "curl -s -o /dev/null -w '%{http_code} %{http_connect}\\n' -d {}"


@pytest.fixture
def servers(monkeypatch):
    if not shutil.which("curl", path="/usr/bin:/bin"):
        missing("curl is not installed.")
    monkeypatch.setattr(_network, "operators_proxy", lambda scheme: None)
    with ModelServer([Say("Hello.")]) as provider, ModelServer([Say("Hello.")]) as other:
        yield provider, other


def statuses(script, workspace, provider, *requests):
    """For each request, the status of its answer and that of its tunnel."""
    lines = "".join(f"{POST} {request}\n" for request in requests)
    agent = replace(script(lines + ANSWERING), base_url=f"{provider.url}/v1")
    reply, entries = ask(agent, workspace)
    assert reply.answer == ANSWER, reply
    return [entry.text for entry in entries if entry.text[0].isdigit()], reply, entries


def test_it_reaches_its_provider_with_a_key_that_it_never_holds(script, workspace, servers):
    provider, _ = servers
    key = '-H "x-goog-api-key: $GEMINI_API_KEY"'
    asking = f"{key} $GOOGLE_GEMINI_BASE_URL/models/m:generateContent"
    own_key = f'"$GOOGLE_GEMINI_BASE_URL/$(env | grep -c {KEY[:20]})/messages"'
    found, reply, _ = statuses(script, workspace, provider, asking, own_key)
    assert found == ["200 000", "200 000"] and provider.keys == {KEY, ""}
    assert provider.heard[1]["path"] == "/v1/0/messages"
    assert reply.usage.tokens == 2100


def test_it_reaches_no_other_service_of_this_machine(script, workspace, servers):
    provider, other = servers
    address = f"{other.url}/v1/messages"
    by_name = address.replace("127.0.0.1", "localhost")
    found, _, entries = statuses(
        script,
        workspace,
        provider,
        address,
        f"--noproxy '' {address}",
        f"--noproxy '' {by_name}",
        f"--noproxy '' --proxytunnel {address}",
        f"{provider.url}/admin/messages",
        f"{provider.url}/v1/files",
    )
    assert found == ["000 000", "403 000", "403 000", "000 403", "403 000", "403 000"]
    assert other.heard == provider.heard == []
    assert "keeps localhost closed" in json.dumps([entry.text for entry in entries])


def test_it_reaches_a_server_that_is_public(script, workspace, servers, monkeypatch):
    provider, other = servers
    monkeypatch.setattr(_network, "is_public", lambda address, own: True)
    plain = f"--noproxy '' {other.url}/v1/messages"
    found, _, _ = statuses(script, workspace, provider, plain, f"--proxytunnel {plain}")
    assert found == ["200 000", "200 200"] and len(other.heard) == 2


def test_a_program_that_waits_after_a_failure_is_said_to(script, workspace, servers):
    provider, stop, heard = servers[0], threading.Event(), []
    provider.script = [Refuse("rate")]
    agent = script(f"{POST} $GOOGLE_GEMINI_BASE_URL/messages >/dev/null; sleep 100")
    agent = replace(agent, base_url=provider.url)
    reply = call(agent, request_in(workspace), lambda e: heard.append(e.text) or stop.set(), stop)
    assert heard == ["The provider answered with status 429, and gemini waits to try again."]
    assert (reply.usage.tokens, reply.usage.untold) == (0, 0)
