"""A program's backend and clients. They live outside the program, so that they stay out of its dumps."""

from __future__ import annotations

import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from threading import Event, Thread

from .model import NEVER

LOOPBACK = "127.0.0.1"
REQUEST = b"GET / HTTP/1.1\r\nHost: shop\r\n\r\n"
ANSWER = b"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nok"


@contextmanager
def backend(delay: float) -> Iterator[int]:
    """Answers every request after the delay. Yields the port."""
    with socket.create_server((LOOPBACK, 0), backlog=1024) as listener:
        # The kernel completes connections by itself, so a silent backend need not accept them.
        if delay != NEVER:
            Thread(target=_accept, args=(listener, delay), daemon=True).start()
        try:
            yield listener.getsockname()[1]
        finally:
            listener.shutdown(socket.SHUT_RDWR)  # wakes accept, which close does not


@contextmanager
def clients(port: int, busy: int, idle: int, waiting: int = 0) -> Iterator[None]:
    """Holds connections to the program: busy ones send request after request, waiting ones one, idle ones none."""
    stop = Event()
    with ExitStack() as stack:
        stack.callback(stop.set)
        for _ in range(idle):
            stack.enter_context(socket.create_connection((LOOPBACK, port)))
        for _ in range(waiting):
            stack.enter_context(socket.create_connection((LOOPBACK, port))).sendall(REQUEST)
        for _ in range(busy):
            Thread(target=_request, args=(port, stop), daemon=True).start()
        yield


def _accept(listener: socket.socket, delay: float) -> None:
    with suppress(OSError):
        while True:
            Thread(target=_answer, args=(listener.accept()[0], delay), daemon=True).start()


def _answer(connection: socket.socket, delay: float) -> None:
    with connection, suppress(OSError):
        connection.recv(4096)
        time.sleep(delay)
        connection.sendall(ANSWER)


def _request(port: int, stop: Event) -> None:
    connection = HTTPConnection(LOOPBACK, port)
    with suppress(OSError, HTTPException):  # the program is ended in the middle of a request
        while not stop.is_set():
            connection.request("GET", "/")
            connection.getresponse().read()
    connection.close()
