"""`end`: an enchantment or a summoning ends early."""

from functools import partial

from loe.engine.events.batches import lose
from loe.engine.events.context import Event, EventContext
from loe.engine.model.castings import names, remove_all
from loe.engine.model.holdings import Casting, State
from loe.engine.model.power import Power
from loe.engine.model.selection import parse_which
from loe.rules.numbers import Mark
from loe.rules.problems import Unreadable
from loe.rules.text import choose, name_key, plural

_LASTING = (State.ACTIVE, State.DORMANT)


def _end(context: EventContext) -> str:
    power = context.power
    lasting = {casting.name: casting.name for casting in power.castings.values() if casting.state in _LASTING}
    name = context.read("Subject", lambda text: choose("active or dormant casting", text, lasting))
    ending = list(power.named(name, *_LASTING))
    if context.cells.has("Detail") and context.names_beings:
        return lose(context)
    if context.cells.has("Detail"):
        ending = context.figure(partial(_on_batches, power, ending))
    numbers = {casting.number for casting in ending}
    ended = remove_all(power, context.turn, lambda casting: casting.number in numbers)
    return f"{names(ended)} ended early"


def _on_batches(power: Power, castings: list[Casting], text: str, mark: Mark) -> list[Casting]:
    """Return those of the castings that lie on the batches named. A count takes the highest numbers."""
    which = parse_which(text, mark, bare="number")
    name = castings[0].name
    if which.place:
        castings = [casting for casting in castings if name_key(_place_of(power, casting)) == name_key(which.place)]
    if which.numbers:
        castings = [casting for casting in castings if casting.batch in which.numbers]
    if which.count:
        batches = sorted({(casting.batch, casting.unit) for casting in castings if casting.batch})
        if which.count.denominator != 1 or which.count > len(batches):
            raise Unreadable(f"{name} is on {plural(len(batches), 'batch')}; name a whole number of those")
        chosen = set(batches[-int(which.count) :])
        castings = [casting for casting in castings if (casting.batch, casting.unit) in chosen]
    if not castings:
        raise Unreadable(f"{name} is on none of those batches; leave Detail blank to end it everywhere")
    return castings


def _place_of(power: Power, casting: Casting) -> str:
    if not casting.batch:
        return casting.place
    unit = power.units[name_key(casting.unit)]
    return unit.place_of(unit.batches[casting.batch])


END = Event(
    name="end",
    handler=_end,
    help="An enchantment or a summoning ends early.",
    subject="its name",
    detail="(only on these batches)",
    is_loss=True,
)
