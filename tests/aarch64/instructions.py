"""The instructions that are emitted for AArch64. An emulator on x86 orders memory too strongly to show what is missing.

These run natively, under `./dev aarch64 check`.
"""

import re

import pytest

from harness import run_program
from spirv.spirv_text import assemble

TEMPLATE = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define RELAXED memory_order_relaxed
kernel void k(global int *data, global atomic_int *flag, global float *x, int scope) {
    size_t i = get_global_id(0);
    %s
}"""
# What orders memory, by its mnemonic. `ldxr` and `stxr` are exclusive but unordered.
ORDERING = r"dmb\s+\w+|ldap?r\w?|stlr\w?|lda?xr|stl?xr|(?:swp|cas|ld(?:add|clr|set|eor|[su]max|[su]min))(?:al|a|l)?"
# With width 1, one instruction stands for each operation.
ALONE = ("--width", "1")


def assembly(tmp_path, code, *options, target="neoverse-n1", compiler="weftcl-compiler-aarch64"):
    path = tmp_path / "kernel"
    path.write_bytes(code if isinstance(code, bytes) else (TEMPLATE % code).encode())
    return run_program(compiler, path, "--target", target, "--options=-cl-std=CL3.0", "--emit", "asm", *options).stdout


def ordering_in(text):
    return {" ".join(found.split()) for found in re.findall(rf"^\s+({ORDERING})\s", text, re.MULTILINE)}


def between_accesses(synchronization):
    return f"data[i] = 1; {synchronization}; x[i] = data[i ^ 1];"


GLOBAL, LOCAL = "CLK_GLOBAL_MEM_FENCE", "CLK_LOCAL_MEM_FENCE"
WIDE_BARRIERS = [
    f"work_group_barrier({GLOBAL}, memory_scope_device)",
    f"work_group_barrier({GLOBAL} | {LOCAL}, memory_scope_all_svm_devices)",
    "work_group_barrier(CLK_IMAGE_MEM_FENCE, memory_scope_device)",
    f"work_group_barrier({GLOBAL}, scope)",
    f"sub_group_barrier({GLOBAL}, memory_scope_device)",
]
WIDE_FENCES = [
    f"mem_fence({GLOBAL})",
    f"read_mem_fence({GLOBAL})",
    f"write_mem_fence({GLOBAL})",
    *(
        f"atomic_work_item_fence({GLOBAL}, memory_order_{order}, memory_scope_device)"
        for order in ("acquire", "release", "acq_rel", "seq_cst")
    ),
]
WITHIN_ONE_THREAD = [
    f"barrier({GLOBAL})",
    f"work_group_barrier({GLOBAL}, memory_scope_work_group)",
    f"work_group_barrier({LOCAL}, memory_scope_device)",
    f"sub_group_barrier({GLOBAL}, memory_scope_sub_group)",
    f"mem_fence({LOCAL})",
    f"atomic_work_item_fence({GLOBAL}, memory_order_seq_cst, memory_scope_work_group)",
]


@pytest.mark.parametrize("options", [(), ("--local-size", "64")], ids=["baseline", "hot"])
@pytest.mark.parametrize("synchronization", WIDE_BARRIERS + WIDE_FENCES)
def test_a_scope_beyond_the_group_gets_a_fence(tmp_path, synchronization, options):
    assert ordering_in(assembly(tmp_path, between_accesses(synchronization), *options)) == {"dmb ish"}


@pytest.mark.parametrize("synchronization", WIDE_BARRIERS[:1] + WIDE_BARRIERS[-1:] + WIDE_FENCES[:1])
def test_the_fence_lies_between_the_accesses(tmp_path, synchronization):
    code = f"data[i] = 1; {synchronization}; x[i] = ((global char *)flag)[0];"
    ir = assembly(tmp_path, code, "--local-size", "4", "--width", "4", "--emit", "ir")
    assert re.findall(r"store <4 x i32>|fence acq_rel|load i8", ir) == ["store <4 x i32>", "fence acq_rel", "load i8"]


@pytest.mark.parametrize("synchronization", WITHIN_ONE_THREAD)
def test_a_scope_within_the_group_gets_none(tmp_path, synchronization):
    assert ordering_in(assembly(tmp_path, between_accesses(synchronization))) == set()


@pytest.mark.parametrize("barrier", WIDE_BARRIERS[:1] + WIDE_BARRIERS[-1:])
def test_x86_pays_nothing_for_a_scope(tmp_path, barrier):
    scoped, plain = (
        assembly(tmp_path, between_accesses(call), target="haswell", compiler="weftcl-compiler")
        for call in (barrier, barrier.replace(", memory_scope_device", ""))
    )
    assert scoped == plain


# With the atomics of ARMv8.1, and without.
ATOMICS = {
    "data[i] = atomic_load(flag)": ("ldar", "ldar"),
    "data[i] = atomic_load_explicit(flag, memory_order_acquire)": ("ldar", "ldar"),
    "data[i] = atomic_load_explicit(flag, RELAXED)": ("", ""),
    "atomic_store(flag, 1)": ("stlr", "stlr"),
    "atomic_store_explicit(flag, 1, memory_order_release)": ("stlr", "stlr"),
    "atomic_store_explicit(flag, 1, RELAXED)": ("", ""),
    "atomic_flag_clear((global atomic_flag *)flag)": ("stlr", "stlr"),
    "data[i] = atomic_flag_test_and_set((global atomic_flag *)flag)": ("swpal", "ldaxr stlxr"),
    "data[i] = atomic_exchange(flag, 1)": ("swpal", "ldaxr stlxr"),
    "data[i] = atomic_fetch_add(flag, 1)": ("ldaddal", "ldaxr stlxr"),
    "data[i] = atomic_fetch_or_explicit(flag, 1, memory_order_release)": ("ldsetal", "ldaxr stlxr"),
    "data[i] = atomic_fetch_add_explicit(flag, 1, RELAXED)": ("ldadd", "ldxr stxr"),
    "data[i] = atomic_fetch_max(flag, 1)": ("ldsmaxal", "ldaxr stlxr"),
    "atomic_compare_exchange_strong(flag, data + i, 1)": ("casal", "ldaxr stlxr"),
    "x[i] = atomic_fetch_add((global atomic_float *)flag, 1.0f)": ("casal", "ldaxr stlxr"),
    "x[i] = atomic_xchg(data, 1)": ("swpal", "ldaxr stlxr"),
    "x[i] = atomic_inc(data)": ("ldaddal", "ldaxr stlxr"),
    "x[i] = atomic_cmpxchg(data, 0, 1)": ("casal", "ldaxr stlxr"),
}


@pytest.mark.parametrize("operation", ATOMICS)
def test_atomics_have_their_order(tmp_path, operation):
    found = [ordering_in(assembly(tmp_path, f"{operation};", *ALONE, target=t)) for t in ("neoverse-n1", "neon")]
    assert found == [set(wanted.split()) for wanted in ATOMICS[operation]]


def test_updates_that_lanes_combine_keep_their_order(tmp_path):
    assert ordering_in(assembly(tmp_path, "data[i] = atomic_fetch_add(flag, 1);", "--width", "8")) == {"ldaddal"}


SPIRV = """OpEntryPoint Kernel %k "k"
; types
%signature = OpTypeFunction %void %global_u32 %global_u32
%k = OpFunction %void None %signature
%flag = OpFunctionParameter %global_u32
%data = OpFunctionParameter %global_u32
%entry = OpLabel
{}
OpReturn
OpFunctionEnd"""
DEVICE, GROUP = "%u32_1", "%u32_2"
# Each with the bit for global memory.
RELAXED, ACQUIRE, RELEASE, BOTH = (f"%u32_{0x200 | order}" for order in (0, 2, 4, 8))


@pytest.mark.parametrize(
    ("instructions", "wanted"),
    [
        (f"OpControlBarrier {GROUP} {DEVICE} {BOTH}", {"dmb ish"}),
        (f"OpControlBarrier {GROUP} {GROUP} {BOTH}", set()),
        (f"OpMemoryBarrier {DEVICE} {RELEASE}", {"dmb ish"}),
        (f"OpMemoryBarrier {DEVICE} {ACQUIRE}", {"dmb ishld"}),
        (f"OpAtomicStore %flag {DEVICE} {RELEASE} %u32_7", {"stlr"}),
        (f"%v = OpAtomicLoad %u32 %flag {DEVICE} {ACQUIRE}\nOpStore %data %v", {"ldapr"}),
        (f"%v = OpAtomicIAdd %u32 %flag {DEVICE} {BOTH} %u32_7\nOpStore %data %v", {"ldaddal"}),
        (f"%v = OpAtomicIAdd %u32 %flag {DEVICE} {RELAXED} %u32_7\nOpStore %data %v", {"ldadd"}),
    ],
)
def test_spirv_has_its_order(tmp_path, instructions, wanted):
    assert ordering_in(assembly(tmp_path, assemble(SPIRV.format(instructions)), *ALONE)) == wanted


@pytest.mark.parametrize(
    ("code", "present", "absent"),
    [
        ("x[i] = x[i] * x[i] + 1;", r"fmla\s+v\d+\.4s", "fmul"),
        ("x[i] = native_rsqrt(x[i]);", r"frsqrte\s+v\d+\.4s", "fsqrt"),
        ("data[i] = (uint)x[i];", r"fcvtzu\s+v\d+\.4s", "fcvtzs"),
        # Only the result of arithmetic is sure not to be a signalling NaN.
        ("x[i] = x[i] > 1 ? x[i] : 1;", "fcmgt", "fmaxnm"),
        ("float y = x[i] * 3; x[i] = y > 1 ? y : 1;", "fmaxnm", "fcmgt"),
        # The cycle counter would trap.
        ("data[i] = clock_read_device();", "CNTVCT_EL0", "PMCCNTR"),
    ],
)
def test_choice_of_instructions(tmp_path, code, present, absent):
    text = assembly(tmp_path, code, "--local-size", "64")
    assert re.search(present, text)
    assert absent not in text


def test_the_oldest_target_has_no_later_instruction(tmp_path):
    code = "global half *h = (global half *)x; h[i] += h[i + 64];"
    uses_halves = [
        bool(re.search(r"fadd\s+v\d+\.\dh", assembly(tmp_path, code, target=t))) for t in ("apple-m1", "neon")
    ]
    assert uses_halves == [True, False]


def test_relocations():
    run_program("aarch64-relocations")
