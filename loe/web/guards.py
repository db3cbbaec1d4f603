"""What a POST must pass before anything reads it: where it comes from, how often, and how large it is."""

import hmac
import math
import secrets
from collections import deque
from http import HTTPStatus
from time import monotonic
from typing import NamedTuple

from fastapi import HTTPException, Request
from starlette.types import Message

from loe.rules import limits

BACKUP_BYTES = 100_000_000
UNPACKED_BACKUP_BYTES = 500_000_000
"""A backup holds every file that was ever sent, so it may be much larger than any one of them."""
TOO_LARGE = (
    f"a file can be at most {limits.FILE_BYTES // 10**6} MB; remove pictures and unused sheets, and send it again"
)
_AROUND_A_FILE = 10_000
"""Bytes, for the rest of its form."""
_FORGED = "this did not come from a page of your own link; open the link again, and repeat it there"


class FormLimits(NamedTuple):
    """How much a form may send, and what to say if it is more."""

    most_bytes: int = limits.FILE_BYTES
    too_large: str = TOO_LARGE
    most_files: int = 1
    most_fields: int = 50


ONE_FILE = FormLimits()
IN_BULK = FormLimits(
    too_large=f"files sent together can come to {limits.FILE_BYTES // 10**6} MB at most; send fewer or smaller ones",
    most_files=100,
    most_fields=50_000,
)
BACKUP = FormLimits(
    most_bytes=BACKUP_BYTES,
    too_large=(
        f"a backup sent here can be at most {BACKUP_BYTES // 10**6} MB; "
        "the host can restore a larger one on the server itself"
    ),
)


class RateLimiter:
    """At most so many requests in any stretch of so many seconds."""

    def __init__(self, most: int, seconds: int) -> None:
        self._times = deque[float](maxlen=most)
        self._seconds = seconds

    def spend(self) -> None:
        """Count one request, or refuse it."""
        now = monotonic()
        if len(self._times) == self._times.maxlen and (wait := math.ceil(self._times[0] + self._seconds - now)) > 0:
            message = f"that is too many in a short time; wait {wait} seconds, and send it again"
            raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, message, {"Retry-After": str(wait)})
        self._times.append(now)


def new_token(secret: str) -> str:
    """A token for a page's forms. It differs on every page, and is good for that link alone, even after a restart."""
    return _signed(secret, secrets.token_hex(8))


def check_token(secret: str, token: str) -> None:
    """Refuse a form whose token was not made for this link."""
    if not (token.isascii() and is_same(token, _signed(secret, token.partition(".")[0]))):
        raise HTTPException(HTTPStatus.FORBIDDEN, _FORGED)


def is_same(given: str, secret: str) -> bool:
    """Compare in a time that gives nothing of the secret away."""
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def _signed(secret: str, nonce: str) -> str:
    return f"{nonce}.{hmac.new(secret.encode(), nonce.encode(), 'sha256').hexdigest()}"


def check_origin(request: Request) -> None:
    """Refuse a form that another site sent.

    Over plain HTTP a browser sends no Sec-Fetch-Site, and with no referrer its Origin is null. The token then decides.
    """
    if site := request.headers.get("sec-fetch-site"):
        foreign = site != "same-origin"
    else:
        origin = request.headers.get("origin", "null")
        foreign = origin != "null" and origin.partition("://")[2] != request.headers.get("host")
    if foreign:
        raise HTTPException(HTTPStatus.FORBIDDEN, _FORGED)


def bounded(request: Request, allowed: FormLimits) -> Request:
    """The same request, which stops being read once its body passes the limit, whatever length it declared."""
    too_large = HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, allowed.too_large)
    most = allowed.most_bytes + _AROUND_A_FILE
    received = 0
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > most:
            raise too_large
        return message

    return Request(request.scope, receive)
