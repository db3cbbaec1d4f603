"""Two small powers, and what a moderator does with the files that loe writes for them."""

from contextlib import redirect_stderr, redirect_stdout, suppress
from io import StringIO
from pathlib import Path

from loe.campaign.folder import Folder
from loe.cli import main
from loe.ledger.journal import Journal
from scripts.forms import type_rows
from tests.support.edits import dump, load
from tests.support.office import read_only
from tests.support.play import Game

VAEL = {
    "Budget": [{"Resource": "Ether", "Balance": 40}, {"Resource": "PP", "Balance": 20}],
    "Mages": """
        | Name   | Rank   | Magic                                   | Count | Place | Module |
        | Ysolde | Oracle | Destruction 4 + Movement 5 + Creation 3 |       | Spire |        |
        | Choir  | Adept  | Destruction 2                           | 2     | Spire | wild   |
    """,
    "Units": """
        | Name  | Kind          | Base cost | Advancement | Batches |
        | Guard | technological | 1         | 2           | 3       |
        | Imps  | summoned      | 1         | 2           |         |
    """,
    "Castings": """
        | Name    | Kind        | State  | Magic         | AoE | Mage   | Vessel | Unit  | Batch |
        | Sunfall | spell       | stored | Destruction 4 | III | Ysolde | Orb    |       |       |
        | Haste   | enchantment | active | Movement 2    |     | Ysolde |        | Guard | #2    |
    """,
}
OSK = {
    "Budget": [{"Resource": "Ether", "Balance": 40}, {"Resource": "Geodes", "Balance": 5}],
    "Mages": [{"Name": "Nuala", "Rank": "Master", "Magic": "Destruction 3 + Movement 1"}],
}
BARGAIN = {"Action": "summon", "Mage": "Ysolde", "Magic": "Creation 2", "Unit": "Imps", "Options": "bargain"}
"""Level 2 is 2 Ether, and the imps 1 × 2 = 2 PP."""


def spend(ether):
    return {"Action": "spend", "Amount": f"{ether} Ether"}


def cells(problems):
    return [f"{problem['sheet']}!{problem['cell']}" for problem in problems]


def read(path, sheet):
    header, *body = read_only(path)[sheet].values
    return [dict(zip(header, row, strict=False)) for row in body if any(row)]


def words(path):
    book = read_only(path)
    shown = (sheet for sheet in book if sheet.sheet_state == "visible")
    return "\n".join(str(value) for sheet in shown for row in sheet.values for value in row if value)


class Table(Game):
    def say(self, *arguments):
        """What the command prints for a person."""
        with redirect_stdout(output := StringIO()), redirect_stderr(output), suppress(SystemExit):
            main(["-C", str(self.folder), *map(str, arguments)])
        return output.getvalue()

    def event(self, *arguments, exits=0):
        return self.run("event", *arguments, "--reason", "The story says so", exits=exits)

    def submit(self, **tables):
        return self.run("submit", *(self.orders(name, rows) for name, rows in tables.items()))

    def ether(self, name="Vael"):
        return self.power(name)["balances"]["Ether"]

    def castings(self, name="Vael"):
        return [casting["name"] for casting in self.power(name)["castings"]]

    def questions(self, *command):
        return self.run(*command or ["turn"], "--dry-run")["questions"]

    def entries(self):
        with Folder(self.folder).database.transaction(write=False) as connection:
            return Journal(connection).head

    def form(self, name):
        """The workbook that asks that power for the open turn's orders."""
        status = self.run("status")
        tag = f"Y{status['year']}-M{status['month']:02}"
        return self.folder / "workbooks" / tag / f"{name}-{tag}.xlsx"

    def briefing(self, *files):
        return Path(self.run("turn", *files, "--dry-run")["moderator"])

    def fill(self, path, *edits, **rows):
        """A copy with rows added, and with each edit made: (sheet, a value in the row, {column: new value})."""
        book = load(path)
        for sheet, key, changes in edits:
            header, *body = book[sheet].iter_rows()
            [row] = [row for row in body if key in [cell.value for cell in row]]
            for column, value in changes.items():
                row[[cell.value for cell in header].index(column)].value = value
        type_rows(book, **rows)
        return self.file(dump(book))
