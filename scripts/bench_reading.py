"""How long a post takes to read, and what openpyxl would add to a turn: `python -m scripts.bench_reading`."""

import tempfile
import time
import warnings
from collections.abc import Callable
from fractions import Fraction
from itertools import cycle, product
from pathlib import Path

from openpyxl import load_workbook

from loe.campaign import Campaign
from loe.engine.model.holdings import Mage, Unit
from loe.engine.model.power import Power, Spell
from loe.engine.model.situation import Situation
from loe.engine.orders.sentences import SentenceReader
from loe.rules.ranks import Rank
from loe.rules.units import Design, Kind
from loe.workbooks.layout import BUDGET, CLAIMS, MAGES, ORDERS, POWER, SPELLBOOK, UNITS
from loe.workbooks.read.spreadsheet import open_spreadsheet
from scripts.generator import Size, grow, send_orders
from scripts.office import recalculate

SIZE = Size(powers=3)
MONTHS = 11
SYLLABLES = ("bar kel mor tan vex sul dro fen", "ath ior und esk ola imp ary ost", "en ar is um ok ya el on")
LINES = (
    "{mage} casts {spell}, AoE III at Home",
    "move 2 {unit} to Northgate",
    "{mage} enchants {unit} with Destruction 3 for a year",
    "give 5 Ether to Osk every month",
    "With a sigh, {mage} raises her hand and casts {spell} on Osk",
)
READ_BY_A_TURN = (POWER, BUDGET, MAGES, UNITS, SPELLBOOK, CLAIMS, ORDERS)


def processor_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def read_with_loe(files: list[Path]) -> None:
    for file in files:
        book = open_spreadsheet(file.name, file.read_bytes())
        for sheet in READ_BY_A_TURN:
            book.grid(sheet.name)


def read_with_openpyxl(files: list[Path]) -> None:
    """In full, for hidden rows and merges. The second pass, for formulas with no value, is left out in its favour."""
    with warnings.catch_warnings(action="ignore"):
        for file in files:
            load_workbook(file, data_only=True, rich_text=True)


def large_power() -> Power:
    """One with 200 mages, 150 units and 150 spells."""
    names = ["".join(parts).title() for parts in product(*map(str.split, SYLLABLES))]
    power = Power(1, "Vael")
    for name in names[:200]:
        power.put(Mage(name, Rank.ORACLE, {"Destruction": Fraction(5)}, place="Home"))
    for name in names[200:350]:
        power.put(Unit(f"{name} Guard", Design(Kind.TECHNOLOGICAL, Fraction(1), Fraction(2)), "Home"))
    power.spellbook = {name.lower(): Spell(name, "Destruction 4") for name in names[350:500]}
    return power


def read_long_post(power: Power) -> None:
    reader = SentenceReader(power, Situation(0, powers={"Vael": 1, "Osk": 2}))
    things = zip(*(cycle(each.values()) for each in (power.mages, power.units, power.spellbook)), strict=False)
    for line, (mage, unit, spell) in zip(LINES * 100, things, strict=False):
        reader.read(line.format(mage=mage.name, unit=unit.name, spell=spell.name))


def main() -> None:
    power = large_power()
    print(f"500 lines for a power of 500 names are read in {processor_seconds(lambda: read_long_post(power)):.2f} s.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        typed = send_orders(grow(folder / "game", SIZE, MONTHS), SIZE, folder / "typed")
        recalculate(typed, "xlsx", folder / "sent", folder / "office")
        files = sorted((folder / "sent").iterdir())
        ours = processor_seconds(lambda: read_with_loe(files))
        theirs = processor_seconds(lambda: read_with_openpyxl(files))
        turn = processor_seconds(lambda: Campaign(folder / "game").turn(files))
    print(f"A turn of {SIZE.powers} powers takes {turn:.2f} s of processor time.")
    print(f"Its files are read in {ours:.2f} s, and by load_workbook in {theirs:.2f} s.")


if __name__ == "__main__":
    main()
