"""What a player can prove without the moderator, on the three months that `conftest` adds up."""

import pytest

from loe import player
from tests.support.edits import dump, load


def written(game, month):
    return game.folder / "workbooks" / f"Y1-M{month:02}" / f"Vael-Y1-M{month:02}.xlsx"


def forged(path, change):
    """The workbook after `change` has had its Statement's rows of Ether, as cells by column."""
    book = load(path)
    header, *rows = [row for row in book["Statement"].iter_rows() if sum(cell.value is not None for cell in row) > 1]
    named = [{title.value: cell for title, cell in zip(header, row, strict=True)} for row in rows]
    change([row for row in named if row["Resource"].value == "Ether"])
    return "forged.xlsx", dump(book)


def change_an_amount(rows):
    rows[2]["Amount"].value += 1


def change_an_amount_and_every_balance(rows):
    change_an_amount(rows)
    for row in rows[2:]:
        row["Balance"].value += 1


def delete(row):
    for cell in row.values():
        cell.value = None


def move_one_ether_between_entries(rows):
    change_an_amount(rows)
    rows[2]["Balance"].value += 1
    rows[3]["Amount"].value -= 1


@pytest.mark.parametrize(
    "change",
    [change_an_amount, change_an_amount_and_every_balance, lambda rows: delete(rows[0]), lambda rows: delete(rows[-1])],
)
def test_a_statement_that_does_not_add_up_fails_once(three_months, change):
    [problem] = player.verify(forged(written(three_months, 4), change)).problems
    assert (problem.code, problem.sheet) == ("statement-differs", "Statement")


def test_a_rewritten_month_that_still_adds_up_fails_against_the_earlier_workbook(three_months):
    earlier, later = written(three_months, 3), written(three_months, 4)
    assert player.verify(later, earlier).problems == []
    rewritten = forged(later, move_one_ether_between_entries)
    assert player.verify(rewritten).problems == []
    assert [problem.code for problem in player.verify(rewritten, earlier).problems] == ["statement-differs"] * 2


def test_a_correction_passes_and_is_named(played):
    earlier = ("earlier.xlsx", written(played, 4).read_bytes())
    played.run("adjust", "Vael", "--add", "2 Ether", "--reason", "found")
    played.turn()
    verified = player.verify(written(played, 5), earlier)
    [correction] = verified.corrections
    assert (verified.problems, "Y1 M4, +2" in correction) == ([], True)


def summary_of(path):
    return {row[0]: row[1] for row in load(path)["Summary"].iter_rows(max_col=2, values_only=True)}


def test_the_news_has_every_workbooks_stamp_and_the_months_corrections(played):
    def news(month):
        return (played.folder / "news" / f"Y1-M{month:02}.md").read_text(encoding="utf-8")

    stamp = summary_of(written(played, 4))["Ledger"]
    assert stamp == summary_of(written(played, 4).with_name("Korr-Y1-M04.xlsx"))["Ledger"]
    assert (stamp in news(3), "No corrections" in news(3)) == (True, True)

    played.run("adjust", "Vael", "--add", "2 Ether", "--reason", "found")
    played.run("void", "Vael", "--turn", "Y1 M2", "--row", "2", "--reason", "slip")
    assert summary_of(written(played, 4))["Ledger in the news"] == stamp
    played.turn()
    assert (summary_of(written(played, 5))["Ledger"] in news(4), "2 corrections" in news(4)) == (True, True)
