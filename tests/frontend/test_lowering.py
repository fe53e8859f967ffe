"""Kernels whose results depend on the steps between Clang and the vectorizer."""

import re
import struct

import numpy as np
import pyopencl as cl
import pytest

from harness import OLDEST_TARGET, build, call_fresh, device, run_kernel, run_program

INTEGERS = {"char": np.int8, "uchar": np.uint8, "int": np.int32, "uint": np.uint32, "long": np.int64}


@pytest.mark.parametrize("width", ["", "4"])
@pytest.mark.parametrize("name", INTEGERS)
def test_division_never_traps(name, width):
    limits = np.iinfo(INTEGERS[name])
    values = np.array([limits.min, limits.max, -1, 0, 1, 2, -7, 100], np.int64).astype(INTEGERS[name])
    a, b = (grid.ravel().copy() for grid in np.meshgrid(values, values))
    quotient, remainder, reached = np.zeros((3, len(a)), a.dtype)
    source = """
    kernel void k(global T *a, global T *b, global T *q, global T *r, global T *reached) {
        size_t i = get_global_id(0);
        q[i] = a[i] / b[i];
        r[i] = a[i] % b[i];
        reached[i] = ((a[i] / (T)0 + a[i] % (T)-1) & (T)0) + (T)1;
    }"""
    size = len(a) // int(width or 1)
    run_kernel(source, a, b, quotient, remainder, reached, size=size, options=f"-w -DT={name}{width}")
    assert (reached == 1).all()
    for x, y, q, r in zip(a.tolist(), b.tolist(), quotient.tolist(), remainder.tolist(), strict=True):
        if y != 0 and (x, y) != (limits.min, -1):
            expected = abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)
            assert (q, r) == (expected, x - expected * y)


def test_layout_of_structs_and_vectors():
    source = """
    typedef struct { char tag; float3 direction; short steps[3]; long16 wide; } ray;
    kernel void k(char c, ray r, int3 v, global long *out) {
        int i = get_global_id(0);
        r.steps[i % 3] += i;
        out[i] = c + r.tag + v.z + (long)r.direction.z + r.steps[0] + r.wide.sf + sizeof r;
    }"""
    ray = struct.pack("=b15x3f4x3h90x16q", 2, 0, 0, 30, 400, 0, 0, *[0] * 15, 5000)
    out = np.zeros(20, np.int64)
    run_kernel(source, np.int8(1), ray, struct.pack("=3i4x", 0, 0, 60000), out)
    i = np.arange(20)
    assert (out == 65433 + 256 + np.where(i % 3 == 0, i, 0)).all()


def test_struct_layouts_do_not_leak_between_programs():
    source = """
    typedef struct { char padding[PADDING]; char last; } record;
    kernel void k(record r, char after, global char *out) { *out = r.last + after; }"""
    for padding in range(1, 25):
        out = np.zeros(1, np.int8)
        run_kernel(source, bytes(padding) + b"\x05", np.int8(10), out, options=f"-DPADDING={padding}")
        assert out[0] == 15


def test_kernels_share_program_scope_variables():
    source = """
    constant int table[] = {5, 6, 7};
    int total = 100;
    global int *global cursor = &total;
    constant int *global entry = &table[1];
    static int hidden[4];
    kernel void store(global int *out) { static int calls; *cursor += ++calls; hidden[2] = 9; entry++; }
    kernel void load(global int *out) { out[0] = total; out[1] = hidden[2]; out[2] = entry == table + 3; }"""
    program = build(source, "-cl-std=CL2.0")
    out = np.zeros(3, np.int32)
    for name in ("store", "store", "load"):
        run_kernel(program, out, name=name, size=1)
    assert out.tolist() == [103, 9, 1]


def test_shared_variables_may_be_any_distance_from_the_code(tmp_path):
    (tmp_path / "k.cl").write_text("static int count; int total; kernel void k(void) { total += count++; }")
    assembly = run_program("weftcl-compiler", tmp_path / "k.cl", "--options=-cl-std=CL2.0", "--emit=asm").stdout
    assert set(re.findall(r"(?:count|total)\S*\(%rip\)", assembly)) == {"count@GOTPCREL(%rip)", "total@GOTPCREL(%rip)"}


