"""What the moderator says is taken as she meant it, can be taken back, and is never lost unsaid."""

import pytest

from loe.campaign import Campaign
from scripts.forms import workbook
from tests.support.messages import mentions, suggesting
from tests.support.play import codes
from tests.support.table import read, spend

ON_A_PLACE = {"Action": "enchant", "Mage": "Ysolde", "Magic": "Movement 2", "Place": "Spire"}
SUMMON = {"Action": "summon", "Mage": "Ysolde", "Magic": "Creation 2", "Unit": "Imps", "Name": "Host"}
ON_BEINGS = {"Action": "enchant", "Mage": "Ysolde", "Magic": "Movement 2", "Unit": "Imps"}
SPARK = {"Action": "cast", "Mage": "Choir 1", "Magic": "Destruction 2", "Name": "Spark", "Target": "the wall"}
FLASH = {"Action": "cast", "Mage": "Choir 2", "Magic": "Destruction 1", "Name": "Flash"}


def rule(table, question, *answer, exits=0):
    return table.run("rule", question["id"], *answer, "--reason", "So it went", exits=exits)


def messages(answer, code):
    return [warning["message"] for warning in answer["warnings"] if warning["code"] == code]


@pytest.mark.parametrize("by", ["form", "workbook"])
def test_a_price_left_beside_approve_is_not_charged(table, by):
    table.submit(Vael=[SUMMON, ON_BEINGS])
    [question] = table.questions()
    rule(table, question, "approve")
    usual = table.run("turn", "--dry-run")["orders"][1]["cost"]
    rule(table, question, "price", "--price", "12 Ether")
    if by == "form":
        Campaign(table.folder).rule(question["id"], "approve", "On reflection", price="12 Ether", prefilled=True)
    else:
        table.run("apply", table.fill(table.briefing(), ("Rulings", question["id"], {"Answer": "approve"})))
    assert table.turn()["orders"][1]["cost"] == usual != {"Ether": 12}


def test_approving_at_a_price_sets_it_however_often_it_is_said(table):
    table.submit(Vael=[SUMMON, ON_BEINGS])
    [question] = table.questions()
    for _ in range(2):
        rule(table, question, "approve", "--price", "12 Ether")
    assert table.turn()["orders"][1]["cost"] == {"Ether": 12}


@pytest.mark.parametrize("submitted", [True, False])
def test_a_price_in_an_unknown_resource_refuses_the_ruling(table, submitted):
    file = table.orders("Vael", [ON_A_PLACE])
    [question] = table.questions("turn", file)
    if submitted:
        table.run("submit", file)
    [problem] = rule(table, question, "price", "--price", "9 Ethr", exits=1)["problems"]
    assert suggesting("Ether") in problem["message"]


def test_an_answer_that_another_does_away_with_is_named(table):
    shield = {"Action": "prepare", "Mage": "Nuala", "Magic": "Movement 1", "Name": "Shield"}
    oppose = {"Action": "counter", "Mage": "Nuala", "Target": "Vael", "Name": "Shield"}
    table.submit(Vael=[SPARK, FLASH], Osk=[shield, oppose])
    first, second = table.questions()
    assert rule(table, second, "weakened")["warnings"] == []
    [lapsed] = messages(rule(table, first, "countered"), "ruling-lapsed")
    assert "weakened" in lapsed and "Flash" in lapsed


@pytest.mark.parametrize("command", [("submit",), ("import", "--update")])
def test_a_lower_count_names_the_event_that_removes_members(table, command):
    mages = [{"Name": "Choir", "Rank": "Adept", "Magic": "Destruction 2", "Count": 1}]
    table.turn()
    answer = table.run(*command, table.file(workbook("Vael", "Y1 M2", Mages=mages, Orders=[spend(1)])))
    [message] = messages(answer, "ledger-stands")
    assert 'loe event "Vael" kill "1 Choir"' in message


def test_a_change_of_house_rules_is_reported_until_a_month_has_run_under_it(table):
    settings = table.folder / "campaign.toml"
    settings.write_text("[rules]\nartificing_draws_pp = false\n")
    assert len(messages(table.run("announce", "Hail"), "rules-changed")) == 1
    table.turn()
    settings.write_text("")
    submitted = table.submit(Vael=[spend(1) | {"Phase": "dawn"}])
    for answer in (submitted, table.run("settle", "dawn"), table.run("turn", "--dry-run"), table.turn()):
        [message] = messages(answer, "rules-changed")
        assert mentions(message, "artificing_draws_pp", "false", "true")
    assert messages(table.turn(), "rules-changed") == []


