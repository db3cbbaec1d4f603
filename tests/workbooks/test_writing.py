"""The workbooks that go out, opened as a player would open them."""

import hashlib
import re
import zipfile
from decimal import Decimal
from fractions import Fraction
from io import BytesIO
from xml.etree import ElementTree

import pytest

from loe.engine.acts import ApplyEvents, Settle
from loe.engine.model.holdings import Mage, Resource
from loe.engine.model.situation import Answer, Ruling
from loe.engine.model.world import Place
from loe.modules.dice import derive
from loe.reports.calendar import Calendar, Heading
from loe.reports.data import PowerView
from loe.reports.forecast import forecast_of
from loe.rules.problems import Problem
from loe.rules.ranks import Rank
from loe.rules.rows import Row
from loe.workbooks import layout
from loe.workbooks.read.proofs import read_balances, read_dice, read_seals, read_statement
from loe.workbooks.read.roster.sheets import read_roster
from loe.workbooks.read.spreadsheet import open_spreadsheet
from loe.workbooks.write import template
from tests.support.formula_engines import by_ironcalc
from tests.support.messages import mentions, suggesting
from tests.support.office import convert, needs_office, read_only
from tests.support.written_workbooks import BLAST, REFEREE, SPARK, Game, opened, power, spend


def rows(data, sheet):
    return list(read_only(BytesIO(data), data_only=True)[sheet].values)


def words(data, sheet):
    return "\n".join(" | ".join(str(cell) for cell in row if cell is not None) for row in rows(data, sheet))


def budget(data, sheet="Year"):
    """By resource and line, the twelve months and the year."""
    blocks, block = {}, None
    for label, *figures in rows(data, sheet)[3:]:
        if label == "At each month's end":
            continue
        if not label:
            block = None
        elif block is None:
            block = blocks[label] = {}
        else:
            block[label] = figures
    return blocks


def test_the_budget_shows_each_month_run_by_kind_of_spending():
    ether = budget(Game().run(BLAST).run(spend("1.25 Ether")).workbook())["Ether"]
    assert {line: figures[:2] for line, figures in ether.items()} == {
        "Opening": [10, 46],
        "Income": [41, 1],
        "Upkeep": [-2, 0],
        "of mages": [-2, None],
        "Spells": [-1, None],
        "Area of effect": [-2, None],
        "Other spending": [None, -1.25],
        "Orders": [None, None],
        "What if": [None, None],
        "Closing": [46, 45.75],
    }
    assert [figures[-1] for figures in ether.values()] == [10, 52, -2, -2, -1, -2, -1.25, 0, 0, 55.75]


def test_the_budget_leaves_out_empty_resources_but_never_one_that_follows_the_orders():
    poor = power()
    poor.balances["Geodes"] = Decimal(0)
    assert list(budget(Game(poor).workbook())) == ["Ether", "Geodes", "PP"]


def tabs(data):
    return [sheet.title for sheet in read_only(BytesIO(data)) if sheet.sheet_state == "visible"]


@pytest.mark.parametrize("months", [0, 1, 12])
def test_a_power_with_no_war_catalogue_or_dice_sees_at_most_ten_tabs(months):
    stored = {"Action": "prepare", "Mage": "Ysolde", "Magic": "Destruction 1", "Name": "Ember", "Repeat": "monthly"}
    data = (Game().run(stored, months=months) if months else Game()).workbook()
    assert len(tabs(data)) <= 10
    assert {"Summary", "Orders", "Year", "Power", "Budget", "Mages", "Units"} <= set(tabs(data))
    assert {"Claims", "Seals"} <= set(read_only(BytesIO(data)).sheetnames) - set(tabs(data))


def test_months_not_yet_run_are_marked_as_a_forecast():
    header = rows(Game().run(months=2).workbook(), "Year")[2]
    assert header[1:5] == ("M1", "M2", "M3\nforecast", "M4\nforecast")


