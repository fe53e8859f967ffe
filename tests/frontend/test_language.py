"""Language versions, predefined macros, source text and diagnostics."""

import re

import numpy as np
import pyopencl as cl
import pytest

from harness import build, context, device, run_kernel


def value_of(expression, options="", prelude=""):
    out = np.zeros(1, np.int64)
    run_kernel(f"{prelude}\nkernel void k(global long *out) {{ *out = {expression}; }}", out, options=options)
    return out[0]


def log_of(program):
    return program.get_build_info(device(), cl.program_build_info.LOG)


def failure_of(source, options=""):
    with pytest.raises(cl.Error) as caught:
        build(source, options)
    assert caught.value.code == cl.status_code.BUILD_PROGRAM_FAILURE
    return str(caught.value)


@pytest.mark.parametrize(
    ("options", "version"),
    [("", 120), *((f"-cl-std=CL{v // 100}.{v // 10 % 10}", v) for v in (100, 110, 120, 200, 300, 310))],
)
def test_language_version(options, version):
    assert value_of("__OPENCL_C_VERSION__ * 1000 + CL_VERSION_3_1", options) == version * 1000 + 310


def test_device_version_macro():
    major, minor = re.match(r"OpenCL (\d)\.(\d)", device().version).groups()
    assert value_of("__OPENCL_VERSION__") == int(major) * 100 + int(minor) * 10


@pytest.mark.parametrize("standard", ["CL3.0", "CL3.1"])
def test_macros_are_those_of_the_device(standard):
    offered = device().extensions.split() + [feature.name for feature in device().opencl_c_features]
    absent = ["cl_khr_gl_msaa_sharing", "cl_khr_mipmap_image", "cl_amd_media_ops", "__SPIR__", "__x86_64__"]
    prelude = "".join(f"#ifndef {name}\n#error {name}\n#endif\n" for name in offered)
    prelude += "".join(f"#ifdef {name}\n#error {name}\n#endif\n" for name in absent)
    assert value_of("__IMAGE_SUPPORT__ + __ENDIAN_LITTLE__", f"-cl-std={standard}", prelude) == 2


def test_version_1_2_has_no_generic_pointers():
    assert "address space" in failure_of("kernel void k(global int *p) { int *q = p; }")


def test_byte_order_mark_and_crlf():
    source = "\ufeff#define TWICE(x) \\\r\n (2 * (x))\r\n// Gr\u00f6\u00dfe\r\n"
    source += "kernel void k(global int *o) { *o = TWICE(50) + __LINE__; } // no newline"
    out = np.zeros(1, np.int32)
    run_kernel(source, out)
    assert out[0] == 104


def test_error_has_file_line_and_column(tmp_path):
    folder = tmp_path / "my h\u00e9aders"
    folder.mkdir()
    (folder / "bad.h").write_bytes(b"\xef\xbb\xbf\r\nconstant int x = nothing;\r\n")
    log = failure_of('#include "bad.h"\nkernel void k() {\n  other();\n}', ("-I", f'"{folder}"', "-s", "main.cl"))
    assert f"{folder}/bad.h:2:18: error: use of undeclared identifier 'nothing'" in log
    assert "main.cl:3:3: error:" in log


@pytest.mark.filterwarnings("ignore::pyopencl.CompilerWarning")
def test_warnings():
    source = "kernel void k(global int *o) { *o = 1.5f; }"
    assert ":1:37: warning: implicit conversion" in log_of(build(source))
    assert log_of(build(source, "-w")).strip() == ""
    assert ":1:37: error: implicit conversion" in failure_of(source, "-Werror")


