import math
from collections import Counter
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from loe.cli.terminal import pick
from loe.engine.acts import Settle
from loe.engine.orders import schedule
from loe.engine.orders.actions import cast
from loe.engine.orders.context import OrderContext
from loe.engine.phases import opening
from loe.modules.attached import Attachment
from loe.modules.dice import SecretDice
from scripts.simulator.chance import Chance
from scripts.simulator.laws import LAWS
from scripts.simulator.laws.law import Broken
from scripts.simulator.run import simulate
from scripts.simulator.tally import report, unexercised

pytestmark = pytest.mark.slow


def test_a_short_campaign_exercises_the_whole_game(tmp_path):
    tally = simulate(tmp_path / "1", seed=1, months=14, rows=24)
    for seed in range(2, 16):  # A campaign's house rules can rule a question out.
        if unexercised(tally):
            tally += simulate(tmp_path / str(seed), seed, months=4, rows=24)
    assert unexercised(tally) == []
    for command in (
        "undo",
        "void",
        "void event",
        "void event at once",
        "settle",
        "import --update",
        "catalogue",
        "pass",
        "place",
        "check",
        "turn refused",
    ):
        assert tally["command", command], command
    for kind in ("csv", "xlsx", "txt"):
        assert tally["sent as", kind], kind
    assert tally["total", "sides of trades made"]
    assert f"orders {tally['total', 'orders']:,}" in "\n".join(report(tally))


def try_laws(names, folder, months):
    """On every month of one small campaign, which is the same whichever laws are tried."""
    laws = [LAWS[name]() for name in names]
    tally = simulate(folder, seed=1, months=months, rows=16, laws=laws, sample=math.inf)
    for law in laws:
        law.conclude()
    return tally


@pytest.fixture(scope="module")
def lawful(tmp_path_factory):
    return try_laws(LAWS, tmp_path_factory.mktemp("lawful"), months=3)


@pytest.mark.parametrize("name", LAWS)
def test_a_short_campaign_keeps_the_law(lawful, name):
    assert any(heading == name and what != "months left out" for heading, what in lawful), "the law compared nothing"


def know_orders_only_by_their_words(monkeypatch):
    monkeypatch.setattr("loe.engine.orders.arrivals.pair_off", lambda new, old: {})


def keep_the_upkeep_and_income_since(monkeypatch):
    monkeypatch.setattr("loe.campaign.services.voids._differences", lambda *_: ())


def jam_what_is_settled(monkeypatch):
    apply = Settle.apply

    def settle(act, world, config):
        earlier = {power.id: list(power.log.releases) for power in world.playing}
        apply(act, world, config)
        for power in world.playing:
            releases = power.log.releases
            releases[:] = [each if each in earlier[power.id] else replace(each, jammed=True) for each in releases]

    monkeypatch.setattr(Settle, "apply", settle)


def open_the_month_only_for_those_who_cast(monkeypatch):
    monkeypatch.setattr("loe.engine.phases.month.begin_month", lambda *arguments: [])


def roll_an_outcome_with_no_odds(monkeypatch):
    resolve = Attachment.resolve
    monkeypatch.setattr(Attachment, "resolve", lambda *arguments: replace(resolve(*arguments), outcome="calamity"))


def overstate_costs_in_json(monkeypatch):
    def overstated(source, *names, **renamed):
        picked = pick(source, *names, **renamed)
        return picked | ({"cost": {name: n + 1000 for name, n in source.cost.items()}} if "cost" in picked else {})

    monkeypatch.setattr("loe.cli.results.pick", overstated)


def write_a_wrong_seal(monkeypatch):
    monkeypatch.setattr("loe.workbooks.write.report_sheets.commitment", lambda secret: "0" * 64)


def count_a_sheets_name_in_characters(monkeypatch):
    for module in ("player_sheets", "write.player_sheets"):
        monkeypatch.setattr(f"loe.workbooks.{module}.cut_title", lambda title, length=31: title[:length].strip("' "))


