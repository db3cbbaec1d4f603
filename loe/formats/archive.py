"""The zip of XML parts that both xlsx and ods files are, opened within the limits."""

from collections.abc import Iterator, Mapping
from io import BytesIO
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from loe.rules import limits
from loe.rules.problems import Unreadable

LOCKED = "this file is protected by a password; save a copy without one"


class ZipParts(ZipFile):
    """A zip whose parts unpack to no more than they declare, and cannot define XML entities.

    A part is found in any letter case and with either slash, as Excel finds it.
    """

    def __init__(self, data: bytes) -> None:
        super().__init__(BytesIO(data))
        if any(part.flag_bits & 1 for part in self.filelist):
            raise Unreadable(LOCKED)
        if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in self.filelist):
            raise BadZipFile("spreadsheets use no other compression")
        if sum(part.file_size for part in self.filelist) > limits.UNPACKED_BYTES:
            raise Unreadable(
                f"this file unpacks to over {limits.UNPACKED_BYTES // 10**6} MB, the most that loe reads; "
                "delete pictures, and sheets or rows that you do not need"
            )
        self._parts = {part_key(part.filename): part for part in self.filelist}

    def __contains__(self, name: str) -> bool:
        return part_key(name) in self._parts

    def tree(self, name: str) -> Element:
        """Return a part as parsed XML."""
        return fromstring(self.read(name))

    def read(self, name: str | ZipInfo, pwd: bytes | None = None) -> bytes:
        part = name if isinstance(name, ZipInfo) else self._parts[part_key(name)]
        with self.open(part) as stream:
            data = stream.read(part.file_size)
        if b"<!DOCTYPE" in data.replace(b"\0", b""):  # Without the zeros, UTF-16 is caught too.
            raise BadZipFile("spreadsheets declare no document type")
        return data


def part_key(name: str) -> str:
    """Return the key by which two spellings of a part's name match."""
    return unquote(name).replace("\\", "/").lstrip("/").lower()


def rewritten(archive: ZipFile, changes: Mapping[str, bytes | str | None]) -> bytes:
    """Return a copy of the zip in which these parts are replaced, or left out where they are None."""
    changed = {part_key(name): content for name, content in changes.items()}
    output = BytesIO()
    with ZipFile(output, "w") as copy:
        for name in archive.namelist():
            content = changed[part_key(name)] if part_key(name) in changed else archive.read(name)
            if content is not None:
                copy.writestr(ZipInfo(name), content, ZIP_DEFLATED, compresslevel=1)
    return output.getvalue()


def elements(xml: bytes, *tags: str) -> Iterator[Element]:
    """Yield each element with one of these tags, which is emptied once the caller has moved on."""
    for _, element in iterparse(BytesIO(xml)):
        if element.tag in tags:
            yield element
            element.clear()
