"""What came of a fight: losses by place, captures, a private word, and taking any of it back."""

from fractions import Fraction

import pytest

from loe.campaign import Campaign
from loe.engine.events import EVENTS
from loe.modules.attached import outcomes
from scripts.simulator.rulebook.armies import without_notices
from tests.support.messages import mentions, suggesting
from tests.support.play import codes
from tests.support.table import Table, read, words

VAEL = {
    "Budget": [{"Resource": "Ether", "Balance": 200}, {"Resource": "PP", "Balance": 20}],
    "Mages": """
        | Name     | Rank   | Magic                      | Count | Place | Module  | Status  |
        | Ysolde   | Oracle | Destruction 5 + Movement 5 |       | Home  |         |         |
        | Acolytes | Adept  | Destruction 2              | 40    | Ford  |         |         |
        | Bram     | Adept  | Destruction 2              |       | Home  | residue | captive |
    """,
    "Units": """
        | Name  | Kind          | Base cost | Advancement | Batches | Place |
        | Guard | technological | 1         | 2           | 6       | Home  |
        | Guard | technological | 1         | 2           | 4       | Ford  |
        | Imps  | summoned      | 1         | 2           |         |       |
    """,
    "Castings": """
    | Name    | Kind        | State     | Magic         | Mage   | Vessel | Unit  | Batch | Place | Ready | Options |
    | Sunfall | spell       | stored    | Destruction 4 | Ysolde | Orb    |       |       |       |       | |
    | Haste   | enchantment | active    | Movement 2    | Ysolde |        | Guard | #10   |       |       |          |
    | Swarm   | summoning   | active    | Movement 2    | Ysolde |        | Imps  |       | Ford  |       | year     |
    | Ruin    | spell       | preparing | Destruction 5 | Ysolde |        |       |       |       | Y1 M9 | doomsday |
    """,
}
KARTH = "Karth of the Hills"
EVERY_KIND = [
    ("kill", "Ysolde"),
    ("kill", "30 Acolytes at Ford"),
    ("capture", "Ysolde"),
    ("free", "Bram"),
    ("promote", "Acolytes", "Master"),
    ("move", "Guard", "#5-10 to Keep"),
    ("move", "Guard", "Keep"),
    ("move", "Acolytes", "5 to Keep"),
    ("move", "Swarm", "Keep"),
    ("lose", "Guard", "all at Ford"),
    ("lose", "Swarm", "1/4 batch"),
    ("gain", "Guard", "2 batches at Keep"),
    ("transfer", "Guard", "#9-10", "--to", "Karth"),
    ("transfer", "Orb", "--to", "Karth"),
    ("grant", "Gale", "Movement 3 class II in Horn"),
    ("destroy", "Orb"),
    ("end", "Haste"),
    ("cleanse", "Bram", "1"),
    ("add", "5 Ether"),
    ("remove", "500 Ether"),
    ("tell", "The ford is unguarded."),
    ("rename", "New Vael"),
    ("retire",),
]


@pytest.fixture(scope="module")
def mustered(tmp_path_factory):
    game = Table(tmp_path_factory.mktemp("mustered") / "war")
    game.join("Vael", **VAEL)
    game.join(KARTH, Budget=[{"Resource": "Ether", "Balance": 5}])
    return game


@pytest.fixture
def war(mustered, tmp_path):
    return mustered.copied_into(tmp_path)


def world(game):
    return Campaign(game.folder).status().value


def state(game):
    """All but what the powers have been told."""
    return without_notices(world(game))[:2]


def guard(game, of="Vael"):
    """How many batches are at each place. None may be on the road."""
    unit = world(game).power(of).units["guard"]
    assert not any(batch.journey for batch in unit.batches.values())
    return {place: sum(shares.values()) for place, shares in unit.garrisons().items()}


def enter(game, *event):
    [entered] = game.event("Vael", *event)["events"]
    return entered["id"]


def take_back(game, id, exits=0):
    return game.run("void", "--event", id, "--reason", "A slip", exits=exits)


def test_a_count_at_a_place_takes_the_least_enchanted_there(war):
    war.event("Vael", "lose", "Guard", "3 batches at Ford")
    assert list(world(war).power("Vael").units["guard"].batches) == [1, 2, 3, 4, 5, 6, 10]


