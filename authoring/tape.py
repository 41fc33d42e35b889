"""What stands in for the replay inside a kernel that is being recorded."""

import json
import os
import threading
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import httpx

from toolcourse.models import recorded
from toolcourse.models.offline import Json
from toolcourse.models.requests import KEYED, request_key

USES = ("solution", "demonstration")  # the kinds of cell that sent a request


@dataclass(frozen=True)
class Speaker:
    """The model to record, at an address that speaks Chat Completions."""

    model: str
    url: str
    settings: Json
    key_variable: str = ""  # the name, so that no traceback holds the key


class Tape:
    def __init__(self, path: str, speaker: Speaker, fresh: bool) -> None:
        self.path, self.speaker = Path(path), speaker
        self.solution = False  # whether the running cell uses an exercise's answer
        self._asked, self._lock = 0, threading.Lock()
        self._used: dict[str, Json] = {}
        self._uses: dict[str, set[str]] = defaultdict(set)
        self._before = _keyed(self.path) if self.path.exists() else {}
        self._known = {
            key: exchange
            for other in sorted(self.path.parent.glob("*.json"))
            if not (fresh and other == self.path)
            for key, exchange in _keyed(other).items()
            if (exchange["model"], exchange["settings"]) == (speaker.model, speaker.settings)
        }

    def install(self) -> "Tape":
        recorded.replay = self.complete
        return self

    def complete(self, body: Json) -> Json:
        key = request_key(body)
        with self._lock:
            is_new = key not in self._known
            if is_new:
                self._known[key] = self._ask(body)
            known = {name: value for name, value in self._known[key].items() if name not in USES}
            exchange = self._used.setdefault(key, known)
            self._uses[key].add("solution" if self.solution else "demonstration")
            if "solution" in self._uses[key]:  # with no mark, it is only a demonstration's
                exchange |= dict.fromkeys(sorted(self._uses[key]), True)
            if is_new:  # replies cost time or money, so an interruption must lose none
                self._save(self._before | self._used)
        return recorded.labelled(exchange, self.solution)

    def finish(self) -> int:
        """Keep only what the lesson used, and say how many replies were new."""
        self._save(self._used)
        return self._asked

    def _ask(self, body: Json) -> Json:
        speaker, asked = self.speaker, {name: body[name] for name in KEYED if name in body}
        response = httpx.post(
            f"{speaker.url.rstrip('/')}/chat/completions",
            json={"model": speaker.model, **speaker.settings, **asked},
            headers={"Authorization": f"Bearer {os.environ.get(speaker.key_variable) or 'none'}"},
            timeout=1800,
            trust_env=httpx.URL(speaker.url).host not in ("127.0.0.1", "localhost", "::1"),
        )
        self._asked += 1
        return {
            "model": speaker.model,
            "settings": speaker.settings,
            "date": str(date.today()),
            "request": asked,
            "response": response.raise_for_status().json(),
        }

    def _save(self, exchanges: dict[str, Json]) -> None:
        if not exchanges:
            return self.path.unlink(missing_ok=True)
        recording = {"format": recorded.FORMAT, "exchanges": list(exchanges.values())}
        draft = self.path.with_suffix(".tmp")
        draft.write_bytes(f"{json.dumps(recording, indent=1, ensure_ascii=False)}\n".encode())
        draft.replace(self.path)


def _keyed(path: Path) -> dict[str, Json]:
    return {request_key(each["request"]): each for each in recorded.read_recording(path)}
