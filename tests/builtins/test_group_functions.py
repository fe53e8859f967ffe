"""Work-group and sub-group functions, on groups that do not fill their last vector."""

import math

import numpy as np
import pytest
from gentypes import CL3, FLOATS, NAMES, NUMBERS, PRELUDE, random_bits

import harness

GROUPS = 2
SUB_GROUP_SIZES = (4, 8, 16, 32, 64)
UNTOUCHED = 77


def evaluate(expressions, x, local, sub_group_size=None, result=None, condition="true"):
    """The value of each expression in each work-item, in the order of linear ids. `x` has a row for each group."""
    result = np.dtype(result or x.dtype)
    attribute = f"__attribute__((intel_reqd_sub_group_size({sub_group_size})))" if sub_group_size else ""
    stores = "".join(f"out[{row * x.size} + i] = {text};" for row, text in enumerate(expressions))
    source = f"""{PRELUDE}
    {attribute} kernel void f(global {NAMES[result]} *out, global {NAMES[x.dtype]} *in) {{
        size_t i = get_group_id(0) * {x.shape[1]} + get_local_linear_id();
        {NAMES[x.dtype]} x = in[i];
        if ({condition}) {{ {stores} }}
    }}"""
    out = np.full((len(expressions), *x.shape), UNTOUCHED, result)
    harness.run_kernel(source, out, x, size=(len(x) * local[0], *local[1:]), local=local, options=CL3)
    return out


def check(expected, x, *arguments, **options):
    """Compare each key of `expected` with its value."""
    for (text, values), out in zip(expected.items(), evaluate(expected, x, *arguments, **options), strict=True):
        np.testing.assert_array_equal(out, np.broadcast_to(values, x.shape), text)


def sample(name, local):
    """Odd integers, whose products do not vanish, or floats whose sums and products are exact in any order."""
    count = GROUPS * math.prod(local)
    if name in FLOATS:
        values = np.random.default_rng(0).choice([1, -1, 2, 0.5], count, p=[0.45, 0.45, 0.05, 0.05])
        return values.astype(NUMBERS[name]).reshape(GROUPS, -1)
    return (random_bits(NUMBERS[name], count) | 1).reshape(GROUPS, -1)


def operations(dtype):
    """Each operation's name, NumPy function and identity."""
    if dtype.kind == "f":
        return [("add", np.add, 0), ("min", np.minimum, np.inf), ("max", np.maximum, -np.inf), ("mul", np.multiply, 1)]
    info = np.iinfo(dtype)
    return [
        ("add", np.add, 0),
        ("min", np.minimum, info.max),
        ("max", np.maximum, info.min),
        ("mul", np.multiply, 1),
        ("and", np.bitwise_and, ~dtype.type(0)),
        ("or", np.bitwise_or, 0),
        ("xor", np.bitwise_xor, 0),
    ]


LOGICAL_OPERATIONS = [
    ("logical_and", np.bitwise_and, 1),
    ("logical_or", np.bitwise_or, 0),
    ("logical_xor", np.bitwise_xor, 0),
]


def fold(x, size, function, identity, active=True):
    """The reduction and the scans of each run of `size` work-items."""
    x = np.where(active, x, x.dtype.type(identity))
    results = {kind: np.empty_like(x) for kind in ("reduce", "scan_inclusive", "scan_exclusive")}
    for start in range(0, x.shape[1], size):
        run = np.s_[:, start : start + size]
        scan = function.accumulate(x[run], axis=1, dtype=x.dtype)
        results["reduce"][run] = scan[:, -1:]
        results["scan_inclusive"][run] = scan
        results["scan_exclusive"][run] = np.insert(scan[:, :-1], 0, identity, axis=1)
    return {kind: np.where(active, values, UNTOUCHED) for kind, values in results.items()}


def collectives(prefix, x, size, chosen, active=True):
    return {
        f"{prefix}_{kind}_{op}(x)": values
        for op, function, identity in chosen
        for kind, values in fold(x, size, function, identity, active).items()
    }


@pytest.mark.parametrize("name", ["int", "uint", "long", "ulong", *FLOATS])
@pytest.mark.parametrize("local", [(75,), (5, 3, 2)])
def test_work_group_collectives(name, local):
    x = sample(name, local)
    last = ", ".join(str(size - 1) for size in local)
    expected = collectives("work_group", x, x.shape[1], operations(x.dtype))
    check(expected | {f"work_group_broadcast(x, {last})": x[:, -1:], "work_group_broadcast(x, 2)": x[:, 2:3]}, x, local)


def test_work_group_truth_values():
    x = np.array([[0] * 40, [4] * 40, [0] * 39 + [2], [-8] * 20 + [0] + [6] * 19], np.int32)
    truth = (x != 0).astype(np.int32)
    votes = {"!!work_group_all(x)": truth.all(1, keepdims=True), "!!work_group_any(x)": truth.any(1, keepdims=True)}
    check(collectives("work_group", truth, 40, LOGICAL_OPERATIONS) | votes, x, (40,))


