/*
 * The fixed point starts from "everything is uniform" and only ever lowers a value. A value varies if an input does,
 * or if it is a phi whose block lanes enter by different edges or, after a loop, at different times.
 */
#include "compiler/analysis/shape.h"

#include "bridge/ir.h"
#include "compiler/analysis/guess.h"
#include "compiler/analysis/range.h"
#include "compiler/analysis/stride.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/walk.h"

static const struct shape uniform = {.kind = SHAPE_UNIFORM, .is_monotonic = true};
static const struct shape varying = {.kind = SHAPE_VARYING};

struct shape shape_of(const struct shapes *shapes, LLVMValueRef value)
{
    const struct shape *shape = map_get(&shapes->values, value);
    return shape ? *shape : uniform;
}

static struct shape meet(struct shape a, struct shape b)
{
    if (a.kind == SHAPE_VARYING || b.kind == SHAPE_VARYING || a.stride != b.stride)
        return varying;
    return (struct shape){a.kind > b.kind ? a.kind : b.kind,
                          a.stride,
                          a.is_monotonic && b.is_monotonic,
                          a.has_guard || b.has_guard,
                          a.chain > b.chain ? a.chain : b.chain,
                          a.has_firm_guard || b.has_firm_guard,
                          a.holds_where_accessed || b.holds_where_accessed};
}

static struct shape phi_shape(const struct shapes *shapes, const struct block *block, LLVMValueRef phi)
{
    if (!convergence_of(shapes, block).on_arrival)
        return varying;
    struct shape shape = uniform;
    bool is_first = true;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef input = LLVMGetIncomingValue(phi, i);
        if (LLVMIsUndef(input) || (LLVMIsAInstruction(input) && !map_get(&shapes->values, input)))
            continue;
        shape = is_first ? shape_of(shapes, input) : meet(shape, shape_of(shapes, input));
        is_first = false;
    }
    shape.chain = 0;
    /* Carrying a guess about a flag or a quotient around a loop costs more than it gains. */
    return shape.kind == SHAPE_LIKELY && !shape.stride ? varying : shape;
}

static struct shape lanes_shape(const struct shapes *shapes, LLVMValueRef call)
{
    int64_t cluster;
    if (shapes->request.across_group)
        return varying;
    if (calls_primitive(call, "lanes_shuffle"))
        return is_uniform(shapes, LLVMGetOperand(call, 0)) || is_uniform(shapes, LLVMGetOperand(call, 1)) ? uniform
                                                                                                          : varying;
    if (calls_primitive(call, "lanes_reduce_"))
        return is_constant_integer(LLVMGetOperand(call, 2), &cluster) && (!cluster || cluster >= shapes->request.width)
                   ? uniform
                   : varying;
    return calls_primitive(call, "lanes_scan_") || calls_primitive(call, "lanes_prescan_") ? varying : uniform;
}

/* Whether doing it once gives what doing it in each lane would, when all inputs are uniform. */
static bool is_shared(const struct shapes *shapes, LLVMValueRef instruction)
{
    const struct shape_request *request = &shapes->request;
    switch (opcode_of(instruction)) {
    case LLVMLoad: return !request->across_group || request->is_stable_load(request->context, instruction);
    case LLVMStore:
    case LLVMFence: return true;
    case LLVMCall:
        return LLVMIsAMemIntrinsic(instruction) || !(bridge_may_write_memory(instruction) ||
                                                     (request->across_group && bridge_may_read_memory(instruction)));
    default: return !bridge_may_write_memory(instruction);
    }
}

static struct shape instruction_shape(const struct shapes *shapes, const struct block *block, LLVMValueRef instruction)
{
    if (LLVMIsAPHINode(instruction))
        return phi_shape(shapes, block, instruction);
    if (calls_primitive(instruction, "lanes_"))
        return lanes_shape(shapes, instruction);
    /* Private arrays are placed once the width is known, with their lanes side by side. */
    if (LLVMIsAAllocaInst(instruction))
        return (struct shape){SHAPE_STRIDED, 1};
    enum shape_kind worst = SHAPE_UNIFORM;
    for (unsigned i = 0, count = input_count(instruction); i < count; i++) {
        enum shape_kind kind = shape_of(shapes, LLVMGetOperand(instruction, i)).kind;
        worst = kind > worst ? kind : worst;
    }
    if (worst == SHAPE_UNIFORM)
        return is_shared(shapes, instruction) ? uniform : varying;
    return worst == SHAPE_VARYING ? varying : stride_rule(shapes, instruction).shape;
}

