#include "compiler/analysis/results.h"

#include "bridge/ir.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/walk.h"

static bool is_used_outside(LLVMValueRef instruction)
{
    FOR_USES (use, instruction)
        if (LLVMGetInstructionParent(LLVMGetUser(use)) != LLVMGetInstructionParent(instruction))
            return true;
    return false;
}

/* One round, from users to inputs. Returns whether another is needed, as phis hand needs back to the end. */
static bool spread_needs(const struct loop_results *results, LLVMBasicBlockRef block)
{
    bool changed = false;
    for (LLVMValueRef user = LLVMGetLastInstruction(block); user; user = LLVMGetPreviousInstruction(user)) {
        uint64_t need = *(uint64_t *)map_get(&results->needs, user);
        for (unsigned i = 0; i < input_count(user); i++) {
            uint64_t *input = map_get(&results->needs, LLVMGetOperand(user, i));
            if (input && (need & ~*input)) {
                *input |= need;
                changed = true;
            }
        }
    }
    return changed;
}

const struct loop_results *results_of(const struct shapes *shapes, const struct block *header)
{
    struct arena *arena = shapes->pass->arena;
    if (flow_latch(header) != header || !flow_condition(header) || !is_uniform_loop(shapes, header))
        return NULL;
    struct loop_results *results = ARENA_NEW(arena, struct loop_results, 1);
    FOR_INSTRUCTIONS (instruction, header->ir) {
        if (!is_hint(instruction) && (bridge_may_write_memory(instruction) || calls_primitive(instruction, "")))
            return NULL;
        uint64_t *need = ARENA_NEW(arena, uint64_t, 1);
        map_put(arena, &results->needs, instruction, need);
        if (LLVMIsATerminatorInst(instruction))
            *need = UINT64_MAX;
        if (!is_used_outside(instruction))
            continue;
        if (results->count == MAX_LOOP_RESULTS)
            return NULL;
        *need = UINT64_C(1) << results->count;
        results->values[results->count++] = instruction;
    }
    while (spread_needs(results, header->ir)) {
    }
    return results;
}

uint64_t piece_of(const struct loop_results *results, unsigned piece, unsigned pieces)
{
    uint64_t bits = 0;
    for (unsigned i = piece * results->count / pieces; i < (piece + 1) * results->count / pieces; i++)
        bits |= UINT64_C(1) << i;
    return bits;
}

bool serves_piece(const struct loop_results *results, LLVMValueRef instruction, uint64_t piece)
{
    return *(uint64_t *)map_get(&results->needs, instruction) & piece;
}
