#include "compiler/analysis/cost.h"

#include <math.h>

#include "compiler/analysis/access.h"
#include "compiler/analysis/operations.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/item.h"
#include "compiler/ir/walk.h"

/* Guesses about kernels, which no analysis can know. */
enum { ASSUMED_TRIPS = 8, MAX_WEIGHTED_DEPTH = 5 };
static const double rare_share = 0.01;

/* In simple vector operations. */
static const double atomic_cost = 20;
static const double collective_cost = 6;
static const double call_cost = 3;
static const double fallback_size = 16;

/* Fitted to the benchmark's kernels at every width. The first three are in simple vector operations. */
static const double loop_overhead = 4;
static const double uniform_cost = 1.5;
static const double spill_cost = 8;
/* Work-items that lie side by side save no arithmetic, and their spills also set off copies between registers. */
static const double packed_spill_cost = 16;
/* The values that an expression has in flight beside those of its loop. */
static const double temporaries = 2;
/* With each doubling of the width, a loop whose lanes finish at different times takes so many more trips. */
static const double uneven_loss = 0.4;
/* The addresses of single lanes outgrow the scalar registers: each further vector makes all of them dearer. */
static const double crowding_loss = 0.1;
/* Where those values in flight fill all registers, every expression spills some. */
static const double cramped_loss = 0.15;
/* A part of a register takes shuffles to fill from single lanes, which a whole one and a lone work-item are spared. */
static const double partial_register_loss = 1;
/* For each lane: a vector that holds an item at a border, such as the last of a row, takes the general path. */
static const double border_loss = 0.016;
/* Of the branches of a lone work-item on its data, and of a vector's tests whether any lane takes a side. */
static const double mispredicted_share = 0.25;
static const double mispredicted_vector_share = 0.5;
/* A chain takes longer than its latencies add up to, as its operations also wait for their units. */
static const double chain_loss = 0.3;
/* In load latencies: the time to take a vector of addresses apart and to put the loaded lanes together. */
static const double gather_latency = 4;

/* For each further piece of a loop: it goes through memory again, which the cache may not hide. */
static const double repetition_loss = 0.2;
enum { MAX_PIECES = 8 };

/* One iteration, counted. */
struct tally {
    const struct block *header;
    double weight[WIDTH_LEVELS];
    double operations[WIDTH_LEVELS];
    double single_lanes[WIDTH_LEVELS]; /* the part of `operations` that grows with each lane */
    double live[WIDTH_LEVELS];         /* registers that it needs throughout */
    double uniform_operations;
    double divergent_branches;
    double path_latency;
    double carried_latency;
    double carried_gathers;
    bool touches_memory;
    bool branches_or_divides;
    struct map inputs;
};

/* A chain of operations that ends in a value. */
struct chain {
    double latency;
    /* From a value that goes around the loop, or negative if there is no such chain. */
    double carried_latency;
    double carried_gathers;
};

struct counter {
    const struct shapes *shapes;
    bool is_hot;
    struct cost *cost;
    struct tally *tallies; /* by the index of the header */
    struct map chains;
    bool has_borders;
    /* If set, only what serves this piece of a loop is counted. */
    const struct loop_results *results;
    uint64_t piece;
};

static bool is_counted(const struct counter *counter, LLVMValueRef instruction)
{
    return !counter->results || serves_piece(counter->results, instruction, counter->piece);
}

double registers_of(const struct pass *pass, LLVMTypeRef type, unsigned width)
{
    if (is_kind(type, LLVMVoidTypeKind))
        return 1;
    double lanes_share = (double)width / pass->unit.register_bytes;
    if (width == 1 || is_packed_type(pass, width, type))
        return ceil((double)LLVMStoreSizeOfType(pass->layout, type) * lanes_share);
    double registers = 0;
    for (unsigned i = 0, count = part_count(type); i < count; i++) {
        /* Conditions are kept in lanes as wide as a float. */
        unsigned bits = element_bits(pass, part_type(type, i));
        registers += ceil((bits < 8 ? sizeof(float) : bits / 8.0) * lanes_share);
    }
    return registers;
}

static bool is_free(LLVMValueRef instruction)
{
    return is_hint(instruction) || LLVMIsAPHINode(instruction) || LLVMIsAGetElementPtrInst(instruction) ||
           LLVMIsABitCastInst(instruction) || LLVMIsAFreezeInst(instruction) || LLVMIsAExtractValueInst(instruction) ||
           LLVMIsAAllocaInst(instruction) || LLVMIsATerminatorInst(instruction) ||
           calls_primitive(instruction, "barrier") || calls_primitive(instruction, "lanes_barrier");
}

