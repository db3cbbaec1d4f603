"""After a correction, every power's books are those of a twin in which the thing never happened."""

from itertools import permutations

import pytest

from loe.campaign import Campaign, Refused, Upload
from loe.rules.calendar import first_week
from scripts.forms import workbook

CATALOGUE = b"""Name,Price,Months,Yearly income,Effects
Mine,1 PP,,12 Geodes,
Tower,1 PP,1,5 Ether,
Trial,1 PP,1,,rank Master
Pupil,1 PP,,,new mage Adept
Laborium,1 PP,,,preparation speed 2
"""
SHEETS = {
    "Budget": """
        | Resource | Balance | Monthly income | Expires |
        | Ether    | 50      |                |         |
        | PP       | 50      |                |         |
        | Geodes   | 0       |                |         |
        | Wealth   | 30      |                |         |
        | Labour   |         | 10             | month   |
    """,
    "Mages": """
        | Name   | Rank  | Magic | Count | Upkeep | Place |
        | Ysolde | Adept | D5 + Move 3 |       |        | Home  |
        | Choir  | Adept | D2    | 2     | 3      | Home  |
    """,
    "Units": """
        | Name  | Kind          | Base cost | Advancement | Batches | WU | Place |
        | Guard | technological | 1         | 2           | 6       | 1  | Home  |
    """,
}
POWERS = ("Vael", "Osk", "Tarn")
RECRUIT = {"Action": "buy", "Name": "Pupil", "Mage": "Choir", "Magic": "D2"}
TRAIN = {"Action": "buy", "Name": "Trial", "Mage": "Ysolde"}


def give(to, count=2):
    return {"Action": "give", "Unit": "Guard", "Quantity": count, "Target": to}


class Game:
    """Three like powers, from Y1 M11. At New Year each pays 6 Wealth for its Guard, and 6 Ether for its Choir."""

    def __init__(self, folder):
        Campaign.create(folder, start="Y1 M11", seed="fixed")
        self.campaign = Campaign(folder, publish=False)
        self.campaign.import_catalogue(Upload("catalogue.csv", CATALOGUE))
        self.campaign.import_powers([Upload(f"{name}.xlsx", workbook(name, **SHEETS)) for name in POWERS])

    def turn(self, **orders):
        if orders:
            files = [Upload(f"{name}.xlsx", workbook(name, Orders=rows)) for name, rows in orders.items()]
            self.campaign.submit(files, again=True)
        month = self.campaign.turn(allow_missing=True).value
        assert all(result.accepted for report in month.reports.values() for result in report.results)

    def into_new_year(self):
        while self.campaign.status().value.turn <= 12:
            self.turn()

    def event(self, *words, **more):
        [id] = self.campaign.event(*words, reason="a slip", **more).events
        return id

    def take_back(self, id):
        return self.campaign.void_event(id, "a slip")

    def void(self, turn, row=2, power="Vael"):
        self.campaign.void(power, turn, row, "a slip")

    def power(self, name="Vael"):
        return self.campaign.status().value.power(name, retired_too=True)

    def held(self, resource):
        return [self.power(name).balance(resource) for name in POWERS]

    def assets(self, name="Vael"):
        return sorted((asset.name, asset.count) for asset in self.power(name).assets)

    def guards(self):
        return [self.power(name).units["guard"].owned for name in POWERS]


@pytest.fixture
def game(tmp_path):
    played = Game(tmp_path / "game")
    yield played
    assert played.campaign.audit(replay=True).problems == []


def test_the_income_of_assets_transferred_by_mistake_moves_back(game):
    game.event("Vael", "grant", "Mine", "2")
    id = game.event("Vael", "transfer", "Mine", to="Osk")
    game.into_new_year()
    assert game.held("Geodes") == [0, 24, 0]
    assert game.take_back(id).warnings == []
    assert (game.held("Geodes"), game.assets(), game.assets("Osk")) == ([24, 0, 0], [("Mine", 2)], [])


