"""One power never sees anything of another's but its name, and what a player types stays text."""

import json
import re
import zipfile

import pytest

from loe.engine.model.codec import encode
from loe.workbooks.embedded_state import unpack
from loe.workbooks.read.spreadsheet import open_spreadsheet
from scripts.forms import rows, workbook
from tests.support.play import Game, run_loe
from tests.support.powers import VAEL, sent_out

pytestmark = pytest.mark.slow

MARKS = re.compile(r"qzx|\b7654\d{3}\b")
"""The marker in all of Orm's names and notes, and its Ether."""
ORM = {
    "Budget": [
        {"Resource": "Ether", "Balance": 7_654_321},
        {"Resource": "PP", "Balance": 50},
        {"Resource": "Qzx dust", "Balance": 5},
    ],
    "Mages": """
        | Name       | Rank   | Magic                      | Count | Place    | Module |
        | Qzx Morwen | Oracle | D5 + Mov5 + Men5 + C5 + T5 |       | Qzx Hold | wild   |
        | Qzx Choir  | Master | D3 + Mov3                  | 2     | Qzx Hold | isil   |
    """,
    "Units": """
        | Name      | Kind          | Base cost | Advancement | Batches | Place    |
        | Qzx Pikes | technological | 1         | 1           | 3       | Qzx Hold |
        | Qzx Imps  | summoned      | 1         | 1           |         |          |
    """,
    "Spellbook": [{"Name": "Qzx Bolt", "Magic": "D3", "Note": "qzx lore"}],
}
ORMS_ORDERS = """
    | Action  | Mage       | Magic    | AoE | Unit      | Name     | Vessel  | Amount   | For      | Target   | Phase |
    | prepare | Qzx Morwen | Mov2     |     |           | Qzx Ward | Qzx Orb |          |          |          |       |
    | enchant | Qzx Morwen | T2       |     | Qzx Pikes | Qzx Skin |         |          |          |          |       |
    | summon  | Qzx Morwen | C1       |     | Qzx Imps  | Qzx Call |         |          |          |          |       |
    | cast    | Qzx Morwen | Qzx Bolt | III |           | Qzx Fire |         |          |          | Qzx gate | Dawn  |
    | counter | Qzx Choir  |          |     |           |          |         |          |          |          | Dawn  |
    | counter | Qzx Morwen |          |     |           | Qzx Ward |         |          |          | Vael     |       |
    | give    |            |          |     |           |          |         | 5 Ether  |          | Vael     |       |
    | trade   |            |          |     |           |          |         | 2 Ether  | 1 Geode  | Vael     |       |
    | trade   |            |          |     | Qzx Pikes |          |         |          | 9 Geodes | Vael     |       |
    | cast    | Qzx Nobody | D1       |     |           |          |         |          |          |          |       |
"""
VAELS_ORDERS = """
    | Action  | Mage   | Magic | AoE | Unit  | Name | Amount  | For     | Target | Phase |
    | cast    | Zoë    | D3    | II  |       |      |         |         | Orm    | Dawn  |
    | cast    | Wren   | D1    |     |       |      |         |         | Orm    |       |
    | counter | Ysolde |       |     |       |      |         |         |        | Dawn  |
    | counter | Choir  |       |     |       |      |         |         | Orm    |       |
    | give    |        |       |     |       |      | 3 Ether |         | Orm    |       |
    | trade   |        |       |     |       |      | 1 Geode | 2 Ether | Orm    |       |
    | cast    | Morwen | Bolt  |     |       |      |         |         |        |       |
    | cast    | Morwen | D1    |     |       |      |         |         |        |       |
    | disband |        |       |     | Pikes |      |         |         |        |       |
    | use     | Ysolde |       |     |       | Ward |         |         |        |       |
    | give    |        |       |     |       |      | 1 dust  |         | Orm    |       |
    | give    |        |       |     |       |      | 1 Ether |         | Morwen |       |
"""


def everything_in(path):
    """The text of every part of a workbook, with the state that it carries in place of its Base64."""
    with zipfile.ZipFile(path) as archive:
        parts = [re.sub(rb">~[\w+/=]+<", b"><", archive.read(name)) for name in archive.namelist()]
    return b"\n".join([*parts, encode(unpack(open_spreadsheet(path.name, path.read_bytes())))]).decode()


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """All that reached each power or the forum, over a month with a battle, gifts, trades and corrections."""
    game = Game(tmp_path_factory.mktemp("privacy") / "game")
    seen = {"Vael": {}, "Orm": {}, "forum": {}}

    def run(step, *arguments):
        answer = game.run(*arguments)
        for power, text in answer.get("receipts", {}).items():
            seen[power][f"receipt after {step}"] = text
        for power in answer.get("workbooks", ()):
            seen[power][f"workbook after {step}"] = everything_in(sent_out(answer, power))
        return answer

    def answer_counters(questions):
        for question in questions:
            if question["open"]:
                game.run("rule", question["id"], "weakened", "--reason", "a close thing")

    run("import", "import", game.file(workbook("Orm", **ORM), "qzx.xlsx"), game.file(workbook("Vael", **VAEL)))
    game.run("event", "Orm", "move", "Qzx Pikes", "#1 to Ford", "--reason", "qzx march")
    game.run("event", "Vael", "move", "Wren", "Ford", "--reason", "on guard")
    run("declaring", "battle", "The Ford", "--place", "Ford", "--phases", "Dawn")
    assert list(game.run("forces")["places"]["Ford"]) == ["Orm", "Vael"]
    game.run("place", "Qzx Hold", "--weave", "storm", "--reason", "qzx storm")
    noted = [order | {"Note": "qzx plot"} for order in rows(ORMS_ORDERS)]
    run("submit", "submit", game.file(workbook("Orm", Orders=noted), "qzx-orders.xlsx"))
    seen["Vael"]["submit"] = json.dumps(run("submit", "submit", game.orders("Vael", VAELS_ORDERS)), default=str)

    questions = game.run("settle", "Dawn", "--dry-run")["questions"]
    assert {question["power"] for question in questions} == {"Vael", "Orm"}
    answer_counters(questions)
    run("battle", "settle", "Dawn")
    run("battle", "submit", game.orders("Vael", VAELS_ORDERS))
    game.run("event", "Orm", "kill", "Qzx Choir 1", "--reason", "qzx fell", "--after-orders")
    game.run("adjust", "Orm", "--add", "1 Qzx dust", "--reason", "qzx found")
    game.run("event", "Orm", "move", "Qzx Pikes", "#1 to Qzx Ford", "--reason", "qzx marched")
    game.run("event", "Orm", "grant", "Qzx Gale", "Mov2 in Qzx Horn", "--reason", "qzx found")
    [slip] = run("tell", "tell", "Orm", "qzx scrying")["events"]
    run("void event", "void", "--event", slip["id"], "--reason", "qzx slip")
    answer_counters(game.run("turn", "--dry-run")["questions"])
    played = run("turn", "turn")
    assert played["balances"]["Vael"]["Geodes"] == 40 - 1
    seen["Vael"]["check"] = json.dumps(run_loe("check", sent_out(played)), default=str)
    seen["Vael"]["error"] = json.dumps(game.run("submit", game.file(workbook("Morwen", Orders=())), exits=1))
    run("void", "void", "Orm", "--turn", "Y1 M1", "--row", 9, "--reason", "a slip")
    seen["forum"] = {path.name: path.read_text("utf-8") for path in (game.folder / "news").iterdir()}
    return seen


