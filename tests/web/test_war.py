"""The Forces and Battles pages."""

from tests.support.visits import Tab, cast, words


def test_the_moderator_sees_both_sides_and_a_player_only_her_own(site):
    site.game.event("Vael", "move", "Ysolde", "Ford", reason="marching")
    site.game.event("Oshkai", "move", "Zephrine", "Ford", reason="marching")
    everything = site.read("moderator", "/forces")
    assert all(text in everything for text in ("Ford: Oshkai and Vael meet", "Ysolde", "Zephrine"))
    own = site.read("Vael", "/forces")
    assert "Ford Vael Ysolde" in own
    assert not any(text in own for text in ("Oshkai", "Zephrine", "meet"))


def test_a_battle_is_declared_offered_changed_and_withdrawn(site):
    page = site.open("moderator", "/battles")
    refused = page.post("battles", battle="The Ford", place="Ford", phases="Dawn, dawn")
    assert "named twice" in words(refused)
    assert 'value="Dawn, dawn"' in refused.text
    assert "Battle declared" in words(page.post("battles", battle="The Ford", place="Ford", phases="Dawn, Dusk"))
    assert '<option value="Dusk">' in site.open("Vael", "/order").response.text

    site.open("moderator", "/battles").post("battles", "Change", place="Ford", phases="Dusk")
    assert [battle.phases for battle in site.world.battles] == [("Dusk",)]
    site.open("moderator", "/battles").post("withdraw-battle")
    assert site.world.battles == ()


def test_last_months_report_is_there_to_post(site):
    site.game.battle("The Ford", place="Ford", phases=["Dawn"])
    site.send("Vael", cast(Phase="Dawn"))
    site.game.turn(allow_missing=True)
    assert "[b]Y1 M1, The Ford, at Ford[/b] [list] [*]Dawn. Vael: Ysolde releases" in site.read("moderator", "/battles")


def test_a_move_not_yet_played_is_shown_to_the_moderator_and_to_its_own_player(site):
    site.send("Vael", {"Action": "move", "Mage": "Ysolde", "Place": "Ford"})
    for who in ("moderator", "Vael"):
        assert "not yet played, so not counted below Vael: Ysolde" in site.read(who, "/forces")
    assert "Ysolde" not in site.read("Oshkai", "/forces")


def test_a_phase_in_which_nobody_casts_is_settled_on_the_page_and_then_the_next(site):
    site.game.battle("The Ford", place="Ford", phases="Skirmish, Assault")
    site.send("Vael", cast(Phase="Assault"))
    for phase in ("Skirmish", "Assault"):
        assert f"Settle {phase}…" in site.read("moderator", "/battles")
        site.open("moderator", f"/settle?phase={phase}").post("settle")
    assert site.world.settled == ["Skirmish", "Assault"]


def test_a_loss_is_given_its_battle_on_the_page_and_keeps_it_through_the_confirmation(site):
    site.game.battle("The Ford", place="Ford", phases="Dawn")
    page = site.open("moderator", "/events")
    assert all(f">{name}</option>" in page.response.text for name in ("private", "The Ford", "Dawn"))
    asked = page.post("events", power="Vael", event="kill", subject="Ysolde", reason="An arrow", battle="Dawn")
    Tab(site.client, asked).post("events", when="now")
    assert "Losses for Vael: Ysolde killed." in site.read("moderator", "/battles")


def test_a_name_in_use_is_asked_about_before_its_battle_is_changed(site):
    site.game.battle("The Ford", place="Ford", phases="Dawn")
    again = {"battle": "the ford", "place": "Mill", "phases": "Dusk"}
    asked = site.open("moderator", "/battles").post("battles", "Declare", **again)
    assert asked.status_code == 422 and 'value="Mill"' in asked.text
    assert [battle.place for battle in site.world.battles] == ["Ford"]
    assert 'type="checkbox" name="change"' in asked.text
    Tab(site.client, asked).post("battles", "Declare", **again, change="yes")
    assert [(battle.place, battle.phases) for battle in site.world.battles] == [("Mill", ("Dusk",))]


def test_an_older_battle_is_listed_and_its_report_opens(site):
    for name in ("The Ford", "", "", "The Mill"):
        if name:
            site.game.battle(name, place="Ford", phases="Dawn")
        site.game.turn(allow_missing=True)
    page = site.open("moderator", "/battles")
    assert "[b]Y1 M4, The Mill" in page.response.text
    assert "[b]Y1 M1, The Ford" in page.follow("Y1 M1: The Ford").response.text


def test_after_a_settled_phase_a_death_is_advised_now(site):
    site.game.battle("The Ford", place="Ford", phases="Dawn, Dusk")
    site.send("Vael", cast(Phase="Dawn"), cast(Phase="Dusk"))
    site.game.settle("Dawn")
    asked = site.open("moderator", "/events").post(
        "events", power="Vael", event="kill", subject="Ysolde", reason="fell"
    )
    assert "in Dawn, enter it now" in words(asked) and "enter it after orders" not in words(asked)
    assert 'value="Ysolde"' in Tab(site.client, asked).follow("Go back").response.text


def test_an_undo_first_says_that_a_settled_phase_stays_and_a_later_import_goes(site):
    site.send("Vael", cast(Phase="Dawn"))
    site.game.settle("Dawn")
    site.game.event("Oshkai", "kill", "Zephrine", reason="fell")
    site.game.turn(allow_missing=True)
    site.join("Korr", {"Name": "Orla", "Rank": "Adept", "Magic": "Mental 1"})
    page = site.open("moderator", "/undo")
    assert "Korr" in page.part("lost") and "Korr" not in page.part("kept")
    assert "Dawn" in page.part("kept") and "Zephrine" in page.part("kept")
    page.post("undo", reason="a slip", discard_later="yes")
    assert (site.world.settled, len(site.world.events), site.world.find("Korr")) == (["Dawn"], 1, None)
