"""`loe serve` and `loe links`."""

from importlib.util import find_spec
from typing import Annotated
from urllib.parse import urlsplit

from typer import Option

from loe.cli.arguments import CORES, campaign
from loe.cli.output import Options, emit
from loe.rules.problems import Problem, Refused, Unreadable

_HOST = "127.0.0.1"
_PORT = 8000
_WEB_EXTRA = ("fastapi", "jinja2", "python_multipart", "uvicorn")


def serve(
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = _PORT,
    host: Annotated[str, Option(metavar="H", help="The address to listen on.")] = _HOST,
) -> None:
    """Serve the campaign's web pages, for its players and its moderator. In an empty folder, set one up."""
    if not all(map(find_spec, _WEB_EXTRA)):
        message = (
            'the web pages need the web extra; in the folder that you installed loe from, run: pip install ".[web]" '
            '(or, from its git address: pip install "loe[web] @ git+ADDRESS")'
        )
        raise Refused(Problem("no-web-extra", message))
    from loe.web.app import serve as run

    def announce(url: str, setup: str) -> None:
        serving = f"Serving at {url}; stop with Ctrl+C."
        if setup:
            invitation = "There is no campaign here yet. To set one up, open this address, and keep it to yourself:"
            emit({"url": url, "setup": setup}, [serving, invitation, setup])
        else:
            emit({"url": url}, [serving, f"For the private links, run: loe links --base-url {url}"])

    run(Options.folder, host, port, announce, CORES)


def links(
    base_url: Annotated[
        str, Option(metavar="URL", help="The address at which players reach the pages.")
    ] = f"http://{_HOST}:{_PORT}",
    replace: Annotated[str, Option(metavar="POWER|moderator", help="Make a new link for one that has leaked.")] = "",
) -> None:
    """Show each power's private link to the web pages, and the moderator's."""
    base = _address(base_url)
    issued = campaign().links(replace)
    powers = {name: base + path for name, path in issued.powers.items()}
    lines = [f"The old link of {replace} no longer works."] if replace else []
    lines += [f"{name}: {url}" for name, url in powers.items()]
    lines += [f"\nYours, as the moderator: {base}{issued.moderator}", "Send each player only their own, in private."]
    emit({"powers": powers, "moderator": base + issued.moderator}, lines)


def _address(text: str) -> str:
    advice = Unreadable(f"'{text}' is not a web address; write it as in https://example.org/loe")
    try:
        parts = urlsplit(text)
    except ValueError:
        raise advice from None
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.query or parts.fragment:
        raise advice
    return text.rstrip("/")
