"""What the moderator has changed since a month was played. The stored month never changes, so reports apply these."""

from msgspec import Struct, field

from loe.engine.model.records import Release


class VoidedOrder(Struct, frozen=True):
    """`turn` was open when the order was voided."""

    turn: int
    reason: str


class OverruledRoll(Struct, frozen=True):
    outcome: str
    fails: bool
    reason: str


class Corrections(Struct, frozen=True):
    """One power's."""

    voided: dict[str, VoidedOrder] = field(default_factory=dict)
    """By the order's id."""
    overruled: dict[str, OverruledRoll] = field(default_factory=dict)
    """By the casting's number and the order that released it, as text, since a worker is sent these as JSON."""
    withdrawn: set[str] = field(default_factory=set)
    """What it was told of the events that have been taken back."""

    def overrule(self, release: Release, overruling: OverruledRoll) -> None:
        """The latest word stands, and one that brings back the outcome rolled leaves nothing to mark."""
        key = _key(release)
        self.overruled[key] = overruling
        if overruling.outcome == release.outcome:
            del self.overruled[key]

    def overruling_of(self, release: Release) -> OverruledRoll | None:
        return self.overruled.get(_key(release)) if release.outcome else None


def _key(release: Release) -> str:
    return f"{release.casting.number} {release.order}"
