"""What all runners have in common."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any, Generic, TypeVar

from lineal.changes.rerun.journal import Journal
from lineal.changes.rerun.records import RerunJob, RerunStep
from lineal.model.errors import LinealError
from lineal.sources import runners
from lineal.sources.config import CONFIG_NAME, Project

_Settings = TypeVar("_Settings", bound=runners.Runner)
_VARIABLE = re.compile(r"\$\{(\w+)\}")


class BaseRunner(Generic[_Settings]):
    def __init__(self, name: str, settings: _Settings, project: Project) -> None:
        self.name = name
        self.settings = settings
        self.project = project
        # Values that must not reach a message.
        self.secrets: set[str] = set()

    def takes(self, job: RerunJob) -> bool:
        """What a scan found in another project is not this one's to run."""
        is_own = job.namespace or (job.project or "") == self.project.config.project
        names = [job.name, job.id, *([job.file] if job.file and job.kind != "procedure" else [])]
        patterns = self.settings.jobs or ["*"]
        return bool(is_own) and any(fnmatchcase(n, each) for n in names for each in patterns)

    def objection(self, job: RerunJob) -> str:
        """Why it will not run a job that it takes."""
        return ""

    def command(self, jobs: Sequence[RerunJob]) -> str:
        raise NotImplementedError

    def batches(self, adjacent: list[RerunStep]) -> Iterator[list[RerunStep]]:
        return ([step] for step in adjacent)

    def prepare(self) -> None:
        """Raises for a missing program or variable, before anything has run."""

    def run(self, steps: Sequence[RerunStep], journal: Journal) -> None:
        """Tells the journal how each step ends. A LinealError fails those that have not."""
        raise NotImplementedError

    def expanded(self, text: str) -> str:
        def value(match: re.Match[str]) -> str:
            if match[1] not in os.environ:
                raise LinealError(f"{CONFIG_NAME} uses {match[0]}, which is not set.", "Export it.")
            self.secrets.add(os.environ[match[1]])
            return os.environ[match[1]]

        return _VARIABLE.sub(value, text)


class SkipRunner(BaseRunner[runners.Skip]):
    @property
    def reason(self) -> str:
        return self.settings.reason or f"{CONFIG_NAME} leaves it out."


Runner = BaseRunner[Any]
