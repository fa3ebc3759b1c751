"""The runners that a project's lineal.yml lists."""

from lineal.changes.rerun.runners.airflow import AirflowRunner
from lineal.changes.rerun.runners.base import Runner, SkipRunner
from lineal.changes.rerun.runners.command import CommandRunner
from lineal.changes.rerun.runners.dbt import DbtRunner
from lineal.sources.config import Project
from lineal.sources.runners import Airflow, Command, Dbt, Skip

_KINDS: dict[type, type[Runner]] = {
    Dbt: DbtRunner,
    Airflow: AirflowRunner,
    Command: CommandRunner,
    Skip: SkipRunner,
}


def runners_of(project: Project, full_refresh: bool) -> dict[str, Runner]:
    """By name, which is the type's where none is given, with a number where that is taken."""
    found: dict[str, Runner] = {}
    for number, settings in enumerate(project.config.runners, 1):
        name = settings.name or type(settings).__name__.lower()
        name = f"{name} {number}" if name in found else name
        runner = found[name] = _KINDS[type(settings)](name, settings, project)
        if isinstance(runner, DbtRunner):
            runner.full_refresh = full_refresh
    return found
