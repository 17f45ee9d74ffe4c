"""Serve the operations on a unix socket, a thread for each connection."""

import selectors
import socket
import socketserver
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from jupyter_orca.engine.exchange import REQUEST_LIMIT, Exchange, Service
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.terminals.peers import sandbox_terminal


class Listener(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 512

    def __init__(self, path: Path, service: Service) -> None:
        super().__init__(str(path), Connection)
        self.service = service
        self._open: set[object] = set()
        self._closed_one = threading.Condition()

    def process_request(self, request: Any, client_address: Any) -> None:
        self._open.add(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        super().close_request(request)
        with self._closed_one:
            self._open.discard(request)
            self._closed_one.notify_all()

    def server_close(self) -> None:
        """Those who have connected are told to try again. Cut off, they would have to wonder."""
        self.socket.setblocking(False)
        with suppress(OSError):
            while True:
                connection, address = self.socket.accept()
                connection.setblocking(True)
                self.process_request(connection, address)
        super().server_close()

    def await_answers(self, seconds: float) -> None:
        with self._closed_one:
            self._closed_one.wait_for(lambda: not self._open, seconds)


class Connection(socketserver.StreamRequestHandler):
    server: Listener

    def handle(self) -> None:
        with suppress(ConnectionError):
            if line := self.rfile.readline(REQUEST_LIMIT):
                sandboxed = self._sandboxed_agent()
                Exchange(self.server.service, self.wfile.write, self._is_gone, sandboxed).run(line)

    def _sandboxed_agent(self) -> AgentRecord | None:
        engine = self.server.service.engine
        terminal = sandbox_terminal(self.connection, engine.home)
        return engine.store.agent_at(terminal) if terminal else None

    def _is_gone(self) -> bool:
        with selectors.PollSelector() as selector:
            selector.register(self.connection, selectors.EVENT_READ)
            try:
                return bool(selector.select(0)) and not self.connection.recv(1, socket.MSG_PEEK)
            except OSError:
                return True