@pytest.mark.parametrize(
    ("name", "plant", "finding"),
    [
        ("resending", know_orders_only_by_their_words, "sending again"),
        ("voiding", keep_the_upkeep_and_income_since, "not its twin"),
        ("phases", jam_what_is_settled, "settling changed"),
        ("phases", open_the_month_only_for_those_who_cast, "settling changed"),
        ("odds", roll_an_outcome_with_no_odds, "gave no chance"),
        ("stories", overstate_costs_in_json, "does not say '100"),
        ("reading", write_a_wrong_seal, "loe verify finds fault"),
        ("odd-files", count_a_sheets_name_in_characters, "lacks some of its player's sheets"),
    ],
)
def test_each_law_catches_a_planted_fault(tmp_path, monkeypatch, name, plant, finding):
    plant(monkeypatch)
    with pytest.raises(Broken, match=finding):
        try_laws([name], tmp_path, months=6)


def never_asking(skipped):
    ask = OrderContext.ask
    return lambda context, topic, facts: None if topic == skipped else ask(context, topic, facts)


@pytest.mark.parametrize(
    ("target", "fault", "finding"),
    [
        ("phases.closing._passes_for_another_thing", lambda *_: False, "he asked for"),
        ("model.power.Power.is_charged_in", lambda power, name: name.lower() in power.resources, "would have been"),
        ("orders.context.OrderContext.ask", never_asking("price"), "less than the formula"),
        ("orders.context.OrderContext.ask", never_asking("recruit"), "more magic than her circle"),
        ("orders.context.OrderContext.ask", never_asking("design"), "design is another power's"),
        ("orders.stored_castings.check_reach", lambda *_: [], "within a mage who is elsewhere"),
        ("orders.actions.move.slow_unaided_work", lambda *_: [], "prepared faster"),
    ],
)
def test_the_grasping_player_finds_each_planted_loophole(monkeypatch, target, fault, finding):
    monkeypatch.setattr(f"loe.engine.{target}", fault)
    with pytest.raises(Broken, match=finding):
        for seed in range(12):
            LAWS["grasping"]().check(SimpleNamespace(chance=Chance(seed), tally=Counter()))


def test_loaded_dice_do_not_match_the_odds(tmp_path, monkeypatch):
    monkeypatch.setattr(SecretDice, "_face", lambda dice, sides, purpose: sides)
    law = LAWS["odds"]()
    with pytest.raises(Broken, match="do not match the odds"):
        for seed in range(1, 13):
            simulate(tmp_path / str(seed), seed, months=3, rows=150, laws=[law])
            law.conclude()


def charge_upkeep_twice(monkeypatch):
    post = opening._post_budget
    monkeypatch.setattr(opening, "_post_budget", lambda *given, **named: [post(*given, **named) for _ in range(2)])


def forget_the_calendar(monkeypatch):
    monkeypatch.setattr(schedule, "replace", lambda thing, busy_until=0, **changes: replace(thing, **changes))


def forget_the_area(monkeypatch):
    quote = cast.quote_spell
    monkeypatch.setattr(cast, "quote_spell", lambda magic, aoe, *rest, **options: quote(magic, 0, *rest, **options))


def forget_the_income_of_assets(monkeypatch):
    monkeypatch.setattr(opening, "post_assets", lambda *arguments: None)


def forget_the_cost_factors(monkeypatch):
    monkeypatch.setattr("loe.rules.catalogue.Benefits.with_factors", lambda benefits, quote, kind: quote)


def deliver_no_asset(monkeypatch):
    monkeypatch.setattr("loe.engine.model.assets.add_assets", lambda *arguments: None)


@pytest.mark.parametrize(
    ("plant", "complaint"),
    [
        (charge_upkeep_twice, "income and upkeep"),
        (forget_the_calendar, "counts as free"),
        (forget_the_area, "the rules give"),
        (forget_the_income_of_assets, "income and upkeep"),
        (forget_the_cost_factors, "the rules give"),
        (deliver_no_asset, "should hold|income and upkeep"),
    ],
)
def test_a_fault_in_the_books_or_the_rules_is_caught_with_its_seed_and_step(tmp_path, monkeypatch, plant, complaint):
    plant(monkeypatch)
    with pytest.raises(AssertionError, match=complaint) as failure:
        simulate(tmp_path, seed=2, months=4, rows=40)
    where, again = failure.value.__notes__
    assert where.startswith("seed 2, step ")
    assert "--seed 2 --months" in again
