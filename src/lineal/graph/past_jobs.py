"""Reported jobs as they were described at a snapshot's moment."""

from collections.abc import Collection

import msgspec

from lineal.model.runs import ReportedJob
from lineal.scan.projecting import registers_of
from lineal.sources.openlineage.descriptions import absorb, job_registers
from lineal.sources.openlineage.folding import decoded
from lineal.store.snapshot import Snapshot


def reported_jobs(snapshot: Snapshot, ids: Collection[int] | None = None) -> dict[int, ReportedJob]:
    jobs = snapshot.log.jobs(ids)
    if snapshot.moment is None:
        return jobs
    return {number: _then(snapshot, job) for number, job in jobs.items()}


def _then(snapshot: Snapshot, job: ReportedJob) -> ReportedJob:
    """What has been said since gives way to what its newest runs had said."""
    runs = snapshot.log.runs([each for each in (job.last_run_id, job.lineage_run_id) if each])
    events = [decoded(event) for event in snapshot.log.basis(runs.values())]
    newest = max((stamp for stamp, _ in events), default="")
    registers = {n: entry for n, entry in registers_of(job.registers).items() if entry[0] <= newest}
    for stamp, data in (each for each in events if each[1].get("job")):
        absorb(registers, job_registers(stamp, data))
    return job._replace(registers=msgspec.json.encode(registers, order="sorted").decode())
