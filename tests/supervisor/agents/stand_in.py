"""Lines for a shell script that stands in for gemini."""

import json
import shlex

from tests.supervisor.agents.asking import ANSWER


def printing(event):
    return f"printf '%s\\n' {shlex.quote(json.dumps(event))}\n"


def piece(text):
    return printing({"type": "message", "role": "assistant", "content": text})


ANSWERING = piece(json.dumps(ANSWER)) + printing({"type": "result", "status": "success"})
