"""The live view: a JupyterHub service that only an instructor can open."""

import asyncio
import os
import pwd
import secrets
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from jupyterhub.services.auth import HubOAuthCallbackHandler, HubOAuthenticated
from tornado import web

from toolcourse.instructor.hub import accounts
from toolcourse.instructor.hub.overview import overview, read_seat
from toolcourse.instructor.hub.pages import render
from toolcourse.lessons import select

REFRESH_SECONDS = 5


class Overview(HubOAuthenticated, web.RequestHandler):
    """The hub says who is asking. The register is read each time, so a removal holds at once."""

    @web.authenticated
    def get(self) -> None:
        if not accounts.is_instructor(self.current_user["name"]):
            raise web.HTTPError(403, reason="Only an instructor can open this page")
        lessons, now, seats = select(os.environ["TOOLCOURSE_LESSONS"]), time.time(), []
        for person in accounts.learners(accounts.admitted()):
            account = pwd.getpwnam(person.username)
            with accounts.acting_as(account):
                seats.append(read_seat(person, Path(account.pw_dir), lessons, now))
        self.set_header("Cache-Control", "no-store")
        self.write(self.framed(overview(seats, lessons, now)))

    def framed(self, html: str) -> str:
        return html


class Page(Overview):
    def framed(self, html: str) -> str:
        nonce = secrets.token_hex()
        self.set_header(
            "Content-Security-Policy",
            f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; "
            "connect-src 'self'; frame-ancestors 'none'",
        )
        xsrf = self.xsrf_token.decode()
        return render("live.html", overview=html, nonce=nonce, xsrf=xsrf, seconds=REFRESH_SECONDS)


async def serve() -> None:
    prefix = os.environ["JUPYTERHUB_SERVICE_PREFIX"]
    url = urlsplit(os.environ["JUPYTERHUB_SERVICE_URL"])
    routes: Any = [
        (prefix, Page),
        (f"{prefix}overview", Overview),
        (f"{prefix}oauth_callback", HubOAuthCallbackHandler),
    ]
    app = web.Application(routes, cookie_secret=secrets.token_bytes())
    app.listen(url.port or 80, url.hostname, xheaders=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(serve())
