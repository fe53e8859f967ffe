"""A function whose copies would be too many stays a call, and gives what its copies would have."""

import numpy as np

from harness import run_kernel, run_program

ROUNDS, FAN_OUT, LEVELS = 100, 4, 4
STEPS = "".join(f"s[{i % 4}] = s[{i % 4}] * {2 * i + 3}u ^ s[{(i + 1) % 4}] >> 3;" for i in range(ROUNDS))
SOURCE = (
    f"void f0(uint *s) {{ {STEPS} }}"
    + "".join(f"void f{n + 1}(uint *s) {{ {f'f{n}(s); s[0] += {n};' * FAN_OUT} }}" for n in range(LEVELS))
    + f"""kernel void k(global uint *out) {{
        uint i = get_global_id(0), s[4] = {{i, 1, 2, 3}};
        if (i % 3) f{LEVELS}(s);
        out[i] = s[0] ^ s[3];
    }}"""
)


def call(level, state):
    for i in range(FAN_OUT if level else ROUNDS):
        if level:
            call(level - 1, state)
            state[0] += np.uint32(level - 1)
        else:
            state[i % 4] = state[i % 4] * np.uint32(2 * i + 3) ^ state[(i + 1) % 4] >> 3


def test_calls_that_stay_give_the_right_result():
    ids, out = np.arange(40, dtype=np.uint32), np.zeros(40, np.uint32)
    state = [ids.copy(), *(np.full_like(ids, n) for n in (1, 2, 3))]
    call(LEVELS, state)
    run_kernel(SOURCE, out)
    assert (out == np.where(ids % 3, state[0] ^ state[3], ids ^ 3)).all()


def test_the_report_names_the_call(tmp_path):
    source = tmp_path / "k.cl"
    source.write_text(SOURCE)
    assert "stays a call" in run_program("weftcl-compiler", source, "--report").stdout