def test_income_is_counted_by_the_catalogue_of_its_month(game):
    id = game.event("Vael", "grant", "Mine")
    game.into_new_year()
    game.campaign.import_catalogue(Upload("catalogue.csv", CATALOGUE.replace(b"12 Geodes", b"99 Geodes")))
    game.take_back(id)
    assert game.held("Geodes") == [0, 0, 0]


@pytest.mark.parametrize("void_first", [True, False])
def test_a_purchase_and_its_transfer_are_taken_back_in_either_order(game, void_first):
    game.turn(Vael=[{"Action": "buy", "Name": "Mine"}])
    id = game.event("Vael", "transfer", "Mine", to="Osk")
    game.into_new_year()
    steps = [lambda: game.void("Y1 M11"), lambda: game.take_back(id)]
    for step in steps if void_first else reversed(steps):
        step()
    assert (game.held("Geodes"), game.held("PP"), game.assets(), game.assets("Osk")) == ([0] * 3, [50] * 3, [], [])


@pytest.mark.parametrize(("event", "to"), [("destroy", ""), ("transfer", "Osk")])
def test_what_was_still_being_built_comes_back_finished_and_with_its_income(game, event, to):
    game.turn()
    game.turn(Vael=[{"Action": "buy", "Name": "Tower"}])
    id = game.event("Vael", event, "Tower", to=to)
    game.turn()
    game.take_back(id)
    assert (game.assets(), game.assets("Osk"), game.held("Ether")) == ([("Tower", 1)], [], [50 - 6 + 5, 44, 44])


def test_destroyed_assets_come_back_though_something_else_was_bought(game):
    game.event("Vael", "grant", "Mine", "2")
    id = game.event("Vael", "destroy", "Mine")
    game.turn(Vael=[{"Action": "buy", "Name": "Tower"}, {"Action": "buy", "Name": "Mine"}])
    game.turn()
    game.take_back(id)
    assert game.assets() == [("Mine", 1), ("Mine", 2), ("Tower", 1)]


def test_only_the_giver_pays_for_batches_whose_gift_is_voided(game):
    game.turn()
    game.turn(Vael=[give("Osk")])
    game.turn()
    game.void("Y1 M12")
    assert (game.guards(), game.held("Wealth")) == ([6] * 3, [24] * 3)


@pytest.mark.parametrize("voids", list(permutations([("Y1 M11", 2, "Vael"), ("Y1 M12", 2, "Osk")])))
def test_a_gift_that_was_passed_on_comes_back_with_its_upkeep(game, voids):
    game.turn(Vael=[give("Osk")])
    game.turn(Osk=[give("Tarn")])
    game.turn()
    for order in voids:
        game.void(*order)
    assert (game.guards(), game.held("Wealth")) == ([6] * 3, [24] * 3)


@pytest.mark.parametrize(
    ("voids", "guards"), [(["Osk"], [4, 8, 6]), (["Osk", "Vael"], [6] * 3), (["Vael", "Osk"], [6] * 3)]
)
def test_a_gift_that_was_disbanded_before_its_first_upkeep_pays_it_on_coming_back(game, voids, guards):
    game.turn()
    game.turn(Vael=[give("Osk")])
    game.turn(Osk=[{"Action": "disband", "Unit": "Guard", "Target": "#7-8"}])
    for power in voids:
        game.void({"Vael": "Y1 M12", "Osk": "Y2 M1"}[power], power=power)
    assert (game.guards(), game.held("Wealth")) == (guards, [30 - count for count in guards])


def test_a_voided_build_takes_its_batches_and_their_upkeep_from_their_captor(game):
    game.turn(Vael=[{"Action": "build", "Unit": "Guard", "Quantity": 2, "Delivery": "Y1 M11"}])
    game.event("Vael", "transfer", "Guard", "#7-8", to="Osk")
    game.into_new_year()
    game.void("Y1 M11")
    assert (game.guards(), game.held("Wealth")) == ([6] * 3, [24] * 3)


@pytest.mark.parametrize("order", [give("Osk", 6), {"Action": "disband", "Unit": "Guard", "Quantity": 6}])
def test_batches_come_back_with_their_enchantments(game, order):
    game.turn(Vael=[{"Action": "enchant", "Mage": "Ysolde", "Magic": "D2", "Unit": "Guard", "Name": "Edge"}, order])
    game.void("Y1 M11", 3)
    assert [(casting.name, casting.batch) for casting in game.power().castings.values()] == [("Edge", 1)]


