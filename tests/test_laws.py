"""What holds for any orders. Each example is a seed, from which the simulator's players write a month."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from loe.campaign import Campaign
from loe.engine.model.situation import Answer, Ruling
from loe.engine.model.submission import Submission
from loe.engine.model.world import GameConfig
from loe.engine.phases.month import run_month
from loe.engine.phases.plan import plan
from loe.engine.preview import preview_month
from loe.rules.amounts import parse_amounts
from loe.rules.rows import Row
from scripts.simulator.chance import Chance
from scripts.simulator.files import as_csv, as_workbook
from scripts.simulator.game import Game
from scripts.simulator.moderator import ruling
from scripts.simulator.orders import month_of_orders
from scripts.simulator.powers import house_rules, power_sheets
from scripts.simulator.twins import answer_mildly
from scripts.simulator.umpire import verdicts

pytestmark = pytest.mark.slow

seeds = st.integers(0, 2**32)
in_memory, on_disk = settings(max_examples=20), settings(max_examples=4)
NAMES = ("Vael", "Korr", "Isk")


@pytest.fixture(scope="module")
def under_way(tmp_path_factory):
    """Picks a world at the start of a month, with castings, builds and standing orders, and its house rules."""
    worlds = []
    for seed in (1, 2):
        game = Game(tmp_path_factory.mktemp("laws"), seed, most_orders=25)
        for _ in range(2):
            game.play_month()
            if not game.world.settled:
                worlds.append((game.world, game.session.umpire.rules))
    return lambda random: random.choice(worlds)


def ordered_month(under_way, seed):
    """A world with every power's orders in and about half of the questions answered, and its config."""
    random = Chance(seed)
    world, rules = under_way(random)
    world = world.copy()
    for id, orders in month_of_orders(random, world, 25).items():
        rows = tuple(Row(cells, number) for number, cells in enumerate(orders, 2))
        world.inbox.submissions[id] = Submission.of(rows)
    for question in run_month(world.copy(), GameConfig(rules)).questions:
        if random.random() < 0.5:
            cells = ruling(random, question, Counter(), may_defer=True)
            price = parse_amounts(cells["Price"]) if cells["Price"] else {}
            world.inbox.rulings[question.id] = Ruling(Answer(cells["Answer"]), cells["Reason"], price)
    return world, GameConfig(rules, seed=str(seed))


@in_memory
@given(seeds)
def test_postings_sum_to_zero_and_so_do_gifts_and_trades(under_way, seed):
    world, config = ordered_month(under_way, seed)
    run_month(world, config)
    entries = [entry for power in world.powers.values() for entry in power.unposted]
    assert entries
    sums = Counter()
    for number, entry in enumerate(entries):
        for posting in entry.postings:
            sums[number, posting.resource] += posting.amount
            if posting.account in ("gifts", "trades"):
                sums[posting.account, posting.resource] += posting.amount
    assert not any(sums.values())


@in_memory
@given(seeds)
def test_an_order_that_is_not_accepted_changes_nothing(under_way, seed):
    """The one exception is a bargain that costs the mage her life."""
    world, config = ordered_month(under_way, seed)
    situation = world.situation(config.rules)
    power = max(world.playing, key=lambda power: len(world.submission(power).rows(power)))
    plan(whole := power.copy(), world.submission(power), situation)
    before = None
    for result in whole.log.results:
        plan(power, world.submission(power), situation, through=result.id)
        after = replace(power.copy(), log=replace(power.copy().log, results=[]))
        if before and not result.accepted and all(q.answer is not Answer.MAGE_LOST for q in result.questions):
            assert (result.cost, after) == ({}, before)
        before = after
    plan(power, world.submission(power), situation)
    assert power.log.results == whole.log.results