@pytest.mark.slow
def test_the_forecast_runs_standing_orders_and_names_the_first_month_that_runs_short(tmp_path):
    data = Game().run(spend("11 Ether", Repeat="monthly")).workbook()
    assert budget(data)["Ether"]["Closing"][:5] == [38, 28, 18, 8, None]
    assert mentions(words(data, "Summary"), "short", "Y1 M5", "spend 11 Ether")
    (tmp_path / "Vael.xlsx").write_bytes(data)
    sheet = by_ironcalc(tmp_path / "Vael.xlsx")
    assert (sheet.closings("Ether")[4], sheet.headline) == (-2, "Something runs short in Y1 M5: Ether falls to -2.")


@pytest.mark.slow
def test_a_correction_in_the_open_month_counts_in_the_forecast_and_is_told():
    game = Game().run()
    game.act(ApplyEvents((Row({"Power": "Vael", "Event": "remove", "Detail": "60 Ether", "Reason": "a theft"}),)))
    data = game.workbook()
    assert budget(data)["Ether"]["Closing"][:2] == [49, -10]
    assert mentions(words(data, "Summary"), "removed", "60 Ether", "a theft")
    assert "Ether | 10 | 39 | -60 | -11" in words(data, "Summary")
    assert "You owe 11 Ether" in words(data, "Summary")


def test_a_late_joiner_s_budget_starts_in_the_month_it_joined():
    ether = budget(Game(turn=6).run().workbook())["Ether"]
    assert ether["Opening"] == [*[None] * 6, 10, 11, 12, 13, 14, 15, 10]


@pytest.mark.slow
def test_the_new_year_s_workbook_has_the_finished_year_and_asks_for_next_year_s_figures():
    data = Game().run(months=12).workbook()
    assert "forecast" not in words(data, "Year")
    assert budget(data)["Ether"]["Closing"][-1] == 10 + 40 + 12 - 2
    assert budget(data, "Next year")["Ether"]["Closing"][0] == 60 + 40 + 1 - 2
    assert mentions(words(data, "Summary"), "income", "upkeep", "year 2")
    assert ("Figures confirmed", None) in [row[:2] for row in rows(data, "Power")]


def test_the_statement_traces_each_movement_from_the_balance_brought_forward():
    data = Game().run(months=12).run(BLAST).workbook()
    ether = [row for row in rows(data, "Statement") if row[2] == "Ether"]
    assert [row[3:5] for row in ether] == [(None, 60), (40, 100), (1, 101), (-2, 99), (-3, 96)]
    assert ether[-1][5] == "spells, area of effect"
    assert ether[-1][7] == "Y2 M1, Vael.xlsx Orders row 2"
    book, problems = open_spreadsheet("Vael.xlsx", data), []
    assert list(read_balances(book, problems)) and list(read_statement(book, 13, problems)) and not problems


@pytest.mark.slow
def test_a_refusal_is_told_with_its_cause_however_many_orders_went_well():
    data = Game().run(*[spend("1 Ether")] * 30, BLAST | {"Mage": "Isolde"}).workbook()
    assert mentions(words(data, "Summary"), "31 orders", "30 done", "1 refused", "30 Ether")
    for sheet in ("Summary", "Results"):
        assert suggesting("Ysolde") in words(data, sheet)
    assert [row[0] for row in rows(data, "Results")[2:]] == list(range(2, 33))


@pytest.mark.parametrize(("orders", "told", "pointer"), [(13, 13, False), (14, 12, True)])
def test_the_summary_never_hides_just_one_order(orders, told, pointer):
    summary = words(Game().run(*[spend("1 Ether")] * orders).workbook(), "Summary")
    assert (summary.count("It cost 1 Ether."), "more order" in summary) == (told, pointer)


@pytest.mark.slow
def test_the_summary_s_balances_show_a_resource_that_moves_but_ends_each_month_at_nothing():
    vael = power()
    vael.put(Resource("PP", monthly_income=Decimal(20), expires="month"))
    for game in Game(vael), Game(vael).run():
        resources = [row[0] for row in rows(game.workbook(), "Summary")]
        assert ("PP" in resources, "Research" in resources) == (True, False)


@pytest.mark.slow
def test_an_offer_that_came_back_cost_nothing():
    offer = {"Action": "trade", "Target": "Orm", "Amount": "2 Ether", "For": "1 Geode"}
    data = Game(power(), power("Orm")).run(offer, BLAST).workbook()
    assert "They cost 3 Ether." in words(data, "Summary")
    assert "It cost 2 Ether" not in words(data, "Summary")
    assert all(mentions(words(data, sheet), "2 Ether", "returned") for sheet in ("Summary", "Results"))