def leaks(texts):
    """The first in each text, with what stands around it."""
    found = {name: MARKS.search(text.lower()) for name, text in texts.items()}
    return {name: texts[name][max(0, leak.start() - 80) : leak.end() + 80] for name, leak in found.items() if leak}


def test_the_markers_are_found_where_they_belong(seen):
    assert leaks(seen["Orm"]).keys() == seen["Orm"].keys() >= {"workbook after turn", "receipt after submit"}


def test_nothing_of_one_power_reaches_another(seen):
    assert seen["Vael"].keys() >= {
        f"workbook after {step}" for step in ("import", "declaring", "battle", "turn", "void")
    }
    assert leaks(seen["Vael"]) == {}


def test_a_slip_in_a_move_suggests_nothing_of_another_powers_forces(game):
    game.run("import", game.file(workbook("Orm", **ORM)), game.file(workbook("Vael", **VAEL)))
    game.run("place", "Qzx Hold", "--weave", "storm", "--reason", "qzx storm")
    slips = """
        | Action | Mage       | Unit     | From     | Place    |
        | move   | Ysolde     |          |          | Qzy Hold |
        | move   | Ysolde     |          | Qzy Hold | Ford     |
        | move   | Qzy Morwen |          |          | Ford     |
        | move   |            | Qzy Pike |          | Ford     |
        | move   | Wren       |          | Qzz Hold | Ford     |
    """
    answer = game.run("submit", game.orders("Vael", slips))
    assert [order["status"] for order in answer["orders"]] == ["done", "done", "refused", "refused", "refused"]
    assert leaks({"submit": json.dumps(answer, default=str)}) == {}


def test_a_captor_learns_only_of_what_it_took(game):
    units = f"{ORM['Units'].strip()}\n| Horse | technological | 1 | 1 | 3 | Qzx Hold |\n| Horse | | | | 2 | Ford |"
    game.run("import", game.file(workbook("Orm", **ORM | {"Units": units})), game.file(workbook("Vael", **VAEL)))
    answer = game.run("event", "Orm", "transfer", "Horse", "all at Ford", "--to", "Vael", "--reason", "Surrendered")
    assert game.power("Vael")["units"]["Horse"] == 2
    assert leaks({"workbook": everything_in(sent_out(answer, "Vael"))}) == {}


def test_nothing_of_a_power_is_in_the_public_news(seen):
    assert seen["forum"]
    assert leaks(seen["forum"]) == {}


@pytest.mark.parametrize("text", ["=777+1", '{=HYPERLINK("http://x")}', "@SUM(1) <b>&amp;_x0041_"])
def test_a_name_that_looks_like_a_formula_stays_text(game, text):
    sheets = {
        "Budget": [{"Resource": text, "Balance": 3}, {"Resource": "Ether", "Balance": 9}],
        "Mages": [{"Name": text, "Rank": "Master", "Magic": "D3", "Place": text, "Module": "wild"}],
        "Units": [{"Name": text, "Kind": "technological", "Base cost": 1, "Advancement": 1, "Batches": 1}],
        "Spellbook": [{"Name": text, "Magic": "D3", "Note": text}],
    }
    game.join(text, **sheets)
    order = {"Mage": text, "Magic": text, "Name": text, "Note": text, "Repeat": "monthly"}
    played = game.turn(**{text: [order | {"Action": "cast"}, order | {"Action": "prepare", "Vessel": text}]})
    assert [order["status"] for order in played["orders"]] == ["done", "done"]

    written = sent_out(played, text)
    for path in written, played["moderator"]:
        with zipfile.ZipFile(path) as archive:
            formulas = [f for name in archive.namelist() for f in re.findall(rb"<f\b[^<]*</f>", archive.read(name))]
        assert not [formula for formula in formulas if re.search(rb"777\+1|HYPERLINK|SUM\(1\)", formula)]
    answer = game.run("submit", written)
    assert [(order["power"], order["status"]) for order in answer["orders"]] == [(text, "done")] * 2
    assert not answer["warnings"] + answer["questions"]
