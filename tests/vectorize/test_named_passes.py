"""Each pass of the pipeline runs on text IR, changes a kernel that needs it, and leaves a similar one alone."""

import re
from pathlib import Path

import pytest

from harness import run_program

PIPELINE_SOURCE = (Path(__file__).parents[2] / "src/compiler/codegen/pipeline.c").read_text()
PIPELINE = re.findall(r'"(\w+)"', PIPELINE_SOURCE.partition("pipeline[] = {")[2].partition("};")[0])
HOT, SMALL_OBJECTS, EXCEEDS_CACHE = 15, 2, 128
TEMPLATE = """kernel void k(global float *out, global const float *in, global int *p, int n) {
    int x = get_global_id(0), y = get_global_id(1), me = get_local_id(0);
    %s
}"""


def after(tmp_path, body, passes, *options, promise=HOT, target="haswell"):
    """The IR after those passes, which start from the text of the kernel's scalar IR."""
    source, scalar = tmp_path / "k.cl", tmp_path / "k.ll"
    source.write_text(TEMPLATE % body)
    options = ("--target", target, "--promise", promise, *options)
    run_program("weftcl-compiler", source, "--options", "-cl-std=CL3.0", "--emit", "scalar", "-o", scalar, *options)
    return run_program("weftcl-compiler", scalar, "--passes", ",".join(passes), *options).stdout


def made_by_passes(ir):
    """The kernel itself stays in the module as it was."""
    functions = re.findall(r"(?ms)^define [^\n]*@weft\.(?:item|region).*?^}", ir)
    assert functions
    return "".join(functions)


def up_to(name):
    return PIPELINE[: PIPELINE.index(name) + 1]


COPY = "out[x] = in[x];"
TILE = "local float t[64]; t[me] = in[x]; barrier(CLK_LOCAL_MEM_FENCE); "
TABLE = "float t[%d]; for (int i = 0; i < n; i++) t[p[x + i]] = in[i]; out[x] = t[p[x]];"
LOCK = "while (atomic_xchg(p, 1)) {} out[0] += in[x]; atomic_xchg(p, 0);"
PRODUCT = "float s = 0; for (int i = 0; i < n; i++) s += in[y * n + i] * in[%s]; out[y * n + x] = s;"
STEPS = "global const float *q = in + %s; float s = 0; for (int i = 0; i < n; i++, q += n) s += *q; out[x] = s;"
FLOAT_SUM = "int old; do old = p[n]; while (atomic_cmpxchg(p + n, old, as_int(%s)) != old);"
RECORDS = """local float4 t[128]; t[me] = in[x]; barrier(CLK_LOCAL_MEM_FENCE); float4 s = 0;
    for (int i = 0; i < n; i++) s += t[i + %s]; vstore4(s, x, out);"""
SERIAL = "float s = 0; for (int i = 0; i < 64; i++) { float v = exp(in[i]) * exp(in[i + x]); %s; } out[me] = s;"
SHUFFLES = """uchar16 m = as_uchar16(vload4(x, p)), v = m + m;
    for (int i = 0; i < n; i++) v += shuffle(v, %s);
    vstore4(as_int4(v), x, p);"""
WALK = "for (int2 at = %s; at.x < n; at = at * 2 + 1) out[x] += in[at.y];"
SEARCH = """int best = p[x], at = 0;
    for (int i = 0; i < n; i++) { int v = p[%s]; at = v > best ? i : at; best = max(best, v); }
    out[x] = at;"""
COLUMN = "float s = 0; for (int i = 0; i < n; i++) if (%s) s += in[i * n + x]; out[x] = s;"
SUMS = """float s[24] = {0};
    for (int i = 0; i < n; i++) { for (int j = 0; j < 24; j++) s[j] += in[i * n + x] * in[i * 24 + j]; %s; }
    for (int j = 0; j < 24; j++) out[j * n + x] = s[j];"""
STAGED = "local float t[16][16]; t[y & 15][me] = in[%s]; barrier(CLK_LOCAL_MEM_FENCE); out[y] = t[me][3];"
CHAIN = "p[y] = (%s ^ n) ^ x;"
GROUP_16 = ("--local-size", "16,16")

