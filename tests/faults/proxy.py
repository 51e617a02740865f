"""A TCP proxy on loopback that breaks the network on request."""

import socket
import threading
import time
from contextlib import suppress

from deploy.local_stack.layout import HOST

DIRECTIONS = ("requests", "replies")


class Proxy:
    """`renamed` swaps bytes in replies, so that a server which names its peers names proxies."""

    def __init__(self, target_port, port=0):
        self._target_port, self._listener = target_port, socket.create_server((HOST, port))
        self.port = self._listener.getsockname()[1]
        self.renamed, self.replies_lost = {}, 0
        self._sockets, self._open = set(), {name: threading.Event() for name in DIRECTIONS}
        self.mend()
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.mend()
        _hang_up(self._listener, *self._sockets)
        self._listener.close()

    def mend(self):
        self._is_cut, self._delay_seconds, self._is_doomed = False, 0.0, None
        for gate in self._open.values():
            gate.set()

    def cut(self):
        """End every connection, and each new one at once."""
        self._is_cut = True
        _hang_up(*self._sockets)

    def lose(self, direction):
        """Lose all packets one way. TCP resends them, so they come late, even after a time-out."""
        self._open[direction].clear()

    def delay(self, seconds):
        self._delay_seconds = seconds

    def lose_reply_to(self, is_doomed):
        """Let the server carry out such a request, and end the connection in place of its reply."""
        self._is_doomed = is_doomed

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        with client, suppress(OSError), socket.create_connection((HOST, self._target_port)) as far:
            self._sockets.update((client, far))
            if not self._is_cut:
                doomed = threading.Event()
                back = threading.Thread(target=self._relay, args=[far, client, "replies", doomed])
                back.start()
                self._relay(client, far, "requests", doomed)
                back.join()
            self._sockets.difference_update((client, far))

    def _relay(self, source, sink, direction, doomed):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 20):
                self._open[direction].wait()
                if self._delay_seconds:
                    time.sleep(self._delay_seconds)
                if direction == "requests":
                    if (is_doomed := self._is_doomed) and is_doomed(data):
                        self._is_doomed = None
                        doomed.set()
                elif doomed.is_set():
                    self.replies_lost += 1
                    break
                else:
                    for name, other in self.renamed.items():
                        data = data.replace(name, other)
                sink.sendall(data)
        _hang_up(source, sink)


def _hang_up(*sockets):
    for one in sockets:
        with suppress(OSError):
            one.shutdown(socket.SHUT_RDWR)
