from tests.support.play import codes

MAGES = """
| Name   | Rank   | Magic         | Module  |
| Ysolde | Master | Destruction 4 | residue |
"""


def test_an_event_that_waits_can_be_withdrawn_once(game):
    game.join("Vael", Mages=MAGES)
    event = ("event", "Vael", "kill", "Ysolde", "--reason", "an arrow", "--after-orders")
    game.run(*event)
    game.run(*event, "--withdraw")
    assert codes(game.run(*event, "--withdraw", exits=1)["problems"]) == ["unknown-event"]
    game.turn()
    assert game.power("Vael")["mages"]["Ysolde"]["status"] == "active"


def test_a_phase_report_does_not_give_away_a_mages_reserve(game):
    game.join("Vael", Mages=MAGES)
    game.run("submit", game.orders("Vael", [{"Action": "cast", "Mage": "Ysolde", "Magic": "D1", "Phase": "dawn"}]))
    [line] = [line for line in game.run("settle", "dawn")["report"].splitlines() if "Ysolde" in line]
    assert line.endswith("It took effect.")