static bool lower(struct shapes *shapes, LLVMValueRef value, struct shape shape)
{
    struct shape *known = map_get(&shapes->values, value);
    if (!known) {
        known = ARENA_NEW(shapes->pass->arena, struct shape, 1);
        map_put(shapes->pass->arena, &shapes->values, value, known);
        *known = shape;
        return true;
    }
    struct shape old = *known;
    *known = meet(old, shape);
    return old.kind != known->kind || old.is_monotonic != known->is_monotonic || old.has_guard != known->has_guard ||
           old.has_firm_guard != known->has_firm_guard || old.holds_where_accessed != known->holds_where_accessed;
}

static bool is_converged_edge(const struct shapes *shapes, const struct block *from, const struct block *since)
{
    LLVMValueRef condition = flow_condition(from);
    if (condition && !is_uniform(shapes, condition))
        return false;
    for (; from != since; from = from->parent)
        if (!convergence_of(shapes, from).with_parent)
            return false;
    return true;
}

static bool update_convergence(struct shapes *shapes, const struct block *block)
{
    struct convergence *known = &shapes->blocks[block->index];
    struct convergence old = *known;
    bool arrives_together = true;
    for (size_t i = 0; i < block->predecessors.count && arrives_together; i++) {
        const struct block *from = block->predecessors.items[i];
        arrives_together = flow_is_back_edge(from, block) || is_converged_edge(shapes, from, block->parent);
    }
    known->with_parent &= arrives_together || block->is_certain;
    known->on_arrival &= arrives_together || block->is_direct;
    const struct block *outer = block->is_loop_exit ? block->parent->parent : block->parent;
    known->with_entry &= known->with_parent && convergence_of(shapes, outer).with_entry &&
                         (!flow_is_header(block) || is_uniform_loop(shapes, block));
    return old.with_parent != known->with_parent || old.on_arrival != known->on_arrival ||
           old.with_entry != known->with_entry;
}

struct shapes *shapes_analyze(struct pass *pass, LLVMValueRef function, const struct flow *flow,
                              struct shape_request request)
{
    struct shapes *shapes = ARENA_NEW(pass->arena, struct shapes, 1);
    *shapes = (struct shapes){pass, flow, request, .blocks = ARENA_NEW(pass->arena, struct convergence, flow->count)};
    find_ranges(shapes, function);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        lower(shapes, LLVMGetParam(function, i), request.parameters[i].kind ? request.parameters[i] : uniform);
    for (unsigned i = 0; i < flow->count; i++)
        shapes->blocks[i] = (struct convergence){true, true, true};

    for (bool changed = true; changed;) {
        changed = false;
        for (unsigned i = 0; i < flow->count; i++) {
            const struct block *block = &flow->blocks[i];
            if (block->parent)
                changed |= update_convergence(shapes, block);
            FOR_INSTRUCTIONS (instruction, block->ir)
                if (!LLVMIsATerminatorInst(instruction))
                    changed |= lower(shapes, instruction, instruction_shape(shapes, block, instruction));
        }
    }
    if (!request.across_group)
        guess_strides(shapes);
    return shapes;
}

/* Lanes pass a bound in order, but any of them may be the one to hit a value. */
static bool tests_bounds(const struct shapes *shapes, LLVMValueRef condition)
{
    if (is_uniform(shapes, condition))
        return true;
    if (LLVMIsAICmpInst(condition))
        return LLVMGetICmpPredicate(condition) > LLVMIntNE;
    if (!LLVMIsABinaryOperator(condition) && !LLVMIsASelectInst(condition))
        return false;
    for (unsigned i = 0; i < input_count(condition); i++)
        if (!tests_bounds(shapes, LLVMGetOperand(condition, i)))
            return false;
    return true;
}

bool has_even_trips(const struct shapes *shapes, const struct block *header)
{
    const struct block *exit = header->loop_exit;
    for (size_t i = 0; i < exit->predecessors.count && !is_uniform_loop(shapes, header); i++) {
        LLVMValueRef condition = flow_condition(exit->predecessors.items[i]);
        if (!condition || shape_of(shapes, condition).kind == SHAPE_VARYING || !tests_bounds(shapes, condition))
            return false;
    }
    return true;
}
