"""Events that befall a casting: `end`, and `overrule`, after which its dice still stand on the record."""

from collections.abc import Iterable
from functools import partial

from loe.engine.events.context import Event, EventContext
from loe.engine.events.forces import lose
from loe.engine.model.batches import has_room
from loe.engine.model.castings import names, remove_all
from loe.engine.model.holdings import Casting, Form, State
from loe.engine.model.places import same_place
from loe.engine.model.power import Power
from loe.engine.model.records import Overruling, Release
from loe.engine.model.selection import parse_which
from loe.modules.attached import outcomes
from loe.rules.numbers import Mark
from loe.rules.problems import Unreadable
from loe.rules.text import choose, join_with_and, name_key, plural, unknown

_LASTING = (State.ACTIVE, State.DORMANT)


@Event("end", subject="its name", detail="(only on these batches)", is_loss=True)
def end(context: EventContext) -> str:
    """An enchantment or a summoning ends early."""
    power = context.power
    lasting = {casting.name: casting.name for casting in power.castings.values() if casting.state in _LASTING}
    name = context.read("Subject", lambda text: choose("active or dormant casting", text, lasting))
    ending = list(power.named(name, *_LASTING))
    if context.cells.has("Detail") and context.names_beings:
        return lose.handler(context)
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
        castings = [casting for casting in castings if same_place(_place_of(power, casting), which.place)]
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


@Event("overrule", subject="the casting's name or number", detail="the outcome", needs_past_rolls=True)
def overrule(context: EventContext) -> str:
    """A module's outcome is replaced."""
    # An enchantment or a summoning ends or returns to match it.
    power = context.power
    release = context.read("Subject", partial(find_rolled, (*context.past_rolls, *power.log.releases)))
    casting = release.casting
    fails = outcomes(release.module)
    outcome = context.read("Detail", partial(find_outcome, release))
    rolled = Overruling(release.outcome, reason="", withheld=casting if release.fails else None)
    before = power.overruled.get(casting.number, rolled)
    withheld = before.withheld

    effect = ""
    lasting = power.castings.get(casting.number)
    if fails[outcome] and lasting and lasting.state is State.ACTIVE:
        power.drop(casting.number)
        withheld = lasting
        effect = ", so it ends"
    elif not fails[outcome] and withheld and _can_return(context, release, withheld):
        power.put(withheld)
        power.sort_castings()
        withheld = None
        effect = ", so it takes effect"
    power.overruled[casting.number] = Overruling(outcome, reason=context.reason, withheld=withheld)
    return f"The outcome of {casting.name} was overruled from {before.outcome} to {outcome}{effect}"


def find_outcome(release: Release, text: str) -> str:
    """Return the outcome of that name among those of the release's module."""
    return choose("outcome", text, {name: name for name in outcomes(release.module)})


def find_rolled(releases: Iterable[Release], text: str) -> Release:
    """Return the rolled release whose casting has that name or number."""
    rolled = {release.casting.number: release for release in releases if release.outcome}
    wanted = name_key(text).lstrip("#")
    found = [release for number, release in rolled.items() if wanted in (str(number), name_key(release.casting.name))]
    if len(found) > 1:
        numbers = join_with_and((release.casting.number for release in found), "or")
        raise Unreadable(f"{text} was rolled {len(found)} times; give its number: {numbers}")
    if not found:
        known = (release.casting.name for release in rolled.values())
        raise Unreadable(unknown("casting rolled this month or last", text, known))
    return found[0]


def _can_return(context: EventContext, release: Release, casting: Casting) -> bool:
    """Return whether the casting would still be in effect, had it not failed."""
    power = context.power
    if casting.form is Form.SPELL or release.verdict == "countered" or casting.number in power.castings:
        return False
    if casting.has_lapsed(context.rules, since=context.turn, turn=context.next_month):
        return False
    if any(order in power.voided for order in (release.order, casting.origin, casting.via)):
        return False
    return not casting.batch or has_room(power, casting)
