"""Sends objects between two of tagtide's own processes."""

import pickle
import selectors
import socket
from contextlib import suppress
from typing import Any


class Channel:
    """Objects are pickled straight into a socket, with no copy of their own. The two ends speak in turns."""

    def __init__(self, end: socket.socket) -> None:
        self._end, self._file = end, end.makefile("rwb")

    def send(self, message: object) -> None:
        pickle.dump(message, self._file, pickle.HIGHEST_PROTOCOL)
        self._file.flush()

    def receive(self) -> Any:
        try:
            return pickle.load(self._file)
        except pickle.UnpicklingError:
            raise EOFError from None

    def has_message(self, wait: float) -> bool:
        with selectors.DefaultSelector() as selector:
            selector.register(self._end, selectors.EVENT_READ)
            return bool(selector.select(wait))

    def close(self) -> None:
        with suppress(OSError), self._end:
            self._file.close()