def test_a_voided_recruits_upkeep_is_returned(game):
    game.turn(Vael=[RECRUIT])
    game.into_new_year()
    assert game.held("Ether") == [41, 44, 44]
    game.void("Y1 M11")
    assert game.held("Ether") == [44] * 3


def test_a_trainee_killed_by_mistake_has_her_training(game):
    game.turn(Vael=[TRAIN])
    id = game.event("Vael", "kill", "Ysolde")
    game.turn()
    game.take_back(id)
    assert str(game.power().mages["ysolde"].rank) == "Master"
    game.void("Y1 M11")
    assert str(game.power().mages["ysolde"].rank) == "Adept"


def test_a_trainee_freed_by_mistake_loses_her_training(game):
    game.turn(Vael=[TRAIN])
    game.event("Vael", "capture", "Ysolde")
    id = game.event("Vael", "free", "Ysolde")
    game.turn()
    game.take_back(id)
    assert str(game.power().mages["ysolde"].rank) == "Adept"


def test_a_voided_move_passes_over_a_voided_recruit_and_leaves_a_later_one(game):
    game.turn(Vael=[RECRUIT, {"Action": "move", "Mage": "Choir", "Place": "Ford"}])
    game.void("Y1 M11", 2)
    game.turn(Vael=[RECRUIT])
    game.void("Y1 M11", 3)
    places = {mage.name: mage.place for mage in game.power().members("Choir")}
    assert places == {"Choir 1": "Home", "Choir 2": "Home", "Choir 4": "Ford"}


def test_a_voided_move_leaves_a_batch_that_was_gained_where_a_lost_one_stood(game):
    game.turn(Vael=[{"Action": "move", "Unit": "Guard", "Target": "#6", "Place": "Ford"}])
    game.event("Vael", "lose", "Guard", "#6")
    game.event("Vael", "gain", "Guard", "1 batch at Ford")
    game.void("Y1 M11")
    batches = game.power().units["guard"].batches
    assert (list(batches), batches[7].place) == ([1, 2, 3, 4, 5, 7], "Ford")


def test_a_lost_batchs_number_is_not_given_to_another(game):
    game.event("Vael", "lose", "Guard", "#6")
    with pytest.raises(Refused):
        game.event("Vael", "gain", "Guard", "#6")
    game.event("Vael", "gain", "Guard", "#7")
    assert list(game.power().units["guard"].batches) == [1, 2, 3, 4, 5, 7]


@pytest.mark.parametrize(("still_there", "weeks"), [(True, 8), (False, 16)])
def test_a_voided_move_gives_back_the_speed_of_the_laborium_that_she_left(game, still_there, weeks):
    """Level 8 is sixteen weeks of work, or eight at twice the speed."""
    game.event("Vael", "grant", "Laborium", "1 at Home")
    start = first_week(game.campaign.status().value.turn)
    prepare = {"Action": "prepare", "Mage": "Ysolde", "Magic": "D5 + Move 3"}
    game.turn(Vael=[prepare, {"Action": "move", "Mage": "Ysolde", "Place": "Ford"}])
    assert game.power().castings[1].ready == start + 16
    if not still_there:
        game.event("Vael", "destroy", "Laborium")
    game.void("Y1 M11", row=3)
    assert (game.power().castings[1].ready, game.power().mages["ysolde"].busy_until) == (start + weeks,) * 2


def test_a_void_lists_the_orders_that_used_its_own_batches_or_its_march(game):
    build = {"Action": "build", "Unit": "Guard", "Delivery": "M12"}
    marches = [{"Action": "move", "Unit": "Guard", "Target": f"#{number}", "Place": "Ford"} for number in (1, 2, 7)]
    game.turn(Vael=[build, marches[0], {"Action": "move", "Mage": "Ysolde", "Place": "Ford"}])
    casts = [{"Action": "cast", "Mage": mage, "Magic": "D1"} for mage in ("Choir 1", "Ysolde")]
    game.turn(Vael=[*marches[1:], *casts])
    for row, dependent in (2, "Y1 M12 order 2"), (4, "Y1 M12 order 4"):
        [listed] = game.campaign.void("Vael", "Y1 M11", row, "a slip").value.dependents
        assert dependent in listed