static bool is_access(LLVMValueRef instruction)
{
    return LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction);
}

static bool picks_varying_element(const struct shapes *shapes, LLVMValueRef instruction)
{
    return (LLVMIsAExtractElementInst(instruction) || LLVMIsAInsertElementInst(instruction)) &&
           !is_uniform(shapes, LLVMGetOperand(instruction, input_count(instruction) - 1));
}

static bool moves_elements(LLVMValueRef instruction)
{
    return LLVMIsAExtractElementInst(instruction) || LLVMIsAInsertElementInst(instruction) ||
           LLVMIsAShuffleVectorInst(instruction);
}

/* Of an instruction that varies between the lanes and is no load or store. */
static double operation_cost(const struct shapes *shapes, LLVMValueRef instruction, unsigned width)
{
    const struct pass *pass = shapes->pass;
    double registers = registers_of(pass, LLVMTypeOf(instruction), width);
    /* Each element is compared and blended, where one work-item needs a share of one shuffle. */
    if (picks_varying_element(shapes, instruction) && width > 1)
        return 2.0 * element_count(LLVMTypeOf(LLVMGetOperand(instruction, 0))) *
               ceil((double)width / native_width(pass));
    /* Between transposed vectors that is only a renaming, and a splat often comes with its load. */
    if (moves_elements(instruction))
        return packs_vectors(pass, width) ? registers / (width == 1 ? 4 : 2) : 0;
    if (LLVMIsAAtomicRMWInst(instruction) && is_uniform(shapes, accessed_pointer(instruction)))
        return atomic_cost;
    if (calls_primitive(instruction, "lanes_"))
        return width == 1 ? 0 : collective_cost * registers;
    if (!has_vector_form(instruction))
        return width * (width == 1 ? call_cost : call_cost + pass->unit.tuning->lane_load);
    return registers;
}

static double scalar_cost(const struct pass *pass, LLVMValueRef instruction)
{
    LLVMTypeRef type = is_access(instruction) ? accessed_type(instruction) : LLVMTypeOf(instruction);
    /* Most index arithmetic ends up in addressing modes. */
    if (is_kind(type, LLVMIntegerTypeKind) && !is_access(instruction))
        return 0.3;
    return registers_of(pass, type, 1) / (moves_elements(instruction) ? 4 : 1);
}

double instruction_cost(const struct shapes *shapes, LLVMValueRef instruction, unsigned width)
{
    if (is_free(instruction))
        return 0;
    if (shape_of(shapes, instruction).kind != SHAPE_VARYING)
        return scalar_cost(shapes->pass, instruction);
    if (is_access(instruction))
        return plan_access(&(struct access_site){shapes, width, .is_hot = true}, instruction).cost;
    return operation_cost(shapes, instruction, width);
}

/* A call that only one side of a branch makes, such as a `printf` or the slow path of a built-in. */
static bool is_rare(const struct block *block)
{
    if (!block->is_direct || block->parent->successor_count != 2)
        return false;
    FOR_INSTRUCTIONS (instruction, block->ir)
        if (LLVMIsACallInst(instruction) && !intrinsic_of(instruction) && !calls_primitive(instruction, ""))
            return true;
    return false;
}

double block_weight(const struct block *block)
{
    return (is_rare(block) ? rare_share : 1) * pow(ASSUMED_TRIPS, fmin(block->loop_depth, MAX_WEIGHTED_DEPTH));
}

static bool is_divergent_branch(const struct shapes *shapes, const struct block *block)
{
    return flow_condition(block) && shape_of(shapes, flow_condition(block)).kind == SHAPE_VARYING;
}

/* The share of the work-items at the top of its loop or function that come to a block, by divergent branches. */
static double share_of(const struct shapes *shapes, const struct block *block)
{
    double share = 1;
    for (; block->parent && !flow_is_header(block); block = block->is_loop_exit ? block->parent->parent : block->parent)
        if (block->is_direct && is_divergent_branch(shapes, block->parent) &&
            !block->parent->successors[0]->is_loop_exit && !block->parent->successors[1]->is_loop_exit)
            share /= 2;
    return share;
}

/* A vector runs a block if any lane needs it, and neighbours tend to agree. */
static double frequency(double share, unsigned level)
{
    return fmin(1, share * sqrt(1U << level));
}