def test_a_pass_says_that_orders_which_are_in_stand(table):
    table.submit(Vael=[spend(3)])
    passed = table.run("pass", "Vael", "--reason", "Away")
    assert "they stand" in passed["done"][0]
    assert "--set-aside" in messages(passed, "orders-stand")[0]
    assert table.turn()["balances"]["Vael"]["Ether"] == 40 - 3


@pytest.mark.parametrize(("withdrawn", "ether"), [(False, 40), (True, 40 - 3)])
def test_orders_that_are_set_aside_run_only_if_the_pass_is_taken_back(table, withdrawn, ether):
    table.submit(Vael=[spend(3)])
    table.run("pass", "Vael", "--reason", "Sent in error", "--set-aside")
    if withdrawn:
        table.run("pass", "Vael", "--withdraw")
    assert table.turn()["balances"]["Vael"]["Ether"] == ether


def test_a_pass_a_deadline_and_a_news_line_can_be_taken_back(table):
    table.run("pass", "Vael", "--reason", "Away")
    table.run("deadline", "Sunday")
    table.run("announce", "Comets are seen")
    for command in (("pass", "Vael"), ("deadline",), ("announce", "comets are seen")):
        table.run(*command, "--withdraw")
        assert codes(table.run(*command, "--withdraw", exits=1)["problems"]) == ["nothing-to-withdraw"]
    world = Campaign(table.folder).status().value
    assert [power.name for power in world.missing] == ["Osk", "Vael"]
    assert world.inbox.deadline == ""
    assert "Comets are seen" not in world.news
    assert table.run("audit", "--replay")["problems"] == []


def test_after_an_undo_every_order_whose_dice_changed_is_listed(table):
    table.turn(Vael=[SPARK, FLASH])
    table.run("undo")
    assert messages(table.run("turn", "--dry-run"), "dice-changed") == []
    table.submit(Vael=[FLASH, SPARK | {"Target": "the wall."}])
    assert any("other dice" in str(row) for row in read(table.briefing(), "Warnings"))
    for answer in (table.run("turn", "--dry-run"), table.turn()):
        [changed] = messages(answer, "dice-changed")
        [dropped] = messages(answer, "dice-dropped")
        assert "order 3" in changed and "the wall." in changed
        assert "order 1" in dropped


def test_a_restore_keeps_the_current_links(table):
    old = table.run("links")
    backup = table.run("backup")["backup"]
    new = table.run("links", "--replace", "Vael")
    table.run("restore", backup, "--replace")
    assert table.run("links")["powers"] == new["powers"] != old["powers"]


def test_a_restore_over_a_damaged_campaign_lets_no_old_link_work_again(table):
    old = table.run("links")["powers"]
    backup = table.run("backup")["backup"]
    (table.folder / "campaign.sqlite").write_bytes(b"not a database" * 100)
    assert codes(table.run("restore", backup, "--replace")["warnings"]) == ["new-secrets", "new-links"]
    assert not set(old.values()) & set(table.run("links")["powers"].values())


def test_a_stale_waiting_event_stops_the_turn_and_no_other_event(table):
    table.event("Vael", "lose", "Guard", "batch 3", "--after-orders")
    table.submit(Vael=[{"Action": "disband", "Unit": "Guard", "Target": "#3"}])
    [message] = messages(table.event("Osk", "add", "5 Ether", "--after-orders"), "event-dropped")
    assert "Vael lose Guard batch 3" in message
    assert codes(table.run("turn", "--allow-missing", exits=1)["problems"]) == ["event-dropped"]
    table.event("Vael", "lose", "Guard", "batch 3", "--withdraw")
    table.turn()
    assert table.ether("Osk") == 40 + 5


def test_a_verdict_says_how_many_on_the_command_line_or_in_the_workbook(table):
    watch = {"Action": "counter", "Mage": "Nuala", "Target": "Vael"}
    table.submit(Vael=[FLASH | {"Mage": "Ysolde", "Quantity": 4}], Osk=[watch])
    [question] = table.questions()
    assert "meets 4 castings" in rule(table, question, "countered", "--count", "5", exits=1)["problems"][0]["message"]
    problem = rule(table, question, "deny", "--count", "1", exits=1)["problems"][0]
    assert (problem["code"], problem["column"]) == ("unreadable", "How many")
    rule(table, question, "countered", "--count", "1")
    assert table.run("apply", table.briefing())["done"] == []
    table.run("apply", table.fill(table.briefing(), ("Rulings", question["id"], {"How many": 3})))
    assert [release["counter"] for release in table.turn()["releases"]] == ["countered"] * 3 + [""]
