"""The private links to the web pages: one long random secret for each power, and one for the moderator."""

import secrets

from msgspec import Struct
from sqlalchemy import delete, insert, select

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.power import Power
from loe.ledger.database import links
from loe.rules.text import name_key

MODERATOR = 0
"""Whose link it is, where a power's id would stand."""

_SECRET_BYTES = 24


class Links(Struct, frozen=True):
    """Everybody's private link, as a path below the server's address."""

    powers: dict[str, str]
    moderator: str


class PowerLink(Struct, frozen=True):
    """One power's link. `path` is empty if it has none yet."""

    power: str
    path: str
    is_retired: bool


class NoSuchLink(Exception):
    """The link never existed, has been replaced, or was that of a power whose import was undone."""


def issue(uow: UnitOfWork, replace: str = "") -> Links:
    """Gives a link to everybody who has none. `replace` names a power, or "moderator", whose link stops working."""
    shown = {power.id: power for power in uow.world.playing}
    if name_key(replace) == "moderator":
        renew(uow, MODERATOR)
    elif replace:
        named = uow.power(replace, retired_too=True)
        shown[named.id] = named
        renew(uow, named.id)
    for holder in {MODERATOR, *shown} - _paths(uow).keys():
        renew(uow, holder)
    known = _paths(uow)
    return Links({power.name: known[id] for id, power in shown.items()}, known[MODERATOR])


def renew(uow: UnitOfWork, holder: int) -> None:
    """Give the holder a new secret."""
    uow.connection.execute(delete(links).where(links.c.power == holder))
    uow.connection.execute(insert(links).values(power=holder, secret=secrets.token_hex(_SECRET_BYTES)))


def adopt(uow: UnitOfWork, other: UnitOfWork) -> None:
    """Takes the links of another copy of the campaign. A power that this one lacks may give its id to another."""
    kept = {holder: secret for holder, secret in _secrets(other).items() if holder in (MODERATOR, *uow.world.powers)}
    if kept != _secrets(uow):
        uow.connection.execute(delete(links))
        for holder, secret in kept.items():
            uow.connection.execute(insert(links).values(power=holder, secret=secret))


def revoke_all(uow: UnitOfWork) -> bool:
    """Ends every link, so that new ones are issued when next asked for. Returns whether there were any."""
    return uow.connection.execute(delete(links)).rowcount > 0


def _paths(uow: UnitOfWork) -> dict[int, str]:
    return {holder: path_of(holder, secret) for holder, secret in _secrets(uow).items()}


def path_of(holder: int, secret: str) -> str:
    """A link's path below the server's address."""
    return f"/{'m' if holder == MODERATOR else 'p'}/{secret}"


def holder_of(uow: UnitOfWork, secret: str) -> int:
    """The id of the power whose secret this is, or `MODERATOR`. A near miss takes no longer to compare."""
    given = secret.encode(errors="replace")
    for holder, known in _secrets(uow).items():
        if secrets.compare_digest(known.encode(), given):
            return holder
    raise NoSuchLink


def linked_power(uow: UnitOfWork, holder: int) -> Power:
    """The power that holds a link, retired or not."""
    if holder not in uow.world.powers:
        raise NoSuchLink
    return uow.world.powers[holder]


def power_links(uow: UnitOfWork) -> list[PowerLink]:
    """Every power's link, with those of retired powers last."""
    known = _paths(uow)
    powers = sorted(uow.world.powers.values(), key=lambda power: power.retired)
    return [PowerLink(power.name, known.get(power.id, ""), power.retired) for power in powers]


def _secrets(uow: UnitOfWork) -> dict[int, str]:
    return {row.power: row.secret for row in uow.connection.execute(select(links))}
