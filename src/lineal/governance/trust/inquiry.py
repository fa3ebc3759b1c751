"""What the questions about one dataset or column share."""

from collections.abc import Iterable
from functools import cached_property

from lineal.governance.trust.origins import Ancestry
from lineal.governance.trust.records import TrustAnswer, TrustFinding, TrustState
from lineal.graph.lookup import Found
from lineal.model.edges import Effect
from lineal.model.names import DatasetKey
from lineal.model.profiles import Profile
from lineal.model.runs import Run
from lineal.monitoring.anomalies import signals_of
from lineal.monitoring.runs.jobs import ReportedJobs, end_of
from lineal.monitoring.runs.signals import run_signals
from lineal.monitoring.series import PROFILES_JUDGED
from lineal.monitoring.signals import Sign, Signal
from lineal.scan import schedules
from lineal.store.profiles import Profiles
from lineal.store.snapshot import Snapshot

RECENT_DAYS = 30
_STATES = list(TrustState)
_HOLDING_NOTHING = (
    *("view", "function", "query", "semantic_model", "metric"),
    *("chart", "report", "dashboard", "alert", "application"),
)


class Inquiry:
    """`custody` stops at authoritative datasets. A fault above one still comes down, so the
    questions about health use the whole `way`."""

    def __init__(self, snapshot: Snapshot, found: Found) -> None:
        self.snapshot, self.found = snapshot, found
        self.now = snapshot.moment or schedules.now()
        self.custody = Ancestry(snapshot, found)
        self.way = Ancestry(snapshot, found, whole=True)
        self.keys = set(self.way.datasets)
        self.jobs = ReportedJobs(snapshot, self.now)

    @cached_property
    def profiles(self) -> dict[DatasetKey, dict[str, list[Profile]]]:
        stored = Profiles(self.snapshot)
        every = {key: stored.of(key, PROFILES_JUDGED) for key in stored.datasets() & self.keys}
        return {key: own for key, own in sorted(every.items()) if own}

    @cached_property
    def runs(self) -> dict[DatasetKey, list[Run]]:
        """Those that wrote each dataset or tried to, oldest first."""
        by_job = self.jobs.runs(self.jobs.touching(self.keys))
        return {
            key: sorted(
                (r for j in self.jobs.touching([key]) for r in by_job.get(j, ())), key=end_of
            )
            for key in self.keys
        }

    @cached_property
    def near(self) -> dict[DatasetKey, bool]:
        """It and, through views and reports, the tables whose data it shows. Those are true."""
        found, frontier = {}, [self.found.dataset.key]
        while frontier:
            key = frontier.pop()
            moves = self.way.moves[key]
            giving = [move for move in moves if move.end.effect is not Effect.ROWS] or moves
            inputs = {move.end.dataset for move in giving} - {key}
            found[key] = self.holds_data(key) or not inputs
            frontier += [] if found[key] else sorted(inputs - found.keys())
        return found

    def holds_data(self, key: DatasetKey) -> bool:
        dataset = self.way.datasets[key]
        materialized = dataset.attributes.get("materialized")
        if dataset.attributes.get("extract") or materialized == "materialized_view":
            return True
        return materialized != "ephemeral" and dataset.kind not in _HOLDING_NOTHING

    def signals(self, *signs: Sign) -> list[Signal]:
        """Those that last, and can reach it."""
        return [each for each in self._signals if each.sign in signs]

    @cached_property
    def _signals(self) -> list[Signal]:
        since = self.now - RECENT_DAYS * 86_400_000_000
        found = run_signals(self.snapshot, self.keys, since, self.now)
        for key, by_basis in self.profiles.items():
            found += (each for each in signals_of(key, by_basis, None) if each.alarming)
        return [each for each in found if each.ongoing and self.way.counts(*each.place)]

    def finding(
        self, state: TrustState, key: DatasetKey | None, column: str, message: str
    ) -> TrustFinding:
        own, namer = key or self.found.dataset.key, self.way.namer
        return TrustFinding(state, namer.dataset(own), namer.column(own, column), message, own.uuid)

    def told(self, state: TrustState, signal: Signal) -> TrustFinding:
        return self.finding(state, *signal.place, signal.reason)

    def answer(
        self, question: str, findings: Iterable[TrustFinding], state: TrustState, reason: str
    ) -> TrustAnswer:
        """The worst finding gives the answer. `state` and `reason` are for when none is worse."""
        depths = {key.uuid: self.way.depth(key) for key in self.keys}
        once = {(each.id, each.column, each.message): each for each in findings}.values()
        found = sorted(once, key=lambda f: (_STATES.index(f.state), depths.get(f.id, 0), f.name))
        if not found or _STATES.index(state) <= _STATES.index(found[0].state):
            return TrustAnswer(question, state, reason, found)
        first = found[0]
        more = f" And {len(found) - 1:,} more." if found[1:] else ""
        place = ".".join(filter(None, (first.name, first.column)))
        return TrustAnswer(question, first.state, f"{place}: {first.message}{more}", found)
