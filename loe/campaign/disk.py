"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex


def flush(path: Path) -> None:
    """Waits until the file is on the disk, so that no power cut can leave it empty under its final name."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Gives a draft to write, which takes the name `path` if the block finishes, and is deleted if it does not."""
    draft = path.with_name(f".{token_hex(4)}.part")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield draft
        flush(draft)
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
