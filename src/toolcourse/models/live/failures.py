"""What went wrong with a live request: its cause, the provider's words, and what to do."""

import json
import re
import ssl
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from langchain_core.exceptions import ModelError

from toolcourse.errors import CourseError
from toolcourse.models.live import connection
from toolcourse.settings import Endpoint

MASK = "[your key]"
MAX_WORDS = 400  # characters
_PIECE = 10  # a word that shares this many characters with the key gives part of it away
_SHORTEST_SECRET = 16  # a shorter key is a placeholder such as "ollama", which a reply may well use
_TOO_LONG = r"context.(length|size|window)|prompt is too long|exceeds the maximum number of tokens"
_NO_CREDIT = r"insufficient.(quota|balance|credit)|credit balance|budget.{0,10}exceeded"


class LiveModelError(CourseError):
    """A request to the live model failed."""

    def __str__(self) -> str:
        return str(self.args[0])  # an SDK's class, mixed in by `Failure`, would say more


def without_key(value: Any, key: str) -> Any:
    """Text, or JSON, with a real key masked."""
    if isinstance(value, dict):
        return {name: without_key(each, key) for name, each in value.items()}
    if isinstance(value, list):
        return [without_key(each, key) for each in value]
    is_secret = isinstance(value, str) and len(key) >= _SHORTEST_SECRET
    return value.replace(key, MASK) if is_secret else value


