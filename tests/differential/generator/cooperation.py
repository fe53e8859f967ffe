"""Local memory, barriers, collectives and atomics."""

from ..case import Buffer, Contents, Local
from ..oracle.types import NUMBERS, round_up
from .aggregates import alignment, check_alignment
from .indices import index, positive, uniform
from .statements import absorb, assign, declare, favourite_type, kind, new_output, sink, statement, update
from .values import condition, load, value

BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"


def local_array(k, type_name, count, is_argument=None):
    name = k.fresh("shared")
    if k.chance(0.6) if is_argument is None else is_argument:
        return k.parameter(f"local {type_name} *", name, Local(count * NUMBERS[type_name].size))
    aligned = alignment(k, 0.2)
    k.top.append(f"local {type_name} {name}[{count}]{aligned};")
    check_alignment(k, name, aligned)
    return name


def filled_array(k, type_name):
    name = local_array(k, type_name, k.members)
    k.emit(f"{name}[lid] = {value(k, type_name)};", BARRIER)
    return name


@kind(14, "local", converged=True)
def exchange(k):
    type_name = favourite_type(k)
    name, u = filled_array(k, type_name), uniform(k)
    if k.chance(0.3):
        assign(k)
    guard, at = k.pick(
        ("1", "members - 1 - lid"),
        ("1", f"{index(k)} % members"),
        ("1", f"{u} % members"),
        (f"lid >= {u}", f"lid - {u}"),
        (f"lid + {u} < members", f"lid + {u}"),
        (f"(lid ^ {u}) < members", f"lid ^ {u}"),
        ("2 * lid + 1 < members", "2 * lid + 1"),
    )
    with k.block(f"if ({guard})"):
        absorb(k, type_name, f"{name}[{at}]")
    if k.scope.loops or k.chance(0.3):
        k.emit(BARRIER)


@kind(10, "local", converged=True)
def tree(k):
    """Reductions, in which the later work-items fall idle, and some in which they only seem to."""
    type_name = favourite_type(k)
    name, s, top = filled_array(k, type_name), k.fresh("s"), 1 << max(k.members - 1, 1).bit_length() - 1
    halving = f"for ({k.pick('int', 'uint')} {s} = {k.pick(top, top, 'members / 2')}; {s} > 0; {s} >>= 1)"
    doubling = f"for (int {s} = 1; {s} < members; {s} *= 2)"
    head, guard, target, source = k.pick(
        (halving, f"lid < {s} && lid + {s} < members", "lid", f"lid + {s}"),
        (halving, f"lid < {s} && lid + {s} < members", "lid", f"lid + {s}"),
        (halving, f"lid >= {s} && lid < 2 * {s}", f"lid - {s}", "lid"),
        (halving, f"(uint)(lid - {s}) < {s}", "lid", f"lid - {s}"),
        (halving, f"(uchar)(lid * 8) < 8 * {s} && (lid & {s}) == 0 && (lid | {s}) < members", "lid", f"lid | {s}"),
        (doubling, f"lid % (2 * {s}) == 0 && lid + {s} < members", "lid", f"lid + {s}"),
        (doubling, f"2 * {s} * lid + {s} < members", f"2 * {s} * lid", f"2 * {s} * lid + {s}"),
        (doubling, f"(lid ^ {s}) > lid && (lid ^ {s}) < members", f"lid ^ {s}", "lid"),
    )
    with k.block(head, diverges=False):
        with k.block(f"if ({guard})"):
            k.emit(f"{name}[{target}] += {name}[{source}];")
        if k.chance(0.25):
            with k.block(k.pick("else", "")):
                assign(k)
        k.emit(BARRIER)
    absorb(k, type_name, f"{name}[{k.pick(0, 'lid')}]")
    k.emit(BARRIER)


@kind(5, "local", converged=True)
def scan(k):
    type_name = favourite_type(k)
    name, s, other = filled_array(k, type_name), k.fresh("s"), k.fresh("other")
    with k.block(f"for (int {s} = 1; {s} < members; {s} <<= 1)", diverges=False):
        partner = k.pick(f"lid >= {s} ? {name}[lid - {s}]", f"(lid ^ {s}) < members ? {name}[lid ^ {s}]")
        k.emit(f"{type_name} {other} = {partner} : ({type_name})(0);", BARRIER, f"{name}[lid] += {other};", BARRIER)
    absorb(k, type_name, f"{name}[lid]")


