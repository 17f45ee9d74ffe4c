"""Stands in a terminal for a program on a worker: prints what the link sends, and exits alike.

There is one for each waiting lane, so it is run as a bare script and imports next to nothing.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import sys
from binascii import b2a_base64

GONE = b"The link to the cluster has ended, and with it this run. Nothing was brought back."


def main(path: str, job: str) -> int:
    out, code = sys.stdout.buffer, None
    link = _socket.socket(_socket.AF_UNIX)
    try:
        link.connect(path)
        link.sendall(b'{"attach": "%b"}\n' % job.encode())
        # After Ctrl-C the link stops the program, and we wait for its files.
        _signal.signal(_signal.SIGINT, lambda *_: link.shutdown(_socket.SHUT_WR))
        while data := link.recv(1 << 16):
            if code is None:
                text, last, data = data.partition(b"\0")
                out.write(text)
                out.flush()
                code = b"" if last else None
            if code is not None:
                code += data
    except OSError:
        code = None
    if code:
        return int(code)
    out.write(b"%b\n\x1b]7501;state=working:msg=%b\x07" % (GONE, b2a_base64(GONE, newline=False)))
    return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
