"""`cleanse`: a mage is cleared of residue."""

from msgspec.structs import replace

from loe.engine.events.context import EventContext
from loe.engine.events.event import Event
from loe.engine.model.holdings import Mage
from loe.modules import attached
from loe.rules.numbers import parse_positive, show
from loe.rules.problems import Unreadable


def cleanse(context: EventContext) -> str:
    mage = context.mage("active", "captive")
    amount = context.figure(parse_positive)

    def cleansed(name: str) -> Mage:
        if not mage.module:
            raise Unreadable(f"{name} has no module; choose a mage whose module is residue")
        return replace(mage, memory=attached.cleanse(mage.module, mage.memory, amount))

    context.power.put(context.read("Subject", cleansed))
    return f"{mage.name} was cleansed of up to {show(amount)} residue"


CLEANSE = Event(
    name="cleanse",
    handler=cleanse,
    help="An Essence spell clears residue.",
    subject="a mage",
    names_mages="always",
    detail="how much",
)
