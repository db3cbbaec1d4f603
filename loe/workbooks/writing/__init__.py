"""The workbooks that go out, as bytes. The same input always gives the same bytes."""

from loe.workbooks.writing.blank import template
from loe.workbooks.writing.moderator import moderator_workbook
from loe.workbooks.writing.power import power_workbook

__all__ = ["moderator_workbook", "power_workbook", "template"]