@kind(12, "local", converged=True)
def loop_that_ends_in_a_barrier(k):
    """The barrier may move to the loop's start, unless what follows it, such as the test, reads what it guards."""
    name, t, u = filled_array(k, "int"), k.fresh("t"), k.fresh("u")
    other, is_nested = f"{name}[(lid + {t} + 1) % members]", k.chance(0.4)
    count = k.pick(positive(k), positive(k), uniform(k), f"({name}[0] & 3) + 1")
    head, tail = k.pick(
        (f"for (; {t} < {count}; {t}++)", "}"),
        ("do", f"}} while (++{t} < {count});"),
        ("while (1)", "}"),
    )
    k.emit(f"int {t} = 0;")
    with k.block(head, tail, diverges=False):
        with k.block(f"for (int {u} = {t}; {u} >= 0; {u} -= 2)" if is_nested else "", diverges=False):
            k.emit(f"int seen = {other};", BARRIER)
            if head == "while (1)" and not is_nested:
                k.emit(f"if ({t}++ >= {positive(k)}) break;")
            k.emit(f"if ({k.pick(1, 1, condition(k, 0))}) {name}[lid] += seen * 3 + 1;", BARRIER)
        if k.chance(0.3):
            absorb(k, "int", other)
        if head == "while (1)" and is_nested:
            k.emit(f"if (++{t} >= {count}) break;")
    absorb(k, "int", other)
    k.emit(BARRIER)


@kind(10, "local", converged=True)
def tiles_of_records(k):
    """A local array of vectors that may be split into planes, unless some access straddles its records."""
    element, length = k.pick("int", "uint", "long"), k.pick(2, 2, 4)
    type_name, t, total = f"{element}{length}", k.fresh("t"), k.fresh("sum")
    name, source = local_array(k, type_name, k.members + 1, False), k.input(type_name)
    k.emit(f"{type_name} {total} = 0;")
    with k.block(f"for (int {t} = 0; {t} < {positive(k)}; {t}++)", diverges=False):
        k.emit(f"{name}[lid] = {source}[{t} * members + lid];", f"if (lid == 0) {name}[members] = {total};")
        if k.chance(0.3):
            k.emit(f"if ({condition(k, 0)}) {name}[lid].y = {value(k, element, 0)};")
        k.emit(BARRIER)
        with k.block(f"for (int step = 0; step < {k.pick(2, positive(k))}; step++)"):
            reads = [
                f"{name}[{at}]" for at in ("lid", "lid + 1", "members - lid", "(lid + step) % members", t + " % 2")
            ]
            straddling = f"vload{length}(0, (local {element} *){name} + lid * {length} + 1)"
            k.emit(f"{total} = {total} * 3 + {k.pick(*reads, reads[0], reads[1], straddling)};")
        k.emit(BARRIER)
    absorb(k, element, f"{total}.x - {total}.y")


@kind(6, "local", converged=True)
def tiles_of_mixed_records(k):
    """A local array of structs with long and short fields, where a long one may also be used in halves."""
    record, name, t, total = map(k.fresh, ["record", "shared", "t", "sum"])
    fields = {k.fresh("f"): type_name for type_name in k.random.sample(["long", "ulong2", "int", "uint", "int2"], 4)}
    k.preamble.append(
        f"typedef struct {{ {' '.join(f'{found} {field};' for field, found in fields.items())} }} {record};"
    )
    k.top.append(f"local {record} {name}[{k.members}];")
    k.emit(*(f"{name}[lid].{field} = {k.input(found)}[lid];" for field, found in fields.items()), BARRIER)
    k.emit(f"long {total} = 0;")
    with k.block(f"for (int {t} = 0; {t} < {positive(k)}; {t}++)"):
        for field, found in fields.items():
            whole = f"{name}[{k.pick('lid', 'lid', 'members - 1 - lid', f'(lid + {t}) % members')}].{field}"
            reads = [whole + k.pick(".x", ".y") if found.endswith("2") else whole] * 4
            if NUMBERS[found].size >= 8:
                reads += [f"((local int *)&{whole})[1]", f"*(local long *)&{whole}"]
            k.emit(f"{total} = {total} * 3 + {k.pick(*reads)};")
    k.emit(BARRIER)
    absorb(k, "long", total)


