"""Private arrays, structs, calls and images."""

from ..case import Image
from ..oracle.types import NUMBERS
from .indices import element, index, uniform
from .statements import absorb, assign, body, favourite_type, kind, new_output, sink, update
from .values import any_type, condition, place, value


def alignment(k, chance):
    return f" __attribute__((aligned({k.pick(16, 32, 64, 128, 256, 1024)})))" if k.chance(chance) else ""


def check_alignment(k, name, attribute):
    """The address passes through memory, so that the compiler cannot assume the answer."""
    if attribute and not k.has("spirv"):
        address = k.fresh("address")
        k.emit(f"volatile ulong {address} = (ulong){name};")
        absorb(k, "int", f"(int)({address} % {attribute.split('(')[-1].rstrip(')')})")


@kind(25, "arrays")
def private_array(k):
    name, type_name, count = k.fresh("p"), k.pick(favourite_type(k), any_type(k)), k.pick(2, 3, 4, 5, 8, 9, 20)
    aligned, shape = alignment(k, 0.15), f"[#{count}]"
    if count <= 4:
        k.emit(f"{type_name} {name}[{count}]{aligned} = {{{', '.join(value(k, type_name, 0) for _ in range(count))}}};")
    elif count == 8 and k.chance(0.5):
        shape = "[#2][#4]"
        k.emit(f"{type_name} {name}[2][4]{aligned};")
        k.emit(f"for (int e = 0; e < 8; e++) {name}[e / 4][e % 4] = {value(k, type_name, 0)} + ({type_name})(e);")
    else:
        k.emit(f"{type_name} {name}[{count}]{aligned};")
        k.emit(f"for (int e = 0; e < {count}; e++) {name}[e] = {value(k, type_name, 0)} + ({type_name})(e);")
    check_alignment(k, name, aligned)
    k.scope.variables[name + shape] = type_name
    update(k, place(k, name + shape), type_name)
    if k.chance(0.6):
        body(k)
    at = index(k)
    if shape.count("#") == 1 and k.chance(0.4):
        with k.block(f"if ({at} < {count})"):
            update(k, f"{name}[{at}]", type_name)
    sink(k, type_name, place(k, name + shape))


@kind(25, "arrays")
def insertion(k):
    """A loop over a private array that may end early. Some steps do what must not happen once it has ended."""
    name, j, new, steps = map(k.fresh, ["sorted", "j", "new", "steps"])
    type_name, count = k.pick("int", "int", "uint", "uchar", "short", "long"), k.pick(2, 3, 4, 5, 9, 16, 17, 18)
    array, output = k.input(type_name), new_output(k, type_name, count)
    k.emit(f"{type_name} {name}[{count}] = {{{value(k, type_name, 0)}}};", f"int {steps} = 0;")
    with k.block(f"for (int e = 1; e < {k.pick(count, count, f'{uniform(k)} % {count} + 1')}; e++)"):
        k.emit(f"{type_name} {new} = {array}[{index(k, 0)} + e];", f"int {j} = {k.pick('e', 'e', count - 1, 0)};")
        head, moved = k.pick(
            *[(f"for (; {j} > 0 && {name}[{j} - 1] > {new}; {j}--)", f"{name}[{j}] = {name}[{j} - 1];")] * 3,
            (f"for (; {j} < {count - 1} && {name}[{j} + 1] < {new}; {j}++)", f"{name}[{j}] = {name}[{j} + 1];"),
            (f"for (; {j} < {count - 1} && {name}[{j}] != 0; {j}++)", f"{new} ^= {name}[{j}];"),
        )
        with k.block(head):
            risky = [f"{steps} += 100 / ((uchar){new} | 1);", f"{steps} += {array}[{j}];", f"{output.slot(k, j)} += 1;"]
            risky += [f"{name}[{steps} & 1] += 1;", f"if ({condition(k, 0)}) break;"]
            k.emit(moved, k.pick("", "", f"{steps}++;", f"{steps} = {steps} * 3 + {j};", k.pick(*risky)))
        k.emit(k.pick(*[f"{name}[{j}] = {new};"] * 3, f"{name}[{j}] += {new};", f"if ({j}) {name}[{j} - 1] = {new};"))
    for e in k.random.sample(range(count), min(count, 3)):
        absorb(k, type_name, f"{name}[{e}]")
    absorb(k, "int", steps)