class Failure:
    """An exception of any provider's SDK, read in one way."""

    def __init__(self, error: BaseException, endpoint: Endpoint) -> None:
        self.error, self.endpoint = error, endpoint
        self.chain = list(_chain(error))
        statuses = (getattr(e, name, None) for e in self.chain for name in ("status_code", "code"))
        self.body = next(filter(None, map(_body, self.chain)), None)
        # A gateway that has already sent 200 puts the real status in the body.
        inner = self.body.get("code") if isinstance(self.body, dict) else None
        self.status = next((s for s in (*statuses, inner) if isinstance(s, int) and s >= 400), 0)
        self.text = str(self.body or error)

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.text, re.IGNORECASE))

    def is_a(self, *names: str) -> bool:
        """By name, because httpx and httpx2 each have their own classes."""
        return any(kind.__name__ in names for e in self.chain for kind in type(e).__mro__)

    @property
    def pause(self) -> float:
        """The seconds that the provider asked us to wait."""
        for error in self.chain:
            with suppress(AttributeError, KeyError, ValueError):
                return float(error.response.headers["retry-after"])  # type: ignore[attr-defined]
        return 0

    @property
    def is_temporary(self) -> bool:
        if self.says(f"{_NO_CREDIT}|{_TOO_LONG}"):
            return False
        dropped = self.is_a("RemoteProtocolError", "ReadError", "WriteError")
        return dropped or self.status in (408, 429) or self.status >= 500 or self._is_bad_call

    @property
    def _is_bad_call(self) -> bool:
        return self.says("tool_use_failed|error parsing tool call")  # Groq's words, and Ollama's

    def explained(self) -> LiveModelError:
        """Still of the SDK's own type too, so that `except BadRequestError` goes on working."""
        cause, remedy = self._diagnosis()
        words = self._words()
        source = "It said" if self.body else "The error was"
        lines = [f"{cause}.", *([f"{source}: {words}"] if words else []), remedy]
        is_sdk = isinstance(self.error, ModelError) or hasattr(self.error, "status_code")
        bases = (LiveModelError, type(self.error)) if is_sdk else (LiveModelError,)
        kind: Any = type(LiveModelError.__name__, bases, {"__module__": __name__})
        explained = kind.__new__(kind)
        explained.args = ("\n".join(lines),)
        if is_sdk:
            vars(explained).update(without_key(vars(self.error), self.endpoint.api_key))
        return explained

    def _diagnosis(self) -> tuple[str, str]:
        endpoint, status, where = self.endpoint, self.status, self.endpoint.base_url
        model = repr(endpoint.model)
        other_model = "set TOOLCOURSE_MODEL in .env to another model"
        if any(isinstance(error, ssl.SSLCertVerificationError) for error in self.chain):
            return f"The certificate of {where} is not trusted, so nothing was sent", (
                "If your network inspects traffic, ask for its certificate file, and set the "
                "environment variable SSL_CERT_FILE to its path before `toolcourse start`."
            )
        if self.is_a("ConnectError") and self.is_a("SSLError"):
            return f"No secure connection could be made to {where}", (
                "Check TOOLCOURSE_BASE_URL in .env: a server on your own computer usually "
                "needs http://, not https://."
            )
        if self.is_a("ProxyError"):
            return f"Your proxy did not let the request through to {where}", (
                "Check HTTPS_PROXY in your environment, or ask who runs the network."
            )
        if self.is_a("ConnectError", "ConnectTimeout"):
            start = "Start the model's server (`toolcourse model` starts Ollama)"
            return f"Nothing answers at {where}", (
                f"{start if endpoint.is_local else 'Get online, check any proxy'}, "
                "or correct TOOLCOURSE_BASE_URL in .env."
            )
        if self.is_a("TimeoutException"):
            return f"{where} sent nothing for {connection.REPLY_SECONDS} seconds", (
                f"Try again, or {other_model}: a smaller one is faster."
            )
        if self.is_a("TransportError"):
            return f"The connection to {where} broke before the reply ended", "Try again."
        if status == 402 or self.says(_NO_CREDIT):
            return f"Your account at {where} has no credit left", (
                "Add credit there, or run `toolcourse model` for a free local model."
            )
        if status == 401 or (status in (400, 403) and self.says(r"api.?key|authenticat")):
            fault = "refused the key" if endpoint.api_key else "needs a key"
            return f"{where} {fault}", "Set a valid TOOLCOURSE_API_KEY in .env."
        if status == 403:
            return f"{where} refused the key the use of {model}", (
                f"Check TOOLCOURSE_API_KEY and what your account may use, or {other_model}."
            )
        if status == 429:
            return f"{where} is limiting your requests (status 429)", (
                f"Wait {f'{self.pause:.0f} seconds' if self.pause else 'a minute'} and try again. "
                "If it goes on, check your account's limits and credit."
            )
        if self.says(_TOO_LONG):
            more = ""
            if endpoint.provider == "ollama":
                more = f", or set OLLAMA_CONTEXT_LENGTH={2 * endpoint.ollama_context} in .env"
            return f"The conversation is too long for {model}", (
                f"Start a new one, return less from your tools{more}."
            )
        if self.says("does not support tools|support tool use|enable-auto-tool-choice"):
            return f"{model} cannot call tools", "Set TOOLCOURSE_MODEL in .env to one that can."
        if self._is_bad_call:
            return f"{model} kept writing a tool call that {where} could not read", (
                f"Try again, or {other_model}: a larger one makes fewer such mistakes."
            )
        is_page = self.says(r"^\s*<") or self.is_a("NotAModel")
        if not is_page and (
            self.says("invalid model|not a valid model")
            or (status == 404 and self.says("model|deployment"))
        ):
            pull = f", or download it with `toolcourse model {endpoint.name}`"
            return f"{where} has no model called {model}", (
                f"Correct TOOLCOURSE_MODEL in .env{pull if endpoint.provider == 'ollama' else ''}."
            )
        if status in (404, 405) or self.is_a("NotAModel"):
            usual = " (it usually ends in /v1)" if endpoint.provider in ("", "openai") else ""
            return f"{where} is not a chat model's address", (
                f"Correct TOOLCOURSE_BASE_URL in .env{usual}."
            )
        if status >= 500 or (self.body and not status):
            return f"{where} failed{f' (status {status})' if status else ''}", (
                f"The fault is on its side. Try again in a minute, or {other_model}."
            )
        if status:
            return f"{where} rejected the request (status {status})", (
                f"Correct what it names, or {other_model}."
            )
        return f"The request to {where} could not be made, or its reply could not be read", (
            "Check the messages and options that you passed. `toolcourse doctor` tests the model."
        )

    def _words(self) -> str:
        if self.is_a("NotAModel", "TimeoutException"):
            return ""
        last = self.chain[-1] if self.is_a("TransportError") else self.error
        words = _message(self.body) if self.body else f"{type(last).__name__}: {last}"
        words = re.sub(r"<[^<>]*>", " ", words) if words.lstrip().startswith("<") else words
        words = _masked(" ".join(words.split())[: 10 * MAX_WORDS], self.endpoint.api_key)
        words = "".join(filter(str.isprintable, words))
        return words if len(words) <= MAX_WORDS else f"{words[:MAX_WORDS]}…"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """The causes, down to the first error of the request. Further down is the caller's own."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        is_network = isinstance(error, ConnectionError) or "httpcore" in type(error).__module__
        error = error.__cause__ or (error.__context__ if is_network else None)


def _body(error: BaseException) -> Any:
    """Where OpenAI's and Anthropic's SDKs, Google's and Ollama's keep the provider's reply."""
    bodies = [getattr(error, name, None) for name in ("body", "details", "error")]
    bodies += [each for each in error.args[:1] if isinstance(each, dict)]
    return next((body for body in bodies if body and isinstance(body, str | dict | list)), None)


def _message(body: Any) -> str:
    if isinstance(body, list) and body:
        return _message(body[0])
    if isinstance(body, dict):
        inner = next(filter(None, map(body.get, ("error", "message", "detail"))), None)
        return _message(inner) if inner else json.dumps(body, default=str)
    return str(body)


def _masked(words: str, key: str) -> str:
    """Providers quote a key whole, cut short, or escaped."""
    if not key:
        return words
    if len(key) < _PIECE:
        return re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", MASK, words)
    pieces = [key[start : start + _PIECE] for start in range(len(key) - _PIECE + 1)]
    return re.sub(
        r"[^\s\"'`]+",
        lambda word: MASK if any(piece in word[0] for piece in pieces) else word[0],
        words.replace(key, MASK),
    )