def test_collectives_in_a_loop_do_not_disturb_each_other():
    source = """kernel void f(global uint *x, uint rounds) {
        uint value = x[get_global_id(0)];
        for (uint i = 0; i < rounds; i++)
            value = work_group_scan_inclusive_add(value) ^ work_group_reduce_max(value);
        x[get_global_id(0)] = value;
    }"""
    x = sample("uint", (200,))
    expected = x.copy()
    for _ in range(5):
        expected = expected.cumsum(axis=1, dtype=np.uint32) ^ expected.max(axis=1, keepdims=True)
    harness.run_kernel(source, x, np.uint32(5), size=x.size, local=200, options=CL3)
    np.testing.assert_array_equal(x, expected)


TYPES_AND_SIZES = [(name, SUB_GROUP_SIZES[index % len(SUB_GROUP_SIZES)]) for index, name in enumerate(NUMBERS)]


@pytest.mark.parametrize(("name", "size"), TYPES_AND_SIZES)
def test_sub_group_collectives(name, size):
    x = sample(name, (25, 3))
    expected = collectives("sub_group", x, size, operations(x.dtype)[:3])
    if x.dtype.kind != "f" and x.itemsize <= 2:
        expected |= collectives("intel_sub_group", x, size, operations(x.dtype)[:3])
    check(expected, x, (25, 3), size)


@pytest.mark.parametrize(("name", "size"), TYPES_AND_SIZES)
def test_sub_group_collectives_skip_inactive_work_items(name, size):
    x = sample(name, (75,))
    active = np.arange(x.size).reshape(x.shape) % 3 != 0
    expected = collectives("sub_group_non_uniform", x, size, operations(x.dtype), active)
    for op, function, identity in operations(x.dtype):
        expected[f"sub_group_clustered_reduce_{op}(x, 4)"] = fold(x, 4, function, identity, active)["reduce"]
    check(expected, x, (75,), size, condition="i % 3 != 0")


