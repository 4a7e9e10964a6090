"""A model server that plays a script, in the dialects of OpenAI, Anthropic and Google.

Each request takes the script's next turn, and the last turn repeats. "{key}" in a turn stands for
the key that came with the request.
"""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT, CACHED, OUTPUT = 1000, 400, 50


@dataclass
class Say:
    text: str


@dataclass
class Use:
    tool: str
    arguments: dict


@dataclass
class Shell:
    command: str


@dataclass
class Script:
    """JavaScript, which is how codex's newer models call their tools."""

    code: str


@dataclass
class Answer:
    value: object


@dataclass
class Refuse:
    kind: str


class Hang:
    pass


class Drop:
    pass


class Junk:
    pass


_REFUSALS = {
    "openai": {
        "rate": (429, "rate_limit_exceeded", "Rate limit reached for requests."),
        "quota": (429, "insufficient_quota", "You exceeded your current quota."),
        "key": (401, "invalid_api_key", "Incorrect API key provided: {key}."),
    },
    "anthropic": {
        "rate": (429, "rate_limit_error", "This request would exceed your rate limit."),
        "quota": (400, "invalid_request_error", "Your credit balance is too low."),
        "key": (401, "authentication_error", "invalid x-api-key {key}"),
    },
    "google": {
        "rate": (429, "RESOURCE_EXHAUSTED", "Resource has been exhausted."),
        "quota": (429, "RESOURCE_EXHAUSTED", "Quota exceeded for metric: requests_per_day."),
        "key": (400, "INVALID_ARGUMENT", "API key not valid: {key}"),
    },
}
_SHELLS = {"Bash": "command", "run_shell_command": "command", "exec_command": "cmd"}
_ANSWERING = ("StructuredOutput", "answer")


class ModelServer(ThreadingHTTPServer):
    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = list(script)
        self.heard = []
        self.keys = set()
        self.hanging = threading.Event()
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


def _tool_names(value):
    if isinstance(value, dict):
        return [
            *([value["name"]] if isinstance(value.get("name"), str) else []),
            *_tool_names(list(value.values())),
        ]
    return [name for part in value for name in _tool_names(part)] if isinstance(value, list) else []


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        path = self.path.partition("?")[0]
        routes = {
            "/responses": ("openai", _responses),
            "/completions": ("openai", _chat),
            "/messages": ("anthropic", _messages),
            "enerateContent": ("google", _google),
        }
        route = next((route for end, route in routes.items() if path.endswith(end)), None)
        if not route:
            return self.send_error(404)
        names = ("x-api-key", "x-goog-api-key", "authorization")
        self.key = next(filter(None, map(self.headers.get, names)), "").removeprefix("Bearer ")
        server = self.server
        server.keys.add(self.key)
        server.heard.append({"path": path, **body})
        turn = server.script.pop(0) if len(server.script) > 1 else server.script[0]
        tools = _tool_names(body.get("tools", []))
        match turn:
            case Hang():
                server.hanging.set()
                return server.closing.wait()
            case Drop():
                return None
            case Junk():
                return self.send(200, "text/html", "<html>Welcome to the hotel's network</html>")
            case Refuse(kind):
                status, code, message = _REFUSALS[route[0]][kind]
                error = {"type": code, "code": code, "message": message}
                if route[0] == "google":
                    error = {"code": status, "status": code, "message": message}
                return self.send(
                    status, "application/json", json.dumps({"type": "error", "error": error})
                )
            case Shell(command):
                name = next(name for name in _SHELLS if name in tools)
                turn = Use(name, {_SHELLS[name]: command})
            case Answer(value):
                name = next((name for name in _ANSWERING if name in tools), None)
                turn = Use(name, value) if name else Say(json.dumps(value))
        whole, events = route[1](turn, f"n{len(server.heard)}", body.get("model"))
        if not (body.get("stream") or "stream" in path):
            return self.send(200, "application/json", json.dumps(whole))
        named = (f"event: {e['type']}\n" if "type" in e else "" for e in events)
        text = "".join(f"{n}data: {json.dumps(e)}\n\n" for n, e in zip(named, events, strict=True))
        return self.send(200, "text/event-stream", text)

    def send(self, status, kind, text):
        data = text.replace("{key}", self.key).encode()
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def _responses(turn, number, model):
    item = {"id": f"item_{number}", "status": "completed"}
    if isinstance(turn, Say):
        content = [{"type": "output_text", "text": turn.text, "annotations": []}]
        item |= {"type": "message", "role": "assistant", "content": content}
    elif isinstance(turn, Script):
        item |= {"type": "custom_tool_call", "call_id": f"call_{number}", "name": "exec"}
        item["input"] = turn.code
    else:
        item |= {"type": "function_call", "call_id": f"call_{number}", "name": turn.tool}
        item["arguments"] = json.dumps(turn.arguments)
    usage = {"input_tokens": INPUT, "output_tokens": OUTPUT, "total_tokens": INPUT + OUTPUT}
    usage["input_tokens_details"] = {"cached_tokens": CACHED}
    usage["output_tokens_details"] = {"reasoning_tokens": 0}
    whole = {"id": f"resp_{number}", "object": "response", "created_at": 1, "model": model}
    whole |= {"status": "completed", "output": [item], "usage": usage}
    return whole, [
        {"type": "response.created", "response": {"id": whole["id"]}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole},
    ]


def _chat(turn, number, model):
    if isinstance(turn, Say):
        message, reason = {"content": turn.text}, "stop"
    else:
        function = {"name": turn.tool, "arguments": json.dumps(turn.arguments)}
        message = {
            "tool_calls": [{"id": f"call_{number}", "type": "function", "function": function}]
        }
        reason = "tool_calls"
    usage = {"prompt_tokens": INPUT, "completion_tokens": OUTPUT, "total_tokens": INPUT + OUTPUT}
    usage["prompt_tokens_details"] = {"cached_tokens": CACHED}
    choice = {"index": 0, "finish_reason": reason, "message": {"role": "assistant", **message}}
    whole = {"id": number, "object": "chat.completion", "created": 1, "model": model}
    return whole | {"choices": [choice], "usage": usage}, []


def _messages(turn, number, model):
    if isinstance(turn, Say):
        block, reason = {"type": "text", "text": turn.text}, "end_turn"
        empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": turn.text}
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": turn.tool}
        empty, block, reason = (
            {**block, "input": {}},
            {**block, "input": turn.arguments},
            "tool_use",
        )
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn.arguments)}
    usage = {"input_tokens": INPUT - CACHED, "cache_read_input_tokens": CACHED}
    usage["output_tokens"] = OUTPUT
    whole = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model}
    whole |= {"content": [block], "stop_reason": reason, "usage": usage}
    return whole, [
        {"type": "message_start", "message": {**whole, "content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _google(turn, number, model):
    if isinstance(turn, Say):
        part = {"text": turn.text}
    else:
        part = {"functionCall": {"name": turn.tool, "args": turn.arguments}}
    usage = {"promptTokenCount": INPUT, "candidatesTokenCount": OUTPUT}
    usage |= {"cachedContentTokenCount": CACHED, "totalTokenCount": INPUT + OUTPUT}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    whole = {"candidates": [candidate], "usageMetadata": usage, "responseId": number}
    return whole, [whole]
