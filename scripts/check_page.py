"""Builds the check page: a folder that any file host can serve. It needs npm, and loe installed with its web extra.

python -m scripts.check_page DIR
"""

import argparse
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from loe import __version__
from loe.rules import limits
from loe.web.shared.templates import TEMPLATES

ROOT = Path(__file__).resolve().parent.parent
CONSTRAINTS = ROOT / "constraints.txt"
CACHE = ROOT / ".check_page_cache"

PYODIDE = "pyodide@314.0.8"
PLATFORM = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14")
"""That Pyodide's."""
PYODIDE_FILES = {
    "pyodide.mjs": "pyodide.js",
    "pyodide.asm.mjs": "pyodide.asm.js",
    "pyodide.asm.wasm": "pyodide.asm.wasm",
    "pyodide-lock.json": "pyodide-lock.json",
    "python_stdlib.zip": "python_stdlib.zip",
}
"""With their names in the folder. Many hosts do not know that .mjs is JavaScript."""
WHEELS = ("charset-normalizer", "defusedxml", "et_xmlfile", "jinja2", "msgspec", "openpyxl")
WITH_OPTIONAL_C = ("markupsafe",)
"""These have no wheel for Pyodide, and run without their compiled part."""
SERVER_SIDE = ("campaign", "cli", "ledger")

POLICY = (
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:; connect-src 'self'; "
    "style-src 'self'; img-src 'self'; form-action 'none'; base-uri 'none'"
)


def build(folder: Path) -> None:
    """All but index.html goes in a subfolder named for its contents, so no browser mixes the files of two builds."""
    downloads = _downloads()
    with TemporaryDirectory() as scratch:
        files = Path(scratch)
        shutil.copytree(downloads / "pyodide", files / "pyodide")
        shutil.copytree(ROOT / "loe/web/static", files / "static")
        for name in ("page.css", "page.js", "worker.js"):
            shutil.copy(ROOT / "loe/web/check_page" / name, files / "static")
        _write_packages(files / "packages.zip", downloads / "packages")
        content = b"".join(path.read_bytes() for path in _files_in(files))
        name = f"loe-{__version__}-{sha256(content).hexdigest()[:8]}"
        for path in _files_in(files):
            copy = folder / name / path.relative_to(files)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    page = TEMPLATES.get_template("check/index.html").render(
        root=f"{name}/",
        home="#",
        loe_version=__version__,
        policy=POLICY,
        most_bytes=limits.FILE_BYTES,
        megabytes=round(len(content) / 10**6),
    )
    (folder / "index.html").write_text(page, encoding="utf-8")


def _downloads() -> Path:
    """They are kept until a pin changes."""
    pins = repr((PYODIDE, PLATFORM, PYODIDE_FILES, WHEELS, WITH_OPTIONAL_C, CONSTRAINTS.read_bytes()))
    kept = CACHE / sha256(pins.encode()).hexdigest()[:16]
    if kept.exists():
        return kept
    CACHE.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=CACHE) as scratch:
        fresh = Path(scratch, "downloads")
        _download_pyodide(fresh / "pyodide", Path(scratch))
        _install(fresh / "packages", *WITH_OPTIONAL_C)
        for compiled in [path for path in _files_in(fresh / "packages") if path.suffix in (".so", ".pyd")]:
            compiled.unlink()
        _install(fresh / "packages", *PLATFORM, *WHEELS)
        with suppress(OSError):  # Another build may have got there first.
            fresh.rename(kept)
    return kept


def _download_pyodide(folder: Path, scratch: Path) -> None:
    npm = shutil.which("npm")
    if not npm:
        sys.exit("Pyodide comes from npm, which is not installed. Install Node.js, which has it.")
    _run(npm, "pack", "--loglevel", "error", "--pack-destination", str(scratch), PYODIDE)
    [package] = scratch.glob("*.tgz")
    folder.mkdir(parents=True)
    with tarfile.open(package) as archive:
        for theirs, ours in PYODIDE_FILES.items():
            file = archive.extractfile(f"package/{theirs}")
            assert file
            (folder / ours).write_bytes(file.read())


def _install(folder: Path, *wanted: str) -> None:
    options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--no-compile", "--only-binary", ":all:"]
    pip = [sys.executable, "-m", "pip", "install", *options]
    _run(*pip, "--constraint", str(CONSTRAINTS), "--target", str(folder), *wanted)


def _run(*command: str) -> None:
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode:
        sys.exit("A download failed; the cause is above.")


def _write_packages(path: Path, packages: Path) -> None:
    """The entries have no dates, so the same sources give the same bytes."""
    sources = {file.relative_to(packages): file for file in _files_in(packages)}
    sources |= {file.relative_to(ROOT): file for file in _files_in(ROOT / "loe")}
    with ZipFile(path, "w") as archive:
        for name, file in sources.items():
            if not any(name.is_relative_to(f"loe/{package}") for package in SERVER_SIDE):
                archive.writestr(ZipInfo(name.as_posix()), file.read_bytes(), ZIP_DEFLATED)


def _files_in(folder: Path) -> Iterator[Path]:
    return (path for path in sorted(folder.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="it is made if need be, and its index.html is replaced"
    )
    folder = parser.parse_args().folder
    build(folder)
    print(f"Built the check page in {folder}. Copy all that it holds to your file host.")


if __name__ == "__main__":
    main()
