#include "compiler/fpga/transfers.h"

#include "abi/fpga.h"
#include "abi/pipe.h"
#include "bridge/ir.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"

bool is_transfer(LLVMValueRef instruction)
{
    return calls_primitive(instruction, "host_channel_read") || calls_primitive(instruction, "host_channel_write");
}

static LLVMValueRef member_of(struct pass *pass, LLVMValueRef handle, size_t offset)
{
    return emit_offset(pass, handle, (int64_t)offset - CHANNEL_HANDLE_TAG);
}

/* Volatile, so that no pass takes it for a value that all work-items share. */
static LLVMValueRef load_member(struct pass *pass, LLVMTypeRef type, LLVMValueRef address)
{
    LLVMValueRef load = emit_load(pass, type, address, sizeof(uint64_t));
    LLVMSetVolatile(load, true);
    return load;
}

LLVMValueRef inline_transfer(struct pass *pass, LLVMValueRef call)
{
    LLVMBuilderRef builder = pass->builder;
    LLVMValueRef handle = LLVMGetOperand(call, TRANSFER_HANDLE), packet = LLVMGetOperand(call, TRANSFER_PACKET);
    int64_t bytes;
    if (!is_constant_integer(LLVMGetOperand(call, TRANSFER_BYTES), &bytes) || bytes <= 0)
        return NULL;
    enum pipe_end end = calls_primitive(call, "host_channel_read") ? PIPE_READ : PIPE_WRITE;
    size_t cursor = offsetof(struct channel_head, cursors) + end * sizeof(struct channel_cursor);

    LLVMBasicBlockRef before = LLVMGetInstructionParent(call), slow = bridge_split_block(call);
    LLVMBasicBlockRef after = bridge_split_block(LLVMGetNextInstruction(call));
    LLVMBasicBlockRef test = LLVMInsertBasicBlockInContext(pass->context, slow, "");
    LLVMBasicBlockRef fast = LLVMInsertBasicBlockInContext(pass->context, slow, "");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));

    LLVMPositionBuilderAtEnd(builder, before);
    LLVMValueRef address = LLVMBuildPtrToInt(builder, handle, integer_type(pass, 64), "");
    LLVMValueRef tag = LLVMBuildAnd(builder, address, constant_i64(pass, CHANNEL_HANDLE_TAG), "");
    LLVMBuildCondBr(builder, LLVMBuildIsNotNull(builder, tag, ""), test, slow);

    LLVMPositionBuilderAtEnd(builder, test);
    LLVMValueRef next_address = member_of(pass, handle, cursor + offsetof(struct channel_cursor, next));
    LLVMValueRef next = load_member(pass, pointer_type(pass), next_address);
    LLVMValueRef limit =
        load_member(pass, pointer_type(pass), member_of(pass, handle, cursor + offsetof(struct channel_cursor, limit)));
    LLVMValueRef slot_bytes =
        load_member(pass, integer_type(pass, 64), member_of(pass, handle, offsetof(struct channel_head, slot_bytes)));
    LLVMValueRef fits = LLVMBuildICmp(builder, LLVMIntEQ, slot_bytes, constant_i64(pass, bytes), "");
    LLVMBuildCondBr(builder, LLVMBuildAnd(builder, fits, LLVMBuildICmp(builder, LLVMIntNE, next, limit, ""), ""), fast,
                    slow);

    LLVMPositionBuilderAtEnd(builder, fast);
    if (end == PIPE_READ)
        LLVMBuildMemCpy(builder, packet, 1, next, 1, constant_i64(pass, bytes));
    else
        LLVMBuildMemCpy(builder, next, 1, packet, 1, constant_i64(pass, bytes));
    LLVMValueRef store = emit_store(pass, emit_offset(pass, next, bytes), next_address, sizeof(uint64_t));
    LLVMSetVolatile(store, true);
    LLVMBuildBr(builder, after);

    position_at_start(pass, after);
    LLVMValueRef result = LLVMBuildPhi(builder, LLVMTypeOf(call), "");
    LLVMReplaceAllUsesWith(call, result);
    LLVMAddIncoming(result, (LLVMValueRef[]){LLVMConstNull(LLVMTypeOf(call)), call}, (LLVMBasicBlockRef[]){fast, slow},
                    2);
    return store;
}
