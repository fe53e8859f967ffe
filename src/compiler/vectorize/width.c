/*
 * Choose the number of work-items per vector.
 *
 * First a rough count of micro-operations, weighted by loop depth, decides between one work-item at a time and one
 * register of them. Then, since a single chain of vector operations waits on its own latency, the width is doubled
 * while the values that the busiest loop keeps alive still fit in registers.
 */
#include "bridge/ir.h"
#include "compiler/support/walk.h"
#include "compiler/vectorize/vectorize.h"
#include "compiler/vectorize/widener.h"

enum {
    ASSUMED_TRIPS = 8,
    MAX_WEIGHTED_DEPTH = 5,
    /* Code that is much longer than this overlaps no more with its neighbours, and takes longer to compile. */
    MAX_UNROLLED_OPERATIONS = 800,
    MAX_QUICK_OPERATIONS = 80,
    FALLBACK_SIZE = 16,
};

struct estimate {
    struct pass *pass;
    const struct shapes *shapes;
    unsigned lanes;
    double scalar;    /* for one work-item */
    double vector;    /* for a register of them */
    double lane_wise; /* the part of `vector` that is spent on single lanes */
    unsigned size;    /* vector operations, unweighted */
    bool may_spin;
    bool has_barriers;
    bool has_borders;
};

static double registers_for(const struct estimate *e, LLVMTypeRef type, unsigned lanes)
{
    double registers = 0;
    for (unsigned i = 0; i < part_count(type); i++) {
        unsigned bits = element_bits(e->pass, part_type(type, i));
        registers += (double)(bits < 32 ? 32 : bits) * lanes / (8 * e->pass->unit.register_bytes);
    }
    return registers;
}

static double scalar_cost(const struct estimate *e, LLVMTypeRef type)
{
    double registers = registers_for(e, type, 1);
    return registers < 1 ? 1 : registers;
}

/* What an access costs beyond a contiguous one. */
static double shuffling_cost(const struct estimate *e, LLVMValueRef access)
{
    LLVMTypeRef type = accessed_type(access);
    struct shape address = shape_of(e->shapes, accessed_pointer(access));
    int64_t bytes = (int64_t)LLVMStoreSizeOfType(e->pass->layout, type);
    double transposing = bytes > 8 ? 1.5 * registers_for(e, type, e->lanes) + (double)(e->lanes * bytes) / 16 : 0;
    LLVMValueRef array = LLVMIsAAllocaInst(bridge_underlying_object(accessed_pointer(access)));
    if (array && (address.kind != SHAPE_VARYING ||
                  LLVMABISizeOfType(e->pass->layout, LLVMGetAllocatedType(array)) <= 16 * (uint64_t)bytes))
        return address.kind == SHAPE_VARYING ? e->lanes : 0;
    if (address.kind == SHAPE_VARYING)
        return transposing + e->lanes * (e->pass->unit.has_fast_gather && LLVMIsALoadInst(access) ? 2 : 3);
    if (transposing > 0 || !address.stride)
        return transposing;
    if (address.stride == bytes || address.stride == -bytes)
        return 0;
    return LLVMIsALoadInst(access) && address.stride > 0 && address.stride <= 4 * bytes ? 4 : 1.5 * e->lanes;
}

static bool is_free(LLVMValueRef instruction)
{
    return is_hint(instruction) || LLVMIsAPHINode(instruction) || LLVMIsAGetElementPtrInst(instruction) ||
           LLVMIsABitCastInst(instruction) || LLVMIsAFreezeInst(instruction) || LLVMIsAExtractValueInst(instruction) ||
           LLVMIsAAllocaInst(instruction) || calls_primitive(instruction, "barrier") ||
           calls_primitive(instruction, "lanes_barrier");
}

static bool only_moves_elements(LLVMValueRef instruction)
{
    return LLVMIsAExtractElementInst(instruction) || LLVMIsAInsertElementInst(instruction) ||
           LLVMIsAShuffleVectorInst(instruction);
}

/*
 * Lanes in step cannot take turns at a lock, nor wait for each other's flags. A loop that retries an update with the
 * value that it last saw is neither: one lane gets through each time.
 */
static bool may_spin(const struct flow *flow, const struct block *block)
{
    bool waits = false;
    FOR_INSTRUCTIONS (instruction, block->ir) {
        if (LLVMIsAAtomicCmpXchgInst(instruction)) {
            LLVMValueRef expected = LLVMIsAInstruction(LLVMGetOperand(instruction, 1));
            return !expected || !flow_loop_contains(block->loop, flow_block_of(flow, expected));
        }
        if (LLVMIsAAtomicRMWInst(instruction))
            waits |= LLVMGetFirstUse(instruction) && LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpXchg;
        else if (LLVMIsALoadInst(instruction))
            waits |= LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
    }
    return waits;
}

