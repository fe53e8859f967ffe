"""The script behind action.yml, against a server of our own on loopback."""

import gzip
import hashlib
import http.server
import io
import os
import tarfile
import threading

import pytest

from harness import ROOT, run


def tarball(version):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as writer:
        for name in ("bin/weftcl", "install.sh", "lib/libweftcl.so"):
            content = f"#!/bin/sh\necho {version}\n".encode()
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), 0o755
            writer.addfile(member, io.BytesIO(content))
    # Without a time stamp, since the checksum is part of test names that parallel workers must agree on.
    return gzip.compress(archive.getvalue(), mtime=0)


NEW = tarball("new")
CHECKSUM = hashlib.sha256(NEW).hexdigest()
GOOD, BUSY, EMPTY, CUT_SHORT = (200, NEW, len(NEW)), (503, b"", 0), (200, b"", 0), (200, NEW[:50], len(NEW))


@pytest.fixture
def serve():
    """Starts a server that gives these replies in turn, and then repeats the last."""
    replies = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, length = replies.pop(0) if len(replies) > 1 else replies[0]
            self.send_response(status)
            self.send_header("Content-Length", length)
            self.end_headers()
            self.wfile.write(body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield lambda *given: replies.extend(given) or f"http://127.0.0.1:{server.server_port}/weftcl.tar.gz"
        server.shutdown()


@pytest.fixture
def folder(tmp_path):
    """Holds an earlier install."""
    (tmp_path / "old.tar.gz").write_bytes(tarball("old"))
    path = tmp_path / "tools/weft cl"
    unpack(tmp_path / "old.tar.gz", "", path)
    return path


def unpack(*arguments, **options):
    env = {"WEFTCL_RETRY_SECONDS": 0, "no_proxy": "127.0.0.1", "LD_PRELOAD": None}
    return run(ROOT / "recipe/tarball/unpack.sh", *arguments, env=env, **options)


def installed(folder):
    assert os.listdir(folder.parent) == [folder.name]
    return run(folder / "bin/weftcl").stdout.strip()


def test_a_download_is_retried_until_it_is_whole(serve, folder):
    unpack(serve(BUSY, EMPTY, CUT_SHORT, GOOD), CHECKSUM.upper() + "\r\n", folder)
    assert installed(folder) == "new"


@pytest.mark.parametrize(
    ("reply", "checksum", "cause"),
    [
        (BUSY, CHECKSUM, "download failed"),
        (CUT_SHORT, CHECKSUM, "download failed"),
        (GOOD, "0" * 64, "another checksum"),
        (GOOD, "", "needs a SHA-256"),
        (GOOD, "abc", "64 hexadecimal"),
        (EMPTY, hashlib.sha256().hexdigest(), "not a whole tarball"),
    ],
)
def test_a_failed_download_leaves_the_earlier_install(reply, checksum, cause, serve, folder):
    result = unpack(serve(reply), checksum, folder, check=False)
    assert result.returncode == 1
    assert cause in result.stderr
    assert installed(folder) == "old"


def test_a_folder_of_other_files_is_not_replaced(tmp_path):
    (tmp_path / "new.tar.gz").write_bytes(NEW)
    assert "neither empty" in unpack(tmp_path / "new.tar.gz", CHECKSUM, tmp_path, check=False).stderr
    assert os.listdir(tmp_path) == ["new.tar.gz"]
