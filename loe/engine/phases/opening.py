"""The opening of a month: purchases, income, upkeep, instalments, builds, arrivals and finished preparations."""

from decimal import Decimal
from fractions import Fraction
from functools import partial

from loe.engine.model.assets import complete, post_assets, take_purchases
from loe.engine.model.batches import count_batches
from loe.engine.model.castings import finish, slow_unaided_work
from loe.engine.model.holdings import Casting, State
from loe.engine.model.places import arrive, at_place
from loe.engine.model.power import Power
from loe.engine.model.records import EntryKind, Notice, Source, SourceKind, Tally
from loe.engine.model.situation import Situation
from loe.engine.orders.builds import deliver_build, pay_instalments
from loe.rules.amounts import ETHER, ZERO, Account, Posting, PriceInputs, show_amounts, total
from loe.rules.calendar import month_of, show_turn, turn_of, year_of
from loe.rules.numbers import format_number, round_up


def open_month(power: Power, situation: Situation) -> None:
    """Opens the power's month, unless a battle has done so already. Nothing is ever posted twice."""
    if power.log.opened:
        return
    power.log.opened = True
    year = year_of(situation.turn)
    new_year = month_of(situation.turn) == 1
    if new_year and power.confirmed < year:
        text = f"Nobody confirmed the income and upkeep for year {year}, so last year's figures stand."
        power.tell(text, code="figures-unconfirmed")
    for purchase in take_purchases(power, lambda purchase: purchase.due <= situation.turn):
        power.tell(complete(power, purchase))
    _post_budget(power, situation.turn, new_year=new_year)
    post_assets(power, situation)
    if new_year:
        _charge_mage_upkeep(power, situation.turn)
    if situation.rules.units_pay_upkeep(situation.turn):
        charge_unit_upkeep(power, situation.turn)
        power.unasked = {gift: (*months, situation.turn) for gift, months in power.unasked.items()}
    pay_instalments(power, situation)
    finished = [build for build in power.builds if build.due <= situation.turn and not build.owed]
    power.builds = [build for build in power.builds if build.due > situation.turn or build.owed]
    for build in finished:
        deliver_build(power, situation, build)
        power.tell(f"{count_batches(build.batches)} of {build.unit} joined the army{at_place(build.place)}.")
    for sentence in (*arrive(power, situation.turn), *slow_unaided_work(power, situation)):
        power.tell(sentence)
    _finish_preparations(power, situation)


def _post_budget(power: Power, turn: int, *, new_year: bool) -> None:
    """Posts the income and then the upkeep that the Budget sheet states."""
    rows = power.resources.values()
    cause = f"{show_turn(turn)}, Budget sheet"
    source = Source(SourceKind.BUDGET)
    receive = partial(power.receive, turn, Account.INCOME, cause=cause, kind=EntryKind.INCOME, source=source)
    pay = partial(power.pay, turn, cause=cause, kind=EntryKind.UPKEEP, source=source)
    if new_year:
        receive({row.name: row.yearly_income for row in rows}, "yearly income")
    receive({row.name: row.monthly_income for row in rows}, "monthly income")
    if new_year:
        pay([Posting(Account.UPKEEP, row.name, row.yearly_upkeep) for row in rows], "yearly upkeep")
    pay([Posting(Account.UPKEEP, row.name, row.monthly_upkeep) for row in rows], "monthly upkeep")


def _charge_mage_upkeep(power: Power, turn: int) -> None:
    owed = total((mage.circle or mage.name, mage.upkeep) for mage in power.mages.values() if mage.status != "dead")
    charge = Posting(Account.UPKEEP, ETHER, sum(owed.values(), ZERO))
    working = " + ".join(f"{name} {format_number(amount)}" for name, amount in owed.items())
    cause = f"{show_turn(turn)}, Mages sheet"
    source = Source(SourceKind.MAGES)
    power.pay(turn, [charge], "mages' upkeep", cause, kind=EntryKind.UPKEEP, source=source, working=working)


def charge_unit_upkeep(power: Power, turn: int, gift: str = "", month: int = 0) -> None:
    """Charges that `month`'s upkeep of the batches that came by that gift, or else this month's of all the rest.

    What is due in a resource that the budget has no row for is only shown.
    """
    uncharged: list[tuple[str, Decimal]] = []
    gifts = {gift} if gift else set(power.unasked)
    set_aside = [parcel.unit for parcel in power.log.parcels if parcel.unit]
    for unit in (*power.units.values(), *set_aside):
        per_batch = unit.design.upkeep_per_batch
        given = Fraction(sum(batch.share for batch in unit.batches.values() if batch.origin in gifts))
        batches = given if gift else unit.owned - given
        owed = {name: round_up(figure * batches) for name, figure in per_batch.items()}
        charges = [Posting(Account.UPKEEP, name, amount) for name, amount in owed.items() if power.is_charged_in(name)]
        uncharged += ((name, amount) for name, amount in owed.items() if not power.is_charged_in(name))
        rates = ", ".join(f"{format_number(figure)} {name}" for name, figure in per_batch.items())
        power.pay(
            turn,
            charges,
            memo=f"upkeep of {unit.name} for {show_turn(month)}" if gift else f"upkeep of {unit.name}",
            cause=f"{show_turn(turn)}, Units sheet",
            working=f"{count_batches(batches)} × ({rates})",
            kind=EntryKind.UPKEEP,
            order=gift,
            source=Source(SourceKind.UNIT, unit.name),
            inputs=PriceInputs(batches),
        )
    if shown := total(uncharged):
        power.tell(f"Units' upkeep of {show_amounts(shown)} was not charged: the Budget sheet has no row for it.")


def _finish_preparations(power: Power, situation: Situation) -> None:
    by_name: dict[str, list[Casting]] = {}
    for casting in list(power.castings.values()):
        if casting.state is State.PREPARING and turn_of(casting.ready) <= situation.turn:
            by_name.setdefault(casting.name, []).append(finish(power, situation, casting))
    for castings in by_name.values():
        power.log.notices.append(Notice.prepared(Tally.of(castings)))
