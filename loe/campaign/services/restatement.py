"""What the months since an order or an event would have brought in and cost without it.

No order's outcome changes. Each month's opening is worked out twice, on the world as the ledger has it then: once with
the correction made and once without. The differences are carried through each closing, to see what would have expired.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import TypeAlias

from msgspec.structs import replace

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Void, VoidEvent
from loe.engine.corrections.books import Adjustment, Restatement, net_changes
from loe.engine.model.holdings import Purchase
from loe.engine.model.parcels import unpack
from loe.engine.model.power import Power
from loe.engine.model.records import EntryKind, Source
from loe.engine.model.world import World
from loe.engine.phases.closing import charge_gift_upkeep
from loe.engine.phases.plan import begin_month, plan
from loe.ledger.journal import Seal
from loe.rules.amounts import ZERO, total
from loe.rules.calendar import show_turn
from loe.rules.house import HouseRules
from loe.rules.quote import Account
from loe.rules.text import name_key

Correction: TypeAlias = Void | VoidEvent
RESTATED = (EntryKind.INCOME, EntryKind.UPKEEP)
"""The entries that are put right here, and so are not reversed with an order."""
_AT_OR_AFTER_EXPIRY = (EntryKind.EXPIRY, EntryKind.DELIVERY, EntryKind.CORRECTION)


def perform_restated(uow: UnitOfWork, act: Correction, since: int) -> None:
    """Make the correction, with its restatement of the months from `since` on."""
    seals = [seal for seal in uow.journal.standing("void", "void-event", "settle", "turn") if seal.turn >= since]
    corrections = [(seal.number, uow.act_of(seal)) for seal in seals if seal.act in ("void", "void-event")]
    adjustments: list[Adjustment] = []
    missed = defaultdict[int, list[Purchase]](list)
    undue = defaultdict[int, list[Purchase]](list)
    for seal in (seal for seal in seals if seal.act in ("settle", "turn")):
        turn = seal.turn
        made_since = [each for at, each in corrections if at > seal.number and isinstance(each, Correction)]
        rules = uow.archive.get(uow.record_at(seal.number).rules, HouseRules)
        before = uow.world_at(seal.number - 1)
        after = uow.world_at(seal.number)
        situation = before.situation(rules)
        for actual, twin in _twins(before, rules, made_since, act):
            if actual.log.opened or not (seal.act == "turn" or after.powers[actual.id].log.opened):
                continue
            trainings, twins_trainings = _trainings_due(actual, turn), _trainings_due(twin, turn)
            missed[actual.id] += [each for each, takes in twins_trainings if takes and (each, False) in trainings]
            undue[actual.id] += [each for each, takes in trainings if takes and (each, False) in twins_trainings]
            for power in (actual, twin):
                begin_month(power, before.submission(power), situation)
            adjustments += _differences(actual, twin, turn)
        if seal.act != "turn":
            continue
        if any(power.unasked for power in before.playing):
            for actual, twin in _twins(_at_closing(before, rules), rules, made_since, act):
                charge_gift_upkeep(actual, turn)
                charge_gift_upkeep(twin, turn)
                adjustments += _differences(actual, twin, turn)
        earlier = [each for correction in made_since for each in correction.adjustments]
        closed = [after.powers[power.id] for power in before.playing]
        adjustments += _expiry_differences(uow, seal, closed, earlier, own=[*act.adjustments, *adjustments])
    uow.perform(replace(act, restatement=Restatement(tuple(adjustments), dict(missed), dict(undue))))


def _twins(
    past: World, rules: HouseRules, made_since: Sequence[Correction], act: Correction
) -> list[tuple[Power, Power]]:
    """Return each power that the correction changes in a past world: as the others have left it, and with this too."""
    actual = past.copy()
    for correction in made_since:
        correction.undo_in(actual, rules)
    twin = actual.copy()
    act.undo_in(twin, rules)
    return [(power, twin.powers[power.id]) for power in actual.playing if power != twin.powers[power.id]]


def _at_closing(before: World, rules: HouseRules) -> World:
    """Return the world after the month's orders, when given batches are charged. The ledger has no snapshot of it."""
    world = before.copy()
    for power in world.playing:
        plan(power, world.submission(power), world.situation(rules))
        unpack(power, power.log.parcels)
        power.log.parcels = []
    return world


def _trainings_due(power: Power, turn: int) -> list[tuple[Purchase, bool]]:
    """Return each training that ends at this opening, and whether its mage is in service to take it."""
    serving = {key for key, mage in power.mages.items() if mage.status == "active"}
    return [(each, name_key(each.trainee) in serving) for each in power.purchases if each.trainee and each.due <= turn]


def _differences(actual: Power, twin: Power, turn: int) -> Iterator[Adjustment]:
    """Yield each difference between the income and upkeep that the two have just posted."""
    terms = defaultdict[tuple[EntryKind, Source], list[tuple[str, Decimal]]](list)
    for power, sign in ((twin, 1), (actual, -1)):
        for entry in power.unposted:
            if entry.kind in RESTATED and entry.source:
                terms[entry.kind, entry.source] += ((name, sign * amount) for name, amount in entry.change.items())
    for (kind, source), amounts in terms.items():
        if change := total(amounts):
            yield Adjustment(actual.id, turn, change, f"put right for {show_turn(turn)}: {kind} {source.label(kind)}")


def _expiry_differences(
    uow: UnitOfWork, run: Seal, closed: Sequence[Power], earlier: Sequence[Adjustment], own: Sequence[Adjustment]
) -> Iterator[Adjustment]:
    """Yield how much more or less would have expired at that run's closing.

    `earlier` are the adjustments of the corrections made since then, and `own` are this one's so far.
    """
    turn = run.turn
    already = net_changes(each for each in earlier if each.closing <= turn)
    further = net_changes(each for each in own if each.closing <= turn)
    for power in closed:
        names = [name for name in power.expiring(turn) if name in further[power.id]]
        if not names:
            continue
        previous = uow.journal.seal_at(run.number - 1)
        lines = uow.journal.lines(power=power.id, until=turn, after=previous.number if previous else 0)
        late_entries = (line.entry for line in lines if line.entry.kind in _AT_OR_AFTER_EXPIRY)
        late = total(term for entry in late_entries for term in entry.change.items())
        unspent = {
            name: power.balance(name) - late.get(name, ZERO) + already[power.id].get(name, ZERO) for name in names
        }
        spared = ((name, max(ZERO, held) - max(ZERO, held + further[power.id][name])) for name, held in unspent.items())
        if change := total(spared):
            yield Adjustment(power.id, turn + 1, change, f"put right for {show_turn(turn)}: expiry", Account.EXPIRED)
