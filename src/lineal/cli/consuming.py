"""The command that reads events from Kafka."""

from __future__ import annotations

import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import TYPE_CHECKING, Annotated

import typer

from lineal.cli import common
from lineal.cli.common import Format, open_store
from lineal.model.errors import LinealError

if TYPE_CHECKING:
    from lineal.api.kafka import Consumed

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def consume(
    brokers: Annotated[
        str, typer.Option("--brokers", metavar="HOST:PORT", help="Separate several with commas.")
    ],
    topics: Annotated[list[str], typer.Option("--topic", help="Repeatable.")],
    group: Annotated[str, typer.Option("--group", help="The consumer group.")] = "lineal",
    config: Annotated[
        list[str] | None,
        typer.Option(
            "--config",
            metavar="KEY=VALUE",
            help="A librdkafka property; repeatable. The value can use ${ENVIRONMENT_VARIABLE}.",
        ),
    ] = None,
    until_idle: Annotated[
        float | None,
        typer.Option(
            "--until-idle", metavar="SECONDS", min=0, help="Stop once caught up for this long."
        ),
    ] = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Take OpenLineage events from Kafka topics."""
    from lineal.api import kafka
    from lineal.api.kafka_settings import KafkaSettings

    settings = KafkaSettings(brokers, group, dict(map(_property, config or ())))
    with open_store(store, space) as lineal, _stop_on_signal() as stop:
        done = kafka.consume(lineal, settings, topics, until_idle=until_idle, stop=stop, log=_log)
    common.emit(done, output, _summary)


def _property(pair: str) -> tuple[str, str]:
    """A malformed one is not quoted, since it may be a password."""
    if match := re.fullmatch(r"\s*([\w.-]+)\s*=(.*)", pair, re.DOTALL):
        return match[1], match[2]
    raise LinealError("A --config is not KEY=VALUE.", "Write it like security.protocol=SSL.")


@contextmanager
def _stop_on_signal() -> Iterator[Event]:
    """The first signal lets the batch finish, and a second ends the process."""
    stop = Event()

    def on_signal(*_: object) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        # The interrupted code may hold the event's lock.
        Thread(target=stop.set).start()

    earlier = {number: signal.signal(number, on_signal) for number in _STOP_SIGNALS}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _log(line: str) -> None:
    common.warn(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line))


def _summary(done: Consumed) -> Iterator[str]:
    from lineal.model.phrases import counted

    read, new = counted(done.messages, "message"), counted(done.new, "new event")
    yield f"Read {read}: {new}, {done.refused:,} set aside."
    if done.refused:
        yield "`lineal set-aside` shows them."
