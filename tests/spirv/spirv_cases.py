"""Single instructions with their operands and results for 16 work-items, in two sub-groups of 8."""

import re
from dataclasses import dataclass

import numpy as np

ITEMS, LANES, SLOT_BYTES = 16, 8, 64


@dataclass
class Case:
    """In `text`, $0, $1... are the operands, $T is the result's type, $r the result, and $x any other id."""

    text: str
    expected: np.ndarray
    operands: tuple


def case(text, expected, *operands):
    return Case(text if " = " in text else f"$r = {text}", np.asarray(expected), operands)


def type_name(values):
    kind = "bool" if values.dtype == bool else f"{'f' if values.dtype.kind == 'f' else 'u'}{8 * values.itemsize}"
    return kind if values.ndim == 1 else f"v{values.shape[1]}{kind}"


def stored(values):
    return values.astype(np.uint8) if values.dtype == bool else values


def slot_address(name, base, slot, values):
    return (
        f"%{name}_bytes = OpInBoundsPtrAccessChain %global_u8 %{base} %u64_{slot * ITEMS * SLOT_BYTES}\n"
        f"%{name}_at = OpBitcast %global_{type_name(stored(values))} %{name}_bytes\n"
    )


def case_text(index, entry, first_slot):
    text = ""
    for position, values in enumerate(entry.operands):
        name, kind = f"c{index}_{position}", type_name(stored(values))
        text += slot_address(name, "inputs", first_slot + position, values)
        if values.dtype == bool:
            text += f"%{name}_byte = OpLoad %{kind} %{name}_at\n"
            text += f"%{name} = OpINotEqual %{type_name(values)} %{name}_byte %null_{kind}\n"
        else:
            text += f"%{name} = OpLoad %{kind} %{name}_at\n"
    text += re.sub(r"\$(\w+)", rf"%c{index}_\1", entry.text.replace("$T", f"%{type_name(entry.expected)}")) + "\n"
    text += slot_address(f"c{index}_r", "outputs", index, entry.expected)
    if entry.expected.dtype != bool:
        return text + f"OpStore %c{index}_r_at %c{index}_r\n"
    text += f"%c{index}_r_byte = OpSelect %u8 %c{index}_r %u8_1 %u8_0\n"
    return text + f"OpStore %c{index}_r_at %c{index}_r_byte\n"


def kernel_text(cases):
    first_slots = np.cumsum([0] + [len(entry.operands) for entry in cases])
    body = "".join(case_text(index, entry, first_slots[index]) for index, entry in enumerate(cases))
    decorations = re.findall(r"OpDecorate .*\n", body)
    body = re.sub(r"OpDecorate .*\n", "", body)
    return f"""
        OpEntryPoint Kernel %main "main" %gid
        OpExecutionMode %main SubgroupSize {LANES}
        OpDecorate %gid BuiltIn GlobalInvocationId
        {"".join(decorations)}
        ; types
        %null_u8 = OpConstantNull %u8
        %null_v4u8 = OpConstantNull %v4u8
        %pair = OpTypeStruct %u32 %u32
        %gid = OpVariable %input_v3u64 Input
        %signature = OpTypeFunction %void %global_u8 %global_u8
        %main = OpFunction %void None %signature
        %all_inputs = OpFunctionParameter %global_u8
        %all_outputs = OpFunctionParameter %global_u8
        %entry = OpLabel
        %ids = OpLoad %v3u64 %gid
        %id = OpCompositeExtract %u64 %ids 0
        %offset = OpIMul %u64 %id %u64_{SLOT_BYTES}
        %inputs = OpInBoundsPtrAccessChain %global_u8 %all_inputs %offset
        %outputs = OpInBoundsPtrAccessChain %global_u8 %all_outputs %offset
        {body}
        OpReturn
        OpFunctionEnd"""


def as_bytes(values):
    return np.ascontiguousarray(stored(values)).reshape(ITEMS, -1).view(np.uint8)


def input_slots(cases):
    operands = [as_bytes(values) for entry in cases for values in entry.operands]
    return np.stack([np.pad(values, ((0, 0), (0, SLOT_BYTES - values.shape[1]))) for values in operands])


