"""Runs a job through a command from lineal.yml."""

import os
import shlex
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from lineal.changes.rerun.journal import Journal
from lineal.changes.rerun.records import RerunJob, RerunStep, StepState
from lineal.changes.rerun.runners.base import BaseRunner
from lineal.changes.rerun.runners.programs import located, run_program
from lineal.model.errors import LinealError
from lineal.sources.config import absolute
from lineal.sources.openlineage.secrets import scrubbed_text
from lineal.sources.runners import FILE, NAME, Command

_LINES_KEPT = 20


class CommandRunner(BaseRunner[Command]):
    def takes(self, job: RerunJob) -> bool:
        """A procedure's file would only define it again, and a model's is no SQL."""
        return super().takes(job) and (FILE not in self.settings.command or job.kind == "script")

    def objection(self, job: RerunJob) -> str:
        is_given = NAME in self.settings.command
        if is_given and not (job.name[0].isalnum() or job.name[0] == "_"):
            return "Its name could be taken for an option, so it is given to no command."
        if job.kind == "script" and not self._is_in_project(self._file(job)):
            return "Its file is not in this project."
        return ""

    def command(self, jobs: Sequence[RerunJob]) -> str:
        given = self._values(jobs[0])
        return scrubbed_text(shlex.join(given.get(each, each) for each in self.settings.command))

    def prepare(self) -> None:
        self._arguments = [self.expanded(each) for each in self.settings.command]
        self._arguments[0] = located(self._arguments[0], self.project.root)
        self._environment = {k: self.expanded(v) for k, v in self.settings.environment.items()}
        if not self._folder.is_dir():
            raise LinealError(f"{self._folder} is no folder.", "Check the runner's `folder`.")

    def run(self, steps: Sequence[RerunStep], journal: Journal) -> None:
        [step] = steps
        given = self._values(step.job)
        pairs = zip(self.settings.command, self._arguments, strict=True)
        arguments = [given.get(written, expanded) for written, expanded in pairs]
        journal.begin(step, sends_events=self.settings.sends_events)
        environment = {"LINEAL_JOB": given[NAME], "LINEAL_JOB_FILE": given[FILE]}
        tail: deque[str] = deque(maxlen=_LINES_KEPT)
        status = run_program(
            *(arguments, self._folder, self._environment | environment),
            *(self.settings.timeout, tail.append),
        )
        if status:
            journal.end(step, StepState.FAILED, "\n".join([f"Exit status {status}.", *tail]))
        else:
            journal.end(step, StepState.SUCCEEDED)

    @property
    def _folder(self) -> Path:
        return self.project.root / self.settings.folder

    def _file(self, job: RerunJob) -> Path:
        return absolute(self.project.root / (job.file or ""))

    def _is_in_project(self, file: Path) -> bool:
        """Anyone who may scan into a shared store can name any file."""
        places = (self.project.root, *map(self.project.path_of, self.project.entries))
        return file.is_file() and any(map(file.is_relative_to, places))

    def _values(self, job: RerunJob) -> dict[str, str]:
        file = os.path.relpath(self._file(job), self._folder) if job.kind == "script" else ""
        is_plain = not file or file[0].isalnum() or file.startswith("../")
        return {NAME: job.name, FILE: file if is_plain else f"./{file}"}
