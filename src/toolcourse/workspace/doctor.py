"""Examine the installation and the configured model. Each fault comes with its remedy."""

import os
import platform
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

from toolcourse.errors import CourseError
from toolcourse.settings import Endpoint, find_env, live_endpoint

REINSTALL = "reinstall with `uv sync --reinstall` or `pip install -r requirements.txt`"
LIBRARIES = ["jupyterlab", "ipykernel", "langchain.agents", "langchain_openai", "pydantic", "flask"]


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
        return f"The live model {endpoint.model} at {endpoint.base_url} calls tools."
    if (folder / ".env.txt").exists():
        raise CourseError(f"{folder / '.env.txt'} is not read: move its lines into .env.")
    if os.environ.get("TOOLCOURSE_MODEL"):
        return "Replies are recorded, because TOOLCOURSE_MODEL in the environment says so."
    return (
        f"Replies are recorded, because {find_env(folder) or '.env'} names no live model. "
        "`toolcourse model` sets one up."
    )


def prove_tool_calling(endpoint: Endpoint) -> None:
    """Send one short question that needs a tool, and raise unless the model calls it."""
    import openai
    from langchain_core.tools import tool

    from toolcourse.models.live import live_model

    @tool
    def stock_level(product: str) -> str:
        """Look up how many of a product the shop has in stock."""
        raise NotImplementedError("only offered, never run")

    model = live_model(endpoint).bind_tools([stock_level])
    try:
        reply = model.invoke("How many of the Stoneware Mug do we have in stock?")
    except openai.APIStatusError as error:
        remedy = "check its quota or credit" if error.status_code == 429 else "read its log"
        raise CourseError(
            f"{endpoint.base_url} answered with status {error.status_code}: {remedy}, "
            "or choose another model."
        ) from None
    except (openai.APIError, ValueError, KeyError, TypeError):
        raise CourseError(
            f"{endpoint.base_url} gave no usable reply: check the address, or try a smaller model."
        ) from None
    if not any(call["name"] == stock_level.name for call in reply.tool_calls):
        raise CourseError(
            f"{endpoint.model} answered without calling the tool that it was offered: "
            "choose a model that supports tools."
        )
