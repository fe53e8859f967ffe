"""The Linux end of relay.c: runs this machine's compiler for each connection."""

import contextlib
import re
import socket
import socketserver
import struct
import subprocess
import threading

from wine import ROOT

COMPILER = ROOT / "build/src/compiler/driver/weftcl-compiler"
# A path on Wine's drive Z, which is Linux's root folder. In build options it ends at a space or a quote.
WINDOWS_PATH = re.compile(rb'[Zz]:[\\/][^\0" ]*')


def to_linux(data):
    """Keeps the length, because a message has the sizes of its strings."""
    return WINDOWS_PATH.sub(lambda path: b"/." + path[0][2:].replace(b"\\", b"/"), data)


def receive(connection):
    header = connection.recv(8, socket.MSG_WAITALL)
    return connection.recv(int.from_bytes(header, "little"), socket.MSG_WAITALL) if header else None


def forward(source, target, translate):
    message = receive(source)
    if message is not None:
        target.sendall(struct.pack("<Q", len(message)) + translate(message))
    return message is not None


class Connection(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with contextlib.suppress(ConnectionError):
            words = receive(self.request)
            if words:
                folder, *arguments = words.split(b"\0")[:-1]
                if arguments:
                    self.run_offline(folder[2:].replace(b"\\", b"/"), arguments)
                else:
                    self.serve()

    def run_offline(self, folder, arguments):
        result = subprocess.run([COMPILER, *map(to_linux, arguments)], cwd=folder, capture_output=True, check=False)
        self.request.sendall(struct.pack("<qQ", result.returncode, len(result.stdout)) + result.stdout + result.stderr)

    def serve(self):
        ours, theirs = socket.socketpair()
        with subprocess.Popen(["sh", "-c", 'exec "$0" 3<&0', COMPILER], stdin=theirs), ours:
            theirs.close()
            while forward(self.request, ours, to_linux) and forward(ours, self.request, bytes):
                pass


@contextlib.contextmanager
def serving():
    """Gives the port, on the loopback address."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Connection) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
