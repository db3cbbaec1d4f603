"""The hidden sheet, with a power's own state and the house rules for the player's check. A turn never trusts it.

Beside the heading are the names of the reports that the workbook lacks, which a sheet of the player's may then have.
"""

import re
import zlib
from base64 import b64decode, b64encode
from hashlib import sha256

from msgspec import DecodeError, Struct
from msgspec.structs import replace

from loe import __version__
from loe.engine.model.codec import FORMAT, decode, encode
from loe.engine.old_formats import read_stored
from loe.reports.data import PowerView
from loe.rules import limits
from loe.rules.problems import Problem, Refused
from loe.rules.remedies import WayOut
from loe.rules.sheet_names import READ_ME, STATE
from loe.workbooks.layout import POWER
from loe.workbooks.read.spreadsheet import Spreadsheet

_CHUNK = 30_000
_LEAD = "~"
"""Starts each chunk, so that no spreadsheet takes one for a formula or a number."""
_HEADING = re.compile(r"loe state, version (\d{1,9}), checksum ([0-9a-f]{64})")
_WAY_OUT = "copy your orders into a fresh copy of that workbook, or send this file unchecked"


class _Versioned(Struct):
    """The one field that can be read whatever else a later version has changed."""

    version: str = ""


def pack(power_view: PowerView) -> list[str]:
    """Return the texts of column A: a heading, then the state as deflated JSON in Base64, which no saving alters."""
    state = encode(replace(power_view, version=__version__))
    text = b64encode(zlib.compress(state)).decode()
    chunks = (_LEAD + text[start : start + _CHUNK] for start in range(0, len(text), _CHUNK))
    return [f"loe state, version {FORMAT}, checksum {sha256(state).hexdigest()}", *chunks]


def unpack(book: Spreadsheet) -> PowerView:
    """Read the state back. It is refused if the sheet is missing, edited, or from a version that cannot be read."""

    def refusal(message: str, remedy: WayOut | None = None) -> Refused:
        return Refused(Problem("no-state", message, file=book.name, remedy=remedy))

    if (rows := book.texts(STATE)) is None:
        raise refusal(_what_it_is_instead(book))
    edited = refusal(f"the hidden sheet '{STATE}' has been edited, so the power's books are lost; {_WAY_OUT}")
    foreign = refusal("another version of loe wrote this workbook", WayOut.UPGRADE)
    first, *chunks = [row[0] for row in rows] or [""]
    if not (heading := _HEADING.fullmatch(first)):
        raise edited
    if int(heading[1]) > FORMAT:
        raise foreign
    try:
        deflated = b64decode("".join(chunk.removeprefix(_LEAD) for chunk in chunks))
        state = zlib.decompressobj().decompress(deflated, limits.UNPACKED_BYTES)
    except (ValueError, zlib.error):
        raise edited from None
    if sha256(state).hexdigest() != heading[2]:
        raise edited
    version = ""
    try:
        version = decode(state, _Versioned).version
        return read_stored(state, PowerView, int(heading[1]))
    except DecodeError:
        if _is_newer(version):
            raise refusal(f"{_newer(version)}, and cannot be read", WayOut.UPGRADE) from None
        raise foreign from None


def _what_it_is_instead(book: Spreadsheet) -> str:
    """Name a file that has no state for what it is, and say what to check in its place."""
    wanted = "the workbook that the moderator sent you"
    if book.is_csv:
        return f"this is a CSV file or a post, which is checked beside {wanted}; give that first"
    if book.is_moderators:
        return "this is the moderator's own workbook, which holds no power's orders; give a power's workbook"
    if book.has(POWER.name) and book.has(READ_ME):
        return f"this is the template for a new power; fill in its Budget, Mages and Units first, or give {wanted}"
    return f"this is not {wanted}, or its hidden sheet '{STATE}' has been deleted; {_WAY_OUT}"


def check_version(power_view: PowerView, file: str) -> list[Problem]:
    """A warning if the workbook is newer than this loe."""
    if not _is_newer(power_view.version):
        return []
    message = f"{_newer(power_view.version)}, so the turn may differ from this check"
    return [Problem("newer-workbook", message, file=file, remedy=WayOut.UPGRADE)]


def _is_newer(version: str) -> bool:
    return _release(version) > _release(__version__)


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)[:3]]


def _newer(version: str) -> str:
    return f"this workbook is from loe {version}, which is newer than the {__version__} here"
