"""Modes that the host has set for itself, and which must not change what the device does."""

import ctypes
import platform

import numpy as np
import pytest

from harness import IS_AARCH64, call_fresh, context, opencl, queue, run_kernel, run_python

TO_NEAREST, DOWNWARD, UPWARD = (0, 0x800000, 0x400000) if IS_AARCH64 else (0, 0x400, 0x800)


def in_rounding_mode(mode, function):
    libm = ctypes.CDLL("libm.so.6")
    assert libm.fesetround(mode) == 0
    try:
        return function()
    finally:
        assert libm.fegetround() == mode
        libm.fesetround(TO_NEAREST)


def byte_image(order, pixels):
    cl = opencl()
    image_format = cl.ImageFormat(getattr(cl.channel_order, order), cl.channel_type.UNORM_INT8)
    return cl.create_image(context(), cl.mem_flags.COPY_HOST_PTR, image_format, (len(pixels), 1), hostbuf=pixels)


@pytest.mark.parametrize("mode", [DOWNWARD, UPWARD])
def test_fill_image_rounds_to_nearest(mode):
    cl, pixels = opencl(), np.zeros((4, 4), np.uint8)
    image, color = byte_image("RGBA", pixels), np.float32([51.03, 101.97, 0, 255]) / np.float32(255)
    in_rounding_mode(mode, lambda: cl.enqueue_fill_image(queue(), image, color, (0, 0), (4, 1)).wait())
    cl.enqueue_copy(queue(), pixels, image, origin=(0, 0), region=(4, 1))
    assert pixels.tolist() == [[51, 102, 0, 255]] * 4


def read_images_made_in(mode):
    source = """kernel void k(global float *out, read_only image2d_t image)
                { out[get_global_id(0)] = read_imagef(image, (int2)(get_global_id(0), 0)).x; }"""
    pixels, out = np.arange(256, dtype=np.uint8).repeat(4).reshape(256, 4), np.zeros((2, 256), np.float32)
    for row, order in zip(out, ("RGBA", "sRGBA"), strict=True):
        run_kernel(source, row, in_rounding_mode(mode, lambda order=order: byte_image(order, pixels)))
    return out.tolist()


def test_an_image_reads_the_same_whatever_mode_it_was_created_in():
    assert call_fresh(read_images_made_in, DOWNWARD) == read_images_made_in(TO_NEAREST)


def test_printf_rounds_to_nearest():
    code = f"""
import harness, test_host_modes
source = 'kernel void k(int unused) {{ printf("%.1f\\\\n", 0.51f); }}'
test_host_modes.in_rounding_mode({UPWARD}, lambda: harness.run_kernel(source, harness.np.int32(0), size=1))
"""
    assert run_python(code).stdout == "0.5\n"


def launch_without_gaining_execute():
    set_mdwe, refuse_exec_gain = 65, 1
    if ctypes.CDLL(None).prctl(set_mdwe, refuse_exec_gain, 0, 0, 0) != 0:
        return None
    out = np.zeros(3, np.int32)
    source = "global int base = 40; kernel void k(global int *o) { o[get_global_id(0)] = base + get_global_id(0); }"
    run_kernel(source, out, options="-cl-std=CL2.0")
    return out.tolist()


def test_kernels_run_where_no_page_may_become_executable():
    result = call_fresh(launch_without_gaining_execute)
    if result is None:
        pytest.skip(f"Linux {platform.release()} has no PR_SET_MDWE")
    assert result == [40, 41, 42]
