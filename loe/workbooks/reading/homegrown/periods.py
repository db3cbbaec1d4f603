"""The ways to say `a year` and `a month`."""

import re

_EVERY = r"(?:/ ?|\b(?:per|an?|each|every) )"
PERIOD = (
    rf"(?:(?P<year>{_EVERY}(?:year|yr|y|annum)|\b(?:yearly|annual(?:ly)?))"
    rf"|{_EVERY}(?:month|mth|mo|m|turn)|\bmonthly)\b\.?"
)
_A_PERIOD = re.compile(PERIOD, re.IGNORECASE)


def take_period(text: str) -> tuple[str, str]:
    """`Yearly`, `Monthly` or nothing; and the text without it."""
    found = _A_PERIOD.search(text)
    if not found:
        return "", text
    return "Yearly" if found["year"] else "Monthly", f"{text[: found.start()]} {text[found.end() :]}".strip()
