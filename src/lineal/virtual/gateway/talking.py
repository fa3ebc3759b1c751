"""A signed-in client's statements, from their text to their results."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from mysql_mimic.types import read_str_null

from lineal.virtual.gateway.charsets import decoded
from lineal.virtual.gateway.library import Person
from lineal.virtual.gateway.replies import Replies
from lineal.virtual.gateway.running import Result, Runner, Services, answered, columns_of
from lineal.virtual.gateway.seam import Answer, Column, Kill, Query
from lineal.virtual.gateway.signing_in import Claim
from lineal.virtual.gateway.statements import Conversation, field_list
from lineal.virtual.gateway.wire import Payload, Wire

Killer = Callable[[Kill, Person], None]
_NO_DEFAULT = b"\xfb"


class Talk:
    def __init__(
        self,
        wire: Wire,
        number: int,
        claim: Claim,
        person: Person,
        services: Services,
        kill: Killer,
    ) -> None:
        self.runner = Runner(services, person)
        self.conversation = Conversation(number, person.name, self.runner.evaluate)
        self.conversation.client_charset = self.conversation.results_charset = claim.charset
        if claim.database:
            self.conversation.use(claim.database)
        self.replies = Replies(wire, claim.capabilities, self.conversation)
        self._catalog = partial(services.library.catalog, person)
        self._check_token = partial(services.library.caller, person)
        self._kill = kill

    def text(self, payload: Payload) -> str:
        return decoded(payload.read(), self.conversation.client_charset)

    def query(self, payload: Payload) -> None:
        self.answer(self.text(payload), None)

    def use(self, payload: Payload) -> None:
        self.conversation.use(self.text(payload))
        self.replies.ok()

    def list_fields(self, payload: Payload) -> None:
        table = decoded(read_str_null(payload), self.conversation.client_charset)
        for column in field_list(self.conversation, self._catalog, table, self.text(payload)):
            self.replies.wire.write(self.replies.definition(column, table) + _NO_DEFAULT)
        self.replies.end()

    def answer(self, sql: str, parameters: Sequence[object] | None) -> None:
        with self.result(sql, parameters) as result:
            if result:
                self.replies.header(result.columns)
                self.replies.rows(result.take(), result.columns, is_binary=parameters is not None)
        if result:
            self.replies.end()
        else:
            self.replies.ok()

    @contextmanager
    def result(self, sql: str, parameters: Sequence[object] | None) -> Iterator[Result | None]:
        with self.runner.refusing(sql):
            self._check_token()
            meant = self.conversation.interpret(sql, self._catalog, parameters)
        if isinstance(meant, Query):
            with self.runner.result(sql, meant, self.conversation.database) as result:
                yield result
            return
        if isinstance(meant, Kill):
            self._kill(meant, self.runner.person)
        yield answered(meant) if isinstance(meant, Answer) else None

    def shape_of(self, sql: str) -> tuple[int, list[Column]]:
        """How many parameters it has, and its result's columns."""
        with self.runner.refusing(sql):
            self._check_token()
            prepared = self.conversation.prepare(sql, self._catalog)
            shape = prepared.shape
            if isinstance(shape, Query):
                return prepared.parameters, self.runner.described(shape, self.conversation.database)
        return prepared.parameters, columns_of(shape.rows.schema) if shape else []
