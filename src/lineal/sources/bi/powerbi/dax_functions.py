"""How DAX's functions use their arguments. Any other one transforms all of them."""

from collections.abc import Sequence
from itertools import zip_longest

from lineal.model.edges import Subtype
from lineal.sources.bi.powerbi.dax_syntax import Call, Constant, Expression
from lineal.sources.bi.powerbi.dax_values import Column, Result, changed, mixed, steering
from lineal.sql.word_sets import word_set

_AGGREGATES = word_set("""SUM AVERAGE AVERAGEA MIN MINA MAX MAXA COUNT COUNTA COUNTBLANK COUNTROWS
    DISTINCTCOUNT DISTINCTCOUNTNOBLANK APPROXIMATEDISTINCTCOUNT PRODUCT MEDIAN GEOMEAN STDEV.S
    STDEV.P VAR.S VAR.P PERCENTILE.INC PERCENTILE.EXC RUNNINGSUM MOVINGAVERAGE""")
_ITERATORS = word_set("""SUMX AVERAGEX MINX MAXX COUNTX COUNTAX PRODUCTX MEDIANX GEOMEANX STDEVX.S
    STDEVX.P VARX.S VARX.P PERCENTILEX.INC PERCENTILEX.EXC CONCATENATEX RANKX XIRR XNPV LINESTX""")
# They give their first argument, and the others only steer.
_STEERED = word_set("""CALCULATE CALCULATETABLE FILTER KEEPFILTERS RELATED RELATEDTABLE EARLIER
    EARLIEST NAMEOF DISTINCT VALUES FILTERS ALLEXCEPT TOTALYTD TOTALQTD TOTALMTD TOTALWTD EXCEPT
    INTERSECT OPENINGBALANCEMONTH OPENINGBALANCEQUARTER OPENINGBALANCEYEAR CLOSINGBALANCEMONTH
    CLOSINGBALANCEQUARTER CLOSINGBALANCEYEAR FIRSTNONBLANK LASTNONBLANK DATESYTD DATESQTD DATESMTD
    DATESBETWEEN DATESINPERIOD DATEADD SAMEPERIODLASTYEAR PARALLELPERIOD FIRSTDATE LASTDATE
    PREVIOUSDAY PREVIOUSMONTH PREVIOUSQUARTER PREVIOUSYEAR NEXTDAY NEXTMONTH NEXTQUARTER NEXTYEAR
    IGNORE NONVISUAL ROLLUPADDISSUBTOTAL EVALUATEANDLOG""")
_SIDE_BY_SIDE = word_set("""ALL ALLSELECTED ALLNOBLANKROW CROSSJOIN GENERATE GENERATEALL ROLLUP
    ROLLUPGROUP NATURALINNERJOIN NATURALLEFTOUTERJOIN""")
_GROUPING = word_set("SUMMARIZE GROUPBY")
NAMING = _GROUPING | word_set("ADDCOLUMNS SELECTCOLUMNS SUMMARIZECOLUMNS ROW")
_MADE = {"CALENDAR": "Date", "CALENDARAUTO": "Date", "GENERATESERIES": "Value"}
# Where the table stands that they pick rows of.
_PICKING = {"TOPN": 1, "SAMPLE": 1, "TOPNSKIP": 2, "OFFSET": 1, "INDEX": 1}
KEYWORDS = word_set("""TRUE FALSE ASC DESC SKIP DENSE SECOND MINUTE HOUR DAY WEEK MONTH QUARTER YEAR
    BOTH NONE ONEWAY ONEWAY_LEFTFILTERSRIGHT ONEWAY_RIGHTFILTERSLEFT ABS REL KEEP DEFAULT FIRST LAST
    BLANKS BOOLEAN LOGICAL CURRENCY DECIMAL DATETIME DOUBLE INTEGER INT64 STRING TEXT NUMERIC ROWS
    COLUMNS ROWPAGES LOWESTPARENT HIGHESTPARENT ALPHABETICAL PRECISE ENDALIGNED EXTENDING ANCHORED
    TRUNCATING FULL TABLE COLUMN MEASURE CALENDAR SELF PARENT ESCAPED UNESCAPED MINIMALLYESCAPED""")


