"""The private links to the web pages: one long random secret for each power, and one for the moderator."""

import secrets

from msgspec import Struct
from sqlalchemy import delete, insert, select

from loe.campaign.desk import Desk
from loe.ledger.schema import links
from loe.rules.text import fold

MODERATOR = 0
"""Whose link it is, where a power's id would stand."""

_SECRET_BYTES = 24


class Links(Struct, frozen=True):
    """Paths below the server's address."""

    powers: dict[str, str]
    moderator: str


def issue(desk: Desk, replace: str = "") -> Links:
    """Gives a link to everybody who has none. `replace` names a power, or "moderator", whose link stops working."""
    if replace:
        renew(desk, MODERATOR if fold(replace) == "moderator" else desk.power(replace, retired_too=True).id)
    for holder in {MODERATOR, *(power.id for power in desk.world.playing)} - paths(desk).keys():
        renew(desk, holder)
    known = paths(desk)
    return Links({power.name: known[power.id] for power in desk.world.playing}, known[MODERATOR])


def renew(desk: Desk, holder: int) -> None:
    desk.connection.execute(delete(links).where(links.c.power == holder))
    desk.connection.execute(insert(links).values(power=holder, secret=secrets.token_hex(_SECRET_BYTES)))


def paths(desk: Desk) -> dict[int, str]:
    return {holder: path_of(holder, secret) for holder, secret in _secrets(desk).items()}


def path_of(holder: int, secret: str) -> str:
    return f"/{'m' if holder == MODERATOR else 'p'}/{secret}"


def holder_of(desk: Desk, secret: str) -> int | None:
    """The comparison takes no longer for a near miss."""
    given = secret.encode(errors="replace")
    return next((id for id, known in _secrets(desk).items() if secrets.compare_digest(known.encode(), given)), None)


def _secrets(desk: Desk) -> dict[int, str]:
    return {row.power: row.secret for row in desk.connection.execute(select(links))}