random = np.random.default_rng(5)
index = np.arange(ITEMS, dtype=np.uint32)
lane = index % LANES
a, b = random.integers(-(2**31), 2**31, (2, ITEMS), dtype=np.int32)
a[0] = b[0]
ua, ub = a.view(np.uint32), b.view(np.uint32)
small = np.int32([3, -3, 7, -7] * 4)
count = np.uint8(index * 2)
x, y = np.float32(random.integers(1, 400, (2, ITEMS)) / 8 * random.choice([-1, 1], (2, ITEMS)))
odd = np.float32([np.nan, np.inf, -np.inf, 0, -0.0, 1e-40, 1, -2] * 2)
x4, y4 = np.float32(random.integers(-9, 9, (2, ITEMS, 4)))
bytes4, other4 = random.integers(-128, 128, (2, ITEMS, 4), dtype=np.int8)
p, q = index % 2 == 1, index % 4 > 1
p4 = random.random((ITEMS, 4)) < np.linspace(0, 1, ITEMS)[:, None]


def integer_cases():
    for name, function in {"IAdd": np.add, "ISub": np.subtract, "IMul": np.multiply}.items():
        yield case(f"Op{name} $T $0 $1", function(a, b), a, b)
    for name in ("And", "Or", "Xor"):
        yield case(f"OpBitwise{name} $T $0 $1", getattr(np, f"bitwise_{name.lower()}")(a, b), a, b)
    yield case("OpSNegate $T $0", -a, a)
    yield case("OpNot $T $0", ~a, a)
    yield case("OpUDiv $T $0 $1", ua // (index + 1), ua, index + 1)
    yield case("OpUMod $T $0 $1", ua % (index + 1), ua, index + 1)
    yield case("OpSDiv $T $0 $1", (a - np.fmod(a, small)) // small, a, small)
    yield case("OpSRem $T $0 $1", np.fmod(a, small), a, small)
    yield case("OpSMod $T $0 $1", a % small, a, small)
    yield case("OpShiftLeftLogical $T $0 $1", ua << count, ua, count)
    yield case("OpShiftRightLogical $T $0 $1", ua >> count, ua, np.uint64(count))
    yield case("OpShiftRightArithmetic $T $0 $1", a >> count, a, count)
    yield case("OpBitCount $T $0", np.uint8([int(value).bit_count() for value in ua]), ua)
    yield case("OpBitReverse $T $0", np.uint32([int(f"{value:032b}"[::-1], 2) for value in ua]), ua)
    yield case("OpBitFieldUExtract $T $0 %u32_4 %u8_8", ua >> 4 & 255, ua)
    yield case("OpBitFieldSExtract $T $0 %u32_4 %u8_8", a << 20 >> 24, a)
    yield case("OpBitFieldInsert $T $0 $1 %u32_4 %u32_8", a & ~0xFF0 | b << 4 & 0xFF0, a, b)
    high = "$p = Op{} %pair $0 $1\n$r = OpCompositeExtract $T $p 1"
    yield case(high.format("IAddCarry"), np.uint32(ua + ub < ua), ua, ub)
    yield case(high.format("ISubBorrow"), np.uint32(ua < ub), ua, ub)
    yield case(high.format("UMulExtended"), np.uint32(np.uint64(ua) * ub >> 32), ua, ub)
    yield case(high.format("SMulExtended"), np.int32(np.int64(a) * b >> 32), a, b)
    dot = (np.int32(bytes4) * other4).sum(axis=1, dtype=np.int32)
    mixed = (np.int32(bytes4) * other4.view(np.uint8)).sum(axis=1, dtype=np.int32)
    packed = bytes4.view(np.uint32).ravel(), other4.view(np.uint32).ravel()
    top = np.full(ITEMS, 2**31 - 9, np.int32)
    yield case("OpSDot $T $0 $1", dot, bytes4, other4)
    yield case("OpSUDot $T $0 $1 PackedVectorFormat4x8Bit", mixed, *packed)
    yield case("OpSDotAccSat $T $0 $1 $2", np.minimum(dot, 8) + top, bytes4, other4, top)
    yield case("OpExpectKHR $T $0 %u32_1", a, a)


def float_cases():
    for name, function in {"Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Div": np.divide}.items():
        yield case(f"OpF{name} $T $0 $1", function(np.float64(x), y), np.float64(x), np.float64(y))
    yield case("OpFAdd $T $0 $1", np.float16(x) + np.float16(y), np.float16(x), np.float16(y))
    yield case("OpFNegate $T $0", -x, x)
    yield case("OpFRem $T $0 $1", np.fmod(x, y), x, y)
    yield case("OpFMod $T $0 $1", x % y, x, y)
    yield case("OpVectorTimesScalar $T $0 $1", x4 * x[:, None], x4, x)
    yield case("OpDot $T $0 $1", (x4 * y4).sum(axis=1), x4, y4)
    yield case("OpArithmeticFenceEXT $T $0", x, x)


def relational_cases():
    orders = {"LessThan": np.less, "GreaterThan": np.greater}
    orders |= {"LessThanEqual": np.less_equal, "GreaterThanEqual": np.greater_equal}
    for name, function in orders.items():
        yield case(f"OpS{name} $T $0 $1", function(a, b), a, b)
        yield case(f"OpU{name} $T $0 $1", function(ua, ub), ua, ub)
    one = np.ones_like(odd)
    for name, function in (orders | {"Equal": np.equal, "NotEqual": np.not_equal}).items():
        yield case(f"OpFOrd{name} $T $0 $1", function(odd, one) & ~np.isnan(odd), odd, one)
        yield case(f"OpFUnord{name} $T $0 $1", function(odd, one) | np.isnan(odd), odd, one)
    for values in (odd, np.float16(odd), np.float64(odd)):
        for name, function in {"IsNan": np.isnan, "IsInf": np.isinf, "IsFinite": np.isfinite}.items():
            yield case(f"Op{name} $T $0", function(values), values)
        yield case("OpIsNormal $T $0", np.isfinite(values) & (abs(values) >= np.finfo(values.dtype).tiny), values)
        yield case("OpSignBitSet $T $0", np.signbit(values), values)
    for name, expected in {"And": p & q, "Or": p | q, "Equal": p == q, "NotEqual": p != q}.items():
        yield case(f"OpLogical{name} $T $0 $1", expected, p, q)
    yield case("OpLogicalNot $T $0", ~p, p)
    yield case("OpAny $T $0", p4.any(axis=1), p4)
    yield case("OpAll $T $0", p4.all(axis=1), p4)
    yield case("OpSelect $T $0 $1 $2", np.where(p4, x4, y4), p4, x4, y4)
    yield case("OpSelect $T $0 $1 $2", np.where(p[:, None], x4, y4), p, x4, y4)


def conversion_cases():
    yield case("OpSConvert $T $0", np.int64(a), a)
    yield case("OpUConvert $T $0", np.uint64(ua), ua)
    yield case("OpUConvert $T $0", ua.astype(np.uint8), ua)
    yield case("OpFConvert $T $0", np.float16(x), x)
    yield case("OpConvertFToS $T $0", np.int32(x), x)
    yield case("OpConvertFToU $T $0", np.uint16(abs(x)), abs(x))
    yield case("OpConvertSToF $T $0", np.float32(a), a)
    yield case("OpConvertUToF $T $0", np.float64(ua), ua)
    yield case("OpSatConvertSToU $T $0", np.uint8(np.clip(small * 50, 0, 255)), small * 50)
    yield case("OpSatConvertUToS $T $0", np.int32(np.minimum(ua, 2**31 - 1)), ua)
    for mode, function in {"RTE": np.rint, "RTP": np.ceil, "RTN": np.floor}.items():
        yield case(f"$r = OpConvertFToS $T $0\nOpDecorate $r FPRoundingMode {mode}", np.int32(function(x)), x)
    saturate = "$r = OpConvertFToS $T $0\nOpDecorate $r SaturatedConversion"
    yield case(saturate, np.int8(np.clip(x * 8, -128, 127)), x * 8)
    yield case("OpBitcast $T $0", x4.view(np.uint64), x4)
    halfway = np.uint32(0x3F800000 + 0x4000 * index)
    yield case("OpConvertFToBF16INTEL $T $0", np.uint16(np.rint(halfway / 65536)), halfway.view(np.float32))
    yield case("OpConvertBF16ToFINTEL $T $0", (halfway >> 16 << 16).view(np.float32), np.uint16(halfway >> 16))


def composite_cases():
    yield case("OpVectorShuffle $T $0 $1 5 0 3", np.hstack([x4, y4])[:, [5, 0, 3]], x4, y4[:, :2])
    yield case("OpCompositeConstruct $T $0 $1 $2", np.column_stack([x, x4[:, :2], y]), x, x4[:, :2], y)
    yield case("OpCompositeInsert $T $1 $0 3", np.column_stack([x4[:, :3], x]), x4, x)
    yield case("OpVectorExtractDynamic $T $0 $1", x4[index, index % 4], x4, index % 4)
    inserted = np.where(np.arange(4) == index[:, None] % 4, x[:, None], x4)
    yield case("OpVectorInsertDynamic $T $0 $1 $2", inserted, x4, x, index % 4)


def extended_cases():
    def call(name, expected, *operands):
        return case(f"OpExtInst $T %std {name} " + " ".join(f"${i}" for i in range(len(operands))), expected, *operands)

    yield call("s_max", np.maximum(a, b), a, b)
    yield call("u_max", np.maximum(ua, ub), ua, ub)
    yield call("s_abs", abs(a), a)
    yield call("u_abs", ua, ua)
    yield call("s_upsample", np.int64(a) << 32 | ub, a, ub)
    yield call("fclamp", np.clip(x, -abs(y), abs(y)), x, -abs(y), abs(y))
    yield call("fmax_common", np.maximum(x4, y4), x4, y4)
    yield call("floor", np.floor(x), x)
    yield call("ldexp", np.ldexp(x, small), x, small)
    yield call("ilogb", np.int32(np.frexp(x)[1] - 1), x)
    yield call("cross", np.cross(x4[:, :3], y4[:, :3]), x4[:, :3], y4[:, :3])
    yield call("select", np.where(small, x, y), y, x, small)
    yield call("shuffle", x4[:, [2, 1]], x4, np.tile(np.uint32([2, 1]), (ITEMS, 1)))
    yield case("$n = OpExtInst %f32 %std nan $0\n$r = OpIsNan $T $n", np.ones(ITEMS, bool), ua)
    exponent = "$e = OpVariable %private_u32 Function\n$m = OpExtInst %f32 %std frexp $0 $e\n$r = OpLoad $T $e"
    yield case(exponent, np.frexp(x)[1], x)
    yield case("$p = OpBitcast %global_f32 $0_at\n$r = OpExtInst $T %std vloadn %u64_1 $p 2", x4[:, 2:], x4)
    halves = np.float16(x4)
    yield case("$p = OpBitcast %global_f16 $0_at\n$r = OpExtInst $T %std vload_halfn %u64_0 $p 4", x4, halves)
    yield case(
        "$h = OpVariable %private_f16 Function\n$s = OpExtInst %void %std vstore_half_r $0 %u64_0 $h RTZ\n"
        "$r = OpLoad $T $h",
        np.float16(x),
        np.nextafter(x, 2 * x),
    )


def group_cases():
    def within(size, function, values):
        return function(values.reshape(-1, size), axis=1).ravel().astype(values.dtype)

    def reduced(size, function, values):
        return np.repeat(within(size, function.reduce, values), size)

    work_group, sub_group = "%u32_2", "%u32_3"
    for scope, size in ((work_group, ITEMS), (sub_group, LANES)):
        yield case(f"OpGroupIAdd $T {scope} InclusiveScan $0", within(size, np.cumsum, small), small)
        yield case(f"OpGroupFAdd $T {scope} ExclusiveScan $0", within(size, np.cumsum, x) - x, x)
        yield case(f"OpGroupSMin $T {scope} Reduce $0", reduced(size, np.minimum, bytes4[:, 0]), bytes4[:, 0])
        yield case(f"OpGroupUMax $T {scope} Reduce $0", reduced(size, np.maximum, ua), ua)
        yield case(f"OpGroupBitwiseXorKHR $T {scope} Reduce $0", reduced(size, np.bitwise_xor, a), a)
        yield case(f"OpGroupLogicalOrKHR $T {scope} InclusiveScan $0", within(size, np.logical_or.accumulate, q), q)
        yield case(f"OpGroupAny $T {scope} $0", reduced(size, np.logical_or, index == 3), index == 3)
        yield case(f"OpGroupBroadcast $T {scope} $0 %u32_5", x4[index // size * size + 5], x4)
    yield case(f"OpGroupNonUniformIMul $T {sub_group} ClusteredReduce $0 %u32_4", reduced(4, np.multiply, a), a)
    yield case(f"OpGroupNonUniformElect $T {sub_group}", lane == 0)
    yield case(f"OpGroupNonUniformAllEqual $T {sub_group} $0", index < LANES, np.maximum(index, LANES))
    yield case(f"OpGroupNonUniformBroadcastFirst $T {sub_group} $0", a[index - lane], a)
    yield case(f"OpGroupNonUniformShuffleXor $T {sub_group} $0 %u32_3", x[index ^ 3], x)
    yield case(f"OpGroupNonUniformRotateKHR $T {sub_group} $0 %u32_3", a[index - lane + (lane + 3) % LANES], a)
    ballot = f"$b = OpGroupNonUniformBallot %v4u32 {sub_group} $0\n$r = OpGroupNonUniformBallot"
    yield case(ballot + f"BitCount $T {sub_group} InclusiveScan $b", within(LANES, np.cumsum, np.uint32(q)), q)
    yield case(ballot + f"FindLSB $T {sub_group} $b", np.full(ITEMS, 2, np.uint32), q)
    yield case("OpSubgroupShuffleINTEL $T $0 $1", x4[index ^ 7], x4, lane ^ 7)
    down = np.where(lane < 5, np.roll(a, -3), np.roll(b, LANES - 3))
    yield case("OpSubgroupShuffleDownINTEL $T $0 $1 %u32_3", down, a, b)


def atomic_cases():
    """Each changes its own first operand in memory, and gives what is there afterwards."""

    def change(text, expected, *operands):
        return case(f"$o = {text}\n$r = OpAtomicLoad $T $0_at %u32_1 %u32_2", expected, *operands)

    changes = {"IAdd": a + b, "ISub": a - b, "SMin": np.minimum(a, b), "UMax": np.maximum(ua, ub), "Xor": a ^ b}
    for name, expected in (changes | {"Exchange": b}).items():
        yield change(f"OpAtomic{name} $T $0_at %u32_1 %u32_16 $1", expected, a, b)
    for name, expected in {"FAdd": x + y, "FMin": np.minimum(x, y), "FMax": np.maximum(x, y)}.items():
        for kind in (np.float16, np.float32, np.float64):
            yield change(f"OpAtomic{name}EXT $T $0_at %u32_2 %u32_0 $1", kind(expected), kind(x), kind(y))
    yield change("OpAtomicIDecrement $T $0_at $1 $1", np.int64(a) - 1, np.int64(a), np.ones_like(a))
    compared = np.where(p, a, ~a)
    yield change("OpAtomicCompareExchange $T $0_at %u32_1 %u32_8 %u32_0 $1 $2", np.where(p, b, a), a, b, compared)
    yield case("OpAtomicFlagTestAndSet $T $0_at %u32_1 %u32_0", p, np.uint32(p))


TOPICS = {
    function.__name__.removesuffix("_cases"): list(function())
    for function in (
        integer_cases,
        float_cases,
        relational_cases,
        conversion_cases,
        composite_cases,
        extended_cases,
        group_cases,
        atomic_cases,
    )
}
