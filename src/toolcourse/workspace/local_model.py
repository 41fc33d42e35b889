"""Get a model ready on the learner's own computer, through Ollama."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from urllib.parse import urlsplit

import httpx
import ollama
from rich.progress import DownloadColumn, Progress, TaskID, TransferSpeedColumn

from toolcourse.errors import CourseError
from toolcourse.settings import Endpoint
from toolcourse.settings.providers import PROVIDERS

DEFAULT_MODEL = PROVIDERS["ollama"].example
DEFAULT_SIZE = "about 2.5 GB"
START_SECONDS = 30
RESUME = "Run the same command again: the download carries on from where it stopped."


def make_ready(endpoint: Endpoint, agree: Callable[[str], bool]) -> None:
    """Start Ollama and download the model, where either is needed."""
    name = endpoint.model
    if not re.fullmatch(r"\w[\w.:/-]*", name):
        raise CourseError(f"{name!r} is not the name of an Ollama model, such as {DEFAULT_MODEL}.")
    client = ollama.Client(
        endpoint.base_url,
        timeout=httpx.Timeout(600, connect=5),
        trust_env=False,
        follow_redirects=False,
        # Given even when there is no key, or the SDK would send OLLAMA_API_KEY.
        headers={"authorization": f"Bearer {endpoint.api_key or 'none'}"},
    )
    if not _is_running(client, endpoint):
        _start(client, endpoint)
    try:
        if not _has(client, name):
            size = DEFAULT_SIZE if name == DEFAULT_MODEL else "models are often several GB"
            if not agree(f"Ollama will download {name} ({size}). Go ahead?"):
                raise CourseError("Nothing was downloaded or changed.")
            _pull(client, name)
    except ollama.ResponseError as error:
        if "file does not exist" in error.error or "not found" in error.error:
            raise CourseError(
                f"Ollama has no model called {name!r}: "
                "choose one at https://ollama.com/search?c=tools"
            ) from None
        raise CourseError(f"Ollama could not download {name} ({error.error}). {RESUME}") from None
    except (httpx.TransportError, ConnectionError, KeyboardInterrupt):
        raise CourseError(f"The download was interrupted. {RESUME}") from None


def _is_running(client: ollama.Client, endpoint: Endpoint) -> bool:
    try:
        client.list()
    except (ConnectionError, httpx.TransportError):
        return False
    except (ollama.ResponseError, ValueError):
        raise CourseError(
            f"What answers at {endpoint.base_url} is not Ollama: "
            "check OLLAMA_HOST and TOOLCOURSE_BASE_URL."
        ) from None
    return True


def _start(client: ollama.Client, endpoint: Endpoint) -> None:
    if not endpoint.is_local:
        raise CourseError(f"Nothing answers at {endpoint.base_url}: correct or unset OLLAMA_HOST.")
    program = shutil.which("ollama")
    if program is None:
        raise CourseError(
            "Ollama is not running, and is not on the PATH: install it from "
            "https://ollama.com/download, open it, then run this command again."
        )
    server = subprocess.Popen(
        [program, "serve"],
        # On starting, Ollama would otherwise delete the parts of an interrupted download.
        env=os.environ | {"OLLAMA_HOST": urlsplit(endpoint.base_url).netloc, "OLLAMA_NOPRUNE": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        # Detached, so that it outlives this command and its terminal.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    deadline = time.monotonic() + START_SECONDS
    while not _is_running(client, endpoint):
        if server.poll() is not None or time.monotonic() > deadline:
            server.kill()
            raise CourseError("Ollama did not start: run `ollama serve` to see why.")
        time.sleep(0.1)
    print(f"Started Ollama in the background, as process {server.pid}.")


def _has(client: ollama.Client, name: str) -> bool:
    present = {(entry.model or "").lower() for entry in client.list().models}
    return bool({name.lower(), f"{name.lower()}:latest"} & present)


def _pull(client: ollama.Client, name: str) -> None:
    """Ollama keeps the parts that it has, so pulling again resumes."""
    columns = [*Progress.get_default_columns(), DownloadColumn(), TransferSpeedColumn()]
    bars: dict[str, TaskID] = {}
    with Progress(*columns) as progress:
        for step in client.pull(name, stream=True):
            if step.status == "success":
                return
            if step.digest and step.total:
                if step.digest not in bars:
                    bars[step.digest] = progress.add_task(f"part {len(bars) + 1}", total=step.total)
                progress.update(bars[step.digest], completed=step.completed or 0)
    raise ConnectionError