# For each pass: where it fires, where it does not, and the options of both.
CASES = {
    "sink_stores": (
        "if (p[x] > 1) out[x] = sin(in[x]); else if (p[x] < n) out[x] = 1; else out[x] = in[x + 1];",
        "if (p[x] > 1) out[x] = sin(in[x]); else out[x + n] = 1;",
    ),
    "forget_groups": ("out[get_group_id(0) * get_local_size(0) + me] = 1;", "out[x] = me;", *GROUP_16),
    "exchange_dimensions": ("out[x * n + y] = in[x * n + y];", "out[y * n + x] = in[y * n + x];", *GROUP_16),
    "follow_linear_id": (TILE + "out[y] = t[0];", "out[y] = in[y];", "--local-size", "1,64"),
    "unroll_and_jam": (PRODUCT % "i * n + x", PRODUCT % "(y * n + i) * n + x", *GROUP_16),
    "split_offsets": ("out[x] = in[3 * x + 1] + in[3 * x + 2];", "out[x] = in[3 * x + n];"),
    "rebase_counters": (STEPS % "min(x, n)", STEPS % "n"),
    "merge_neighbours": (
        "global const float *q = in + p[x]; out[x] = q[0] * q[1];",
        "global const float *q = in + p[x]; out[x] = q[0] * q[n];",
    ),
    "fold_retries": (FLOAT_SUM % "as_float(old) + in[x]", FLOAT_SUM % "as_float(old) + sin(as_float(old))"),
    "split_planes": (RECORDS % "me", RECORDS % "p[x + i]", "--local-size", 64),
    "relax_owned": ("local int t[64]; out[x] = atomic_inc(t + p[x]);", "out[x] = atomic_inc(p + p[x]);"),
    "distribute_loops": (SUMS % "", SUMS % "p[i] = i", "--width", 8),
    "vectorize_loops": (SERIAL % "s += v", SERIAL % "s += v * s", "--width", 1),
    "mark_prefetches": (STAGED % "y * n + x", STAGED % "y * n + x * x", *GROUP_16),
    "step_indices": (COLUMN % "1", COLUMN % "p[i]", "--width", 1),
    "join_indices": ("out[x] = (in + p[x])[p[x + n]];", "out[x] = (in + p[x])[((global long *)p)[x]];"),
    "probe_searches": (SEARCH % "i", SEARCH % "i + at", "--width", 1),
    "settle_picks": (SHUFFLES % "m", SHUFFLES % "(uchar16)3", "--width", 1),
    "shorten_chains": (CHAIN % "p[p[x]]", CHAIN % "me", "--width", 1),
    "split_coordinates": (WALK % "(int2)(x, y)", WALK % "vload2(x, p)"),
    "choose_elements": (TABLE % 4, TABLE % 400, "--width", 8),
    "place_private": (TABLE % 400, COPY),
    "place_local": (TILE + "out[x] = t[63 - me];", COPY),
    "answer_space_queries": ("local float t[4]; float *q = n ? (float *)t : (float *)out; p[x] = !to_local(q);", COPY),
    "find_idle_tests": (
        TILE + "if (me < n) t[me] += t[me + n]; barrier(CLK_LOCAL_MEM_FENCE); out[x] = t[0];",
        TILE + "if (p[me] < n) t[me] += t[me + n]; barrier(CLK_LOCAL_MEM_FENCE); out[x] = t[0];",
        "--local-size",
        64,
        "--width",
        8,
    ),
    "outline_waits": (LOCK, "for (int i = 0; i < n; i++) atomic_xchg(p + x, i);", "--width", 8),
    "inline_waits": (LOCK, COPY, "--width", 8),
    "lower_rsqrt": ("out[x] = native_rsqrt(in[x]);", "out[x] = sqrt(in[x]);", "--width", 1),
    "skip_losing_extrema": ("atomic_min(p + p[x], x);", "atomic_or(p + p[x], x);"),
    "promote_masks": ("float v = in[x]; while (v > 1) v = v / in[n]; out[x] = v;", COPY, "--local-size", 64),
}
# These have tests of their own below, or work on every kernel.
OTHERS = {"arrange", "choose_width", "mark_streams", "relax_accesses", "bind_width", "finish_conversions"}
# tests/aarch64/instructions.py has these.
OTHERS |= {"keep_float_choices"}
# tests/fpga has this one.
OTHERS |= {"take_turns"}
ALWAYS = {"make_item", "optimize_item", "canonicalize_item", "split_regions", "widen_regions", "build_entry"}