static void count_instruction(struct estimate *e, LLVMValueRef instruction, double weight, double waste)
{
    if (is_free(instruction))
        return;
    LLVMTypeRef type = LLVMIsAStoreInst(instruction) ? accessed_type(instruction) : LLVMTypeOf(instruction);
    double scalar = scalar_cost(e, type);
    double vector = registers_for(e, type, e->lanes);
    double lane_wise = 0;
    if (LLVMIsATerminatorInst(instruction)) {
        bool is_divergent = LLVMGetNumSuccessors(instruction) == 2 &&
                            shape_of(e->shapes, LLVMGetCondition(instruction)).kind == SHAPE_VARYING;
        scalar = is_divergent ? 4 : 0.5;
        vector = is_divergent ? 5 : 0.5;
    } else if (only_moves_elements(instruction)) {
        /* A splat, which is an insert and a shuffle, often comes free with its load. */
        scalar /= 4;
        vector = 0;
    } else if (shape_of(e->shapes, instruction).kind != SHAPE_VARYING) {
        /* Most index arithmetic ends up in addressing modes. */
        scalar = vector = is_kind(type, LLVMIntegerTypeKind) ? 0.3 : scalar;
    } else if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) {
        lane_wise = shuffling_cost(e, instruction);
    } else if (LLVMIsAAtomicRMWInst(instruction) && is_uniform(e->shapes, accessed_pointer(instruction))) {
        scalar = vector = 20;
    } else if (calls_primitive(instruction, "lanes_")) {
        vector = 6;
    } else if (!has_vector_form(instruction)) {
        scalar = 3;
        lane_wise = 4.0 * e->lanes;
    }
    e->scalar += weight * scalar;
    e->vector += weight * waste * (vector + lane_wise);
    e->lane_wise += weight * waste * lane_wise;
    bool has_fallback = accessed_pointer(instruction) && shape_of(e->shapes, accessed_pointer(instruction)).has_guard;
    e->size += (unsigned)(vector + lane_wise) + (has_fallback ? FALLBACK_SIZE : 0);
}

static double carried_registers(const struct estimate *e, const struct block *header, unsigned lanes)
{
    double registers = 0;
    FOR_PHIS (phi, header->ir)
        if (shape_of(e->shapes, phi).kind == SHAPE_VARYING)
            registers += lanes > 1 ? registers_for(e, LLVMTypeOf(phi), lanes) : scalar_cost(e, LLVMTypeOf(phi));
    return registers;
}

/* Counts the registers of varying values that a loop carries around or takes from outside. */
static double loop_pressure(const struct estimate *e, const struct block *header)
{
    const struct flow *flow = e->shapes->flow;
    struct map seen = {0};
    double registers = carried_registers(e, header, e->lanes) + !is_uniform_loop(e->shapes, header);
    for (const struct block *block = header; block < header->loop_exit; block++) {
        if (!flow_loop_contains(header, block))
            continue;
        FOR_INSTRUCTIONS (instruction, block->ir) {
            for (unsigned i = 0; i < input_count(instruction) && !LLVMIsAPHINode(instruction); i++) {
                LLVMValueRef input = LLVMGetOperand(instruction, i);
                if (!LLVMIsAInstruction(input) || shape_of(e->shapes, input).kind != SHAPE_VARYING ||
                    flow_loop_contains(header, flow_block_of(flow, input)) || map_get(&seen, input))
                    continue;
                map_put(e->pass->arena, &seen, input, input);
                /* A value that is only read can stay in memory at little cost. */
                registers += registers_for(e, LLVMTypeOf(input), e->lanes) / 2;
            }
        }
    }
    return registers;
}

static bool is_rare(const struct block *block)
{
    FOR_INSTRUCTIONS (instruction, block->ir)
        if (LLVMIsACallInst(instruction) && !intrinsic_of(instruction) && !calls_primitive(instruction, "") &&
            block->is_direct && block->parent->successor_count == 2)
            return true;
    return false;
}

static double weight_of(const struct block *block)
{
    double weight = is_rare(block) ? 0.01 : 1;
    for (unsigned depth = 0; depth < block->loop_depth && depth < MAX_WEIGHTED_DEPTH; depth++)
        weight *= ASSUMED_TRIPS;
    return weight;
}

/* Returns the header of the innermost loop with the most work, or NULL. */
static const struct block *count_function(struct estimate *e)
{
    const struct flow *flow = e->shapes->flow;
    double *loop_work = ARENA_NEW(e->pass->arena, double, flow->count);
    const struct block *busiest = NULL;
    for (const struct block *block = flow->blocks; block < flow->blocks + flow->count; block++) {
        bool is_divergent = block->loop && !has_even_trips(e->shapes, block->loop);
        double weight = weight_of(block);
        double before = e->vector;
        FOR_INSTRUCTIONS (instruction, block->ir) {
            count_instruction(e, instruction, weight, is_divergent ? 1.8 : 1);
            e->has_borders |= LLVMIsAICmpInst(instruction) && LLVMGetICmpPredicate(instruction) <= LLVMIntNE &&
                              shape_of(e->shapes, instruction).kind == SHAPE_LIKELY && !e->has_barriers;
            e->has_barriers |= calls_primitive(instruction, "barrier");
        }
        e->may_spin |= block->loop && may_spin(flow, block);
        if (!block->loop || block->loop->has_barrier)
            continue;
        loop_work[block->loop->index] += e->vector - before;
        if (!busiest || loop_work[block->loop->index] > loop_work[busiest->index])
            busiest = block->loop;
    }
    return busiest && 4 * loop_work[busiest->index] > e->vector ? busiest : NULL;
}

