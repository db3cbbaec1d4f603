"""Spells: Ether = High Magic + paid classes of area. A doomsday spell pays its level in Geodes instead."""

from decimal import Decimal

from loe.rules.amounts import ETHER, GEODES
from loe.rules.area import CLASSES, check_area, paid_classes
from loe.rules.house import HouseRules
from loe.rules.magic import DESTRUCTION, Magic, casting_level
from loe.rules.preparation import spell_weeks
from loe.rules.quote import Account, Posting, PriceInputs, Quote
from loe.rules.ranks import Rank
from loe.rules.text import plural

FREE_LEVELS = 3


def high_magic(level: int) -> int:
    return max(0, level - FREE_LEVELS)


def free_classes(magic: Magic, free_aoe: int, *, doomsday: bool) -> int:
    """One for any Destruction, plus the mage's own. Doomsday has none."""
    return 0 if doomsday else (DESTRUCTION in magic) + free_aoe


def is_major(level: int, aoe: int, free: int, rules: HouseRules, *, doomsday: bool) -> bool:
    counted = aoe if rules.free_aoe_is_major else paid_classes(aoe, free)
    return doomsday or high_magic(level) > 0 or counted > 0


def quote_spell(
    magic: Magic, aoe: int = 0, rank: Rank | None = None, free_aoe: int = 0, *, doomsday: bool = False
) -> Quote:
    level = casting_level(magic)
    if doomsday:
        charges = (
            Posting(Account.DOOMSDAY, GEODES, Decimal(level)),
            Posting(Account.DOOMSDAY, ETHER, Decimal(level * aoe)),
        )
        working = (
            f"doomsday level {level}: {plural(level, 'Geode')}; {level} × class {CLASSES[aoe]} = {level * aoe} Ether"
        )
    else:
        free = free_classes(magic, free_aoe, doomsday=False)
        high = high_magic(level)
        paid = paid_classes(aoe, free)
        charges = (Posting(Account.SPELLS, ETHER, Decimal(high)), Posting(Account.AREA, ETHER, Decimal(paid)))
        area = f" + class {CLASSES[aoe]}{f' − {free} free' if free else ''}: {paid}" if aoe else ""
        working = f"level {level}: {high} High Magic{area} = {high + paid} Ether"
    inputs = PriceInputs(doomsday_level=level, classes=(0, aoe)) if doomsday else PriceInputs()
    return Quote(charges, (working,), spell_weeks(level), tuple(check_area(aoe, rank)), inputs=inputs)


def quote_charge(level: int, before: int, after: int, free: int, *, doomsday: bool) -> Quote:
    """Raising a stored spell's class, with the free classes that it was prepared with."""
    if doomsday:
        account = Account.DOOMSDAY
        ether = level * (after - before)
        sum_ = f"level {level} × ({after} − {before})"
    else:
        new = paid_classes(after, free)
        old = paid_classes(before, free)
        account = Account.AREA
        ether = new - old
        sum_ = f"{new} paid − {old} already paid"
    working = f"class {CLASSES[before]} to {CLASSES[after]}: {sum_} = {ether} Ether"
    inputs = PriceInputs(doomsday_level=level, classes=(before, after)) if doomsday else PriceInputs()
    return Quote((Posting(account, ETHER, Decimal(ether)),), (working,), inputs=inputs)
