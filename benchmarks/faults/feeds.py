"""What the source systems of a made-up shop deliver each day, noise included."""

import math
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from random import Random
from typing import Any

Rows = list[dict[str, Any]]

_NUMBER = "DOUBLE PRECISION"
_SALES = {
    **dict.fromkeys(("id", "customer_id", "product_id", "quantity", "rating"), "INTEGER"),
    **dict.fromkeys(("status", "channel", "currency", "coupon"), "TEXT"),
    **{"amount": _NUMBER, "tip": _NUMBER, "day": "DATE", "created_at": "TIMESTAMP"},
}
COLUMNS = {
    "raw_orders": _SALES,
    "raw_till_sales": _SALES,
    "raw_tickets": {"id": "INTEGER", "customer_id": "INTEGER", "minutes": _NUMBER, "day": "DATE"},
    "raw_customers": {
        **dict.fromkeys(("customer_id", "is_current", "is_test", "age"), "INTEGER"),
        **{"segment": "TEXT", "phone": "TEXT"},
    },
    "raw_products": {"product_id": "INTEGER", "margin": _NUMBER, "weight": _NUMBER},
    "raw_rates": {"currency": "TEXT", "rate": _NUMBER, "spread": _NUMBER, "day": "DATE"},
}
_RATES = {"USD": 1.0, "EUR": 1.1, "GBP": 1.3, "CAD": 0.75, "CHF": 1.15}
_STATUSES = ["paid"] * 14 + ["shipped"] * 3 + ["cancelled"] * 2 + ["pending"]


@dataclass
class Feed:
    """With a `backlog` of days, the table grows. Without, each delivery replaces it."""

    name: str
    seed: int
    first_date: date
    size: int
    backlog: int = 0
    noise: float = 0.0
    trend: float = 0.0
    week: tuple[float, ...] = (1.0,)
    skew: float = 0.5
    usual_nulls: float = 0.0

    def rows(self, day: int) -> Rows:
        if self.name == "raw_customers":
            return self._customers(day)
        random = Random(f"{self.seed} {self.name} {day}")
        makers = {
            "raw_products": self._products,
            "raw_rates": self._rates,
            "raw_tickets": self._tickets,
        }
        return makers.get(self.name, self._sales)(day, random)

    def _ids(self, day: int, random: Random) -> range:
        usual = self.size * (1 + self.trend) ** day * self.week[day % len(self.week)]
        count = round(random.gauss(usual * random.lognormvariate(0, self.noise), math.sqrt(usual)))
        first = (day + 100) * 10_000 + 5000 * (self.name == "raw_till_sales")
        return range(first, first + max(count, 1))

    def _sales(self, day: int, random: Random) -> Rows:
        today, level = self.first_date + timedelta(day), random.gauss(3.6, 0.015)
        midnight, chance = datetime.combine(today, time()), random.random
        return [
            {
                "id": number,
                "customer_id": int(300 * chance() ** 1.3),
                "product_id": int(40 * chance() ** 1.5),
                "quantity": 1 + int(random.expovariate(0.9)),
                "rating": random.randint(1, 5) if chance() < 0.7 else None,
                "status": random.choice(_STATUSES),
                "channel": random.choice(("web", "web", "web", "app", "app", "partner")),
                "currency": random.choice(("USD", "USD", *_RATES)),
                "coupon": f"SAVE{random.randint(5, 30)}" if chance() < 0.2 else None,
                "amount": round(random.lognormvariate(level, self.skew), 2)
                if chance() >= self.usual_nulls
                else None,
                "tip": round(random.expovariate(0.5), 2) if chance() < 0.4 else 0.0,
                "day": today,
                "created_at": midnight + timedelta(seconds=int(86_400 * chance())),
            }
            for number in self._ids(day, random)
        ]

    def _tickets(self, day: int, random: Random) -> Rows:
        today = self.first_date + timedelta(day)
        return [
            {"id": number, "customer_id": random.randrange(300), "day": today}
            | {"minutes": round(random.lognormvariate(2.5, 0.8), 1)}
            for number in self._ids(day, random)
        ]

    def _customers(self, day: int) -> Rows:
        """A customer who moved has an old row too."""
        joined = sum(Random(f"{self.seed} joined {each}").randint(0, 6) for each in range(day))
        random, rows = Random(f"{self.seed} customers"), []
        for number in range(self.size + joined):
            row = {
                "customer_id": number,
                "is_current": 1,
                "is_test": int(random.random() < 0.03),
                "age": random.randint(18, 80),
                "segment": random.choice(("home", "home", "office", "trade")),
                "phone": f"555-{random.randrange(10**7):07}" if random.random() < 0.8 else None,
            }
            rows += [row, row | {"is_current": 0}] if random.random() < 0.2 else [row]
        return rows

    def _products(self, day: int, random: Random) -> Rows:
        fixed = Random(f"{self.seed} products")
        return [
            {"product_id": number, "weight": round(fixed.uniform(0.1, 9), 1)}
            | {"margin": round(fixed.uniform(0.2, 0.6) * random.gauss(1, self.noise), 3)}
            for number in range(self.size + day // 6)
        ]

    def _rates(self, day: int, random: Random) -> Rows:
        drift = sum(Random(f"{self.seed} drift {each}").gauss(0, 0.004) for each in range(day))
        return [
            {"currency": currency, "day": self.first_date + timedelta(day)}
            | {"rate": round(rate * (1 + drift + random.gauss(0, 0.003)), 4)}
            | {"spread": round(random.uniform(0.01, 0.02), 4)}
            for currency, rate in _RATES.items()
        ]