@pytest.mark.slow
@pytest.mark.parametrize("others", range(1, 7))
def test_a_printed_budget_breaks_only_between_resources(others):
    vael = power()
    for number in range(others):
        vael.put(Resource(f"Ore {number}", monthly_income=Decimal(1)))
    sheet = opened(Game(vael).run(BLAST).workbook())["Year"]
    heights = [sheet.row_dimensions[row].height or 15 for row in range(1, sheet.max_row + 1)]
    width, height = 842 - 2 * 0.4 * 72, 595 - 2 * 0.7 * 72
    body = height / width * (170 + 13 * 72) * 0.75
    starts = [0, *(each.id for each in sheet.row_breaks.brk)]
    assert all(sheet.cell(start + 1, 1).value.startswith(("PP", "Ore")) for start in starts[1:])
    for start, end in zip(starts, [*starts[1:], len(heights) + 1], strict=True):
        assert sum(heights[start : end - 1]) + (heights[2] if start else 0) <= body


def test_the_calendar_marks_the_month_in_which_a_build_is_due():
    order = {"Action": "build", "Unit": "Pikemen", "Amount": "1 Ether", "Delivery": "M5"}
    header, *body = rows(Game().send(order).approve().run(order).workbook(), "Calendar")
    [build] = [row for row in body if row[0] == "Pikemen"]
    assert header[build.index("due")] == "Y1 M5"


@pytest.mark.slow
def test_every_die_can_be_derived_from_the_workbook_under_the_promised_secret():
    game = Game(power(module="wild"))
    [(_, promised, unrevealed)] = rows(game.workbook(), "Seals")[1:]
    data = game.run(SPARK).workbook()
    dice = rows(data, "Dice")[1:]
    assert unrevealed is None
    assert len(dice) == len(game.last.reports[1].releases[0].rolls) > 0
    for _, position, purpose, sides, face, label, secret in dice:
        assert re.search(rf"{re.escape(purpose)}, d{sides}: (\d+, )*{face}\b", words(data, "Results"))
        assert derive(secret, label, purpose, position, sides) == face
        assert hashlib.sha256(secret.encode()).hexdigest() == promised
    book = open_spreadsheet("Vael.xlsx", data)
    assert read_dice(book)[1] == read_seals(book)[1] == []


@pytest.mark.slow
def test_a_settled_battle_is_shown_and_counted_once_but_its_secret_is_kept():
    game = Game(power(module="wild")).send(SPARK | {"Phase": "Dawn"})
    game.act(Settle("Dawn"))
    data = game.workbook()
    assert "These results stand" in words(data, "Summary")
    assert "Spark" in words(data, "Results")
    assert budget(data)["Ether"]["Closing"][0] == 10 + 41 - 2 - 1
    [secret] = game.world.secrets(REFEREE.seed, 1)
    assert all(secret not in words(data, sheet) for sheet in read_only(BytesIO(data)).sheetnames)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["=1+1", "{=A1}", "https://example.org", "D&G &P &[Picture]", "<r>&</r>", "&" * 100])
@pytest.mark.filterwarnings("error")
def test_users_text_stays_text(name):
    game = Game(power(name, mage=name)).run(SPARK | {"Mage": name, "Name": name}).send(spend("1 Ether", Note=name))
    for data, first in ((game.workbook(), "Summary"), (game.briefing(), "Dry run")):
        book = opened(data, values=False)
        cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value == name]
        assert first in {cell.parent.title for cell in cells}
        assert all(cell.data_type == "s" and not cell.hyperlink for cell in cells)


def test_an_ampersand_in_a_name_is_no_code_in_the_print_header():
    with zipfile.ZipFile(BytesIO(Game(power("D&G &P")).workbook())) as archive:
        header = ElementTree.fromstring(archive.read("xl/worksheets/sheet1.xml")).findtext(".//{*}oddHeader")
    assert re.sub("&(.)", lambda code: "&" * (code[1] == "&"), header) == "D&G &P, Y1 M1"


