"""A relay on loopback that delays what passes through it, as a distant network would."""

import queue
import socket
import socketserver
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress


def _carry(source: socket.socket, target: socket.socket, seconds: float) -> None:
    in_flight: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

    def receive() -> None:
        with suppress(OSError):
            while data := source.recv(65_536):
                in_flight.put((time.monotonic() + seconds, data))
        in_flight.put((0, b""))

    threading.Thread(target=receive, daemon=True).start()
    with suppress(OSError):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for due, data in iter(in_flight.get, (0, b"")):
            time.sleep(max(due - time.monotonic(), 0))
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


@contextmanager
def delayed(port: int, round_trip: float) -> Iterator[int]:
    class Relay(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection(("127.0.0.1", port)) as far:
                threading.Thread(target=_carry, args=(self.request, far, round_trip / 2), daemon=True).start()
                _carry(far, self.request, round_trip / 2)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
