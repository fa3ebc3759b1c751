"""Builds models, seeds and snapshots with dbt."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path, PurePosixPath

import networkx as nx

from lineal.changes.rerun.journal import Journal
from lineal.changes.rerun.records import RerunJob, RerunStep
from lineal.changes.rerun.runners.base import BaseRunner
from lineal.changes.rerun.runners.dbt_invocation import Invocation
from lineal.changes.rerun.runners.programs import located, run_program
from lineal.model.errors import LinealError
from lineal.sources.config import absolute
from lineal.sources.dbt import artifacts
from lineal.sources.openlineage.secrets import scrubbed_text
from lineal.sources.runners import Dbt

# Spaces, commas, + and @ are operators of dbt's selectors, and * ? [ are wildcards.
_PLAIN = re.compile(r"\w[\w.-]*")


class DbtRunner(BaseRunner[Dbt]):
    full_refresh = False

    def takes(self, job: RerunJob) -> bool:
        if job.system != "dbt" or not super().takes(job):
            return False
        if job.namespace:
            return job.kind in ("model", "seed", "snapshot")
        is_inside = absolute(self.project.root / (job.file or "")).is_relative_to(self._folder)
        return is_inside or job.name.split(".")[1] == self._project_name

    def objection(self, job: RerunJob) -> str:
        if job.namespace:
            return "Only events tell of it. Scan its dbt project, so that dbt can select it."
        if not all(map(_PLAIN.fullmatch, _criteria(job).values())):
            return "Its name or file holds a character that would widen dbt's selection."
        return ""

    def command(self, jobs: Sequence[RerunJob]) -> str:
        settings = self.settings
        arguments = self._arguments(jobs, settings.target, settings.arguments)
        return scrubbed_text(shlex.join([settings.program, *arguments]))

    def batches(self, adjacent: list[RerunStep]) -> Iterator[list[RerunStep]]:
        """dbt would not wait for a model that it does not know to be upstream."""
        batch: dict[str, RerunStep] = {}
        for step in adjacent:
            inside = [batch[each].job for each in step.after if each in batch]
            if not all(self._waits(step.job, job) for job in inside):
                yield list(batch.values())
                batch = {}
            batch[step.job.id] = step
        yield list(batch.values())

    def prepare(self) -> None:
        if not (self._folder / artifacts.PROJECT_FILE).is_file():
            hint = "Give its folder as the runner's `project`."
            raise LinealError(f"{self._folder} is no dbt project.", hint)
        self._program = located(self.expanded(self.settings.program), self.project.root)
        self._target = self.expanded(self.settings.target)
        self._extra = [self.expanded(each) for each in self.settings.arguments]
        self._environment = {k: self.expanded(v) for k, v in self.settings.environment.items()}

    def run(self, steps: Sequence[RerunStep], journal: Journal) -> None:
        arguments = self._arguments([step.job for step in steps], self._target, self._extra)
        invocation = Invocation(steps, journal, self._project_name)
        try:
            status = run_program(
                *([self._program, *arguments], self._folder, self._environment),
                *(self.settings.timeout, invocation.read),
            )
        except BaseException as error:
            invocation.break_off(error)
            raise
        entries = (e for e in self.project.entries if self.project.path_of(e) == self._folder)
        settings = self.project.settings(next(entries, None))
        invocation.finish(status, self._folder, self._target_folder(), settings)

    def _arguments(self, jobs: Sequence[RerunJob], target: str, extra: Sequence[str]) -> list[str]:
        selectors = (",".join(map(":".join, _criteria(job).items())) for job in jobs)
        return [
            *("build", "--select", *selectors, "--indirect-selection", "empty"),
            *(["--target", target] if target else []),
            *(["--full-refresh"] if self.full_refresh else []),
            *("--log-format", "json", *extra),
        ]

    @cached_property
    def _folder(self) -> Path:
        return absolute(self.project.root / self.settings.project)

    @cached_property
    def _project_name(self) -> str:
        try:
            return str(artifacts.project_settings(self._folder).get("name"))
        except LinealError:
            return ""

    def _target_folder(self) -> Path:
        words = [word for each in self._extra for word in each.split("=", 1)]
        given = dict(pairwise(words)).get("--target-path")
        given = given or {**os.environ, **self._environment}.get("DBT_TARGET_PATH")
        return self._folder / given if given else artifacts.target_of(self._folder)

    def _waits(self, job: RerunJob, other: RerunJob) -> bool:
        """With no manifest to ask, each model is taken to name its parents through `ref`."""
        graph = self._parents
        is_known = job.name in graph and other.name in graph
        return not is_known or nx.has_path(graph, job.name, other.name)

    @cached_property
    def _parents(self) -> "nx.DiGraph[str]":
        try:
            file = artifacts.manifest_of(self._folder)
            return nx.DiGraph(artifacts.load_manifest(file).get("parent_map") if file else None)
        except LinealError:
            return nx.DiGraph()


def _criteria(job: RerunJob) -> dict[str, str]:
    """A bare name would also select a folder or a package of that name.

    Only a snapshot can share its file with others.
    """
    _, package, name = job.name.split(".", 2)
    criteria = {"package": package, "file": PurePosixPath(job.file or "").name}
    return (
        criteria | ({"fqn": name} if job.kind == "snapshot" else {}) | {"resource_type": job.kind}
    )
