"""Real nginx in front of `loe serve`, with the site that the manual shows."""

import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

NGINX = shutil.which("nginx", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"])) or "nginx"

_MANUAL = Path(__file__).parents[2] / "docs" / "reference" / "web.md"
_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def _manuals_site(port, upstream, scratch):
    """Only the two addresses and the certificate's folder differ from the manual's."""
    [site] = re.findall(r"```nginx\n(.*?)```", _MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    local = {
        "listen 443 ": f"listen 127.0.0.1:{port} ",
        "http://127.0.0.1:8000": upstream,
        "/etc/letsencrypt/live/example.org": str(scratch),
    }
    for shown, here in local.items():
        assert shown in site
        site = site.replace(shown, here)
    return site


def _certify(scratch):
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "privkey.pem"]
    command = ["openssl", "req", "-x509", *key, "-out", "fullchain.pem", "-subj", "/CN=example.org"]
    subprocess.run(command, cwd=scratch, check=True, capture_output=True)


def _wait_for(port, nginx):
    while nginx.poll() is None:
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise AssertionError("nginx refused the manual's site")


@contextmanager
def behind_nginx(upstream, scratch):
    """Gives the address, with its prefix, at which the pages are reached."""
    scratch.mkdir()
    _certify(scratch)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    temporary = "".join(f"{kind}_temp_path {scratch / kind};\n" for kind in _TEMPORARY)
    http = temporary + _manuals_site(port, upstream, scratch)
    main = f"daemon off; master_process off; pid {scratch / 'pid'};\nevents {{}}\nhttp {{\n{http}}}\n"
    (scratch / "nginx.conf").write_text(main, encoding="utf-8")
    with subprocess.Popen([NGINX, "-p", scratch, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            _wait_for(port, nginx)
            yield f"https://127.0.0.1:{port}/loe"
        finally:
            nginx.terminate()
