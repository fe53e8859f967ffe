"""Seeded random kernels that are free of races and undefined behaviour, so that every width must agree on them."""

import math
import random
from dataclasses import dataclass

INPUT_WORDS = 4096
OUTPUT_ROWS = 24  # each has room for 16 bytes from every work-item
INTEGERS = ["uchar", "char", "ushort", "short", "uint", "uint", "int", "int", "ulong", "long"]
FLOATS = ["float", "float", "double"]
VECTORS = ["float4", "float2", "uint2", "uchar4", "uint3", "double2", "ushort8"]
BYTES = {"char": 1, "short": 2, "int": 4, "long": 8, "float": 4, "double": 8}


@dataclass
class Case:
    source: str
    size: tuple
    local: tuple
    offset: tuple

    @property
    def items(self):
        return math.prod(self.size)


def element(type_name):
    return type_name.rstrip("0123456789")


def length(type_name):
    return int(type_name[len(element(type_name)) :] or 1)


def is_float(type_name):
    return element(type_name) in FLOATS


def size_of(type_name):
    return BYTES[element(type_name).removeprefix("u")] * (4 if length(type_name) == 3 else length(type_name))


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.choice = self.random.choice
        self.uses_groups = self.chance(0.6)
        self.has_barriers = self.uses_groups and self.chance(0.75)
        self.builds_ids = not self.uses_groups and self.chance(0.5)
        self.is_turned = not self.uses_groups and self.chance(0.4)
        types = [self.choice(INTEGERS), "uint", self.choice(INTEGERS + FLOATS), self.choice(FLOATS + VECTORS)]
        self.variables = {f"v{i}": name for i, name in enumerate(types)}
        self.arrays = {}
        for i in range(self.choice([0, 0, 1, 2])):
            self.arrays[f"p{i}"] = (self.choice(INTEGERS + FLOATS + VECTORS), self.choice([2, 5, 9, 40]))
        self.counters = []  # (name, whether all work-items agree on it)
        self.names = 0
        self.rows = 1
        self.budget = self.choice([1, 2, 2, 2, 3, 3, 3, 4, 5, 10])

    def chance(self, probability):
        return self.random.random() < probability

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def shared(self):
        """A small int that all work-items of a group agree on."""
        options = ["n", "m", str(self.random.randint(0, 9)), "(int)(in[7] & 7)", "(n * 8)"]
        options += [name for name, agreed in self.counters if agreed] * 2
        return self.choice(options + ["(int)(get_group_id(0) & 3)"] * self.uses_groups)

    def index(self, depth=2):
        """An int that is small enough never to overflow, of the kinds that the vectorizer finds strides in."""
        if depth == 0 or self.chance(0.15):
            ids = ["x", "x", "x", "at", "y", *(name for name, _ in self.counters)]
            return self.choice(ids + ["me", "(int)get_local_id(0)"] * self.uses_groups)
        a, u = self.index(depth - 1), self.shared()
        return self.choice(
            [
                *[f"({a} + {u})", f"({a} - {u})", f"({u} * 16 - {a})", f"({a} * {self.choice([2, 3, 4, 7, -1])})"],
                *[f"min({a}, {u} * 5)", f"clamp({a}, {u}, 90)", f"max({a}, {u})", f"({a} >> {self.choice([1, 5])})"],
                *[f"({a} % ({u} * 9 + 1))", f"({a} / ({u} * 9 + 1))", f"({a} ^ {u})", f"({a} & ({u} * 4 - 1))"],
                *[
                    f"({a} & 63)",
                    f"({a} ^ 127)",
                    f"(int)abs({a} - {u})",
                    f"({a} / 70 % ({u} + 2))",
                    f"({a} > {u} ? {a} - 1 : 77)",
                    f"({a} == {u} ? 3 : {a})",
                    f"(int)(uchar){a}",
                ],
                *[f"({a} + {self.index(0)})", f"(int)({self.value('uint', 0)} & 31)", f"({a} | {u} * 32)"],
            ]
        )

    def load(self, type_name):
        count = INPUT_WORDS * 4 // size_of(type_name)
        kind, index = self.choice(["int", "uint", "long", "size_t"]), self.index()
        array = f"((global const {type_name} *){'reals_' + element(type_name) if is_float(type_name) else 'in'})"
        if self.chance(0.5):
            return f"({type_name})({index} >= 0 && {index} < {count} ? {array}[({kind}){index}] : ({type_name})1)"
        return f"{array}[{self.choice([f'({kind}){index} & {count - 1}', f'({kind})clamp({index}, 0, {count - 1})'])}]"

    def private(self, name):
        count = self.arrays[name][1]
        return f"{name}[(uint){self.choice([self.shared(), self.index(1)])} % {count}u]"

    def converted(self, text, source, target):
        if length(source) > 1 and length(source) != length(target):
            text, source = f"({text}).s{self.random.randrange(length(source))}", element(source)
        suffix = "_sat" if is_float(source) and not is_float(target) else ""
        if length(source) == length(target):
            return f"convert_{target}{suffix}({text})"
        return f"({target})(convert_{element(target)}{suffix}({text}))"

    def leaf(self, type_name):
        kind = self.choice(
            ["variable"] * 4 + ["index", "load", "load", "constant", "id"] + ["private"] * len(self.arrays)
        )
        if kind == "variable":
            name = self.choice(list(self.variables))
            return self.converted(name, self.variables[name], type_name)
        if kind == "private":
            name = self.choice(list(self.arrays))
            return self.converted(self.private(name), self.arrays[name][0], type_name)
        if kind == "load":
            return self.load(type_name)
        if kind == "id" and not self.builds_ids and not self.is_turned:
            sign, other = self.choice(["long", "ulong"]), self.choice([self.shared(), self.index(0)])
            divisor = f"({sign})(({other} - 4) | 1)"
            text = f"({sign})get_global_id(0) / {divisor} {self.choice('/%')} ({sign})({self.shared()} - 10)"
            return self.converted(text, sign, type_name)
        return self.converted(self.index(1) if kind == "index" else str(self.random.randint(1, 300)), "int", type_name)

    def as_bytes(self, text, type_name):
        return f"as_uchar{size_of(type_name)}({text}) + (uchar)201"

    def value(self, type_name, depth=2):
        if depth == 0 or self.chance(0.25):
            return self.leaf(type_name)
        a, b = self.value(type_name, depth - 1), self.value(type_name, depth - 1)
        forms = [f"max({a}, {b})"] if not is_float(type_name) else []
        forms.append(f"({self.condition(0)} ? {a} : {b})")
        if length(type_name) > 1:
            forms.append(
                f"{a}.s{''.join(str(self.random.randrange(length(type_name))) for _ in range(length(type_name)))}"
            )
            forms.append(f"{a} < {b} ? {a} : {b}")
            if not is_float(type_name) and length(type_name) != 3:
                forms += [
                    f"shuffle({a}, {b})",
                    f"{a} / ({type_name})7",
                    f"as_{type_name}({self.as_bytes(a, type_name)})",
                ]
        if is_float(type_name):
            forms += [f"{a} + {b}", f"{a} * {b} - {a}", f"{a} / (fabs({b}) + 1)", f"sqrt(fabs({a}))", f"floor({a})"]
        elif length(type_name) > 1:
            forms += [f"{a} + {b}", f"{a} ^ {b}", f"rotate({a}, {b})"]
        else:
            wide = "ulong" if "long" in type_name else "uint"
            forms += [f"({wide}){a} {operator} ({wide}){b}" for operator in "+-*^&"]
            forms += [f"{a} >> ({b} & 7)", f"{a} / (({b} & 63) + 1)", f"{a} % (({b} & 63) + 1)", f"mul_hi({a}, {b})"]
        return f"(({type_name})({self.choice(forms)}))"

    def condition(self, depth=1):
        if depth and self.chance(0.25):
            return f"({self.condition(0)} {self.choice(['&&', '||'])} {self.condition(0)})"
        relation = self.choice(["<", "<", ">=", "==", "!="])
        return self.choice(
            [
                f"({self.index(1)} {relation} {self.shared()} * 6)",
                f"((uint){self.index(1)} {relation} (uint){self.shared()} * 6)",
                f"({self.shared()} {relation} {self.shared()})",
                f"((v1 >> {self.random.randrange(8)} & 3) {relation} 1)",
            ]
        )

    def store(self):
        """Each store has a row to itself, in which each work-item has places of its own."""
        if self.rows == OUTPUT_ROWS - 1:
            return self.assignment()
        self.rows += 1
        type_name = self.choice(INTEGERS + FLOATS + VECTORS)
        room = 16 // size_of(type_name)
        places = ["at", "at", "(uint)at", "total - 1 - at", f"at * {room} + (uint){self.index(1)} % {room}"]
        places += [f"at * {min(room, 3)}"]
        place = self.choice(places)
        stores = [self.output(self.rows - 1, type_name, place, self.value(type_name, 1)) for _ in range(3)]
        tests = [f"if {self.condition()} {store} else " for store in stores[: self.choice([0, 0, 1, 2])]]
        return "".join(tests) + self.choice(
            [stores[2], stores[2], f"{{ {stores[2]} if {self.condition()} {stores[1]} }}"]
        )

    def output(self, row, type_name, place, value):
        # The sign and payload of a NaN are not defined.
        value = f"fmax({value}, ({type_name})-INFINITY)" if is_float(type_name) else value
        if length(type_name) == 3:  # its padding is not defined either
            return f"vstore3({value}, {place}, (global {element(type_name)} *)(out + {row} * 4 * total));"
        return f"((global {type_name} *)(out + {row} * 4 * total))[{place}] = {value};"

    def fingerprint(self, name, type_name):
        """A uint that depends on every bit of a variable."""
        words = []
        for i in range(length(type_name)):
            word = f"{name}.s{i}" if length(type_name) > 1 else name
            if is_float(type_name):
                word = f"fmax({word}, ({element(type_name)})-INFINITY)"
                word = f"as_{'uint' if element(type_name) == 'float' else 'ulong'}({word})"
            words.append(
                f"(uint)({word} ^ (ulong){word} >> 32)" if size_of(element(type_name)) == 8 else f"(uint){word}"
            )
        total = " + ".join(f"{word} * {2 * i + 1}" for i, word in enumerate(words))
        return f"({total}) * {self.random.randrange(3, 99, 2)}"

    def assignment(self):
        if self.arrays and self.chance(0.35):
            name = self.choice(list(self.arrays))
            return f"{self.private(name)} = {self.value(self.arrays[name][0], 1)};"
        name = self.choice(list(self.variables))
        if length(self.variables[name]) > 1 and self.chance(0.3):
            return f"{name}.y = {self.value(element(self.variables[name]), 1)};"
        return f"{name} = {self.value(self.variables[name])};"

    def loop(self, depth, together):
        counter = self.fresh("i")
        agreed = (together and self.chance(0.7)) or self.chance(0.3)
        limit = f"({self.shared()} & 3) + 1" if agreed else f"(int)({self.choice(['v1', self.index(1)])} & 3)"
        limit = str(self.random.randint(2, 4)) if agreed and self.chance(0.3) else limit
        start, step = (self.choice(["x", "at"]), "n * 20") if not agreed and self.chance(0.3) else ("0", "1")
        end = self.fresh("end")
        self.counters.append((counter, agreed))
        body = self.block(depth - 1, together and agreed, in_loop=True)
        self.counters.pop()
        limit = limit if step == "1" else 150
        header = f"for (int {counter} = {start}, {end} = {limit}; {counter} < {end}; {counter} += {step})"
        return f"{header} {body}"

    def exchange(self):
        name = self.choice(list(self.variables))
        word = self.converted(name, self.variables[name], "uint")
        if self.chance(0.3):
            function = self.choice(["reduce_add", "scan_inclusive_add", "scan_exclusive_max", "reduce_min"])
            return f"v1 += work_group_{function}({word});"
        other = self.choice(
            [
                f"(uint){self.index(1)} % size",
                "size - 1 - me",
                "0",
                f"min(me + {self.shared()}, size - 1)",
                f"min(me ^ {self.shared()}, size - 1)",
            ]
        )
        memory = self.choice(["tile", "given"])
        read = f"if {self.condition()} v1 ^= {memory}[{other}];"
        if self.chance(0.25):
            read = self.tree_step(memory) if self.chance(0.5) else self.pair_step(memory)
            read += f" barrier(CLK_LOCAL_MEM_FENCE); v1 ^= {memory}[me];"
        elif self.chance(0.25):
            gap = self.fresh("gap")
            read = f"int {gap} = {self.shared()}; if ((me ^ {gap}) < size && {self.condition()})"
            read += f" v1 += ++{memory}[me ^ {gap}];"
            read += f" barrier(CLK_LOCAL_MEM_FENCE); v1 ^= {memory}[me];"
        return f"{memory}[me] = {word}; barrier(CLK_LOCAL_MEM_FENCE); {read} barrier(CLK_LOCAL_MEM_FENCE);"

    def tree_step(self, memory):
        """Only some of a row's work-items have work, which may be the first or the last."""
        bound = self.choice([self.shared(), f"{self.shared()} * 5", "size / 2", "0"])
        me = self.choice(["me", "get_local_id(0)", "(uint)me", "me - 3", "2 * me", "x"])
        test = self.choice([f"{me} {self.choice(['<', '<', '<=', '>', '==', '!='])} {bound}", f"{bound} > {me}"])
        return f"if ({test} {self.choice(['', '&& ' + self.condition(0), '|| ' + self.condition(0)])}) {memory}[me]++;"

    def pair_step(self, memory):
        """Each work-item changes two places, which are regular for a large gap only."""
        low, gap = self.fresh("low"), self.fresh("gap")
        return (
            f"int {gap} = 1 << ({self.shared()} & 7), {low} = 2 * me - (me & ({gap} - 1));"
            f" if ({low} + {gap} < size {self.choice(['', '&& ' + self.condition(0)])}) {{"
            f" uint a = {memory}[{low}], b = {memory}[{low} + {gap}];"
            f" {memory}[{low}] = a + b; {memory}[{low} + {gap}] = a - v1; v1 += b; }}"
        )

    def ids(self):
        column, row = (f"(get_global_id({d}) - get_global_offset({d}))" for d in (0, 1))
        if self.builds_ids:
            kind = self.choice(["int", "uint", "size_t"])
            column, row = (
                f"(({kind})get_group_id({d}) * ({kind})get_enqueued_local_size({d}) + ({kind})get_local_id({d}))"
                for d in (0, 1)
            )
        if self.is_turned:
            column, row = row, column
        width, height = (f"get_global_size({d})" for d in ((1, 0) if self.is_turned else (0, 1)))
        return [
            f"const int x = {column}, y = ({row} + get_global_offset(1)) & 63;",
            f"const int at = x + {width} * ({row} + {height} * get_global_id(2));",
        ]

    def statement(self, depth, together, in_loop):
        """`together` says that all work-items of a group get here, so that there may be barriers."""
        self.budget -= 1
        kinds = ["assign"] * 3 + ["store", "atomic"] + ["exchange"] * 4 * together
        kinds += ["if", "if", "loop", "loop", "switch"] * (depth > 0 and self.budget > 0)
        kinds += ["leave"] * 2 * (not together and (in_loop or not self.has_barriers))
        match self.choice(kinds):
            case "if":
                agreed = together and self.chance(0.5)
                condition = f"({self.shared()} > 2)" if agreed else self.condition()
                sides = [self.block(depth - 1, agreed, in_loop and not together) for _ in range(self.choice([1, 2]))]
                return f"if {condition} " + " else ".join(sides)
            case "loop":
                return self.loop(depth, together)
            case "switch":
                arms = [f"case {i}: {self.block(0, False, False)} {self.choice(['', 'break;'])}" for i in (0, 1, 3)]
                return f"switch ({self.choice(['v1', self.index(1), self.shared()])} & 3) {{ {' '.join(arms)} }}"
            case "leave":
                ways = ["break", "continue"] * 2 * in_loop + ["return", "goto end"] * (not self.has_barriers)
                return f"if {self.condition()} {self.choice(ways)};"
            case "exchange":
                return self.exchange()
            case "atomic":
                place = self.choice([self.shared(), self.index(1)])
                return f"atomic_add(out + {OUTPUT_ROWS - 1} * 4 * total + ({place} & 3), {self.value('uint', 0)});"
            case "store":
                return self.store()
        return self.assignment()

    def block(self, depth, together, in_loop):
        return (
            "{\n" + "\n".join(self.statement(depth, together, in_loop) for _ in range(self.choice([1, 2, 3]))) + "\n}"
        )

    def kernel(self):
        lines = [
            "kernel void k(global uint *out, global const uint *in, global const float *reals_float,",
            f"    global const double *reals_double, int n, int m{', local uint *given' * self.has_barriers}) {{",
            *self.ids(),
            "const int total = get_global_size(0) * get_global_size(1) * get_global_size(2);",
        ]
        if self.uses_groups:
            lines += [
                "const int me = get_local_linear_id();",
                "const int size = get_local_size(0) * get_local_size(1) * get_local_size(2);",
            ]
            lines += ["local uint tile[1024];"]
        for i, (name, type_name) in enumerate(self.variables.items()):
            lines.append(f"{type_name} {name} = {self.converted(f'(at + {i}) * 2654435761u >> 9', 'uint', type_name)};")
        for name, (type_name, count) in self.arrays.items():
            lines.append(f"{type_name} {name}[{count}] = {{({type_name}){self.choice([0, 5])}}};")
        while self.budget > 0:
            lines.append(self.statement(3, self.has_barriers, False))
        lines.append("end:")
        lines.append(f"out[at] = {' + '.join(self.fingerprint(*variable) for variable in self.variables.items())};")
        return "\n".join(lines) + "\n}\n"

    def case(self):
        local = [
            self.choice([1, 2, 3, 7, 8, 12, 16, 31, 32, 64, 100]),
            self.choice([1, 1, 2, 3]),
            self.choice([1, 1, 2]),
        ]
        local[1] *= self.choice([1, 4, 13]) if local[0] < 12 else 1
        size = [local[0] * self.choice([1, 2, 3]), local[1] * self.choice([1, 2]), local[2]]
        size[1] *= 1 if self.uses_groups else self.choice([1, 5, 16])
        size[0] += self.choice([0, 0, 0, 5])
        offset = [self.choice([0, 0, 0, 3, 2**31 - 9, 2**32 - 5]), self.choice([0, 11]), 0]
        return Case(self.kernel(), tuple(size), tuple(local), tuple(offset))


def generate(seed):
    return Writer(seed).case()