@kind(4, "arrays")
def constant_table(k):
    name, type_name, count = k.fresh("table"), k.pick("int", "uchar", "short", "ulong"), k.pick(3, 4, 8, 16, 19)
    k.preamble.append(f"constant {type_name} {name}[{count}] = {{{str(k.random.sample(range(127), count))[1:-1]}}};")
    at = index(k)
    absorb(k, type_name, k.pick(f"{name}[{at} % {count}]", f"({at} < {count} ? {name}[{at}] : 0)"))


def define_struct(k, may_nest=True):
    """Its name, and the paths to its numbers with their types."""
    name, members, paths = k.fresh("record"), [], {}
    attribute = k.pick("", "", "packed", *[f"aligned({k.pick(16, 16, 32, 64, 128)})"] * 3)
    for _ in range(k.between(1, 4)):
        member, type_name = k.fresh("f"), k.pick(any_type(k), any_type(k), k.pick("char", "int4", "long", "uint8"))
        if may_nest and attribute != "packed" and k.chance(0.15):
            inner, inner_paths = define_struct(k, False)
            members.append(f"{inner} {member};")
            paths |= {f"{member}.{path}": found for path, found in inner_paths.items()}
        elif k.chance(0.2) and attribute != "packed":
            count = k.pick(2, 3, 5)
            members.append(f"{type_name} {member}[{count}];")
            paths[f"{member}[#{count}]"] = type_name
        else:
            members.append(f"{type_name} {member}{f' __attribute__((aligned({k.pick(8, 32)})))' * k.chance(0.1)};")
            paths[member] = type_name
    attribute = attribute and f"__attribute__(({attribute})) "
    k.preamble.append(f"typedef struct {attribute}{{ {' '.join(members)} }} {name};")
    return name, paths


@kind(30, "structs")
def struct(k):
    name, paths = define_struct(k)
    if k.chance(0.6):
        source = k.parameter(name, k.fresh("given"), k.contents(name), k.contents(name))
    else:
        source = element(k, k.buffer("in", name, qualifiers="global const"), index(k))
    path = k.pick(*paths)
    match k.pick("fields", "fields", "copy", "private", "private", "in place", "call"):
        case "fields":
            for path in k.random.sample(list(paths), min(len(paths), 3)):
                absorb(k, paths[path], place(k, f"{source}.{path}"))
        case "copy":
            sink(k, name, source)
        case "private":
            copy = source if source.startswith("given") and k.chance(0.5) else k.fresh("s")
            if copy != source:
                k.emit(f"{name} {copy} = {source};")
            k.scope.variables |= {f"{copy}.{path}": type_name for path, type_name in paths.items()}
            update(k, place(k, f"{copy}.{path}"), paths[path])
            body(k)
            sink(k, name, copy)
        case "in place":
            output = new_output(k, name)
            for path in k.random.sample(list(paths), min(len(paths), 3)):
                update(k, place(k, f"{output.slot(k)}.{path}"), paths[path], place(k, f"{source}.{path}"))
        case _:
            function, member = k.fresh("change"), path.replace("#2", "1").replace("#3", "2").replace("#5", "4")
            k.preamble.append(f"{inlining(k)}{name} {function}({name} s, {paths[path]} a) {{")
            k.preamble += [f"    s.{member} += a;", "    return s;", "}"]
            sink(k, name, f"{function}({source}, {value(k, paths[path])})")


