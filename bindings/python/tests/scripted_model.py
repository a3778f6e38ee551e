"""A model on loopback that plays a script, in OpenAI's or Anthropic's format."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

Json = dict[str, Any]
# An id, a tool's name and its arguments.
Call = tuple[str, str, Json]


class ScriptedModel(HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.turns: list[list[Call]] = []
        """The calls of each turn. In a turn with none, and after the last, it says "done"."""
        self.requests: list[Json] = []

    def __enter__(self) -> "ScriptedModel":
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        write = {"/v1/chat/completions": _openai, "/v1/messages": _anthropic}[self.path]
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        calls = self.server.turns.pop(0) if self.server.turns else []
        body = json.dumps({"id": "reply", "model": request["model"], **write(calls)}).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def _openai(calls: list[Call]) -> Json:
    tool_calls = [
        {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
        for id, name, given in calls
    ]
    message = {
        "role": "assistant",
        **({"tool_calls": tool_calls} if calls else {"content": "done"}),
    }
    reason = "tool_calls" if calls else "stop"
    return {
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    }


def _anthropic(calls: list[Call]) -> Json:
    uses = [{"type": "tool_use", "id": id, "name": name, "input": it} for id, name, it in calls]
    return {
        "type": "message",
        "role": "assistant",
        "content": uses or [{"type": "text", "text": "done"}],
        "stop_reason": "tool_use" if calls else "end_turn",
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }
