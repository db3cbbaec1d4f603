"""Training and recruiting mages, and taking either back."""

from collections.abc import Iterable, Iterator
from itertools import count

from msgspec.structs import replace

from loe.engine.model.castings import lose_mages, names
from loe.engine.model.holdings import Gain, Mage, Purchase, State
from loe.engine.model.power import Power
from loe.rules.assets import Ability, Training
from loe.rules.calendar import first_week
from loe.rules.effects import AnyEffect
from loe.rules.effects.training import NewMage
from loe.rules.magic import show_magic
from loe.rules.text import join_with_and, name_key


def training_ends(power: Power) -> dict[str, int]:
    """By name, the week in which each mage who is in training can prepare again."""
    return {purchase.mage: first_week(purchase.due) for purchase in power.purchases if purchase.trainee}


def preparation_ends(power: Power) -> dict[str, int]:
    """By name, the week in which each mage's last preparation ends."""
    ends: dict[str, int] = {}
    for casting in power.castings.values():
        if casting.state is State.PREPARING:
            ends[casting.mage] = max(casting.ready, ends.get(casting.mage, 0))
    return ends


def obstacle_to(effects: Iterable[AnyEffect], mage: Mage) -> str:
    """Why the mage cannot take that training. Empty if she can."""
    ability = Ability(mage.rank, mage.magic)
    obstacles = (effect.obstacle(ability) for effect in effects if isinstance(effect, Training))
    return next((f"{mage.name} {obstacle}" for obstacle in obstacles if obstacle), "")


def _taught(mage: Mage, effects: Iterable[AnyEffect]) -> Mage:
    ability = Ability(mage.rank, mage.magic)
    for effect in effects:
        if isinstance(effect, Training):
            ability = effect.taught(ability)
    return replace(mage, rank=ability.rank, magic=ability.magic)


def train(power: Power, purchase: Purchase) -> str:
    """Applies a finished training to its mage, and returns a sentence that says so."""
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


def recruit(power: Power, purchase: Purchase) -> str:
    """Adds a purchase's recruits to their circle, and returns a sentence that says so.

    Each has the upkeep and module of the circle's first member, and her place unless the order gave one.
    """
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


def release_trainee(power: Power, purchase: Purchase) -> None:
    """Frees the mage of a training that has been cancelled."""
    mage = power.mages.get(name_key(purchase.trainee))
    if mage and mage.busy_until == first_week(purchase.due):
        power.put(replace(mage, busy_until=preparation_ends(power).get(mage.name, 0)))


def take_back_gains(power: Power, turn: int, order: str, only: str = "") -> Iterator[str]:
    """Undoes what that order did to mages, or to `only` the one of that name, and says what that was."""
    for gain in [gain for gain in power.gains if gain.origin == order and only in ("", gain.mage)]:
        position = power.gains.index(gain)
        del power.gains[position]
        mage = power.mages.get(name_key(gain.mage))
        if mage and gain.recruited:
            yield _dismiss(power, turn, mage)
        elif mage:
            yield _untrain(power, mage, gain, position)


def _dismiss(power: Power, turn: int, mage: Mage) -> str:
    lost = lose_mages(power, turn, [mage], "dead")
    power.drop_mage(mage)
    power.gains = [gain for gain in power.gains if gain.mage != mage.name or gain.recruited]
    return f"{mage.name} removed, with {names(lost)}" if lost else f"{mage.name} removed"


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
