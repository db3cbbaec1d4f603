"""What happens to mages."""

from collections.abc import Sequence

from msgspec.structs import replace

from loe.engine.events.context import EventContext, Fault, with_it
from loe.engine.model.holdings import Mage, Unit
from loe.engine.model.losses import lose_mage
from loe.modules import attached
from loe.rules.numbers import parse_positive, show
from loe.rules.problems import Unreadable
from loe.rules.ranks import parse_rank
from loe.rules.text import fold, parse_name, unknown


def kill(event: EventContext) -> str:
    [mage] = event.mages("active", "captive")
    return f"{mage.name} was killed{with_it(lose_mage(event.power, event.world.turn, mage, 'dead'))}"


def capture(event: EventContext) -> str:
    [mage] = event.mages("active")
    return f"{mage.name} was captured{with_it(lose_mage(event.power, event.world.turn, mage, 'captive'))}"


def free(event: EventContext) -> str:
    [mage] = event.mages("captive", "dead")
    event.power.put(replace(mage, status="active"))
    return f"{mage.name} is back in service"


def promote(event: EventContext) -> str:
    rank = event.cells.get("Detail", parse_rank, None)
    mages = event.mages("active", "captive", circle=True)
    if rank is None:
        raise Fault
    for mage in mages:
        event.power.put(replace(mage, rank=rank))
    return f"{event.cells.text('Subject') if mages[1:] else mages[0].name} now holds the rank of {rank}"


def move(event: EventContext) -> str:
    name, power, place = event.cells.text("Subject"), event.power, event.read("Detail", parse_name)
    if fold(name) not in power.units and not power.members(name):
        event.cells.fault(
            "Subject", unknown("mage or unit", name, [*power.mage_names(), *(u.name for u in power.units.values())])
        )
        raise Fault
    moved: Sequence[Mage | Unit] = (
        event.mages("active", "captive", circle=True) if power.members(name) else [event.unit()]
    )
    for each in moved:
        power.put(replace(each, place=place))
    return f"{name} moved to {place}"


def cleanse(event: EventContext) -> str:
    [mage] = event.mages("active", "captive")
    amount = event.figure(parse_positive)

    def cleansed(name: str) -> Mage:
        if not mage.module:
            raise Unreadable(f"{name} has no module; choose a mage whose module is residue")
        return replace(mage, memory=attached.cleanse(mage.module, mage.memory, amount))

    event.power.put(event.read("Subject", cleansed))
    return f"{mage.name} was cleansed of up to {show(amount)} residue"