@kind(14, "local")
def ends_of_arguments(k):
    """A few work-items use the end of one `local` argument, while all use the start of others."""
    type_name, few = k.pick("int", "int", favourite_type(k)), k.pick(1, 2, 3, 4, 4, 5)
    count = round_up(few, k.pick(*[128 // min(NUMBERS[type_name].size, 128)] * 4, 1))
    edge, others = local_array(k, type_name, count, True), [local_array(k, type_name, k.members, True) for _ in "ab"]
    k.keep_in_order(others[0], edge, others[1])
    same = f"{k.input('int', 'ids')}[lid]"
    own, loaded = f"{edge}[{count - few} + lid]", declare(k, type_name, load(k, NUMBERS[type_name], k.at))
    k.emit(f"if (lid < {few}) {own} = {loaded};")
    k.emit(*(f"{other}[lid] = {loaded} + ({type_name})({number});" for number, other in enumerate(others, 1)))
    with k.block(f"if (lid < {few} && {k.pick(condition(k, 0), f'{same} % 3')})"):
        update(k, own, type_name, k.pick(loaded, value(k, type_name, 0)))
    last = f"(lid < {few} ? {edge}[{count - few} + {same}] : ({type_name})(0))"
    sink(k, type_name, " + ".join([*(f"{other}[{same}]" for other in others), last]))


@kind(4, "local", converged=True)
def through_global_memory(k):
    if len(k.size) > 1:
        return statement(k)
    type_name = favourite_type(k)
    name, fence = k.buffer("out", type_name), "barrier(CLK_GLOBAL_MEM_FENCE);"
    k.emit(f"{name}[x] = {value(k, type_name)};", fence)
    absorb(k, type_name, f"{name}[x - lid + {index(k)} % members]")
    return k.emit(fence)


@kind(10, "local", converged=True)
def return_before_barrier(k):
    if not k.has("early-exits") or k.depth > 1:
        return exchange(k)
    type_name, few = favourite_type(k), k.pick(positive(k), max(1, k.members // 2), "members - 3")
    name = local_array(k, type_name, k.members)
    k.emit(f"if (lid >= {few}) return;" if few != "members - 3" else "if (lid + 3 >= members) return;")
    with k.block(f"for (int round = 0; round < {k.pick(1, positive(k))}; round++)", diverges=False):
        k.emit(f"{name}[lid] = {value(k, type_name)};", BARRIER)
        absorb(k, type_name, f"{name}[lid / 2]")
        k.emit(BARRIER)
    k.scope.is_converged = False
    return None


@kind(6, "local")
def generic_pointer(k):
    type_name, p, own = favourite_type(k), k.fresh("p"), k.fresh("own")
    shared, slot = local_array(k, type_name, k.members), f"{k.buffer('both', type_name)}[{k.at}]"
    k.emit(f"{type_name} {own}[1] = {{{value(k, type_name, 0)}}};", f"{shared}[lid] = {value(k, type_name, 0)};")
    first, *others = k.random.sample([own, f"{shared} + lid", f"&{slot}"], k.pick(2, 3))
    k.emit(f"{type_name} *{p} = {first};", *(f"if ({condition(k, 0)}) {p} = {other};" for other in others))
    with k.block(f"if ({k.pick(1, f'to_{k.pick("global", "local", "private")}({p})')})"):
        update(k, f"*{p}", type_name)
    absorb(k, type_name, f"{own}[0] - {shared}[lid]")


def collective(k, scope, members, *further):
    type_name = k.pick("int", "int", "uint", "long", "ulong", *["float", "float", "double"] * 2 * k.has("floats"))
    operand, is_float = value(k, type_name), NUMBERS[type_name].is_float
    match k.pick("reduce", "reduce", "scan_inclusive", "scan_exclusive", "broadcast", "vote", *further):
        case "broadcast" if scope == "sub_group" or len(k.size) == 1:
            text = f"{scope}_broadcast({operand}, {uniform(k)} % {members})"
        case "vote" | "broadcast":
            type_name, text = "int", f"({scope}_{k.pick('any', 'all')}({condition(k)}) != 0)"
        case "shuffle":
            text = f"sub_group_shuffle({operand}, {k.pick(index(k), '(get_sub_group_local_id() + 1)')} % {members})"
        case "ballot":
            type_name, text = "uint", f"sub_group_ballot({condition(k)}).x"
        case "ids":
            type_name, text = "uint", f"get_sub_group_id() * 100 + get_sub_group_local_id() * {members}"
        case which:
            text = f"{scope}_{which}_{'add' if is_float else k.pick('add', 'add', 'min', 'max')}({operand})"
    (sink if is_float else absorb)(k, type_name, text)


@kind(40, "work-groups", converged=True)
def work_group_function(k):
    collective(k, "work_group", "members")


@kind(40, "sub-groups", converged=True)
def sub_group_function(k):
    if k.chance(0.65):
        return collective(k, "sub_group", "get_sub_group_size()", "shuffle", "ballot", "ids")
    if k.chance(0.5):
        function = f"sub_group_non_uniform_{k.pick('reduce', 'scan_inclusive')}_{k.pick('add', 'xor', 'max')}"
        operand = declare(k, "int", value(k, "int"))
        with k.block(f"if (({load(k, NUMBERS['int'])} & 3) != 0)"):
            return absorb(k, "int", f"{function}({operand})")
    with k.block(f"if (get_sub_group_id() {k.pick('% 2 == 0', '> 0', '== 0')})"):
        return collective(k, "sub_group", "get_sub_group_size()", "shuffle")


COMBINATIONS = {"add": "{} + {}", "sub": "{} - {}", "min": "min({}, {})", "max": "max({}, {})"}
COMBINATIONS |= {"and": "{} & {}", "or": "{} | {}", "xor": "{} ^ {}", "inc": "{} + 1", "dec": "{} - 1"}


def atomic(k, operation, type_name, space, address, operand):
    if operation in ("inc", "dec"):
        return f"atomic_{operation}({address})"
    if k.chance(0.25):
        order = f"memory_order_{k.pick('relaxed', 'acq_rel')}, memory_scope_device"
        return (
            f"atomic_fetch_{operation}_explicit((volatile {space} atomic_{type_name} *)({address}), {operand}, {order})"
        )
    return f"atomic_{operation}({address}, {operand})"


def contend(k, type_name, space, address):
    """Whatever the order, the changes that the work-items see to a function of the word add up to the same."""
    operation, operand, old, new = k.pick(*COMBINATIONS, "add", "min", "max"), *map(k.fresh, ["by", "old", "new"])
    k.emit(f"{type_name} {operand} = {k.pick(value(k, type_name), value(k, type_name), 1, uniform(k))};")
    if k.chance(0.25):
        return k.emit(f"{atomic(k, operation, type_name, space, address, operand)};")
    k.emit(f"{type_name} {old} = {atomic(k, operation, type_name, space, address, operand)};")
    k.emit(f"uint {new} = {COMBINATIONS[operation].format(old, operand)};")
    return k.emit(f"atomic_add({k.buffer('check', 'uint')}, {new} * {new} - (uint){old} * {old});")


@kind(25, "atomics")
def global_atomic(k):
    type_name = k.pick("int", "uint")
    name = k.buffer("bins", type_name, qualifiers=k.pick("global", "volatile global"))
    with k.block(f"if ({k.pick(1, condition(k))})"):
        contend(k, type_name, "global", f"{name} + {k.pick(0, positive(k), index(k), index(k))}")


@kind(10, "atomics")
def own_atomic(k):
    type_name = k.pick("int", "uint")
    address, operand = f"&{new_output(k, type_name).slot(k)}", value(k, type_name)
    swaps = [f"atomic_xchg({address}, {operand})", f"atomic_cmpxchg({address}, {k.pick(0, 1, 7)}, {operand})"]
    absorb(k, type_name, k.pick(*swaps, atomic(k, k.pick(*COMBINATIONS), type_name, "global", address, operand)))


@kind(10, "atomics")
def retry_loop(k):
    name, seen, old, operand = map(k.fresh, ["bins", "seen", "old", "by"])
    k.parameter("volatile global int *", name, Buffer(name, Contents("small", "i4", 0), "end"))
    address = f"{name} + {k.at} / {k.pick(1, 2, 5)}"
    with k.block(f"if ({k.pick(1, condition(k))})"):
        k.emit(f"int {operand} = {value(k, 'int')}, {seen} = {k.pick(0, f'*({address})')}, {old};")
        update = k.pick(f"{old} + {operand}", f"{old} ^ {operand}", f"max({old}, {operand})")
        k.emit(
            f"do {{ {old} = {seen}; {seen} = atomic_cmpxchg({address}, {old}, {update}); }} while ({seen} != {old});"
        )


@kind(40, "locks")
def lock(k):
    locks, totals = (
        k.buffer("locks", "int", "zeros", "volatile global"),
        k.buffer("totals", "int", "any", "volatile global"),
    )
    which = k.pick(f"{k.at} / {k.pick(2, 5)}", f"{k.at} % {k.at.most // 3 + 1}")
    word, addend, fence = f"&{locks}[{which}]", declare(k, "int", value(k, "int")), "mem_fence(CLK_GLOBAL_MEM_FENCE);"
    is_taken = k.pick(f"atomic_cmpxchg({word}, 0, 1)", f"atomic_xchg({word}, 1)", f"atomic_or({word}, 1)")
    with k.block(k.pick("", f"if ({condition(k)})")):
        k.emit(f"while ({is_taken} != 0);", fence, f"{totals}[{which}] += {addend};")
        if k.chance(0.4):
            assign(k)
        k.emit(fence, f"{k.pick('atomic_xchg', 'atomic_and')}({word}, 0);")


@kind(20, "atomics", converged=True)
def local_atomic(k):
    if not k.cooperates:
        return global_atomic(k)
    type_name = k.pick("int", "uint")
    name = filled_array(k, type_name)
    with k.block(f"if ({k.pick(1, condition(k))})"):
        contend(k, type_name, "local", f"{name} + {k.pick(0, f'{index(k)} % members')}")
    k.emit(BARRIER)
    absorb(k, type_name, f"{name}[lid]")
    return k.emit(BARRIER)
