"""Set up a model on the learner's own computer, through Ollama."""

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
from toolcourse.settings import Endpoint, update_env
from toolcourse.workspace.doctor import prove_tool_calling
from toolcourse.workspace.folder import Workspace

# Trained for tool calls, Apache-2.0, small enough for 8 GB of memory, and it answers without a
# long spell of thinking first, which matters on a laptop with no GPU.
DEFAULT_MODEL = "qwen3:4b-instruct"
DEFAULT_SIZE = "about 2.5 GB"
START_SECONDS = 30
RESUME = "Run the same command again: the download carries on from where it stopped."


def set_up(name: str | None, workspace: Workspace, agree: Callable[[str], bool]) -> None:
    name = name or DEFAULT_MODEL
    if not re.fullmatch(r"\w[\w.:/-]*", name):
        raise CourseError(f"{name!r} is not the name of an Ollama model, such as {DEFAULT_MODEL}.")
    endpoint = Endpoint(name, f"{_address()}/v1")
    client = ollama.Client(_address(), timeout=httpx.Timeout(600, connect=5), trust_env=False)
    if not _is_running(client):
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

    print(f"Asking {name} to call a tool. Loading it can take a minute.", flush=True)
    prove_tool_calling(endpoint)
    if not workspace.exists:
        workspace.lay()
    update_env(workspace.env, {"TOOLCOURSE_MODEL": name, "TOOLCOURSE_BASE_URL": endpoint.base_url})
    print(f"It did, and {workspace.env} now points at it.")
    print("Run a notebook from the top to use it. To go back, set TOOLCOURSE_MODEL=recorded there.")
    if os.environ.get("TOOLCOURSE_MODEL", name) != name:
        print("TOOLCOURSE_MODEL is also set in your environment, which outranks .env: unset it.")


def _address() -> str:
    """Where Ollama is, by its own rule: OLLAMA_HOST, with the scheme and port optional."""
    host = os.environ.get("OLLAMA_HOST", "").strip().rstrip("/")
    if "://" not in host:
        has_port = re.search(r":\d+$", host)
        host = f"http://{host if has_port else f'{host}:11434'}"
    # Those two mean "listen everywhere", and are not addresses to call.
    return re.sub(r"//(0\.0\.0\.0)?(?=:)", "//127.0.0.1", host)


def _is_running(client: ollama.Client) -> bool:
    try:
        client.list()
    except (ConnectionError, httpx.TransportError):
        return False
    except (ollama.ResponseError, ValueError):
        raise CourseError(f"What answers at {_address()} is not Ollama: set OLLAMA_HOST.") from None
    return True


def _start(client: ollama.Client, endpoint: Endpoint) -> None:
    if not endpoint.is_local:
        raise CourseError(f"Nothing answers at {_address()}: correct or unset OLLAMA_HOST.")
    program = shutil.which("ollama")
    if program is None:
        raise CourseError(
            "Ollama is not running, and is not on the PATH: install it from "
            "https://ollama.com/download, open it, then run this command again."
        )
    server = subprocess.Popen(
        [program, "serve"],
        # On starting, Ollama would otherwise delete the parts of an interrupted download.
        env=os.environ | {"OLLAMA_HOST": urlsplit(_address()).netloc, "OLLAMA_NOPRUNE": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        # Detached, so that it outlives this command and its terminal.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    deadline = time.monotonic() + START_SECONDS
    while not _is_running(client):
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
