"""Shapes of code that one of the compiler's optimizations looks for, and near misses of them."""

from ..oracle.types import NUMBERS
from .indices import index, limit, positive, uniform
from .statements import absorb, favourite_type, kind, new_output, sink, update
from .values import HASH_CONSTANTS, condition, load, value


def matrix_product(k):
    """Rows have loads in common, so they may be jammed. The result is sometimes read, or a row leaves early."""
    type_name, t, total = favourite_type(k), k.fresh("t"), k.fresh("sum")
    x, y = k.random.sample(k.ids[:2], 2) if k.chance(0.3) else k.ids[:2]
    a, b = (k.buffer("in", type_name, qualifiers="global const") for _ in range(2))
    n, output = k.number("int", "depth", 1, 5, 8, 12), new_output(k, type_name)
    if k.chance(0.4):
        k.emit(f"if ({k.pick(f'{x} >= {limit(k, x)}', f'{x} >= {limit(k, x)}', f'{y} >= {limit(k, y)}')}) return;")
    k.emit(f"{type_name} {total} = {k.pick(f'({type_name})(0)', output.slot(k))};")
    with k.block(f"for (int {t} = 0; {t} < {k.pick(n, n, n, f'{y} % 4 + {n}', f'{x} % 4')}; {t}++)"):
        k.emit(f"{total} += {a}[{y} * {n} + {t}] * {b}[{t} * {x.most + 1} + {x}];")
        if k.chance(0.2):
            k.emit(f"{output.slot(k)} = {total};")
    k.emit(f"{output.slot(k)} = {total};")


@kind(7)
def hoisted_from_guard(k):
    """What a guard teaches about `j` is attached to arithmetic that then moves out of the loop, and of the guard."""
    j, t, a = k.fresh("j"), k.fresh("t"), k.pick(k.ids[0], k.ids[0], k.at)
    delay, taps = k.number("int", "delay", 1, 2, 3, 5, 7, 11), k.number("int", "taps", 2, 3, 5, 9)
    start, guard = k.pick(
        *[(f"{a} - {delay}", k.pick(f"{j} >= 0", f"{j} >= 0", f"{j} > 0", f"{j} >= 0 && {j} < 1000"))] * 4,
        (f"{a} - {k.pick(1, 3, 6)}", f"{j} >= 0"),
        (f"{limit(k, a)} - {a}", f"{j} >= 0"),
        (f"{a} * 2 - {delay}", f"{j} > 0"),
    )
    derived = k.pick(
        *[f"{k.pick(2, 2, 3, 4, 12)} * {j}"] * 5, f"({j} << 1)", f"(2 * {j} + 1)", f"({j} + 3)", f"{j} / 2"
    )
    type_name = k.pick("int", "long", favourite_type(k))
    array, total = k.input(type_name), k.fresh("sum")
    k.emit(f"int {j} = {start};", f"{type_name} {total} = 0;")
    uses = [f"{total} += {array}[{derived}] * {array}[{t}];", f"{total} += {array}[{derived} + {t}];"]
    if type_name == "long":
        uses += [f"{total} = 3 * {total} + {derived};", f"{total} = 3 * {total} + (uint)({derived});"]
    with k.block(f"for (int {t} = 0; {t} < {taps}; {t}++)"), k.block(f"if ({guard})"):
        k.emit(k.pick(uses[0], *uses))
    absorb(k, type_name, total)


@kind(2)
def stencil(k):
    type_name, x = favourite_type(k), k.ids[0]
    array, d, j, last = k.input(type_name), k.fresh("d"), k.fresh("j"), limit(k, x)
    radius, row = k.pick(1, 2, positive(k)), f"y * {x.most + 1} + " if len(k.ids) > 1 else ""
    with k.block(f"for (int {d} = -{radius}; {d} <= {radius}; {d}++)"):
        k.emit(f"int {j} = x + {d};")
        guard, at = k.pick(
            (f"{j} >= 0 && {j} < {last}", j),
            (f"{j} >= 0 && {j} < {last}", f"{k.pick(2, 3)} * {j}"),
            ("1", f"clamp({j}, 0, {last} - 1)"),
            ("1", f"({j} + 8 * {last}) % {last}"),
            ("1", f"({j} < 0 ? -{j} : {j})"),
        )
        with k.block(f"if ({guard})"):
            absorb(k, type_name, f"{array}[{row}{at}]")


