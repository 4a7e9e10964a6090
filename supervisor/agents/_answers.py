"""Finding an answer in what an agent said, and holding it against its schema."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import orjson
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from supervisor.agents.messages import Failed, Failure

ANSWER_BYTES = 200_000
_OBJECTS_TRIED = 1000
_OPENING = re.compile(r'\{(?=\s*")')


def faults(answer: Any, schema: Mapping[str, Any]) -> list[str]:
    try:
        size = len(orjson.dumps(answer))
    except orjson.JSONEncodeError as error:
        return [f"It is not plain JSON: {error}."]
    if size > ANSWER_BYTES:
        return [f"It is longer than the limit of {ANSWER_BYTES // 1000} kB."]
    found = []
    for fault in Draft202012Validator(schema).iter_errors(answer):
        cause = best_match([fault]) or fault
        place = cause.json_path.removeprefix("$").removeprefix(".")
        said = cause.message if len(cause.message) < 400 else f"… {cause.message[-200:]}"
        found.append(f"{place}: {said}." if place else f"{said}.")
    return found if len(found) <= 10 else [*found[:9], f"And {len(found) - 9} more."]


def answer_in(text: str, schema: Mapping[str, Any]) -> Any:
    """The last JSON object of a message, where models put it after prose or in a code fence."""
    text = text[-2 * ANSWER_BYTES :]
    decoder = json.JSONDecoder(strict=False)
    objects, end = [], 0
    for _ in range(_OBJECTS_TRIED):
        if not (opening := _OPENING.search(text, end)):
            break
        end = opening.end()
        with suppress(ValueError, RecursionError):
            value, end = decoder.raw_decode(text, opening.start())
            objects.append(value)
    if not objects:
        said = "holds no JSON object" if text.strip() else "is empty"
        raise Failed(Failure.GARBAGE, f"The agent's last message {said}.")
    return next((value for value in objects[::-1] if not faults(value, schema)), objects[-1])


def asking_for(schema: Mapping[str, Any]) -> str:
    """The end of a prompt, for an agent that cannot be held to a schema."""
    return (
        "\n\nWhen you have finished, end your last message with your answer: one JSON object that "
        f"fits this JSON schema.\n\n{json.dumps(schema, ensure_ascii=False)}\n"
    )
