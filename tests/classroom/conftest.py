import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from tests.classroom.server import Classroom, must, run
from toolcourse.content import ROOT


@pytest.fixture(scope="session")
def server():
    assert sys.platform == "linux" and os.geteuid() == 0, "needs Linux and root"
    assert shutil.which("caddy"), "needs `caddy` on the PATH"
    # pytest's own temporary folder is closed to other users.
    with tempfile.TemporaryDirectory(prefix="classroom-", dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        room = Classroom(Path(folder))
        must(ROOT / "classroom/install.sh", room.prefix)
        try:
            with room.serving():
                yield room
        finally:
            room.remove_accounts()


@pytest.fixture
def room(server):
    """The server, with nobody let in. What it logged is added to a failing test's report."""
    with (server.state / "log").open() as log:
        log.read()
        yield server
        print(log.read(), file=sys.stderr)
    run("gpasswd", "--members", "", server.group, env=server.env)