@kind(1.5)
def pairs_in_place(k):
    """A stage of a fast transform or of a sorting network."""
    type_name, at, i, a, b = favourite_type(k), k.at, *map(k.fresh, "iab")
    array, gap = k.buffer("data", type_name), k.number("int", "gap", 1, 2, 4, 8, 16, 64)
    guard, first, second = k.pick(
        ("1", f"{at} / {gap} * 2 * {gap} + {at} % {gap}", f"{i} + {gap}"),
        ("1", f"2 * {at} - ({at} & ({gap} - 1))", f"{i} + {gap}"),
        ("1", f"(({at} & ~({gap} - 1)) << 1) | ({at} & ({gap} - 1))", f"{i} ^ (2 * {gap} - 1)"),
        (f"({at} ^ {gap}) > {at}", at, f"{i} ^ {gap}"),
        (f"({at} ^ {positive(k)}) > {at}", at, f"{i} ^ n"),
        ("1", f"{at} / n * 2 * n + {at} % n", f"{i} + {k.pick('n', 'n', 0)}"),
    )
    with k.block(f"if ({guard})"):
        k.emit(f"int {i} = {first};", f"{type_name} {a} = {array}[{i}], {b} = {array}[{second}];")
        swaps = NUMBERS[type_name].length == 1 and not k.has("inexact") and k.chance(0.5)
        with k.block(f"if ({f'{a} > {b}' if swaps else 1})"):
            k.emit(f"{array}[{i}] = {b if swaps else f'{a} + {b}'};")
            k.emit(f"{array}[{second}] = {a if swaps else f'{a} - {b}'};")


@kind(2)
def neighbours(k):
    """Fields of far-apart records, of which some are left out or accessed only under a condition."""
    type_name, count = favourite_type(k), k.pick(2, 3, 4, 4, 6)
    array, record = k.input(type_name), f"{index(k, k.pick(0, 0, 1))} * {k.pick(count, count, 9, positive(k))}"
    output = new_output(k, type_name, k.pick(count, count, count + 1, 17))
    fields = [field for field in range(count) if k.chance(0.85)]
    names = {field: k.fresh("f") for field in fields}
    k.emit(*(f"{type_name} {names[field]} = {array}[{record} + {field}];" for field in fields))
    for field in fields:
        guard = f"if ({condition(k, 0)}) " if k.chance(0.12) else ""
        k.emit(f"{guard}{output.slot(k, field)} = {names[field]} + {names[k.pick(*fields)]};")


@kind(3)
def neighbours_in_disguise(k):
    """Addresses that are written in different ways. Most lie side by side, and some only do in most work-items."""
    type_name, i, step, u = favourite_type(k), k.fresh("i"), k.pick(2, 4, 4, 8), uniform(k)
    array, output = k.input(type_name), new_output(k, type_name, 4)
    k.emit(f"{k.pick('int', 'int', 'uint', 'long', 'size_t')} {i} = {index(k, k.pick(0, 1))};")

    def scaled(field):
        usual = [f"{array}[{i} * {step} + {u} + {field}]", f"({array} + {u} + {field})[{i} * {step}]"]
        usual += [f"({array} + {i} * {step})[{field} + {u}]", f"({array} + {i})[{i} * {step - 1} + {u} + {field}]"]
        wrapped = f"{array}[(int)({i} * {step} + 0x7fffffffu + {u}) + (int)(0x80000001u + {field})]"
        return k.pick(*usual * 2, wrapped, f"{array}[(uchar)({i} * {step} + {field}) + {u}]")

    def masked(field):
        usual = f"({i} | {field})" if field == step - 1 else f"({i} & ~{step - 1}) + {field}"
        return f"{array}[{k.pick(*[usual] * 5, f'({i} | {field})', f'({i} & 60) + {field}')} + {u}]"

    address = k.pick(scaled, masked)
    for field in k.random.sample(range(4), 4):
        k.emit(f"{output.slot(k, field)} = {address(field)};")


