"""The workbooks that go out, as bytes. The same input always gives the same bytes."""

from loe.reports.data import WorkbookData
from loe.rules.problems import Problem
from loe.workbooks.write.moderator import moderator_workbook
from loe.workbooks.write.power import power_workbook, template

__all__ = ["moderator_workbook", "power_workbook", "template", "workbook_or_fault"]


def workbook_or_fault(data: WorkbookData) -> bytes | Problem:
    """Write a power's workbook, or say why not. No fault in it may keep the other powers from theirs."""
    try:
        return power_workbook(data)
    except Exception as error:
        name = data.power_view.power.name
        return Problem("not-written", f"a fault in loe kept {name}'s workbook from being written: {error!r}")