static double latency_of(const struct counter *counter, LLVMValueRef instruction)
{
    const struct tuning *tuning = counter->shapes->pass->unit.tuning;
    LLVMOpcode opcode = opcode_of(instruction);
    if (is_free(instruction) || LLVMIsACastInst(instruction) || moves_elements(instruction))
        return 0;
    if (opcode == LLVMLoad)
        return tuning->load_latency;
    if ((opcode >= LLVMUDiv && opcode <= LLVMFRem) || calls(instruction, "llvm.sqrt."))
        return tuning->divide_latency;
    bool is_simple = opcode == LLVMSelect ||
                     (opcode != LLVMMul && is_kind(element_type(LLVMTypeOf(instruction)), LLVMIntegerTypeKind));
    return is_simple ? 1 : tuning->float_latency;
}

static void extend_chains(struct counter *counter, struct tally *tally, const struct block *block,
                          LLVMValueRef instruction)
{
    const struct flow *flow = counter->shapes->flow;
    struct chain *chain = ARENA_NEW(counter->shapes->pass->arena, struct chain, 1);
    bool goes_around = LLVMIsAPHINode(instruction) && block == tally->header;
    chain->carried_latency = goes_around ? 0 : -1;
    for (unsigned i = 0; i < input_count(instruction) && !goes_around; i++) {
        LLVMValueRef value = LLVMGetOperand(instruction, i);
        const struct chain *input = map_get(&counter->chains, value);
        if (!input || flow_block_of(flow, value)->loop != block->loop)
            continue;
        chain->latency = fmax(chain->latency, input->latency);
        chain->carried_latency = fmax(chain->carried_latency, input->carried_latency);
        chain->carried_gathers = fmax(chain->carried_gathers, input->carried_gathers);
    }
    chain->latency += latency_of(counter, instruction);
    if (chain->carried_latency >= 0) {
        chain->carried_latency += latency_of(counter, instruction);
        chain->carried_gathers += LLVMIsALoadInst(instruction) ? 1 : 0;
    }
    tally->path_latency = fmax(tally->path_latency, chain->latency);
    map_put(counter->shapes->pass->arena, &counter->chains, instruction, chain);
}

/* A value from outside the loop, which it only reads, can stay in memory at little cost. */
static void count_inputs(const struct counter *counter, struct tally *tally, LLVMValueRef instruction)
{
    const struct shapes *shapes = counter->shapes;
    for (unsigned i = 0; i < input_count(instruction); i++) {
        LLVMValueRef input = LLVMIsAInstruction(LLVMGetOperand(instruction, i));
        if (!input || shape_of(shapes, input).kind != SHAPE_VARYING || map_get(&tally->inputs, input) ||
            flow_loop_contains(tally->header, flow_block_of(shapes->flow, input)))
            continue;
        map_put(shapes->pass->arena, &tally->inputs, input, input);
        for (unsigned level = 0; level < WIDTH_LEVELS; level++)
            tally->live[level] += registers_of(shapes->pass, LLVMTypeOf(input), 1U << level) / 2;
    }
}

static void count_varying(const struct counter *counter, struct tally *tally, const struct block *block,
                          LLVMValueRef instruction, double weight)
{
    const struct shapes *shapes = counter->shapes;
    double share = share_of(shapes, block);
    /* A hot kernel has a copy without masks of what ids alone decide. */
    bool is_masked = counter->is_hot ? share < 1 : !convergence_of(shapes, block).with_entry;
    for (unsigned level = 0; level < WIDTH_LEVELS; level++) {
        unsigned width = 1U << level;
        struct access_plan plan = {0};
        if (!is_access(instruction))
            plan.cost = operation_cost(shapes, instruction, width);
        else if (width == 1)
            plan.cost = scalar_cost(shapes->pass, instruction);
        else
            plan = plan_access(&(struct access_site){shapes, width, is_masked, counter->is_hot}, instruction);
        double cost = plan.cost * weight * frequency(share, level);
        tally->operations[level] += cost;
        if (is_access(instruction) ? is_irregular_move(plan.move) || plan.move == MOVE_STRIDED
                                   : width > 1 && !has_vector_form(instruction))
            tally->single_lanes[level] += cost;
        counter->cost->size[level] += (plan.move == MOVE_LOOPED ? 0 : plan.cost) +
                                      (plan.has_fallback || plan.move == MOVE_LOOPED ? fallback_size : 0);
    }
}

static struct tally *tally_of(const struct counter *counter, const struct block *block)
{
    return &counter->tallies[block->loop && !block->loop->has_barrier ? block->loop->index : 0];
}

