"""All that reports are made from. A power's data holds nothing of any other power but its name."""

import re

from msgspec import Struct, field

from loe.engine.model.power import Power
from loe.engine.model.records import Entry, Line, Report
from loe.engine.model.situation import Question, Situation
from loe.engine.model.submission import Submission
from loe.engine.model.world import Place, World
from loe.engine.phases.month import Month
from loe.formats.styled import Parts, StyledCell, StyledSheet
from loe.reports.corrections import Corrections, month_so_far
from loe.reports.document import Paragraph
from loe.rules.amounts import Amounts, PriceInputs
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused, Unreadable
from loe.rules.rows import Row


class Fill(Struct, frozen=True):
    """A formula that is filled down from its `first` cell."""

    first: StyledCell
    last_row: int


class Beside(Struct, frozen=True):
    """An order as it was typed, and the player's cells in its row."""

    order: Row
    cells: tuple[StyledCell, ...]


class OwnColumns(Struct, frozen=True, omit_defaults=True):
    """A player's columns on Orders, numbered from 1 as `headings` lists them. `sheet` has the cells beside no order."""

    headings: tuple[str, ...]
    sheet: StyledSheet
    fills: tuple[Fill, ...] = ()
    orders: tuple[Beside, ...] = ()
    turn: int = 0
    """The month for which the orders were typed."""


class OwnWork(Struct, frozen=True, omit_defaults=True):
    """All that is kept for one power."""

    sheets: tuple[StyledSheet, ...] = ()
    columns: OwnColumns | None = None
    names: dict[str, Parts] = field(default_factory=dict)
    """The workbook's named ranges and formulas."""
    claims: tuple[StyledCell, ...] = ()
    """The cells of the Claims sheet that hold formulas."""


NO_RECAP = Problem(
    "no-state", "this workbook is too old to carry its results and books; ask the moderator for a new one"
)

_STAMP = re.compile(r"campaign ([0-9a-f]+), entry (\d{1,12}), hash ([0-9a-f]{64})")


class Stamp(Struct, frozen=True):
    """The head of the ledger's chain when a workbook was written."""

    campaign: str
    entry: int
    hash: str

    def __str__(self) -> str:
        return f"campaign {self.campaign}, entry {self.entry}, hash {self.hash}"


def parse_stamp(text: str) -> Stamp:
    """Read a workbook's Ledger cell."""
    if not (parts := _STAMP.fullmatch(text.lower())):
        raise Unreadable("the Ledger cell has been edited; copy it from the workbook as it was sent, or clear it")
    return Stamp(parts[1], int(parts[2]), parts[3])


class Recap(Struct, frozen=True):
    """What a power's report and budget tell of the past, in a form small enough for its workbook to carry."""

    since: int
    brought_forward: Amounts
    entries: list[Entry]
    """Those from the turn `since` on. Like ones of a month are added together, and have no words."""
    changes: dict[str, Amounts]
    """The balances before the last month run, and how they have changed, under the names of their columns."""
    happenings: dict[str, list[Paragraph]]
    """The results and notices, under their headings."""


class PowerView(Struct, frozen=True):
    """What a power's open month is planned from. Its workbook carries a copy, for the player's own check."""

    power: Power
    situation: Situation = field(name="setting")
    places: dict[str, Place] = field(default_factory=dict)
    """Only those where it has a mage or a unit."""
    dice: dict[str, int] = field(default_factory=dict)
    """In a workbook, how many dice were rolled last month under each label, so that `verify` misses none."""
    prices: dict[int, PriceInputs] = field(default_factory=dict)
    """In a workbook, what went into the prices on its Statement, by entry, so that an audit can guess at a slip."""
    version: str = ""
    """In a workbook, that of the loe that wrote it."""
    recap: Recap | None = None

    def past(self) -> Recap:
        """Its `recap`, which an older workbook lacks."""
        if not self.recap:
            raise Refused(NO_RECAP)
        return self.recap


class WorkbookData(Struct, frozen=True):
    """All that one power's workbook is made from.

    `lines` are its entries from the turn `since` on, and `brought_forward` its balances before them.
    `since` is M1 of the year of the last month run, so the workbook that asks for M1's orders has the whole old year.
    """

    power_view: PowerView
    stamp: Stamp
    commitment: str
    since: int
    brought_forward: Amounts = field(default_factory=dict)
    lines: list[Line] = field(default_factory=list)
    report: Report | None = None
    """The last month run; None for a power that has not played one."""
    submission: Submission | None = None
    """What it has sent for the open turn already, which its order form starts from."""
    corrections: Corrections | None = None
    """The corrections made in the open month."""
    own_work: OwnWork = field(default_factory=OwnWork)
    news_stamp: Stamp | None = None
    """The one that last month's news carries."""

    @property
    def so_far(self) -> Report:
        """What has happened to the power in the open month."""
        return month_so_far(self.power_view.power, self.power_view.situation.turn, self.corrections)


class ModeratorData(Struct, frozen=True):
    """For the moderator's workbook: the world at the open turn, and a dry run of it with what has been handed in."""

    stamp: Stamp
    world: World
    preview: Month
    ahead: World
    """The world as the dry run leaves it."""
    last: Month | None = None
    warnings: list[Problem] = field(default_factory=list)
    rules: HouseRules = field(default_factory=HouseRules)

    @property
    def questions(self) -> list[Question]:
        """Open ones first, then answered ones, then refusals that could be waived."""
        return sorted(self.preview.questions, key=lambda question: (not question.is_open, question.topic == "refusal"))
