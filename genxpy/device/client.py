"""The device's end of the connection to driver.c, in the program's process."""

from __future__ import annotations

import os
import socket
import struct
from typing import Any

_RETURN, _READ, _READ_TEXT, _WRITE, _MAP, _PRINT, _CALL_BACK, _ABORT, _EXIT = range(9)
_ARGUMENTS = 14
_ORDER = struct.Struct("5Q")
STDOUT, STDERR = 1, 2


class Gone(BaseException):
    """The program has ended. It is no `Exception`, so that nothing takes it for a fault."""


class Client:
    """While the program waits in a call, its memory can be read and written."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self._held = bytearray()
        """Orders that need no answer travel with the next one that does."""
        self.dispatch_table, forked = self._receive_words(2)
        self.is_forked = bool(forked)
        """Whether its parent had used the GPU before the fork."""
        self.memory = os.memfd_create("genxpy GPU")
        """A file that both sides have, and can map."""
        socket.send_fds(connection, [b"m"], [self.memory])

    def next_call(self) -> tuple[int, list[int]]:
        """The slot in the dispatch table, and the raw arguments."""
        slot, *arguments = self._receive_words(1 + _ARGUMENTS)
        return slot, arguments

    def finish_call(self, result: int) -> None:
        self._order(_RETURN, result % 2**64)

    def read_into(self, address: int, target: Any) -> None:
        self._order(_READ, address, len(target))
        self._receive_into(target)

    def read(self, address: int, size: int) -> bytes:
        self.read_into(address, data := bytearray(size))
        return bytes(data)

    def words(self, address: int, count: int) -> tuple[int, ...]:
        return struct.unpack(f"{count}Q", self.read(address, 8 * count))

    def text(self, address: int) -> str:
        self._order(_READ_TEXT, address)
        self._receive_into(data := bytearray(self._receive_words(1)[0]))
        return data.decode(errors="surrogateescape")

    def write(self, address: int, data: Any) -> None:
        """A null address is an output that the caller does not want."""
        if address:
            self._order(_WRITE, address, len(data))
            if len(data) < 1 << 16:
                self._held += memoryview(data)
            else:
                self._send(data)

    def map(self, near: int, size: int, open_size: int) -> int:
        """Map the shared file, with only its first `open_size` bytes accessible. 0 on failure."""
        self._order(_MAP, near, size, open_size)
        return self._receive_words(1)[0]

    def print(self, stream: int, text: str) -> None:
        data = text.encode(errors="surrogateescape")
        self._order(_PRINT, stream, len(data))
        self._send(data)

    def call_back(self, function: int, *arguments: int) -> None:
        """The program calls the function just before this call returns."""
        self._order(_CALL_BACK, function, *arguments)

    def abort(self) -> None:
        self._order(_ABORT)

    def exit(self, status: int) -> None:
        self._order(_EXIT, status)

    def _order(self, *words: int) -> None:
        self._held += _ORDER.pack(*words, *[0] * (5 - len(words)))

    def _send(self, *more: Any) -> None:
        held, self._held = self._held, bytearray()
        try:
            for data in (held, *more):
                if len(data):
                    self._socket.sendall(data)
        except ConnectionError:
            raise Gone from None

    def _receive_into(self, target: Any) -> None:
        self._send()
        left = memoryview(target)
        while left:
            try:
                count = self._socket.recv_into(left)
            except ConnectionError:
                count = 0
            if not count:
                raise Gone
            left = left[count:]

    def _receive_words(self, count: int) -> tuple[int, ...]:
        self._receive_into(data := bytearray(8 * count))
        return struct.unpack(f"{count}Q", data)
