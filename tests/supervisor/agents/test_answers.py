import json

import pytest

from supervisor.agents._answers import answer_in
from supervisor.agents.messages import Failed
from tests.supervisor.agents.asking import ANSWER, SCHEMA

COVERED = {**ANSWER, "coverage": [{"target": f"t{n}", "nodes": []} for n in range(300)]}
TEXT = json.dumps(COVERED, indent=1)


@pytest.mark.parametrize(
    "form", ["@", "Done: {x | x > 0}.\n```json\n@\n```\nBye", '{"a": 1} or {"b\n@ as in \\mathbb{}']
)
def test_the_answer_is_found_among_prose(form):
    assert answer_in(form.replace("@", TEXT), SCHEMA) == COVERED


def test_the_last_answer_counts():
    assert answer_in(f"{json.dumps(ANSWER)} No, rather {TEXT}", SCHEMA) == COVERED


@pytest.mark.parametrize("text", ["", "No.", '{"a": ' * 50_000], ids=["empty", "prose", "deep"])
def test_a_message_without_one_is_garbage(text):
    with pytest.raises(Failed, match="last message"):
        answer_in(text, SCHEMA)