def test_no_pass_is_left_out():
    assert {*CASES, *OTHERS, *ALWAYS, "optimize_entry", "prune"} == set(PIPELINE)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("fires", [True, False])
def test_a_pass_fires_only_where_it_should(tmp_path, name, fires):
    needing, similar, *options = CASES[name]
    ir = after(tmp_path, needing if fires else similar, up_to(name), *options)
    assert (f"; changed by {name}\n" in ir) == fires


@pytest.mark.parametrize(
    ("body", "promise", "streams"),
    [(COPY, HOT | EXCEEDS_CACHE, True), (COPY, HOT, False), ("out[x] += in[x];", HOT | EXCEEDS_CACHE, False)],
)
def test_only_large_unread_buffers_are_marked_as_streams(tmp_path, body, promise, streams):
    assert ("; changed by mark_streams\n" in after(tmp_path, body, up_to("mark_streams"), promise=promise)) == streams


@pytest.mark.parametrize(("pointer", "is_locked"), [("t", False), ("p", True)])
def test_only_shared_memory_keeps_its_atomics(tmp_path, pointer, is_locked):
    body = f"local int t[64]; out[x] = atomic_inc({pointer} + p[x]);"
    assert "atomicrmw" in after(tmp_path, body, up_to("inline_waits"))
    assert ("atomicrmw" in after(tmp_path, body, up_to("relax_accesses"))) == is_locked


@pytest.mark.parametrize(("update", "is_serial"), [("old * 3", True), ("sub_group_reduce_add(old)", False)])
def test_a_retrying_loop_runs_lane_by_lane_unless_it_needs_all_lanes(tmp_path, update, is_serial):
    body = f"int old = p[n], seen; while ((seen = atomic_cmpxchg(p + n, old, {update})) != old) old = seen;"
    assert ("; changed by outline_waits" in after(tmp_path, body, up_to("outline_waits"), "--width", 8)) == is_serial


def test_a_shared_address_keeps_its_object_across_a_barrier(tmp_path):
    body = """local float t[8][64], *row = t[n & 7]; row[me] = 0; barrier(CLK_LOCAL_MEM_FENCE);
        if (in[x] > 0) row[me] = in[x + n]; barrier(CLK_LOCAL_MEM_FENCE); out[x] = t[p[x]][me];"""
    assert "masked.store" not in after(tmp_path, body, PIPELINE, "--width", 8, "--local-size", 64)


@pytest.mark.parametrize(
    ("body", "distance"),
    [
        (STAGED % "y * n + clamp(x - 1, 0, n)", 256),
        (STAGED % "x * 1000 + y", 64000),
        (STAGED.replace("t[y &", "for (int i = 0; i < n; i += 16) { t[y &") % "(y + i) * 100 + x" + "}", 6400),
    ],
    ids=["next groups", "next columns", "next iteration"],
)
def test_a_tile_is_fetched_ahead_along_its_way(tmp_path, body, distance):
    assert f"!{{i64 {distance}}}" in after(tmp_path, body, up_to("mark_prefetches"), *GROUP_16)
    assert "call void @llvm.prefetch" in after(tmp_path, body, up_to("widen_regions"), *GROUP_16)


@pytest.mark.parametrize(
    ("first", "second", "promise", "merges"),
    [
        ("in[p[x] * 16 + n]", "(in + n + 1)[p[x] << 4]", HOT, True),
        ("in[(p[x] & ~1) + n]", "in[n + (p[x] | 1)]", HOT, True),
        ("in[(p[x] & ~3) + n]", "in[n + (p[x] | 1)]", HOT, False),
        ("in[(short)p[x]]", "in[(short)(p[x] + 1)]", HOT, False),
        ("in[p[x] * 16 + n]", "(in + n + 1)[p[x] << 4]", HOT & ~SMALL_OBJECTS, False),
        ("(in + p[x])[(long)n * y]", "(in + p[x] + 1)[(long)n * y]", HOT & ~SMALL_OBJECTS, True),
    ],
)
def test_neighbours_are_found_however_their_addresses_are_written(tmp_path, first, second, promise, merges):
    ir = after(tmp_path, f"out[x] = {first} * {second};", up_to("merge_neighbours"), promise=promise)
    assert ("; changed by merge_neighbours\n" in ir) == merges


