"""Listening for browsers."""

import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn

from loe.rules.problems import Problem, Refused
from loe.web.app import create_app


def serve(folder: Path, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Runs until it is interrupted. Every private address holds a secret, so no request is logged."""
    config = uvicorn.Config(create_app(folder), access_log=False, log_level="warning", ws="none", server_header=False)
    is_ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    except OSError as error:
        message = f"cannot listen on {host}, port {port}: {error.strerror}; choose another --port or --host"
        raise Refused(Problem("cannot-listen", message)) from None
    with listener, suppress(KeyboardInterrupt):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        announce(f"http://{f'[{host}]' if is_ipv6 else host}:{listener.getsockname()[1]}")
        uvicorn.Server(config).run([listener])
