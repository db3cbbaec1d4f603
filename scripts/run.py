"""Sets up .venv, unless it is up to date, and runs the demo or the tests in it. It needs nothing but Python 3.11+.

python scripts/run.py demo [DIR]
python scripts/run.py test [PYTEST OPTIONS]
"""

import compileall
import os
import subprocess
import sys
import venv
from hashlib import sha256
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
_ON_EVERY_CORE = ("-n", "auto", "--dist", "loadfile", "--no-loadscope-reorder")
"""A file's tests stay together, so that what they share is built once."""


def install(extras: str) -> None:
    pins = ROOT / "constraints.txt"
    wanted = sha256((ROOT / "pyproject.toml").read_bytes() + pins.read_bytes() + extras.encode()).hexdigest()
    if (done := VENV / f"installed-{wanted[:16]}").exists():
        return
    print(f"Installing loe into {VENV} ...", flush=True)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--constraint", str(pins), "--editable", f"{ROOT}[{extras}]"]):
        sys.exit("The installation failed; pip gives the cause above.")
    done.touch()


def main() -> None:
    task, *arguments = sys.argv[1:] or [""]
    if task not in ("demo", "test") or sys.hexversion < 0x030B0000:
        sys.exit(__doc__)
    install("web" if task == "demo" else "web,dev")
    for package in ("loe", "scripts"):  # An editable install leaves this undone, and the tests start many processes.
        compileall.compile_dir(ROOT / package, quiet=2)
    environment = os.environ | {"PATH": f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}"}
    module, folder = (["loe", "demo"], None) if task == "demo" else (["pytest", *_ON_EVERY_CORE], ROOT)
    sys.exit(subprocess.call([str(PYTHON), "-m", *module, *arguments], cwd=folder, env=environment))


if __name__ == "__main__":
    main()
