"""The Orders sheet: a form that prices orders as they are typed."""

from loe.workbooks.estimates.form import write_order_form

__all__ = ["write_order_form"]