@kind(3)
def rounds(k):
    """Sums of early and late operands, some of which are used again."""
    type_name, left, right = k.pick("uint", "int", "ulong", "ushort"), k.fresh("left"), k.fresh("right")
    table = k.input(type_name)
    k.emit(f"{type_name} {left} = {value(k, type_name, 0)}, {right} = {value(k, type_name, 0)};")
    for _ in range(k.between(2, 5)):
        part, operator = k.fresh("part"), k.pick("+", "^")
        k.emit(f"{type_name} {part} = {table}[{right} & 31] {operator} {value(k, type_name, 0)};")
        k.emit(f"{left} = {part} {k.pick(operator, operator, '-')} {left};", f"{right} += {k.pick(0, 0, 0, part)};")
        left, right = right, left
    absorb(k, type_name, f"{left} * 3 + {right}")


@kind(1)
def stores_in_both_branches(k):
    type_name = k.pick("uchar", "short", favourite_type(k))
    output = new_output(k, type_name, k.pick(1, 1, 2))
    for head in [f"if ({condition(k)})", k.pick("else", "else", f"else if ({condition(k, 0)})")]:
        with k.block(head):
            k.emit(f"{output.slot(k)} = {value(k, type_name)};")


@kind(3)
def signed_hash(k):
    """Overflow, and then a use that an optimizer could simplify if there had been none."""
    h, factor = k.fresh("h"), k.pick(*HASH_CONSTANTS[1:])
    seed = k.pick(k.number("int", "seed", 12345, 2**30 + 5, 2**31 - 40, 1103515245), factor)
    start = index(k, 0).signed
    k.emit(f"int {h} = {k.pick(f'{start} * {seed}', f'{start} + {seed}', f'{start} * {factor} + {seed}')};")
    if k.chance(0.4):
        k.emit(f"for (int r = 0; r < {positive(k)}; r++) {h} = {h} * {k.pick(31, factor)} + r;")
    uses = [f"{h} % {k.pick(7, 16, 1000)}", f"{h} / {k.pick(2, 5, seed)}", f"{h} >> {k.pick(4, 16, 31)}", h]
    uses += [f"({h} < 0 ? -{h} : {h})", f"({h} + {seed} > {h})", f"({h} >= 0)", f"max({h}, 0)", f"{h} * 2 / 2"]
    absorb(k, k.pick("int", "long"), k.pick(*uses))


@kind(1)
def carry(k):
    """Tests for overflow, which LLVM makes into operations with two results."""
    type_name, a, b = k.pick("uint", "uint", "ulong"), k.fresh("a"), k.fresh("b")
    k.emit(f"{type_name} {a} = {value(k, type_name, 0)}, {b} = {value(k, type_name, 0)};")
    tests = [f"({a} + {b} < {a})", f"({a} != 0 && {a} * {b} / {a} != {b})", f"({a} > {b} ? {a} - {b} : 0)"]
    absorb(k, type_name, f"({a} + {b}) * 2 + {k.pick(*tests)}")


@kind(6, "inexact")
def inverse_distances(k):
    t, total, array = k.fresh("t"), k.fresh("sum"), k.input("float")
    k.emit(f"float {total} = 0;")
    with k.block(f"for (int {t} = 0; {t} < {positive(k)}; {t}++)"):
        k.emit(f"float d = {array}[{t}] - {array}[{index(k, 0)}];")
        k.emit(f"{total} += d {k.pick('* native_rsqrt', '* rsqrt', '/ sqrt', '* native_recip')}(d * d + 0.1f);")
    sink(k, "float", total)


