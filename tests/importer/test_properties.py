"""Seeded: nothing that is filled in goes unseen, and no input gives a traceback."""

import random

import pytest

from loe.reports.profile import PowerProfile
from loe.rules.problems import Refused
from tests.support.layouts import TEXTS, WORKBOOKS, book, read

STRAYS = (
    "Morale: {}",
    "{}x War Canoes",
    "Ether: {}",
    "Geodes: {} (+2 a year)",
    "Base cost: {}",
    "Upkeep: {} WU",
    "+{} tusks",
    "Zed, Master, Mental 3, upkeep {}",
    "Total: {} PP",
    "Boats (TL2, base {})",
    "Income: {}",
    "Garrison {} strong",
    "{}",
)
SCRAPS = [*"|:,;()[]+-x×/#*=\t\n 0", "1/0", "TL", "ML9", "batch", "batches of", "Total", "Name", "Master", "Ether", "½"]


def shown(content, name="karsk.txt"):
    """All that an import would say of the file, the cells or lines that it names, and whether it is refused."""
    try:
        roster, notes = read(content, name, power="Karsk")
    except Refused as refusal:
        return str(refusal), {problem.cell for problem in refusal.problems}, True
    remarks = [*roster.problems, *roster.warnings]
    said = f"{roster.power} {PowerProfile(roster.power, notes).document()} {remarks}"
    return said, {problem.cell for problem in remarks}, bool(roster.problems)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in TEXTS if not name.endswith(".csv")])
def test_a_line_with_a_figure_is_used_or_named(name):
    dice = random.Random(name)
    for _ in range(30):
        lines = TEXTS[name].splitlines()
        at = dice.randrange(1, len(lines) + 1)
        lines.insert(at, dice.choice(STRAYS).format(7919))
        said, named, is_refused = shown("\n".join(lines), name)
        assert is_refused or "7919" in said or f"line {at + 1}" in named, "\n".join(lines)


@pytest.mark.slow
@pytest.mark.parametrize("layout", WORKBOOKS)
def test_a_filled_cell_is_used_or_named(layout):
    """It is named by its own address, its row's, or the header of a column that is not read."""
    dice = random.Random(layout)
    for _ in range(15):
        title = dice.choice(list(WORKBOOKS[layout]))
        cell = f"{dice.choice('ABCDEFGHIJKLMN')}{dice.randrange(2, 18)}"
        value = dice.choice([7919, dice.choice(STRAYS).format(7919)])
        tabs = WORKBOOKS[layout] | {title: WORKBOOKS[layout][title] | {f"${cell}": [[value]]}}
        said, named, is_refused = shown(book(**tabs))
        is_near = any(other[1:] == cell[1:] or other[:1] == cell[0] for other in named)
        assert is_refused or "7919" in said or is_near, (title, cell, value)


@pytest.mark.slow
@pytest.mark.parametrize("name", TEXTS)
def test_any_text_gives_a_power_or_problems(name):
    dice = random.Random(name)
    words = " ".join(TEXTS.values()).split(" ")
    for _ in range(40):
        text = TEXTS[name]
        for _ in range(dice.randrange(1, 12)):
            at = dice.randrange(len(text))
            text = text[:at] + dice.choice(dice.choice((SCRAPS, words))) + text[at + dice.randrange(6) :]
        assert shown(text, name)[0]
