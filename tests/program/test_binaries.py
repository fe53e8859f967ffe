"""Program binaries. docs/binary-format.md has the layout that these tests take apart."""

import struct
import zlib
from pathlib import Path

import numpy as np
import programs
import pytest
from programs import VALUE, binary_of, build, cl, fails_with, from_binary, result, status

import harness

pytestmark = pytest.mark.usefixtures("no_background_compiles")

HEADER = struct.Struct("<8sIIQ")


@pytest.fixture(scope="module")
def binary():
    """With machine code."""
    built = build(VALUE % 88)
    result(built)
    return binary_of(built)


def run_binary(binary):
    loaded = from_binary(binary)
    loaded._build(b"")
    assert binary_of(loaded) == binary
    return result(loaded), bool(programs.compilers())


def run_fresh(binary, folder, **settings):
    return harness.call_fresh(run_binary, binary, env={"WEFTCL_CACHE_DIR": folder, **settings})


def with_body(binary, body):
    magic, version, *_ = HEADER.unpack_from(binary)
    return HEADER.pack(magic, version, zlib.crc32(body), len(body)) + body


def ir_range(body):
    options_end = 16 + struct.unpack_from("<Q", body, 8)[0]
    return options_end + 8, options_end + 8 + struct.unpack_from("<Q", body, options_end)[0]


def test_machine_code_is_reused_only_on_its_own_target(binary, tmp_path):
    assert run_fresh(binary, tmp_path) == (88, False)
    assert run_fresh(binary, tmp_path, WEFTCL_TARGET=harness.OLDEST_TARGET) == (88, True)


def test_a_binary_of_another_release_is_compiled_again(binary):
    body = binary[HEADER.size :]
    foreign = body[: ir_range(body)[1]] + b"another compiler" + struct.pack("<Q", 7) + b"unknown"
    assert run_binary(with_body(binary, foreign))[0] == 88


def test_damage_is_refused(binary):
    cut = [binary[:size] for size in (1, 23, 24, len(binary) // 2, len(binary) - 1)]
    places = (0, 8, 12, 16, 24, len(binary) // 2, len(binary) - 1)
    flipped = [binary[:at] + bytes([binary[at] ^ 2]) + binary[at + 1 :] for at in places]
    for damaged in (*cut, *flipped, binary + b"\0", with_body(binary, b"short"), b"\x7fELF" + bytes(100)):
        with fails_with(status.INVALID_BINARY):
            from_binary(damaged)


def test_nonsense_under_a_right_checksum_fails_the_build(binary):
    body = binary[HEADER.size :]
    start, end = ir_range(body)
    loaded = from_binary(with_body(binary, body[:start] + b"x" * (end - start) + bytes(24)))
    with fails_with(status.BUILD_PROGRAM_FAILURE):
        loaded._build(b"")
    assert "error" in programs.build_info(loaded, "LOG")


def test_a_binary_of_the_first_release_still_runs(capfd):
    saved = from_binary(Path(__file__).with_name("format1.bin").read_bytes())
    saved._build(b"")
    values = np.arange(32, dtype=np.float32)
    expected = np.hypot(values.reshape(4, 8)[:, ::-1], [1, 2, 3, 4] * 2).ravel() * 0.5 + 8 * 3
    harness.run_kernel(saved, values, cl.LocalMemory(32), struct.pack("bf", 3, 0.5), local=8, name="mix_up")
    harness.run_kernel(saved, size=1, name="report")
    np.testing.assert_allclose(values, expected, rtol=1e-6)
    assert capfd.readouterr().out == "104 1,2\n"
