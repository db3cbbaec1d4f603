"""The moderator's answers to the month's questions."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct, field

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.questions import Answer, Question, Ruling
from loe.rules.amounts import Amounts, show_amounts
from loe.rules.problems import Problem
from loe.rules.rows import Row
from loe.rules.text import listing

_QUESTION_ID = re.compile("q[0-9a-f]{8}")


class RulingCommand(Struct, frozen=True, kw_only=True):
    question: str
    """Its id, in lower case."""
    answer: Answer
    reason: str
    price: Amounts = field(default_factory=dict)
    source: Row = Row({})
    """The row that it was read from, at whose cells its faults are shown."""

    @property
    def ruling(self) -> Ruling:
        """To approve at a price is to set that price."""
        priced = self.answer is Answer.APPROVE and self.price
        return Ruling(Answer.PRICE if priced else self.answer, self.reason, self.price)

    def problem(self, code: str, message: str, column: str) -> Problem:
        return self.source.locate(Problem(code, message, column))


def coherent(commands: Iterable[RulingCommand], problems: list[Problem]) -> list[RulingCommand]:
    """The last command for each question, leaving out as a problem any whose parts do not go together."""
    latest = {}
    for command in commands:
        if bool(command.price) == (command.ruling.answer is Answer.PRICE):
            latest[command.question] = command
        else:
            message = "the answer price, and no other, takes a Price such as 6 Ether; change one of the two"
            problems.append(command.problem("unreadable", message, "Price"))
    return list(latest.values())


def changed_rulings(uow: UnitOfWork, commands: Iterable[RulingCommand]) -> dict[str, Ruling]:
    """Those that are not in force already. A workbook may be an old one, so what it replaces is pointed out."""
    changed = {}
    for command in commands:
        old = uow.world.inbox.rulings.get(command.question)
        if old == command.ruling:
            continue
        changed[command.question] = command.ruling
        if old and command.source.file and old.answer != command.ruling.answer:
            message = f"this replaces your earlier answer to {command.question}, {old.answer}"
            uow.warnings.append(command.problem("replaced", message, "Answer"))
    return changed


def check_rulings(uow: UnitOfWork, commands: Iterable[RulingCommand], questions: Sequence[Question]) -> list[Problem]:
    """A ruling may answer a dry run whose files have not been submitted yet, so one with no question is kept."""
    asked = {question.id: question for question in questions}
    problems = []
    for command in commands:
        answer = command.ruling.answer
        if question := asked.get(command.question):
            if answer not in question.answers:
                message = f"{answer} does not answer a {question.topic}; choose {listing(question.answers, 'or')}"
                problems.append(command.problem("unreadable", message, "Answer"))
        elif not _QUESTION_ID.fullmatch(command.question):
            message = f"'{command.question}' is not the id of a question; copy one from loe turn --dry-run"
            problems.append(command.problem("unknown-question", message, "Question"))
        else:
            message = (
                f"question {command.question} does not arise, so this ruling is kept in case it does: either its "
                "order has not been submitted, or another ruling settled it, as when a stored counter has fired already"
            )
            uow.warnings.append(command.problem("unknown-question", message, "Question"))
    return problems


def describe_ruling(question: str, ruling: Ruling) -> str:
    answer = show_amounts(ruling.price) if ruling.price else ruling.answer
    return f"Question {question}: {answer}. ({ruling.reason})"
