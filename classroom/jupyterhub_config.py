"""JupyterHub for one class on one Linux machine. docs/classroom.md says how to set it up."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from jupyterhub.utils import random_port
from tornado.web import HTTPError

from toolcourse.instructor.hub.accounts import GROUP, admitted, is_instructor
from toolcourse.lessons import select

HERE = Path(__file__).resolve().parent
LESSONS = os.environ.get("TOOLCOURSE_LESSONS") or "all"
select(LESSONS)  # a mistake should stop the hub now, and not each learner later


def require_admitted(name: str) -> None:
    if name not in admitted():
        raise HTTPError(403, f"{name} is not on this class's roster.")


def after_login(authenticator: Any, handler: Any, login: dict[str, Any]) -> dict[str, Any]:
    require_admitted(login["name"])
    return login


def first_page(handler: Any) -> str:
    user = handler.current_user
    return "/services/class/" if user and is_instructor(user.name) else ""


c = get_config()  # type: ignore[name-defined]  # noqa: F821

# The group is empty until `learners.py enrol` fills it, and is read afresh at each login.
c.JupyterHub.authenticator_class = "pam"
c.Authenticator.allow_all = False
c.PAMAuthenticator.allowed_groups = {GROUP}
c.Authenticator.delete_invalid_users = True
# Being in the group is not enough for root, or for any other account that `enrol` did not make.
c.Authenticator.post_auth_hook = after_login
# A browser's cookie outlasts a place on the roster.
c.Spawner.pre_spawn_hook = lambda spawner: require_admitted(spawner.user.name)
# PAM holds a thread for three seconds after each mistyped password.
c.PAMAuthenticator.executor_threads = 32

c.JupyterHub.spawner_class = "localprocess"
c.Spawner.cmd = [sys.executable, "-I", str(HERE / "seat.py")]
c.Spawner.env_keep = []
c.Spawner.environment = {"LANG": "C.UTF-8", "TOOLCOURSE_LESSONS": LESSONS}
c.LocalProcessSpawner.popen_kwargs = {"stdin": subprocess.DEVNULL}  # never root's terminal
# A whole class arrives in the same minute, and shares the cores.
c.JupyterHub.concurrent_spawn_limit = 0
c.Spawner.http_timeout = 300

# The live view. Everyone may tell it who they are, and it refuses all but the instructors.
c.JupyterHub.services = [
    {
        "name": "class",
        "url": f"http://127.0.0.1:{random_port()}",
        "command": [sys.executable, "-I", "-m", "toolcourse.instructor.hub.live"],
        "environment": {"TOOLCOURSE_GROUP": GROUP, "TOOLCOURSE_LESSONS": LESSONS},
        "oauth_no_confirm": True,
        "display": False,
    }
]
c.JupyterHub.load_roles = [{"name": "user", "scopes": ["self", "access:services!service=class"]}]
c.JupyterHub.default_url = first_page

# Only the TLS proxy faces the network. Its X-Forwarded-Proto must reach the hub unchanged, or
# cookies are not marked Secure.
c.JupyterHub.ip = "127.0.0.1"
c.ConfigurableHTTPProxy.command = [sys.executable, "-I", str(HERE / "proxy.py"), "--no-x-forward"]
c.ConfigurableHTTPProxy.log_level = "error"
