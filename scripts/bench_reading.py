"""What reading through openpyxl's `load_workbook` would add to a turn: `python -m scripts.bench_reading`."""

import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

from openpyxl import load_workbook

from loe.campaign import Campaign
from loe.workbooks.layout import BUDGET, CLAIMS, MAGES, ORDERS, POWER, SPELLBOOK, UNITS
from loe.workbooks.read.spreadsheet import open_spreadsheet
from scripts.generator import Size, grow, send_orders
from scripts.office import recalculate

SIZE = Size(powers=3)
MONTHS = 11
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


def main() -> None:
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
