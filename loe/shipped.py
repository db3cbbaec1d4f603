"""The folders that stand beside the package in a checkout and inside it in a wheel."""

from pathlib import Path


def shipped(name: str) -> Path:
    """The folder of that name, wherever it is."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