@kind(1.5)
def quotient(k):
    """Around the largest numbers that floating point divides exactly."""
    type_name = k.pick("int", "uint", "long", "ulong", "ushort", "char")
    bits, divisor = k.pick(7, 15, 23, 24, 25, 31, 52, 53, 54), k.fresh("d")
    mask = f" & {2**bits - 1}" if bits < 8 * NUMBERS[type_name].size else ""
    source = k.pick(index(k), uniform(k), load(k, NUMBERS[type_name]), f"{load(k, NUMBERS[type_name])} >> 9")
    k.emit(f"{type_name} {divisor} = {source};")
    with k.block(f"if ({divisor} != 0 && {divisor} + 1 != 0)"):
        absorb(k, type_name, f"({value(k, type_name, 0)}{mask}) {k.pick('/', '%')} {divisor}")


@kind(40, "wild-casts")
def wild_cast(k):
    """The value is left open, but the store must happen."""
    type_name, scale = k.pick("int", "int", "uint", "long"), k.number("float", "huge", 1e20, -1e30, 3e25)
    source = k.pick(f"{load(k, NUMBERS['float'])} * {scale}", f"1.0e22f * ({positive(k)} + 1)", "1.0e20f", scale)
    cast = k.pick(f"({type_name})({source})", f"convert_{type_name}({source})")
    sink(k, type_name, k.pick(cast, f"clamp({cast}, ({type_name})0, ({type_name})255)", f"{cast} / 2 + 1"))


@kind(12, "inexact")
def running_sum(k):
    """A loop whose length becomes known when the kernel is hot, so that it could be reassociated."""
    type_name, t, total = k.pick("float", "float", "double"), k.fresh("t"), k.fresh("sum")
    array = k.input(type_name)
    k.emit(f"{type_name} {total} = {k.pick(0, value(k, type_name, 0))};")
    with k.block(f"for (int {t} = 0; {t} < {k.number('int', 'terms', 2, 4, 7, 16, 33)}; {t}++)"):
        term = f"{array}[{k.pick(t, f'{index(k, 0)} + {t}')}]"
        update(k, total, type_name, k.pick(term, f"{term} * {value(k, type_name, 0)}", f"{term} / {positive(k)}"))
    sink(k, type_name, total)


@kind(8)
def probable_stride(k):
    """Addresses that step evenly in most vectors, but start again, stand still or turn round in some."""
    type_name, i = favourite_type(k), k.fresh("i")
    array, row, last = k.input(type_name), k.pick(16, 22, 37, 64, positive(k)), k.pick(5, 40, limit(k, k.ids[0]))
    k.emit(f"int {i} = {k.at.signed};")
    with k.block(f"for (int t = 0; t < {k.pick(1, 2, positive(k))}; t++, {i} += {k.pick(3, 16, k.items)})"):
        column = k.pick(f"{i} % {row} - 2", f"({i} & 31) - 1", f"{i} % {row} + t")
        k.emit(f"int column = {column}, row = {i} / {row};")
        border = k.pick("column = 0", "column = -column", f"column += {last} + 2", "column = row")
        k.emit(f"if (column < 0) {border};", f"if (column > {last}) {{ column = {last}; row += t; }}")
        with k.block(f"if ({k.pick(1, 1, condition(k, 0))})"):
            absorb(k, type_name, f"{array}[row % 8 * 41 + {k.pick(1, 1, 2, 3)} * column]")


@kind(3)
def probable_stride_of_stores(k):
    type_name, at, row = favourite_type(k), k.fresh("at"), k.pick(16, 22, 64, positive(k))
    k.emit(f"int {at} = {k.at.signed};", f"for (int t = 0; t < {positive(k)}; t++) {at} += {at} / {row} % 2 + t % 2;")
    with k.block(f"if ({k.pick(1, condition(k, 0))})"):
        k.emit(f"{k.buffer('out', type_name)}[{at}] = {value(k, type_name)};")


