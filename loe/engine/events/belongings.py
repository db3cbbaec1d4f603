"""What happens to batches, vessels and castings."""

from fractions import Fraction

from loe.engine.events.context import EventContext, Fault, is_after_orders, with_it
from loe.engine.model.batches import NUMBERED, has_room, parse_batches, show_batches, take_batches, with_batches
from loe.engine.model.castings import names, remove_all
from loe.engine.model.holdings import Casting, Form, State
from loe.engine.model.records import Release
from loe.modules.attached import outcomes
from loe.rules import limits
from loe.rules.numbers import parse_positive, show
from loe.rules.problems import Unreadable
from loe.rules.text import choose, fold, listing, plural, unknown
from loe.rules.units import Kind


def lose(event: EventContext) -> str:
    unit = event.unit()

    def numbered(text: str) -> dict[int, Fraction]:
        if not NUMBERED.search(fold(text)):
            raise Unreadable(
                f"'{text}' could be a count or a number; say which batches, as in batch 2 or #1-3, #4 (1/2)"
            )
        shares = parse_batches(text)
        if missing := [number for number in shares if number not in unit.batches]:
            has = show_batches({number: batch.share for number, batch in unit.batches.items()}) or "none"
            raise Unreadable(f"{unit.name} has no batch {missing[0]}; it has {has}")
        return {number: min(share, unit.batches[number].share) for number, share in shares.items()}

    shares = event.read("Detail", numbered)
    return (
        f"{unit.name} lost {show_batches(shares)}{with_it(take_batches(event.power, event.world.turn, unit, shares))}"
    )


def gain(event: EventContext) -> str:
    unit, count = event.unit(), event.figure(parse_positive)
    if unit.design.kind is Kind.SUMMONED:
        event.cells.fault("Subject", f"{unit.name} is summoned, and so has no batches; beings come by a summon order")
        raise Fault
    if len(unit.batches) + count > limits.BATCHES:
        event.cells.fault("Detail", f"a unit has at most {limits.BATCHES:,} batches; add fewer")
        raise Fault
    event.power.put(with_batches(unit, count))
    return f"{unit.name} gained {plural(show(count), 'batch')}"


def destroy(event: EventContext) -> str:
    """A mage can be named as the vessel, as when her captors dispel what is stored within her. She lives."""

    def vessel_of(casting: Casting) -> str:
        return casting.vessel or (casting.mage if casting.state is State.STORED else "")

    vessels = {vessel: vessel for vessel in map(vessel_of, event.power.castings.values()) if vessel}
    vessel = event.read("Subject", lambda name: choose("vessel", name, vessels))
    lost = remove_all(event.power, event.world.turn, lambda casting: fold(vessel_of(casting)) == fold(vessel))
    if not any(casting.vessel for casting in lost):
        return f"{vessel} lost what was stored within her: {names(lost)}"
    return f"{vessel} was destroyed{with_it(lost)}"


def end(event: EventContext) -> str:
    lasting = [c for c in event.power.castings.values() if c.state in (State.ACTIVE, State.DORMANT)]
    name = event.read(
        "Subject", lambda text: choose("active or dormant casting", text, {c.name: c.name for c in lasting})
    )
    doomed = list(event.power.named(name, State.ACTIVE, State.DORMANT))
    if event.cells.has("Detail"):
        batches = event.read("Detail", parse_batches)
        if not (doomed := [casting for casting in doomed if casting.batch in batches]):
            event.cells.fault("Detail", f"{name} is on none of those batches; leave Detail blank to end it everywhere")
            raise Fault
    numbers = {casting.number for casting in doomed}
    return f"{names(remove_all(event.power, event.world.turn, lambda c: c.number in numbers))} ended early"


def overrule(event: EventContext) -> str:
    """The dice stand on the record. An enchantment or a summoning ends or returns to match the new outcome."""
    power = event.power

    def find(text: str) -> Release:
        rolled = {r.casting.number: r for r in (*event.recalled, *power.log.releases) if r.outcome}
        found = [r for number, r in rolled.items() if fold(text).lstrip("#") in (str(number), fold(r.casting.name))]
        if len(found) > 1:
            numbers = listing((release.casting.number for release in found), "or")
            raise Unreadable(f"{text} was rolled {len(found)} times; give its number: {numbers}")
        if not found:
            raise Unreadable(
                unknown("casting rolled this month or last", text, (r.casting.name for r in rolled.values()))
            )
        return found[0]

    release = event.read("Subject", find)
    casting, fails = release.casting, outcomes(release.module)
    outcome = event.read("Detail", lambda text: choose("outcome", text, {name: name for name in fails}))
    effect = ""
    if fails[outcome] and (now := power.castings.get(casting.number)) and now.state is State.ACTIVE:
        power.drop(casting.number)
        effect = ", so it ends"
    elif release.fails and not fails[outcome] and release.verdict != "countered" and _can_return(event, release):
        power.put(casting)
        power.sort_castings()
        effect = ", so it takes effect"
    return f"The outcome of {casting.name} was overruled from {release.outcome} to {outcome}{effect}"


def _can_return(event: EventContext, release: Release) -> bool:
    """Only what would still be there had it not failed."""
    power, casting = event.power, release.casting
    over = casting.last_month < event.world.turn + is_after_orders(event.cells)
    voided = any(order in power.voided for order in (release.order, casting.origin, casting.via))
    if casting.form is Form.SPELL or over or voided or casting.number in power.castings:
        return False
    return not casting.batch or has_room(power, casting)
