"""The server that every wire format shares: its script, its key and its log of requests."""

import threading
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from flask import Flask, Response, request

from tests.providers.script import Asked, Failure, Turn
from toolcourse.practice.app import serve

KEY = "sk-test-0123456789-secret"
WIRES = {
    "chat_completions": "chat_completions",
    "responses": "responses",
    "anthropic": "anthropic_messages",
    "gemini": "gemini",
    "ollama": "ollama_chat",
}


class StandIn:
    def __init__(self, wire, replies, repeat=False, key=KEY):
        self.wire = import_module(f"tests.providers.{WIRES[wire]}")  # an SDK is slow to import
        self.replies, self.repeat, self.key = list(replies), repeat, key
        self.requests = []
        self.url = ""
        self._lock = threading.Lock()
        self.app = Flask(__name__)
        for route in self.wire.ROUTES:
            self.app.post(route)(self._answer)

    @property
    def base_url(self):
        return self.url + self.wire.BASE

    @property
    def settings(self):
        """The variables that point the course at this stand-in."""
        return {
            "TOOLCOURSE_MODEL": self.wire.PREFIX + self.wire.MODEL,
            "TOOLCOURSE_BASE_URL": self.base_url,
            "TOOLCOURSE_API_KEY": self.key or "",
        }

    def save_env(self, **changes):
        """Write those variables to `.env` in the working folder, as Notepad would."""
        settings = self.settings | {f"TOOLCOURSE_{n.upper()}": v for n, v in changes.items()}
        lines = "".join(f"{name}={value}\r\n" for name, value in settings.items())
        Path(".env").write_bytes(lines.encode("utf-8-sig"))

    def model(self, **settings):
        """LangChain's own class for this wire, with nothing of the course's and no retries."""
        usual = {"model": self.wire.MODEL, "base_url": self.base_url, "api_key": self.key or "none"}
        return self.wire.langchain_model(**usual | settings)

    def _answer(self, model=None):
        wire, body = self.wire, request.get_json()
        headers = {name.lower(): value for name, value in request.headers.items()}
        asked = Asked(model or body["model"], wire.tools(body), body, headers, request.path)
        self.requests.append(asked)
        reply = self._refusal(asked) or self._next()
        if callable(reply) and not isinstance(reply, Response):
            reply = reply(asked)
        if isinstance(reply, Response):
            return reply
        if isinstance(reply, Failure):
            return wire.error(reply), reply.status, reply.headers
        whole = wire.reply(Turn(reply), asked.model)
        if not (body.get("stream") or "stream" in request.path):
            return whole
        kind, text = wire.stream(whole)
        return Response(text, content_type=kind)

    def _refusal(self, asked):
        names = ("authorization", "x-api-key", "x-goog-api-key", "api-key")
        given = {asked.headers[n].removeprefix("Bearer ") for n in names if n in asked.headers}
        if self.key and given != {self.key}:
            return Failure(401, f"Incorrect API key provided: {', '.join(given)}")
        return next((Failure(400, fault) for fault in self.wire.faults(asked.body)), None)

    def _next(self):
        with self._lock:
            if not self.replies:
                return Failure(400, "The stand-in's script has ended.")
            return (
                self.replies[0] if self.repeat and len(self.replies) == 1 else self.replies.pop(0)
            )


@contextmanager
def stand_in(wire, *replies, repeat=False, key=KEY):
    """Give `replies` in order. `repeat` gives the last for ever; `key=None` asks for no key."""
    stand = StandIn(wire, replies, repeat, key)
    server = serve(stand.app)
    stand.url = f"http://127.0.0.1:{server.port}"
    try:
        yield stand
    finally:
        server.shutdown()
        server.server_close()
