"""Small web servers on loopback, and the processes that a browser or display leaves."""

import io
import shlex
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
from PIL import Image

import jupyter_orca as orca
from tests.support import wait_for

# It serves its folder, keeps what is posted, and redirects /to?URL.
SERVER = """
import os
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if not self.path.startswith("/to?"):
            return super().do_GET()
        self.redirect(self.path[4:])

    def do_POST(self):
        with open("posted", "wb") as file:
            file.write(self.rfile.read(int(self.headers["content-length"])))
        self.redirect("/thanks.html")

    def redirect(self, url):
        self.send_response(303)
        self.send_header("location", url)
        self.end_headers()

ThreadingHTTPServer(("127.0.0.1", int(os.environ["ORCA_PORT"])), Handler).serve_forever()
"""


def serve(worktree):
    """Start that server in one of the worktree's terminals. Returns its address."""
    orca.terminals.create(worktree, command=shlex.join([sys.executable, "-c", SERVER]))
    return wait_for(lambda: orca.worktrees.ports(worktree))[0]["url"]


@contextmanager
def bystander():
    """A server that belongs to no worktree. It counts every connection."""

    class Handler(BaseHTTPRequestHandler):
        def setup(self):
            server.connections += 1
            super().setup()

        def do_GET(self):
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.end_headers()
            self.wfile.write(b"<title>Bystander</title>")

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.connections, server.host = 0, f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def engine_children(*words):
    """The engine's descendants with one of these words in their command line."""
    found = []
    for process in psutil.Process(orca.status()["engine_pid"]).children(recursive=True):
        with suppress(psutil.Error):
            if any(word in " ".join(process.cmdline()) for word in words):
                found.append(process)
    return found


def colours(png):
    image = Image.open(io.BytesIO(png)).convert("RGB")
    return image.size, {colour for _, colour in image.getcolors(1 << 24)}


# A field at 100, 100 and a button beneath it, which saves what the field has.
TK_PROGRAM = """
import pathlib, tkinter

def greet():
    root.configure(background="#00a028")
    root.update()
    root.winfo_pointerxy()
    pathlib.Path("greeted").write_text(name.get(), encoding="utf-8")

root = tkinter.Tk()
root.title("Greeter")
root.geometry("300x200+100+100")
name = tkinter.Entry(root)
name.place(x=0, y=0, width=200, height=40)
tkinter.Button(root, text="Greet", command=greet).place(x=0, y=50, width=200, height=40)
root.mainloop()
"""
