"""A campaign in memory: powers as pipe tables, and each order as one line, `cast | Mage=Ysolde | Magic=D4`."""

from functools import cache
from string import ascii_uppercase

from msgspec.structs import replace

from loe.engine.acts import ApplyEvents, Decide, Join, SetPlace, Submit, Void
from loe.engine.events.command import EventCommand, new_ids
from loe.engine.model.codec import fingerprint
from loe.engine.model.records import Line
from loe.engine.model.situation import Answer, Ruling
from loe.engine.model.submission import OrderFile, Submission
from loe.engine.model.world import GameConfig, Place, World
from loe.engine.orders.arrivals import Intent, Merge, receive
from loe.engine.orders.order_list import OrderList
from loe.engine.phases.month import run_month, settle_phase
from loe.rules.amounts import parse_amounts
from loe.rules.calendar import parse_turn, show_turn
from loe.rules.house import HouseRules
from loe.rules.rows import Row
from loe.workbooks.read.roster.sheets import read_roster
from loe.workbooks.read.spreadsheet import open_spreadsheet
from scripts.forms import workbook
from tests.support.messages import mentions

BUDGET = """
    | Resource | Balance |
    | Ether    | 100     |
    | Geodes   | 20      |
    | PP       | 100     |
    | Research | 50      |
"""
BUDGET_WITH_INCOME = """
    | Resource | Balance | Yearly income | Monthly income | Expires |
    | Ether    | 20      | 10            | 3              |         |
    | Geodes   | 9       |               |                |         |
    | PP       | 0       |               | 4              | month   |
    | Research | 6       | 4             |                | year    |
"""
MAGES = """
    | Name   | Rank     | Magic                      | Count | Free AoE | Preparation speed |
    | Orla   | Oracle   | D5, Move 5, Me5, Cr5, Tr5  |       |          |                   |
    | Ysolde | Archmage | D5, Move 3, Tr4            |       |          |                   |
    | Maren  | Master   | D4, Me4                    |       |          |                   |
    | Adair  | Adept    | D4, Move 3.5               |       |          |                   |
    | Pip    | Disciple | D1                         |       |          |                   |
    | Choir  | Master   | D5, Me4                    | 3     |          |                   |
    | Cham   | Master   | D4, Move 4                 |       | 1        |                   |
    | Swift  | Archmage | D5, Move 5                 |       |          | 3                 |
"""
UNITS = """
    | Name   | Kind          | Base cost | Advancement | Capabilities | Batches |
    | Pikes  | technological | 1         | 2           |              | 3       |
    | Tanks  | technological | 1         | 3.5         |              | 1       |
    | Skiffs | technomagical | 2         | 4           |              | 1       |
    | Golems | artificed     | 1         | 3           |              | 2       |
    | Imps   | summoned      | 1         | 2           | 1            |         |
    | Wyrm   | summoned      | 6         | 4           |              |         |
"""
COLUMNS = (
    *("Action", "Mage", "Magic", "AoE", "Unit", "Quantity", "Capabilities", "ML", "Options", "Name", "Amount"),
    *("Target", "Phase", "Range", "Place", "Vessel", "Month", "Repeat", "Note", "For", "Delivery"),
)
LETTERS = dict(zip(COLUMNS, ascii_uppercase, strict=False))
REASON = "so the story goes"


def sent(name, orders):
    """The first order is on row 2, under the header."""
    lines = ([part.strip() for part in order.split("|")] for order in orders)
    cells = ({"Action": action} | dict(cell.split("=", 1) for cell in rest) for action, *rest in lines)
    rows = tuple(Row(row, number, name, "Orders", LETTERS) for number, row in enumerate(cells, 2))
    return Submission.of(rows)


def fates(results):
    """Each order's status; for a refusal, its problem codes in alphabetical order."""
    return [", ".join(sorted({p.code for p in result.problems})) or str(result.status) for result in results]


def costs(results):
    return [result.cost for result in results]


def warned(result):
    return [warning.code for warning in result.warnings]


@cache
def _workbook(name, labels, sheets):
    return open_spreadsheet(f"{name}.xlsx", workbook(name, power=dict(labels), **dict(sheets)))


