"""A progress bar, where there is a terminal to show it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(
    before: str, during: str, after: str
) -> Iterator[Callable[[int, int], None] | None]:
    """The words say what goes on before the first step, between the steps and after the last."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(before, total=None)

        def advance(done: int, total: int) -> None:
            words = during if done < total else after
            bar.update(task, description=words, completed=done, total=total)

        yield advance
