"""One client, from its handshake to its last command, in a thread of its own."""

import logging
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from mysql_mimic.types import Commands, read_uint_1, read_uint_4

from lineal.virtual.gateway.failures import interrupted, sql_error
from lineal.virtual.gateway.library import Person
from lineal.virtual.gateway.prepared import PreparedStatements
from lineal.virtual.gateway.replies import error_packet
from lineal.virtual.gateway.running import Services
from lineal.virtual.gateway.seam import MAX_PACKET_BYTES, SERVER_VERSION, SqlError
from lineal.virtual.gateway.signing_in import Claim, Doorkeeper, changed_claim
from lineal.virtual.gateway.talking import Killer, Talk
from lineal.virtual.gateway.wire import GoneError, Payload, Wire

_UNANSWERED = (Commands.COM_STMT_CLOSE, Commands.COM_STMT_SEND_LONG_DATA)


class Connection:
    def __init__(
        self,
        client: socket.socket,
        address: str,
        number: int,
        doorkeeper: Doorkeeper,
        services: Services,
        kill: Killer,
    ) -> None:
        self.wire, self.number, self.address = Wire(client), number, address
        self._doorkeeper, self._services, self._kill = doorkeeper, services, kill
        self.signing_in_since: float | None = time.monotonic()
        self.talk: Talk | None = None
        self._prepared: PreparedStatements | None = None

    def serve(self) -> None:
        try:
            self._sign_in(self._doorkeeper.greet(self.wire, self.number))
            while self._next_command():
                pass
        except GoneError:
            pass
        except Exception as error:  # noqa: BLE001
            with suppress(GoneError):
                self.wire.write(error_packet(sql_error(error)))
                self.wire.flush()
        finally:
            self._end_talk()

    def end(self, reason: str) -> None:
        """From another thread."""
        if talk := self.talk:
            talk.runner.stop(interrupted(reason))
        self.wire.interrupt()

    def _sign_in(self, claim: Claim) -> None:
        self.signing_in_since = time.monotonic()
        person = self._doorkeeper.admit(self.wire, claim, self.address)
        self.signing_in_since = None
        self._start_talk(claim, person)

    def _start_talk(self, claim: Claim, person: Person) -> None:
        self._end_talk()
        self._claim = claim
        self.talk = talk = Talk(self.wire, self.number, claim, person, self._services, self._kill)
        self._prepared = prepared = PreparedStatements(talk)
        self._handlers: dict[int, Callable[[Payload], None]] = {
            Commands.COM_QUERY: talk.query,
            Commands.COM_INIT_DB: talk.use,
            Commands.COM_FIELD_LIST: talk.list_fields,
            Commands.COM_PING: lambda _: talk.replies.ok(),
            Commands.COM_SET_OPTION: lambda _: talk.replies.end(),
            Commands.COM_STATISTICS: lambda _: self.wire.write(SERVER_VERSION.encode()),
            Commands.COM_PROCESS_KILL: lambda given: talk.answer(
                f"KILL {read_uint_4(given)}", None
            ),
            Commands.COM_RESET_CONNECTION: lambda _: self._start_talk(
                replace(claim, database=talk.conversation.database or ""), person
            ),
            Commands.COM_STMT_PREPARE: prepared.prepare,
            Commands.COM_STMT_SEND_LONG_DATA: prepared.add_part,
            Commands.COM_STMT_EXECUTE: prepared.execute,
            Commands.COM_STMT_FETCH: prepared.fetch,
            Commands.COM_STMT_RESET: prepared.reset,
            Commands.COM_STMT_CLOSE: prepared.forget,
        }
        self._replies = talk.replies
        talk.replies.ok()

    def _end_talk(self) -> None:
        try:
            if self._prepared:
                self._prepared.close()
        except Exception:
            logging.getLogger("lineal").exception("A cursor's query could not be recorded.")

    def _next_command(self) -> bool:
        payload = self.wire.read(MAX_PACKET_BYTES)
        command = read_uint_1(payload)
        if command == Commands.COM_CHANGE_USER:
            # A failure here ends the connection.
            self._sign_in(changed_claim(self._claim, payload))
        elif command != Commands.COM_QUIT:
            self._obey(command, payload)
        return command != Commands.COM_QUIT

    def _obey(self, command: int, payload: Payload) -> None:
        try:
            if command not in self._handlers:
                raise SqlError("The gateway does not know this command.", 1047, "08S01")
            self._handlers[command](payload)
        except GoneError:
            raise
        except Exception as error:  # noqa: BLE001
            failure = sql_error(error)
            if command not in _UNANSWERED:
                self._replies.error(failure)