@pytest.mark.parametrize(("half", "is_whole"), [("0", True), ("((local int *)&t[me].d)[1]", False)])
def test_a_double_beside_floats_keeps_one_plane_unless_it_is_read_in_halves(tmp_path, half, is_whole):
    body = f"""local struct {{ double d; float f, g; }} t[128]; t[me].d = in[x]; t[me].f = t[me].g = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < n; i++) out[x] += t[i + me].d * t[i + me].f + t[i + me].g + {half};"""
    ir = after(tmp_path, body, up_to("split_planes"), "--local-size", 64)
    assert "; changed by split_planes\n" in ir and ("load double" in made_by_passes(ir)) == is_whole


def test_a_printer_finds_nothing_in_a_kernel_that_is_cut_up(tmp_path):
    assert "; uniform" not in after(tmp_path, TILE + COPY, [*up_to("split_regions"), "print_shapes"])


def test_conversions_become_instructions_after_the_optimizer(tmp_path):
    assert "fptosi" not in after(tmp_path, "p[x] = in[x];", up_to("promote_masks"))
    ir = after(tmp_path, "p[x] = in[x];", up_to("finish_conversions"))
    assert "fptosi" in ir and not re.search("call .*llvm.lrint", ir)


def test_the_width_becomes_a_constant(tmp_path):
    ir = after(tmp_path, "p[x] = get_max_sub_group_size();", [*up_to("bind_width"), "instsimplify"], "--width", 4)
    assert "store i32 4," in ir


@pytest.mark.parametrize(
    ("body", "strategy"),
    [
        ("out[x * n + y] = in[x * n + y];", "tiles, lanes along dimension 1, 1 rows"),
        (PRODUCT % "i * n + x", "tiles, lanes along dimension 0, 4 rows"),
        (TILE + "out[x] = t[0];", "groups, lanes along dimension 0"),
        (LOCK, "may wait"),
        ("p[x] = get_sub_group_local_id();", "width 1, runners-up 0 0 0 0"),
    ],
)
def test_the_strategy_is_printed(tmp_path, body, strategy):
    assert strategy in after(tmp_path, body, [*up_to("choose_width"), "print_strategy"], *GROUP_16)


@pytest.mark.parametrize(
    ("printer", "body", "line"),
    [
        ("print_shapes", COPY, r"; strided by 4.*getelementptr"),
        ("print_shapes", "out[p[x]] = 1;", r"; varying.*getelementptr"),
        ("print_affine", "p[3 * x + 2 * y + n] = 0;", r"; 3 \* global0 \+ 2 \* global1 \+ rest:"),
        ("print_accesses", "out[x] = in[2 * x];", r"; strided, cost \d.*load"),
        ("print_accesses", "if (p[x]) out[x] = 1;", r"; contiguous, masked, cost \d.*store"),
        ("print_cost", PRODUCT % "i * n + x", r"; loop 1( +[\d.]+){7}"),
        ("print_waits", LOCK, r"; waits on: .*atomicrmw xchg"),
    ],
)
def test_an_analysis_is_printed_and_changes_nothing(tmp_path, printer, body, line):
    ir = after(tmp_path, body, [*up_to("canonicalize_item"), printer], "--width", 8)
    unprinted = after(tmp_path, body, up_to("canonicalize_item"), "--width", 8)
    assert re.search(line, ir)
    assert ir.endswith(unprinted[unprinted.index("; ModuleID") :])


