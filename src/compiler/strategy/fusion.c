#include "compiler/strategy/fusion.h"

#include "compiler/analysis/operations.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/item.h"
#include "compiler/ir/walk.h"

/* Instructions that are searched. */
enum { MAX_STRETCH = 48 };

/* In simple operations, for one lane. */
static const double looped_access_cost = 7;
static const double unrolled_access_cost = 3.5;
static const double transfer_cost = 1.5;
static const double loop_cost = 3;

struct survey {
    const struct access_site *site;
    struct fusion fusion;
    /* The accesses, and what depends on their results. */
    struct map members;
    /* What the accesses so far would cost for each lane if they were made one at a time. */
    double separate_cost;
    unsigned irregular_count;
    /* So far all are loads from shared memory. */
    bool only_reads_buffers;
};

/* That cost for one access, or 0 if it has nothing to gain from the run. */
static double cost_alone(const struct access_site *site, LLVMValueRef instruction, bool is_guarded)
{
    LLVMValueRef pointer = accessed_pointer(instruction);
    if (!pointer || shape_of(site->shapes, pointer).kind == SHAPE_UNIFORM)
        return 0;
    if (LLVMIsAAtomicRMWInst(instruction)) {
        bool is_scattered = !is_guarded && shape_of(site->shapes, pointer).kind == SHAPE_VARYING;
        return !is_scattered ? 0 : site->is_hot ? unrolled_access_cost : looped_access_cost;
    }
    if (!is_plain_access(instruction))
        return 0;
    struct access_plan plan = plan_access(site, instruction);
    if (is_guarded)
        return plan.tests_stride && !plan.is_guessed && plan.move != MOVE_PERMUTED ? looped_access_cost : 0;
    switch (plan.move) {
    case MOVE_LOOPED: return looped_access_cost;
    case MOVE_UNROLLED: return unrolled_access_cost;
    case MOVE_GATHERED: return transfer_cost;
    default: return 0;
    }
}

static bool may_be_inside(const struct survey *survey, LLVMValueRef instruction)
{
    if (!accessed_pointer(instruction))
        return has_vector_form(instruction) && !is_rough_rsqrt(instruction);
    enum shape_kind address = shape_of(survey->site->shapes, accessed_pointer(instruction)).kind;
    return (is_plain_access(instruction) && (address == SHAPE_STRIDED || address == SHAPE_LIKELY)) ||
           cost_alone(survey->site, instruction, survey->fusion.is_guarded) > 0;
}

static bool belongs_to_run(const struct survey *survey, LLVMValueRef instruction)
{
    for (unsigned i = 0; i < input_count(instruction); i++)
        if (map_get(&survey->members, LLVMGetOperand(instruction, i)))
            return true;
    return accessed_pointer(instruction);
}

static bool is_used_outside(const struct survey *survey, LLVMValueRef instruction)
{
    FOR_USES (use, instruction)
        if (!map_get(&survey->members, LLVMGetUser(use)))
            return true;
    return false;
}

static double saving(const struct survey *survey)
{
    /* At the border of an image, most loads are still regular. */
    if (survey->irregular_count < 2 || (survey->fusion.is_guarded && survey->only_reads_buffers))
        return 0;
    double saved = survey->separate_cost - transfer_cost - (survey->fusion.is_looped ? loop_cost : 0);
    for (size_t i = 0; i < survey->fusion.run.instructions.count; i++) {
        LLVMValueRef instruction = survey->fusion.run.instructions.items[i];
        if (!LLVMIsAGetElementPtrInst(instruction) && !LLVMIsACastInst(instruction))
            saved -= 1;
        if (is_used_outside(survey, instruction))
            saved -= transfer_cost * part_count(LLVMTypeOf(instruction));
        for (unsigned j = 0; j < input_count(instruction); j++) {
            LLVMValueRef input = LLVMGetOperand(instruction, j);
            if (input != accessed_pointer(instruction) && !map_get(&survey->members, input) &&
                !is_uniform(survey->site->shapes, input))
                saved -= transfer_cost * part_count(LLVMTypeOf(input));
        }
    }
    return saved;
}

/* Returns whether the instruction is an access that gains from the run. */
static bool take(struct survey *survey, LLVMValueRef instruction)
{
    struct arena *arena = survey->site->shapes->pass->arena;
    if (!belongs_to_run(survey, instruction)) {
        LIST_PUSH(arena, survey->fusion.independent, instruction);
        return false;
    }
    LIST_PUSH(arena, survey->fusion.run.instructions, instruction);
    map_put(arena, &survey->members, instruction, instruction);
    double cost = cost_alone(survey->site, instruction, survey->fusion.is_guarded);
    if (cost > 0) {
        survey->separate_cost += cost;
        survey->irregular_count++;
        survey->only_reads_buffers &= LLVMIsALoadInst(instruction) && !is_owned_memory(accessed_pointer(instruction));
    }
    return cost > 0;
}

static LLVMValueRef best_end(struct survey survey, LLVMValueRef first)
{
    LLVMValueRef best = NULL;
    double most = 0;
    LLVMValueRef at = first;
    for (int i = 0; i < MAX_STRETCH && may_be_inside(&survey, at); i++, at = LLVMGetNextInstruction(at)) {
        double saved = take(&survey, at) ? saving(&survey) : 0;
        if (saved > most) {
            most = saved;
            best = at;
        }
    }
    return best;
}

struct fusion plan_fusion(const struct access_site *site, LLVMValueRef first)
{
    const struct pass *pass = site->shapes->pass;
    struct survey survey = {site, {.is_guarded = cost_alone(site, first, true) > 0}, .only_reads_buffers = true};
    struct fusion *fusion = &survey.fusion;
    if (!fusion->is_guarded && cost_alone(site, first, false) == 0)
        return *fusion;
    fusion->is_looped = fusion->is_guarded || site->is_masked || !site->is_hot;
    fusion->last = best_end(survey, first);
    if (!fusion->last)
        return *fusion;
    for (LLVMValueRef at = first, end = LLVMGetNextInstruction(fusion->last); at != end;
         at = LLVMGetNextInstruction(at))
        take(&survey, at);
    for (size_t i = 0; i < fusion->run.instructions.count; i++)
        if (is_used_outside(&survey, fusion->run.instructions.items[i]))
            LIST_PUSH(pass->arena, fusion->run.results, fusion->run.instructions.items[i]);
    return *fusion;
}