@pytest.mark.slow
def test_sheets_that_are_read_back_have_their_columns_and_no_formulas():
    game = Game().run(BLAST)
    forms = [(game.workbook(), layout.POWER_SHEETS), (template(), layout.POWER_SHEETS)]
    for data, specs in [*forms, (game.briefing(), layout.MODERATOR_SHEETS)]:
        book = opened(data, values=False)
        for spec in (spec for spec in specs if spec is not layout.ORDERS and spec.name in book):
            sheet = book[spec.name]
            is_blank = "Read me" in book and spec in (layout.MAGES, layout.UNITS)
            headers = [column.name for column in spec.columns if not (is_blank and column.shown)]
            assert [cell.value for cell in sheet["A" if spec.labelled else 1]] == headers
            assert all(cell.data_type != "f" for row in sheet.iter_rows() for cell in row)


@pytest.mark.slow
def test_the_same_month_gives_the_same_bytes():
    first, second = (Game(power(module="wild")).run(SPARK) for _ in range(2))
    assert (first.workbook(), first.briefing()) == (second.workbook(), second.briefing())
    assert opened(first.workbook()).properties.created.year == 2000


@pytest.mark.slow
@needs_office
def test_saved_totals_are_what_a_spreadsheet_recalculates(tmp_path):
    data = Game(turn=2).run(BLAST, spend("0.1 Ether"), spend("0.2 Geodes", Repeat="monthly")).run(months=9).workbook()
    year = f"xl/worksheets/sheet{read_only(BytesIO(data)).sheetnames.index('Year') + 1}.xml"
    planted = tmp_path / "planted.xlsx"
    with zipfile.ZipFile(BytesIO(data)) as source, zipfile.ZipFile(planted, "w") as copy:
        for name in source.namelist():
            part = source.read(name)
            copy.writestr(name, re.sub(rb"</f><v>[^<]*", b"</f><v>999", part) if name == year else part)
    assert budget(planted.read_bytes())["Ether"]["Closing"][-1] == 999
    [recalculated] = convert([planted], "xlsx", tmp_path / "out")
    for sheet in ("Year", "Next year"):
        assert budget(recalculated.read_bytes(), sheet) == budget(data, sheet)


def test_the_moderator_sees_who_is_missing_and_the_balances_after_the_dry_run():
    build = {"Action": "build", "Unit": "Pikemen", "Amount": "5 Ether", "Delivery": "M5"}
    data = Game(power(), power("Orm")).send(BLAST, build).approve().briefing(Problem("stale", "a file is stale"))
    assert "Orders missing | Orm." in words(data, "Overview")
    assert "Vael | 2 submitted | 10 | 41 | 8 | 8" in words(data, "Overview")
    assert "5 Ether" in words(data, "Dry run")
    assert "a file is stale" in words(data, "Warnings")


def test_the_moderator_sees_doomsday_first_and_odds_in_place_of_dice():
    mighty = power(module="wild")
    mighty.put(Mage("Maren", Rank.ARCHMAGE, {"Destruction": Fraction(5)}))
    sunfall = BLAST | {"Mage": "Maren", "Magic": "Destruction 5", "Name": "Sunfall", "Options": "doomsday"}
    doomsday, spark = rows(Game(mighty).send(SPARK, sunfall).briefing(), "Releases")[1:]
    assert (doomsday[0], spark[0]) == ("Y1 M2", "Y1 M1")
    assert doomsday[2].startswith("Sunfall (doomsday spell")
    assert sum(map(float, re.findall(r"([\d.]+)%", spark[4]))) == pytest.approx(100, abs=0.2)