static void begin_loop(const struct counter *counter, const struct block *header)
{
    const struct shapes *shapes = counter->shapes;
    struct tally *tally = tally_of(counter, header);
    const struct tally *outer = tally_of(counter, header->parent);
    tally->header = header;
    double trips = block_weight(header) / (outer->header ? block_weight(outer->header) : 1);
    for (unsigned level = 0; level < WIDTH_LEVELS; level++) {
        double waiting = has_even_trips(shapes, header) ? 1 : 1 + uneven_loss * level;
        tally->weight[level] =
            outer->weight[level] * frequency(share_of(shapes, header->parent), level) * trips * waiting;
        FOR_PHIS (phi, header->ir)
            if (shape_of(shapes, phi).kind == SHAPE_VARYING && is_counted(counter, phi))
                tally->live[level] += registers_of(shapes->pass, LLVMTypeOf(phi), 1U << level);
        if (!is_uniform_loop(shapes, header) && !shapes->pass->unit.has_mask_registers)
            tally->live[level] += ceil((double)(1U << level) / native_width(shapes->pass));
    }
}

static void count_block(struct counter *counter, const struct block *block)
{
    const struct shapes *shapes = counter->shapes;
    struct tally *tally = tally_of(counter, block);
    double weight = block_weight(block) / (tally->header ? block_weight(tally->header) : 1);
    FOR_INSTRUCTIONS (instruction, block->ir) {
        if (!is_counted(counter, instruction))
            continue;
        enum shape_kind kind = shape_of(shapes, instruction).kind;
        counter->cost->instructions++;
        tally->touches_memory |= accessed_pointer(instruction) != NULL;
        tally->branches_or_divides |= is_integer_division(instruction);
        counter->has_borders |=
            LLVMIsAICmpInst(instruction) && LLVMGetICmpPredicate(instruction) <= LLVMIntNE && kind == SHAPE_LIKELY;
        if (kind == SHAPE_VARYING)
            extend_chains(counter, tally, block, instruction);
        if (tally->header && !LLVMIsAPHINode(instruction))
            count_inputs(counter, tally, instruction);
        if (is_free(instruction))
            continue;
        if (kind == SHAPE_VARYING)
            count_varying(counter, tally, block, instruction, weight);
        else
            tally->uniform_operations += weight * scalar_cost(shapes->pass, instruction);
    }
    if (is_divergent_branch(shapes, block))
        tally->divergent_branches += weight * share_of(shapes, block);
    else if (flow_condition(block))
        tally->uniform_operations += weight;
    tally->branches_or_divides |=
        flow_condition(block) && block->successors[0] != block->loop && block->successors[1] != block->loop;
}

/* The chain that the next iteration has to wait for. */
static void close_chains(const struct counter *counter, struct tally *tally)
{
    FOR_PHIS (phi, tally->header->ir) {
        for (unsigned i = 0; i < input_count(phi); i++) {
            LLVMValueRef value = LLVMGetOperand(phi, i);
            const struct chain *chain = map_get(&counter->chains, value);
            if (!chain || flow_block_of(counter->shapes->flow, value)->loop != tally->header)
                continue;
            tally->carried_latency = fmax(tally->carried_latency, chain->carried_latency);
            tally->carried_gathers = fmax(tally->carried_gathers, chain->carried_gathers);
        }
    }
}

static double spilled_registers(const struct pass *pass, const struct tally *tally, unsigned level)
{
    double vectors = fmax(1, (double)(1U << level) / native_width(pass));
    return fmax(0, tally->live[level] + temporaries * vectors - pass->unit.register_count);
}

static double iteration_cycles(const struct counter *counter, const struct tally *tally, unsigned level,
                               enum bottleneck *bottleneck)
{
    const struct pass *pass = counter->shapes->pass;
    const struct tuning *tuning = pass->unit.tuning;
    unsigned width = 1U << level;
    double vectors = fmax(1, (double)width / native_width(pass));
    bool is_packed = width > 1 && width < native_width(pass);
    double spills = (is_packed ? packed_spill_cost : spill_cost) * spilled_registers(pass, tally, level);
    double single_lanes = tally->single_lanes[level] * (1 + crowding_loss * (vectors - 1));
    double operations = tally->operations[level] - tally->single_lanes[level] + single_lanes + spills +
                        uniform_cost * tally->uniform_operations + loop_overhead;
    double issuing = operations / tuning->operations_per_cycle;
    double waiting =
        (1 + chain_loss) *
        fmax(tally->carried_latency + (width > 1 ? gather_latency * tuning->load_latency * tally->carried_gathers : 0),
             tally->path_latency * fmin(1, operations / tuning->reordered_operations));
    double guessing = tally->divergent_branches * (width == 1 ? mispredicted_share : mispredicted_vector_share) *
                      tuning->mispredicted_branch;
    double cycles = fmax(issuing, waiting) + guessing;
    if (temporaries * vectors >= pass->unit.register_count)
        cycles *= 1 + cramped_loss;
    bool fills_part = is_packed && single_lanes > 0;