@pytest.mark.parametrize(
    ("body", "target", "intrinsic", "is_used"),
    [
        ("out[p[x]] = in[x];", "icelake-server", "masked.scatter", True),
        ("out[p[x]] = in[x];", "skx", "masked.scatter", False),
        ("out[p[x]] = in[x];", "skx,+fast-scatter", "masked.scatter", True),
        ("if (in[x] > 0) out[atomic_inc(p)] = in[x];", "skx", "masked.compressstore", True),
        ("if (in[x] > 0) out[atomic_add(p, 2)] = in[x];", "skx", "masked.compressstore", False),
        ("if (in[x] > 0) out[atomic_inc(p)] = in[x];", "znver4", "masked.compressstore", False),
    ],
)
def test_scatter_and_compress_are_used_where_they_pay(tmp_path, body, target, intrinsic, is_used):
    assert (intrinsic in after(tmp_path, body, PIPELINE, "--width", 16, target=target)) == is_used


@pytest.mark.parametrize(
    ("body", "stays"),
    [
        ("volatile int v = x; out[v] = 1;", False),
        ("volatile int v = x; while (v < n) v++; out[v] = 1;", True),
        ("volatile float v = in[x] * in[n]; out[x] = v + 1;", True),
    ],
)
def test_only_an_integer_that_is_set_once_loses_its_volatile(tmp_path, body, stays):
    assert ("volatile" in after(tmp_path, body, up_to("make_item"))) == stays


@pytest.mark.parametrize(
    ("index", "move"), [("i / 64 * n + i % 64", "tested access"), ("p[i]", "gather"), ("i % 3 * n", "gather")]
)
def test_a_probable_stride_is_tested_before_it_is_gathered(tmp_path, index, move):
    source = tmp_path / "k.cl"
    source.write_text(TEMPLATE % f"int i = x; while (in[i] > 0) i += 100; out[x] = in[{index}];")
    assert move in run_program("weftcl-compiler", source, "--report", "--width", 8, "--target", "haswell").stdout


def test_the_last_active_lane_is_frozen_before_it_indexes_a_vector(tmp_path):
    """It is poison under an empty mask, and LLVM moves its use out of the loop and so above the test of the mask."""
    body = "for (int i = 0; i < n; i++) out[x + i] = p[x] < 8 ? ((global short *)(in + n))[p[x]] : 0;"
    ir = after(tmp_path, body, PIPELINE, "--width", 16)
    indices = re.findall(r"extractelement <\d+ x i\d+> %[\w.]+, i\d+ (%[\w.]+)", ir)
    assert indices and all(f"{index} = freeze" in ir for index in indices)


@pytest.mark.parametrize(("rounds", "copy_is_unrolled"), [(1, True), (40, False)])
def test_a_loop_is_unrolled_for_an_array_only_if_all_loops_over_it_are(tmp_path, rounds, copy_is_unrolled):
    body = f"""float t[64];
        for (int i = 0; i < 64; i++) t[i] = in[x + i * n];
        for (int i = 1; i < 64; i++) {{ {"t[i] = t[i] * t[i - 1] + 1;" * rounds} }}
        out[x] = t[63];"""
    item = after(tmp_path, body, up_to("optimize_item")).partition("@weft.item(")[2].partition("\n}")[0]
    assert ("alloca" not in item) == copy_is_unrolled
    assert (item.count("load float") >= 64) == copy_is_unrolled


@pytest.mark.parametrize(("count", "is_in_registers"), [(9, True), (40, False)])
def test_an_array_stays_in_registers_through_a_short_loop_that_may_end_early(tmp_path, count, is_in_registers):
    body = f"""float v[{count}];
        for (int i = 0; i < {count}; i++) {{
            float next = in[i * n + x];
            int j = i;
            for (; j > 0 && v[j - 1] > next; j--) v[j] = v[j - 1];
            v[j] = next;
        }}
        out[x] = v[4];"""
    assert ("alloca" not in made_by_passes(after(tmp_path, body, up_to("optimize_item")))) == is_in_registers


def test_a_loop_that_ends_in_a_barrier_has_its_work_in_one_region(tmp_path):
    body = TILE + "for (int i = 0; i < n; i++) { t[me] = t[me] * 1.5f + in[i]; barrier(1); } out[x] = t[63 - me];"
    assert made_by_passes(after(tmp_path, body, up_to("split_regions"))).count("1.500000e+00") == 1
