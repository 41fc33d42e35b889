"""Open a workspace in JupyterLab."""

import os
import sysconfig
from pathlib import Path

from toolcourse.notebook.progress import STATE
from toolcourse.workspace.folder import Workspace

SETTINGS = Path(__file__).parent / "lab_settings"
HIDDEN = [STATE, ".ipynb_checkpoints", ".gitignore", ".git", ".DS_Store", "__pycache__"]


def lab_options(workspace: Workspace) -> list[str]:
    """JupyterLab's options for a workspace, wherever it listens."""
    import zmq

    lesson = workspace.first_unfinished()
    return [
        f"--ServerApp.root_dir={workspace.root}",
        f"--LabApp.default_url=/lab/tree/notebooks/{lesson.file if lesson else ''}",
        f"--LabApp.app_settings_dir={SETTINGS}",
        f"--LabApp.workspaces_dir={workspace.root / STATE / 'layout'}",
        "--ContentsManager.allow_hidden=True",  # so that .env can be edited
        *(f"--ContentsManager.hide_globs={name}" for name in HIDDEN),
        # Otherwise another user of the computer could read a kernel's output.
        *(["--MappingKernelManager.transport_encryption=auto"] if zmq.has("curve") else []),
    ]


def open_lab(workspace: Workspace, port: int | None, browser: bool) -> None:
    """Serve on loopback, with Jupyter's own token, until interrupted."""
    # The kernel, and `toolcourse` in JupyterLab's terminals, must be this environment's.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    from jupyterlab.labapp import LabApp

    options = [*lab_options(workspace), "--ip=127.0.0.1", "--allow-root"]
    if port is not None:
        options += [f"--port={port}", "--ServerApp.port_retries=0"]
    if not browser:
        options.append("--no-browser")
    os.chdir(workspace.root)
    LabApp.launch_instance(argv=options)
