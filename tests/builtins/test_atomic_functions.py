"""Atomic functions, with work-items of many groups competing for the same words."""

import numpy as np
import pytest
from gentypes import CL3, NUMBERS, PRELUDE, random_bits

from harness import run_kernel

COUNT, GROUP = 1500, 50
FOLDS = {
    "add": np.add,
    "sub": np.subtract,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
C11_FORMS = [
    "{}(p, {})",
    "{}_explicit(p, {}, memory_order_relaxed)",
    "{}_explicit(p, {}, memory_order_acq_rel, memory_scope_all_devices)",
]


def check_folds(name, calls, x, start, pointer_type):
    """Apply each call, which `calls` maps to its NumPy function, to a word of global and a word of local memory."""
    steps = "".join(
        f"""{{ global {pointer_type} *p = (global {pointer_type} *)(totals + {index}); {call}; }}
            {{ local {pointer_type} *p = (local {pointer_type} *)(words + {index}); {call}; }}"""
        for index, call in enumerate(calls)
    )
    source = f"""{PRELUDE}
    kernel void f(global {name} *values, global {name} *totals, global {name} *group_totals) {{
        local {name} words[{len(calls)}];
        size_t i = get_local_id(0), slot = get_group_id(0) * {len(calls)} + i;
        {name} x = values[get_global_id(0)];
        if (i < {len(calls)})
            words[i] = group_totals[slot];
        barrier(CLK_LOCAL_MEM_FENCE);
        {steps}
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < {len(calls)})
            group_totals[slot] = words[i];
    }}"""
    totals = np.full(len(calls), start, x.dtype)
    group_totals = np.full((COUNT // GROUP, len(calls)), start, x.dtype)
    run_kernel(source, x, totals, group_totals, local=GROUP, options=CL3)
    for index, (call, fold) in enumerate(calls.items()):
        assert totals[index] == fold.reduce(x, dtype=x.dtype, initial=start), call
        expected = fold.reduce(x.reshape(-1, GROUP), axis=1, dtype=x.dtype, initial=start)
        np.testing.assert_array_equal(group_totals[:, index], expected, call)


@pytest.mark.parametrize("name", ["int", "uint", "long", "ulong"])
def test_integer_operations(name):
    x = random_bits(NUMBERS[name], COUNT) & ~NUMBERS[name](0x0F) | 0x30
    prefixes = ["atom"] if "long" in name else ["atom", "atomic"]
    old = {f"{prefix}_{op}(p, x)": fold for prefix in prefixes for op, fold in FOLDS.items()}
    check_folds(name, old, x, 0x55, name)
    new = {form.format(f"atomic_fetch_{op}", "x"): fold for form in C11_FORMS for op, fold in FOLDS.items()}
    check_folds(name, new, x, 0x55, f"atomic_{name}")


@pytest.mark.parametrize("name", ["half", "float", "double"])
def test_float_operations(name):
    # Sums of these are exact in any order.
    x = np.random.default_rng(0).integers(-2, 3, COUNT).astype(NUMBERS[name])
    ops = ["add", "sub", "min", "max"]
    calls = {form.format(f"atomic_fetch_{op}", "x"): FOLDS[op] for form in C11_FORMS for op in ops}
    check_folds(name, calls, x, 1, f"atomic_{name}")


TICKET_TAKERS = [
    *[(name, "ticket = atomic_inc(p)") for name in ("int", "uint")],
    *[(name, "ticket = -atom_dec(p)") for name in ("int", "ulong")],
    ("long", "for (long seen = 0; (ticket = atom_cmpxchg(p, seen, seen + 1)) != seen;) seen = ticket"),
    *[
        (
            name,
            f"while (!atomic_compare_exchange_{kind}((global atomic_{name} *)p, &ticket, ({name})(ticket + 1))) {{}}",
        )
        for name, kind in [("uint", "weak"), ("long", "strong"), ("float", "strong"), ("double", "weak")]
    ],
]


@pytest.mark.parametrize(("name", "statement"), TICKET_TAKERS)
def test_each_work_item_gets_its_own_ticket(name, statement):
    source = f"""kernel void f(global {name} *tickets, global {name} *p) {{
        {name} ticket = 0;
        {statement};
        tickets[get_global_id(0)] = ticket;
    }}"""
    tickets = np.zeros(COUNT, NUMBERS[name])
    run_kernel(source, tickets, np.zeros(1, tickets.dtype), local=GROUP, options=CL3)
    np.testing.assert_array_equal(np.sort(tickets), np.arange(COUNT))


@pytest.mark.parametrize(
    ("name", "call"),
    [("float", "atomic_xchg(p, x[i])"), ("ulong", "atom_xchg(p, x[i])")]
    + [(name, f"atomic_exchange((global atomic_{name} *)p, x[i])") for name in ("int", "half", "double")],
)
def test_exchanges_lose_nothing(name, call):
    source = (
        f"{PRELUDE}kernel void f(global {name} *x, global {name} *p) {{ int i = get_global_id(0); x[i] = {call}; }}"
    )
    x, last = np.arange(COUNT).astype(NUMBERS[name]), np.array([COUNT], NUMBERS[name])
    run_kernel(source, x, last, local=GROUP, options=CL3)
    np.testing.assert_array_equal(np.sort(np.append(x, last)), np.arange(COUNT + 1))


def test_a_flag_guards_a_plain_counter_between_groups():
    source = """kernel void f(global int *counter, global atomic_flag *lock) {
        if (get_local_id(0) != 0)
            return;
        while (atomic_flag_test_and_set_explicit(lock, memory_order_relaxed)) {}
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
        ++*counter;
        atomic_flag_clear_explicit(lock, memory_order_release, memory_scope_device);
    }"""
    counter, lock = np.zeros(1, np.int32), np.zeros(1, np.int32)
    run_kernel(source, counter, lock, size=40_000, local=4, options=CL3)
    assert (counter[0], lock[0]) == (10_000, 0)


@pytest.mark.parametrize("name", ["half", "double"])
def test_loads_and_stores(name):
    source = (
        PRELUDE
        + """kernel void f(global ATOMIC *a, global atomic_uint *b) {
        size_t i = get_global_id(0);
        atomic_store(a + i, atomic_load(a + i) * 2);
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_init(b + i, i);
        atomic_store_explicit(b + i, atomic_load_explicit(b + i, memory_order_acquire) + 7, memory_order_release);
    }"""
    )
    a, b = np.arange(99, dtype=NUMBERS[name]) / 4, np.zeros(99, np.uint32)
    run_kernel(source, a, b, options=f"{CL3} -DATOMIC=atomic_{name}")
    np.testing.assert_array_equal([a, b], [np.arange(99) / 2, np.arange(99) + 7])