@pytest.mark.parametrize(
    ("event", "said"),
    [
        (("lose", "Guard", "5 batches at Ford"), "6 at Home and 4 at Ford"),
        (("lose", "Guard", "1 batch at Frod"), suggesting("Ford")),
        (("lose", "Guard", "#1 at Ford"), "batch 1 of Guard is at Home; Ford has #7-10"),
        (("kill", "3 Acolytes at Home"), "40 at Ford"),
        (("lose", "Swarm", "2 batches"), "1 at Ford"),
        (("move", "Guard", "1/2 batch to Keep"), "never split"),
        (("gain", "Guard", "#3"), "has used the numbers"),
        (("transfer", "Guard"), "needs its To"),
        (("transfer", "Guard", "--to", "Vael"), "has it already"),
    ],
)
def test_an_event_that_names_what_is_not_there_changes_nothing_and_says_what_is(war, event, said):
    entries = war.entries()
    [problem] = war.event("Vael", *event, exits=1)["problems"]
    assert said in problem["message"]
    assert war.entries() == entries


def test_part_of_a_unit_moves_and_a_slip_in_its_destination_is_pointed_out(war):
    assert codes(war.event("Vael", "move", "Guard", "2 batches from Home to Keep")["warnings"]) == []
    [warning] = war.event("Vael", "move", "Guard", "#1 to Keeep")["warnings"]
    assert warning["code"] == "unknown-place"
    assert suggesting("Keep") in warning["message"]
    assert guard(war) == {"Keeep": 1, "Home": 3, "Keep": 2, "Ford": 4}


def test_part_of_a_summoning_is_lost(war):
    war.event("Vael", "lose", "Imps", "1/4 batch at Ford")
    assert next(world(war).power("Vael").named("Swarm", "active")).share == Fraction(3, 4)


def test_captured_batches_stay_where_they_are_and_bring_their_design(war):
    answer = war.event("Vael", "transfer", "Guard", "#6-7, #10", "--to", "Karth")
    assert codes(answer["warnings"]) == []
    assert (guard(war), guard(war, KARTH)) == ({"Home": 5, "Ford": 2}, {"Home": 1, "Ford": 2})
    assert world(war).power(KARTH).units["guard"].design == world(war).power("Vael").units["guard"].design
    assert "Haste" not in war.castings()


def test_a_captured_vessel_keeps_its_name_and_its_castings(war):
    war.event("Vael", "transfer", "Orb", "--to", KARTH)
    assert "Sunfall" not in war.castings()
    assert [(each.name, each.vessel, each.mage) for each in world(war).power(KARTH).castings.values()] == [
        ("Sunfall", "Orb", "")
    ]


def test_granted_castings_can_be_used(war):
    war.event("Vael", "grant", "Gale", "Movement 3 class II in Ysolde")
    war.event("Vael", "grant", "Wings", "Movement 2 for Guard")
    orders = war.turn(Vael=[{"Action": "use", "Mage": "Ysolde", "Name": name} for name in ("Gale", "Wings")])["orders"]
    assert [(order["status"], order["cost"]) for order in orders] == [("done", {})] * 2


def test_the_events_that_are_taken_back_here_are_all_but_those_that_need_dice_or_a_retired_power():
    assert set(EVENTS) - {event[0] for event in EVERY_KIND} == {"overrule", "return"}


@pytest.mark.parametrize("event", EVERY_KIND, ids=" ".join)
def test_an_event_taken_back_leaves_the_state_as_it_was(war, event):
    before = state(war)
    id = enter(war, *event)
    take_back(war, id)
    assert state(war) == before
    assert codes(take_back(war, id, exits=1)["problems"]) == ["already-void"]
    assert war.run("audit", "--replay")["problems"] == []


def test_a_mage_killed_after_orders_gets_back_her_doomsday_spell_months_later(war):
    busy_until = world(war).power("Vael").mages["ysolde"].busy_until
    id = enter(war, "kill", "Ysolde", "--after-orders")
    war.turn()
    war.turn(Vael=[{"Action": "cast", "Mage": "Acolytes", "Magic": "Destruction 1"}])
    assert "Ruin" not in war.castings()
    take_back(war, id)
    ysolde = world(war).power("Vael").mages["ysolde"]
    assert (ysolde.status, ysolde.busy_until) == ("active", busy_until)
    assert "Ruin" in war.castings()
    assert war.run("audit", "--replay")["problems"] == []


