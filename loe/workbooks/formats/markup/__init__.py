"""From BBCode, Markdown, Discord or MediaWiki text to numbered plain lines that say what they were.

People mix these dialects in one post, and mean each line by itself. The libraries for them each read one dialect, and
CommonMark joins a line to the quotation above it, which would lose an order. So one scanner reads them all.
"""

from loe.workbooks.formats.markup.lines import TextLine, has_table_rule, read_markup

__all__ = ["TextLine", "has_table_rule", "read_markup"]