def test_an_order_is_voided_after_one_of_a_power_that_joined_since(game):
    spend = {"Action": "spend", "Amount": "2 PP"}
    game.turn(Vael=[spend])
    game.campaign.import_powers([Upload("Late.xlsx", workbook("Late", **SHEETS))])
    game.turn(Late=[spend])
    game.void("Y1 M12", power="Late")
    game.void("Y1 M11")
    assert (game.power().balance("PP"), game.power("Late").balance("PP")) == (50, 50)


@pytest.mark.parametrize("after_orders", [False, True])
def test_what_fell_due_while_its_power_was_retired_is_finished_for_its_captor(game, after_orders):
    game.turn(Vael=[{"Action": "buy", "Name": "Tower"}])
    game.event("Vael", "retire")
    game.turn()
    game.campaign.event("Vael", "transfer", "Tower", to="Osk", reason="taken", after_orders=after_orders)
    if after_orders:
        game.turn()
    assert (game.assets("Osk"), game.power("Osk").purchases) == ([("Tower", 1)], [])


def test_a_recruit_who_is_on_watch_is_voided_between_two_phases(game):
    game.turn(Vael=[RECRUIT])
    watch = {"Action": "counter", "Mage": "Choir 3", "Place": "Ford"}
    cast = {"Action": "cast", "Mage": "Ysolde", "Magic": "D1", "Phase": "Dawn"}
    game.campaign.submit([Upload("Vael.xlsx", workbook("Vael", Orders=[watch, cast]))])
    game.campaign.settle("Dawn")
    game.void("Y1 M11")
    game.turn(Osk=[{"Action": "cast", "Mage": "Ysolde", "Magic": "D1", "Place": "Ford"}])
    assert "choir 3" not in game.power().mages


def test_a_recruits_death_can_be_taken_back_after_her_recruiting_is_voided(game):
    game.turn(Vael=[RECRUIT])
    game.turn(Vael=[{"Action": "prepare", "Mage": "Choir 3", "Magic": "D1"}])
    death = game.event("Vael", "kill", "Choir 3")
    game.void("Y1 M11")
    game.take_back(death)
    assert (list(game.power().mages), game.power().castings) == (["ysolde", "choir 1", "choir 2"], {})


def test_a_gift_pays_no_upkeep_for_a_new_year_in_which_its_receiver_was_retired(game):
    game.turn(Vael=[give("Osk")])
    game.event("Osk", "retire")
    game.into_new_year()
    game.event("Osk", "return")
    game.turn(Osk=[{"Action": "spend", "Amount": "1 PP"}])
    assert game.held("Wealth") == [26, 30, 24]


@pytest.mark.parametrize("after_orders", [True, False])
@pytest.mark.parametrize("event", ["add", "remove"])
def test_an_adjustment_that_the_expiry_has_swallowed_is_taken_back_for_nothing(game, event, after_orders):
    id = game.event("Vael", event, "", "4 Labour", after_orders=after_orders)
    game.turn()
    game.turn()
    game.take_back(id)
    assert game.held("Labour") == [0] * 3


def test_a_retired_power_stays_on_the_map_where_events_reach_it_until_it_returns(game):
    game.event("Vael", "grant", "Mine")
    game.event("Vael", "retire")
    game.turn()
    [home] = game.campaign.forces().positions
    assert sorted(side.power for side in home.sides) == sorted(POWERS)

    game.event("Vael", "transfer", "Mine", to="Osk")
    game.event("Vael", "lose", "Guard", "2 batches")
    game.event("Vael", "return")
    game.turn(Vael=[{"Action": "spend", "Amount": "1 PP"}])
    game.turn()
    assert (game.held("Wealth"), game.held("Geodes"), game.power().balance("PP")) == ([26, 24, 24], [0, 12, 0], 49)