def test_the_moderator_s_sheets_come_filled_with_what_is_waiting():
    game = Game().send(BLAST | {"Mage": "Ysolde", "Magic": "Mental 1"})
    [(question, *_, answer, _, _, _, _)] = rows(game.briefing(), "Rulings")[1:]
    assert answer is None
    event = {"Power": "Vael", "Event": "lose", "Subject": "Pikemen", "Detail": "1/2", "When": "after orders"}
    game.world.inbox.rulings[question] = Ruling(Answer.WAIVE, "a scroll")
    game.world.inbox.events["key"] = Row(event | {"Reason": "an ambush"})
    game.world.places["harrow"] = Place("Harrow", jams=("Mental", "Movement"))
    data = game.briefing()
    assert rows(data, "Rulings")[1][-5:] == ("waive", None, "a scroll", None, None)
    assert [v.formula1 for v in opened(data)["Rulings"].data_validations.dataValidation if v.type] == ['"waive,deny"']
    assert rows(data, "Events")[1:] == [(*event.values(), "an ambush", None, None, "e1-key", None)]
    assert rows(data, "Places")[1:] == [("Harrow", "stable", "Mental, Movement", None)]


def test_the_untouched_template_lacks_only_its_name():
    roster = read_roster(open_spreadsheet("blank.xlsx", template()), REFEREE.rules, 0)
    assert [(problem.sheet, problem.cell) for problem in roster.problems] == [("Power", "B1")]
    assert roster.warnings == []


def test_the_template_s_examples_import_and_their_orders_run():
    book, examples = opened(template()), {}
    page = iter(book["Read me"].values)
    for title, *rest in page:
        if title.startswith("Example rows for "):
            header, lines = next(page), examples.setdefault(title.split()[-1], [])
        elif title.startswith("The grey tabs"):
            break
        elif examples:
            lines.append({name: str(cell) for name, cell in zip(header, (title, *rest), strict=True) if cell})
    book["Power"]["B1"] = "Vael"
    for spec in (layout.BUDGET, layout.MAGES, layout.UNITS):
        for row, cells in enumerate(examples[spec.name], 2):
            for at, column in enumerate(spec.columns, 1):
                book[spec.name].cell(row, at, cells.get(column.name))
    book.save(filled := BytesIO())
    roster = read_roster(open_spreadsheet("Vael.xlsx", filled.getvalue()), REFEREE.rules, 0)
    assert roster.problems == []
    results = Game(roster.power).run(*examples["Orders"]).last.reports[1].results
    assert [result.accepted for result in results] == [True] * 3


def test_a_written_workbook_imports_as_the_same_power():
    game = Game().run(BLAST | {"Options": "store", "Name": "Sunfall"}, spend("0.0001 Ether"))
    roster = read_roster(open_spreadsheet("Vael.xlsx", game.workbook()), REFEREE.rules, game.world.turn)
    assert roster.problems == roster.warnings == []
    assert roster.power.balances["Ether"] == Decimal("45.9999")
    assert roster.power.mages == game.world.powers[1].mages
    assert [(casting.name, casting.state) for casting in roster.power.castings.values()] == [("Sunfall", "stored")]


def test_the_units_sheet_prints_two_pages_wide_with_the_row_numbers_on_both():
    sheet = opened(Game().workbook())["Units"]
    assert (sheet.page_setup.fitToWidth, sheet.print_options.headings) == (2, True)


@pytest.mark.parametrize(("repeat", "months"), [("monthly", 12), ("5", 5), ("4", 4), ("3", 3), ("30", 12)])
def test_the_bar_of_a_repeating_order_goes_on_into_the_next_year(repeat, months):
    game = Game(turn=9).send(spend("1 Ether", Repeat=repeat))
    view = PowerView(game.world.powers[1], game.world.situation(REFEREE.rules))
    [bar] = Calendar(forecast_of(view, game.world.inbox.submissions[1])).sections[Heading.HELD]
    assert (bar.first, bar.last) == (9, 9 + months - 1)


@pytest.mark.slow
def test_a_report_with_nothing_in_it_is_left_out_and_the_sheets_for_typing_in_stay():
    reports = {"Results", "Calendar", "Castings", "Builds"}
    newcomer = set(read_only(BytesIO(Game().workbook())).sheetnames)
    assert not newcomer & reports
    assert {"Orders", "Power", "Budget", "Mages", "Units", "Spellbook", "Claims"} <= newcomer

    slow = BLAST | {"Magic": "Destruction 4 + Movement 3", "AoE": "I"}
    assert set(read_only(BytesIO(Game().run(slow).workbook())).sheetnames) & reports == {
        "Results",
        "Calendar",
        "Castings",
    }
