#include "compiler/strategy/jam.h"

#include <math.h>

#include "compiler/analysis/cost.h"
#include "compiler/analysis/operations.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/walk.h"

enum { MAX_JAMMED_INSTRUCTIONS = 800 };

/* Of the work of a vector, and of the registers. */
static const double least_common_share = 0.2;
static const double most_carried_share = 0.5;

/* Rows must take the same way, and have no memory of their own. */
static bool can_interleave(const struct shapes *in_column, const struct block *block, LLVMValueRef instruction)
{
    if (LLVMIsATerminatorInst(instruction))
        return is_uniform(in_column, flow_condition(block));
    return LLVMIsAPHINode(instruction) || is_plain_access(instruction) || has_vector_form(instruction) ||
           is_hint(instruction) || calls_primitive(instruction, "barrier");
}

/* A type that fills registers by itself is taken at width 2. */
static double row_registers(const struct pass *pass, LLVMTypeRef type)
{
    if (LLVMStoreSizeOfType(pass->layout, type) >= pass->unit.register_bytes)
        return 2 * registers_of(pass, type, 1);
    return registers_of(pass, type, native_width(pass));
}

/* The registers that one row's values need around the loop that has the most. */
static double carried_registers(const struct shapes *in_row)
{
    const struct pass *pass = in_row->pass;
    double most = 0;
    FOR_FLOW_BLOCKS (block, in_row->flow) {
        double registers = 0;
        FOR_PHIS (phi, block->ir)
            if (flow_is_header(block) && shape_of(in_row, phi).kind == SHAPE_VARYING)
                registers += row_registers(pass, LLVMTypeOf(phi));
        most = fmax(most, registers);
    }
    return most;
}

unsigned rows_worth_jamming(const struct shapes *in_row, const struct shapes *in_column, unsigned row_multiple)
{
    const struct pass *pass = in_row->pass;
    double work = 0;
    double common = 0;
    unsigned size = 0;
    FOR_FLOW_BLOCKS (block, in_row->flow) {
        double weight = block_weight(block);
        FOR_INSTRUCTIONS (instruction, block->ir) {
            if (!can_interleave(in_column, block, instruction))
                return 1;
            bool is_common = is_uniform(in_column, instruction);
            size += is_common ? 0 : 1;
            if (shape_of(in_row, instruction).kind != SHAPE_VARYING)
                continue;
            double share = weight * instruction_cost(in_row, instruction, native_width(pass));
            work += share;
            common += is_common ? share : 0;
        }
    }
    if (common <= least_common_share * work)
        return 1;
    double carried = carried_registers(in_row);
    unsigned rows = row_multiple < MAX_JAMMED_ROWS ? row_multiple : MAX_JAMMED_ROWS;
    while (rows > 1 &&
           (rows * carried > most_carried_share * pass->unit.register_count || rows * size > MAX_JAMMED_INSTRUCTIONS))
        rows /= 2;
    return rows;
}
