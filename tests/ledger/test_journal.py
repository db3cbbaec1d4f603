"""Reading the journal."""

from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import event

from loe.campaign.folder import Folder
from loe.engine.acts import Turn
from loe.engine.model.codec import encode
from loe.ledger.journal import Journal, Seal


@given(st.lists(st.booleans()))
def test_an_entry_is_undone_if_any_undo_reaches_over_it(turns):
    number, standing, undos = 1, [], []
    for is_turn in turns:
        if is_turn:
            standing.append(number)
        elif standing:
            undos.append(Seal(number + 3, 0, "", "undo", "", standing.pop()))
        number += 3
    journal = Journal.__new__(Journal)
    journal.seals = lambda act: undos
    for entry in range(number + 2):
        assert journal.is_undone(entry) == any(undo.back_to < entry < undo.number for undo in undos)


def test_no_query_of_a_turn_reads_the_whole_history(played):
    asked = []
    with Folder(played.folder).unit_of_work() as uow:
        event.listen(uow.connection, "before_cursor_execute", lambda *arguments: asked.append(arguments[2:4]))
        assert uow.month(uow.world.turn - 1)
        assert list(uow.journal.lines(since=1, power=1))
        assert uow.journal.hash_of(1)
    plans = {step[3] for query, values in asked for step in played.rows(f"EXPLAIN QUERY PLAN {query}", *values)}
    assert all(plan.startswith("SEARCH") for plan in plans), plans


def test_what_one_reader_does_to_the_world_is_not_seen_by_the_next(played):
    folder = Folder(played.folder)
    with folder.unit_of_work() as uow:
        stored = encode(uow.world)
        uow.perform(Turn(uow.world.turn))
        assert encode(uow.world) != stored
    with folder.unit_of_work() as uow:
        assert encode(uow.world) == stored
