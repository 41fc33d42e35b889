"""Examine the installation and the configured model. Each fault comes with its remedy."""

import os
import platform
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

from toolcourse.errors import CourseError
from toolcourse.settings import Endpoint, find_env, live_endpoint

REINSTALL = "reinstall with `uv sync --no-dev --reinstall` or `pip install -r requirements.txt`"
LIBRARIES = ["jupyterlab", "ipykernel", "langchain.agents", "langchain_openai", "pydantic", "flask"]
MAX_ROUNDS = 2
STOP_REASONS = ("finish_reason", "stop_reason", "done_reason", "incomplete_details", "status")


def examine(folder: Path) -> Iterator[tuple[bool, str]]:
    """Whether each thing works, and a sentence on it. `folder` is where `.env` is sought."""
    steps: list[Callable[[], str]] = [_libraries, _course, _practice, partial(_model, folder)]
    for step in steps:
        try:
            yield True, step()
        except CourseError as error:
            yield False, str(error)
        except Exception as error:
            yield False, f"The installation is damaged ({error}): {REINSTALL}."


def _libraries() -> str:
    for name in LIBRARIES:
        import_module(name)
    return f"Python {platform.python_version()}, with JupyterLab and LangChain."


def _course() -> str:
    from toolcourse.lessons import all_lessons
    from toolcourse.models.recorded import exchanges

    if not (all_lessons() and exchanges()):
        raise CourseError(f"The lessons or their recordings are missing: {REINSTALL}.")
    return f"{len(all_lessons())} lessons, and {len(exchanges())} recorded replies."


def _practice() -> str:
    import httpx

    from toolcourse.practice import service_url

    try:
        httpx.get(f"{service_url('crm')}/customers/C-1", timeout=10).raise_for_status()
    except (httpx.TransportError, PermissionError):
        raise CourseError(
            "The practice services cannot be reached: let Python use 127.0.0.1 in your firewall."
        ) from None
    return "The practice shop and its web services answer."


def _model(folder: Path) -> str:
    if endpoint := live_endpoint(folder):
        prove_tool_calling(endpoint)
        return (
            f"The live model {endpoint.model} at {endpoint.base_url} calls tools, "
            "and answers after their results."
        )
    if (folder / ".env.txt").exists():
        raise CourseError(f"{folder / '.env.txt'} is not read: move its lines into .env.")
    if os.environ.get("TOOLCOURSE_MODEL"):
        return "Replies are recorded, because TOOLCOURSE_MODEL in the environment says so."
    return (
        f"Replies are recorded, because {find_env(folder) or '.env'} names no live model. "
        "`toolcourse model` sets one up."
    )


def prove_tool_calling(endpoint: Endpoint) -> None:
    """Raise unless the model completes a round: it calls a tool, takes the result, and answers."""
    from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage
    from langchain_core.tools import tool

    from toolcourse.models.live import live_model

    @tool
    def stock_level(product: str) -> str:
        """Look up how many of a product the shop has in stock."""
        return f"We have 37 of {product} in stock."

    def failed(fault: str, reply: BaseMessage) -> CourseError:
        metadata = reply.response_metadata
        reason = next(filter(None, map(metadata.get, STOP_REASONS)), "none given")
        return CourseError(
            f"{endpoint.model} {fault} (its reason to stop: {reason}). "
            "Set TOOLCOURSE_MODEL in .env to a model that supports tools."
        )

    model = live_model(endpoint).bind_tools([stock_level])
    chat: list[BaseMessage] = [HumanMessage("How many of the Stoneware Mug do we have in stock?")]
    reply = model.invoke(chat)
    if not (reply.tool_calls or reply.invalid_tool_calls):
        raise failed("answered without calling the tool that it was offered", reply)
    for _ in range(MAX_ROUNDS):
        calls = [(call["name"], call["args"].get("product")) for call in reply.tool_calls]
        if reply.invalid_tool_calls or not all(
            name == stock_level.name and isinstance(product, str) for name, product in calls
        ):
            raise failed("wrote a call that does not fit the tool that it was offered", reply)
        results: list[ToolMessage] = [stock_level.invoke(call) for call in reply.tool_calls]
        chat += [reply, *results]
        reply = model.invoke(chat)
        if not (reply.tool_calls or reply.invalid_tool_calls):
            break
    if reply.tool_calls or not reply.text.strip():
        raise failed("called the tool, but gave no answer after its result", reply)