@pytest.mark.parametrize(("name", "size"), TYPES_AND_SIZES)
def test_sub_group_exchanges(name, size):
    x = (np.arange(GROUPS * 128) % 101).astype(NUMBERS[name]).reshape(GROUPS, -1)
    lane = np.arange(128) % size

    def from_lane(source):
        return x[:, np.arange(128) - lane + source % size]

    other, own = f"({name})(x + 1)", "get_sub_group_local_id()"
    expected = {
        "sub_group_broadcast(x, 3)": from_lane(3),
        "sub_group_non_uniform_broadcast(x, 1)": from_lane(1),
        "sub_group_broadcast_first(x)": from_lane(0),
        f"sub_group_shuffle(x, {own} * 3 % {size})": from_lane(lane * 3),
        "sub_group_shuffle_xor(x, 2)": from_lane(lane ^ 2),
        f"select(sub_group_shuffle_up(x, 1), x, (SAME)({own} == 0))": from_lane(np.maximum(lane - 1, 0)),
        f"select(sub_group_shuffle_down(x, 1), x, (SAME)({own} == {size - 1}))": from_lane(
            np.minimum(lane + 1, size - 1)
        ),
        "sub_group_rotate(x, -3)": from_lane(lane - 3),
        "sub_group_clustered_rotate(x, 3, 4)": from_lane(lane & ~3 | (lane + 3) & 3),
        f"intel_sub_group_shuffle(x, {own} / 2)": from_lane(lane // 2),
        "intel_sub_group_shuffle_xor(x, 1)": from_lane(lane ^ 1),
        f"intel_sub_group_shuffle_down(x, {other}, 3)": from_lane(lane + 3) + (lane + 3 >= size),
        f"intel_sub_group_shuffle_up({other}, x, 3)": from_lane(lane - 3) + (lane < 3),
        f"sub_group_broadcast(({name}3)(x, x, {other}), 2).z": from_lane(2) + 1,
    }
    same_size = NAMES[np.dtype(f"i{x.itemsize}")]
    check({text.replace("SAME", same_size): values for text, values in expected.items()}, x, (128,), size)


@pytest.mark.parametrize("size", SUB_GROUP_SIZES)
def test_sub_group_shape_votes_and_ballots(size):
    x = (np.random.default_rng(0).random((GROUPS, 75)) < 0.8).astype(np.int32)
    group, lane = np.divmod(np.arange(75), size)
    own = np.uint64(1) << lane.astype(np.uint64)
    everyone = np.uint64(2**size - 1)
    counts = fold(x, size, np.add, 0)
    ballot = fold(own * x.astype(np.uint64), size, np.add, 0)["reduce"]
    members = np.bincount(group)[group]
    expected = {
        "get_max_sub_group_size()": size,
        "get_sub_group_size()": members,
        "get_sub_group_id()": group,
        "get_sub_group_local_id()": lane,
        "get_num_sub_groups()": group[-1] + 1,
        "get_enqueued_num_sub_groups()": group[-1] + 1,
        "!!sub_group_elect()": lane == 0,
        "!!sub_group_all(x)": counts["reduce"] == members,
        "!!sub_group_any(!x)": counts["reduce"] != members,
        "!!sub_group_non_uniform_all_equal(x)": counts["reduce"] % members == 0,
        "sub_group_non_uniform_reduce_logical_xor(2 * x)": counts["reduce"] % 2,
        "sub_group_clustered_reduce_logical_or(2 * x, 2)": fold(x, 2, np.bitwise_or, 0)["reduce"],
        "as_ulong(sub_group_ballot(x).xy)": ballot,
        "!!sub_group_inverse_ballot(sub_group_ballot(x))": x,
        "!!sub_group_ballot_bit_extract(sub_group_ballot(x), 1)": ballot >> 1 & 1,
        "sub_group_ballot_bit_count((uint4)-1)": size,
        "sub_group_ballot_inclusive_scan(sub_group_ballot(x))": counts["scan_inclusive"],
        "sub_group_ballot_exclusive_scan(sub_group_ballot(x))": counts["scan_exclusive"],
        "sub_group_ballot_find_lsb(get_sub_group_ge_mask())": lane,
        "sub_group_ballot_find_msb((uint4)-1)": size - 1,
        "as_ulong(get_sub_group_eq_mask().xy)": own,
        "as_ulong(get_sub_group_lt_mask().xy)": own - 1,
        "as_ulong(get_sub_group_le_mask().xy)": own - 1 | own,
        "as_ulong(get_sub_group_gt_mask().xy)": everyone & ~(own - 1 | own),
    }
    check(expected, x, (15, 5), size, result=np.uint64)


BLOCKS = [("uint", "", 2), ("uint", "_ui", 8), ("uchar", "_uc", 16), ("ushort", "_us", 4), ("ulong", "_ul", 2)]


@pytest.mark.parametrize(("name", "suffix", "width"), BLOCKS)
def test_buffer_blocks_are_transposed(name, suffix, width):
    source = f"""__attribute__((intel_reqd_sub_group_size(8)))
    kernel void f(global {name} *in, global {name}{width} *vectors, global {name} *copy) {{
        local {name} staged[16 * {width}];
        size_t start = get_sub_group_id() * 8 * {width};
        {name}{width} block = intel_sub_group_block_read{suffix}{width}(in + start);
        intel_sub_group_block_write{suffix}{width}(staged + start, block);
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        vectors[get_global_id(0)] = intel_sub_group_block_read{suffix}{width}(staged + start);
        intel_sub_group_block_write{suffix}(copy + start, intel_sub_group_block_read{suffix}(staged + start));
    }}"""
    data = random_bits(NUMBERS[name], 16 * width).reshape(2, width, 8)
    vectors, copy = np.zeros((2, 8, width), data.dtype), np.zeros_like(data)
    harness.run_kernel(source, data, vectors, copy, size=16, local=16, options=CL3)
    np.testing.assert_array_equal(vectors, data.transpose(0, 2, 1))
    np.testing.assert_array_equal(copy[:, 0], data[:, 0])


@pytest.mark.parametrize("corner", [(4, 1), (-8, -2), (28, 3)])
def test_image_blocks_clamp_reads_and_drop_writes(corner, context, queue):
    cl = harness.opencl()
    source = """__attribute__((intel_reqd_sub_group_size(8)))
    kernel void f(global uint4 *out, read_only image2d_t from, write_only image2d_t to, int2 corner) {
        uint4 block = intel_sub_group_block_read4(from, corner);
        out[get_global_id(0)] = block;
        intel_sub_group_block_write4(to, corner, block);
    }"""
    pixels = random_bits(np.uint32, 50).reshape(5, 10)
    written, out = np.zeros_like(pixels), np.zeros((8, 4), np.uint32)
    form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
    images = [cl.create_image(context, cl.mem_flags.COPY_HOST_PTR, form, (10, 5), hostbuf=a) for a in (pixels, written)]
    harness.run_kernel(source, out, *images, cl.cltypes.make_int2(*corner), local=8)
    cl.enqueue_copy(queue, written, images[1], origin=(0, 0), region=(10, 5))

    block = np.ix_(np.clip(corner[1] + np.arange(4), 0, 4), np.clip(corner[0] // 4 + np.arange(8), 0, 9))
    np.testing.assert_array_equal(out.T, pixels[block])
    expected = np.zeros_like(pixels)
    expected[block] = pixels[block]
    np.testing.assert_array_equal(written, expected)
