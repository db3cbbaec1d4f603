"""The workbooks that go out, as bytes. The same input always gives the same bytes."""

from loe.workbooks.write.moderator import moderator_workbook
from loe.workbooks.write.power import power_workbook
from loe.workbooks.write.template import template

__all__ = ["moderator_workbook", "power_workbook", "template"]
