"""Once an order and all that relied on it are voided, in any order, the power holds no more than a twin that gave only
the other accepted orders."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

from loe.campaign import Campaign, Refused
from loe.engine.model.power import Power
from loe.engine.model.world import World
from loe.rules.area import CLASSES
from loe.rules.calendar import show_turn
from loe.rules.numbers import format_number
from scripts.simulator.laws.law import Broken, Case, Law
from scripts.simulator.side_game import Given, Played, found_side_game, play_at_random, play_without
from scripts.simulator.twins import copy_of

_TRIALS = 2


class Voiding(Law):
    """Tried on a side game, as a twin has to play several months.

    An order has relied on another if the void says so, or if it does something else in the twin.
    """

    name = "voiding"
    share = 0.04

    def check(self, case: Case) -> None:
        with TemporaryDirectory(prefix="loe-side-game-") as folder:
            start = found_side_game(Path(folder), case.chance)
            with copy_of(start) as game:
                orders = play_at_random(game, case.chance)
                for _ in range(_TRIALS if orders else 0):
                    self._try(case, start, game, orders)

    def _try(self, case: Case, start: Campaign, game: Campaign, orders: dict[Given, Played]) -> None:
        left_out = _first_choice(case, orders)
        while True:
            with copy_of(game) as corrected:
                left_out = _void(corrected, orders, left_out)
            with copy_of(start) as twin:
                replayed = play_without(twin, orders, left_out)
                allowed = twin.status().value
            changed = [given for given, played in replayed.items() if played.effect != orders[given].effect]
            if not changed:
                break
            left_out += changed

        for sequence in (sorted(left_out), case.chance.shuffled(left_out)):
            with copy_of(game) as corrected:
                voided = _void(corrected, orders, sequence)
                excess = list(_excess(corrected.status().value, allowed))
            if excess:
                story = [f"void {given}: {orders[given].result.summary}" for given in voided]
                raise Broken("a power holds more after its voids than its twin", *story, *excess)
        case.tally.update((self.name, orders[given].result.action) for given in left_out)


def _first_choice(case: Case, orders: dict[Given, Played]) -> list[Given]:
    """Any one order, and one whose casting, batches or purchase a later order used."""
    results = [played.result for played in orders.values()]
    origins = {casting.origin for result in results for casting in result.took}
    origins |= {batch.origin for result in results for batch in result.took_batches.values()}
    origins |= {origin for result in results for origin in result.relied_on}
    relied_on = [given for given, played in orders.items() if played.result.id in origins or played.result.took]
    return list(dict.fromkeys(case.chance.choice(some) for some in (relied_on, list(orders)) if some))


def _void(campaign: Campaign, orders: dict[Given, Played], first: list[Given]) -> list[Given]:
    """Voids those in turn, and then whatever loe says has relied on them. Gives all that are void."""
    sequence = list(first)
    for given in sequence:
        try:
            named = campaign.void(given.power, show_turn(given.turn), given.row, "a slip").value.dependents
        except Refused as refusal:
            if refusal.problems[0].code != "already-void":
                raise
            continue
        partner = orders[given].result.partner
        for other, played in orders.items():
            is_named = any(dependent.startswith(f"{other}:") for dependent in named)
            if (is_named or played.result.id == partner) and other not in sequence:
                sequence.append(other)
    return sequence


def _excess(world: World, twins: World) -> Iterable[str]:
    for power in world.playing:
        allowed = _holdings(twins.powers[power.id])
        held = _holdings(power)
        for thing in sorted(held.keys() | allowed.keys()):
            if held[thing] > allowed[thing]:
                yield (
                    f"{power.name} holds {format_number(held[thing])} of {thing}, "
                    f"and its twin {format_number(allowed[thing])}"
                )


def _holdings(power: Power) -> defaultdict[str, Fraction]:
    """A spell counts at its class and at each lower one. What a build still owes is held against the PP."""
    held = defaultdict(Fraction, {name: Fraction(balance) for name, balance in power.balances.items()})
    held["allowance"] = Fraction(power.allowance)
    for unit in power.units.values():
        held[f"batches of {unit.name}"] = unit.owned
    for build in power.builds:
        held[f"batches of {build.unit}"] += build.batches
        held["PP"] -= Fraction(build.owed)
    for asset in (*power.assets, *(purchase.asset for purchase in power.purchases)):
        held[asset.name] += asset.count
    for mage in power.mages.values():
        held["mages"] += 1
        held["ranks"] += mage.rank
        held["levels"] += sum(mage.magic.values())
    for casting in power.castings.values():
        for area in CLASSES[: casting.aoe + 1]:
            held[f"{casting.name}, {casting.state}, at class {area}"] += 1
    return held
