"""A target's properties can be overridden, so that any CPU runs the code that another would get."""

import pytest

from harness import run, run_program

SOURCE = """kernel void k(global float *out, global const float *in, global const int *at) {
    int i = get_global_id(0);
    float x = in[at[i]];
    if (x > 0) out[i] = sqrt(x) * x + sqrt(x + 1);
}"""


def compiled(tmp_path, target, **options):
    (tmp_path / "k.cl").write_text(SOURCE)
    return run_program("weftcl-compiler", tmp_path / "k.cl", "--target", target, "--emit", "asm", **options)


@pytest.mark.parametrize(
    ("target", "gathers"),
    [
        ("haswell", False),
        ("alderlake", True),
        ("znver3", False),
        ("haswell,+fast-gather", True),
        ("znver3,+fast-masked-store,+fast-gather", True),
        ("alderlake,-fast-gather", False),
        ("sse4.2,+fast-gather,+fast-masked-store", False),
    ],
)
def test_fast_gather_decides_the_instructions(target, gathers, tmp_path):
    assert ("vgather" in compiled(tmp_path, target).stdout) == gathers


@pytest.mark.parametrize(("cpu", "default", "other"), [("haswell", "+", "-"), ("znver3", "-", "+")])
def test_fast_masked_store_changes_the_code(cpu, default, other, tmp_path):
    code = compiled(tmp_path, cpu).stdout
    assert compiled(tmp_path, f"{cpu},{default}fast-masked-store").stdout == code
    assert compiled(tmp_path, f"{cpu},{other}fast-masked-store").stdout != code


@pytest.mark.parametrize("target", ["haswell,", "haswell,fast-gather", "haswell,+fast", ",+fast-gather"])
def test_a_bad_property_is_refused(target, tmp_path):
    refusal = compiled(tmp_path, target, check=False)
    assert refusal.returncode != 0
    assert "fast-masked-store" in refusal.stderr
    warning = run("clinfo", "--list", env={"WEFTCL_TARGET": target}, check=False).stderr
    assert f"WEFTCL_TARGET={target}" in warning and "fast-masked-store" in warning


def test_a_masked_load_is_not_merged_into_a_shuffle(tmp_path):
    (tmp_path / "k.cl").write_text("""kernel void k(global int16 *out, global const int16 *in, int16 signs) {
        int16 keeps = signs < 0, kept = select((int16)0, *in, keeps);
        *out = select(signs, kept.s123056749ab8defc, keeps);
    }""")
    code = run_program("weftcl-compiler", tmp_path / "k.cl", "--target", "avx512", "--emit", "asm").stdout
    shuffles = [line for line in code.splitlines() if "vpshufd" in line]
    assert shuffles and not any("(" in line for line in shuffles)


@pytest.mark.parametrize(("row", "register"), [(8, "ymm"), (16, "zmm")])
def test_vector_types_are_transposed_into_the_register_that_a_row_fills(row, register, tmp_path):
    (tmp_path / "k.cl").write_text("""kernel void k(global float4 *out, global const float *in, int n) {
        local float tile[64];
        tile[get_local_id(0)] = in[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        float4 sum = 0;
        for (int i = 0; i < n; i++)
            sum = fma(sum.yzwx, tile[get_local_id(0) + i], (float4)(1, 2, 3, 4));
        out[get_global_id(0)] = sum;
    }""")
    options = ["--target", "avx512", "--promise", "3", "--local-size", f"{row},4", "--emit", "asm"]
    lines = run_program("weftcl-compiler", tmp_path / "k.cl", *options).stdout.splitlines()
    products = [line for line in lines if "vfmadd" in line]
    assert len(products) == 4 and all(register in line for line in products)
