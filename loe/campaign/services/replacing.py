"""What a restored campaign keeps of the one that it replaces, since players hold it: links and dice secrets."""

from collections.abc import Iterator

from loe.campaign.folder import Folder
from loe.campaign.services import links
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import RetireSecrets, SeenSecrets
from loe.engine.model.world import World
from loe.ledger.database import Database, revision_of
from loe.ledger.schema import REVISION
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused
from loe.rules.text import listing

_UNREAD = Problem(
    "replaced-unread",
    "the campaign that was here could not be read whole, so any month played since the backup will roll the same dice "
    "again, and links replaced since may work again; replace those with loe links --replace",
)
SAME_SECRETS = Problem(
    "same-secrets",
    "if any month was played after this backup, it will roll the same dice again, which players have seen; "
    "for new dice, restore over that campaign with --replace",
)


def take_over(restored: Folder, replaced: Database) -> list[Problem]:
    """Returns warnings. The replaced campaign may be damaged, which is the usual reason for a restore."""
    with restored.unit_of_work(write=True) as uow:
        try:
            with replaced.transaction(write=False) as connection:
                if revision_of(connection) < REVISION:
                    return [_UNREAD]
                other = UnitOfWork(connection, uow.settings, rehearsal=True)
                if other.journal.identity != uow.journal.identity:
                    return [SAME_SECRETS]
                links.adopt(uow, other)
                world = other.world
        except Refused as refusal:
            if refusal.problems[0].code == "busy":
                raise
            return [_UNREAD]
        _retire_secrets(uow, world)
        return uow.warnings


def _retire_secrets(uow: UnitOfWork, replaced: World) -> None:
    world = uow.world
    seen = [
        each for each in _secrets_seen(world, replaced) if each.total > len(world.exposed_in(each.turn, each.power))
    ]
    if not seen:
        return
    uow.perform(RetireSecrets(tuple(seen)))
    to_come = sorted({each.turn for each in seen if each.turn >= world.turn})
    if to_come:
        months = listing(map(show_turn, to_come))
        uow.warn("new-secrets", f"{months} will roll new dice, since players have seen the old ones")


def _secrets_seen(restored: World, replaced: World) -> Iterator[SeenSecrets]:
    """A month that was run gave out its secrets, and a settled phase showed some of their dice."""
    rolled = set(range(restored.turn, replaced.turn))
    if replaced.settled and (replaced.turn, replaced.settled) != (restored.turn, restored.settled):
        rolled.add(replaced.turn)
    for turn in sorted(rolled | replaced.exposed_turns):
        for power in range(1, replaced.joined + 1):
            earlier = len(replaced.exposed_in(turn, power))
            yield SeenSecrets(turn=turn, power=power, total=earlier + 1 if turn in rolled else earlier)
