"""What a power buys: its assets with their income and upkeep, and the training and recruiting of mages."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import lru_cache, partial
from itertools import count

from msgspec.structs import replace

from loe.engine.model.castings import lose_mages, names
from loe.engine.model.holdings import Gain, Mage, Purchase, State
from loe.engine.model.places import arrive, at_place
from loe.engine.model.power import Power
from loe.engine.model.records import EntryKind, Source, SourceKind
from loe.engine.model.situation import Situation
from loe.rules.amounts import Account, Amounts, show_amounts
from loe.rules.calendar import first_week, month_of, show_turn
from loe.rules.catalogue import Ability, AnyEffect, Asset, Catalogue, NewMage, Training
from loe.rules.magic import show_magic
from loe.rules.text import join_with_and, name_key


def count_with_purchases(power: Power, name: str = "") -> int:
    """Counts what the power holds or is building of that item, or of all items if none is named."""
    assets = (*power.assets, *(purchase.asset for purchase in power.purchases))
    return sum(asset.count for asset in assets if not name or name_key(asset.name) == name_key(name))


def add_assets(power: Power, added: Iterable[Asset]) -> None:
    """Gives the power more assets. Those that differ only in their count become one."""
    merged: dict[tuple[str, str, str], Asset] = {}
    for asset in (*power.assets, *added):
        key = asset.lot
        merged[key] = replace(merged[key], count=merged[key].count + asset.count) if key in merged else asset
    power.assets = tuple(merged.values())


def take_assets(power: Power, is_wanted: Callable[[Asset], bool], most: int | None = None) -> list[Asset]:
    """Removes and returns up to `most` of the wanted assets, taking the newest first."""
    taken: list[Asset] = []
    kept: list[Asset] = []
    for asset in reversed(power.assets):
        count = asset.count if is_wanted(asset) else 0
        if most is not None:
            count = min(count, most)
            most -= count
        if count:
            taken.append(replace(asset, count=count))
        if count < asset.count:
            kept.append(replace(asset, count=asset.count - count))
    power.assets = tuple(reversed(kept))
    return taken[::-1]


def take_purchases(power: Power, is_wanted: Callable[[Purchase], bool]) -> list[Purchase]:
    """Removes and returns the wanted purchases."""
    taken = [purchase for purchase in power.purchases if is_wanted(purchase)]
    power.purchases = [purchase for purchase in power.purchases if not is_wanted(purchase)]
    return taken


def complete(power: Power, purchase: Purchase) -> str:
    """Gives the power what it bought, and returns a sentence that says so."""
    if purchase.trainee:
        return _train(power, purchase)
    if purchase.effects:
        return _recruit(power, purchase)
    add_assets(power, [purchase.asset])
    return f"{purchase.asset}: now held."


def finish_overdue(power: Power, open_turn: int) -> None:
    """Complete the purchases and journeys that missed the opening at which they were due, and tell the power."""
    opened = power.next_opening(open_turn) - 1
    for purchase in take_purchases(power, lambda purchase: purchase.due <= opened):
        power.tell(complete(power, purchase))
    for sentence in arrive(power, opened):
        power.tell(sentence)


def with_purchases_due(power: Power, turn: int) -> Power:
    """A copy of the power with what the month's opening will bring, for a quote that is asked before it."""
    power = power.copy()
    for purchase in take_purchases(power, lambda purchase: purchase.due <= turn):
        complete(power, purchase)
    return power


def respell(power: Power, catalogue: Catalogue) -> None:
    """Renames the power's assets and purchases as a new catalogue spells them."""

    def respelled(asset: Asset) -> Asset:
        return replace(asset, name=catalogue[name_key(asset.name)].name)

    power.assets = tuple(map(respelled, power.assets))
    power.purchases = [replace(purchase, asset=respelled(purchase.asset)) for purchase in power.purchases]


def post_assets(power: Power, situation: Situation) -> None:
    """Posts the income and upkeep of its assets. What an order bought has entries of its own, which name it."""
    receive = partial(power.receive, situation.turn, cause=f"{show_turn(situation.turn)}, Assets sheet")
    new_year = month_of(situation.turn) == 1
    for name, origin, held, places in _grouped(power.assets):
        item = situation.catalogue[name_key(name)]
        source = Source(SourceKind.ASSET, name)
        for kind, times, yearly, monthly in (
            (EntryKind.INCOME, held, item.yearly_income, item.monthly_income),
            (EntryKind.UPKEEP, -held, item.yearly_upkeep, item.monthly_upkeep),
        ):
            for period, each in (("yearly", yearly if new_year else {}), ("monthly", monthly)):
                if each:
                    amounts, working = _total_and_working(times, places, *each.items())
                    memo = f"{period} {kind}: {name}"
                    receive(Account(kind), amounts, memo, kind=kind, source=source, order=origin, working=working)


@lru_cache(maxsize=256)
def _total_and_working(times: int, places: str, *each: tuple[str, Decimal]) -> tuple[Amounts, str]:
    return {resource: amount * times for resource, amount in each}, f"{places} × ({show_amounts(dict(each))})"


