"""Where a statement ends when no semicolon says so."""

from lineal.sql.cursor import Cursor, phrases
from lineal.sql.word_sets import word_set

_WRITES = word_set("INSERT UPDATE DELETE MERGE")
_STARTERS = _WRITES | word_set(
    "SELECT WITH CREATE ALTER DROP TRUNCATE SET DECLARE IF ELSE WHILE BEGIN END EXEC EXECUTE "
    "RETURN PRINT RAISERROR THROW COMMIT ROLLBACK SAVE USE OPEN CLOSE FETCH DEALLOCATE GOTO BREAK "
    "CONTINUE WAITFOR GRANT DENY REVOKE DBCC BULK BACKUP RESTORE RECONFIGURE CHECKPOINT REVERT KILL"
)
_PERMISSIONS = word_set("GRANT DENY REVOKE")
_BEFORE_SELECT = word_set("UNION EXCEPT INTERSECT AS FOR")
_BEFORE_WRITE_WORD = word_set("THEN FOR OF , BULK AFTER")
_REFERENTIAL_ACTIONS = word_set("CASCADE NO SET RESTRICT")
_VIEW_OPTIONS = word_set("SCHEMABINDING ENCRYPTION VIEW_METADATA (")
_OBJECTS = word_set("TABLE VIEW INDEX PROC PROCEDURE FUNCTION TRIGGER DATABASE ROLE SCHEMA SYNONYM")

_DATA_STATEMENTS = phrases(
    "CREATE TABLE, CREATE VIEW, CREATE OR, CREATE TEMP, CREATE TEMPORARY, CREATE MATERIALIZED, "
    "CREATE EXTERNAL, CREATE PROC, CREATE PROCEDURE, CREATE FUNCTION, CREATE TRIGGER, ALTER TABLE, "
    "DROP TABLE, DROP VIEW"
)
_ROW_STATEMENTS = phrases("INSERT INTO, INSERT OVERWRITE, DELETE FROM, MERGE INTO")
# These are given to the parser whole, which notices a missing semicolon, or they hold a statement.
_HOLDS_WRITES = _WRITES | word_set("WITH FROM PREPARE RETURN OPEN EXPLAIN DESCRIBE DESC CURSOR")
_NAMES_STATEMENTS = word_set("EXPLAIN DESCRIBE DESC SHOW AUDIT NOAUDIT PREPARE")
_HOLDS_NO_QUERY = word_set("DROP USE TRUNCATE COMMIT GO ANALYZE VACUUM")
_RUN_ON_WORDS = _WRITES | word_set("CREATE ALTER DROP")


def missing_semicolon(statement: Cursor) -> int:
    """The index of a word that begins a line and can only start another statement, or the end."""
    head, words = statement.word, statement.words
    wanted = _RUN_ON_WORDS | {"SELECT"} if head in _HOLDS_NO_QUERY else _RUN_ON_WORDS
    # Not a slice: without semicolons, each statement would copy the rest of the file.
    later = map(words.__getitem__, range(statement.index + 1, statement.end))
    if head in _NAMES_STATEMENTS or wanted.isdisjoint(later):
        return statement.end
    for index in statement.from_(statement.index + 1).positions():
        may_start = words[index] in wanted and statement.passage.starts_line(index)
        if may_start and _starts_another(statement.from_(index), head):
            return index
    return statement.end


def _starts_another(here: Cursor, head: str) -> bool:
    if here.peek(-1) in (",", "AS", "THEN", "GRANT", "REVOKE"):
        return False
    if here.sees(*_DATA_STATEMENTS) or here.word == "SELECT":
        return True
    sets = here.word == "UPDATE" and here.peek() != "SET" and here.has("SET")
    return head not in _HOLDS_WRITES and bool(
        here.sees(*_ROW_STATEMENTS) or (sets and head != "ALTER")
    )


def statement_end(cursor: Cursor, is_condition: bool = False) -> int:
    """In T-SQL: the index of the semicolon, or of the word that starts the next statement."""
    words = cursor.words
    head = "" if is_condition else cursor.word
    # What the statement still lacks: WITH its main verb, INSERT its source, UPDATE its SET.
    waiting = head in ("WITH", "INSERT", "UPDATE", *_PERMISSIONS)
    waiting = waiting and not cursor.sees("UPDATE STATISTICS")
    for index in cursor.positions():
        word = words[index]
        if word == ";":
            return index
        if (index == cursor.index and not is_condition) or words[index - 1] in (".", "@", "#"):
            continue
        after = words[index + 1] if index + 1 < cursor.end else ""
        if waiting and head in _PERMISSIONS:
            waiting = word not in ("TO", "FROM")
        elif word == "VALUES" or (word == "(" and after == "SELECT"):
            is_main_query = head == "WITH" and words[index - 1] == ")"
            waiting = waiting and head != "INSERT" and not is_main_query
        elif word.partition(" ")[0] not in _STARTERS:
            if _starts_without_keyword(word, after, head):
                return index
        elif word == "WITH" and words[index - 1] in ("AS", "FOR"):
            head, waiting = word, True
        elif waiting and head == "WITH" and (word in _WRITES or word == "SELECT"):
            head, waiting = word, word in ("INSERT", "UPDATE")
        elif waiting and word in (("SET",) if head == "UPDATE" else ("SELECT", "EXEC", "EXECUTE")):
            waiting = False
        elif not _continues(cursor.from_(index), cursor, head):
            return index
    return cursor.end


def _starts_without_keyword(word: str, after: str, head: str) -> bool:
    """A label, or a verb that is not reserved."""
    if after == "TRIGGER":
        return word in ("ENABLE", "DISABLE") and head != "ALTER"
    return after == ":" and word.isidentifier()


def _continues(here: Cursor, statement: Cursor, head: str) -> bool:
    """Whether this word, which can start a statement, is here part of the one before."""
    word, before, after = here.word, here.peek(-1), here.peek()
    match word:
        case "SELECT":
            return before in _BEFORE_SELECT or (before == "ALL" and here.peek(-2) == "UNION")
        case "INSERT" | "UPDATE" | "DELETE" | "MERGE":
            # `SET NOCOUNT ON` is often the line before a write.
            action = before == "ON" and after in _REFERENTIAL_ACTIONS
            hint = after in ("JOIN", "RANGE") or (not head and after == "(")
            return before in _BEFORE_WRITE_WORD or action or hint
        case "WITH":
            return not _starts_cte(here)
        case "SET":
            in_alter = head == "ALTER" and (after == "(" or statement.peek() == "DATABASE")
            return before in ("UPDATE", "DELETE") or (in_alter and after != "@")
        case "DROP" | "ALTER":
            return before == "OR" or (head == "ALTER" and after not in _OBJECTS)
        case "IF":
            return after == "EXISTS" and here.peek(2) != "("
        case "FETCH" | "END":
            return before in ("ROWS", "ROW") and (word == "FETCH" or head in ("CREATE", "ALTER"))
    return before in ("WITH", ",") and word in ("EXEC", "EXECUTE", "ROLLBACK", "GRANT")


def _starts_cte(here: Cursor) -> bool:
    probe = here.copy()
    probe.skip()
    if probe.skip() == "XMLNAMESPACES":
        return True
    if probe.word == "(":
        probe.skip()
    return bool(probe.sees("AS (")) and here.peek() not in _VIEW_OPTIONS