def test_lost_batches_come_back_under_their_own_numbers_beside_those_gained_since(war):
    id = enter(war, "lose", "Guard", "#9-10")
    enter(war, "gain", "Guard", "#11-13 at Keep")
    take_back(war, id)
    vael = world(war).power("Vael")
    unit = vael.units["guard"]
    assert [unit.place_of(unit.batches[number]) for number in range(9, 14)] == ["Ford"] * 2 + ["Keep"] * 3
    assert [casting.batch for casting in vael.castings.values() if casting.name == "Haste"] == [10]
    assert war.run("audit", "--replay")["problems"] == []


@pytest.mark.parametrize("when", [(), ("--after-orders",)])
def test_those_who_come_back_pay_the_upkeep_that_they_missed_and_no_more(tmp_path, when):
    game = Table(tmp_path / "new-year")
    game.join(
        "Vael",
        Budget=[{"Resource": "Ether", "Balance": 100}],
        Mages=[{"Name": "Ysolde", "Rank": "Adept", "Magic": "Movement 1", "Upkeep": 3}],
        Units=[{"Name": "Guard", "Kind": "technological", "Base cost": 1, "Advancement": 1, "Batches": 2, "EU": 2}],
    )
    ids = [enter(game, "kill", "Ysolde", *when), enter(game, "lose", "Guard", "all", *when)]
    game.turn()
    for id in ids:
        take_back(game, id)
    assert world(game).power("Vael").balance("Ether") == 100 - 2 * 2 - 3
    assert game.run("audit", "--replay")["problems"] == []


@pytest.mark.parametrize(("months_past_its_last", "comes_back"), [(0, True), (1, False)])
def test_a_lost_enchantment_comes_back_up_to_its_last_month(war, months_past_its_last, comes_back):
    [haste] = world(war).power("Vael").named("Haste", "active")
    id = enter(war, "lose", "Guard", "#10")
    while world(war).turn < haste.last_month + months_past_its_last:
        war.turn()
    take_back(war, id)
    assert guard(war) == {"Home": 6, "Ford": 4}
    assert ("Haste" in war.castings()) == comes_back


@pytest.mark.parametrize(
    ("event", "order", "cause"),
    [
        (
            ("gain", "Guard", "1"),
            {"Action": "move", "Unit": "Guard", "Target": "#11", "Place": "Ford"},
            "batch 11 of Guard",
        ),
        (
            ("gain", "Guard", "1"),
            {"Action": "enchant", "Mage": "Ysolde", "Magic": "Movement 2", "Unit": "Guard", "Target": "#11"},
            "batch 11",
        ),
        (("grant", "Gale", "Movement 3"), {"Action": "use", "Mage": "Ysolde", "Name": "Gale"}, "Gale"),
        (("add", "100 Ether"), {"Action": "spend", "Amount": "250 Ether"}, "only 50 Ether"),
        (("free", "Bram"), {"Action": "cast", "Mage": "Bram", "Magic": "Destruction 1"}, "by Bram"),
    ],
)
def test_it_is_refused_if_later_play_depends_on_it(war, event, order, cause):
    id = enter(war, *event)
    assert war.turn(Vael=[order])["orders"][0]["status"] == "done"
    before = state(war)
    [problem] = take_back(war, id, exits=1)["problems"]
    assert problem["code"] == "relied-on"
    assert cause in problem["message"]
    assert state(war) == before


def test_a_captured_design_that_has_been_used_and_a_retirement_that_has_cost_a_month_both_stand(war):
    capture = enter(war, "transfer", "Guard", "#1", "--to", KARTH)
    retirement = enter(war, "retire")
    there_and_back = [{"Action": "move", "Unit": "Guard", "Place": place} for place in ("Keep", "Home")]
    war.turn(**{KARTH: there_and_back})
    assert mentions(take_back(war, capture, exits=1)["problems"][0]["message"], "move Guard", "Keep")
    assert mentions(take_back(war, retirement, exits=1)["problems"][0]["message"], "without Vael")


def test_only_a_retired_power_returns_and_that_can_be_taken_back(war):
    war.event("Vael", "return", exits=1)
    enter(war, "retire")
    war.event("Vael", "retire", exits=1)
    before = state(war)
    take_back(war, enter(war, "return"))
    assert state(war) == before