@kind(3)
def search(k):
    """A long loop that rarely changes its state, and some that change more, look elsewhere or end sooner."""
    type_name, i, best, where = k.pick("int", "uint", "long", "uchar"), *map(k.fresh, ["i", "best", "where"])
    array, end = k.input(type_name), k.number("int", "length", 32, 33, 34, 65, 66, 100)
    step, start = k.pick(1, 1, 1, 2), k.pick(0, 1, f"{index(k, 0).signed} % 5")
    k.emit(f"{type_name} {best} = {array}[0];", f"int {where} = 0;")
    with k.block(f"for ({k.pick('int', 'uint', 'long')} {i} = {start}; {i} < {end}; {i} += {step})"):
        k.emit(f"{type_name} found = {array}[{k.pick(i, i, i, f'{end} - {i}', f'{i} + {where} % 2')}];")
        with k.block(f"if (found {k.pick('>', '<', '>=', '!=')} {best})"):
            k.emit(f"{best} = found;", k.pick(*[f"{where} = {i};"] * 4, f"{where}++;", f"{where} = {i}; break;"))
    absorb(k, type_name, best)
    absorb(k, "int", where)


@kind(3)
def many_sums(k):
    """More sums than registers. The loop could run once for each share of them, unless it also stores or they mix."""
    type_name, t, sums = favourite_type(k), k.fresh("t"), k.fresh("sums")
    array, output, count = k.input(type_name), new_output(k, type_name, 5), k.pick(3, 6, 9, 16, 20)
    k.emit(f"{type_name} {', '.join(f'{sums}_{i} = {i}' for i in range(count))};", f"int {t} = 0;")
    with k.block(f"for (; {t} < {k.pick(positive(k), positive(k), f'{index(k, 0).signed} % 5')}; {t}++)"):
        shared = k.pick(*[f"{array}[{t} * {positive(k)} + {index(k, 0)}]"] * 3, output.slot(k, 4))
        k.emit(f"{type_name} shared = {shared};")
        for i in range(count):
            other = f"{sums}_{k.random.randrange(count)}" if k.chance(0.05) else f"{array}[{t} + {i}]"
            k.emit(f"{sums}_{i} {'=' if k.chance(0.05) else '+='} shared {k.pick('*', '*', '-')} {other};")
        k.emit(k.pick("", "", "", "", f"{output.slot(k, 4)} = {sums}_0;", f"if ({t} == {uniform(k)}) break;"))
    for slot in range(min(count, 4)):
        k.emit(f"{output.slot(k, slot)} = {' - '.join(f'{sums}_{i}' for i in range(slot, count, 4))};")
    absorb(k, "int", t)


@kind(3)
def two_indices(k):
    """Their sum may be made in 32 bits. Each can be far out of range, and they are extended in different ways."""
    type_name, row, column = favourite_type(k), k.fresh("row"), k.fresh("column")
    array, loaded = k.input(type_name), k.input("uchar")
    near, far, shift = k.pick(
        ("uchar", "char", 100), ("int", "int", 2**31 - 200), ("uint", "int", 2**31 - 200), ("long", "long", 2**32 + 8)
    )
    k.emit(f"{near} {row} = {loaded}[{index(k, 0)}] % 50 + ({near}){shift} + 9;")
    k.emit(f"{far} {column} = {loaded}[{index(k, 0)} + 1] % 9 - ({far}){shift} - 9;")
    with k.block(f"if ({k.pick(1, condition(k, 0))})"):
        absorb(k, type_name, f"({array} + {row})[{column}]" if k.chance(0.6) else f"({array} + {column} + 3)[{row}]")


@kind(3)
def wrapping_counter(k):
    """An index that is small only because its parts wrap, in a loop that may skip the access while it is not."""
    type_name, t, at = favourite_type(k), k.fresh("t"), k.fresh("at")
    array, step = k.input(type_name), k.number("uint", "step", 2**31 + 1, 2**31 + 3)
    start = k.pick(uniform(k), index(k, 0))
    with k.block(f"for (uint {t} = 0, {at} = {start} + 40; {t} < {positive(k)}; {t}++, {at} -= {k.pick(1, 3)})"):
        guard, place = k.pick(
            ("1", at),
            ("1", f"{at} + 2 * {t} * {step}"),
            ("1", f"(int)({at} + {t} * {positive(k)})"),
            ("1", f"{at} + {t} * {t}"),
            (f"{t} % 2 == 0", f"{at} + {t} * {step}"),
            (f"{t} % 2 == 1", f"{at} + ({t} + 1) * {step}"),
        )
        with k.block(f"if ({guard})"):
            absorb(k, type_name, f"{array}[{place}]")