    *bottleneck = BOTTLENECK_OPERATIONS;
    if (spills > operations / 4)
        *bottleneck = BOTTLENECK_REGISTERS;
    else if (fills_part || single_lanes > operations / 2)
        *bottleneck = BOTTLENECK_SINGLE_LANES;
    else if (waiting > issuing)
        *bottleneck = BOTTLENECK_LATENCY;
    else if (guessing > cycles / 4 || tally->weight[level] > 2 * tally->weight[0])
        *bottleneck = BOTTLENECK_DIVERGENCE;
    return cycles * (fills_part ? 1 + partial_register_loss : 1) * (counter->has_borders ? 1 + border_loss * width : 1);
}

/* Adds the cycles of one piece to `sum`. */
static void count_piece(const struct counter *whole, const struct loop_cost *loop, uint64_t piece,
                        struct loop_cost *sum)
{
    struct counter counter = {whole->shapes, whole->is_hot, &(struct cost){0}, whole->tallies, .results = loop->results,
                              piece};
    counter.has_borders = whole->has_borders;
    struct tally *tally = tally_of(&counter, loop->header), saved = *tally;
    *tally = (struct tally){0};
    begin_loop(&counter, loop->header);
    count_block(&counter, loop->header);
    close_chains(&counter, tally);
    for (unsigned level = 0; level < WIDTH_LEVELS; level++)
        sum->cycles[level] +=
            tally->weight[level] * iteration_cycles(&counter, tally, level, &sum->bottlenecks[level]) / (1U << level);
    *tally = saved;
}

static void try_pieces(const struct counter *counter, struct loop_cost *loop)
{
    loop->results = results_of(counter->shapes, loop->header);
    for (unsigned pieces = 2; loop->results && pieces <= MAX_PIECES && pieces <= loop->results->count; pieces *= 2) {
        struct loop_cost sum = {0};
        for (unsigned piece = 0; piece < pieces; piece++)
            count_piece(counter, loop, piece_of(loop->results, piece, pieces), &sum);
        for (unsigned level = 0; level < WIDTH_LEVELS; level++) {
            sum.cycles[level] *= 1 + repetition_loss * (pieces - 1);
            if (sum.cycles[level] < loop->cycles[level]) {
                loop->cycles[level] = sum.cycles[level];
                loop->bottlenecks[level] = sum.bottlenecks[level];
                loop->pieces[level] = pieces;
            }
        }
    }
}

struct cost cost_of(const struct shapes *shapes, bool is_hot)
{
    const struct flow *flow = shapes->flow;
    struct cost cost = {0};
    struct counter counter = {shapes, is_hot, &cost, ARENA_NEW(shapes->pass->arena, struct tally, flow->count)};
    for (unsigned level = 0; level < WIDTH_LEVELS; level++)
        counter.tallies[0].weight[level] = 1;
    FOR_FLOW_BLOCKS (block, flow) {
        if (flow_is_header(block) && !block->has_barrier)
            begin_loop(&counter, block);
        /* A checked kernel has one of these beside each access. */
        if (!(block->is_unlikely && shapes->pass->variant.checks))
            count_block(&counter, block);
    }
    for (unsigned i = 0; i < flow->count; i++) {
        struct tally *tally = &counter.tallies[i];
        if (i && !tally->header)
            continue;
        if (tally->header)
            close_chains(&counter, tally);
        struct loop_cost loop = {tally->header, !tally->touches_memory && !tally->branches_or_divides,
                                 tally->header && !has_even_trips(shapes, tally->header)};
        for (unsigned level = 0; level < WIDTH_LEVELS; level++) {
            double cycles = iteration_cycles(&counter, tally, level, &loop.bottlenecks[level]);
            loop.cycles[level] = tally->weight[level] * cycles / (1U << level);
        }
        if (tally->header)
            try_pieces(&counter, &loop);
        for (unsigned level = 0; level < WIDTH_LEVELS; level++)
            cost.cycles[level] += loop.cycles[level];
        LIST_PUSH(shapes->pass->arena, cost.loops, loop);
    }
    return cost;
}

const struct loop_cost *busiest_loop(const struct cost *cost, unsigned level)
{
    const struct loop_cost *busiest = cost->loops.items;
    for (const struct loop_cost *loop = busiest; loop < cost->loops.items + cost->loops.count; loop++)
        if (loop->cycles[level] > busiest->cycles[level])
            busiest = loop;
    return busiest;
}