def test_a_preparation_that_would_have_ended_is_ready_at_the_next_opening(tmp_path):
    game = Table(tmp_path / "late", "--start", "Y1 M9")
    game.join("Vael", **VAEL)
    id = enter(game, "kill", "Ysolde")
    game.turn()
    take_back(game, id)
    assert [release["name"] for release in game.turn()["releases"]] == ["Ruin"]


@pytest.mark.workbooks
def test_an_overruling_taken_back_leaves_the_roll_as_it_fell(war):
    war.event("Vael", "free", "Bram")
    [rolled] = war.turn(Vael=[{"Action": "cast", "Mage": "Bram", "Magic": "Destruction 2", "Name": "Spark"}])[
        "releases"
    ]
    before = state(war)
    id = enter(war, "overrule", "Spark", next(each for each in outcomes("residue") if each != rolled["outcome"]))
    assert "verruled" in str(read(war.form("Vael"), "Results"))
    take_back(war, id)
    assert state(war) == before
    assert "verruled" not in str(read(war.form("Vael"), "Results"))


def test_events_that_touch_one_thing_are_taken_back_latest_first(war):
    before = state(war)
    first = enter(war, "capture", "Ysolde")
    second = enter(war, "kill", "Ysolde")
    assert codes(take_back(war, first, exits=1)["problems"]) == ["relied-on"]
    take_back(war, second)
    take_back(war, first)
    assert state(war) == before


def test_a_waiting_event_is_withdrawn_by_its_id_and_an_unknown_id_is_refused(war):
    id = enter(war, "kill", "Ysolde", "--after-orders")
    take_back(war, id)
    assert world(war).inbox.events == {}
    assert codes(take_back(war, id, exits=1)["problems"]) == ["unknown-event"]


@pytest.mark.workbooks
def test_a_private_word_reaches_one_power_unless_it_is_taken_back(war):
    war.run("tell", "Karth", "=Ten batches stand at the ford.")
    [slip] = war.run("tell", "Karth", "Meant for Vael.")["events"]
    take_back(war, slip["id"])
    war.turn()
    told = words(war.form("Karth-of-the-Hills"))
    assert mentions(told, "moderator", "=Ten batches stand at the ford.")
    assert "Meant for Vael" not in told
    assert "Ten batches" not in words(war.form("Vael")) + war.say("news")


def test_the_moderators_workbook_lists_ids_takes_events_back_and_tells_beside_an_order(war):
    id = enter(war, "kill", "Ysolde")
    kept = enter(war, "lose", "Guard", "#1")
    war.submit(Vael=[{"Action": "spend", "Amount": "1 Ether"}])
    book = war.briefing()
    assert [(row["Id"], row["When"]) for row in read(book, "Events")] == [(id, "happened"), (kept, "happened")]

    edited = war.fill(book, ("Events", kept, {"Detail": "#2"}))
    problem = war.run("apply", edited, exits=1)["problems"][0]
    assert (problem["code"], problem["column"]) == ("unreadable", "When")
    assert mentions(problem["message"], kept)

    capture = {"Power": "Vael", "Event": "transfer", "Subject": "Orb", "To": KARTH, "Reason": "Looted"}
    edits = ("Events", id, {"Take back": "Wrong mage"}), ("Dry run", "spend 1 Ether", {"Tell": "It buys nothing."})
    filled = war.fill(book, *edits, Events=[capture])
    assert len(war.run("apply", filled)["events"]) == 2
    assert war.run("apply", filled)["done"] == []
    vael = world(war).power("Vael")
    assert vael.mages["ysolde"].status == "active"
    assert guard(war) == {"Home": 5, "Ford": 4}
    assert war.castings(KARTH) == ["Sunfall"]
    assert vael.log.notices[-1].text == "From the moderator, on spend 1 Ether: It buys nothing."


def test_a_loss_that_cannot_be_entered_as_typed_says_what_was_meant(war):
    war.run("orders", "Vael", "--add", "move Guard from Home to Keep")
    [early] = war.event("Vael", "lose", "Guard", "1 batch at Keep", exits=1)["problems"]
    assert "Order 1 marches there" in early["message"]
    [assets] = war.event("Vael", "transfer", "all at Ford", "--to", "Karth", exits=1)["problems"]
    assert "assets" in assets["message"]