@in_memory
@given(seeds)
def test_a_check_gives_the_statuses_and_costs_that_the_turn_gives(under_way, seed):
    world, config = ordered_month(under_way, seed)
    situation = world.situation(config.rules)
    checks = {
        power.id: preview_month(power, world.submission(power), situation, world.places) for power in world.playing
    }
    for id, report in run_month(world, config).reports.items():
        assert verdicts(checks[id].report) == verdicts(report)


@in_memory
@given(seeds)
def test_a_check_gives_the_balances_too_if_no_other_power_acts(under_way, seed):
    world, config = ordered_month(under_way, seed)
    power, *others = world.playing
    for other in others:
        world.inbox.submissions[other.id], other.deferred = Submission.of(()), []
    check = preview_month(power, world.submission(power), world.situation(config.rules), world.places)
    assert check.report.balances == run_month(world, config).reports[power.id].balances


def campaign_of(folder, rules, sheets, names):
    Campaign.create(folder, rules=rules, seed="laws")
    campaign = Campaign(folder, publish=False)
    for name in names:
        campaign.import_powers([as_workbook(name, sheets[name], name)])
    return campaign


def hand_in(campaign, orders, names):
    """Submits in the order of `names`, and answers each open question."""
    for name in names:
        campaign.submit([as_csv(name, orders[name])], power=name, again=True)
    answer_mildly(campaign)


def orders_by_name(random, campaign):
    world = campaign.status().value
    return {world.powers[id].name: orders for id, orders in month_of_orders(random, world, 25).items()}


@on_disk
@given(seeds, st.permutations(NAMES), st.permutations(NAMES))
def test_the_order_of_powers_does_not_matter(tmp_path_factory, seed, imported, submitted):
    """Each power has its own dice, which follow from when it joined, so these mages have no modules."""
    random = Chance(seed)
    rules, sheets = house_rules(random), {name: power_sheets(random) for name in NAMES}
    for mage in (mage for each in sheets.values() for mage in each["Mages"]):
        del mage["Module"], mage["Module settings"]
    one, other = (campaign_of(tmp_path_factory.mktemp("laws"), rules, sheets, n) for n in (NAMES[::-1], imported))
    for _ in range(3):
        orders = orders_by_name(random, one)
        hand_in(one, orders, NAMES[::-1])
        hand_in(other, orders, submitted)
        first, second = (
            {report.name: (verdicts(report), report.balances) for report in campaign.turn().value.reports.values()}
            for campaign in (one, other)
        )
        assert first == second


@on_disk
@given(seeds)
def test_undo_and_a_second_run_give_the_same_state_and_dice(tmp_path_factory, seed):
    random = Chance(seed)
    sheets = {name: power_sheets(random) for name in NAMES}
    weaver = {
        "Name": "Weaver",
        "Rank": "Adept",
        "Magic": "Mental 3, Move 3",
        "Module": "residue",
        "Module settings": "er=2",
    }
    sheets["Vael"]["Mages"].append(weaver)
    campaign = campaign_of(tmp_path_factory.mktemp("laws"), ["bridges.residue.nights_per_week=0"], sheets, NAMES)

    def mages():
        return {power.name: power.mages for power in campaign.status().value.playing}

    starts, months = [], []
    for _ in range(2):
        orders = orders_by_name(random, campaign)
        orders["Vael"].insert(0, {"Action": "cast", "Mage": "Weaver", "Magic": "Mental 3"})
        hand_in(campaign, orders, NAMES)
        starts.append(mages())
        months.append(campaign.turn().value)
    end = campaign.status().value
    memories = [each["Vael"]["weaver"].memory for each in (*starts, mages())]
    assert memories[0] != memories[1] != memories[2]
    assert any(release.rolls for release in months[0].reports[1].releases)

    for start in reversed(starts):
        campaign.undo()
        assert mages() == start
    for month in months:
        for id, report in campaign.turn().value.reports.items():
            assert (report.results, report.releases) == (month.reports[id].results, month.reports[id].releases)
    assert campaign.status().value.powers == end.powers
