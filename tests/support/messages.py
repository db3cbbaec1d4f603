"""Checking the names and figures in a message, so that it can be reworded without a test failing."""

import re


def mentions(text, *particulars):
    """Whether one line of the text has them all, in this order and each whole: `2` is not in `12`, `2.5` or `-2`."""
    whole = (rf"(?<![\w.-]){re.escape(each)}(?![\w-]|\.\d)" for each in particulars)
    return bool(re.search(".*".join(whole), text))


def suggesting(name):
    """The words in which any message offers that name in place of a misspelt one."""
    return f"did you mean {name}?"
