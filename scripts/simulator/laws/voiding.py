"""Once an order or an event is taken back, with all that relied on it, every power holds just what it does in a twin in
which none of them happened."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

from loe.campaign import Campaign, Refused
from loe.engine.model.event_records import EventRecord
from loe.engine.model.power import Power
from loe.engine.model.records import Result
from loe.engine.model.world import World
from loe.rules.calendar import show_turn
from loe.rules.numbers import format_number
from loe.rules.ranks import CLASSES
from scripts.simulator.laws.law import Broken, Case, Law
from scripts.simulator.side_game import Given, Story, debts, found_side_game, play_at_random, play_idly, play_without
from scripts.simulator.twins import copy_of

_TRIALS = 2


class Voiding(Law):
    """Tried on a side game, as a twin has to play several months.

    One thing has relied on another if the void says so, or if it does something else in the twin. The corrections are
    made latest first, and again in a random order with a month run in their midst.
    """

    name = "voiding"
    share = 0.04

    def check(self, case: Case) -> None:
        with TemporaryDirectory(prefix="loe-side-game-") as folder:
            start = found_side_game(Path(folder), case.chance)
            with copy_of(start) as game:
                story = play_at_random(game, case.chance)
                for _ in range(_TRIALS if story else 0):
                    self._try(case, start, game, story)

    def _try(self, case: Case, start: Campaign, game: Campaign, story: Story) -> None:
        left_out = _first_choice(case, story)
        while True:
            with copy_of(game) as corrected:
                _correct(corrected, story, left_out)
            with copy_of(start) as twin:
                again = play_without(twin, story, left_out)
                changed = [given for given, played in again.items() if played.effect != story[given].effect]
                if not changed:
                    expected = twin.status().value
                    play_idly(twin)
                    expected_later = twin.status().value
                    break
            left_out += changed

        self._compare(case, game, story, sorted(left_out, reverse=True), expected)
        self._compare(
            case, game, story, case.chance.shuffled(left_out), expected_later, case.chance.randint(0, len(left_out))
        )

    def _compare(
        self, case: Case, game: Campaign, story: Story, sequence: list[Given], twin: World, pause: int | None = None
    ) -> None:
        """With a `pause`, a month is run after that many of the corrections, and its releases are not compared."""
        with copy_of(game) as corrected:
            waiting = sequence
            if pause is not None:
                waiting = _correct(corrected, story, sequence[:pause], with_dependents=False) + sequence[pause:]
                play_idly(corrected)
            refused = _correct(corrected, story, waiting, with_dependents=False)
            world = corrected.status().value
        if refused or (pause is not None and debts(world) != debts(twin)):
            case.tally[self.name, "trials left out"] += 1
            return
        if differences := list(_differences(world, twin, with_castings=pause is None)):
            told = [f"take back {given}: {story[given].cells}" for given in sequence]
            if pause is not None:
                told.insert(pause, "run a month")
            raise Broken("a power's holdings after its corrections are not its twin's", *told, *differences)
        case.tally[self.name, "trials compared"] += 1
        case.tally.update(
            (self.name, story[each].cells.get("Action") or f"event {story[each].cells['Event']}") for each in sequence
        )


def _first_choice(case: Case, story: Story) -> list[Given]:
    """Any one order, any one event, and an order whose casting, batches or purchase a later order used."""
    results = {given: played.outcome for given, played in story.items() if isinstance(played.outcome, Result)}
    origins = {casting.origin for result in results.values() for casting in result.took}
    origins |= {batch.origin for result in results.values() for batch in result.took_batches.values()}
    origins |= {origin for result in results.values() for origin in result.relied_on}
    relied_on = [given for given, result in results.items() if result.id in origins or result.took]
    events = [given for given in story if given not in results]
    return list(dict.fromkeys(case.chance.choice(some) for some in (relied_on, list(results), events) if some))


def _correct(campaign: Campaign, story: Story, sequence: list[Given], *, with_dependents: bool = True) -> list[Given]:
    """Takes those back in turn, and gives the events that loe refuses to, even after all the others.

    `with_dependents`, whatever loe says has relied on an order is added to the sequence.
    """
    refused = []
    for given in sequence:
        outcome = story[given].outcome
        try:
            if isinstance(outcome, EventRecord):
                campaign.void_event(outcome.id, "a slip")
                continue
            named = campaign.void(given.power, show_turn(given.turn), given.row, "a slip").value.dependents
        except Refused as refusal:
            if refusal.problems[0].code not in ("already-void", "relied-on"):
                raise
            if refusal.problems[0].code == "relied-on":
                refused.append(given)
            continue
        assert isinstance(outcome, Result)
        for other, played in story.items() if with_dependents else ():
            label = played.outcome.label if isinstance(played.outcome, Result) else "event"
            is_named = any(each.startswith(f"{other.power}, {show_turn(other.turn)} {label}:") for each in named)
            if (is_named or (played.outcome and played.outcome.id == outcome.partner)) and other not in sequence:
                sequence.append(other)
    return _correct(campaign, story, refused) if 0 < len(refused) < len(sequence) else refused


def _differences(world: World, twins: World, *, with_castings: bool) -> Iterator[str]:
    """A power may have fewer castings than its twin, since work that was broken off takes longer or stays lost."""
    for power in world.playing:
        twin = twins.powers[power.id]
        for count, may_be_fewer in [(_holdings, False), (_castings, True)] if with_castings else [(_holdings, False)]:
            held, expected = count(power), count(twin)
            for thing in sorted(held.keys() | expected.keys()):
                if held[thing] > expected[thing] or (held[thing] < expected[thing] and not may_be_fewer):
                    figures = f"{format_number(held[thing])} of {thing}, and its twin {format_number(expected[thing])}"
                    yield f"{power.name} holds {figures}"


def _holdings(power: Power) -> defaultdict[str, Fraction]:
    held = defaultdict(Fraction, {name: Fraction(balance) for name, balance in power.balances.items()})
    held["allowance"] = Fraction(power.allowance)
    for unit in power.units.values():
        held[f"batches of {unit.name}"] = unit.owned
    for build in power.builds:
        held[f"batches of {build.unit} being built"] += build.batches
        held["PP owed"] += Fraction(build.owed)
    for asset in power.assets:
        held[f"{asset.name} at '{asset.place}'"] += asset.count
    for purchase in power.purchases:
        held[f"{purchase.asset.name} being bought"] += purchase.asset.count
    for mage in power.mages.values():
        held[f"{mage.status} mages"] += 1
        held["ranks"] += mage.rank
        held["levels"] += sum(mage.magic.values())
    return held


def _castings(power: Power) -> defaultdict[str, Fraction]:
    """A spell counts at its class and at each lower one. Work that is under way counts for nothing yet.

    A given casting keeps the giver's name that told it from a namesake, even once that has gone.
    """
    held = defaultdict[str, Fraction](Fraction)
    for casting in power.castings.values():
        for area in CLASSES[: casting.aoe + 1] if casting.state != "preparing" else ():
            held[f"{casting.name.partition(' (')[0]}, {casting.state}, at class {area}"] += 1
    return held
