"""The arrangements for the open month: passes, the deadline and the news. Each can be taken back."""

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Announce, Decide
from loe.engine.model.power import Power
from loe.rules.problems import Problem, Refused, Unreadable
from loe.rules.remedies import Step
from loe.rules.text import choose, plural

_ONLY_STANDING = "Unless its orders come in, only its standing ones will run."


def pass_power(uow: UnitOfWork, power: Power, reason: str, *, set_aside: bool) -> str:
    """Returns what will run for the power."""
    sent = uow.world.submission(power)
    has_sent = sent.is_sent or bool(sent.battles)
    setting_aside = (power.id,) if has_sent and set_aside else ()
    uow.perform(Decide(passes={power.id: reason}, set_aside=setting_aside))
    if setting_aside:
        played = " What a settled phase has played stands." if power.log.results else ""
        return f"What {power.name} has sent is set aside. {_ONLY_STANDING}{played}"
    if has_sent:
        message = f"a pass does not stop the orders that {power.name} has sent"
        uow.warn("orders-stand", message, remedy=Step.SET_ASIDE)
        return f"The orders of {power.name} are in, and they stand: {plural(len(sent.rows(power)), 'order')} will run."
    return f"This month will not wait for {power.name}. {_ONLY_STANDING}"


def withdraw_pass(uow: UnitOfWork, power: Power) -> str:
    inbox = uow.world.inbox
    if power.id not in inbox.passes:
        raise Refused(Problem("nothing-to-withdraw", f"{power.name} has not been passed this month"))
    returning = power.id in inbox.set_aside and power.id not in inbox.submissions
    uow.perform(Decide(passes={power.id: None}))
    if returning:
        return f"{power.name} is no longer passed, and the orders that were set aside will run."
    return f"{power.name} is no longer passed."


def withdraw_deadline(uow: UnitOfWork) -> None:
    if not uow.world.inbox.deadline:
        raise Refused(Problem("nothing-to-withdraw", "this month has no deadline"))
    uow.perform(Decide(deadline=None))


def withdraw_news(uow: UnitOfWork, text: str) -> None:
    try:
        line = choose("line in this month's news", text, {line: line for line in uow.world.news})
    except Unreadable as error:
        raise Refused(Problem("nothing-to-withdraw", str(error))) from None
    uow.perform(Announce(line, withdrawn=True))
