"""What the Check column says. The formulas and their saved values share these words."""

from loe.workbooks.estimates.steps import quoted

FINE = "OK"
FREE = "Free; not checked"
HELD = "Held until its Month"
PLAYED = "Played"
RULING = "Needs a ruling"
REFUSED = "Refused"

_REASONS = {
    "aoe-over-rank": "class above the mage's rank",
    "being-too-advanced": "being too advanced",
    "cannot-afford": "cannot afford",
    "enchantment-limit": "no room on the batches",
    "lacks-magic": "lacks the magic",
    "mage-busy": "the mage is busy",
    "mage-unavailable": "the mage is dead or captive",
    "ml-below-advancement": "ML below the unit's level",
    "ml-too-high": "ML too high",
    "no-allowance": "no artificing allowance",
    "not-applicable": "does not apply",
    "not-month-one": "only in M1",
    "not-ready": "not ready for that phase",
    "one-major-per-phase": "one major casting a phase",
    "over-one-batch": "more than one batch",
    "phase-settled": "that phase is over",
    "rank-too-low": "rank too low",
    "unit-not-enchantable": "unit cannot be enchanted",
}


def refusal(code: str) -> str:
    return f"{REFUSED}: {_REASONS.get(code, code.replace('-', ' '))}"


def refused(code: str) -> str:
    """The refusal, for a formula."""
    return quoted(refusal(code))
