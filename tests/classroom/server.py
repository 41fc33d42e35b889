"""A classroom server for real: its installer, Unix accounts, JupyterHub and Caddy."""

import csv
import os
import secrets
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import pytest

from tests.browser import free_port
from toolcourse.content import ROOT
from toolcourse.lessons import select

makes_accounts = pytest.mark.skipif(
    os.environ.get("TOOLCOURSE_TEST_ACCOUNTS") != "1",
    reason="creates Unix accounts: set TOOLCOURSE_TEST_ACCOUNTS=1, as root on a Linux test machine",
)

LESSONS = select("00-01")
HUB_SECRET = "only-the-hub-knows-this"


def run(*command, **options):
    done = subprocess.run(command, text=True, capture_output=True, **options)
    return done.returncode, done.stdout + done.stderr


def must(*command, **options):
    code, said = run(*command, **options)
    assert code == 0, said
    return said


def megabytes(processes):
    """Proportional set size, which counts a shared page once among those who share it."""
    return round(sum(process.memory_full_info().pss for process in processes) / 1e6)


def stop(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    deadline = time.monotonic() + 15
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            # An orphan stays a zombie where nothing reaps it, as in a container.
            while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.1)
            process.kill()


class Classroom:
    def __init__(self, folder):
        self.prefix, self.state = folder / "install", folder / "state"
        self.state.mkdir(mode=0o700)
        self.group = f"tc{secrets.token_hex(4)}"
        self.homes = Path("/home", self.group)
        self.names = []
        self.env = {
            "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
            "TOOLCOURSE_GROUP": self.group,
            "TOOLCOURSE_LESSONS": "00-01",
            "OPENAI_API_KEY": HUB_SECRET,
            "CONFIGPROXY_AUTH_TOKEN": HUB_SECRET,
        }

    def new_name(self):
        self.names.append(f"{self.group}-learner{len(self.names) + 1:02}")
        return self.names[-1]

    def learners(self, *arguments):
        script = [self.prefix / "bin/python", self.prefix / "classroom/learners.py"]
        return run(*script, *arguments, env=self.env, cwd=self.state)

    def roster(self, *names):
        (self.state / "roster.txt").write_text("\n".join(names))
        return self.learners("enrol", "roster.txt")

    def enrol(self, count):
        names = [self.new_name() for _ in range(count)]
        code, said = self.roster(*names)
        assert code == 0, said
        return names

    def instructor(self):
        name = self.new_name()
        code, said = self.learners("instructor", name)
        assert code == 0, said
        return name, said.split()[-1]

    def sign_in(self, browser, name, password=None):
        """A page of a laptop's size, less the browser's own bars."""
        size = {"width": 1366, "height": 650}
        page = browser.new_context(ignore_https_errors=True, viewport=size).new_page()
        page.set_default_timeout(120_000)
        page.goto(self.url)
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password").fill(password or self.password(name))
        page.get_by_role("button", name="Sign in").click()
        return page

    def lay_as(self, name, script):
        init = f"{self.prefix}/bin/toolcourse init my-course --lessons 00 --no-solutions"
        command = ["runuser", "-u", name, "--", "sh", "-ec", f"{init}; {script}"]
        must(*command, cwd=self.homes / name, env=self.env)

    def password(self, name):
        return dict(csv.reader((self.state / "passwords.csv").read_text().splitlines()))[name]

    def processes(self, name):
        everyone = psutil.process_iter(["username", "status"])
        return [p for p in everyone if p.info["username"] == name and p.info["status"] != "zombie"]

    def client(self):
        return httpx.Client(base_url=self.url, verify=False, trust_env=False, timeout=600)

    def log_in(self, client, name, password):
        client.get("/hub/login")
        form = {"username": name, "password": password, "_xsrf": client.cookies["_xsrf"]}
        return client.post("/hub/login", data=form).status_code

    def admits(self, name, password):
        with self.client() as client:
            return {302: True, 403: False}[self.log_in(client, name, password)]

    @contextmanager
    def serving(self):
        port, public = free_port(), free_port()
        self.url = f"https://localhost:{public}"
        local = "local_certs\nskip_install_trust\nauto_https disable_redirects"
        (self.state / "Caddyfile").write_text(
            (ROOT / "classroom/Caddyfile")
            .read_text()
            .replace("admin off", f"admin off\n{local}")
            .replace("class.example.org {", f"{self.url} {{\nbind 127.0.0.1")
            .replace(":8000", f":{port}")
        )
        hub = [
            self.prefix / "bin/jupyterhub",
            f"--config={self.prefix}/classroom/jupyterhub_config.py",
            f"--JupyterHub.port={port}",
            f"--JupyterHub.hub_port={free_port()}",
            f"--ConfigurableHTTPProxy.api_url=http://127.0.0.1:{free_port()}",
        ]
        log = self.state / "log"
        with log.open("ab") as out, ExitStack() as running, self.client() as client:
            options = {"cwd": self.state, "stdout": out, "stderr": out}
            caddy = psutil.Popen([shutil.which("caddy"), "run"], env={"HOME": "."}, **options)
            running.callback(stop, [caddy])
            self.hub = psutil.Popen(hub, env=self.env, **options)
            running.callback(lambda: stop([self.hub, *self.hub.children(recursive=True)]))
            deadline = time.monotonic() + 120
            while True:
                with suppress(httpx.TransportError):
                    if client.get("/hub/health").status_code == 200:
                        break
                assert self.hub.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield self

    def remove_accounts(self):
        accounts = [line.split(":") for line in must("getent", "passwd").splitlines()]
        for name in [fields[0] for fields in accounts if self.group in fields[0] + fields[5]]:
            stop(self.processes(name))
            run("userdel", name, env=self.env)
        run("groupdel", self.group, env=self.env)
        shutil.rmtree(self.homes, ignore_errors=True)
        for table in ("passwd", "group"):
            assert self.group not in must("getent", table)