static bool is_counter(const struct estimate *e, LLVMValueRef phi)
{
    for (unsigned i = 0; i < input_count(phi); i++) {
        LLVMValueRef step = LLVMGetOperand(phi, i);
        if ((opcode_of(step) == LLVMAdd || opcode_of(step) == LLVMGetElementPtr) && LLVMGetOperand(step, 0) == phi &&
            is_uniform(e->shapes, LLVMGetOperand(step, 1)))
            return true;
    }
    return false;
}

static bool depends_on_iteration(const struct estimate *e, LLVMValueRef value, const struct block *header,
                                 unsigned depth)
{
    if (!depth || !LLVMIsAInstruction(value) || shape_of(e->shapes, value).kind != SHAPE_VARYING)
        return false;
    if (LLVMIsAPHINode(value))
        return LLVMGetInstructionParent(value) == header->ir && !is_counter(e, value);
    for (unsigned i = 0; i < input_count(value); i++)
        if (depends_on_iteration(e, LLVMGetOperand(value, i), header, depth - 1))
            return true;
    return false;
}

/* Whether a loop loads from addresses that its last iteration computed in each lane, as a search does. */
static bool is_chasing(const struct estimate *e, const struct block *header)
{
    for (const struct block *block = header; block < header->loop_exit; block++)
        FOR_INSTRUCTIONS (instruction, block->ir)
            if (LLVMIsALoadInst(instruction) && depends_on_iteration(e, accessed_pointer(instruction), header, 7))
                return true;
    return false;
}

/* A loop of arithmetic alone has only its own chains of operations to overlap, so it waits on their latency. */
static bool only_computes(const struct estimate *e, const struct block *header)
{
    for (const struct block *block = header; block < header->loop_exit; block++)
        FOR_INSTRUCTIONS (instruction, block->ir)
            if (accessed_pointer(instruction))
                return false;
    return is_uniform_loop(e->shapes, header);
}

static bool waits_on_latency(const struct estimate *e, const struct block *header)
{
    return is_chasing(e, header) || only_computes(e, header);
}

static double usable_registers(const struct pass *pass)
{
    return pass->unit.register_bytes >= 64 ? 28 : 13;
}

static unsigned vectors_per_iteration(const struct estimate *e, const struct block *busiest, double pressure)
{
    bool is_hot = e->pass->variant.flags & VARIANT_HOT;
    /* Moves of single lanes overlap by themselves, unless each iteration of a loop waits for those of the last. */
    if (2 * e->lane_wise > e->vector && !(busiest && is_chasing(e, busiest)))
        return 1;
    /* The wider a vector, the likelier it is to reach over a border and run under masks. */
    unsigned count = is_hot && !e->has_borders ? 4 : 2;
    if (busiest) {
        count = is_hot ? 4 : 2;
        /* A loop that leaps through memory needs several whole cache lines at each stop. */
        if (is_uniform_loop(e->shapes, busiest) ? is_hot && pressure <= 1 : has_even_trips(e->shapes, busiest))
            count *= 2;
        while (count > 1 && count * pressure > usable_registers(e->pass) * (waits_on_latency(e, busiest) ? 2 : 1))
            count /= 2;
    }
    while (count > 1 && count * e->size > (is_hot ? MAX_UNROLLED_OPERATIONS : MAX_QUICK_OPERATIONS))
        count /= 2;
    return count;
}

unsigned vectorize_choose_width(const struct shapes *shapes, unsigned limit)
{
    struct pass *pass = shapes->pass;
    unsigned lanes = vectorize_native_width(pass) < limit ? vectorize_native_width(pass) : limit;
    if (lanes < 4)
        return 1;
    struct estimate e = {pass, shapes, lanes};
    const struct block *busiest = count_function(&e);
    double pressure = busiest ? loop_pressure(&e, busiest) : 0;
    /* What does not fit is stored and loaded in each iteration. One work-item has as much, in narrower registers. */
    if (pressure > usable_registers(pass)) {
        e.vector += 3 * weight_of(busiest) * (pressure - usable_registers(pass));
        double scalar_excess = carried_registers(&e, busiest, 1) - usable_registers(pass);
        e.scalar += scalar_excess > 0 ? 3 * weight_of(busiest) * scalar_excess : 0;
    }
    /* The count leaves out the time that one work-item at a time would spend waiting. */
    double bar = busiest && waits_on_latency(&e, busiest) && pressure <= 3 * usable_registers(pass) ? 1.5 : 0.9;
    if (e.may_spin || e.vector > bar * lanes * e.scalar)
        return 1;
    unsigned width = lanes * vectors_per_iteration(&e, busiest, pressure);
    return width < limit ? width : limit;
}