def test_extension_function_whose_name_is_pasted():
    prelude = "#define SHUFFLE(prefix, x) prefix##group_shuffle(x, 0)"
    assert value_of("SHUFFLE(intel_sub_, 7)", prelude=prelude) == 7


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int f(int);\nkernel void k(global int *o) { *o = f(1); }", ":2:37: error: undefined symbol 'f'"),
        ("extern constant int c;\nkernel void k(global int *o) { *o = c; }", "undefined symbol 'c'"),
        (
            "__attribute__((overloadable)) int f(float);\nkernel void k(global int *o) { *o = f(1); }",
            "undefined symbol 'f(float)'",
        ),
        ("__attribute__((intel_reqd_sub_group_size(12))) kernel void k() {}", "sub-groups of 12"),
        ('#include "/dev/zero"', "/dev/zero"),
        ("#include __FILE__", "nested too deeply"),
        ("constant int x = " + "(" * 3000 + "1" + ")" * 3000 + ";", "nesting level exceeded maximum of 2048"),
        (
            "int f0(int x) { return x * x; }\n"
            + "".join(f"int f{i + 1}(int x) {{ return f{i}(f{i}(x)); }}\n" for i in range(60))
            + "kernel void k(global int *o) { *o = f60(*o); }",
            "is too large",
        ),
    ],
    ids=lambda text: re.sub(r"\W+", "_", text)[:24],
)
def test_refusals(source, message):
    assert message in failure_of(source)


def test_what_no_kernel_reaches_may_be_undefined():
    assert value_of("3", prelude="int f(int); int unused(int x) { return f(x) + unused(x); }") == 3


def test_long_expression():
    assert value_of(" + ".join(["*out"] * 5000) + " + 9") == 9


def compile_unit(source, headers=(), options=""):
    named = [(name, cl.Program(context(), text)) for name, text in headers]
    return cl.Program(context(), source).compile(options, headers=named)


@pytest.mark.filterwarnings("ignore:Pre-build attribute access")
def test_linking_with_embedded_headers():
    headers = [("lib/api.h", '#include "types.h"\nnumber scaled(number);'), ("types.h", "typedef int number;")]
    shared = '#include "lib/api.h"\nstatic number own(void) { return OWN; }\n'
    library = compile_unit(
        shared + "number scaled(number x) { return abs(x) * own(); }\nkernel void add(global int *o) { *o += 1; }",
        headers,
        "-DOWN=10",
    )
    user = compile_unit(
        shared + "kernel void add(global int *);\nkernel void k(global int *o) { *o = scaled(-4) + own(); add(o); }",
        headers,
        "-DOWN=2",
    )
    out = np.zeros(1, np.int32)
    run_kernel(cl.link_program(context(), [user, library]), out, name="k")
    assert out[0] == 43


@pytest.mark.filterwarnings("ignore:Pre-build attribute access")
def test_a_linked_unit_keeps_only_what_its_kernels_reach():
    def linked(unused):
        source = "int missing(int);\n" + "".join(f"int f{n}(int x) {{ return missing(x * {n}); }}\n" for n in unused)
        source += """int inner(int x) { return x + 1; }
        int outer(int x) { return 2 * inner(x); }
        kernel void k(global int *out) { *out = outer(20); }"""
        return cl.link_program(context(), [compile_unit(source)])

    small, large, out = linked([]), linked(range(1000)), np.zeros(1, np.int32)
    assert len(large.binaries[0]) < 2 * len(small.binaries[0])
    run_kernel(large, out)
    assert out[0] == 42


@pytest.mark.filterwarnings("ignore:Pre-build attribute access")
def test_duplicate_definition_fails_to_link():
    units = [compile_unit(f"int twice(void) {{ return {i}; }}") for i in range(2)]
    with pytest.raises(cl.Error) as caught:
        cl.link_program(context(), units)
    assert caught.value.code == cl.status_code.LINK_PROGRAM_FAILURE


@pytest.mark.parametrize("standard", ["CLC++", "CLC++2021"])
def test_cxx_for_opencl(standard):
    source = """
    template <typename T> struct Counter {
        T value;
        Counter(T start) : value(start * start) {}
        ~Counter() { value = 0; }
        T next() { return ++value; }
    };
    Counter<int> first(6);
    Counter<long> second(first.value);
    kernel void k(global long *out) {
        auto both = [&](int scale) { return first.next() * scale + second.next(); };
        *out = both(10000);
    }"""
    out = np.zeros(1, np.int64)
    for launch in (1, 2):
        run_kernel(source, out, options=f"-cl-std={standard}")
        assert out[0] == (36 + launch) * 10000 + 1296 + launch