def applied(call: Call, given: Sequence[Result]) -> Result:
    name = call.function
    if name in _MADE:
        return Result(columns=(Column("", _MADE[name], mixed(given, Subtype.TRANSFORMATION)),))
    if not given:
        return Result()
    if name in NAMING:
        return _named(call, given)
    if name in _STEERED or _PICKING.get(name, len(given)) < len(given):
        place = _PICKING.get(name, 0)
        others = steering([*given[:place], *given[place + 1 :]])
        return given[place]._replace(uses=given[place].uses | others)
    if name in _SIDE_BY_SIDE:
        uses = frozenset(use for each in given for use in each.uses)
        return Result(uses, tuple(c for each in given for c in each.columns), given[0].open_table)
    if name == "(":
        return Result(columns=tuple(Column("", "", each.value()) for each in given))
    if name == "{":
        return _constructed(call, given)
    if name == "UNION":
        return _stacked(given)
    if name == "DATATABLE":
        names = filter(None, map(_text, call.arguments))
        return Result(columns=tuple(Column("", each, frozenset()) for each in names))
    if name == "TREATAS":
        return Result(
            mixed(given, Subtype.IDENTITY), tuple(c for g in given[1:] for c in g.columns)
        )
    return _scalar(name, given)


def _scalar(name: str, given: Sequence[Result]) -> Result:
    count = len(given)
    steers: Sequence[int] = ()
    if name in _ITERATORS or name in ("IF", "IF.EAGER", "FIRSTNONBLANKVALUE", "LASTNONBLANKVALUE"):
        steers = [0, *range(3, count)] if name == "CONCATENATEX" else [0]
    elif name == "SWITCH":
        steers = [0, *range(1, count - 1, 2)]
    elif name == "LOOKUPVALUE":
        steers = range(1, count - 1 + count % 2)
    is_aggregate = name in _ITERATORS or name in _AGGREGATES
    is_pairwise = name in ("MIN", "MAX") and count > 1
    subtype = Subtype.AGGREGATION if is_aggregate and not is_pairwise else Subtype.TRANSFORMATION
    steering_places = set(steers)
    values = (each for place, each in enumerate(given) if place not in steering_places)
    uses = mixed(values, subtype)
    if is_aggregate and "COUNT" in name:
        uses = frozenset(use._replace(counted=use.subtype is subtype) for use in uses)
    return Result(uses | steering(given[place] for place in steers))


def _text(argument: Expression) -> str:
    return argument.text if isinstance(argument, Constant) else ""


def _named(call: Call, given: Sequence[Result]) -> Result:
    """Its arguments are a table, then columns, filters, and names with their expressions."""
    has_table = call.function not in ("ROW", "SUMMARIZECOLUMNS")
    table = given[0] if has_table else Result()
    adds = call.function == "ADDCOLUMNS"
    columns = list(table.columns) if adds else []
    uses = table.uses if adds else table.uses | steering([Result(columns=table.columns)])
    rest = iter(list(zip(call.arguments, given, strict=True))[has_table:])
    for argument, result in rest:
        if isinstance(argument, Constant):
            value = next(rest, (argument, Result()))[1].value()
            is_idle = adds or call.function in _GROUPING
            columns.append(Column("", argument.text, value, is_idle))
        elif isinstance(argument, Call) and not argument.function.startswith(("ROLLUP", "RELATED")):
            uses |= steering([result])
        else:
            columns += [each for each in result.columns if not each.is_idle]
            uses |= changed(result.uses, Subtype.CONDITIONAL)
    return Result(uses, tuple(columns), table.open_table if adds else "")


def _stacked(tables: Sequence[Result]) -> Result:
    columns = []
    for stack in zip_longest(*(each.columns for each in tables)):
        first, *others = filter(None, stack)
        columns.append(first._replace(uses=first.uses.union(*(each.uses for each in others))))
    return Result(frozenset(use for each in tables for use in each.uses), tuple(columns))


def _constructed(call: Call, given: Sequence[Result]) -> Result:
    rows = [
        each if isinstance(row, Call) and row.function == "(" else applied(Call("(", ()), [each])
        for row, each in zip(call.arguments, given, strict=True)
    ]
    columns = list(_stacked(rows).columns)
    if len(columns) > 1 and _names_a_field(call.arguments[0]):
        # A field parameter: visuals use its label, and show the field beside that.
        columns[0] = columns[0]._replace(uses=columns[0].uses | columns[1].uses)
    names = ["Value"] if len(columns) == 1 else [f"Value{n + 1}" for n in range(len(columns))]
    return Result(columns=tuple(c._replace(name=n) for c, n in zip(columns, names, strict=True)))


def _names_a_field(row: Expression) -> bool:
    cells = row.arguments[1:2] if isinstance(row, Call) else ()
    return any(isinstance(cell, Call) and cell.function == "NAMEOF" for cell in cells)
