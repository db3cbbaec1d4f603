"""Telling a workbook that is still as loe wrote it from one that somebody has saved since.

Ours end in a zip comment, which holds the SHA-256 of all that comes before it.
"""

from hashlib import sha256
from io import BytesIO
from zipfile import BadZipFile, ZipFile

_WORDS = b"as loe wrote it"
_SIZE_BYTES = 2
"""A zip ends in the size of its comment, and then the comment."""
_XLSXWRITER = b"<AppVersion>12.0000</AppVersion>"


def with_checksum(workbook: bytes) -> bytes:
    """The workbook must have no comment yet."""
    return _commented(workbook[:-_SIZE_BYTES])


def is_untouched(workbook: bytes) -> bool:
    if workbook.endswith(_WORDS):
        return _was_last_saved_by_loe(workbook)
    return workbook == _commented(workbook[: -len(_commented(b""))])


def _commented(body: bytes) -> bytes:
    comment = b"%s: %s" % (_WORDS, sha256(body).hexdigest().encode())
    return body + len(comment).to_bytes(_SIZE_BYTES, "little") + comment


def _was_last_saved_by_loe(workbook: bytes) -> bool:
    """Version 0.1.0 wrote no checksum. A program that saves a workbook puts its own version in it."""
    try:
        return _XLSXWRITER in ZipFile(BytesIO(workbook)).read("docProps/app.xml")
    except (BadZipFile, KeyError):
        return False