class Play:
    """Vael is in play from the start, with the sheets above unless others are given. Methods default to Vael."""

    def __init__(self, start="Y1 M1", *, power=None, Budget=BUDGET, Mages=MAGES, Units=UNITS, **house_rules):
        self.world, self.config = World(parse_turn(start)), GameConfig(HouseRules(**house_rules), seed="a fixed seed")
        self.lines, self.months = [], {}
        self.join("Vael", power=power, Budget=Budget, Mages=Mages, Units=Units)

    def roster(self, name="Vael", *, power=None, whole=True, **sheets):
        book = _workbook(name, tuple((power or {}).items()), tuple(sheets.items()))
        roster = read_roster(book, self.config.rules, self.world.turn, whole=whole)
        assert not roster.problems
        return roster

    def join(self, name, *, power=None, **sheets):
        roster = self.roster(name, power=power, **{"Budget": BUDGET, "Mages": MAGES, "Units": UNITS} | sheets)
        self.perform(Join((roster.power,), (f"{name}.xlsx",), REASON))
        return self

    def perform(self, act):
        """Whole or not at all, as in a campaign."""
        world = self.world.copy()
        act.apply(world, self.config)
        self.world = world
        self._post()

    def _post(self):
        for power in self.world.powers.values():
            self.lines += [Line(number, entry) for number, entry in enumerate(power.unposted, len(self.lines) + 1)]
            power.unposted.clear()

    # The players

    def send(self, *orders, by="Vael", **more):
        self.perform(Submit({self.power(by).id: replace(sent(f"{by}.xlsx", orders), **more)}))

    def add_battle(self, *orders, by="Vael"):
        power = self.power(by)
        current = OrderList(power, self.world.situation(self.config.rules), self.world.submission(power))
        file = replace(sent("battle.csv", orders), files=(OrderFile("battle.csv", repr(orders)),))
        self.perform(Submit({power.id: receive(current, file, Intent(Merge.ADD)).submission}))

    # The months

    def month(self, *orders):
        """Runs the open month, with these orders from Vael if there are any. Returns Vael's results."""
        if orders:
            self.send(*orders)
        self.last = run_month(self.world, self.config)
        self.months[show_turn(self.last.turn)] = self.last
        self._post()
        return self.report().results

    def until(self, turn):
        """Runs months until that one is the open one."""
        while self.world.turn < parse_turn(turn, self.world.turn):
            self.month()

    def monthly(self, months, look):
        """Runs that many months, and returns what `look` sees after each."""
        seen = []
        for _ in range(months):
            self.month()
            seen.append(look())
        return seen

    def dry_run(self, *orders):
        if orders:
            self.send(*orders)
        return run_month(self.world.copy(), GameConfig(self.config.rules))

    def settle(self, phase):
        world = self.world.copy()
        questions = settle_phase(world, self.config, phase)
        self.world = world
        self._post()
        return questions

    # The moderator

    def questions(self, *orders):
        """Those that would stop the turn."""
        return [question for question in self.dry_run(*orders).questions if question.is_open]

    def rule(self, question, answer, price=""):
        self.perform(Decide({question.id: Ruling(Answer(answer), REASON, parse_amounts(price) if price else {})}))

    def ruled(self, answer, *orders, price=""):
        """Runs the month with that answer to the first question that it raises."""
        self.rule(self.dry_run(*orders).questions[0], answer, price)
        return self.month()

    def approved(self, *orders):
        """Runs the month with every question approved."""
        for question in self.questions(*orders):
            self.rule(question, "approve")
        return self.month()

    def event(self, kind, subject="", detail="", *, power="Vael", to="", when="", reason=REASON):
        cells = {"Power": power, "Event": kind, "Subject": subject, "Detail": detail, "When": when, "Reason": reason}
        cells["To"] = to
        letters = dict(zip(cells, ascii_uppercase, strict=False))
        row = Row({column: text for column, text in cells.items() if text}, 2, "moderator.xlsx", "Events", letters)
        earlier = self.months.get(show_turn(self.world.turn - 1))
        recalled = {id: report.releases for id, report in earlier.reports.items()} if earlier else {}
        ids = new_ids(self.world, [EventCommand.from_row(row)])
        self.perform(
            Decide(events={fingerprint(cells): row}) if when else ApplyEvents((row,), recalled=recalled, ids=ids)
        )

    def chart(self, name, **features):
        self.perform(SetPlace(Place(name, **features), REASON))

    def void(self, turn, row):
        """One of Vael's orders, with the other side of it if it is a trade."""
        reports = self.months[turn].reports
        [result] = [result for result in reports[1].results if result.row.number == row]
        sides = {id: r for id, report in reports.items() for r in report.results if r.id in (result.id, result.partner)}
        self.perform(Void(parse_turn(turn), sides, tuple(self.lines), REASON))

    # What is there to see

    def power(self, name="Vael"):
        return self.world.power(name, retired_too=True)

    def report(self, name="Vael"):
        return self.last.reports[self.power(name).id]

    def balance(self, resource="Ether", of="Vael"):
        return self.power(of).balance(resource)

    def castings(self, of="Vael"):
        """As in `Sunfall stored`, oldest first."""
        return [f"{casting.name} {casting.state}" for _, casting in sorted(self.power(of).castings.items())]

    def batches(self, unit, of="Vael"):
        return {number: batch.share for number, batch in self.power(of).units[unit.lower()].batches.items()}

    def enchanted(self):
        """The batch that each casting is on, oldest first."""
        return [casting.batch for _, casting in sorted(self.power().castings.items())]

    def released(self, by="Vael"):
        """Last month's castings, by name."""
        return [release.casting.name for release in self.report(by).releases]

    def casters(self):
        return [release.casting.mage for release in self.report().releases]

    def flags(self, of="Vael"):
        """The codes of last month's warnings that belong to no one order."""
        return [notice.code for notice in self.report(of).notices if notice.code]

    def told(self, power="Vael"):
        return " ".join(notice.text for notice in self.report(power).notices)

    def was_told(self, *particulars, power="Vael"):
        """Whether one of last month's notices mentions them all."""
        return any(mentions(notice.text, *particulars) for notice in self.report(power).notices)