def test_generic_pointers():
    source = """
    int space(int *p) { return (to_global(p) != NULL) + 2 * (to_local(p) != NULL) + 4 * (to_private(p) != NULL); }
    kernel void k(global int *out, local int *argument) {
        local int variable[4];
        int own = 0;
        int *pointers[] = {out, variable, argument, &own};
        out[get_global_id(0)] = space(pointers[get_global_id(0) % 4]);
    }"""
    out = np.zeros(16, np.int32)
    run_kernel(source, out, cl.LocalMemory(16), local=8, options="-cl-std=CL3.0")
    assert out.tolist() == [1, 2, 2, 4] * 4


def test_description():
    source = """
    typedef uint counter;
    void helper(local float *p) { *p = 0; }
    __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(uint4)))
    kernel void k(global const float4 *restrict in, volatile local counter *n, write_only image2d_t image, ushort s) {
        local float tile[100];
        helper(tile);
    }
    kernel void other(void) {}"""
    program = build(source, "-cl-kernel-arg-info")
    kernel = cl.Kernel(program, "k")
    info, qualifier = cl.kernel_arg_info, cl.kernel_arg_type_qualifier
    assert kernel.attributes == "reqd_work_group_size(4,2,1) vec_type_hint(uint4)"
    assert [kernel.get_arg_info(i, info.NAME) for i in range(4)] == ["in", "n", "image", "s"]
    assert [kernel.get_arg_info(i, info.TYPE_NAME) for i in range(4)] == ["float4*", "counter*", "image2d_t", "ushort"]
    assert kernel.get_arg_info(0, info.TYPE_QUALIFIER) == qualifier.CONST | qualifier.RESTRICT
    assert kernel.get_arg_info(1, info.ADDRESS_QUALIFIER) == cl.kernel_arg_address_qualifier.LOCAL
    assert kernel.get_arg_info(2, info.ACCESS_QUALIFIER) == cl.kernel_arg_access_qualifier.WRITE_ONLY
    local_bytes = cl.kernel_work_group_info.LOCAL_MEM_SIZE
    assert kernel.get_work_group_info(local_bytes, device()) == 400
    assert cl.Kernel(program, "other").get_work_group_info(local_bytes, device()) == 0


def test_huge_kernel():
    """It is past the size from which the first compile uses the quick back end."""
    steps = [(2 * i + 3, i % 13 + 1) for i in range(3000)]
    body = "".join(f"x = x * {factor}u ^ x >> {shift};\n" for factor, shift in steps)
    x = np.arange(37, dtype=np.uint32)
    expected = x.copy()
    for factor, shift in steps:
        expected = expected * np.uint32(factor) ^ expected >> np.uint32(shift)
    run_kernel(f"kernel void k(global uint *p) {{ uint x = p[get_global_id(0)]; {body} p[get_global_id(0)] = x; }}", x)
    assert (x == expected).all()


def use_operations_that_old_cpus_lack():
    source = """
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global double *x, global half *h) {
        size_t i = get_global_id(0);
        h[i] = (half)x[i] * h[i];
        x[i] = __builtin_fma(x[i], x[i], __builtin_fmod(x[i], 2.0));
    }"""
    x, h = np.arange(20) * 0.75, np.full(20, 3, np.float16)
    run_kernel(source, x, h)
    return x, h


def test_library_calls_on_sse():
    x, h = call_fresh(use_operations_that_old_cpus_lack, env={"WEFTCL_TARGET": OLDEST_TARGET})
    start = np.arange(20) * 0.75
    assert (x == start * start + start % 2).all()
    assert (h == start * 3).all()


def test_work_items_may_write_the_components_of_one_vector(run_kernel):
    source = """kernel void k(global int4 *one, global int4 *two) {
        int i = get_global_id(0);
        one[i % 64][i / 64] = i;
        if (i % 4 == 0) two[i / 4].wx = (int2)(i + 3, i);
        if (i % 4 == 1) two[i / 4].yz = (int2)(i, i + 1);
        one[64 + i / 4][i % 4] = i;
    }"""
    one, two = np.zeros((128, 4), np.int32), np.zeros(256, np.int32)
    run_kernel(source, one, two, size=256)
    assert one[:64].T.ravel().tolist() == one[64:].ravel().tolist() == two.tolist() == list(range(256))
