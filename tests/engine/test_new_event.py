"""An event is one definition and one registration."""

from loe.engine.events import EVENTS
from loe.engine.events.context import Event
from tests.support.harness import REASON
from tests.support.messages import mentions


@Event("knight", subject="a mage")
def knight(context):
    """An honour."""
    return f"{context.mage('active').name} was knighted"


def test_a_registered_event_is_read_checked_and_told(play, monkeypatch):
    monkeypatch.setitem(EVENTS, "knight", knight)
    play.event("knight", "Pip")
    play.event("knight", when="after orders")
    play.month()
    assert play.was_told("Pip", "knighted", REASON)
    assert mentions(play.last.warnings[0].cause, "knight", "Subject", "a mage")
