import pytest

from supervisor.agents.secrets import MASK, Secrets, key_variable
from supervisor.agents.settings import Agent, Settings


@pytest.mark.parametrize(
    ("agent", "variable"),
    [
        (Agent("codex"), "OPENAI_API_KEY"),
        (Agent("api", "openrouter:a/b"), "OPENROUTER_API_KEY"),
        (Agent("api", "google:x"), "GEMINI_API_KEY"),
        (Agent("api", "openai:x", base_url="http://localhost:1"), ""),
        (Agent("claude", base_url="http://localhost:1", key_env="MINE"), "MINE"),
        (Agent("claude", login="file"), ""),
        (Agent("inbox"), ""),
    ],
)
def test_a_usual_key_goes_to_its_own_provider_alone(agent, variable):
    assert key_variable(agent) == variable


def test_every_agents_key_is_found_in_collected_files(monkeypatch, tmp_path):
    token = "login-token-" + "7" * 20
    (login := tmp_path / "login.json").write_text(f'{{"kind": "chatgpt", "a": {{"b": "{token}"}}}}')
    monkeypatch.setenv("ONE", "dummy-1234")
    monkeypatch.setenv("WORD", "trivial")
    agents = [
        Agent("codex", key_env="ONE"),
        Agent("codex", key_env="WORD"),
        Agent("codex", login=str(login)),
    ]
    secrets = Secrets.of(Settings(dict(enumerate(agents))))
    assert secrets.redact(f"dummy-1234 {token} trivial chatgpt") == f"{MASK} {MASK} trivial chatgpt"
    assert secrets.leak_in({"A.lean": "trivial", "B.lean": f"-- {token}"}) == "B.lean"
    assert secrets.leak_in({"dummy-1234.lean": b"\xff"}) == f"{MASK}.lean"
    assert secrets.leak_in({"A.lean": b"trivial"}) is None
