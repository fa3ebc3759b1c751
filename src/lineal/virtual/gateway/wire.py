"""MySQL's packets over a blocking socket."""

import io
import select
import socket
import ssl
from contextlib import suppress

from lineal.virtual.gateway.seam import SqlError

FULL_PACKET = 0xFFFFFF
_BUFFER_BYTES = 2**16
_STALLED_SECONDS = 600
_IDLE_SECONDS = 8 * 3600
# Only Linux has it. Other systems report a peer's close as POLLHUP, which needs no asking.
_HUNG_UP = getattr(select, "POLLRDHUP", 0)


class GoneError(Exception):
    """The client has left, or its socket was closed."""

    def __str__(self) -> str:
        return "The connection was lost."


class Payload(io.BytesIO):
    """Refuses to read past its end, where mysql-mimic's readers would go on for ever."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and self.tell() + size > len(self.getvalue()):
            raise malformed()
        return super().read(size)

    @property
    def has_more(self) -> bool:
        return self.tell() < len(self.getvalue())


def malformed() -> SqlError:
    return SqlError("Malformed communication packet.", 1835, "08S01")


class Wire:
    def __init__(self, client: socket.socket) -> None:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        self._socket = client
        # Other threads use this one, which TLS does not take over.
        self._plain = client.dup()
        self._unsent = bytearray()
        self.sequence = 0

    @property
    def is_encrypted(self) -> bool:
        return isinstance(self._socket, ssl.SSLSocket)

    def start_tls(self, context: ssl.SSLContext) -> None:
        try:
            self._socket = context.wrap_socket(self._socket, server_side=True)
        except OSError:
            raise GoneError from None

    def read(self, most: int) -> Payload:
        self.flush()
        self._socket.settimeout(_IDLE_SECONDS)
        data, size = b"", FULL_PACKET
        while size == FULL_PACKET:
            header = self._exactly(4)
            size, self.sequence = int.from_bytes(header[:3], "little"), (header[3] + 1) % 256
            if len(data) + size > most:
                raise SqlError(f"A packet may have at most {most:,} bytes.", 1153, "08S01")
            data += self._exactly(size)
        return Payload(data)

    def _exactly(self, size: int) -> bytes:
        data = bytearray()
        with suppress(OSError):
            while len(data) < size and (part := self._socket.recv(min(size - len(data), 2**18))):
                data += part
        if len(data) < size:
            raise GoneError
        return bytes(data)

    def write(self, payload: bytes) -> None:
        for start in range(0, len(payload) + 1, FULL_PACKET):
            part = payload[start : start + FULL_PACKET]
            self.write_framed(len(part).to_bytes(3, "little") + bytes([self.sequence]) + part, 1)

    def write_framed(self, packets: bytes | memoryview, count: int) -> None:
        self.sequence = (self.sequence + count) % 256
        if len(self._unsent) + len(packets) < _BUFFER_BYTES:
            self._unsent += packets
        else:
            self.flush()
            self._send(packets)

    def flush(self) -> None:
        if self._unsent:
            unsent, self._unsent = self._unsent, bytearray()
            self._send(unsent)

    def _send(self, data: bytes | bytearray | memoryview) -> None:
        try:
            self._socket.settimeout(_STALLED_SECONDS)
            self._socket.sendall(data)
        except OSError:
            raise GoneError from None

    def has_hung_up(self) -> bool:
        poll = select.poll()
        with suppress(ValueError):
            poll.register(self._plain, _HUNG_UP)
        return bool(poll.poll(0))

    def interrupt(self) -> None:
        """Wakes the connection's own thread, which then finds its client gone."""
        with suppress(OSError):
            self._plain.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._socket.close()
        self._plain.close()
