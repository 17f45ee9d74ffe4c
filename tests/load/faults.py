"""What is done to the product while it works."""

import json
import os
import random
import signal
import socket
import struct
import time

import websocket

from jupyter_orca.api.home import PROTOCOL, SUBSCRIBE, engine_socket
from tests.load.ledger import PATIENCE, expect
from tests.support import wait_for

FULL_SECONDS = (1, 5)
RESET = struct.pack("ii", 1, 0)


def _end_engine(ledger, end_server):
    """Another server takes over if there is one, and then the first is started again."""
    stage, pid = ledger.stage, ledger.do("status")["engine_pid"]
    if server := next((each for each in stage.serving if each.process.pid == pid), None):
        stage.serving.remove(server)
        end_server(server)
    else:
        os.kill(pid, signal.SIGKILL)
    await_engine(ledger, besides=pid)
    return server


def await_engine(ledger, besides=None):
    servers = [server.process.pid for server in ledger.stage.serving]

    def is_served():
        pid = ledger.do("status")["engine_pid"]
        return pid != besides and (pid in servers or not servers)

    wait_for(is_served, PATIENCE)


def kill_engine(ledger):
    with ledger.fault("kill the engine"):
        was_server = _end_engine(ledger, lambda server: server.kill())
    if was_server:
        ledger.stage.start_servers()


def stop_server(ledger):
    with ledger.fault("stop the server that is the engine"):
        _end_engine(ledger, lambda server: server.stop())
    ledger.stage.start_servers()


def start_servers(ledger):
    """No fault: the engine in the background must yield to them without an error."""
    ledger.say("start two Jupyter servers")
    ledger.stage.start_servers()
    await_engine(ledger)


def kill_host(ledger):
    pid = wait_for(lambda: ledger.do("status")["host_pid"], PATIENCE)

    def running():
        return {agent["terminal"] for agent in ledger.do("agent.list") if agent["running"]}

    with ledger.fault("kill the terminal host"):
        doomed = running()
        os.kill(pid, signal.SIGKILL)
        # Until the engine has found an agent dead, a prompt for it is accepted, and kept unsent.
        wait_for(lambda: not doomed & running(), PATIENCE)


def fill_disk(ledger, meanwhile=lambda: None):
    """The repository, the home and TMPDIR are all on it. What is freed is soon taken again."""
    with ledger.fault("fill the disk"):
        ledger.stage.shrink_disk()
        ledger.stage.fill_disk()
        try:
            meanwhile()
            end = time.monotonic() + random.uniform(*FULL_SECONDS)
            while time.monotonic() < end:
                ledger.stage.fill_disk()
                time.sleep(0.1)
        finally:
            ledger.stage.free_disk()
    await_engine(ledger)


def kill_engine_on_full_disk(ledger):
    """Its successor has to start without room, or else nobody could empty the trash."""
    ledger.counts["kill the engine while the disk is full"] += 1
    fill_disk(ledger, lambda: _end_engine(ledger, lambda server: server.kill()))
    ledger.stage.start_servers()


def request(operation, **args):
    fields = {"protocol": PROTOCOL, "operation": operation, "args": args}
    return json.dumps(fields | {"caller": {"cwd": os.getcwd()}}).encode() + b"\n"


def connect(ledger, sent):
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(engine_socket(str(ledger.stage.home)))
    connection.sendall(sent)
    return connection


def drop_sockets(ledger):
    """No excuse for anyone else's error: clients vanish in mid-request, mid-wait and mid-stream."""
    ledger.counts["drop sockets"] += 1
    agents = [agent for agent in ledger.do("agent.list") if agent["name"] == "steady"]
    expect(agents, "There is no agent to watch")
    connections = []
    for agent in random.choices([agent for agent in agents if agent["terminal"]], k=4):
        wait = request("terminal.wait", terminal=agent["terminal"], text="never printed")
        for sent in (b"", wait[:40], wait, request(SUBSCRIBE), request("worktree.list")):
            connections.append(connect(ledger, sent))
        for server in ledger.stage.serving:
            for route in ("orca/state", f"orca/terminals/{agent['terminal']}"):
                header = [f"Authorization: token {server.token}"]
                try:
                    page = websocket.create_connection(server.ws_url + route, 120, header=header)
                except websocket.WebSocketBadStatusException as error:
                    expect(error.status_code == 404, f"{route}: {error}")  # deleted meanwhile
                else:
                    connections.append(page.sock)
    time.sleep(random.random())
    for connection in connections:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, RESET)
        connection.close()
    ledger.counts["sockets dropped"] += len(connections)
