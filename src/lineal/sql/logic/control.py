"""What decides whether a statement of a routine or a script runs."""

from collections.abc import Hashable, Iterator

from lineal.sql.cursor import Cursor
from lineal.sql.ledger import JobRecord
from lineal.sql.logic.notes import Notes, Written
from lineal.sql.logic.wording import words_of
from lineal.sql.script.inert import is_inert
from lineal.sql.session import Frame
from lineal.sql.statements.queries import QUERY_STARTS, WRITES
from lineal.sql.word_sets import word_set

_CALLS = word_set("EXEC EXECUTE CALL PERFORM")
_STOPS = word_set("RAISE RAISERROR RAISE_APPLICATION_ERROR THROW SIGNAL RESIGNAL ASSERT ROLLBACK")
_JUMPS = _STOPS | word_set("RETURN EXIT CONTINUE BREAK LEAVE ITERATE GOTO")
_MESSAGES = word_set("NOTICE INFO LOG DEBUG WARNING")
_SETS_STATE = QUERY_STARTS | WRITES | {"CREATE"}
_HOUSEKEEPING = word_set("CREATE ALTER DROP COMMENT")

_Statements = list[tuple[Cursor, Frame]]


def control(notes: Notes, write: Written) -> tuple[Hashable, ...]:
    """The branches around a write, the jumps past it, and what their conditions may read."""
    own = [each for each in notes.statements if each[1].job is write.frame.job]
    jumps = [(_jump(s, frame), s.at < write.statement.at) for s, frame in own if _is_jump(s)]
    calls = [_guards(f) for s, f in notes.statements if f.guards and s.word in _CALLS]
    if not (jumps or calls or any(frame.guards for _, frame in own)):
        return ()
    writes = {each.statement.at for each in notes.writes}
    others = [(s, frame) for s, frame in own if s.at not in writes and not is_inert(s)]
    is_steered = bool(write.frame.guards) or any(f.guards for s, f in own if _is_jump(s))
    found = (*jumps, *calls, *_state(others, is_steered))
    return (*_guards(write.frame), *dict.fromkeys(found))


def delegation(notes: Notes, job: JobRecord | None) -> tuple[Hashable, ...]:
    """For one that writes nothing itself: when it calls others or stops its caller."""
    own = [each for each in notes.statements if each[1].job is job]
    acts = [(s, f) for s, f in own if s.word in _CALLS or (_is_jump(s) and s.word in _STOPS)]
    if not acts:
        return ()
    steps = [(s, f) for s, f in own if s.word in _CALLS or _is_jump(s)]
    state = _state([(s, f) for s, f in own if not is_inert(s)], any(f.guards for _, f in steps))
    return (*(_jump(*each) for each in steps), *state)


def _state(statements: _Statements, with_text: bool) -> Iterator[Hashable]:
    """Variables and temporary tables carry no trace of the branch that set them."""
    for statement, frame in statements:
        if frame.guards and statement.word not in _HOUSEKEEPING:
            yield statement.word, _guards(frame)
        if with_text and statement.word in _SETS_STATE and not _is_routine(statement):
            yield words_of(statement)


def _is_routine(statement: Cursor) -> bool:
    return statement.word == "CREATE" and statement.has("PROCEDURE", "PROC", "FUNCTION", "TRIGGER")


def _is_jump(statement: Cursor) -> bool:
    return statement.word in _JUMPS and statement.peek() not in _MESSAGES


def _jump(statement: Cursor, frame: Frame) -> Hashable:
    """The text of an error's message does not count."""
    return statement.word if is_inert(statement) else words_of(statement), _guards(frame)


def _guards(frame: Frame) -> tuple[Hashable, ...]:
    return tuple((tuple(map(words_of, conditions)), arm) for conditions, arm in frame.guards)
