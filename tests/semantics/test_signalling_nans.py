"""A comparison with a signalling NaN is false like one with any other, whatever instruction could do the choice."""

import numpy as np
import pytest

from harness import run_kernel

SIGNALLING = {"half": np.uint16(0x7C01), "float": np.uint32(0x7F800001), "double": np.uint64(0x7FF0000000000001)}
CHOICES = ["x > 2 ? x : 2", "x < 2 ? x : 2", "!(x >= 2) ? 2 : x", "fmax(x, (T)2)", "fmin((T)2, x)"]


@pytest.mark.parametrize("type_name", SIGNALLING)
def test_a_choice_passes_over_a_signalling_nan(type_name):
    bits = SIGNALLING[type_name]
    nans = np.full(67, bits).view(f"f{bits.itemsize}")
    out = np.zeros((len(CHOICES), len(nans)), nans.dtype)
    stores = "".join(f"out[{row * len(nans)} + i] = {choice};" for row, choice in enumerate(CHOICES))
    source = f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    typedef {type_name} T;
    kernel void k(global T *in, global T *out) {{ size_t i = get_global_id(0); T x = in[i]; {stores} }}"""
    run_kernel(source, nans, out)
    assert (out == 2).all()
