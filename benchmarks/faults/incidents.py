"""The faults, and the decoys that come with them."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Any

from benchmarks.faults.feeds import Rows
from benchmarks.faults.shapes import CURRENT, SOLD, Shape, Step

HOPS = range(3, 7)
_LOOKUPS = ("raw_customers", "raw_products", "raw_rates")
_BYSTANDERS = {
    "raw_orders": ("tip", "rating"),
    "raw_customers": ("age",),
    "raw_products": ("weight",),
    "raw_rates": ("spread",),
}


@dataclass
class Incident:
    """The truth is `dataset`, and one of `columns` if there are any.

    `damage` alters a source's deliveries, `alters` run before the first, and `shape` has the edits.
    """

    shape: Shape
    random: Random
    dataset: str = ""
    columns: tuple[str, ...] = ()
    story: str = ""
    decoys: list[str] = field(default_factory=list)
    damage: list[tuple[str, Callable[[Rows], Rows]]] = field(default_factory=list)
    alters: list[str] = field(default_factory=list)

    def blame(self, dataset: str, story: str, *columns: str) -> None:
        self.dataset, self.story, self.columns = dataset, story, columns

    def pick(self, *names: str) -> str:
        return self.random.choice([name for name in names if self.shape.hops(name) in HOPS])

    def sales(self, *others: str) -> str:
        return self.pick("raw_orders", "raw_orders", "raw_till_sales", *others)

    def step(self) -> Step:
        return self.shape.steps[self.pick(*self.shape.trunk)]

    def rewrite(self, table: str, column: str, share: float, new: Callable[[Any], Any]) -> None:
        def change(row: dict[str, Any]) -> dict[str, Any]:
            is_hit = row.get(column) is not None and self.random.random() < share
            return row | {column: new(row[column])} if is_hit else row

        self.damage.append((table, lambda rows: [change(row) for row in rows]))

    def repeat(self, table: str, share: float) -> None:
        self.damage.append((table, lambda rows: rows + rows[: max(1, round(len(rows) * share))]))

    def cut(self, table: str, share: float) -> None:
        self.damage.append((table, lambda rows: rows[: round(len(rows) * (1 - share))]))


def nulls(it: Incident) -> None:
    has_customers = "with_customers" in it.shape.trunk
    keys = [("raw_orders", "customer_id")] * has_customers
    table, column = it.random.choice(it.shape.factors + keys)
    share = it.random.choice((0.05, 0.12, 0.2, 0.4, 1))
    it.rewrite(table, column, share, lambda _: None)
    it.blame(table, f"{share:.0%} of new values are null", column)


def units(it: Incident) -> None:
    table, column = it.random.choice([f for f in it.shape.factors if f[1] != "quantity"])
    factor, share = it.random.choice(
        ((100, 1), (0.01, 1), (1000, 1), (100, 0.15), (2.2, 1), (1.25, 1))
    )
    it.rewrite(table, column, share, lambda value: value * factor)
    it.blame(table, f"{share:.0%} of new values are multiplied by {factor}", column)


def duplicates(it: Incident) -> None:
    table, share = it.sales(), it.random.choice((0.08, 0.15, 0.3, 0.5, 1))
    it.repeat(table, share)
    it.blame(table, f"{share:.0%} of the delivery is loaded twice")


def partial_load(it: Incident) -> None:
    table = it.sales("raw_customers", "raw_products")
    share = it.random.choice((0.3, 0.4, 0.5, 0.7, 0.9))
    it.cut(table, share)
    it.blame(table, f"{share:.0%} of the delivery is missing")


def changed_filter(it: Incident) -> None:
    step = it.step()
    if SOLD in step.where:
        step.where = [it.random.choice(("s.status = 'paid'", "s.status <> 'pending'"))]
    else:
        narrower = "s.channel <> 'partner'", "s.quantity < 4", "s.currency <> 'CHF'"
        step.where.append(it.random.choice(narrower))
    it.blame(step.name, f"it now keeps {step.where[-1]}")


def stale_source(it: Incident) -> None:
    table = it.sales("raw_rates")
    it.cut(table, 1)
    it.blame(table, "nothing is delivered")


def renamed_field(it: Incident) -> None:
    table, old = it.random.choice(it.shape.factors)
    new = it.random.choice((f"{old}_v2", f"net_{old}", "val"))
    # PostgreSQL's views follow a renamed column, and nothing breaks.
    if it.shape.engine != "postgres" and it.random.random() < 0.5:
        it.alters.append(f"ALTER TABLE {table} RENAME COLUMN {old} TO {new}")
        it.blame(table, f"it is now {new}, and the build stops", old, new)
    else:
        it.alters.append(f"ALTER TABLE {table} ADD COLUMN {new} DOUBLE PRECISION")
        it.blame(table, f"it now arrives as {new}, which the loader adds", old, new)

    def renamed(rows: Rows) -> Rows:
        return [{new if name == old else name: v for name, v in row.items()} for row in rows]

    it.damage.append((table, renamed))


def fan_out(it: Incident) -> None:
    if it.shape.hops("with_customers") in HOPS and it.random.random() < 0.5:
        step = it.shape.steps["with_customers"]
        step.join = step.join.replace(CURRENT, "")
        return it.blame(step.name, "its join lost a condition")
    table, share = it.pick(*_LOOKUPS), it.random.choice((0.05, 0.1, 0.25, 0.5))
    it.repeat(table, share)
    return it.blame(table, f"{share:.0%} of its keys are there twice")


def zeros(it: Incident) -> None:
    table, column = it.random.choice(it.shape.factors)
    share = it.random.choice((0.1, 0.2, 0.5))
    it.rewrite(table, column, share, lambda value: value * 0)
    it.blame(table, f"{share:.0%} of new values are 0", column)


def changed_formula(it: Incident) -> None:
    step, form = it.step(), it.random.choice(("{} * 0.9", "{} / 1.2", "{} - 2", "{} * 1.05"))
    step.columns["revenue"] = form.format(step.columns["revenue"])
    it.blame(step.name, f"it is now {step.columns['revenue']}", "revenue")


KINDS = {
    fault.__name__: fault
    for fault in (
        *(nulls, units, duplicates, partial_load, changed_filter, stale_source, renamed_field),
        *(fan_out, zeros, changed_formula),
    )
}


def _loud_bystander(it: Incident) -> str:
    table = it.pick(*_BYSTANDERS)
    column = it.random.choice(_BYSTANDERS[table])
    it.rewrite(table, column, 0.9, it.random.choice((lambda _: None, lambda value: value * 1000)))
    return f"{table}.{column} goes wild"


def _harmless_edit(it: Incident) -> str:
    step = it.shape.steps[it.random.choice(it.shape.trunk[:-1])]
    edit = it.random.choice(("is restyled", "gains a column", "has a new formula for tips"))
    if edit == "is restyled":
        step.is_restyled = True
    elif edit == "gains a column":
        step.columns["origin"] = "'shop'"
    else:
        step.columns["tips" if step.group else "tip"] += " * 100"
    return f"{step.name} {edit}"


def _sibling_fault(it: Incident) -> str:
    if it.random.random() < 0.5:
        it.shape.steps["channel_tips"].where.append("s.channel = 'web'")
        return "channel_tips has a new filter"
    it.cut("raw_tickets", 0.9)
    return "raw_tickets is loaded in part"


def plan(healthy: Shape, kind: str, attempt: int) -> Incident:
    it = Incident(copy.deepcopy(healthy), Random(f"{healthy.seed} {kind} {attempt}"))
    KINDS[kind](it)
    others = it.random.choices(
        (_loud_bystander, _harmless_edit, _harmless_edit, _sibling_fault), k=2
    )
    it.decoys = [decoy(it) for decoy in (_loud_bystander, *others)]
    return it
