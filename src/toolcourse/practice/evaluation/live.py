"""A live model that is asked only with the learner's consent, and never the same thing twice."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, message_to_dict, messages_from_dict
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from toolcourse.errors import CourseError
from toolcourse.models.live import live_model
from toolcourse.practice.evaluation.runner import MAX_REQUESTS
from toolcourse.settings import Endpoint, live_endpoint

REPLIES = "16_live_replies.db"


class SavingModel:
    """Saves each reply as it arrives, so an error, an interruption or a restart loses none."""

    def __init__(self, endpoint: Endpoint, path: Path) -> None:
        self._endpoint, self._path = endpoint, path
        self._model = live_model(endpoint, temperature=0)
        self._sql("CREATE TABLE IF NOT EXISTS replies (request TEXT PRIMARY KEY, reply TEXT)")

    def bind_tools(self, tools: Sequence[BaseTool]) -> Runnable[Any, AIMessage]:
        bound = self._model.bind_tools(tools)
        setup = [self._endpoint.name, self._endpoint.base_url, *map(convert_to_openai_tool, tools)]

        def ask(messages: list[BaseMessage]) -> Any:
            request = sha256(json.dumps([setup, *map(_words, messages)]).encode()).hexdigest()
            if saved := self._sql("SELECT reply FROM replies WHERE request = ?", request):
                return messages_from_dict([json.loads(saved[0][0])])[0]
            reply = bound.invoke(messages)
            written = json.dumps(message_to_dict(reply))
            self._sql("INSERT OR REPLACE INTO replies VALUES (?, ?)", request, written)
            print(".", end="", flush=True)
            return reply

        return RunnableLambda(ask)

    def _sql(self, statement: str, *values: str) -> list[Any]:
        try:
            with closing(sqlite3.connect(self._path)) as db, db:
                return db.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise CourseError(
                f"Cannot keep the model's replies in {self._path}: {error}. Check that you can "
                "write to that folder. If the file is damaged, move it away."
            ) from None


def _words(message: BaseMessage) -> list[Any]:
    calls = getattr(message, "tool_calls", [])
    return [message.type, message.content, [(call["name"], call["args"]) for call in calls]]


def saving_model(attempts: int, *, send: bool) -> SavingModel | None:
    """The live model, for this many attempts at a job. If it is not to be asked, say why."""
    most = f"at most {attempts * MAX_REQUESTS} requests"
    if not send:
        print(f"Nothing was sent. With send=True, this cell sends {most} to your live model.")
        return None
    endpoint = live_endpoint()
    if endpoint is None:
        print("Nothing was sent: there is no live model. Run `toolcourse model` in a terminal.")
        return None
    model = SavingModel(endpoint, Path(REPLIES).resolve())
    print(f"Sending {most} to {endpoint.name}. Each dot is a new reply, saved in {REPLIES}.")
    print("If this stops early, run the cell again to continue.")
    return model
