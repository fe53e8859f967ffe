"""Stands between the library and the real compiler, to record requests and to inject faults.

Tests select it with environment(). The fault is read anew for each request, so a test can lift it.
If the folder has a subfolder `messages`, that gets a copy of each request and reply.
"""

import hashlib
import json
import os
import shlex
import signal
import socket
import struct
import sys
import time
from pathlib import Path

CHANNEL = 3
KINDS = ("source", "spirv", "bitcode", "link", "kernel", "data")
VARIANT = struct.Struct("<I2H3I4HI19Q")
DISJOINT, HOT, CANDIDATE, GENERAL = 4, 8, 64, 512


def environment(folder, compiler):
    script = folder / "compiler"
    script.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, '-S', __file__, str(folder), str(compiler)])}\n")
    script.chmod(0o755)
    (folder / "requests").touch()
    return {"WEFTCL_COMPILER": script, "WEFTCL_CACHE_DIR": folder / "cache"}


def set_fault(folder, fault):
    (folder / "fault").write_text(fault)


def requests(folder):
    return [json.loads(line) for line in (folder / "requests").read_text().splitlines()]


def describe(message):
    kind, _slot, inputs = struct.unpack_from("<3I", message, 8)
    request = {"kind": KINDS[kind], "inputs": inputs}
    if request["kind"] == "kernel":
        flags, _checks, width, x, y, z, _row, _tile_x, _tile_y, _tile_z, count, *pins = VARIANT.unpack(
            message[-VARIANT.size :]
        )
        pinned = [pins[2 * i : 2 * i + 2] for i in range(count)]
        request.update(
            hot=flags & (HOT | CANDIDATE) == HOT,
            candidate=bool(flags & CANDIDATE),
            general=bool(flags & GENERAL),
            disjoint=bool(flags & DISJOINT),
            width=width,
            local=[x, y, z],
            pinned=pinned,
            size=pins[-3:],
        )
    return request


def receive(channel):
    header = channel.recv(8, socket.MSG_WAITALL)
    if not header:
        sys.exit()
    return header + channel.recv(int.from_bytes(header, "little"), socket.MSG_WAITALL)


def inject(fault, request, library):
    if fault == "kill" or (fault == "kill when vectorizing" and request.get("width", 1) != 1):
        os.kill(os.getpid(), signal.SIGKILL)
    elif fault == "exit":
        os._exit(7)
    elif fault == "hang":
        time.sleep(60)
    elif fault == "spin" or (fault.startswith("spin when ") and request.get(fault.split()[-1])):
        while True:
            pass
    elif fault == "nonsense":
        library.sendall(struct.pack("<Q", 5) + b"hello")
    elif fault == "half a reply":
        library.sendall(struct.pack("<Q", 500) + b"hello")
        sys.exit(3)


def main(folder, compiler):
    library = socket.socket(fileno=CHANNEL)
    ours, theirs = socket.socketpair()
    os.posix_spawn(compiler, [compiler], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, theirs.fileno(), CHANNEL)])
    theirs.close()
    while True:
        message = receive(library)
        request = describe(message)
        fault = folder / "fault"
        if request.get("general"):
            (folder / "general began").touch()
        inject(fault.read_text() if fault.exists() else "", request, library)
        ours.sendall(message)
        reply = receive(ours)
        with (folder / "requests").open("a") as record:
            record.write(json.dumps(request) + "\n")
        if (kept := folder / "messages").is_dir():
            for body in (message[8:], reply[8:]):
                (kept / hashlib.sha1(body).hexdigest()).write_bytes(body)
        library.sendall(reply)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
