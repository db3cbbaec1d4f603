"""Checks a workbook's orders, and a post beside it, against the state that the workbook carries."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from loe.engine.model.submission import Submission
from loe.engine.orders.arrivals import Arrival, Intent, receive
from loe.engine.orders.order_list import OrderList
from loe.formats.file_types import PASTED
from loe.reports.data import OwnWork, PowerView
from loe.reports.forecast import Checked
from loe.reports.order_list import change_notes, sentences_of
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.text import name_key
from loe.workbooks.audit.claims import compare_own_figures
from loe.workbooks.embedded_state import check_version, unpack
from loe.workbooks.player_sheets import own_work_after
from loe.workbooks.read.posts import open_post, read_post
from loe.workbooks.read.spreadsheet import File, Spreadsheet, open_file, unused_maps, without_repeats
from loe.workbooks.read.submission import Header, read_header, read_submission

Play: TypeAlias = Callable[[PowerView, Submission], Checked]
"""Plays a list of orders, and decides how far the forecast goes."""


class Check:
    """What a list of a workbook's orders would do. `warnings` are the files'; each order's own are in the prospect."""

    def __init__(self, workbook: "OpenWorkbook", submission: Submission, play: Play, warnings: list[Problem]) -> None:
        view = workbook.power_view
        self.power = view.power.name
        self.turn = view.situation.turn
        self.submission = submission
        self.prospect, self.forecast = play(view, submission)
        self.sentences = sentences_of(self.prospect, view.situation)
        """Each order in full, by the id of its result."""
        self.notes: tuple[str, ...] = ()
        """What a post does to the workbook's orders."""
        figures = compare_own_figures(workbook.book, view, submission.rows(view.power), self.prospect.report.results)
        self.compared = figures.compared
        """How many of the player's own figures were compared, by sheet."""
        stopped = [Problem("over-limit", self.forecast.stopped)] if self.forecast and self.forecast.stopped else []
        newer = check_version(view, workbook.book.name)
        self.warnings = [*newer, *warnings, *stopped, *figures.problems, *figures.warnings]


class OpenWorkbook:
    """A workbook that loe wrote, with the state in its hidden sheet. These `names` come before the campaign's maps."""

    def __init__(self, file: File, names: Mapping[str, str]) -> None:
        book = open_file(file)
        self.power_view = unpack(book)
        self._power, self._situation = self.power_view.power, self.power_view.situation
        self._names = names
        self.book = book.mapped(names).mapped(self._power.mapping)

    def listed(self, submission: Submission) -> OrderList:
        """That list of the power's orders, ready to be edited."""
        return OrderList(self._power, self._situation, submission)

    def check(self, post: File | None, play: Play) -> Check:
        """Try its orders, and then the post's."""
        posted = open_file(post) if post else None
        refuse_if(unused_maps(self._names, [self.book, posted] if posted else [self.book]))
        submission = self.own_orders()
        if not posted:
            return Check(self, submission, play, submission.warnings)
        after, file, remarks = self.receive_post(submission, posted, Intent())
        check = Check(self, after, play, list(dict.fromkeys((*after.warnings, *file.warnings, *remarks))))
        check.notes = () if after == submission else change_notes(self.listed(after))
        return check

    def own_orders(self) -> Submission:
        """Return the list that the workbook would make, with the warnings that the power has not had before."""
        header = read_header(self.book, self._situation.turn)
        refuse_if(header.problems + self._disagreements(header, "workbook"))
        sent, warnings = read_submission(self.book, self._power, self._situation)
        warnings += own_work_after(self.book, self._situation.turn, OwnWork())[1]
        sent = sent.with_warnings(warnings if self._names else without_repeats(warnings, self._power))
        return receive(self.listed(Submission()), sent, Intent()).submission

    def receive_post(self, onto: Submission, book: Spreadsheet, intent: Intent) -> Arrival:
        """Take a post, or pasted cells, onto a list of the workbook's power."""
        book = book.mapped(self.book.mapping)
        if post := open_post(book, self._situation):
            refuse_if(post.header.problems + self._disagreements(post.header, "post"))
            sent, warnings = read_post(book, post, onto.with_spellbook(self._power), self._situation)
        elif book.name == PASTED:
            sent, warnings = read_submission(book, self._power, self._situation)
        else:
            kind = "a CSV file; paste its rows as a post" if book.is_csv else "a workbook; check it alone"
            message = f"only a post is checked beside a workbook, and this is {kind}"
            raise Refused(Problem("unreadable", message, file=book.name))
        return receive(self.listed(onto), sent.with_warnings(without_repeats(warnings, self._power)), intent)

    def _disagreements(self, header: Header, kind: str) -> list[Problem]:
        power, situation = self._power, self._situation
        problems = []
        is_own = name_key(header.name) in map(name_key, (power.name, *power.former_names))
        if header.name and not is_own and situation.full_name(header.name) != power.name:
            message = f"this workbook was written for {power.name}, not {header.name}; put that name in the {kind}"
            problems.append(Problem("unknown-power", message, "Name"))
        if header.turn not in (None, situation.turn):
            month = show_turn(situation.turn)
            message = f"this workbook was written for {month}; put that in the {kind}, or use the newer workbook"
            problems.append(Problem("wrong-turn", message, "Turn"))
        return [header.row.locate(problem) for problem in problems]
