"""A campaign in memory, and the workbooks that are written from it."""

from decimal import Decimal
from fractions import Fraction
from io import BytesIO

import openpyxl

from loe.engine.acts import Join, Turn
from loe.engine.model.holdings import Mage, Resource, Unit
from loe.engine.model.power import Power
from loe.engine.model.records import Line
from loe.engine.model.situation import Answer, Ruling
from loe.engine.model.submission import Submission
from loe.engine.model.world import GameConfig, World
from loe.engine.phases.month import run_month
from loe.modules.attached import Attachment
from loe.reports.data import ModeratorData, PowerView, Stamp, WorkbookData
from loe.rules.amounts import total
from loe.rules.calendar import year_start
from loe.rules.ranks import Rank
from loe.rules.rows import Row
from loe.rules.units import Design, Kind
from loe.workbooks.write import moderator_workbook, power_workbook

REFEREE = GameConfig(seed="seed")
STAMP = Stamp("ab12", 7, "f" * 64)
BLAST = {"Action": "cast", "Mage": "Ysolde", "Magic": "Destruction 4", "AoE": "III"}
"""1 Ether for High Magic, and 2 for class III less Destruction's free class."""
SPARK = {"Action": "cast", "Mage": "Ysolde", "Magic": "Destruction 2", "AoE": "II", "Name": "Spark"}


def power(name="Vael", *, module=None, mage="Ysolde"):
    """Starts with 10 Ether and 8 Geodes; gains 40 Ether a year and 1 a month; pays 2 a year for its mage."""
    made = Power(0, name)
    for resource in (Resource("Ether", Decimal(40), Decimal(1)), *map(Resource, ("Geodes", "PP", "Research"))):
        made.put(resource)
    made.balances |= {"Ether": Decimal(10), "Geodes": Decimal(8)}
    magic = {"Destruction": Fraction(5), "Movement": Fraction(5)}
    made.put(Mage(mage, Rank.ARCHMAGE, magic, upkeep=Decimal(2), module=module and Attachment(module)))
    made.put(Unit("Pikemen", Design(Kind.TECHNOLOGICAL, Fraction(1), Fraction(2))))
    return made


def spend(amount, **more):
    return {"Action": "spend", "Amount": amount, **more}


class Game:
    """A campaign with a list for its ledger. The first power is the one whose orders and workbook these are."""

    def __init__(self, *powers, turn=0):
        self.world, self.lines, self.last = World(turn), [], None
        powers = powers or (power(),)
        self.act(Join(powers, ("start.xlsx",) * len(powers), "the start"))

    def act(self, act):
        outcome = act.apply(self.world, REFEREE)
        for each in self.world.powers.values():
            self.lines += [Line(n, entry) for n, entry in enumerate(each.unposted, len(self.lines) + 1)]
            each.unposted.clear()
        return outcome

    def send(self, *orders):
        rows = tuple(Row(cells, n, "Vael.xlsx", "Orders") for n, cells in enumerate(orders, 2))
        self.world.inbox.submissions[1] = Submission.of(rows)
        return self

    def approve(self):
        questions = Turn(self.world.turn).apply(self.world.copy(), REFEREE).questions
        self.world.inbox.rulings |= {question.id: Ruling(Answer.APPROVE, "a bargain") for question in questions}
        return self

    def run(self, *orders, months=1):
        for _ in range(months):
            self.last = self.send(*orders).act(Turn(self.world.turn))
        return self

    def workbook(self):
        since = year_start(self.last.turn if self.last else self.world.turn)
        lines = [line for line in self.lines if line.entry.power == 1]
        before = total(item for line in lines if line.entry.turn < since for item in line.entry.change.items())
        power_view = PowerView(self.world.powers[1], self.world.situation(REFEREE.rules))
        commitment, report = self.world.commitment(REFEREE.seed, 1), self.last and self.last.reports[1]
        lines = [line for line in lines if line.entry.turn >= since]
        return power_workbook(WorkbookData(power_view, STAMP, commitment, since, before, lines, report))

    def briefing(self, *warnings):
        ahead = self.world.copy()
        preview = run_month(ahead, GameConfig())
        return moderator_workbook(ModeratorData(STAMP, self.world, preview, ahead, self.last, list(warnings)))


def opened(data, *, values=True):
    return openpyxl.load_workbook(BytesIO(data), data_only=values)
