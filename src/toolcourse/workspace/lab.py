"""Open a workspace in JupyterLab."""

import importlib.util
import os
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

from toolcourse.content import STATE
from toolcourse.lessons.navigation import CONTENTS
from toolcourse.workspace.folder import Workspace

SETTINGS = Path(__file__).parent / "lab_settings"
BASHRC = Path(__file__).with_name("terminal.bashrc")
SCRIPTS = sysconfig.get_path("scripts")
HIDDEN = [STATE, ".ipynb_checkpoints", ".gitignore", ".git", ".DS_Store", "__pycache__"]


def lab_options(workspace: Workspace) -> list[str]:
    """JupyterLab's options for a workspace, wherever it listens."""
    import zmq

    lesson = workspace.first_unfinished()
    return [
        f"--ServerApp.root_dir={workspace.root}",
        f"--LabApp.default_url=/lab/tree/notebooks/{lesson.file if lesson else CONTENTS}",
        f"--LabApp.app_settings_dir={SETTINGS}",
        f"--LabApp.workspaces_dir={workspace.root / STATE / 'layout'}",
        "--LabApp.expose_app_in_browser=True",  # so that a check can reload the contents page
        f"--ServerApp.terminado_settings=shell_command={shlex.join(_terminal())}",
        "--ContentsManager.allow_hidden=True",  # so that .env can be edited
        *(f"--ContentsManager.hide_globs={name}" for name in HIDDEN),
        # Otherwise another user of the computer could read a kernel's output.
        *(["--MappingKernelManager.transport_encryption=auto"] if zmq.has("curve") else []),
    ]


def _terminal() -> list[str]:
    """A shell in which `toolcourse` and `python` are this environment's.

    Left to itself, a server whose output is redirected starts a login shell, which resets PATH.
    """
    if os.name == "nt":
        scripts = SCRIPTS.replace("'", "''")
        return ["powershell.exe", "-NoExit", "-Command", f"$env:Path = '{scripts};' + $env:Path"]
    variables = [f"COURSE_SCRIPTS={SCRIPTS}", "BASH_SILENCE_DEPRECATION_WARNING=1"]  # for macOS
    return ["/usr/bin/env", *variables, "bash", "--rcfile", str(BASHRC)]


def _compile_libraries() -> None:
    """On the first start, import what a lesson imports while the learner is still reading.

    Compiling every installed file instead would take another 200 MB of disk.
    """
    spec = importlib.util.find_spec("langchain_openai")
    if spec and spec.cached and not Path(spec.cached).exists():
        imports = "import ipykernel.ipkernel; from toolcourse import *; import langchain_openai"
        subprocess.Popen([sys.executable, "-P", "-c", imports], stderr=subprocess.DEVNULL)


def open_lab(workspace: Workspace, port: int | None, browser: bool) -> None:
    """Serve on loopback, with Jupyter's own token, until interrupted."""
    # The kernel, and the commands that it runs, must be this environment's.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    os.environ["PATH"] = os.pathsep.join([SCRIPTS, *os.get_exec_path()])
    _compile_libraries()
    from jupyterlab.labapp import LabApp

    options = [*lab_options(workspace), "--ip=127.0.0.1", "--allow-root"]
    if port is not None:
        options += [f"--port={port}", "--ServerApp.port_retries=0"]
    if not browser:
        options.append("--no-browser")
    os.chdir(workspace.root)
    LabApp.launch_instance(argv=options)
