"""Where a statement ends in T-SQL, which needs no semicolon."""

from lineal.sql.cursor import Cursor

_WRITES = frozenset(("INSERT", "UPDATE", "DELETE", "MERGE"))
_STARTERS = _WRITES | frozenset(
    [
        "SELECT",
        "WITH",
        "CREATE",
        "ALTER",
        "DROP",
        "TRUNCATE",
        "SET",
        "DECLARE",
        "IF",
        "ELSE",
        "WHILE",
        "BEGIN",
        "END",
        "EXEC",
        "EXECUTE",
        "RETURN",
        "PRINT",
        "RAISERROR",
        "THROW",
        "COMMIT",
        "ROLLBACK",
        "SAVE",
        "USE",
        "OPEN",
        "CLOSE",
        "FETCH",
        "DEALLOCATE",
        "GOTO",
        "BREAK",
        "CONTINUE",
        "WAITFOR",
        "GRANT",
        "DENY",
        "REVOKE",
        "DBCC",
        "BULK",
        "BACKUP",
        "RESTORE",
        "RECONFIGURE",
        "CHECKPOINT",
        "REVERT",
        "KILL",
    ]
)
_BEFORE_SELECT = frozenset(("UNION", "ALL", "EXCEPT", "INTERSECT", "AS", "FOR"))
_BEFORE_WRITE_WORD = frozenset(("THEN", "FOR", "ON", "OF", ",", "BULK", "AFTER"))


def statement_end(cursor: Cursor, is_condition: bool = False) -> int:
    """The index of the semicolon, or of the word that starts the next statement."""
    words = cursor.words
    head = "" if is_condition else cursor.word
    # What the statement still lacks: WITH its main verb, INSERT its source, UPDATE its SET.
    waiting = head in ("WITH", "INSERT", "UPDATE", "GRANT", "DENY", "REVOKE")
    for index in cursor.positions():
        word, before = words[index], words[index - 1]
        after = words[index + 1] if index + 1 < cursor.end else ""
        if word == ";":
            return index
        if (index == cursor.index and not is_condition) or before in (".", "@", "#"):
            continue
        if head in ("GRANT", "DENY", "REVOKE") and waiting:
            waiting = word not in ("TO", "FROM")
        elif word == "VALUES" or (word == "(" and after == "SELECT" and head == "INSERT"):
            waiting = waiting and head != "INSERT"
        elif word not in _STARTERS:
            if after == ":" and word.isidentifier():
                return index
        elif waiting and head == "WITH" and (word in _WRITES or word == "SELECT"):
            head, waiting = word, word in ("INSERT", "UPDATE")
        elif waiting and word in (("SET",) if head == "UPDATE" else ("SELECT", "EXEC", "EXECUTE")):
            waiting = False
        elif not _continues(Cursor(cursor.passage, index, cursor.end), cursor, head):
            return index
    return cursor.end


def _continues(here: Cursor, statement: Cursor, head: str) -> bool:
    word, before, after = here.word, here.peek(-1), here.peek()
    if word == "SELECT":
        return before in _BEFORE_SELECT
    if word in _WRITES:
        return (
            before in _BEFORE_WRITE_WORD
            or after in ("JOIN", "RANGE")
            or (not head and after == "(")
        )
    if word == "WITH":
        return before == "AS" or not _starts_cte(here)
    if word == "SET":
        return (
            before in ("UPDATE", "DELETE") or after == "(" or bool(statement.sees("ALTER DATABASE"))
        )
    if word in ("DROP", "ALTER"):
        objects = (
            "TABLE",
            "VIEW",
            "INDEX",
            "PROC",
            "PROCEDURE",
            "FUNCTION",
            "TRIGGER",
            "DATABASE",
            "ROLE",
            "SCHEMA",
        )
        return before == "OR" or (head == "ALTER" and after not in objects)
    if word == "IF":
        return after == "EXISTS" and here.peek(2) != "("
    if word == "FETCH":
        return before in ("ROWS", "ROW")
    if word == "END":
        return before == "ROW"
    return before in ("WITH", ",") and word in ("EXEC", "EXECUTE", "ROLLBACK", "GRANT")


def _starts_cte(here: Cursor) -> bool:
    probe = here.copy()
    probe.skip()
    if probe.skip() == "XMLNAMESPACES":
        return True
    if probe.word == "(":
        probe.skip()
    return bool(probe.sees("AS (")) and here.peek() not in ("SCHEMABINDING", "ENCRYPTION", "(")