def inlining(k):
    return k.pick("", "", "static ", "__attribute__((noinline)) ", "__attribute__((noinline, cold)) ")


@kind(25, "calls")
def call(k):
    function, type_name = k.fresh("helper"), favourite_type(k)
    array, shift = k.buffer("in", type_name, qualifiers="global const"), uniform(k)
    k.preamble += [
        f"{inlining(k)}{type_name} {function}(global const {type_name} *p, int i, int n, {type_name} a) {{",
        f"    if ({k.pick('i < 0', 'i < 0 || i % 3 == 0')}) return a;",
        "    for (int t = 0; t < n % 5; t++) {",
        f"        a {k.pick('+=', '-=')} p[{k.pick('i', '2 * i + t', 'i + t', 'i * n', 'i + get_global_id(0)')}];",
        f"        if (t == i % 7) {k.pick('break', 'return a', 'continue')};",
        "    }",
        "    return a + p[i];",
        "}",
    ]
    count = k.pick(uniform(k), index(k, 0))
    arguments = f"{array}, {index(k, 0).signed} - {shift.signed}, {count} % 9, {value(k, type_name, 0)}"
    absorb(k, type_name, f"{function}({arguments})")


FORMATS = {"FLOAT": "f", "UNORM_INT8": "f", "UNSIGNED_INT8": "ui", "UNSIGNED_INT32": "ui", "SIGNED_INT16": "i"}
COLOURS = {"f": "float4", "ui": "uint4", "i": "int4"}


def new_image(k, access, width, height):
    name, channel = k.fresh("image"), k.pick(*FORMATS)
    shape = Image(width, height, k.pick("R", "RGBA", "RGBA"), channel)
    buffer = k.new_buffer(name, "float" if channel == "FLOAT" else "uchar", image=shape)
    return k.parameter(f"{access} image2d_t", name, buffer), FORMATS[channel]


@kind(40, "images")
def read_image(k):
    x, y = index(k, 0), k.pick(*k.ids[1:], uniform(k))
    addressing = k.pick("NONE", "CLAMP", "CLAMP_TO_EDGE", "CLAMP_TO_EDGE")
    width, height = min(x.most + 1, 200), min(y.most + 1, 20)
    name, suffix = new_image(k, "read_only", width, height)
    if addressing == "NONE":
        guard, point = f"{x} < {width} && {y} < {height}", f"(int2)({x.signed}, {y.signed})"
    else:
        guard, point = k.pick("1", condition(k)), f"(int2)({x.signed} + {k.between(-3, 3)}, {y.signed} - 1)"
    is_linear = suffix == "f" and addressing != "NONE" and k.chance(0.3)
    if is_linear or k.chance(0.3):
        point = f"convert_float2({point}) + {k.pick('0.5f', '0.25f')}"
    sampler = k.fresh("sampler")
    flags = (
        f"CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_{addressing} | CLK_FILTER_{'LINEAR' if is_linear else 'NEAREST'}"
    )
    k.preamble.append(f"constant sampler_t {sampler} = {flags};")
    is_plain = addressing == "NONE" and "float" not in point and k.chance(0.5)
    with k.block(f"if ({guard})"):
        sink(k, COLOURS[suffix], f"read_image{suffix}({name}, {'' if is_plain else f'{sampler}, '}{point})")


@kind(20, "images")
def write_image(k):
    if len(k.size) == 3 or k.has("large"):
        return assign(k)
    width, y = max(1, k.size[0] - k.pick(0, 0, 3)), k.ids[1].signed if len(k.ids) == 2 else 0
    name, suffix = new_image(k, "write_only", width, k.size[1] if len(k.ids) == 2 else 1)
    colour = value(k, COLOURS[suffix])
    if not NUMBERS[COLOURS[suffix]].is_float:
        colour += " & 255"
    return k.emit(f"if (x < {width}) write_image{suffix}({name}, (int2)({k.ids[0].signed}, {y}), {colour});")
