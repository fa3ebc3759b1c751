"""Draws a warehouse: its sources, and the SQL steps from them down to one number."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from random import Random

from benchmarks.faults.feeds import COLUMNS, Feed

ENGINES = ("duckdb", "duckdb", "sqlite", "duckdb", "postgres", "duckdb")
SOLD = "s.status IN ('paid', 'shipped')"
CURRENT = " AND j.is_current = 1"


@dataclass
class Step:
    """It reads `source` as `s`, and joins `joined` as `j`."""

    name: str
    source: str
    columns: dict[str, str]
    joined: str = ""
    join: str = ""
    union: str = ""
    where: list[str] = field(default_factory=list)
    group: list[str] = field(default_factory=list)
    is_view: bool = False
    is_restyled: bool = False

    @property
    def select(self) -> str:
        listed = ", ".join(f"{sql} AS {name}" for name, sql in self.columns.items())
        where = self.where and "WHERE " + " AND ".join(self.where)
        group = self.group and "GROUP BY " + ", ".join(self.group)
        union = self.union and f"UNION ALL SELECT {listed} FROM {self.union} s {where or ''}"
        parts = f"SELECT {listed}", f"FROM {self.source} s", self.join, where, group, union
        text = "\n".join(part for part in parts if part)
        if self.is_restyled:
            return "-- Tidied.\n" + text.replace(", ", ",\n    ").replace(" AS ", " as ")
        return text


@dataclass
class Shape:
    """`history` healthy days are followed by `broken` ones. `trunk` ends in what is asked about.

    `factors` are the source columns that the number is computed from.
    """

    seed: int
    engine: str
    history: int
    broken: int
    feeds: dict[str, Feed] = field(default_factory=dict)
    steps: dict[str, Step] = field(default_factory=dict)
    trunk: list[str] = field(default_factory=list)
    factors: list[tuple[str, str]] = field(default_factory=list)

    @property
    def last_day(self) -> int:
        return self.history + self.broken - 1

    def hops(self, name: str) -> int | None:
        """How far above the end of the trunk it lies, if it does."""
        if name == self.trunk[-1]:
            return 0
        readers = (s.name for s in self.steps.values() if name in (s.source, s.joined, s.union))
        return min((far + 1 for far in map(self.hops, readers) if far is not None), default=None)

    def extend(self, name: str) -> Step:
        above = self.steps[self.trunk[-1]]
        self.steps[name] = Step(name, above.name, _passed(above.columns))
        self.trunk.append(name)
        return self.steps[name]


def draw(seed: int, today: date) -> Shape:
    random = Random(f"shape {seed}")
    engine = ENGINES[seed % len(ENGINES)]
    shape = Shape(seed, engine, random.randint(5, 21), random.choice((1, 1, 1, 2, 3)))
    middle = random.sample(sorted(_MIDDLE), random.randint(2, 4))
    if set(middle) == {"all_sales", "sold"}:
        middle.append("with_customers")
    middle.sort(key=lambda name: name != "all_sales")
    _add_feeds(shape, random, today - timedelta(shape.last_day + 1), "all_sales" in middle)
    _add_staging(shape, random)
    for name in middle:
        _MIDDLE[name](shape, shape.extend(name), random)
    _add_siblings(shape, random)
    _add_totals(shape, random, has_report=len(middle) < 4 and random.random() < 0.6)
    for step in shape.steps.values():
        step.is_view = random.random() < (0.6 if step.name.startswith("stg_") else 0.25)
    return shape


def _passed(columns: dict[str, str]) -> dict[str, str]:
    return {name: f"s.{name}" for name in columns}


def _add_feeds(shape: Shape, random: Random, first: date, has_tills: bool) -> None:
    weekend, phase = random.choice((1, 0.55, 0.7, 0.85, 1.3)), random.randrange(7)
    week = tuple(weekend if (day + phase) % 7 > 4 else 1.0 for day in range(7))
    backlog = random.choice((0, 0, random.randint(3, 10), random.randint(10, 30)))
    sizes = {"raw_orders": random.choice((200, 400, 800)), "raw_tickets": 80}
    for name, size in (sizes | ({"raw_till_sales": 200} if has_tills else {})).items():
        shape.feeds[name] = Feed(
            *(name, shape.seed, first, size, backlog),
            noise=random.uniform(0.01, 0.07),
            trend=random.choice((0, 0.003, 0.01, 0.02, -0.005)),
            week=week,
            skew=random.uniform(0.3, 0.9),
            usual_nulls=random.choice((0, 0, 0.002, 0.015)),
        )
    shape.feeds["raw_customers"] = Feed("raw_customers", shape.seed, first, 300)
    shape.feeds["raw_products"] = Feed("raw_products", shape.seed, first, 40, noise=0.02)
    shape.feeds["raw_rates"] = Feed("raw_rates", shape.seed, first, 5, backlog)


def _add_staging(shape: Shape, random: Random) -> None:
    per_item = random.random() < 0.5
    for source in shape.feeds:
        step = Step(source.replace("raw_", "stg_"), source, _passed(COLUMNS[source]))
        shape.steps[step.name] = step
        if "amount" in step.columns:
            del step.columns["amount"]
            step.columns["revenue"] = "s.amount * s.quantity" if per_item else "s.amount"
            step.where = [random.choice(("s.status <> 'pending'", "s.id IS NOT NULL"))]
            shape.factors += [(source, "amount")] * 2 + [(source, "quantity")] * per_item
    shape.trunk.append("stg_orders")


def _join(step: Step, table: str, on: str, random: Random) -> None:
    step.joined, step.join = table, f"{random.choice(('JOIN', 'LEFT JOIN'))} {table} j ON {on}"


def _all_sales(shape: Shape, step: Step, random: Random) -> None:
    step.union = "stg_till_sales"


def _sold(shape: Shape, step: Step, random: Random) -> None:
    step.where.append(SOLD)


def _with_customers(shape: Shape, step: Step, random: Random) -> None:
    _join(step, "stg_customers", f"j.customer_id = s.customer_id{CURRENT}", random)
    step.columns |= {"segment": "j.segment", "age": "j.age"}
    step.where.append("j.is_test = 0")


def _with_margins(shape: Shape, step: Step, random: Random) -> None:
    _join(step, "stg_products", "j.product_id = s.product_id", random)
    step.columns |= {"revenue": "s.revenue * j.margin", "weight": "j.weight"}
    shape.factors.append(("raw_products", "margin"))


def _in_dollars(shape: Shape, step: Step, random: Random) -> None:
    _join(step, "stg_rates", "j.currency = s.currency AND j.day = s.day", random)
    step.columns["revenue"] = "s.revenue * j.rate"
    shape.factors.append(("raw_rates", "rate"))


_MIDDLE = {
    "all_sales": _all_sales,
    "sold": _sold,
    "with_customers": _with_customers,
    "with_margins": _with_margins,
    "in_dollars": _in_dollars,
}


def _add_siblings(shape: Shape, random: Random) -> None:
    load = {"day": "s.day", "tickets": "count(*)", "minutes": "avg(s.minutes)"}
    tips = {"channel": "s.channel", "tips": "sum(s.tip)", "rating": "avg(s.rating)"}
    for step in (
        Step("support_load", "stg_tickets", load, group=["s.day"]),
        Step("channel_tips", random.choice(shape.trunk), tips, group=["s.channel"]),
    ):
        shape.steps[step.name] = step


def _add_totals(shape: Shape, random: Random, has_report: bool) -> None:
    step = shape.extend("daily_sales")
    split = [name for name in ("segment", "channel", "currency") if name in step.columns]
    keys = ["day", *random.sample(split, random.randint(0, 1))]
    step.group = [f"s.{key}" for key in keys]
    step.columns = dict(zip(keys, step.group, strict=True))
    step.columns |= {"revenue": "sum(s.revenue)", "orders": "count(*)", "tips": "sum(s.tip)"}
    if has_report:
        report = shape.extend("sales_report")
        report.group = ["s.day"]
        report.columns = {"day": "s.day", "revenue": "sum(s.revenue)", "tips": "sum(s.tips)"}
