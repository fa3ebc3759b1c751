"""Gives a routine its arguments, and a trigger its rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lineal.sql.cursor import Cursor
from lineal.sql.failures import ParseFailure
from lineal.sql.query.context import Context
from lineal.sql.session import Session
from lineal.sql.state import State, Temporary, Variable
from lineal.sql.statements.targets import empty_relation
from lineal.sql.statements.variables import VariableKey, value_in, variable_key
from lineal.sql.tables import Residue, Table

_MODES = ("IN OUT", "INOUT", "IN", "OUT", "VARIADIC")


@dataclass(slots=True)
class Argument:
    name: str
    value: Variable
    # The caller's variable, which an OUT parameter sets.
    variable: VariableKey | None = None


def arguments_in(ctx: Context, cursor: Cursor) -> list[Argument]:
    return [_argument(ctx, item) for item in cursor.items()]


def _argument(ctx: Context, item: Cursor) -> Argument:
    item.take("IN OUT", "IN", "OUT")
    name = ""
    if item.peek() in ("=>", ":=") or (item.word == "@" and item.peek(2) == "="):
        name = item.name()[-1].text.lower()
        item.skip()
    elif len(item) > 2 and item.peek(len(item) - 2) == "AS":
        name = "@" + item.peek(len(item) - 1).lower()
        item.end -= 2
    if len(item) > 1 and item.peek(len(item) - 1) in ("OUTPUT", "OUT"):
        item.end -= 1
    return Argument(name, value_in(ctx, item.copy()), _variable(item))


def _variable(item: Cursor) -> VariableKey | None:
    try:
        key = variable_key(item)
    except ParseFailure:
        return None
    return key if len(key) == 1 and not item else None


def bind(
    state: State, parameters: Sequence[Cursor], arguments: Sequence[Argument]
) -> list[tuple[str, str]]:
    """Returns the OUT parameters, each with the caller's variable."""
    named = {argument.name: argument for argument in arguments if argument.name}
    positional = dict(enumerate(argument for argument in arguments if not argument.name))
    outs = []
    for position, parameter in enumerate(parameters):
        name = parameter_name(parameter) or f"${position + 1}"
        argument = named.get(name) or positional.get(position) or Argument(name, Variable())
        state.variables[name] = state.variables[f"${position + 1}"] = argument.value
        callers = argument.variable[0] if argument.variable else ""
        if parameter.has("READONLY"):
            nothing = Temporary(empty_relation(), Residue())
            state.temporaries[name] = state.temporaries.get(callers, nothing)
        elif callers and parameter.has("OUT", "OUTPUT", "INOUT"):
            outs.append((name, callers))
    return outs


def parameter_name(parameter: Cursor) -> str:
    cursor = parameter.copy()
    cursor.take(*_MODES)
    try:
        return cursor.name()[-1].text.lower()
    except ParseFailure:
        return ""


def bind_trigger(session: Session, table: Table, header: Cursor) -> None:
    state, residue = session.state, Residue({table: header.at})
    row = Variable(table.relation.whole_row(-1), residue, row=table.relation)
    rows = {"NEW": replace(row, table=table), "OLD": row}
    state.variables.update(new=rows["NEW"], old=row)
    names = list(session.language.transition_tables)
    referencing = header.after("REFERENCING")
    while age := referencing.take(*rows):
        is_table = referencing.take("TABLE", "ROW") == "TABLE"
        referencing.take("AS")
        alias = referencing.name()
        if is_table:
            names.append(session.naming.temporary_key(alias))
        else:
            state.variables[alias[-1].text.lower()] = rows[age]
    state.temporaries.update(dict.fromkeys(names, Temporary(table.relation, residue)))
