"""The page of the agents' settings."""

import re

import pytest
from bs4 import BeautifulSoup

from supervisor.agents.settings import Agent, Budget, Prices, load_settings

PAGE, EDIT = "/agents/", "/agents/edit/"


def test_agents_are_added_and_given_their_roles_and_lanes(site):
    assert "No agent is set up" in site.get(PAGE).text
    site.post(EDIT, {"name": "main", "backend": "inbox"})
    second = {"name": "second", "backend": "codex", "program": "/no/such/codex"}
    assert site.post(EDIT, second | {"input": "1", "output": "4"}).url == PAGE
    assert load_settings().lanes("worker") == ("main",)
    assert re.findall(r">((?:not )?ready)<", site.get(PAGE).text) == ["ready", "not ready"]

    roles = {"default": "main", "reviewer": "second", "calls": "40"}
    assert site.post(PAGE, roles | {"soundness_0": "second", "soundness_2": "main"}).url == PAGE
    settings = load_settings()
    assert settings.lanes("soundness") == ("second", "main")
    assert (settings.lanes("auditor"), settings.roles.tactics) == (("second",), False)
    assert settings.budget == Budget(calls=40, dollars=None)
    assert settings.agents["second"].prices == Prices(1, 4)

    site.post(f"{EDIT}?name=second", {"remove": "yes"})
    assert load_settings().agents == {"main": Agent("inbox")}
    assert load_settings().lanes("soundness") == ("main",)


def test_an_edit_keeps_what_the_form_does_not_show(site, own_home):
    text = 'record = "kept"\n[agents.main]\nbackend = "claude"\nretries = 7\nmodel = "old"\n'
    (own_home / "agents.toml").write_text(text)
    assert 'value="old"' in site.get(f"{EDIT}?name=main").text
    site.post(f"{EDIT}?name=main", {"backend": "claude", "effort": "high"})
    settings = load_settings()
    assert settings.agents == {"main": Agent("claude", effort="high", retries=7)}
    assert settings.record == str(own_home / "kept")


def test_a_refused_agent_is_not_saved_and_keeps_what_was_typed(site, inbox_agent):
    before = inbox_agent.read_text()
    response = site.post(EDIT, {"name": "other", "backend": "api", "model": "no-provider"})
    assert "Name it as provider:model" in response.text and 'value="no-provider"' in response.text
    assert "of this name already" in site.post(EDIT, {"name": "main", "backend": "codex"}).text
    assert inbox_agent.read_text() == before


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ({"name": "two words"}, "name"),
        ({"backend": "api", "model": "no-provider"}, "model"),
        ({"key_env": "MY_KEY", "login": "file"}, "login"),
        ({"key_env": "DATABASE_URL"}, "key_env"),
        ({"base_url": "localhost:8000"}, "base_url"),
        ({"minutes": "0"}, "minutes"),
        ({"input": "1"}, "output"),
    ],
)
def test_a_fault_stands_beside_its_field_in_the_forms_own_words(site, typed, field):
    page = site.post(EDIT, {"name": "main", "backend": "codex"} | typed).text
    (alert,) = BeautifulSoup(page, "html.parser").main.find_all(role="alert")
    assert alert["id"] == f"id_{field}_error"
    assert not re.search(r"agents\.|prices\.|key_env|base_url", alert.text)


def test_what_another_kind_of_agent_took_is_dropped(site):
    site.post(EDIT, {"name": "main", "backend": "inbox", "model": "m", "input": "1"})
    assert load_settings().agents == {"main": Agent("inbox")}


@pytest.mark.parametrize(
    ("field", "typed"),
    [
        ("key_env", "hunter2hunter2"),
        ("key_env", "UPPERCASE0123456789"),
        ("model", "sk-made-up-0123456789abcdef"),
        ("base_url", "https://me:hunter2hunter2@example.org/v1"),
    ],
)
def test_a_key_is_neither_taken_nor_shown_again(site, own_home, monkeypatch, field, typed):
    monkeypatch.setenv("MADE_UP_KEY", "UPPERCASE0123456789")
    response = site.post(EDIT, {"name": "main", "backend": "codex", field: typed})
    assert "That could be a key" in response.text and typed not in response.text
    assert not (own_home / "agents.toml").exists()


def test_a_faulty_file_is_named_and_left_alone(site, own_home):
    text = '[agents.main]\nbackend = "codex"\napi_key = "hunter2hunter2"\n'
    (own_home / "agents.toml").write_text(text)
    for response in (site.get(PAGE), site.post(EDIT, {"name": "new", "backend": "inbox"})):
        assert "keys are never kept here" in response.text and "hunter2" not in response.text
    assert (own_home / "agents.toml").read_text() == text
