"""Playing a campaign through the command line, in this process."""

import json
import shutil
from contextlib import redirect_stdout
from copy import copy
from decimal import Decimal
from io import StringIO
from itertools import count

from loe.cli import main
from scripts.forms import workbook


def run_loe(*arguments, exits=0):
    """The command's JSON answer. Amounts with a decimal point are Decimals."""
    output = StringIO()
    try:
        with redirect_stdout(output):
            main([*map(str, arguments), "--json"])
    except SystemExit as stop:
        assert (stop.code or 0) == exits, output.getvalue()
    return json.loads(output.getvalue(), parse_float=Decimal)


def codes(problems):
    return [problem["code"] for problem in problems]


class Game:
    """A campaign in `folder`. The files that players send are written beside it."""

    def __init__(self, folder, *init):
        self.folder, self._numbers = folder, count(1)
        run_loe("init", folder, *init)

    def copied_into(self, parent):
        """A campaign of its own for one test, which is far quicker than playing this one again."""
        twin = copy(self)
        twin.folder = shutil.copytree(self.folder, parent / self.folder.name)
        return twin

    def run(self, *arguments, exits=0):
        return run_loe("-C", self.folder, *arguments, exits=exits)

    def file(self, data, name=""):
        path = self.folder.parent / (name or f"{self.folder.name}-{next(self._numbers)}.xlsx")
        path.write_bytes(data)
        return path

    def join(self, name, **sheets):
        return self.run("import", self.file(workbook(name, **sheets)))

    def orders(self, name, table=()):
        """A file of that power's orders for the open turn."""
        status = self.run("status")
        return self.file(workbook(name, f"Y{status['year']} M{status['month']}", Orders=table))

    def turn(self, **tables):
        """Runs the month with each named power's orders; the others send nothing."""
        return self.run("turn", *(self.orders(name, table) for name, table in tables.items()), "--allow-missing")

    def power(self, name):
        return self.run("status")["powers"][name]