@lru_cache(maxsize=8)
def _grouped(assets: tuple[Asset, ...]) -> list[tuple[str, str, int, str]]:
    """Each item and origin, with how many are held, and where. A forecast opens each month with the same ones."""
    groups: defaultdict[tuple[str, str], list[Asset]] = defaultdict(list)
    for asset in assets:
        groups[asset.name, asset.origin].append(asset)
    found = []
    for (name, origin), group in groups.items():
        places = " + ".join(f"{asset.count}{at_place(asset.place)}" for asset in group)
        found.append((name, origin, sum(asset.count for asset in group), f"({places})" if len(group) > 1 else places))
    return found


def training_ends(power: Power) -> dict[str, int]:
    """By name, the week in which each mage who is in training can prepare again."""
    return {purchase.mage: first_week(purchase.due) for purchase in power.purchases if purchase.trainee}


def preparation_ends(power: Power) -> dict[str, int]:
    """By name, the week in which each mage's last preparation ends. One on a batch that is on offer may come back."""
    ends: dict[str, int] = {}
    on_offer = (casting for parcel in power.log.parcels if parcel.wanted for casting in parcel.enchantments)
    for casting in (*power.castings.values(), *on_offer):
        if casting.state is State.PREPARING:
            ends[casting.mage] = max(casting.ready, ends.get(casting.mage, 0))
    return ends


def _taught(mage: Mage, effects: Iterable[AnyEffect]) -> Mage:
    ability = Ability(mage.rank, mage.magic)
    for effect in effects:
        if isinstance(effect, Training):
            ability = effect.taught(ability)
    return replace(mage, rank=ability.rank, magic=ability.magic)


def _train(power: Power, purchase: Purchase) -> str:
    before = power.mages.get(name_key(purchase.mage))
    if not before or before.status != "active":
        return f"{purchase.asset.name} came to nothing, since {purchase.mage} is not in service."
    after = _taught(before, purchase.effects)
    power.put(after)
    if origin := purchase.asset.origin:
        gained = {category: level - before.magic.get(category, 0) for category, level in after.magic.items()}
        ranks = (before.rank, after.rank) if after.rank != before.rank else None
        levels = {category: levels for category, levels in gained.items() if levels}
        power.gains.append(Gain(origin, after.name, ranks=ranks, levels=levels))
    return f"{after.name} has finished {purchase.asset.name}: now {after.rank}, with {show_magic(after.magic)}."


def _recruit(power: Power, purchase: Purchase) -> str:
    """Each has the upkeep and module of the circle's first member, and her place unless the order gave one."""
    members = [mage for mage in power.members(purchase.mage) if mage.circle]
    model = next((mage for mage in members if mage.status == "active"), members[0] if members else None)
    circle = model.circle if model else purchase.mage
    used = {*power.mages, *power.dismissed}
    free_names = (name for name in (f"{circle} {n}" for n in count(1)) if name_key(name) not in used)
    ranks = [effect.rank for effect in purchase.effects if isinstance(effect, NewMage)] * purchase.asset.count
    joined = []
    for rank, name in zip(ranks, free_names, strict=False):
        mage = Mage(name, rank, purchase.magic, circle=circle, place=purchase.asset.place)
        if model:
            mage = replace(mage, upkeep=model.upkeep, module=model.module, place=mage.place or model.place)
        power.put(_taught(mage, purchase.effects))
        if purchase.asset.origin:
            power.gains.append(Gain(purchase.asset.origin, name, recruited=True))
        joined.append(name)
    return f"{join_with_and(joined)} joined {circle}, with {show_magic(purchase.magic)}."


def take_back_gains(power: Power, turn: int, order: str, only: str = "") -> Iterator[str]:
    """Undoes what that order did to mages, or to `only` the one of that name, and says what that was."""
    for gain in [gain for gain in power.gains if gain.origin == order and only in ("", gain.mage)]:
        position = power.gains.index(gain)
        del power.gains[position]
        mage = power.mages.get(name_key(gain.mage))
        if mage and gain.recruited:
            lost = lose_mages(power, turn, [mage], "dead")
            power.drop_mage(mage)
            power.gains = [other for other in power.gains if other.mage != mage.name or other.recruited]
            yield f"{mage.name} removed, with {names(lost)}" if lost else f"{mage.name} removed"
        elif mage:
            yield _untrain(power, mage, gain, position)


def _untrain(power: Power, mage: Mage, gain: Gain, position: int) -> str:
    """Takes back a gain. A rank given since stays; if that is voided too, she falls to where this one found her."""
    levels = {category: level - gain.levels.get(category, 0) for category, level in mage.magic.items()}
    mage = replace(mage, magic={name: level for name, level in levels.items() if level > 0 or name not in gain.levels})
    if gain.ranks:
        before, after = gain.ranks
        if mage.rank == after:
            mage = replace(mage, rank=before)
        for at, later in enumerate(power.gains[position:], position):
            if later.mage == mage.name and later.ranks and later.ranks[0] == after:
                power.gains[at] = replace(later, ranks=(before, later.ranks[1]))
    power.put(mage)
    return f"{mage.name} back at {mage.rank} with {show_magic(mage.magic) or 'no magic'}"
