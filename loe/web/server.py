"""Listening for browsers."""

import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn

from loe.rules.problems import Problem, Refused
from loe.web.app import create_app


def serve(folder: Path, host: str, port: int, announce: Callable[[str, str], None]) -> None:
    """Runs until it is interrupted. Every private address holds a secret, so no request is logged.

    `announce` is given the site's address and, if the folder is empty, the one at which to set a campaign up.
    """
    app = create_app(folder)
    config = uvicorn.Config(app, access_log=False, log_level="warning", ws="none", server_header=False)
    is_ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    except OSError as error:
        message = f"cannot listen on {host}, port {port}: {error.strerror}; choose another port or host"
        raise Refused(Problem("cannot-listen", message)) from None
    with listener, suppress(KeyboardInterrupt):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://{f'[{host}]' if is_ipv6 else host}:{listener.getsockname()[1]}"
        announce(url, url + app.state.setup.path if app.state.site.is_vacant else "")
        uvicorn.Server(config).run([listener])
