"""One learner's server. The hub starts this as the learner, so root never writes in their home."""

import os
import sys
from pathlib import Path

from toolcourse.workspace.folder import DEFAULT, Workspace
from toolcourse.workspace.lab import lab_options

ENCRYPTION = "--MappingKernelManager.transport_encryption"


def main() -> None:
    os.umask(0o077)  # so that what a learner leaves in /tmp is private too
    scripts = Path(sys.executable).parent
    os.environ.update(
        PATH=f"{scripts}:/usr/local/bin:/usr/bin:/bin",
        SHELL="/bin/bash",  # the account has no login shell, but JupyterLab's terminal needs one
        JUPYTER_PREFER_ENV_PATH="1",
    )
    workspace = Workspace(Path.home() / DEFAULT)
    workspace.lay(os.environ.get("TOOLCOURSE_LESSONS", "all"), solutions=False)
    os.chdir(workspace.root)
    options = [
        # Under the hub it is the server, and not JupyterLab, that chooses the first page.
        option.replace("--LabApp.default_url=", "--ServerApp.default_url=")
        for option in lab_options(workspace)
        if not option.startswith(ENCRYPTION)
    ]
    options += [
        # Neighbours share the loopback interface, so refuse to start a kernel in the clear.
        f"{ENCRYPTION}=required",
        # Each lesson opened leaves a kernel behind, and kernels are most of a seat's memory.
        "--MappingKernelManager.cull_idle_timeout=5400",
        "--MappingKernelManager.cull_connected=True",
    ]
    server = str(scripts / "jupyterhub-singleuser")
    os.execv(server, [server, *options, *sys.argv[1:]])


if __name__ == "__main__":
    main()
